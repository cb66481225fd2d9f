"""Build and fit the decoder that a catalog entry describes. Runs in workers."""

import pkgutil
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.decoders.options import Aid, DecoderSpec
from gaze_kedro.scanpaths.own_features import resolve
from gaze_kedro.scanpaths.table import stack_compactly

if TYPE_CHECKING:
    from gaze_kedro.decoders.base import Decoder

PROBABILITY = "p_"


def build_decoder(spec: DecoderSpec, seed: int = 0) -> Decoder:
    from gaze_kedro.decoders.plugins import as_decoder

    try:
        model = pkgutil.resolve_name(spec.model) if isinstance(spec.model, str) else spec.model
        decoder = as_decoder(
            model(**spec.settings)
            if isinstance(model, type) or not hasattr(model, "fit")
            else model
        )
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"The catalog entry {spec.name}.decoder cannot build {spec.model}: {error}. Correct "
            "its `model` or `settings`; your own module belongs in the project's folder."
        ) from error
    known = decoder.get_params(deep=False)
    return decoder.set_params(seed=seed, **{k: v for k, v in spec.shared.items() if k in known})


def find_obstacle(spec: DecoderSpec) -> str | None:
    decoder = build_decoder(spec)
    for feature in decoder.own_features:
        resolve(feature)
    return decoder.obstacle()


def fit_decoder(
    spec: DecoderSpec, train: list[pd.DataFrame], seed: int, aid: Aid | None = None
) -> Decoder:
    return build_decoder(spec, seed).fit(stack_compactly(train), aid=aid)


def fit_and_predict(
    spec: DecoderSpec,
    train: list[pd.DataFrame],
    test: pd.DataFrame,
    seed: int,
    aid: Aid | None = None,
) -> pd.DataFrame:
    """`test` comes without its labels. A score's `baseline` is the training trials' mean."""
    decoder = fit_decoder(spec, train, seed, aid)
    if decoder.regresses:
        return pd.DataFrame({"predicted": decoder.predict(test), "baseline": decoder.mean_})
    return labelled_answers(decoder.predict_proba(test), decoder.classes_)


def labelled_answers(probabilities: np.ndarray, tasks: np.ndarray) -> pd.DataFrame:
    answers = pd.DataFrame(probabilities, columns=list(map(str, tasks)))
    return answers.idxmax(axis=1).to_frame("predicted").join(answers.add_prefix(PROBABILITY))


def probabilities_in(answers: pd.DataFrame, tasks: Iterable[str]) -> pd.DataFrame:
    """A column per task, with zero where a decoder never learned it."""
    return answers.reindex(columns=[PROBABILITY + task for task in tasks]).fillna(0)


def refit_and_predict(
    spec: DecoderSpec, train: pd.DataFrame, labelings: np.ndarray, test: pd.DataFrame, seed: int
) -> np.ndarray:
    """See `Decoder.predict_relabelled`."""
    return build_decoder(spec, seed).predict_relabelled(stack_compactly([train]), labelings, test)
