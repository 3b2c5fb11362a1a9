import re
from concurrent.futures import ThreadPoolExecutor

from domainproof import ids


def test_shape():
    assert re.fullmatch("dom_[0-9a-f]{24}", ids.new_id("dom"))


def test_ids_sort_by_creation_even_when_the_clock_goes_back(monkeypatch):
    made = [ids.new_id("dom")]
    monkeypatch.setattr(ids.time, "time_ns", lambda: 0)
    made += [ids.new_id("dom") for _ in range(100)]
    assert made == sorted(made)


def test_threads_get_distinct_ids():
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(ids.new_id, ["dom"] * 500))) == 500
