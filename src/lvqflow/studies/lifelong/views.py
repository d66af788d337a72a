"""Reading the views of a data set. The study stops at one that it cannot use."""

from lvqflow.core.errors import InputError
from lvqflow.core.objects import ViewFile
from lvqflow.extractors.view_base import ViewExtractor
from lvqflow.imaging.masks import read_picture
from lvqflow.imaging.reading import UnusableImage
from lvqflow.imaging.views import View
from lvqflow.store.digests import require_unchanged


def read_view(extractor: ViewExtractor, given: ViewFile) -> View:
    try:
        picture = read_picture(given.file, given.mask or None, given.whites)
    except UnusableImage as error:
        raise InputError(f"{given.file}: {error}. Replace the view, or leave it out.") from error
    require_unchanged(given.file, given.digest)
    if given.mask:
        require_unchanged(given.mask, given.mask_digest)
    return extractor.view(picture)
