"""Print Markdown tables of the kit's times beside its peers'. Run it on a quiet machine."""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import learning, races
from benchmarks.inputs import Inputs, phantom_originals, phantom_pairs
from skinrepro.data.layouts import open_dataset
from skinrepro.data.pairs import read_pairs
from skinrepro.experiments.scoring import spread_out
from skinrepro.learning.device import best_device, precision
from skinrepro.report.style import markdown

GROUPS = {
    "superpixels": races.superpixels,
    "description": races.description,
    "networks": races.networks,
    "comparison": races.comparison,
    "large_images": races.large_images,
    "demos": races.demos,
    "commands": races.commands,
    "training_steps": learning.training_steps,
    "learning": learning.learning,
}
_IMAGES = 10
_SOME_PAIRS = slice(3, None, 8)  # 21 of the 170 repeat pairs, from all over their table


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a dataset of full-size images; default: phantoms")
    parser.add_argument("--pairs", type=Path, help="a table of pairs; default: phantoms")
    parser.add_argument(
        "--train-on", type=Path, help=f"ISIC 2017, to race the training to a JI of {learning.TARGET_JI}"
    )
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
    return parser.parse_args()


def _inputs(options: argparse.Namespace, scratch: Path) -> Inputs:
    dataset = open_dataset(options.data or phantom_originals(scratch / "originals"))
    if options.pairs:
        listed = read_pairs(options.pairs)
        pairs = [(pair.before.path, pair.after.path) for pair in listed[_SOME_PAIRS] or listed]
    else:
        pairs = phantom_pairs(scratch / "pairs")
    return Inputs(spread_out(dataset.samples, _IMAGES), pairs, scratch, options.train_on)


def main() -> None:
    """Run the chosen groups, and print each one's table as soon as it is done."""
    options = _options()
    print(f"Training and the papers' networks run on {best_device()} in {precision(best_device())}.", end="\n\n")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = _inputs(options, Path(scratch))
        for group in options.only:
            table = pd.DataFrame(GROUPS[group](inputs)).round(1)
            if len(table):
                print(markdown(table.astype(object).fillna("")), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
