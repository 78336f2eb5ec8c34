"""Every pipeline on real follow-ups: those that ISIC 2017 happens to hold, and a user's own."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from skinrepro.change import ruler
from skinrepro.change.visit import WORKING_SIDE, Visit
from skinrepro.data.manifests import official_images
from skinrepro.data.pairs import Pair
from skinrepro.experiments.change import pairs_in, write_real
from skinrepro.experiments.pipelines import Row, rows_of_pipelines
from skinrepro.experiments.scoring import rows_of
from skinrepro.imaging.decoding import read_reduced
from skinrepro.imaging.sizes import resize, with_long_side
from skinrepro.runs import Run
from skinrepro.support.files import bundled


def isic_pairs() -> pd.DataFrame:
    """ISIC 2017's lesions that it shows more than once, as pairs of successive image ids.

    The lesion ids and ages are from ISIC 2019's metadata. There are no dates, so the order is that of the recorded
    age, and then of the id. `model_label` is how each pair looked to a model; it is no truth.
    """
    return pd.read_csv(bundled("data_manifests") / "isic2017_follow_ups.csv")


def also_in_training() -> set[str]:
    """ISIC 2017's test images whose lesion is in its training set too, in another photograph."""
    shots = isic_pairs().melt("lesion_id", ["before", "after"], value_name="image_id")
    splits = shots["image_id"].map(official_images()["split"])
    is_learnt = shots["lesion_id"].isin(shots[splits == "train"]["lesion_id"])
    return set(shots[is_learnt & (splits == "test")]["image_id"])


def _unsqueezed(image_id: str, file: Path) -> np.ndarray:
    """An image in its official shape, which a reduced copy may have lost."""
    image, _ = read_reduced(file, ruler.SIDE, at_least=ruler.SIDE)
    official = official_images().loc[image_id]
    long_side = max(*image.shape, WORKING_SIDE)
    return resize(image, with_long_side((official["width"], official["height"]), long_side))


def _isic_pair(files: dict[str, Path], labels: Row) -> list[Row]:
    before, after = (_unsqueezed(labels[side], files[labels[side]]) for side in ("before", "after"))
    first_ruler, second_ruler = ruler.read_ruler(before), ruler.read_ruler(after)
    ruler_zoom = second_ruler.spacing_px / first_ruler.spacing_px if first_ruler and second_ruler else None
    return rows_of_pipelines(labels | {"ruler_zoom": ruler_zoom}, Visit.of(before), Visit.of(after))


def isic_follow_ups(run: Run) -> pd.DataFrame:
    """Run every pipeline on ISIC 2017's own follow-ups, and write results/isic_follow_ups.csv.

    Their true change is unknown. But a ruler is in view, and the pipelines are not told of it, so the zoom that it
    gives is a check on theirs. Pairs that are not among the run's images are left out.
    """
    files = {sample.id: sample.image for sample in run.dataset.samples}
    pairs = isic_pairs()
    present = pairs[pairs["before"].isin(files) & pairs["after"].isin(files)]
    records = present[["lesion_id", "before", "after", "model_label"]].to_dict("records")
    rows = rows_of(partial(_isic_pair, files), records, "ISIC follow-ups")
    run.write("isic_follow_ups", rows)
    return rows


def _own_pair(pair: Pair) -> list[Row]:
    labels = {"before": pair.before.name, "after": pair.after.name, "true_change_mm": pair.true_change_mm}
    before = Visit.of(pair.before.path, pair.before.mask)
    after = Visit.of(pair.after.path, pair.after.mask)
    return rows_of_pipelines(labels, before, after, (pair.before.mm_per_pixel, pair.after.mm_per_pixel))


def real_follow_ups(run: Run, table: str) -> pd.DataFrame:
    """Run every pipeline on a user's follow-up pairs, and write results/follow_ups.csv.

    Args:
        run: Where the rows go.
        table: A table of pairs, with scales and `true_change_mm` where they are known.
    """
    rows = rows_of(_own_pair, pairs_in(table), "follow-up pairs")
    write_real(run, "follow_ups", rows)
    return rows
