"""The memory and time of each job on one data set, and which jobs cannot run on the machine at hand."""

import math
from dataclasses import replace
from itertools import product

from lvqflow.classifiers.auto import AutoLVQ
from lvqflow.classifiers.base import Classifier
from lvqflow.classifiers.calibration import ENOUGH_ANSWERS, OWN_FOLDS
from lvqflow.classifiers.costs import cost_of_blocks, cost_of_projecting
from lvqflow.classifiers.deep.classifier import DeepLVQ
from lvqflow.classifiers.lvq import LVQ
from lvqflow.classifiers.rslvq import RSLVQ
from lvqflow.classifiers.svm import MOST_ROWS, SVM
from lvqflow.core.blocks import SMALL_VALUES
from lvqflow.core.component import Cost
from lvqflow.core.preprocessing import Registration
from lvqflow.data.layouts.table import FEATURE_SET, NumberTable
from lvqflow.workflow.classification.plan import DatasetPlan, shared_reducing
from lvqflow.workflow.resources import Machine
from lvqflow.workflow.workers import BLOCK_IMAGES_PER_CORE

_DETECTOR_MEGABYTES, _RESAMPLING_MEGABYTES, _FAMILIARITY_MEGABYTES = 50, 80, 100
_BYTES_PER_ROW, _COLUMNS_IN_LEAK_CHECKS = 400, 560
_USUAL_COMPONENTS = (400, 100, 50, 20)
_IN_BLOCKS = "An LVQ classifier, such as rslvq, works in blocks instead."


class JobCosts:
    """`features` is always a feature set's folder."""

    def __init__(self, plan: DatasetPlan, machine: Machine) -> None:
        self._plan, self._machine = plan, machine
        self._refusals: dict[tuple[str, str], str] = {}

    def registration(self) -> Cost:
        """Each thread has a block of crops, twice."""
        plan, (width, height) = self._plan, self._plan.cropping.size
        crops = 2 * BLOCK_IMAGES_PER_CORE * width * height * (1 if isinstance(plan.cropping, Registration) else 3) / 1e6
        cost = Cost(100 + plan.rows / 150, plan.rows / 60, _DETECTOR_MEGABYTES + crops)
        return cost.reading(plan.rows, plan.preview.most_pixels())

    def extraction(self, features: str) -> Cost:
        """Each thread has a block of crops, and four copies of its features."""
        plan, (width, height) = self._plan, self._plan.cropping.size
        cost = plan.extractors[features].cost(plan.rows)
        block = BLOCK_IMAGES_PER_CORE * (3 * width * height + 4 * 4 * plan.length(features)) / 1e6
        cost = replace(cost, megabytes_per_thread=cost.megabytes_per_thread + block)
        return cost.reading(plan.rows, plan.preview.most_pixels()) if plan.reads_pictures(features) else cost

    def reading_numbers(self) -> Cost:
        """The checks for leaks hold some columns. An array is read in blocks, and a table's own cells held twice."""
        size = self._plan.size(FEATURE_SET)
        checks = size.rows / 1000 + size.reduced_to(_COLUMNS_IN_LEAK_CHECKS).megabytes + size.features / 400
        held = cost_of_blocks(size).megabytes if self._has_array() else 2 * size.megabytes
        return Cost(checks + held, size.values / 1e7)

    def gram(self, features: str) -> Cost:
        size = self._plan.size(features)
        return Cost(cost_of_blocks(size).megabytes + self._gram_megabytes(), size.rows * size.values / 2e11)

    def projection(self, features: str, reducing: str) -> Cost:
        return cost_of_projecting(self._plan.size(features), self._plan.reducings[reducing].components)

    def threads(self, features: str, most: int, classifier: Classifier | None = None) -> int:
        """For its fit, or without one for a projection. On one machine a job takes one, and borrows those that idle."""
        size = self._plan.size(features)
        if isinstance(classifier, DeepLVQ) and self._machine.is_cluster:
            return min(most, classifier.most_threads(size.rows))
        if classifier and classifier.reduce:
            size = size.reduced_to(classifier.reduce)
        is_shared = classifier is None or classifier.sums_over_blocks()
        return most if self._machine.is_cluster and is_shared and size.values > SMALL_VALUES else 1

    def split(self, features: str, classifier: Classifier) -> Cost:
        """A sweep's fit may have several prototypes, so it counts twice."""
        cost = self._training(features, classifier, 2 * len(self._plan.sweeps_of(classifier).variants()))
        if self._plan.has_images:
            return cost
        return replace(cost, megabytes=max(cost.megabytes, self._reading_models(features)), minutes=cost.minutes * 1.5)

    def pipelines(self, features: str, classifier: Classifier, count: int) -> Cost:
        """Of so many fits in turn, each with its own projection, tuning and threshold."""
        cost = self._training(features, classifier, may_be_projected=False)
        return replace(cost, megabytes=cost.megabytes + self._plan.rows / 200, minutes=count * cost.minutes)

    def diagnosis(self, copies: int = 1) -> Cost:
        """With so many copies of all answers."""
        plan, cost = self._plan, self.aggregation(copies * self._plan.answers)
        curves = len(plan.features) * len(plan.classifiers) * len(plan.labels)
        return Cost(
            cost.megabytes + _RESAMPLING_MEGABYTES, cost.minutes + copies * curves * (1 + plan.answers / 1e5) / 200
        )

    def gathering_learned(self) -> Cost:
        plan, cost = self._plan, self.aggregation(self._plan.answers)
        size = plan.size(FEATURE_SET)
        by_split = plan.splits * (32 * size.features + 2e4 * len(plan.labels)) / 1e6
        minutes = cost.minutes + len(plan.classifiers) * (size.values / 2e8 + plan.splits * size.features / 1e6)
        return Cost(cost.megabytes + self._reading_models(FEATURE_SET) + by_split, minutes)

    def _reading_models(self, features: str) -> float:
        """Megabytes: blocks of the table, and in float64 a relevance matrix's axes, several times over."""
        size = self._plan.size(features)
        return cost_of_blocks(size).megabytes + 12_000 * size.features / 1e6

    def transfer(self, features: str, classifier: Classifier, test: DatasetPlan) -> Cost:
        """It first seeks copies among the rows of both sets."""
        cost = self._training(features, classifier, 1, may_be_projected=self._plan.trains_on_final_rows(test))
        return replace(cost, megabytes=cost.megabytes + (self._plan.rows + test.rows) / 250)

    def final_model(self, features: str, classifier: Classifier) -> Cost:
        plan = self._plan
        if plan.calibrates_on_splits(classifier):
            cost = self._training(features, classifier)
        else:
            folds = min(OWN_FOLDS, math.ceil(OWN_FOLDS * ENOUGH_ANSWERS / plan.rows))
            cost = self._training(features, classifier, folds, may_be_projected=False)  # its folds may need their own
        scoring = self.aggregation(plan.answers // len(plan.classifiers)).megabytes / len(plan.features)
        cost = replace(cost, megabytes=max(cost.megabytes, scoring, 0 if plan.has_images else _FAMILIARITY_MEGABYTES))
        keeps_gram = classifier.grid and plan.shares_gram(features, classifier)
        return replace(cost, megabytes=cost.megabytes + self._gram_megabytes() / 2) if keeps_gram else cost

    def aggregation(self, rows: int) -> Cost:
        """For so many answers of each classifier on each feature set."""
        tables = len(self._plan.features)
        answers = rows * tables * len(self._plan.classifiers)
        return Cost(rows * tables / 500 + answers * (200 + 24 * len(self._plan.labels)) / 1e6, answers // 100_000)

    def refusals(self) -> list[str]:
        """Of all its jobs."""
        found = [] if self._plan.has_images else [self.refusal_to_read()]
        for features, classifier in product(self._plan.features, self._plan.classifiers.values()):
            found.append(self.refusal_to_train(features, classifier))
        return list(filter(None, found))

    def refusal_to_read(self) -> str:
        if needed := self._machine.shortage(self.reading_numbers()):
            remedy = "" if self._has_array() else "Give its features as a .npy file, which is read in blocks. "
            return f"{self._plan.name}: reading its {self._shape(FEATURE_SET)} takes {self._too_much(needed, remedy)}"
        return ""

    def refusal_to_train(self, features: str, classifier: Classifier) -> str:
        if (features, classifier.name) not in self._refusals:  # each of its folds asks
            self._refusals[features, classifier.name] = self._obstacle(features, classifier)
        return self._refusals[features, classifier.name]

    def _obstacle(self, features: str, classifier: Classifier) -> str:
        plan, needed = self._plan, self._shortage(features, classifier)
        job = f"{plan.name}: {classifier.name} on {self._shape(features)}"
        if isinstance(classifier, SVM) and plan.final_rows > MOST_ROWS:
            memory = f" It would also take about {needed:,} MB of memory." if needed else ""
            return f"{job} is past its limit of {MOST_ROWS:,} training rows, and could take days.{memory} {_IN_BLOCKS}"
        for each in classifier.candidates():
            if min(each.reduce or math.inf, plan.length(features)) > each.most_features():
                return f"{job} is past its limit of {each.most_features():,} features. Give it `reduce`, such as 800."
        if not needed:
            return ""
        if isinstance(classifier, DeepLVQ):
            return f"{job} takes {self._too_much(needed, 'A lower `size`, or a smaller `model`, takes less. ')}"
        remedies = []
        for components in _USUAL_COMPONENTS if "reduce" not in classifier.grid else ():
            if not self._shortage(features, classifier.model_copy(update={"reduce": components})):
                remedies.append(f"With `reduce: {components}` it fits. ")
                break
        if not isinstance(classifier, LVQ | AutoLVQ) and not self._shortage(features, RSLVQ()):
            remedies.append(f"{_IN_BLOCKS} ")
        return f"{job} takes {self._too_much(needed, ''.join(remedies))}"

    def _shortage(self, features: str, classifier: Classifier) -> int:
        """Of the largest of its jobs."""
        costs = [self._training(features, classifier)]
        if classifier.storable:
            costs.append(self.final_model(features, classifier))
        if reducing := shared_reducing(classifier):
            costs.append(cost_of_projecting(self._plan.size(features), reducing.components))
        return max(map(self._machine.shortage, costs))

    def _too_much(self, needed: int, remedies: str) -> str:
        return (
            f"about {needed:,} MB of memory, but the run has {self._machine.megabytes:,.0f} MB. {remedies}"
            f"Where that much is at hand, give `--resources mem_mb={needed}`."
        )

    def _training(
        self, features: str, classifier: Classifier, more_fits: int = 0, may_be_projected: bool = True
    ) -> Cost:
        plan = self._plan
        more_fits += OWN_FOLDS if plan.dataset.specificity else 0
        may_be_projected &= not plan.in_steps
        cost = classifier.cost(plan.size(features), more_fits, may_be_projected and bool(shared_reducing(classifier)))
        megabytes = max(cost.megabytes, self._gram_megabytes() if plan.shares_gram(features, classifier) else 0)
        megabytes += plan.rows * (_BYTES_PER_ROW + 8 * len(plan.labels)) / 1e6
        return replace(cost, megabytes=megabytes, minutes=plan.steps * cost.minutes)

    def _gram_megabytes(self) -> float:
        """Twice, in float64."""
        return 16 * self._plan.rows**2 / 1e6

    def _has_array(self) -> bool:
        return isinstance(self._plan.layout, NumberTable) and bool(self._plan.layout.features)

    def _shape(self, features: str) -> str:
        plan = self._plan
        if plan.has_images:
            return f"{plan.rows:,} images with {plan.features[features]}"
        return f"{plan.rows:,} rows of {plan.length(features):,} features"
