"""Folds that are disjoint by subject, and balanced by class as far as that allows."""

import numpy as np


def subject_folds(subjects: np.ndarray, labels: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each sample's fold. There must be at least as many subjects as folds.

    Subjects, the weightiest first, go to the fold that holds the least of their classes so far.
    """
    subject_of, label_of = (np.unique(values, return_inverse=True)[1] for values in (subjects, labels))
    counts = np.zeros((subject_of.max() + 1, label_of.max() + 1))
    np.add.at(counts, (subject_of, label_of), 1)
    shares = counts / counts.sum(axis=0)
    shuffled = np.random.default_rng(seed).permutation(len(shares))
    held, sizes, fold_of = (np.zeros((folds, shares.shape[1])), np.zeros(folds), np.empty(len(shares), np.int64))
    # The weight is rounded to a power of two, which leaves the seed a say among subjects of about one size.
    for subject in shuffled[np.argsort(-np.ceil(np.log2(counts.sum(axis=1)[shuffled])), kind="stable")]:
        fold_of[subject] = fold = np.lexsort((sizes, (held * shares[subject]).sum(axis=1).round(12)))[0]
        held[fold] += shares[subject]
        sizes[fold] += counts[subject].sum()
    return fold_of[subject_of]
