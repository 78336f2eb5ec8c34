"""What each command does and prints. Each imports only what it needs, and returns the exit status."""

import shutil
from argparse import Namespace

from skinrepro.cli.output import complain
from skinrepro.support.errors import UsageError
from skinrepro.support.files import bundled


def segment(options: Namespace) -> int:
    from skinrepro.batch import segment_files

    rows = segment_files(options.paths, options.out, options.method, options.weights, options.mm_per_pixel)
    for image in rows[rows["status"] == "no lesion found"]["image"]:
        print(f"{image}: no lesion found")
    print(f"Segmented {(rows['status'] != 'unreadable').sum()} of {len(rows)}. See {options.out / 'measurements.csv'}")
    return complain(rows[rows["status"] == "unreadable"]["note"])


def evaluate(options: Namespace) -> int:
    from skinrepro.batch import evaluating
    from skinrepro.support.sheets import write_csv

    if options.out and options.out.suffix.lower() != ".csv":
        raise UsageError(f"--out is {options.out}; expected a file name that ends in .csv.")
    result, numbers = (
        evaluating.evaluate(options.predictions, options.truth),
        {"float_format": "{:.4f}".format},
    )
    if options.out:
        write_csv(options.out, result.rows)
    else:
        print(result.rows.drop(columns="resized").to_string(index=False, **numbers), end="\n\n")
    left_out = f"; {len(result.problems)} could not be scored and are left out" * bool(result.problems)
    print(
        f"Means over {len(result.rows)} images, with 95% intervals{left_out}:\n{result.summary().to_string(**numbers)}"
    )
    if resized := result.rows["resized"].sum():
        print(f"{resized} predictions were resized to the size of their truth.")
    if len(beside := result.beside_recorded()):
        print(
            f"\nOn the ISIC 2017 test images among them (the kit's methods as recorded, at "
            f"256×192):\n{beside.to_string(**numbers)}"
        )
    return complain([*result.problems, *(f"{name}: no true mask" for name in result.unmatched)])


def reproduce(options: Namespace) -> int:
    from skinrepro.runs import chain

    parameters = {"profile": options.profile, "data": options.data, "out": options.out} | dict(options.p)
    source = parameters["data"] or parameters.get("download_to", "")
    parameters["out"] = parameters["out"] or chain.default_folder(parameters["profile"], source)
    if not source:
        print("No data given: using synthetic phantoms, and small backbones with random weights.")
    out = chain.reproduce(parameters, options.notebooks, options.until, lambda line: print(line, flush=True))
    print(f"Report: {out / 'report.html'}" if (out / "report.html").exists() else f"Run folder: {out}")
    return 0


def train(options: Namespace) -> int:
    from skinrepro.experiments.training import train_folds
    from skinrepro.runs import Run

    run = Run.open(options.out)
    for name in {name: run.settings(name, options.epochs) for name in options.networks}:  # every name is checked first
        print(*train_folds(run, name, options.epochs), sep="\n")
    return 0


def notebooks(options: Namespace) -> int:
    options.folder.mkdir(parents=True, exist_ok=True)
    for notebook in sorted(bundled("notebooks").glob("*.ipynb")):
        target = options.folder / notebook.name
        print(f"{target}: already there, left as it is" if target.exists() else shutil.copyfile(notebook, target))
    return 0


def figures(options: Namespace) -> int:
    from skinrepro.report import recording

    if options.record:
        recording.record(options.record, options.out)
    else:
        recording.rebuild(options.out)
    print(f"See {options.out / 'README.md'}")
    return 0


def data(options: Namespace) -> int:
    from skinrepro.data import check, download
    from skinrepro.data.layouts import open_dataset

    if options.action == "download":
        download.obtain(options.folder, options.first, options.source, options.url)
    dataset = open_dataset(options.folder)
    print(check.counts(dataset).to_string(index=False))
    if missing := check.missing(dataset):
        print(
            f"Missing from the official set: {', '.join(missing[:20])}"
            + f" and {len(missing) - 20} more" * (len(missing) > 20)
        )
    return complain(check.problems(dataset))
