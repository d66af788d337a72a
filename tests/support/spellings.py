"""Ways to write one table, all of which have to be read alike."""


def _on_header(change):
    return lambda text: change(text.split("\n", 1)[0]) + "\n" + text.split("\n", 1)[1]


SPELLINGS = {
    "clean": str,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".5", ",5").replace(".25", ",25"),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "header case": _on_header(str.upper),
    "header spaces": _on_header(lambda header: header.replace("_", " ").title()),
    "padded": lambda text: text.replace(",", " , ").replace("\n", "  \n"),
    "quoted and padded": lambda text: "".join('"' + line.replace(",", '" , "') + '"\n' for line in text.splitlines()),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,\n\n"),
    "empty last column": lambda text: text.replace("\n", ",\n"),
    "title": lambda text: 'My "faces; path, 2026\nObject\n\n' + text,
    "title that names the columns": lambda text: "Path, subject, label, object, and so on\nby us\n" + text,
    "short title that names them": lambda text: "Object, colours\n" + text,
    "quoted title in a cell": lambda text: '"Object, path, subject, label",,,\n' + text,
    "title by another separator": lambda text: "Object, path, subject, label\n" + text.replace(",", ";"),
    "index of pandas": lambda text: "".join(f"{n or ''},{line}\n" for n, line in enumerate(text.splitlines())),
    "index read and saved again": lambda text: "".join(
        f"{n or 'Unnamed: 0'},{line}\n" for n, line in enumerate(text.splitlines())
    ),
    "other names": _on_header(
        lambda header: (
            header.replace("path", "File name")
            .replace("subject", "ParticipantID")
            .replace("label", "Emotion")
            .replace("object", "Item")
            .replace("_eye_", "Eye")
        )
    ),
    "words": lambda text: text.replace("+1", "Yes").replace("-1", "FALSE").replace(",,", ",n/a,"),
    "backslashes": lambda text: text.replace("/", "\\"),
}
