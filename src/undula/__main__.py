"""Run the command as `python -m undula`."""

import sys

from undula.cli.app import main

if __name__ == "__main__":
    sys.exit(main())
