"""A generator's row of `fidelity.csv`: each measure's mean over the folds."""

from collections.abc import Sequence

import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import call_by_name
from gaze_kedro.generators.synthesis import first_trials
from gaze_kedro.protocols.splits import Split
from gaze_kedro.scanpaths.table import trial_starts, with_plain_text
from gaze_kedro.scoring.intervals import balanced_accuracy

HELD_OUT = "held_out_real"


def comparable_trials(split: Split, synthetic: pd.DataFrame) -> pd.DataFrame:
    """As many of the split's synthetic trials as it has real training ones."""
    return with_plain_text(first_trials(synthetic, split, len(trial_starts(split.train))))


def fidelity_row(
    splits: Sequence[Split], synthetic: pd.DataFrame | None, seed: int, compute: ComputeOptions
) -> pd.DataFrame:
    name = HELD_OUT if synthetic is None else synthetic["generator"].iloc[0]
    jobs = [
        call_by_name(
            f"{__package__}.measures.score_fold",
            {
                "train": split.train,
                "test": split.test,
                "synthetic": None if synthetic is None else comparable_trials(split, synthetic),
                "seed": seed,
            },
        )
        for split in splits
    ]
    scores, predictions = zip(*run_jobs(jobs, compute, f"Judging {name}"), strict=True)
    utility = balanced_accuracy(pd.concat(predictions, ignore_index=True))
    return pd.DataFrame([{"generator": name, **pd.DataFrame(scores).mean(), "utility": utility}])
