"""How the rows of changes.csv become ranked lesions and timelines."""

from itertools import permutations

import pytest

from skinrepro.batch.comparing.lesions import ranked_lesions
from skinrepro.batch.comparing.table import Entry
from skinrepro.batch.comparing.timelines import shared_scale, timeline

DAYS = {"a": "2024-01-01", "b": "2024-01-11", "c": "2024-02-10", "d": "2024-03-01", "e": "2024-04-10"}


def entry(names, change=None, doubt=2.0, dated=True, **cells):
    before, after = names
    row = {"before": before, "after": after, "registered": change is not None, "finding": "not assessed"}
    if change is not None:
        row |= {"diameter_change_percent": change, "diameter_uncertainty_percent": doubt}
        row |= {"finding": "changed" if abs(change) > doubt else "no change seen", "change_score": abs(change) / doubt}
    if dated:
        row |= {"before_date": DAYS.get(before), "after_date": DAYS.get(after)}
    return Entry.of(row | cells)


def test_steps_multiply_and_their_doubts_add_in_quadrature():
    first, second, third = timeline([entry("ab", 10.0, 3.3), entry("bc", 20.0, 4.8)])
    assert (first.change, second.change, third.change) == pytest.approx((0, 10, 32))
    assert third.doubt == pytest.approx(132 * 0.05)
    assert second.across == 10 / 40


@pytest.mark.parametrize("dated", [True, False])
def test_a_timeline_restarts_after_a_failed_visit_in_any_order_of_rows(dated):
    steps = [("ab", 10.6), ("bc", None), ("cd", None), ("de", 18.1)]
    for entries in permutations([entry(names, change, dated=dated) for names, change in steps]):
        points = timeline(entries)
        assert [(point.name, point.start) for point in points] == [
            *zip("abcde", ["a", "a", None, "d", "d"], strict=True)
        ]
        assert (points[1].change, points[4].change) == pytest.approx((10.6, 18.1))


def test_of_two_routes_to_a_visit_the_surer_counts():
    for entries in permutations([entry("ab", 10.0), entry("bc", 10.0), entry("ac", 25.0, doubt=9.0)]):
        assert timeline(entries)[-1].change == pytest.approx(21)


def test_lesions_that_were_not_aligned_are_not_chained():
    assert timeline([entry("ab", -0.2, 15.0, registered=False, finding="not assessed")])[-1].start is None


def test_one_scale_holds_every_timeline():
    assert shared_scale([timeline([entry("ab", 3.0)]), timeline([entry("ab", -19.0)])]) == 30


def test_the_unassessed_rank_above_the_unchanged():
    changes = {"same": 0.5, "a little": 3.0, "unknown": None, "shrunk": -30.0}
    lesions = ranked_lesions([entry("ab", change, lesion_id=name) for name, change in changes.items()])
    assert [lesion.name for lesion in lesions] == ["shrunk", "a little", "unknown", "same"]


def test_no_change_is_seen_only_if_every_pair_was_assessed():
    (lesion,) = ranked_lesions([entry("ab", 0.5), entry("bc")])
    assert (lesion.finding, lesion.size, lesion.unassessed) == ("not assessed", None, 1)


def test_a_broken_timeline_still_gives_its_largest_step():
    (lesion,) = ranked_lesions([entry("ab", 10.6), entry("bc"), entry("cd", 18.1)])
    assert lesion.overall is None and lesion.size == (18.1, 2.0)


def test_slow_growth_is_pointed_out():
    slow = [entry(names, 1.8, lesion_id="slow") for names in ("ab", "bc", "cd")]
    lesions = ranked_lesions([entry("ab", 1.9, lesion_id="once"), *slow])
    assert [(lesion.name, lesion.adds_up) for lesion in lesions] == [("slow", True), ("once", False)]


def test_pairs_without_an_id_are_joined_by_their_photographs():
    for entries in permutations([entry("ab"), entry("cd"), entry("bc"), entry("xy")]):
        assert [(lesion.name, len(lesion.visits)) for lesion in ranked_lesions(entries)] == [("a", 4), ("x", 2)]
