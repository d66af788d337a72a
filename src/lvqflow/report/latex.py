"""Tables and methods as LaTeX that needs no package, and the results as the console prints them."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from unicodedata import lookup

from lvqflow.report.content import SPARSE, WEAK, ReportTable, Section, Sentence
from lvqflow.storage.keeping import signature

# In points, as in the class `article`.
_PAGE_WIDTH, _COLUMN_WIDTH, _WIDEST_CELL = 345, 229, 110
_MOST_ROWS = 36
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_SYMBOLS = {"≥": "geq", "≤": "leq", "≈": "approx", "≠": "neq", "±": "pm", "Δ": "Delta", "Ω": "Omega", "Φ": "Phi"}
_SYMBOLS |= {lookup(f"greek small letter {name}".replace("lambda", "lamda")): name for name in _GREEK.split()}
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {symbol: f"$\\{name}$" for symbol, name in _SYMBOLS.items()}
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
        "\N{MINUS SIGN}": "$-$",
        WEAK: r"\dag{}",
        SPARSE: r"\ddag{}",
    }
)
_WIDTH = 100


def escaped(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES).replace("--", "-{}-")


def table_latex(table: ReportTable) -> str:
    """A wide table is cut into several, and a long one goes on in further floats."""
    blocks = []
    for piece in table.pieces(_width, _PAGE_WIDTH):
        for start in range(0, len(piece.rows), _MOST_ROWS):
            blocks.append(replace(piece, rows=piece.rows[start : start + _MOST_ROWS]))
    floats: list[list[ReportTable]] = [[]]
    for block in blocks:
        if floats[-1] and sum(len(each.rows) + 3 for each in floats[-1]) + len(block.rows) > _MOST_ROWS:
            floats.append([])
        floats[-1].append(block)

    is_wide = any(sum(map(_width, _columns(block))) > _COLUMN_WIDTH for block in blocks)
    environment, lines = "table*" if is_wide else "table", [f"% {signature(table.name)} the next run replaces it."]
    for number, own in enumerate(floats):
        lines += [rf"\begin{{{environment}}}", r"\centering\small\setlength{\tabcolsep}{4pt}"]
        if number:
            lines.append(rf"\caption{{{escaped(table.caption)}, continued.}}")
        else:
            lines += [rf"\caption{{{escaped(f'{table.caption}. {table.full_note}')}}}", rf"\label{{tab:{table.name}}}"]
        lines += [r"\smallskip", *map(_tabular, own), rf"\end{{{environment}}}"]
    return "\n".join([*lines, ""])


def _tabular(table: ReportTable) -> str:
    alignments = []
    for number, column in enumerate(_columns(table)):
        if max(map(_text_width, column)) > _WIDEST_CELL:
            alignments.append(f"p{{{_WIDEST_CELL}pt}}")
        else:
            alignments.append("l" if number < table.text_columns else "r")
    lines = [rf"\begin{{tabular}}{{{''.join(alignments)}}}", r"\hline", _row(table.header), r"\hline"]
    return "\n".join([*lines, *map(_row, table.rows), r"\hline", r"\end{tabular}\par\medskip"])


def _columns(table: ReportTable) -> list[tuple[str, ...]]:
    return list(zip(table.header, *table.rows, strict=True))


def _width(column: Sequence[str]) -> float:
    return 8 + min(max(map(_text_width, column)), _WIDEST_CELL)


def _text_width(text: str) -> float:
    """Roughly, in LaTeX's own small font."""
    return sum(7.5 if letter.isupper() or letter in "mw±%&" else 3 if letter in " .()il" else 4.7 for letter in text)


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
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(text: str) -> str:
    """A column's name may be one long word."""
    return escaped(text).replace(r"\_", r"\_\allowbreak{}") if _text_width(text) > _WIDEST_CELL else escaped(text)


def headline_text(sections: Sequence[Section]) -> str:
    blocks = []
    for section in sections:
        table = section.tables[0]
        notes = textwrap.wrap(_printable(f"{table.full_note} {section.tally}"), _WIDTH)
        blocks.append("\n".join([_printable(table.caption), *_aligned(table), *notes, ""]))
    return "\n".join(blocks)


def _aligned(table: ReportTable) -> list[str]:
    rows = [list(map(_printable, row)) for row in [table.header, *table.rows]]
    widths, lines = [max(map(len, column)) for column in zip(*rows, strict=True)], []
    for row in rows:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            cells.append(cell.ljust(width) if column < table.text_columns else cell.rjust(width))
        lines.append("  " + "   ".join(cells))
    return lines


def _printable(text: str) -> str:
    """A name must not steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
