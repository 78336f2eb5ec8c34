"""`skinrepro finetune`."""

from argparse import ArgumentParser, Namespace

from skinrepro.support.files import at_home


def add_arguments(finetune: ArgumentParser) -> None:
    finetune.add_argument("data", type=at_home, help="a folder of images and their masks")
    finetune.add_argument("--out", required=True, type=at_home, metavar="FILE", help="the weights file to write")
    finetune.add_argument("--epochs", type=int, default=0, help="default: 10")
    finetune.add_argument("--seed", type=int, default=0)
    finetune.set_defaults(run=run)


def run(options: Namespace) -> int:
    from skinrepro.experiments.fine_tuning import fine_tune
    from skinrepro.report.cells import with_interval

    rows = fine_tune(options.data, options.out, options.epochs, options.seed)
    jaccards = rows.pivot(index="image_id", columns="method", values="JI")
    before, after = jaccards["default"], jaccards["fine-tuned"]
    print(f"Mean JI on the {len(jaccards)} images held back: {before.mean():.3f} before, {after.mean():.3f} after.")
    print(f"The difference, with its 95% interval, is {with_interval(after - before, '+')}.")
    print(f"Give `--weights {options.out}` to segment or compare.")
    return 0
