"""`skinrepro data download`, `check` and `reduce`."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from skinrepro.cli.output import complain
from skinrepro.support.files import at_home


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d+)[x×](\d+)", text.lower())
    if not sides:
        raise ArgumentTypeError(f"got {text!r}; expected WIDTHxHEIGHT, such as 256x192")
    return int(sides[1]), int(sides[2])


def add_arguments(data: ArgumentParser) -> None:
    actions = data.add_subparsers(dest="action", required=True)

    download = actions.add_parser("download", help="fetch ISIC 2017 (13 GB), or a part of it")
    download.add_argument("folder", nargs="?", type=at_home, default="data/isic2017", help="default: data/isic2017")
    source = download.add_mutually_exclusive_group()
    source.add_argument("--first", type=int, metavar="N", help="only N images and their masks")
    source.add_argument(
        "--from", dest="source", type=at_home, metavar="PATH", help="official zips that you already have"
    )
    download.add_argument("--url", help="a mirror of the official zips")
    download.set_defaults(run=run_download)

    check = actions.add_parser("check", help="count the splits, and name missing, unpaired and ambiguous files")
    check.add_argument("folder", type=at_home)
    check.set_defaults(run=run_check)

    reduce = actions.add_parser("reduce", help="write a small copy of a dataset")
    reduce.add_argument("folder", type=at_home)
    reduce.add_argument("--out", required=True, type=at_home, metavar="DIR")
    reduce.add_argument("--size", type=_size, default="256x192", metavar="WxH", help="default: 256x192")
    reduce.add_argument("--split", choices=("train", "validation", "test"), help="default: all three")
    reduce.set_defaults(run=run_reduce)


def run_download(options: Namespace) -> int:
    from skinrepro.data.download import obtain

    obtain(options.folder, options.first, options.source, options.url)
    return run_check(options)


def run_check(options: Namespace) -> int:
    from skinrepro.data import check
    from skinrepro.data.folders import some_of
    from skinrepro.data.layouts import open_dataset

    dataset = open_dataset(options.folder)
    print(check.counts(dataset).to_string(index=False))
    for note in dataset.notes:
        print(note)
    missing = check.missing(dataset)
    if missing:
        print(f"Missing from the official set: {some_of(missing, 20)}")
    return complain(check.problems(dataset))


def run_reduce(options: Namespace) -> int:
    from skinrepro.data.datasets import SPLITS
    from skinrepro.data.reducing import reduce_dataset

    splits = (options.split,) if options.split else SPLITS
    count = reduce_dataset(options.folder, options.out, options.size, splits)
    print(f"Wrote {count} images with their masks into {options.out}")
    return 0
