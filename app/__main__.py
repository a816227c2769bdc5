import sys

from circkg.cli.main import main

sys.exit(main())
