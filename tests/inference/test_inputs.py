import threading

import pytest

from lvqflow.inference.inputs import in_order


def test_results_keep_their_order_though_a_later_one_ends_first():
    second_done = threading.Event()

    def work(batch):
        if batch == [0]:
            assert second_done.wait(30)
        second_done.set()
        return batch

    assert list(in_order(work, range(50), 1, cores=2)) == list(range(50))


@pytest.mark.parametrize("cores", [1, 4])
def test_only_a_few_items_are_taken_ahead(cores):
    items = iter(range(10_000))
    results = in_order(list, items, 2, cores)
    assert [next(results) for _ in range(100)] == list(range(100))
    assert next(items) <= 100 + 2 * 3 * cores
