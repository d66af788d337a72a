"""A report of five data sets, one of which has 100 classes, and with names that are too long."""

import numpy as np
import pandas as pd
import pytest

from tests.support.browser import assert_fits_everywhere, layouts, needs_chromium
from tests.support.project import Project

LONG = "a_b & 50% " + "W" * 60


@needs_chromium
@pytest.mark.slow
def test_it_stays_small_and_nothing_overflows():
    project, rng, datasets = Project("project"), np.random.default_rng(0), {}
    for name, classes in {LONG: 100, "b": 3, "c": 3, "d": 3, "e": 3}.items():
        y = np.arange(8 * classes) % classes
        table = pd.DataFrame(rng.normal(size=(classes, 6))[y] + rng.normal(size=(len(y), 6)), columns=list("uvwxyz"))
        table = table.assign(label=[f"{LONG}{label}" for label in y], split=np.repeat(["train", "test"], 4 * classes))
        table.assign(site=[f"{LONG}{site}" for site in y % 20]).to_csv(project.folder / f"{name[0]}.csv", index=False)
        datasets[name] = {"layout": "table", "path": f"{name[0]}.csv", "protocol": "holdout", "breakdown": ["site"]}
    datasets["b"]["test_on"] = [LONG]
    classifiers = [{"name": LONG, "preset": "rslvq"}, "svm"]
    project.config["classification"] = {"datasets": datasets, "classifiers": classifiers}
    project.run()

    page = project.text("results/report.html")
    assert page.count('<figure class="plot">') <= 55 and len(page) < 1_500_000
    assert "most confused of 100 classes" in page and "The 12 weakest of 100" in page
    assert_fits_everywhere(page)
    # The measurement can fail.
    broken = layouts(page.replace("overflow-wrap: anywhere", "").replace("details::details-content", "none"))
    assert broken["phone"]["overflowing"] and broken["A4"]["hidden"]
