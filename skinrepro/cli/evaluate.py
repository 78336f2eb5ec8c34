"""`skinrepro evaluate`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from skinrepro.cli.output import complain
from skinrepro.support.errors import UsageError
from skinrepro.support.files import at_home, distinct_names

if TYPE_CHECKING:
    import pandas as pd

    from skinrepro.batch.evaluating import Evaluation


def add_arguments(evaluate: ArgumentParser) -> None:
    evaluate.add_argument("predictions", nargs="+", type=at_home, help="for each method, a folder of masks")
    evaluate.add_argument("truth", type=at_home)
    evaluate.add_argument(
        "--out", type=at_home, metavar="CSV", help="write each image's scores here, and print the means"
    )
    evaluate.add_argument("--report", type=at_home, metavar="DIR", help="write tables and a figure that compare them")
    for side in ("prediction", "truth"):
        about = f"for an ambiguous {side}, the values that are lesion, such as 1,2 or 128-255 or #ff0000"
        evaluate.add_argument(f"--{side}-values", default="", metavar="VALUES", help=about)
    evaluate.set_defaults(run=run)


def _text(table: pd.DataFrame, index: bool = True) -> str:
    return table.to_string(index=index, float_format="{:.4f}".format)


def _write_scores(path: Path, rows: pd.DataFrame) -> None:
    from skinrepro.support.ownership import Ledger
    from skinrepro.support.sheets import write_csv

    with Ledger(path.parent).replacing(path):
        write_csv(path, rows)


def _print_means(result: Evaluation) -> None:
    from skinrepro.batch.evaluating import summary

    rows = result.rows
    unseen = rows[~rows["seen_in_training"]]
    seen = rows[rows["seen_in_training"]]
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


def run(options: Namespace) -> int:
    import pandas as pd

    from skinrepro.batch.evaluating import SCORES, evaluate

    if options.out and options.out.suffix.lower() != ".csv":
        raise UsageError(f"--out is {options.out}; expected a file name that ends in .csv.")
    results = {}
    for name, folder in zip(distinct_names(options.predictions), options.predictions, strict=True):
        results[name] = evaluate(folder, options.truth, options.prediction_values, options.truth_values)
    are_several = len(results) > 1

    problems = []
    for name, result in results.items():
        if are_several:
            print(f"\n== {name} ==")
        if not (options.out or options.report):
            print(_text(result.rows[["image_id", *SCORES]], index=False), end="\n\n")
        _print_means(result)
        problems += [f"{name}: {problem}" if are_several else problem for problem in result.problems]
    if options.out:
        rows = pd.concat(result.rows.assign(method=name) for name, result in results.items())
        _write_scores(options.out, rows if are_several else rows.drop(columns="method"))
    if options.report:
        from skinrepro.report.evaluation import write_evaluation

        differences = write_evaluation(results, options.report)["differences"]
        if len(differences):
            print(f"\n{_text(differences, index=False)}")
        print(f"See {options.report}")
    return complain(problems)
