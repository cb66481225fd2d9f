"""Every measure, for one fold. Runs in workers."""

import pandas as pd

from gaze_kedro.decoders.trees import RandomForest
from gaze_kedro.fidelity.detector import detector_auc
from gaze_kedro.fidelity.privacy import copied_share
from gaze_kedro.fidelity.sequences import sequence_scores
from gaze_kedro.scanpaths.ks import column_ks, mean_ks
from gaze_kedro.scanpaths.table import trials_of


def score_fold(
    train: pd.DataFrame, test: pd.DataFrame, synthetic: pd.DataFrame | None, seed: int
) -> tuple[dict[str, float], pd.DataFrame]:
    """Compare with `train`. Without `synthetic`, the held-out trials stand in, as the reference.

    Also returns what a forest trained on the synthetic (or else real) trials says of `test`.
    """
    judged = test if synthetic is None else synthetic
    by_task = {
        f"ks_task_{task}": mean_ks(rows, judged[judged["task"] == task])
        for task, rows in train.groupby("task")
    }
    scores = {
        "ks": mean_ks(train, judged),
        **sequence_scores(train, judged),
        "detector_auc": detector_auc(train, judged, seed),
        "copied_share": copied_share(train, test, judged),
        **{f"ks_{name}": score for name, score in column_ks(train, judged).items()},
        **by_task,
    }
    forest = RandomForest(seed=seed).fit(train if synthetic is None else synthetic)
    return scores, trials_of(test).assign(predicted=forest.predict(test))
