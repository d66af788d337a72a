"""Finding a table's columns by what users call them: a title in any case, a position, or a pattern."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from lvqflow.core.errors import refuse, suggest

POSITION = re.compile(r"#?([1-9]\d{0,8})|(-[1-9]\d{0,8})")  # from 1, or back from the last
_MOST_SUGGESTED = 200


@lru_cache(maxsize=1 << 16)  # a wide header is looked through several times
def column_key(title: str) -> str:
    return re.sub(r"[\s_-]+", "_", _composed(title).strip().lower())


def in_yaml(name: str) -> str:
    is_plain = name.isidentifier() and name.lower() not in ("no", "yes", "on", "off", "true", "false", "null")
    return name if is_plain else json.dumps(name, ensure_ascii=False)


def numbered(count: int) -> list[str]:
    """The names of columns that have no titles."""
    return [f"#{position + 1}" for position in range(count)]


class Titles:
    """Its answers are positions, from 0. Letter case counts only where it tells two titles apart."""

    def __init__(self, titles: Sequence[str]) -> None:
        self.typed, self.keys = [_composed(title).strip() for title in titles], list(map(column_key, titles))
        self._by_key = defaultdict[str, list[int]](list)
        for position, key in enumerate(self.keys):
            self._by_key[key].append(position)

    def alike(self, name: str) -> list[int]:
        return self._by_key.get(column_key(name), [])

    def titled(self, name: str) -> list[int]:
        return self._exactly(name) or self.alike(name)

    def named(self, name: str) -> list[int]:
        """A number is a position, unless it is a title."""
        if (found := self.titled(name)) or not (number := POSITION.fullmatch(name)):
            return found
        position = int(number[1]) - 1 if number[1] else len(self.typed) + int(number[2])
        return [position] if 0 <= position < len(self.typed) else []

    def matching(self, pattern: str) -> list[int]:
        return self.named(pattern) or [
            position
            for position, (title, key) in enumerate(zip(self.typed, self.keys, strict=True))
            if fnmatchcase(title, pattern) or (len(self._by_key[key]) == 1 and fnmatchcase(key, _key_pattern(pattern)))
        ]

    def in_setting(self, names: Sequence[str], setting: str, file: object) -> list[int]:
        """Those that a list of names and patterns means. Each has to match something."""
        found, problems = list[int](), []
        for name in names:
            found += (matches := self.matching(name))
            if not matches:
                titles = list(filter(None, self.typed))
                advice = suggest(name, titles) if len(titles) <= _MOST_SUGGESTED else "Check the header."
                problems.append(f"{file} has no column {name!r}, which `{setting}` names. {advice}")
        refuse(problems)
        return list(dict.fromkeys(found))

    def of_features(self, names: Sequence[str], exact: Collection[str] = ()) -> list[list[int]]:
        """For each feature of another table, the columns that could be it. R writes `lip gap` as `lip.gap`."""
        theirs, found = Titles(names), [self._exactly(name) for name in names]
        taken, as_in_r = {position for own in found for position in own}, defaultdict(list)
        for position, key in enumerate(self.keys if not all(found) else ()):
            if position not in taken:
                as_in_r[key.replace(".", "_")].append(position)
        for number, (name, key) in enumerate(zip(names, theirs.keys, strict=True)):
            if not found[number] and len(theirs.alike(name)) == 1 and name not in exact:
                found[number] = self.alike(name) or as_in_r.get(key.replace(".", "_"), [])
        return found

    def unique_keys(self) -> list[str]:
        """Titles that differ only in case keep it. Those that stand twice, or are empty, go by their position."""
        keys = []
        for position, (title, key) in enumerate(zip(self.typed, self.keys, strict=True)):
            if not key or len(self._by_key[key]) > 1:
                key = title if key and len(self._exactly(title)) == 1 else f"{key}#{position + 1}"
            keys.append(key)
        return keys

    def _exactly(self, name: str) -> list[int]:
        return [position for position in self.alike(name) if self.typed[position] == _composed(name).strip()]


def _key_pattern(pattern: str) -> str:
    """The hyphen in [0-9] stays."""
    return "".join(part.lower() if part[:1] == "[" else column_key(part) for part in re.split(r"(\[.*?\])", pattern))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
