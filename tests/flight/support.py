from functools import cache

import torch
from kedro.io import DataCatalog

from gaze_kedro.flight.learning.batches import batches
from gaze_kedro.flight.learning.training import train_policy
from gaze_kedro.flight.options import GrilOptions, TrainingOptions
from gaze_kedro.runs.config import LayeredConfigLoader

OPTIONS = TrainingOptions(input_size=56, steps=30, batch_size=16)


@cache
def method(name):
    return DataCatalog.from_config(LayeredConfigLoader(None)["catalog"]).load(f"{name}.method")


def train(name, data, encoder, seed=0, **changes):
    spec, options = method(name), OPTIONS.model_copy(update=changes)
    return train_policy(spec, data, spec.gaze_in(GrilOptions()), encoder, options, seed)


def batches_of(data, size, steps=1, **changes):
    options = OPTIONS.model_copy(update={"steps": steps, "batch_size": size} | changes)
    return batches(data, options, None, 0, torch.device("cpu"))
