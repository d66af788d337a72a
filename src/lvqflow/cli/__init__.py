"""The `lvqflow` command. Each subcommand imports its work when it runs, so that help comes at once."""

import gc
import os
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import click

from lvqflow.core.errors import InputError

EXIT_UNUSABLE_INPUTS = 3
_EXAMPLES = (
    "starter",
    "ckplus",
    "jaffe",
    "kdef",
    "fer2013",
    "fer2013_deep",
    "fer2013_dinov2",
    "rafdb",
    "folders",
    "classification",
    "table",
    "coil100",
)
_mask_option = click.option(
    "--mask", "masks", multiple=True, metavar="FILE", help="Objects: white where the object is. One, or one per image."
)


def _load_plugins(context: click.Context, option: click.Parameter, files: tuple[str, ...]) -> None:
    from lvqflow.core.plugins import load_plugins

    load_plugins(files)


_plugin_option = click.option(
    "--plugin",
    multiple=True,
    metavar="FILE",
    expose_value=False,
    callback=_load_plugins,
    help="The Python file that registers the model's extractor or learner.",
)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lvqflow")
def main() -> None:
    """Prototype-based learning on images and tables: run the studies, and use their models.

    Exit codes: 0 success, 1 bad input or a failed run, 2 wrong usage, 3 some images or rows could not be used.
    """
    gc.set_threshold(100_000)  # collecting among the objects that imports make would only slow the start


@main.command()
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--example", type=click.Choice(_EXAMPLES), default="starter", help="Start from the config for a known data set."
)
def init(directory: Path, example: str) -> None:
    """Write a commented config.yaml, and the SLURM profile, into DIR.

    \b
    Examples:
      lvqflow init my-study
      lvqflow init ck --example ckplus
      lvqflow init clinic --example table
    """
    from lvqflow.cli.start import write_starter

    click.echo(f"Wrote {write_starter(directory, example)}. Edit it, then run `lvqflow check` and `lvqflow run` there.")


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def run(options: tuple[str, ...]) -> None:
    """Run the workflow in this folder. OPTIONS go to Snakemake.

    It reads config.yaml, and without one runs the demo.

    \b
    Examples:
      lvqflow run
      lvqflow run --dry-run --configfile other.yaml
      lvqflow run --profile profiles/slurm
    """
    from lvqflow.cli.start import run_snakemake

    run_snakemake(options)


def _megabytes(context: click.Context, option: click.Parameter, given: str | None) -> int | None:
    if given is None:
        return None
    name, _, value = given.partition("=")
    if name != "mem_mb" or not value.isdecimal() or not int(value):
        raise click.BadParameter("give a whole number of megabytes above 0, as in mem_mb=8000.")
    return int(value)


@main.command()
@click.argument("config", required=False)
@click.option("--configfile", help="The same as CONFIG, by Snakemake's name.")
@click.option(
    "--resources",
    metavar="mem_mb=N",
    callback=_megabytes,
    help="The memory that the run will have, if not this machine's.",
)
def check(config: str | None, configfile: str | None, resources: int | None) -> None:
    """Check a config and its data, list all problems, and summarise the data.

    \b
    Examples:
      lvqflow check
      lvqflow check other.yaml
      lvqflow check --resources mem_mb=64000
    """
    from lvqflow.cli.check import check_config

    check_config(config or configfile, click.echo, resources)


class _Predict(click.Command):
    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        """A file after --explain is the model or the table, and no folder for pictures."""
        is_bare = [now == "--explain" and os.path.isfile(then) for now, then in pairwise([*arguments, ""])]  # noqa: PTH113
        return super().parse_args(
            context, ["--explain=" if bare else each for each, bare in zip(arguments, is_bare, strict=True)]
        )


@main.command(cls=_Predict)
@click.argument("model")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write a .tsv, .csv or .json file."
)
@click.option(
    "--format", "format_", type=click.Choice(("tsv", "csv", "json")), help="By default tsv, or as the file's name says."
)
@click.option("--json", "as_json", is_flag=True, help="Short for --format json, which has every class's score.")
@click.option(
    "--carry", multiple=True, metavar="COLUMN", help="Tables: repeat this column, beside the ids. May be repeated."
)
@click.option("--sheet", metavar="NAME", help="Tables: the sheet of a workbook.")
@click.option("--transposed", is_flag=True, help="Tables: each sample is a column.")
@click.option("--features", is_flag=True, help="Images: print JSON, with each one's feature vector too.")
@click.option(
    "--eyes", nargs=4, type=float, metavar="LX LY RX RY", help="Faces: the eyes' pixels, in place of detection."
)
@click.option("--all-faces", is_flag=True, help="Faces: a row and a box for each, not for the largest alone.")
@click.option("--detect", is_flag=True, help="For a model of cropped faces: find the face, and crop it first.")
@click.option(
    "--every", default=0.2, show_default=True, metavar="SECONDS", help="Video: the time between rows; 0 for all frames."
)
@click.option("--cores", type=int, metavar="NUMBER", help="Work on so many images at once; by default one per core.")
@_mask_option
@click.option(
    "--abstain-below",
    type=float,
    metavar="SCORE",
    help="Name no class whose probability, and no category whose margin, is lower.",
)
@click.option(
    "--explain",
    is_flag=False,
    flag_value="",
    metavar="[DIR]",
    help="Tables: add the nearest prototypes, and each feature's share. Images: draw what decided into this folder.",
)
@_plugin_option
def predict(
    model: str,
    inputs: tuple[str, ...],
    output: Path | None,
    format_: str | None,
    as_json: bool,
    carry: tuple[str, ...],
    sheet: str | None,
    transposed: bool,
    features: bool,
    eyes: tuple[float, ...] | None,
    all_faces: bool,
    detect: bool,
    every: float,
    cores: int | None,
    masks: tuple[str, ...],
    abstain_below: float | None,
    explain: str | None,
) -> None:
    """Classify images, or a table's rows, with a model that the workflow made or that you have taught.

    For a model of images, an INPUT is an image, a folder, a manifest or a video. For a model of a table, it is one
    table, whose columns are found by their titles. Whatever has labels is also scored.

    \b
    Examples:
      lvqflow predict results/classification/clinic/models/table/auto_lvq.h5 new.xlsx --explain -o answers.csv
      lvqflow predict results/expression/mine/models/lbp/rslvq.h5 *.jpg --abstain-below 0.8
      lvqflow predict results/expression/mine/models/lbp/rslvq.h5 party/ clip.mp4 --all-faces
      lvqflow predict results/lifelong/mine/models/clvq.h5 view.png --json
    """
    from lvqflow.cli.output import Output
    from lvqflow.cli.predict import Request, answer
    from lvqflow.inference.inputs import Options
    from lvqflow.inference.tables.columns import TableOptions

    if (as_json or features) and format_ not in (None, "json"):
        raise click.UsageError(f"--json and --features give JSON. Leave them out, or --format {format_}.")
    written = Output.checked(output, "json" if as_json or features else format_, [model, *inputs])
    options = Options(eyes, abstain_below, Path(explain) if explain else None, all_faces, detect, every, cores)
    request = Request(
        model, inputs, masks, options, TableOptions(carry, sheet, transposed), explain is not None, features
    )
    if not answer(request, written):
        sys.exit(EXIT_UNUSABLE_INPUTS)


@main.command()
@click.argument("model")
@click.argument("file", metavar="FILE.onnx", type=click.Path(dir_okay=False, path_type=Path))
def export(model: str, file: Path) -> None:
    """Write an LVQ classifier as ONNX, to run it where there is no lvqflow.

    Its input X is float32, with a row for each sample and NaN for a gap. Its outputs are label and probabilities.

    \b
    Example:
      lvqflow export results/classification/clinic/models/table/auto_lvq.h5 clinic.onnx
    """
    from lvqflow.cli.export import export_model

    click.echo(export_model(model, file))


def _options_of_a_new_model(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option(
            "--features", metavar="PRESET", help="By default dinov2, or without the extra `deep`, colour_and_parts."
        ),
        click.option("--learner", metavar="PRESET", help="By default clvq_plus."),
        click.option("--exclusive", is_flag=True, help="No object belongs to more than one category."),
        click.option(
            "--one-of", multiple=True, metavar="A,B,C", help="None belongs to more than one of these. May be repeated."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _exclusive(of_all: bool, groups: tuple[str, ...]) -> bool | list[list[str]]:
    if of_all and groups:
        raise click.UsageError("--exclusive covers all categories. Give it or --one-of, not both.")
    return of_all or [group.split(",") for group in groups]


@main.command()
@click.argument("model")
@_options_of_a_new_model
@_plugin_option
def new(model: str, features: str | None, learner: str | None, exclusive: bool, one_of: tuple[str, ...]) -> None:
    """Make an empty object model, which learns from the first lesson on.

    A PRESET may have settings, as in a config.

    \b
    Examples:
      lvqflow new my-model.h5 --exclusive
      lvqflow new my-model.h5 --one-of cup,can,box --features '{preset: dinov2, size: 224}'
    """
    from lvqflow.cli.teach import new_model

    next_step = "Teach it with `lvqflow teach`, or `lvqflow serve`."
    click.echo(new_model(model, features, learner, _exclusive(exclusive, one_of), next_step))


@main.command()
@click.argument("model")
@_options_of_a_new_model
@click.option("--host", default="127.0.0.1", show_default=True, help="Any address but loopback asks for a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes a free one.")
@click.option(
    "--https",
    nargs=2,
    type=click.Path(exists=True, dir_okay=False),
    metavar="CERTIFICATE KEY",
    help="Two PEM files. A browser on another device gives its camera only to HTTPS.",
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@_plugin_option
def serve(
    model: str,
    features: str | None,
    learner: str | None,
    exclusive: bool,
    one_of: tuple[str, ...],
    host: str,
    port: int,
    https: tuple[str, str] | None,
    no_browser: bool,
) -> None:
    """Open a page on which the model answers your camera, and learns objects from it.

    If MODEL does not exist, it is made as by `new`, whose options these are. A model of faces only answers.

    \b
    Examples:
      lvqflow serve my-model.h5
      lvqflow serve my-model.h5 --one-of cup,can,box
      lvqflow serve results/expression/mine/models/lbp/rslvq.h5
    """
    from lvqflow.cli.serve import Address, serve_model

    serve_model(model, features, learner, _exclusive(exclusive, one_of), Address(host, port, https), not no_browser)


@main.command()
@click.argument("model")
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True)
@click.option("--is", "positive", multiple=True, metavar="A,B", help="Categories that the object belongs to.")
@click.option("--is-not", "negative", multiple=True, metavar="C,D", help="Categories that it does not belong to.")
@_mask_option
@_plugin_option
def teach(
    model: str, images: tuple[str, ...], positive: tuple[str, ...], negative: tuple[str, ...], masks: tuple[str, ...]
) -> None:
    """Teach an object model one more object, from views of it, and save the model in place.

    Categories may be new. Those that you do not name count as unknown.

    \b
    Example:
      lvqflow teach my-model.h5 toy/*.png --is red,car --is-not blue
    """
    from lvqflow.cli.teach import teach_object

    if not positive and not negative:
        raise click.UsageError("Name at least one category, with --is or --is-not.")
    click.echo(teach_object(model, images, ",".join(positive), ",".join(negative), masks))


@main.command()
@click.argument("model")
@_plugin_option
def show(model: str) -> None:
    """Print a classifier's card, or an object model's categories, what each still lacks, and its lessons.

    \b
    Example:
      lvqflow show my-model.h5
    """
    from lvqflow.inference.describing import described, load_model

    click.echo(described(load_model(model)))


@main.command()
@click.argument("model")
@click.option("--lesson", type=int, metavar="NUMBER", help="An earlier lesson, by its number in `lvqflow show`.")
@_plugin_option
def undo(model: str, lesson: int | None) -> None:
    """Take back an object model's last lesson exactly, and save the model in place.

    \b
    Examples:
      lvqflow undo my-model.h5
      lvqflow undo my-model.h5 --lesson 3
    """
    from lvqflow.cli.teach import undo_lesson

    click.echo(undo_lesson(model, lesson))
