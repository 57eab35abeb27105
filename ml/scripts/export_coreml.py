"""The same as `duanci export`."""

import sys

from duanci.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["export", *sys.argv[1:]]))
