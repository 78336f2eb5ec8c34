import sys

from skinrepro.cli.entry import program

if __name__ == "__main__":
    sys.exit(program())
