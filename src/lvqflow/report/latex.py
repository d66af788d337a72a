"""Tables and methods as LaTeX that needs no package. Users' text stays text."""

from collections.abc import Sequence

from lvqflow.report.content import SPARSE, WEAK, Sentence, Table

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "[": "{[}",  # at the start of a row, this and the star would be arguments of \\
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
        "\N{MINUS SIGN}": "$-$",
        WEAK: r"\dag{}",
        SPARSE: r"\ddag{}",
    }
)


def escaped(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES).replace("--", "-{}-")


def table_latex(table: Table) -> str:
    lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{escaped(f'{table.caption}. {table.note}')}}}"]
    lines.append(rf"\label{{tab:{table.name}}}")
    for piece in table.pieces():
        columns = "l" * piece.text_columns + "r" * (len(piece.header) - piece.text_columns)
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", _row(piece.header), r"\hline"]
        lines += [*map(_row, piece.rows), r"\hline", r"\end{tabular}\par\medskip"]
    return "\n".join([*lines, r"\end{table}", ""])


def methods_latex(paragraphs: Sequence[tuple[str, Sequence[Sentence]]]) -> str:
    lines = []
    for title, sentences in paragraphs:
        lines.append(rf"\paragraph{{{escaped(title)}.}}")
        for sentence in sentences:
            citation = rf"~\cite{{{','.join(sentence.works)}}}" if sentence.works else ""
            lines.append(f"{escaped(sentence.text)}{citation}.")
        lines.append("")
    return "\n".join(lines)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(escaped, cells)) + r" \\"
