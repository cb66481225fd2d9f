"""The commands: `init`, `record`, and Kedro's `run` with lists in `--params` and plain errors."""

import copy
import errno
import io
import os
import re
import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import click
from kedro.framework.cli.project import run as kedro_run
from kedro.framework.session import KedroSession
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from gaze_kedro.errors import InputError
from gaze_kedro.shipped import write_project

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@click.group(name="gaze-kedro")
def cli() -> None:
    """Commands of gaze-kedro."""


@contextmanager
def _as_one_message() -> Iterator[None]:
    # Redirected output on Windows has no − or ×, which must not end a finished run.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except Exception as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, InputError):
                if getattr(cause, "errno", None) in _NO_ROOM:
                    raise click.ClickException(
                        f"There is no room to write: {cause}. Earlier results are whole. Free some "
                        "space, as by deleting data/cache, and run again."
                    ) from None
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
assert kedro_run.callback is not None
run.callback = _as_one_message()(kedro_run.callback)
run.epilog = "Other commands, each with its own --help: init, record."
cli.add_command(run)


@cli.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@_as_one_message()
def init(folder: Path) -> None:
    """Write an editable copy of the configuration into FOLDER, by default this one."""
    write_project(folder)
    click.echo(f"Edit the files in {folder / 'conf'}. Runs started in {folder.resolve()} use them.")


@cli.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--gaze", type=click.Choice(["lsl", "mouse", "none"]), required=True)
@click.option("--flights", type=click.IntRange(1), default=90, show_default=True)
@click.option("--stream", help="The LSL stream's name; by default the first of type Gaze.")
@click.option("--channels", type=(int, int), default=(0, 1), help="The stream's x and y channels.")
@click.option("--from-bottom", is_flag=True, help="The stream's y runs upward.")
@_as_one_message()
def record(
    folder: Path,
    gaze: str,
    flights: int,
    stream: str | None,
    channels: tuple[int, int],
    from_bottom: bool,
) -> None:
    """Fly the catalog's simulator yourself, and add each completed flight to FOLDER."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    if not (find_spec("pygame") and find_spec("pylsl")):
        raise InputError("Recording needs two more packages: pip install pygame-ce pylsl")
    from gaze_kedro.flight.recorder.gaze import MouseGaze, NoGaze, StreamGaze
    from gaze_kedro.flight.recorder.window import Recorder

    with KedroSession.create() as run:
        catalog = cast(KedroSession, run).load_context().catalog
    spec = catalog.load("simulator")
    source = (
        StreamGaze(stream, channels, from_bottom)
        if gaze == "lsl"
        else {"mouse": MouseGaze, "none": NoGaze}[gaze]()
    )
    with spec.build("seen") as simulator:
        kept = Recorder(simulator, source, folder).run(flights, catalog.load("params:seed"))
    click.echo(
        f"{kept} flight(s) added. Train on them with:\n"
        f"gaze-kedro --pipelines=gril --params gril.demonstrations.path={shlex.quote(str(folder))}"
    )
