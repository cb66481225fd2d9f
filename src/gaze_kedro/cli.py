"""Kedro's `run`, with lists in `--params` and bad input reported as one message."""

import copy
import re
import warnings
from typing import Any

import click
from kedro.framework.cli.project import run as kedro_run
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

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


def _parse_params(context: click.Context, option: click.Parameter, value: Any) -> Any:
    """Kedro splits at every comma, which rules out lists; this splits only before a `name=`."""
    if isinstance(value, dict):
        return value
    items = [item.strip() for item in re.split(r",(?=\s*[\w.]+=)", value.strip(",")) if item]
    try:
        if wrong := [item for item in items if not re.match(r"[\w.]+=", item)]:
            raise ValueError(f"{wrong[0]!r} has no '='")
        return OmegaConf.to_container(OmegaConf.from_dotlist(items))
    except (ValueError, YAMLError, OmegaConfBaseException) as error:
        raise click.ClickException(f"--params takes name=value,name=[item,item]: {error}") from None


run = copy.deepcopy(kedro_run)
next(option for option in run.params if option.name == "params").callback = _parse_params
run.callback = _run
cli.add_command(run)
