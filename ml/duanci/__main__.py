import sys

from duanci.cli.main import main

sys.exit(main())
