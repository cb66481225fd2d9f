"""Kedro's `run`, with bad input reported as one message."""

import copy
import warnings
from typing import Any

import click
from kedro.framework.cli.project import run as kedro_run

from gaze_kedro.errors import InputError


@click.group(name="gaze-kedro")
def cli() -> None:
    """Commands of gaze-kedro."""


def _run(**options: Any) -> Any:
    assert kedro_run.callback is not None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return kedro_run.callback(**options)
        except Exception as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, InputError):
                cause = cause.__cause__
            if cause is None:
                raise
            raise click.ClickException(str(cause).strip()) from None


run = copy.copy(kedro_run)
run.callback = _run
cli.add_command(run)
