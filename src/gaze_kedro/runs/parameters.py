"""All parameters in one model, so that a mistyped one stops the run before it starts."""

from difflib import get_close_matches

from pydantic import ConfigDict, NonNegativeInt

from gaze_kedro.common.options import Options
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.decoders.options import DecodingOptions, PredictOptions
from gaze_kedro.flight.options import FlyOptions, GrilOptions
from gaze_kedro.generators.export import ExportOptions
from gaze_kedro.generators.synthesis import SynthesisOptions
from gaze_kedro.protocols.splits import Protocol, SplitOptions
from gaze_kedro.readers.options import StudyOptions
from gaze_kedro.scoring.standings import BenchmarkOptions


class Parameters(Options):
    """Any other name at this level is the user's own."""

    model_config = ConfigDict(extra="allow")

    seed: NonNegativeInt
    compute: ComputeOptions
    study: StudyOptions
    protocol: Protocol
    splits: SplitOptions
    synthesis: SynthesisOptions
    decoding: DecodingOptions
    predict: PredictOptions
    export: ExportOptions
    gril: GrilOptions
    fly: FlyOptions
    benchmark: BenchmarkOptions


def looks_misplaced(name: str) -> bool:
    """Whether a name is nearly one of ours, or belongs inside one of our groups."""
    groups = [field.annotation for field in Parameters.model_fields.values()]
    inside = {inner for group in groups for inner in getattr(group, "model_fields", ())}
    near = get_close_matches(name.lower(), Parameters.model_fields, cutoff=0.8)
    return bool(near) or name.partition(".")[0] in inside | set(Parameters.model_fields)
