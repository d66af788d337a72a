"""How long a data set's networks will train on this machine."""

import math

from loky import cpu_count

from lvqflow.classifiers.calibration import ENOUGH_ANSWERS, OWN_FOLDS
from lvqflow.classifiers.deep.classifier import DeepLVQ
from lvqflow.evaluation.evidence.learning_curve import SHARES
from lvqflow.vision.features.weights import best_device, device_name
from lvqflow.workflow.classification.images import ENOUGH_TO_CALIBRATE
from lvqflow.workflow.classification.plan import DatasetPlan


def training_time(plan: DatasetPlan, classifier: DeepLVQ) -> str:
    """A sentence."""
    sizes = [len(split.train) for split in plan.protocol.checked_splits(plan.preview.rows, plan.seed)]
    jobs = [size * (plan.steps + 1) / 2 for size in sizes]  # by the images that they pass over
    jobs += [plan.rows] * len(plan.test_on)
    jobs += [] if plan.keeps_tested(classifier) else [plan.final_rows]
    jobs += sizes * plan.study.permutations + [size * sum(SHARES) for size in sizes if plan.study.learning_curve]

    each = [own.seconds_per_image(plan.cropping, plan.final_rows) for own in classifier.candidates()]
    per_image = max(each) * (OWN_FOLDS if plan.dataset.specificity else 1)
    per_image += sum(each) * (classifier.inner_folds - 1) if classifier.grid else 0
    seconds = per_image * sum(jobs)
    if not plan.calibrates_on_splits(classifier) and plan.final_rows < 10 * ENOUGH_TO_CALIBRATE:
        seconds += max(each) * (OWN_FOLDS - 1) * min(plan.final_rows, ENOUGH_ANSWERS)

    place = device_name()
    if best_device() == "cpu":
        cores = min(cpu_count(), len(jobs) * classifier.most_threads(plan.final_rows))
        seconds, place = seconds / cores, f"{cores} core(s)"
    return f"{classifier.name} will train for about {in_words(seconds)} here, on {place}."


def in_words(seconds: float) -> str:
    minutes = math.ceil(seconds / 60)
    return f"{minutes} minute(s)" if minutes < 120 else f"{minutes / 60:,.0f} hours"
