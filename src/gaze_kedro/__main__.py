"""The `gaze-kedro` command: `kedro run`, from any folder."""

import sys

from gaze_kedro.shipped import quiet_kedro


def main() -> None:
    quiet_kedro()
    from kedro.framework.project import configure_project

    from gaze_kedro.cli import cli, run

    configure_project("gaze_kedro")
    command = cli if sys.argv[1:2] and sys.argv[1] in cli.commands else run
    command(prog_name="gaze-kedro")


if __name__ == "__main__":
    main()
