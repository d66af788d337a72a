"""Components: the layouts, extractors, protocols, classifiers and life-long learners that a config chooses."""

import inspect
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from pydantic import Field, JsonValue, model_validator

from lvqflow.core.bounds import Text
from lvqflow.core.fingerprint import digest, source_digest
from lvqflow.core.settings import Settings

_MEGABYTES_PER_MEGAPIXEL = 12  # the decoded picture, and its turned and converted copies


@dataclass(frozen=True)
class Cost:
    """Beyond what every job gets for starting up. Clusters kill a job that needs more, so err on the high side."""

    megabytes: float = 0
    minutes: float = 0
    megabytes_per_thread: float = 0
    megabytes_to_hold: float = 0  # a table that the job can also read again and again, more slowly

    def reading(self, images: int, pixels: int) -> "Cost":
        """With what it takes to decode so many images of this size, one in each thread."""
        megapixels = pixels / 1e6
        per_thread = self.megabytes_per_thread + _MEGABYTES_PER_MEGAPIXEL * megapixels
        return replace(self, minutes=self.minutes + images * megapixels / 1000, megabytes_per_thread=per_thread)


@dataclass(frozen=True)
class Description:
    title: str
    phrase: str  # completes "<title> is ..."
    works: tuple[str, ...] = ()  # keys of report/references.py


def folder_name(name: str) -> str:
    """The name itself if it is safe in paths and commands. Else its safe part, and a digest to keep it unique."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}", name):
        return name
    return "-".join([*re.findall(r"[A-Za-z0-9_]+", name[:40]), digest(name)[:8]])


def clashing(names: Iterable[str]) -> list[str]:
    """The names whose folder an earlier name has taken. Some file systems ignore case."""
    taken, clashes = set(), []
    for name in names:
        folder = folder_name(name).lower()
        if folder in taken:
            clashes.append(name)
        taken.add(folder)
    return clashes


class Component(Settings):
    """The settings of one method, and what it does with them. It imports heavy code inside its methods."""

    preset: ClassVar[str]  # its name in a config
    chosen_by: ClassVar[str] = "preset"  # the key that holds this name
    study_wide: ClassVar[frozenset[str]] = frozenset()  # settings whose default is the study's key of the same name
    open_names: ClassVar[set[str]] = {"preset", "model_config"}  # what a plugin may define, beside abstract methods
    described_as: ClassVar[Description | None] = None

    def own_description(self) -> Description:
        """A subclass is another method, so it does not inherit one."""
        return vars(type(self)).get("described_as") or Description(self.preset, "a method of the study's own")

    def settings_in_use(self) -> dict[str, JsonValue]:
        """Those that a methods paragraph has to give."""
        return {name: value for name, value in self.settings().items() if value is not None and value != []}

    def settings(self) -> dict[str, JsonValue]:
        """Those settings that results depend on."""
        return self.model_dump()

    def fingerprint(self) -> str:
        """A digest of all that its results depend on: its settings, its file, and the files that this imports."""
        files = [inspect.getfile(ancestor) for ancestor in type(self).__mro__ if issubclass(ancestor, Component)]
        return digest(self.preset, self._identity(), [source_digest(file) for file in files])

    def _identity(self) -> object:
        return self.settings()

    def as_config(self) -> dict[str, JsonValue]:
        return {self.chosen_by: self.preset} | self.model_dump()

    def inheriting(self, **values: object) -> Self:
        """With a study's values for those `study_wide` settings that its own entry left open."""
        return self._with_defaults(**{name: values[name] for name in values.keys() & self.study_wide})

    def _with_defaults(self, **values: object) -> Self:
        return self.model_copy(update={name: values[name] for name in values.keys() - self.model_fields_set})

    @classmethod
    def _unknown_key(cls, key: str, advice: str) -> str:
        return f"{cls.preset} has no setting {key!r}. {advice}"

    @classmethod
    def _missing_key(cls, key: str) -> str:
        return f"the {cls.chosen_by} {cls.preset} needs the key {key!r}."


class NamedComponent(Component):
    """One of several that a study compares."""

    name: Text = Field(default="", description="what tables and folders call it; by default its preset")

    @property
    def folder(self) -> str:
        return folder_name(self.name)

    def settings(self) -> dict[str, JsonValue]:
        return self.model_dump(exclude={"name"})

    def as_printed(self) -> Self:
        """Under the name that its paper gives it, unless the config gives it another."""
        if self.name != self._default_name({}):
            return self
        return self.model_copy(update={"name": self.own_description().title})

    @classmethod
    def restored(cls, stored: Mapping[str, object]) -> Self:
        return super().restored({"name": cls.preset, **stored})

    @classmethod
    def _default_name(cls, given: Mapping[str, object]) -> str:
        """From the entry as it is given, which is not checked yet."""
        return cls.preset

    @model_validator(mode="before")
    @classmethod
    def _named(cls, given: object) -> object:
        if isinstance(given, dict):
            return {"name": cls._default_name(given)} | given
        return given
