import sys

from skinrepro.cli.entry import main

if __name__ == "__main__":
    sys.exit(main())
