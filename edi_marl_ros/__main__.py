"""`python -m edi_marl_ros` is `edi-marl`."""

import sys

from edi_marl_ros.cli import main

sys.exit(main())
