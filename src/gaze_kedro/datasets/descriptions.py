"""Entries that describe a plug-in: a generator, decoder, flight method, scene or simulator."""

from typing import Any

from gaze_kedro.common.errors import InputError
from gaze_kedro.common.options import Options, validated
from gaze_kedro.datasets.locations import ReadOnlyDataset
from gaze_kedro.datasets.previews import HTMLPreview, listed, paragraphs
from gaze_kedro.decoders.options import DecoderSpec
from gaze_kedro.fidelity.summary import HELD_OUT
from gaze_kedro.flight.airsim.options import AirSimOptions
from gaze_kedro.flight.options import GameSpec, MethodSpec, SimulatorSpec
from gaze_kedro.flight.world.recipes import SceneSpec
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.scanpaths.table import NO_GENERATOR


class DescriptionDataset(ReadOnlyDataset[Any]):
    def __init__(self, spec: Options, metadata: dict[str, Any] | None) -> None:
        super().__init__(metadata=metadata)
        self.spec = spec

    def load(self) -> Any:
        return self.spec

    def preview(self) -> HTMLPreview:
        return paragraphs(listed(self._describe()))

    def _describe(self) -> dict[str, Any]:
        return self.spec.model_dump(exclude_defaults=True, exclude={"name"})


class GeneratorDataset(DescriptionDataset):
    """See `GeneratorSpec` for the keys."""

    def __init__(
        self, enabled: bool = True, metadata: dict[str, Any] | None = None, **keys: Any
    ) -> None:
        where = f"the catalog entry {keys.get('name')}.generator"
        spec = validated(GeneratorSpec, keys, "generator key", where)
        taken = spec.name in (NO_GENERATOR, "real", HELD_OUT)
        if taken or not spec.name.replace("-", "_").isidentifier():
            raise InputError(f"Rename {where}: use letters, digits and _, and a name of its own.")
        super().__init__(spec, metadata)


class DecoderModelDataset(DescriptionDataset):
    """`model` is the import path of a decoder, an estimator or a class that reads fixations."""

    def __init__(
        self, enabled: bool = True, metadata: dict[str, Any] | None = None, **keys: Any
    ) -> None:
        where = f"the catalog entry {keys.get('name')}.decoder"
        super().__init__(validated(DecoderSpec, keys, "decoder key", where), metadata)


class MethodDataset(DescriptionDataset):
    """See `MethodSpec` for the keys."""

    def __init__(self, metadata: dict[str, Any] | None = None, **keys: Any) -> None:
        where = f"the catalog entry {keys.get('name')}.method"
        super().__init__(validated(MethodSpec, keys, "method key", where), metadata)


class GymnasiumDataset(DescriptionDataset):
    """See `GameSpec` for the keys."""

    def __init__(self, metadata: dict[str, Any] | None = None, **keys: Any) -> None:
        where = "the catalog entry simulator"
        super().__init__(validated(GameSpec, keys, "Gymnasium key", where), metadata)


class SceneDataset(DescriptionDataset):
    """See `SceneSpec` for the keys."""

    def __init__(self, metadata: dict[str, Any] | None = None, **keys: Any) -> None:
        where = f"the catalog entry {keys.get('name')}.scene"
        super().__init__(validated(SceneSpec, keys, "scene key", where), metadata)


class SimulatorDataset(DescriptionDataset):
    def __init__(self, metadata: dict[str, Any] | None = None, **keys: Any) -> None:
        where = "the catalog entry simulator"
        super().__init__(validated(SimulatorSpec, keys, "simulator key", where), metadata)


class AirSimDataset(SimulatorDataset):
    """AirSim or Cosys-AirSim. See `AirSimOptions` for the keys."""

    def __init__(
        self, scene: str = "seen", metadata: dict[str, Any] | None = None, **keys: Any
    ) -> None:
        options = validated(AirSimOptions, keys, "AirSim key", "the catalog entry simulator")
        model = "gaze_kedro.flight.airsim.simulator.AirSimSimulator"
        super().__init__(metadata, model=model, settings=options.model_dump(), live_scene=scene)
