"""The command line's arguments. Each command's file declares its own, and imports the work only when it runs."""

from argparse import ArgumentParser

from skinrepro.cli import compare, data, evaluate, figures, finetune, measure, notebooks, reproduce, segment, train

_COMMANDS = {
    "segment": (segment, "find the lesion in photographs"),
    "measure": (measure, "measure masks as they were drawn or corrected"),
    "evaluate": (evaluate, "score masks against the truth"),
    "compare": (compare, "measure how a lesion changed between visits"),
    "finetune": (finetune, "train the shipped model further on your own images and masks"),
    "reproduce": (reproduce, "run the notebooks that reproduce both papers"),
    "train": (train, "train a network, or a variant with other settings; also works under torchrun"),
    "notebooks": (notebooks, "copy the notebooks out, to edit them"),
    "figures": (figures, "rebuild the recorded tables and charts from their CSV files"),
    "data": (data, "download, check or reduce a dataset"),
}


def parser() -> ArgumentParser:
    about = "Reproduce two papers on skin-lesion segmentation and change. Not a diagnostic device."
    top = ArgumentParser(prog="skinrepro", description=about)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module, summary) in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    return top
