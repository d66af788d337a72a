"""From the user's config to complete settings: defaults filled in, presets expanded, names made safe for paths."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from lvqflow.config import presets
from lvqflow.config.consistency import expression_problems, lifelong_problems, theory_problems
from lvqflow.config.schema import checked
from lvqflow.core.errors import refuse, suggest
from lvqflow.core.fingerprint import digest

Settings = dict[str, Any]
_NOT_MERGED = ("datasets", "scenarios")  # else the demo would leak into a user's run


def resolve(config: Mapping[str, Any]) -> Settings:
    """Data sets, scenarios and list entries become mappings from folder name to settings, `name` included."""
    given, problems = checked(config), list[str]()
    settings = _merged(presets.TOP_LEVEL, {key: given[key] for key in given.keys() - presets.STUDIES.keys()})
    for study in [study for study in presets.STUDIES if study in given] or presets.STUDIES:
        settings[study] = _merged(presets.STUDIES[study], given.get(study) or {})
        _EXPAND[study](settings[study], problems)
    refuse(problems)
    checks = {"expression": expression_problems, "lifelong": lifelong_problems, "theory": theory_problems}
    refuse(
        [f"Config, {name}{problem}" for name in checks if name in settings for problem in checks[name](settings[name])]
    )
    return settings


def folder_name(name: str) -> str:
    """The name itself if it is safe in paths and commands. Else its safe part, and a digest to keep it unique."""
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,59}", name):
        return name
    return "-".join([*re.findall(r"[A-Za-z0-9_]+", name[:40]), digest(name)[:8]])


def _expand_expression(study: Settings, problems: list[str]) -> None:
    common = {"cropped": study["registration"]["cropped"], "note": ""}
    layouts = {layout: defaults | common for layout, defaults in presets.FACE_LAYOUTS.items()}
    study["datasets"] = _datasets("expression", study["datasets"], layouts, problems)
    study["features"] = _entries("expression.features", study["features"], presets.FEATURES, problems)
    study["classifiers"] = _entries("expression.classifiers", study["classifiers"], presets.CLASSIFIERS, problems)
    for classifier in study["classifiers"].values():
        if classifier["tune"] is True:
            classifier["tune"] = presets.TUNING_GRIDS[classifier["preset"]]
    if isinstance(study["sweeps"], bool):
        study["sweeps"] = presets.STUDIES["expression"]["sweeps"] if study["sweeps"] else {}


def _expand_lifelong(study: Settings, problems: list[str]) -> None:
    layouts = {layout: defaults | {"note": ""} for layout, defaults in presets.OBJECT_LAYOUTS.items()}
    study["datasets"] = _datasets("lifelong", study["datasets"], layouts, problems)
    study["learners"] = _entries("lifelong.learners", study["learners"], presets.LEARNERS, problems)


def _expand_theory(study: Settings, problems: list[str]) -> None:
    scenarios = [presets.SCENARIO | (given or {}) | {"name": name} for name, given in study["scenarios"].items()]
    study["scenarios"] = _by_folder("theory.scenarios", scenarios, problems)


_EXPAND = {"expression": _expand_expression, "lifelong": _expand_lifelong, "theory": _expand_theory}


def _merged(defaults: Settings, given: Settings) -> Settings:
    merged = defaults | given
    for key, value in given.items():
        if key not in _NOT_MERGED and isinstance(value, dict) and isinstance(defaults[key], dict):
            merged[key] = defaults[key] | value
    return merged


def _datasets(study: str, given: Settings, layouts: presets.Presets, problems: list[str]) -> dict[str, Settings]:
    entries = [{"layout": next(iter(layouts)), **dataset, "name": name} for name, dataset in given.items()]
    return _entries(f"{study}.datasets", entries, layouts, problems, "layout")


def _entries(
    place: str, entries: list[Any], table: presets.Presets, problems: list[str], kind: str = "preset"
) -> dict[str, Settings]:
    expanded = []
    for entry in entries:
        entry = {"name": entry} if isinstance(entry, str) else entry
        name = entry.get("name", entry.get(kind, ""))
        preset = entry.get(kind, name)
        if preset not in table:
            problems.append(f"Config, {place}: there is no {kind} {preset!r}. {suggest(preset, table)}")
            continue
        for key in sorted(entry.keys() - table[preset].keys() - {"name", kind}):
            problems.append(f"Config, {place}.{name}: {preset} has no setting {key!r}. {suggest(key, table[preset])}")
        expanded.append(table[preset] | entry | {"name": name, kind: preset})
    return _by_folder(place, expanded, problems)


def _by_folder(place: str, entries: Iterable[Settings], problems: list[str]) -> dict[str, Settings]:
    by_folder: dict[str, Settings] = {}
    for entry in entries:
        folder = folder_name(entry["name"])
        if folder.lower() in map(str.lower, by_folder):  # some file systems ignore case
            problems.append(f"Config, {place}: two entries are called {entry['name']!r}. Give each its own `name`.")
        by_folder[folder] = entry
    return by_folder
