"""The jobs that draw the synthetic data sets."""

from lvqflow.sources import AnyObjectSource, AnySource


def render_faces(folder: str, source: AnySource, seed: int, threads: int) -> None:
    source.render(folder, seed, threads)


def render_objects(folder: str, source: AnyObjectSource, seed: int, threads: int) -> None:
    source.render(folder, seed, threads)
