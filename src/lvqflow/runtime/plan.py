"""What the Snakefile needs before any job starts: checked settings, and fingerprints of data and code.

Snakemake misses changes in imported modules, in files that a table lists, and in files with an old time stamp.
It does rerun a job whose `params` differ, so the fingerprints go there.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from lvqflow.config.files import WORKFLOW_ROOT, default_config_files, read_config
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError, refuse
from lvqflow.core.fingerprint import bytes_digest, digest, library_versions, source_digest
from lvqflow.sources.faces import read_faces, size_problems
from lvqflow.sources.objects import read_objects
from lvqflow.store.atomic import write_text

Settings = dict[str, Any]
# Snakemake's records of params lie beside this input of the first jobs. If they are lost, it is new, and all reruns.
RECORDS_BEGUN = Path(".snakemake/lvqflow-records-begun")
_TEMPLATES = Path(__file__).parent.parent / "report" / "templates"


@dataclass(frozen=True)
class Survey:
    images: int
    fingerprint: str


class Plan:
    def __init__(self, workflow: Any) -> None:
        with _shown_without_traceback():
            for file in workflow.overwrite_configfiles or default_config_files():
                # Snakemake's own reader lets a repeated key pass, and refuses a file of comments alone.
                if read_config(file) and not workflow.overwrite_configfiles:
                    workflow.configfile(file)
            self.settings = resolve(workflow.config)
            workflow.config["dask"] = self.settings["dask"]  # no param: it changes no result
            self._surveys: dict[tuple[str, str], Survey] = {}
            if workflow.is_main_process:
                if not RECORDS_BEGUN.exists():
                    write_text(RECORDS_BEGUN, "")
                for study in ("expression", "lifelong"):
                    for folder in self.settings.get(study, {}).get("datasets", ()):
                        self.survey(study, folder)

    def source(self, study: str, folder: str) -> Settings:
        """The settings with which to read a data set. The demo is read like a user's files."""
        dataset = {key: value for key, value in self._dataset(study, folder).items() if key not in ("name", "note")}
        if dataset["layout"] != "demo":
            return dataset
        [files] = self.rendered(study, folder)
        if study == "lifelong":
            return {"views": f"{files}/views.tsv", "labels": f"{files}/labels.tsv"}
        return {
            "layout": "manifest",
            "path": f"{files}/manifest.tsv",
            "no_subjects": False,
            "cropped": dataset["cropped"],
        }

    def rendered(self, study: str, folder: str) -> list[str]:
        """The folder of synthetic images, if the data set has one."""
        return [f"results/{study}/{folder}/images"] if self._dataset(study, folder)["layout"] == "demo" else []

    def survey(self, study: str, folder: str) -> Survey:
        if (study, folder) not in self._surveys:
            with _shown_without_traceback():
                self._surveys[study, folder] = self._read(study, self._dataset(study, folder))
        return self._surveys[study, folder]

    def _dataset(self, study: str, folder: str) -> Settings:
        return self.settings[study]["datasets"][folder]

    def _read(self, study: str, dataset: Settings) -> Survey:
        if dataset["layout"] == "demo":
            views = (
                dataset.get("images")
                or (dataset["train_objects"] + dataset["test_objects"]) * dataset["views_per_object"]
            )
            return Survey(views, "")
        if study == "lifelong":
            objects = read_objects(dataset, self.settings["seed"])
            refuse(objects.problems)
            content = [(view.path, view.file, view.object, view.digest) for view in objects.views]
            return Survey(
                len(content), digest(content, objects.categories, objects.targets, objects.training, objects.notes)
            )
        faces = read_faces(dataset)
        subjects, labels = ([sample.subject for sample in faces.samples], [sample.label for sample in faces.samples])
        refuse(faces.problems or size_problems(dataset["name"], subjects, labels, self.settings[study]["folds"]))
        return Survey(len(labels), digest([astuple(sample) for sample in faces.samples], faces.notes))


def code(script: str) -> str:
    """A fingerprint of all that a job's script imports from lvqflow, and of the numerical libraries."""
    templates = sorted(_TEMPLATES.iterdir()) if script.startswith("report") else []
    contents = [bytes_digest(template.read_bytes()) for template in templates]
    return digest(source_digest(WORKFLOW_ROOT / "workflow" / "scripts" / f"{script}.py"), contents, library_versions())


def only(settings: Settings, *keys: str) -> Settings:
    """Just the settings that a job depends on, so that no other reruns it."""
    return {key: settings[key] for key in keys}


def names(entries: Mapping[str, Settings]) -> Callable[[Any], list[str]]:
    """As a function, since Snakemake would take braces in a plain list for wildcards."""
    return lambda wildcards: [entry["name"] for entry in entries.values()]


@contextmanager
def _shown_without_traceback() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")  # Snakemake would print the stack of any exception
