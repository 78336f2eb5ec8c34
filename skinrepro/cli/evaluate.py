"""`skinrepro evaluate`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from skinrepro.cli.output import complain
from skinrepro.support.errors import UsageError
from skinrepro.support.files import at_home

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(evaluate: ArgumentParser) -> None:
    evaluate.add_argument("predictions", type=at_home)
    evaluate.add_argument("truth", type=at_home)
    evaluate.add_argument(
        "--out", type=at_home, metavar="CSV", help="write each image's scores here, and print the means"
    )
    for side in ("prediction", "truth"):
        about = f"for an ambiguous {side}, the values that are lesion, such as 1,2 or 128-255 or #ff0000"
        evaluate.add_argument(f"--{side}-values", default="", metavar="VALUES", help=about)
    evaluate.set_defaults(run=run)


def _text(table: "pd.DataFrame", index: bool = True) -> str:
    return table.to_string(index=index, float_format="{:.4f}".format)


def _write_scores(path: Path, rows: "pd.DataFrame") -> None:
    from skinrepro.support.ownership import Ledger
    from skinrepro.support.sheets import write_csv

    with Ledger(path.parent).replacing(path):
        write_csv(path, rows)


def run(options: Namespace) -> int:
    from skinrepro.batch.evaluating import SCORES, evaluate, summary

    if options.out and options.out.suffix.lower() != ".csv":
        raise UsageError(f"--out is {options.out}; expected a file name that ends in .csv.")
    result = evaluate(options.predictions, options.truth, options.prediction_values, options.truth_values)
    rows = result.rows
    if options.out:
        _write_scores(options.out, rows)
    else:
        print(_text(rows[["image_id", *SCORES]], index=False), end="\n\n")

    unseen, seen = rows[~rows["seen_in_training"]], rows[rows["seen_in_training"]]
    if len(unseen):
        print(f"Means over {len(unseen)} images, with 95% intervals:\n{_text(summary(unseen))}")
    if len(seen):
        print(
            f"Not a test score: means over {len(seen)} images that the method was trained on:\n{_text(summary(seen))}"
        )
    if result.problems:
        print(f"{len(result.problems)} could not be scored and are left out.")
    if rows["resized"].any():
        print(f"{rows['resized'].sum()} predictions were resized to the size of their truth.")
    for note in result.notes:
        print(note)
    beside = result.beside_recorded()
    if len(beside):
        print(
            f"\nOn the ISIC 2017 test images among them (the kit's methods as recorded, at 256×192):\n{_text(beside)}"
        )
    return complain(result.problems)
