"""The decoding pipeline on a table in memory: the same nodes, with nothing written to disk."""

from functools import reduce
from typing import Any

import pandas as pd
from kedro.io import DataCatalog

from gaze_kedro.compute.worker import quietly
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.pipelines.decoding.pipeline import create_pipeline as create_decoding
from gaze_kedro.pipelines.synthesis.pipeline import create_pipeline as create_synthesis
from gaze_kedro.runs.config import LayeredConfigLoader


class RunInMemory:
    """Each entry is made when it is first asked for."""

    def __init__(
        self, fixations: pd.DataFrame, config: LayeredConfigLoader, models: dict[str, Any]
    ) -> None:
        generators = [] if "score" in fixations else config.generators_for_decoding
        config["catalog"] |= {
            f"{name}.decoder": {"type": "MemoryDataset", "name": name} for name in models
        }
        pipeline = create_synthesis(generators, generators) + create_decoding(
            generators, config.decoders
        )
        self._makers = {name: node for node in pipeline.nodes for name in node.outputs}
        self._parameters, self._catalog = (
            config.parameters,
            DataCatalog.from_config(config["catalog"]),
        )
        self._made: dict[str, Any] = {"fixations": fixations}
        self._made |= {
            f"{n}.decoder": DecoderSpec(name=n, model=model) for n, model in models.items()
        }

    @quietly()
    def __getitem__(self, name: str) -> Any:
        if name.startswith("params:"):
            return reduce(getattr, name.removeprefix("params:").split("."), self._parameters)
        if name not in self._made and (node := self._makers.get(name)):
            self._made |= node.run({each: self[each] for each in node.inputs})
        return self._made[name] if name in self._made else self._catalog.load(name)
