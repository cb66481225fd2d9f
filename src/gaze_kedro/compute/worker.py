"""A job, and how it runs wherever it lands."""

import logging
import pkgutil
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import joblib
from threadpoolctl import threadpool_limits

# Seeds are global to a process, so its threads must take turns.
turn = threading.RLock()


@dataclass(frozen=True)
class Job:
    """A call of a pure function. `plugins` names the modules that it loads by name.

    `depends_on` stands for anything else that shapes the result, such as the hashes of files.
    """

    function: Callable[..., Any]
    arguments: dict[str, Any]
    plugins: tuple[str, ...] = ()
    depends_on: Any = None

    @property
    def modules(self) -> tuple[str, ...]:
        return (self.function.__module__, *self.plugins)

    def run(self) -> Any:
        # One thread each: faster on busy cores, and results do not depend on the machine's size.
        with turn, quietly(), threadpool_limits(1), joblib.parallel_config("sequential"):
            return self.function(**self.arguments)


def call_by_name(function: str, arguments: dict[str, Any], plugins: tuple[str, ...] = ()) -> Job:
    """A job whose module, with its heavy libraries, only the worker imports."""
    module = function.rpartition(".")[0]
    return Job(_call, {"function": function, "arguments": arguments}, (module, *plugins))


def _call(function: str, arguments: dict[str, Any]) -> Any:
    return pkgutil.resolve_name(function)(**arguments)


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the libraries' logs and warnings. Importing pymovements would leave logs on."""
    root = logging.getLogger()
    disabled, level, handlers = root.manager.disable, root.level, list(root.handlers)
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(record=True):
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(disabled)
        root.setLevel(level)
        root.handlers[:] = handlers
