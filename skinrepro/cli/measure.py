"""`skinrepro measure`."""

from argparse import ArgumentParser, Namespace

from skinrepro.cli.output import complain
from skinrepro.support.files import at_home


def add_arguments(measure: ArgumentParser) -> None:
    measure.add_argument("photos", type=at_home, help="a folder of photographs, or one")
    measure.add_argument("masks", type=at_home, help="a folder of their masks, or one")
    measure.add_argument("--out", required=True, type=at_home, metavar="DIR")
    measure.add_argument("--mm-per-pixel", type=float, metavar="X", help="gives millimetres")
    measure.set_defaults(run=run)


def run(options: Namespace) -> int:
    from skinrepro.batch.measuring import measure_files

    rows = measure_files(options.photos, options.masks, options.out, options.mm_per_pixel)
    failed = rows["status"] == "unreadable"
    where = "" if failed.all() else f" See {options.out / 'measurements.csv'}"
    print(f"Measured {(~failed).sum()} of {len(rows)} masks.{where}")
    return complain(rows[failed]["note"])
