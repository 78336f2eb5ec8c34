"""Print Markdown tables of the kit's times beside its peers'. Run it on a quiet machine."""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import learning, races
from benchmarks.inputs import Inputs
from skinrepro.change.growth import follow_up
from skinrepro.data.layouts import open_dataset
from skinrepro.data.pairs import read_pairs
from skinrepro.data.phantoms import phantom
from skinrepro.experiments.scoring import spread_out
from skinrepro.imaging.encoding import write_image
from skinrepro.report.style import markdown

GROUPS = {
    group.__name__: group
    for group in (
        races.superpixels,
        races.description,
        races.networks,
        races.comparison,
        races.large_images,
        races.demos,
        races.commands,
        learning.training_steps,
        learning.learning,
    )
}


def _phantoms(folder: Path) -> list[tuple[Path, Path]]:
    """Write synthetic originals, and return synthetic pairs."""
    pairs = [(folder / f"{seed}a.jpg", folder / f"{seed}b.jpg") for seed in range(4)]
    for seed, (before, after) in enumerate(pairs):
        large, small = phantom(seed, (3008, 2000)), phantom(seed, (600, 450))
        write_image(folder / "data" / "images" / f"{seed}.jpg", large.image)
        write_image(folder / "data" / "masks" / f"{seed}.png", large.mask)
        write_image(before, small.image)
        write_image(after, follow_up(small.image, small.mask, 1.1).image)
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="a dataset of full-size images; default: phantoms")
    parser.add_argument("--pairs", type=Path, help="a table of pairs; default: phantoms")
    parser.add_argument("--train-on", type=Path, help="ISIC 2017, to race the training to a JI of 0.775")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        pairs = [] if options.data and options.pairs else _phantoms(scratch)
        pairs = [(p.before.path, p.after.path) for p in read_pairs(options.pairs)][3::8] if options.pairs else pairs
        samples = spread_out(open_dataset(options.data or scratch / "data").samples, 10)
        inputs = Inputs(samples, pairs, scratch, options.train_on)
        for group in options.only:
            if len(rows := pd.DataFrame(GROUPS[group](inputs)).round(1)):
                print(markdown(rows.astype(object).fillna("")), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
