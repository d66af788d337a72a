"""The report's terms. It explains those that it uses."""

import re

_TERMS = {
    "LVQ": "learning vector quantisation. A model keeps a few typical points, and answers by the nearest ones.",
    "prototype": "a typical point that a model has learned for a class, in the space of the features.",
    "feature": "one of the numbers that describe a sample.",
    "subject": "whoever or whatever gave several samples. No subject is both trained and tested on.",
    "fold": "one of the parts into which the data is dealt. Each is tested once, after training on the others.",
    "accuracy": "the share of right answers. All scores are in %.",
    "point": "the unit of a difference between two scores: 90% is 2 points above 88%.",
    "interval": "the range of values that the data leaves plausible, at 95%. It stands in brackets after a value.",
    "chance": "the score of a model that always gives the most frequent answer.",
    "balanced accuracy": "the mean of the classes' recalls, so that a rare class counts as much as a common one.",
    "plain accuracy": "the share of right answers. For a rare category, always saying no gets a high one.",
    "recall": "the share of a class's samples that are given that class.",
    "precision": "the share of right ones among the answers that name a class.",
    "F1": "the harmonic mean of precision and recall. Macro F1 is its mean over the classes.",
    "AUC": "the area under the ROC curve: how often a member of a class gets a higher score for it than a non-member.",
    "calibration error": "the mean gap between an answer's probability and its real chance of being right, by class.",
    "softness": "how far an RSLVQ prototype's influence reaches. The equations call it v_soft.",
    "diverged": "a prototype ran far away from the data, so training kept its last stable state.",
    "view": "one picture of an object.",
    "category": "a colour or a shape. An object can be in several.",
    "order": "one random sequence in which a learner meets the training objects.",
    "node": "a prototype of a life-long learner. It says yes or no to several categories.",
    "forgetting": "the mean fall in a category's score, from one of its objects until just before the next, "
    "late in the stream. Below 0 it is a gain.",
    "parts detector": "a small patch of a training view. Its feature says how well the patch fits anywhere in a view.",
    "eta": "the learning rate, which is the size of each step.",
    "prior": "the share of the examples that belong to a class.",
    "asymptotic error": "the share of wrong answers on new examples, after endless training.",
    "best linear error": "the least error that any flat border between the classes can have.",
    "order parameter": "one of the seven numbers that describe the two prototypes in the equations.",
    "Phi": "the normal distribution function. In place of RSLVQ's logistic function, it eases the equations.",
    "verdict": "a claim holds if the whole interval passes its test, and does not hold if the whole interval fails it. "
    "Otherwise it is inconclusive. One case that fails is enough, and the tests' bounds are lvqflow's own. A claim "
    "that a paper makes for its own data is tested alike, and said to carry over or not.",
}


def terms_in(html: str) -> dict[str, str]:
    text = re.sub(r"<[^>]*>", " ", html)
    return {term: meaning for term, meaning in _TERMS.items() if re.search(rf"\b{term}s?\b", text, re.I)}
