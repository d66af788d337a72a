"""What the detector found in a data set: the table of all faces, and the ones that deserve a look."""

from lvqflow.core.faces import SIGHTING_COLUMNS
from lvqflow.core.samples import Doubt
from lvqflow.store import work_files
from lvqflow.store.tsv import write_tsv
from lvqflow.studies.classification.crops import Crops


def list_faces(crops: str, faces: str) -> None:
    found, rows = work_files.read(crops, Crops), []
    for row, path in enumerate(found.rows.path.tolist()):
        if sighting := found.sighting(row):
            rows.append({"path": path, "faces": found.faces[row], **sighting.cells()})
    write_tsv(faces, rows, ["path", "faces", *SIGHTING_COLUMNS])


def doubts(crops: Crops, is_blank: list[bool]) -> list[Doubt]:
    """The lowest scores first."""
    found = []
    for row in crops.sightings[:, -1].argsort(kind="stable"):
        sighting, remarks = crops.sighting(row), []
        if is_blank[row]:
            remarks.append("blank")
        if sighting and sighting.doubtful:
            remarks.append(f"perhaps no face, with a score of {sighting.face_score:.2f}")
        if sighting and sighting.turn:
            remarks.append(f"turned by {sighting.turn} degrees")
        if crops.faces[row] > 1:
            remarks.append(f"the largest of {crops.faces[row]} faces")
        if remarks:
            found.append(Doubt(str(crops.rows.path[row]), ", ".join(remarks)))
    return found
