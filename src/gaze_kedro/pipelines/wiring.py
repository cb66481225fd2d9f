"""Shorthand shared by the pipelines."""

import warnings
from collections.abc import Callable
from typing import Any

from kedro.pipeline import Node

# The dots mark branches, on purpose.
warnings.filterwarnings("ignore", "One or more dataset names contain")

# The last two inputs of every node that trains.
RUN = ["params:seed", "params:compute"]


def step(
    function: Callable[..., Any],
    inputs: list[str] | dict[str, str],
    outputs: str | list[str] | dict[str, str] | None,
    branch: str | None = None,
) -> Node:
    """A node named after its function, and tagged with the pipeline that defines it.

    Nodes of one `branch` collapse together in kedro-viz.
    """
    named = getattr(function, "func", function)
    stage = named.__module__.split(".")[-2]
    return Node(function, inputs, outputs, name=named.__name__, namespace=branch, tags=stage)
