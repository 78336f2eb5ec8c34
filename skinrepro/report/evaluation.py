"""`skinrepro evaluate --report`: several methods side by side, with the kit's own, on the same images."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import wilcoxon

from skinrepro.batch.evaluating import SCORES, Evaluation, recorded_scores, scores_of
from skinrepro.data.manifests import official_images
from skinrepro.experiments.scoring import rows_of
from skinrepro.imaging import drawing
from skinrepro.imaging.decoding import read_reduced
from skinrepro.imaging.outline import mask_by
from skinrepro.imaging.sizes import resize, size_of, with_long_side
from skinrepro.methods import origin_of, segmenter
from skinrepro.report.cells import SIZES, number, size_class, with_interval
from skinrepro.report.files import Output, as_csv, table_files
from skinrepro.report.style import STYLE, picture_grid, rendered
from skinrepro.support.errors import InputError
from skinrepro.support.files import at_home

KIT_METHODS = ("default", "lf-slic-refined")  # these are run on the photographs, if the truth's folder has them
_SIDE = 480
_TRUE_COLOUR = (0, 114, 178)
_FOUND_COLOUR = drawing.YELLOW


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's correction: the smallest of n p-values is multiplied by n, the next by n - 1, and none may fall."""
    order = np.argsort(p_values)
    raised = p_values[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(raised).clip(max=1)
    return corrected


def _kit_rows(method: str, first: Evaluation) -> pd.DataFrame:
    """The scores of one of the kit's methods, unless it learnt from some of these images."""
    find = segmenter(method)
    origin = origin_of(method)
    ids = list(first.files)
    if any(origin.has_seen(image_id) or not first.files[image_id].photograph for image_id in ids):
        return pd.DataFrame()

    def row_of(image_id: str) -> list[dict]:
        truth = first.truth(image_id)
        mask = mask_by(find, str(first.files[image_id].photograph))
        return [{"method": f"{method} (kit)", "image_id": image_id, **scores_of(mask, truth)}]

    return rows_of(row_of, ids, method)


def _all_rows(evaluations: Mapping[str, Evaluation]) -> pd.DataFrame:
    """Every method's rows, on the images that all the given ones were scored on and none was trained on."""
    parts = [one.rows[~one.rows["seen_in_training"]].assign(method=name) for name, one in evaluations.items()]
    ids = set.intersection(*(set(part["image_id"]) for part in parts))
    if not ids:
        raise InputError("No image was scored for every method without being among its training images.")
    first = next(iter(evaluations.values())).only(ids)
    run_here = {method: _kit_rows(method, first) for method in KIT_METHODS}
    parts += [rows for rows in run_here.values() if len(rows)]
    for method, rows in recorded_scores().groupby("method", sort=False):
        if ids <= set(rows["image_id"]) and not len(run_here.get(str(method), ())):
            parts.append(rows.assign(method=f"{method} (kit, recorded at 256×192)"))

    rows = pd.concat(parts)
    rows = rows[rows["image_id"].isin(ids)][["method", "image_id", *SCORES]]
    shares = first.rows.set_index("image_id")["lesion_share"]
    diagnoses = rows["image_id"].map(official_images()["diagnosis"])
    return rows.assign(lesion_share=rows["image_id"].map(shares), diagnosis=diagnoses).reset_index(drop=True)


def _means(rows: pd.DataFrame) -> pd.DataFrame:
    table = []
    for method, own in rows.groupby("method", sort=False):
        table.append({"method": method} | {name: with_interval(own[name]) for name in SCORES})
    return pd.DataFrame(table)


def _differences(rows: pd.DataFrame) -> pd.DataFrame:
    """The first method's JI less each other's, image by image."""
    jaccards = rows.pivot_table(index="image_id", columns="method", values="JI", sort=False)
    first, *others = jaccards.columns
    differences = {other: jaccards[first] - jaccards[other] for other in others}
    p_values = np.array([wilcoxon(values).pvalue if values.any() else 1.0 for values in differences.values()])
    return pd.DataFrame(
        {
            "comparison": [f"{first} − {other}" for other in others],
            "difference in JI": [with_interval(values, "+") for values in differences.values()],
            "p (Wilcoxon)": [f"{p:.2g}" for p in p_values],
            "p (Holm)": [f"{p:.2g}" for p in holm(p_values)],
        }
    )


def _breakdown(rows: pd.DataFrame) -> pd.DataFrame:
    sizes = size_class(rows["lesion_share"])
    groups = {name: rows[sizes == name] for name in SIZES} | dict(list(rows.groupby("diagnosis")))
    table = []
    for name, group in groups.items():
        if len(group):
            means = group.groupby("method", sort=False)["JI"].mean().map(number)
            table.append({"lesions": name, "images": group["image_id"].nunique(), **means})
    return pd.DataFrame(table)


def _case(evaluation: Evaluation, image_id: str) -> np.ndarray:
    """Both borders, on the photograph if there is one."""
    truth = evaluation.truth(image_id)
    size = with_long_side(size_of(truth), _SIDE)
    photograph = evaluation.files[image_id].photograph
    ground = read_reduced(photograph, _SIDE)[0] if photograph else np.full((2, 2, 3), 235, np.uint8)
    picture = drawing.contour(resize(ground, size), resize(truth, size), _TRUE_COLOUR)
    return drawing.contour(picture, resize(evaluation.prediction(image_id), size), _FOUND_COLOUR)


def _contours(evaluations: Mapping[str, Evaluation], rows: pd.DataFrame) -> Figure:
    pictures = []
    for name, evaluation in evaluations.items():
        ranked = rows[rows["method"] == name].sort_values("JI")
        for word, place in (("best", -1), ("median", len(ranked) // 2), ("worst", 0)):
            case = ranked.iloc[place]
            title = f"{name}, {word}: JI {case['JI']:.2f}\n{case['image_id']}"
            pictures.append((title, _case(evaluation, case["image_id"])))
    figure = picture_grid(pictures, 3)
    figure.supxlabel("The true border is blue, and the method's yellow.", fontsize=9)
    return figure


def write_evaluation(evaluations: Mapping[str, Evaluation], out: str | Path) -> dict[str, pd.DataFrame]:
    """Write tables as CSV, Markdown and LaTeX, every image's scores, and a figure of the best and worst cases.

    Args:
        evaluations: What `evaluate` gave for each method, by its name. The first is compared with all the others.
            If the truth's folder holds the photographs too, the kit segments them as well.
        out: The folder to write into.

    Returns:
        The tables "means", "differences" and "breakdown".
    """
    out = at_home(out)
    rows = _all_rows(evaluations)
    tables = {"means": _means(rows), "differences": _differences(rows), "breakdown": _breakdown(rows)}
    caption = f"Means over the same {rows['image_id'].nunique()} images, with bootstrap intervals where given"

    output = Output(out)
    output.write(out / "scores.csv", as_csv(rows))
    for name, table in tables.items():
        for file_name, content in table_files(name, table, caption).items():
            output.write(out / file_name, content)
    with matplotlib.rc_context(STYLE):
        figure = _contours(evaluations, rows)
        for kind in ("png", "pdf"):
            output.write(out / f"contours.{kind}", rendered(figure, kind))
    return tables
