import numpy as np
import pandas as pd
import pytest

from skinrepro.report import vesal_claims
from skinrepro.report.claims import claims, finding_on
from skinrepro.report.verdicts import NO, OPEN, TOO_SMALL, UNTESTED, YES, reaches, verdict
from skinrepro.runs.profiles import PROFILES
from skinrepro.runs.results import Results

SCORES = pd.Series(np.linspace(0.5, 0.9, 400))
SWEEP = pd.DataFrame({"ours": SCORES, "another": SCORES + 0.05})


@pytest.mark.parametrize(
    ("claimed", "evidence", "expected"),
    [
        (0.705, {}, YES),
        (0.74, {}, TOO_SMALL),
        (0.99, {}, TOO_SMALL),
        (0.74, {"is_papers_protocol": True}, NO),
        (0.74, {"sweep": SWEEP}, OPEN),
        (0.8, {"sweep": SWEEP}, NO),
    ],
)
def test_the_rule(claimed, evidence, expected):
    assert verdict(SCORES, claimed, **evidence) == expected


def test_an_interval_that_allows_no_gain_at_all_reproduces_none():
    few = pd.Series([-0.5, -0.2, 0.1, 0.6, 1.2])
    assert verdict(few, 0.46) == TOO_SMALL


def test_an_advantage_needs_its_whole_interval():
    spread = pd.Series(np.linspace(-0.1, 0.1, 100))
    assert [reaches(spread + shift, None) for shift in (0.005, 0.05)] == [False, True]


@pytest.mark.parametrize(
    ("profile", "allowed"),
    [(name, {UNTESTED} if name == "demo" else {YES, TOO_SMALL, UNTESTED}) for name in PROFILES],
)
def test_without_the_protocol_or_a_sweep_no_profile_fails_a_claim(folder_with, profile, allowed):
    tables = "segmentation", "training", "detections", "box_study", "alpha", "ablation", "matching"
    results = Results(folder_with(*tables, profile=profile).path)
    assert set(claims(results)["verdict"]) == allowed


@pytest.fixture
def full(folder_with):
    """The paper's whole protocol, in which the two-stage JI misses the claim."""
    folder = folder_with("segmentation", profile="paper", folds=5, image_size="767×576 to 6748×4499")
    scores = folder["segmentation"].groupby("method").head(20).assign(JI=0.86)
    folder["segmentation"] = pd.concat(scores.assign(fold=fold) for fold in range(5))
    folder["training"] = pd.DataFrame(
        {"network": name, "fold": fold, "input": "{}×{}".format(*settings.size), "backbone": "none", "epoch": 100}
        for name, settings in PROFILES["paper"].networks.items()
        for fold in range(5)
    )
    return folder


def two_stage_finding(folder):
    return finding_on(vesal_claims.CLAIMS[1], Results(folder.path))


def test_the_full_protocol_can_fail_a_claim(full):
    assert two_stage_finding(full)[1:] == ("none known", NO)


@pytest.mark.parametrize(
    ("table", "cut", "words"),
    [
        ("segmentation", lambda rows: rows.query("fold == 0"), "1 of 5 folds"),
        ("data", lambda rows: rows.assign(train=600), "600 of 2000 training images"),
        ("training", lambda rows: rows.assign(epoch=3), "detector: 3 of 100 epochs"),
        ("training", lambda rows: rows.assign(input="256×256"), "detector: input 256×256 for 512×512"),
        ("training", lambda rows: rows.query("network != 'detector'"), "detector: no record of the training"),
    ],
)
def test_a_cut_paper_run_says_how_it_was_cut(full, table, cut, words):
    full[table] = cut(full[table])
    finding = two_stage_finding(full)
    assert words in finding.differences
    assert finding.verdict == TOO_SMALL


def test_only_a_reproduction_gives_a_verdict(full):
    full["segmentation"] = full["segmentation"].assign(JI=0.95)
    assert two_stage_finding(full).verdict == YES
    full["data"] = full["data"].assign(test=20)
    assert two_stage_finding(full).verdict == UNTESTED
