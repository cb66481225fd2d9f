"""How much of a trial decoding takes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.protocols.splits import Split
from gaze_kedro.scanpaths.table import NO_GENERATOR
from gaze_kedro.scanpaths.timing import is_timed, until, viewing_times
from gaze_kedro.scoring.crossval import Round, predict_rounds
from gaze_kedro.scoring.metrics import metric_for

_SHARES_OF_A_TRIAL = (1 / 8, 1 / 4, 1 / 2)


def accuracy_by_viewing(
    fixations: pd.DataFrame,
    splits: Sequence[Split],
    uncut: pd.DataFrame,
    decoder: DecoderSpec,
    resamples: int,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """Train and test on only the start of each trial. `whole` is a typical trial's full length.

    The last row scores `uncut`, the same folds' predictions from whole trials.
    """
    unit = "seconds" if is_timed(fixations) else "fixations"
    whole = float(np.median(viewing_times(fixations)))
    rounds = [
        Round(split.key | {"limit": limit}, [_until(split.train, limit)], _until(split.test, limit))
        for limit in sorted({whole * share for share in _SHARES_OF_A_TRIAL})
        for split in splits
    ]
    predictions = predict_rounds(rounds, [decoder], seed, compute, "Decoding from shorter viewing")
    rows = [
        {"limit": key} | metric_for(part).scored(part, resamples, seed)
        for key, part in [*predictions.groupby("limit"), (whole, uncut)]
    ]
    return pd.DataFrame(rows).assign(unit=unit, whole=whole)


def _until(fixations: pd.DataFrame, limit: float) -> pd.DataFrame:
    return until(fixations, limit).assign(generator=NO_GENERATOR)
