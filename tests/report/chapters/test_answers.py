import numpy as np
import pytest

from skinrepro.report.chapters.answers import answer


def own_paragraph(folder, question):
    return answer(folder.run, question).text.split("\n\n")[0]


@pytest.mark.parametrize(
    ("lead", "words"), [(0.2, "detecting first does better"), (-0.2, "detecting first does worse"), (0, "cannot tell")]
)
def test_the_answer_follows_the_readers_rows(folder_with, lead, words):
    folder = folder_with("segmentation")
    rows = folder["segmentation"].assign(JI=0.5)
    is_two_stage = rows["method"] == "two-stage"
    rows.loc[is_two_stage, "JI"] += lead + np.resize([0.1, -0.1], is_two_stage.sum())
    folder["segmentation"] = rows

    said = own_paragraph(folder, "two-stage")
    assert words in said and f"{0.5 + lead:.3f} for the two stages" in said


@pytest.mark.parametrize(
    ("question", "notebook"),
    [("detector", "02"), ("skinnet", "03"), ("two-stage", "04"), ("lf-slic", "05"), ("sp-sift", "06")],
)
def test_a_run_without_the_results_is_told_what_to_run(folder_with, question, notebook):
    own, recorded = answer(folder_with().run, question).text.split("\n\n")
    assert f"Run {notebook}_" in own
    assert "ISIC 2017" in recorded and " 0." in recorded and "ipynb" not in recorded
