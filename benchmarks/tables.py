"""Accuracy on eight real tables, and the time and memory of a large batch fit."""

import tarfile
import tracemalloc

import numpy as np
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import lvqflow
from benchmarks.common import has_real_data, seconds, show
from tests.support.data import REAL_DATA
from tests.support.tables import EIGHT, accuracy, read_table

WITH_METRIC = ("LMRSLVQ", "LGMLVQ", "MRSLVQ", "GMLVQ", "GRLVQ")
TWO_CLASSES = ("pima_missing", "ionosphere", "tecator", "cancer")
SVM_GRID = {"svc__C": [1, 10, 100, 1000, 10_000], "svc__gamma": [0.001, 0.01, 0.03, 0.1, 0.3]}
EUCLIDEAN = ("RSLVQ", "GLVQ", "LVQ21", "LVQ1", "LFM")


def tuned(model, grid):
    return GridSearchCV(model, grid, cv=StratifiedKFold(3, shuffle=True, random_state=0))


def contestants():
    models = {name: getattr(lvqflow, name)(random_state=0) for name in WITH_METRIC}
    models |= {f"{name}, scale=True": getattr(lvqflow, name)(scale=True, random_state=0) for name in EUCLIDEAN}
    svm, boosting = make_pipeline(StandardScaler(), SVC()), HistGradientBoostingClassifier(random_state=0)
    return models | {
        "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        "RBF SVM": svm,
        "RBF SVM, tuned": tuned(svm, SVM_GRID),
        "gradient boosting": boosting,
        "gradient boosting, tuned": tuned(
            boosting, {"learning_rate": [0.1, 0.3], "max_leaf_nodes": [6, 31], "max_features": [0.3, 1.0]}
        ),
    }


def main():
    if not has_real_data():
        return
    tables = [read_table(name) for name in EIGHT]
    show("", *EIGHT, "mean")
    for name, model in contestants().items():
        scores = [accuracy(model, X, y) for X, y in tables]
        show(name, *(f"{100 * score:.1f}" for score in (*scores, np.mean(scores))))
    for seed in range(1, 5):
        mean = np.mean([accuracy(lvqflow.LMRSLVQ(), X, y, seed) for X, y in tables])
        show(f"LMRSLVQ on the splits of seed {seed}", f"{100 * mean:.1f}")


def ranking():
    """ROC AUC of the pooled answers of five folds, on the tables with two classes."""
    if not has_real_data():
        return
    tables, folds = {name: read_table(name) for name in TWO_CLASSES}, StratifiedKFold(5, shuffle=True, random_state=0)
    models = {name: getattr(lvqflow, name)(random_state=0) for name in (*WITH_METRIC, *EUCLIDEAN)}
    models["logistic regression"] = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=1000))
    models["the class means"] = lvqflow.LVQ1(epochs=0)
    models["GMLVQ, penalty=15"] = lvqflow.GMLVQ(penalty=15, random_state=0)
    models["perceptron"] = make_pipeline(SimpleImputer(), StandardScaler(), Perceptron(random_state=0))
    for name in ("GRLVQ", "GLVQ", "LVQ21", "LVQ1"):
        whitened = SimpleImputer(), StandardScaler(), PCA(8, whiten=True)
        models[f"{name}, whitened"] = make_pipeline(*whitened, getattr(lvqflow, name)(random_state=0))
    show("", *tables)
    for name, model in models.items():
        risks = [cross_val_predict(model, X, y, cv=folds, method="decision_function") for X, y in tables.values()]
        show(name, *(f"{roc_auc_score(y, risk):.3f}" for (_, y), risk in zip(tables.values(), risks, strict=True)))
    X, y = tables["pima_missing"]
    gaps = [np.diff(lvqflow.LFM(epochs=n, random_state=0).fit(X, y).prototypes_, axis=0) for n in (0, 50)]
    show("LFM's prototypes on pima, before and after", *(float(np.linalg.norm(gap / np.nanstd(X, 0))) for gap in gaps))


def fer_features():
    """`lbp_overlap` of the images at the size of a crop, their labels, and which are for training."""
    crops, folders = [], []
    with tarfile.open(REAL_DATA / "fer2013.tar.gz") as archive:
        for member in archive:
            if member.name.endswith(".jpg"):
                image = Image.open(archive.extractfile(member)).convert("L")
                crops.append(np.asarray(image.resize((108, 147), Image.Resampling.BILINEAR)))
                folders.append(member.name.split("/")[-3:-1])
    splits, labels = np.transpose(folders)
    return lvqflow.lbp_histograms(np.array(crops), overlap=True).astype(np.float32), labels, splits == "train"


def large_fit():
    if not has_real_data():
        return
    X, y, train = fer_features()
    X, X_test, y, y_test = X[train], X[~train], y[train], y[~train]
    lvqflow.RSLVQ(epochs=1).fit(X, y)  # compiles its loop
    online = lvqflow.RSLVQ(random_state=0)
    baseline = seconds(lambda: online.fit(X, y))
    show(f"on-line RSLVQ on {X.shape}", f"{baseline:.1f} s", f"accuracy {online.score(X_test, y_test):.3f}")

    pca = PCA(400, random_state=0).fit(X)
    Z, Z_test = pca.transform(X).astype(float), pca.transform(X_test)
    for name in ("LMRSLVQ", "LGMLVQ"):
        model = getattr(lvqflow, name)(rank=32, random_state=0)
        tracemalloc.start()
        ours = seconds(lambda model=model: model.fit(Z, y))
        megabytes = (tracemalloc.get_traced_memory()[1] + Z.nbytes) / 1e6
        tracemalloc.stop()
        share, score = f"{ours / baseline:.2f} of RSLVQ's time", f"accuracy {model.score(Z_test, y_test):.3f}"
        show(f"{name} on {Z.shape}", f"{ours:.1f} s", share, f"{megabytes:.0f} MB with the table", score)
