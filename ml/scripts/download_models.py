"""The same as `duanci download`."""

import sys

from duanci.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["download", *sys.argv[1:]]))
