"""./run python -m benchmarks [NAME...] measures the figures of docs/reference/benchmarks.md, by default all."""

import os
import sys

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy loads
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # else each process of a run would first compile our source

from benchmarks import (
    beyond_memory,
    deep,
    deep_lvq,
    evidence,
    extraction,
    faces,
    fer,
    incremental,
    kernels,
    leaks,
    objects,
    peers,
    photographs,
    predicting,
    protocols,
    report,
    scale,
    sequences,
    serving,
    stream,
    study,
    table_models,
    tables,
    teaching,
)
from tests.support.data import landmark_file

BENCHMARKS = {
    "kernels": kernels.main,
    "peers": peers.main,
    "peers-tables": peers.on_tables,
    "peers-tuned": peers.tuned,
    "tables": tables.main,
    "ranking": tables.ranking,
    "auto": evidence.auto,
    "markers": evidence.markers,
    "null": evidence.null,
    "leaks": leaks.main,
    "large-fit": tables.large_fit,
    "stream": stream.main,
    "extraction": extraction.main,
    "study": study.main,
    "scale": scale.main,
    "fer-limited": beyond_memory.fer_within_a_limit,
    "many-crops": beyond_memory.many_crops,
    "large-array": beyond_memory.large_array,
    "workers": beyond_memory.workers,
    "sequences": sequences.main,
    "report": report.main,
    "faces": faces.main,
    "decisions": faces.decisions,
    "transfer": protocols.transfer,
    "loso": protocols.loso,
    "robustness": protocols.robustness,
    "fer-study": fer.main,
    "fer-choices": fer.choices,
    "detection": photographs.detection,
    "calibration": photographs.calibration,
    "unfamiliar": photographs.unfamiliar,
    "predict": predicting.main,
    "wrong-units": table_models.wrong_units,
    "table-calibration": table_models.calibration,
    "onnx": table_models.onnx,
    "predict-rows": table_models.many_rows,
    "objects": objects.main,
    "objects-ablation": objects.ablation,
    "incremental": incremental.on_cifar,
    "incremental-others": incremental.on_other_sets,
    "incremental-teaching": incremental.for_teaching,
    "deep-objects": teaching.on_grounds,
    "deep-teaching": teaching.from_empty,
    "deep-unknown": teaching.unknown_objects,
    "deep-desk": serving.on_a_desk,
    "deep-serving": serving.pace,
    "deep-faces": deep.on_faces,
    "deep-fer": deep.on_fer,
    "deep-lvq": deep_lvq.main,
    "deep-lvq-labs": deep_lvq.in_laboratories,
    "deep-extraction": deep.extraction,
    "deep-frames": deep.frames,
}

os.environ["LVQFLOW_LANDMARK_MODEL"] = str(landmark_file())
if not set(sys.argv[1:]) <= BENCHMARKS.keys():
    sys.exit(f"{__doc__}\nNames: {', '.join(BENCHMARKS)}")
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}", flush=True)
    BENCHMARKS[name]()
