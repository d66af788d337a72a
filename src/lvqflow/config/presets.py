"""Every default of the config. A preset's keys are also the settings that an entry may override."""

from typing import Any

Presets = dict[str, dict[str, Any]]

_LBP = {"radius": 1, "overlap": False, "grid": [6, 7], "root": False, "hog_cell": None}
FEATURES: Presets = {
    "lbp": _LBP,
    "lbp_overlap": _LBP | {"overlap": True},
    "hog": _LBP | {"radius": [], "hog_cell": 12},
    "best": _LBP | {"radius": 2, "overlap": True, "root": True, "hog_cell": 8},
}

_UNTUNED = {"tune": False, "inner_folds": 3}
_LVQ = {"prototypes_per_class": 1, "epochs": 40} | _UNTUNED
_METRIC = _LVQ | {"epochs": 20, "learning_rate": 0.02, "steepness": 15.0, "metric_learning_rate": 0.2}
CLASSIFIERS: Presets = {
    "rslvq": _LVQ | {"learning_rate": 0.05, "softness": 0.05},
    "lvq21": _LVQ | {"learning_rate": 0.01, "window": 0.05},
    "lvq1": _LVQ | {"learning_rate": 0.002},
    "lfm": _LVQ | {"learning_rate": 0.02},
    "glvq": _LVQ | {"epochs": 15, "learning_rate": 0.05, "steepness": 15.0},
    "grlvq": _METRIC,
    "gmlvq": _METRIC | {"rank": 16},
    "svm": {"C": 10.0} | _UNTUNED,
}

# What `tune: true` tries: six candidates for every classifier.
_RATES = {"learning_rate": [0.0005, 0.002, 0.005, 0.02, 0.05, 0.2]}
_STEEPNESS = {"steepness": [5, 15, 40], "learning_rate": [0.01, 0.05]}
TUNING_GRIDS: Presets = {
    "rslvq": {"softness": [0.01, 0.05, 0.25], "learning_rate": [0.03, 0.15]},
    "lvq21": {"window": [0.02, 0.05, 0.2], "learning_rate": [0.002, 0.02]},
    "lvq1": _RATES,
    "lfm": _RATES,
    "glvq": _STEEPNESS,
    "grlvq": _STEEPNESS,
    "gmlvq": _STEEPNESS,
    "svm": {"C": [0.3, 1, 3, 10, 30, 100]},
}

_CLVQ = {"transform": "sparse", "epsilon": 0.01, "learning_rate": 0.01, "rate_halved_after": 200.0}
LEARNERS: Presets = {
    "clvq": _CLVQ,
    "clvq_star": _CLVQ | {"epsilon": 0.0},
    "clvq_plus": {"transform": "dense", "feature_share": 0.05, "shrinkage": 0.5, "caution": 4.0},
    "slp": {"transform": "sparse", "learning_rate": 0.1, "epochs": 10},
    "streaming_lda": {"transform": "dense", "shrinkage": 0.5},
    "offline": {"transform": "dense", "C": 300.0},
}

FACE_LAYOUTS: Presets = {
    "manifest": {"path": None, "no_subjects": False},
    "folders": {"path": None, "no_subjects": False, "subject_pattern": None},
    "ckplus": {"path": None, "last_frames": 3, "contempt": False},
    "jaffe": {"path": None},
    "kdef": {"path": None},
    "demo": {"subjects": 30, "images": 420, "size": [320, 245]},
}
OBJECT_LAYOUTS: Presets = {
    "tables": {"views": None, "labels": None},
    "demo": {"train_objects": 30, "test_objects": 30, "views_per_object": 18},
}

SCENARIO = {"separation": 1.0, "p_plus": 0.5, "v_plus": 1.0, "v_minus": 1.0, "eta": 0.5, "v_soft": 0.5}
TOP_LEVEL: dict[str, Any] = {
    "seed": 0,
    "photographs": True,
    "dask": {"scheduler": "threads", "workers": 4, "timeout": 600, "jobqueue": {}},
}
STUDIES: Presets = {
    "expression": {
        "datasets": {"demo": {"layout": "demo"}},
        "registration": {"size": [108, 147], "left_eye": [26, 49], "right_eye": [81, 49], "cropped": False},
        "max_rejected": 0.1,
        "features": ["lbp", "lbp_overlap"],
        "classifiers": ["rslvq", "lvq21", "svm"],
        "folds": 10,
        "sweeps": {"softness": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0], "prototypes_per_class": [1, 2, 3, 5]},
    },
    "lifelong": {
        "datasets": {"demo": {"layout": "demo"}},
        "colours": ["red", "green", "blue", "yellow", "white"],
        "features": {"size": 128, "background": 45, "colour_bins": 6, "step": 8, "cell": 8},
        "parts": {"detectors": 500, "candidates": 4000, "views_per_object": 12, "clusters": 100},
        "learners": ["clvq", "clvq_star", "slp"],
        "window": 3,
        "runs": 5,
    },
    "theory": {
        "scenarios": {
            "A": {},
            "B": {"p_plus": 0.7},
            "C": {"separation": 1.5, "p_plus": 0.7, "v_plus": 0.5, "v_minus": 2.0},
        },
        "rules": ["lvq1", "lvq21", "lfm", "rslvq", "rslvq_phi"],
        "alpha": 50,
        "points": 50,
        "dimensions": 100,
        "runs": 100,
        "softness": [0.1, 0.3, 1, 3, 10, 30],
        "priors": [0.5, 0.6, 0.7, 0.8, 0.9],
    },
}
