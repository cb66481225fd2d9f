"""The paper's grid as a plain script: `joblib.Parallel` over the GANs, then the training sets.

It borrows the project's features, once per training set, and its settings and windows for
InceptionTime, so that the two sides differ in speed alone.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
import torch
from joblib import Parallel, delayed
from sdv import single_table
from sdv.metadata import Metadata
from sklearn.utils.class_weight import compute_sample_weight

from gaze_kedro.decoders import inception_time, trees
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.sampling import balanced_counts
from gaze_kedro.protocols.splits import Split
from gaze_kedro.scanpaths.features import TrialFeatures
from gaze_kedro.scanpaths.table import measures_of, trials_of

TREES = {
    "random_forest": trees.RandomForest(300),
    "lightgbm": trees.LightGBM(),
    "xgboost": trees.XGBoost(),
    "hist_gradient_boosting": trees.HistGradientBoosting(),
}


def synthesise(spec: GeneratorSpec, train: pd.DataFrame, count: int) -> pd.DataFrame:
    columns = dict.fromkeys(measures_of(train), "numerical") | {"task": "categorical"}
    described = {"columns": {name: {"sdtype": kind} for name, kind in columns.items()}}
    epochs = round(spec.steps / (len(train) // spec.settings.get("batch_size", 500)))
    model = getattr(single_table, spec.model.rpartition(".")[2])(
        Metadata.load_from_dict({"tables": {"rows": described}}), epochs=epochs, **spec.settings
    )
    model.fit({"rows": train[list(columns)]})

    trials, rng = trials_of(train), np.random.default_rng(0)
    tasks = sorted(set(trials["task"]))
    lengths = {
        task: rng.choice(trials["length"][trials["task"] == task], number)
        for task, number in balanced_counts(tasks, count).items()
    }
    most = max(sizes.sum() for sizes in lengths.values())
    drawn = model.sample(int(1.1 * most * len(tasks)))["rows"]
    parts = []
    for index, (task, sizes) in enumerate(lengths.items()):
        draw = np.repeat(np.arange(len(sizes)), sizes) * len(tasks) + index
        rows = drawn[drawn["task"] == task].head(len(draw))
        parts.append(rows.assign(participant="synthetic", trial=draw[: len(rows)]))
    return pd.concat(parts)


class PlainInceptionTime(inception_time.InceptionTime):
    """The same network in PyTorch's default memory layout."""

    def _network(self, channels: int) -> torch.nn.Module:
        network = super()._network(channels)
        network.layout = torch.contiguous_format
        return network


def decode(train: pd.DataFrame, test: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    features = TrialFeatures(fill=False).fit(train)
    known, tested = features.transform(train), features.transform(test)
    tasks, codes = np.unique(trials_of(train)["task"], return_inverse=True)
    for name, settings in TREES.items():
        model = settings._estimator(len(codes))
        model.fit(known, codes, sample_weight=compute_sample_weight("balanced", codes))
        yield name, tasks[model.predict(tested)]
    yield "inception_time", PlainInceptionTime().fit(train).predict(test)


def predictions_of(split: Split, added: pd.DataFrame) -> pd.DataFrame:
    train, tested = pd.concat([split.train, added], ignore_index=True), trials_of(split.test)
    return pd.concat(tested.assign(decoder=n, predicted=p) for n, p in decode(train, split.test))


def plain_grid(
    splits: Sequence[Split], generators: Sequence[GeneratorSpec], ratios: Sequence[int]
) -> pd.DataFrame:
    fits = [
        (split, spec, len(trials_of(split.train))) for split, spec in product(splits, generators)
    ]
    with Parallel(-1) as parallel:
        drawn = parallel(
            delayed(synthesise)(spec, split.train, max(ratios) * count)
            for split, spec, count in fits
        )
        rounds = [
            (split, rows[rows["trial"] < ratio * count])
            for ratio in reversed(ratios)
            for (split, _, count), rows in zip(fits, drawn, strict=True)
        ]
        rounds += [(split, pd.DataFrame()) for split in splits]
        return pd.concat(parallel(delayed(predictions_of)(*each) for each in rounds))
