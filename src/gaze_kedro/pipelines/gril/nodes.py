from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.compute.fingerprint import hash_files
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import call_by_name, quietly
from gaze_kedro.flight.demonstrations.logs import read_logs
from gaze_kedro.flight.demonstrations.scripted import record_scripted_flights
from gaze_kedro.flight.learning.frames import TrainingSet, pack_frames
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import METHODS_WITHOUT_GAZE, GrilOptions, SimulatorSpec
from gaze_kedro.flight.report.page import flight_report
from gaze_kedro.flight.results import summarise_flights
from gaze_kedro.flight.rollouts import outcomes_of
from gaze_kedro.flight.schedule import fly_all, train_all
from gaze_kedro.reports.page import Report

_LEARNING = "gaze_kedro.flight.learning"


def fetch_pretrained_encoder(options: GrilOptions, compute: ComputeOptions) -> bytes:
    source = {"name": options.training.encoder, "file": options.encoder_weights}
    job = call_by_name(f"{_LEARNING}.encoder.fetch_encoder", source)
    # A local file may have changed under the same name, and is quick to read.
    where = compute.on_this_machine(cache=None if options.encoder_weights else compute.cache)
    return run_jobs([job], where, "Fetching the pretrained encoder")[0]


def fly_scripted_pilot(
    root: Path, flights: int, seed: int, compute: ComputeOptions
) -> tuple[pd.DataFrame, dict[str, Any]]:
    return read_demonstrations(str(record_scripted_flights(flights, seed, root, compute)))


def read_demonstrations(path: str) -> tuple[pd.DataFrame, dict[str, Any]]:
    demonstrations = read_logs(Path(path))
    return demonstrations, {"sha256": hash_files(demonstrations["log"].unique())}


def decode_frames(demonstrations: pd.DataFrame, folder: Path, options: GrilOptions) -> pd.DataFrame:
    need_gaze = [method for method in options.trained if method not in METHODS_WITHOUT_GAZE]
    if need_gaze and demonstrations["gaze_x"].isna().all():
        raise InputError(
            f"{demonstrations['log'].iloc[0]} and the other logs hold no gaze, which "
            f"{listing(need_gaze)} learn from. Set gril.methods=[bc], or record gaze."
        )
    return pack_frames(demonstrations, options.training.input_size, folder).as_table()


def train_policies(
    frames: pd.DataFrame, encoder: bytes, options: GrilOptions, seed: int, compute: ComputeOptions
) -> dict[str, list[Policy]]:
    """One node for all methods, so that they share the workers. agil is slowest and goes first."""
    methods = sorted(set(options.methods), key=lambda method: (method != "agil", method))
    data = TrainingSet.of(frames)
    policies = train_all([(method, data) for method in methods], encoder, options, seed, compute)
    return dict(zip(methods, policies, strict=True))


def trace_learning_curve(
    frames: pd.DataFrame,
    encoder: bytes,
    simulator: SimulatorSpec,
    options: GrilOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """The flights' summary after learning from only the first few demonstrations."""
    data, curves = TrainingSet.of(frames), []
    for count in sorted({min(count, data.flight_count) for count in options.curve.flights}):
        plans = [(str(method), data.first_flights(count)) for method in options.curve.methods]
        branches = [
            fly_all(policies, simulator, options.flights, compute)
            for policies in train_all(plans, encoder, options, seed, compute)
        ]
        curves.append(score_flights(frames, *branches)[1].assign(demonstrations=count))
    return pd.concat(curves, ignore_index=True)


def fly_policies(
    policies: list[Policy], simulator: SimulatorSpec, options: GrilOptions, compute: ComputeOptions
) -> pd.DataFrame:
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


def score_flights(
    frames: pd.DataFrame, *rollouts: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    flights = outcomes_of(pd.concat(rollouts, ignore_index=True))
    origin = {"simulated": True, "gaze": TrainingSet.of(frames).gaze_source}
    return flights.assign(**origin), summarise_flights(flights).assign(**origin)


def write_flight_report(
    summary: pd.DataFrame, demonstrations: pd.DataFrame, options: GrilOptions, *branches: Any
) -> Report:
    """`branches` holds each method's policies, then each one's rollouts, then any curve."""
    count = len(set(options.methods))
    policies = [policy for seeds in branches[:count] for policy in seeds]
    rollouts = pd.concat(branches[count : 2 * count], ignore_index=True)
    curve = branches[-1] if options.curve.flights else None
    return flight_report(rollouts, summary, policies, demonstrations, options, curve)
