"""The command line's arguments. The work is in `commands`, which is imported only once they are parsed.

Exit status: 0 when every input was handled, 1 when some could not be, 2 for a wrong call.
"""

import argparse
import os
from pathlib import Path
from typing import Any

from skinrepro.cli import compare


def _place(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111


def _reproducing(add: Any) -> None:
    reproduce = add("reproduce", "run the notebooks that reproduce both papers")
    train = add("train", "train some of a run's networks; also works under torchrun")
    train.add_argument(
        "networks", nargs="+", metavar="NETWORK", help="such as detector, skinnet-crops-tuned or compact"
    )
    train.add_argument("--out", required=True, type=_place, metavar="RUN", help="a run folder that 01_data has started")
    train.add_argument("--epochs", type=int, default=0, help="default: the profile's")
    reproduce.add_argument("--profile", default="demo", help="demo (minutes), cpu (hours) or paper (for a GPU)")
    reproduce.add_argument(
        "--data", default="", metavar="FOLDER", help="ISIC 2017, or images/ and masks/; default: phantoms"
    )
    reproduce.add_argument("--out", metavar="DIR", help="default: runs/PROFILE-DATA")
    reproduce.add_argument(
        "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="a notebook parameter"
    )
    reproduce.add_argument("--until", default="09", metavar="NN", help="stop after this notebook")
    reproduce.add_argument("--notebooks", type=_place, metavar="FOLDER", help="your own copies of the notebooks")
    add("notebooks", "copy the notebooks out, to edit them").add_argument("folder", type=_place)
    figures = add("figures", "rebuild the recorded tables and charts from their CSV files")
    figures.add_argument(
        "--record", type=_place, metavar="RUN", help="first replace the recorded results with this run's"
    )
    figures.add_argument("--out", type=_place, default="figures", metavar="DIR", help="default: figures")


def _data(add: Any) -> None:
    actions = add("data", "download or check a dataset").add_subparsers(dest="action", required=True)
    download = actions.add_parser("download", help="fetch ISIC 2017 (13 GB), or a part of it")
    download.add_argument("folder", nargs="?", type=_place, default="data/isic2017", help="default: data/isic2017")
    source = download.add_mutually_exclusive_group()
    source.add_argument("--first", type=int, metavar="N", help="only N images and their masks")
    source.add_argument(
        "--from", dest="source", type=_place, metavar="PATH", help="official zips that you already have"
    )
    download.add_argument("--url", help="a mirror of the official zips")
    actions.add_parser("check", help="name missing, unpaired and mis-sized files").add_argument("folder", type=_place)


def _using(add: Any) -> None:
    segment = add("segment", "find the lesion in photographs")
    segment.add_argument("paths", nargs="+", metavar="PATH", help="files or folders")
    methods = "default, lf-slic, lf-slic-refined; with --weights: two-stage, skinnet, two-stage-tuned, skinnet-tuned"
    segment.add_argument("--method", default="default", help=methods)
    segment.add_argument("--weights", metavar="RUN", help="a run folder, or one weights file")
    evaluate = add("evaluate", "score masks against the truth")
    evaluate.add_argument("predictions", type=_place)
    evaluate.add_argument("truth", type=_place)
    evaluate.add_argument(
        "--out", type=_place, metavar="CSV", help="write the per-image scores here, and print only the means"
    )
    segment.add_argument("--out", required=True, type=_place, metavar="DIR")
    segment.add_argument("--mm-per-pixel", type=float, metavar="X", help="gives millimetres")
    compare.add_arguments(add("compare", "measure how a lesion changed between visits"))


def parser() -> argparse.ArgumentParser:
    about = "Reproduce two papers on skin-lesion segmentation and change. Not a diagnostic device."
    top = argparse.ArgumentParser(prog="skinrepro", description=about)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for group in (_using, _reproducing, _data):
        group(lambda name, text: commands.add_parser(name, help=text, description=text))
    return top
