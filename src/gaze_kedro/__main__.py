"""The `gaze-kedro` command: `kedro run`, from any folder."""

import os
import sys
from pathlib import Path

from gaze_kedro.shipped import SHIPPED_CONF


def main() -> None:
    # Kedro sets up its logging as it is imported.
    if not Path("conf/logging.yml").exists():
        os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(SHIPPED_CONF / "logging.yml"))
    from kedro.framework.project import configure_project

    from gaze_kedro.cli import cli, run

    configure_project("gaze_kedro")
    command = cli if sys.argv[1:2] and sys.argv[1] in cli.commands else run
    command(prog_name="gaze-kedro")


if __name__ == "__main__":
    main()
