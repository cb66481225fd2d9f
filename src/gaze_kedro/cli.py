"""The commands. `run` is Kedro's, with lists in `--params` and plain errors."""

import errno
import io
import os
import re
import shlex
import sys
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import click
from kedro.framework.cli.project import run as kedro_run
from kedro.framework.session import KedroSession
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.processes import KILLED
from gaze_kedro.shipped import SHIPPED_CONF, write_project

_DISK_FAULTS: dict[int | None, str] = {
    **dict.fromkeys(
        (errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Free some space, as by deleting data/cache"
    ),
    **dict.fromkeys(
        (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR),
        "Work in a folder that you may write to",
    ),
}
_PLUG_INS = ("generators", "decoders", "methods", "scenes")
_READ_AS_YAML = re.compile(
    r"""|null|true|false|-?(0|[1-9]\d*)?(\.\d+)?(e[-+]?\d+)?|\[.*\]|\{.*\}|'.*'|".*\"""",
    re.IGNORECASE,
)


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
            if (message := _explain(error)) is None:
                raise
            raise click.ClickException(message) from None


def _explain(error: BaseException | None) -> str | None:
    """Kedro wraps errors in its own, so the cause may lie deeper."""
    if error is None:
        return None
    if isinstance(error, InputError):
        return str(error).strip()
    if isinstance(error, BrokenExecutor):
        return KILLED
    if advice := _DISK_FAULTS.get(getattr(error, "errno", None)):
        return f"{error}. Earlier results are whole. {advice}, and run again."
    return _explain(error.__cause__)


def _parse_params(context: click.Context, option: click.Parameter, value: Any) -> Any:
    """Kedro splits at every comma, which rules out lists; this splits only before a `name=`."""
    if isinstance(value, dict):
        return value
    parameters: dict[str, Any] = {}
    for item in filter(None, re.split(r",(?=\s*[\w.]+=)", value.strip(", "))):
        name, equals, text = (part.strip() for part in item.partition("="))
        if not (name and equals):
            raise click.ClickException(f"--params takes name=value,name=[item,item], not {item!r}.")
        group, (*path, last) = parameters, name.split(".")
        for key in path:
            if not isinstance(group.get(key), dict):
                group[key] = {}
            group = group[key]
        group[last] = _value_of(text)
    return parameters


def _value_of(text: str) -> Any:
    """Anything else stays as typed: YAML would cut a path at ` #`, and take 007 for 7."""
    if _READ_AS_YAML.fullmatch(text):
        with suppress(YAMLError, OmegaConfBaseException):
            return cast(Any, OmegaConf.to_container(OmegaConf.from_dotlist([f"v={text}"])))["v"]
    return text


_PARAMS = click.Option(
    ["--params"],
    type=click.UNPROCESSED,
    default="",
    callback=_parse_params,
    help="Parameters, as name=value,group.name=[item,item].",
)
run = click.Command(
    "run",
    params=[_PARAMS if option.name == "params" else option for option in kedro_run.params],
    callback=_as_one_message()(cast(Any, kedro_run.callback)),
    help=kedro_run.help,
    epilog="Other commands, each with its own --help: init, defaults, record.",
)
cli.add_command(run)


@cli.command()
def defaults() -> None:
    """Print every parameter, generator, decoder, flight method and scene with its default."""
    for pattern in ("parameters*.yml", *(f"catalog_{kind}.yml" for kind in _PLUG_INS)):
        for path in sorted((SHIPPED_CONF / "base").glob(pattern)):
            click.echo(f"# {path.name}\n{path.read_text(encoding='utf-8')}")


@cli.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@_as_one_message()
def init(folder: Path) -> None:
    """Make FOLDER, by default this one, a Kedro project that holds your own settings."""
    write_project(folder)
    click.echo(f"Edit the files in {folder / 'conf/local'}. Runs in {folder.resolve()} use them.")


@cli.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--gaze", type=click.Choice(["lsl", "mouse", "none"]), required=True)
@click.option("--flights", type=click.IntRange(1), default=90, show_default=True)
@click.option("--stream", help="The LSL stream's name; by default the first of type Gaze.")
@click.option(
    "--channels", type=(int, int), help="Its x and y channels; by default, as it labels them."
)
@click.option("--from-bottom", is_flag=True, help="The stream's y runs upward.")
@_as_one_message()
def record(
    folder: Path,
    gaze: str,
    flights: int,
    stream: str | None,
    channels: tuple[int, int] | None,
    from_bottom: bool,
) -> None:
    """Fly the catalog's simulator yourself, and add each completed flight to FOLDER."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    if not (find_spec("pygame") and find_spec("pylsl")):
        raise InputError("Recording needs two more packages: pip install pygame-ce pylsl")
    from gaze_kedro.flight.options import SimulatorSpec
    from gaze_kedro.flight.recorder.gaze import MouseGaze, NoGaze, StreamGaze
    from gaze_kedro.flight.recorder.window import Recorder

    with KedroSession.create() as run:
        catalog = cast(KedroSession, run).load_context().catalog
    if not isinstance(spec := catalog.load("simulator"), SimulatorSpec):
        raise InputError("Only flights can be recorded, and the catalog's simulator is a game.")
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
