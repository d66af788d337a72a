"""The layouts of data sets that a config can name. The first of each list is the default."""

from typing import Annotated

from lvqflow.core.registry import Registry
from lvqflow.data.layouts.base import LabelledLayout, ViewLayout

_GENERAL = ["manifest", "folders", "table"]  # in both studies that compare classifiers
_OF_FACES = ["ckplus", "jaffe_kdef", "fer2013", "rafdb", "demo"]  # in `expression` alone

LAYOUTS = Registry(LabelledLayout, __name__, _GENERAL + _OF_FACES)
GENERAL_LAYOUTS = Registry(LabelledLayout, __name__, _GENERAL)
OBJECT_LAYOUTS = Registry(ViewLayout, __name__, ["objects", "embeddings", "demo"])
AnyLayout = Annotated[LabelledLayout, LAYOUTS]
AnyObjectLayout = Annotated[ViewLayout, OBJECT_LAYOUTS]
