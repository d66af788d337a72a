import pytest
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import scale

from lvqflow import GMLVQ, LMRSLVQ
from tests.support.tables import EIGHT, accuracy, read_table

pytestmark = [pytest.mark.realdata, pytest.mark.filterwarnings("error")]


@pytest.mark.slow
def test_default_lmrslvq_on_the_eight_raw_tables():
    assert sum(accuracy(LMRSLVQ(), *read_table(name)) for name in EIGHT) / 8 >= 0.94


def test_default_gmlvq_on_tecator():
    assert accuracy(GMLVQ(), *read_table("tecator")) >= 0.95


def test_balanced_gmlvq_on_shuttle():
    X, y = read_table("shuttle")
    X, X_test, y, y_test = train_test_split(scale(X), y, train_size=0.3, stratify=y, random_state=1)
    model = GMLVQ(class_weight="balanced", random_state=1).fit(X, y)
    assert balanced_accuracy_score(y_test, model.predict(X_test)) >= 0.85


def test_pima_with_its_empty_cells():
    assert accuracy(LMRSLVQ(), *read_table("pima_missing")) > 0.74
