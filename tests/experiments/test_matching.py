from skinrepro.experiments.matching import matching_experiment
from skinrepro.runs import Run
from skinrepro.runs.results import Results
from skinrepro.sp_sift.distortions import KINDS


def test_each_image_gets_one_distortion_and_a_users_folder_is_real(tmp_path, small_dataset):
    run = Run.start(tmp_path / "run", images=4)
    matching_experiment(run, sharper=str(small_dataset))
    rows = Results(run.folder)["matching"]

    origins = set(zip(rows["images"], rows["synthetic"], strict=True))
    assert origins == {("test, 384×288", True), ("sharper copy, 128×96", False)}
    sift = rows[rows["synthetic"] & (rows["features"] == "SIFT")]
    assert tuple(sift["distortion"]) == KINDS
    assert (sift["TP"] > 3 * sift["FP"]).all()
