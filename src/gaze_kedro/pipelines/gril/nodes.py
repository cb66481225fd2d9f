import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import call_by_name, quietly
from gaze_kedro.errors import InputError, listing
from gaze_kedro.flight.demonstrations.scripted import ScriptedFlights
from gaze_kedro.flight.learning.frames import Frames, TrainingSet
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import METHODS_WITHOUT_GAZE, GrilOptions, SimulatorSpec
from gaze_kedro.flight.results import summarise_flights
from gaze_kedro.flight.rollouts import Flights
from gaze_kedro.flight.schedule import fly_all, train_all
from gaze_kedro.reports.flight import flight_report
from gaze_kedro.reports.page import Report

_LEARNING = "gaze_kedro.flight.learning"


def fetch_pretrained_encoder(options: GrilOptions, compute: ComputeOptions) -> bytes:
    source = {"name": options.training.encoder, "file": options.encoder_weights}
    job = call_by_name(f"{_LEARNING}.encoder.fetch_encoder", source)
    # A local file may have changed under the same name, and is quick to read.
    where = compute.on_this_machine(cache=None if options.encoder_weights else compute.cache)
    return run_jobs([job], where, "Fetching the pretrained encoder")[0]


def fly_scripted_pilot(options: GrilOptions, seed: int, compute: ComputeOptions) -> ScriptedFlights:
    return ScriptedFlights(options.demonstrations.flights, seed, compute)


def prepare_frames(demonstrations: pd.DataFrame, options: GrilOptions) -> Frames:
    need_gaze = [method for method in options.trained if method not in METHODS_WITHOUT_GAZE]
    if need_gaze and demonstrations["gaze_x"].isna().all():
        raise InputError(
            f"{demonstrations['log'].iloc[0]} and the other logs hold no gaze, which "
            f"{listing(need_gaze)} learn from. Set gril.methods=[bc], or record gaze."
        )
    return Frames(demonstrations, options.training.input_size)


def train_policies(
    data: TrainingSet, encoder: bytes, options: GrilOptions, seed: int, compute: ComputeOptions
) -> dict[str, list[Policy]]:
    """One node for all methods, so that they share the workers. agil is slowest and goes first."""
    methods = sorted(set(options.methods), key=lambda method: (method != "agil", method))
    policies = train_all([(method, data) for method in methods], encoder, options, seed, compute)
    return dict(zip(methods, policies, strict=True))


def trace_learning_curve(
    data: TrainingSet,
    encoder: bytes,
    simulator: SimulatorSpec,
    options: GrilOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """The flights' summary after learning from only the first few demonstrations."""
    curves = []
    for count in sorted({min(count, data.flight_count) for count in options.curve.flights}):
        plans = [(str(method), data.first_flights(count)) for method in options.curve.methods]
        branches = [
            fly_all(policies, simulator, options.flights, compute)
            for policies in train_all(plans, encoder, options, seed, compute)
        ]
        curves.append(score_flights(data, *branches)[1].assign(demonstrations=count))
    return pd.concat(curves, ignore_index=True)


def fly_policies(
    policies: list[Policy], simulator: SimulatorSpec, options: GrilOptions, compute: ComputeOptions
) -> list[Flights]:
    return fly_all(policies, simulator, options.flights, compute)


def export_policies(policies: list[Policy], compute: ComputeOptions) -> dict[int, bytes]:
    jobs = [call_by_name(f"{_LEARNING}.export.export_policy", {"policy": p}) for p in policies]
    models = run_jobs(jobs, compute, f"Exporting {policies[0].method} to ONNX")
    return {policy.seed: model for policy, model in zip(policies, models, strict=True)}


def check_simulator(simulator: SimulatorSpec, options: GrilOptions) -> None:
    """Try a live simulator's last start now, rather than after the training."""
    if simulator.live_scene:
        plan = options.flights
        start = {"starts": plan.starts, "start": plan.start_count - 1, "task": min(plan.tasks)}
        with quietly(), simulator.build(simulator.live_scene) as environment:
            environment.reset(options=start)


def score_flights(data: TrainingSet, *branches: list[Flights]) -> tuple[pd.DataFrame, pd.DataFrame]:
    flights = pd.concat([batch.rows for branch in branches for batch in branch], ignore_index=True)
    origin = {"simulated": True, "gaze": data.gaze_source}
    return flights.assign(**origin), summarise_flights(flights).assign(**origin)


def write_flight_report(
    flights: pd.DataFrame,
    summary: pd.DataFrame,
    demonstrations: pd.DataFrame,
    options: GrilOptions,
    *branches: list[Policy] | list[Flights] | pd.DataFrame,
) -> Report:
    """`branches` holds each method's policies and flights, then any learning curve."""
    curve = next((branch for branch in branches if isinstance(branch, pd.DataFrame)), None)
    items = [item for branch in branches if isinstance(branch, list) for item in branch]
    batches = [item for item in items if isinstance(item, Flights)]
    policies = [item for item in items if isinstance(item, Policy)]
    return flight_report(flights, summary, batches, policies, demonstrations, options, curve)
