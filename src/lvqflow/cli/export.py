"""`lvqflow export`."""

from pathlib import Path

from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.errors import InputError
from lvqflow.inference.describing import load_model
from lvqflow.inference.exporting import as_onnx
from lvqflow.storage.atomic import replacing


def export_model(path: str, file: Path) -> str:
    """What to tell the user."""
    if file.suffix.lower() != ".onnx":  # nor can it then be the model, or the table
        raise InputError(f"lvqflow exports ONNX, so let the name {file} end in .onnx. The model comes first.")
    trained = load_model(path)
    if not isinstance(trained, TrainedClassifier):
        raise InputError(f"{path} is a life-long learner's model. Only an LVQ classifier can be exported.")
    content = as_onnx(trained).SerializeToString()
    with replacing(file) as partial:
        partial.write_bytes(content)
    lines = [
        f"Wrote {file}. Its input X has {trained.width:,} columns of float32, with NaN for a gap. "
        "Its outputs are label and probabilities. Its metadata names the columns and the classes."
    ]
    if trained.schema.categories or trained.schema.yes_no:
        lines.append("Give a category as its place, from 0, in the metadata's list of categories.")
    if trained.preprocessing:
        lines.append(
            f"This is a model of images, and only its classifier is exported. X is not the image, but its "
            f"{trained.preprocessing.extractor} features, as `lvqflow predict --features` gives them."
        )
    return "\n".join(lines)
