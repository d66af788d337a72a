"""The layouts of data sets that a config can name."""

from typing import Annotated

from lvqflow.core.registry import Registry
from lvqflow.sources.base import ObjectSource, Source

SOURCES = Registry(
    Source,
    [
        "lvqflow.sources.manifest:Manifest",
        "lvqflow.sources.folders:Folders",
        "lvqflow.sources.number_table:NumberTable",
        "lvqflow.sources.ckplus:CkPlus",
        "lvqflow.sources.coded_names:Jaffe",
        "lvqflow.sources.coded_names:Kdef",
        "lvqflow.sources.fer2013:Fer2013",
        "lvqflow.sources.rafdb:RafDb",
        "lvqflow.sources.demo_faces:DemoFaces",
    ],
)
GENERAL_SOURCES = Registry(  # those that need not be faces
    Source,
    [
        "lvqflow.sources.manifest:Manifest",
        "lvqflow.sources.folders:Folders",
        "lvqflow.sources.number_table:NumberTable",
    ],
)
OBJECT_SOURCES = Registry(
    ObjectSource,
    [
        "lvqflow.sources.object_tables:ObjectTables",
        "lvqflow.sources.demo_objects:DemoObjects",
    ],
)
AnySource = Annotated[Source, SOURCES]
AnyObjectSource = Annotated[ObjectSource, OBJECT_SOURCES]
