"""Fit a decoder by name. Runs in workers."""

from importlib import import_module
from typing import TYPE_CHECKING

import pandas as pd

from gaze_kedro.scanpaths.table import stack_compactly

if TYPE_CHECKING:
    from gaze_kedro.decoders.base import Decoder


def fit_decoder(
    module: str, class_name: str, settings: dict[str, object], train: list[pd.DataFrame], seed: int
) -> "Decoder":
    decoder = getattr(import_module(module), class_name)(**settings, seed=seed)
    return decoder.fit(stack_compactly(train))


def fit_and_predict(
    module: str,
    class_name: str,
    settings: dict[str, object],
    train: list[pd.DataFrame],
    test: pd.DataFrame,
    seed: int,
) -> pd.DataFrame:
    """Each test trial's probabilities, a column per task. `test` comes without its labels."""
    decoder = fit_decoder(module, class_name, settings, train, seed)
    return pd.DataFrame(decoder.predict_proba(test), columns=list(map(str, decoder.classes_)))
