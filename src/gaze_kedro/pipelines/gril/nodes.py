import math
from pathlib import Path
from typing import Any

import pandas as pd

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.compute.fingerprint import hash_files
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job, call_by_name, quietly
from gaze_kedro.flight.actions import Actions
from gaze_kedro.flight.demonstrations.holding_out import with_roles
from gaze_kedro.flight.demonstrations.logs import read_logs
from gaze_kedro.flight.demonstrations.scripted import record_scripted_flights
from gaze_kedro.flight.games import play, play_at_random
from gaze_kedro.flight.learning.frames import TrainingSet, pack_frames
from gaze_kedro.flight.learning.held_out import ERROR_COLUMNS, constant_errors, policy_errors
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import (
    DemonstrationOptions,
    GameSpec,
    GrilOptions,
    MethodSpec,
    SimulatorSpec,
)
from gaze_kedro.flight.report.page import Flown, flight_report
from gaze_kedro.flight.results import summarise_flights, summarise_games
from gaze_kedro.flight.rollouts import outcomes_of
from gaze_kedro.flight.schedule import check_fit, fly_all, train_all
from gaze_kedro.flight.world.recipes import SceneSpec
from gaze_kedro.reports.page import Report

_LEARNING = "gaze_kedro.flight.learning"


def fetch_pretrained_encoder(options: GrilOptions, compute: ComputeOptions) -> bytes:
    source = {"options": options.training, "file": options.encoder_weights}
    job = call_by_name(f"{_LEARNING}.encoder.fetch_encoder", source)
    # A local file may have changed under the same name, and is quick to read.
    where = compute.on_this_machine(cache=None if options.encoder_weights else compute.cache)
    return run_jobs([job], where, "Fetching the pretrained encoder")[0]


def fly_scripted_pilot(
    root: Path, scene: SceneSpec, options: DemonstrationOptions, seed: int, compute: ComputeOptions
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The flights to hold out come on top of those asked for."""
    if isinstance(options.held_out, tuple):
        raise InputError(
            "Scripted flights have no names: make gril.demonstrations.held_out a share."
        )
    total = options.flights + (extra := math.ceil(round(options.held_out * options.flights, 6)))
    folder = record_scripted_flights(total, seed, root, compute, scene.recipes()[0])
    return read_demonstrations(DemonstrationOptions(path=str(folder), held_out=extra / total))


def read_demonstrations(options: DemonstrationOptions) -> tuple[pd.DataFrame, dict[str, Any]]:
    demonstrations = with_roles(read_logs(Path(str(options.path))), options.held_out)
    return demonstrations, {"sha256": hash_files(demonstrations["log"].unique())}


def decode_frames(
    demonstrations: pd.DataFrame,
    folder: Path,
    options: GrilOptions,
    compute: ComputeOptions,
    *entries: MethodSpec | SimulatorSpec | GameSpec,
) -> pd.DataFrame:
    """First checks that the demonstrations suit the methods and the simulator among `entries`."""
    actions = Actions.of(demonstrations)
    methods = [entry for entry in entries if isinstance(entry, MethodSpec)]
    for simulator in (entry for entry in entries if not isinstance(entry, MethodSpec)):
        advice = (
            "Nothing was trained. Make the catalog entry simulator one that fits, as --env atari "
            "does, or train without one: gril.flights.scenes=[],gril.games=0"
        )
        check_fit(actions, simulator, "The demonstrations have", advice)
    given = {"methods": methods, "options": options.training, "actions": actions}
    modules = tuple(method.module for method in methods)
    job = call_by_name(f"{_LEARNING}.training.methods_with_gaze", given, modules)
    [with_gaze] = run_jobs([job], compute.on_this_machine(), None)
    recorded = [m.name for m in methods if m.gaze_in(options).source in ("recorded", "shuffled")]
    trained = demonstrations[demonstrations["role"] == "train"]
    if (needy := [n for n in with_gaze if n in recorded]) and trained["gaze_x"].isna().all():
        raise InputError(
            f"{trained['log'].iloc[0]} and the other logs hold no gaze, which "
            f"{listing(needy)} learn from. Set gril.methods=[bc], or record gaze."
        )
    return pack_frames(demonstrations, options.training.input_size, folder).as_table()


def train_policies(
    frames: pd.DataFrame,
    encoder: bytes,
    options: GrilOptions,
    seed: int,
    compute: ComputeOptions,
    *methods: MethodSpec,
) -> dict[str, list[Policy]]:
    """One node for all methods, so that they share the workers. agil is slowest and goes first."""
    chosen = sorted(
        (m for m in methods if m.name in options.methods), key=lambda m: m.name != "agil"
    )
    data = TrainingSet.of(frames).part("train")
    policies = train_all([(method, data) for method in chosen], encoder, options, seed, compute)
    return {method.name: own for method, own in zip(chosen, policies, strict=True)}


def measure_held_out_errors(
    frames: pd.DataFrame, compute: ComputeOptions, *methods: list[Policy]
) -> pd.DataFrame:
    train, test = map(TrainingSet.of(frames).part, ("train", "test"))
    if test.labels.empty:
        return pd.DataFrame(columns=ERROR_COLUMNS)
    policies = [policy for seeds in methods for policy in seeds]
    jobs = [Job(policy_errors, {"policy": each, "test": test}, each.modules) for each in policies]
    rows = run_jobs(jobs, compute.on_this_machine(), "Replaying held-out demonstrations")
    table = pd.DataFrame([*rows, constant_errors(train, test)], columns=ERROR_COLUMNS)
    return table.astype({"seed": "Int64"}).assign(gaze=train.gaze_source)


def trace_learning_curve(
    frames: pd.DataFrame,
    encoder: bytes,
    options: GrilOptions,
    seed: int,
    compute: ComputeOptions,
    simulator: SimulatorSpec,
    *entries: MethodSpec | SceneSpec,
) -> pd.DataFrame:
    """The flights' summary after learning from only the first few demonstrations."""
    methods = [e for e in entries if isinstance(e, MethodSpec) and e.name in options.curve.methods]
    scenes = [entry for entry in entries if isinstance(entry, SceneSpec)]
    data, curves = TrainingSet.of(frames).part("train"), []
    for count in sorted({min(count, data.flight_count) for count in options.curve.flights}):
        plans = [(method, data.first_flights(count)) for method in methods]
        branches = [
            fly_policies(policies, simulator, options, compute, *scenes)
            for policies in train_all(plans, encoder, options, seed, compute)
        ]
        curves.append(score_flights(options, *branches)[1].assign(demonstrations=count))
    return pd.concat(curves, ignore_index=True)


def fly_policies(
    policies: list[Policy],
    simulator: SimulatorSpec,
    options: GrilOptions,
    compute: ComputeOptions,
    *scenes: SceneSpec,
) -> pd.DataFrame:
    if not scenes:
        raise InputError("gril.flights.scenes is empty, so there is nowhere to fly.")
    return fly_all(policies, simulator, scenes, options.flights, compute)


def play_policies(
    policies: list[Policy], game: GameSpec, options: GrilOptions, compute: ComputeOptions
) -> pd.DataFrame:
    if not options.games:
        raise InputError("gril.games is 0, so there is nothing to play.")
    given = {"game": game, "count": options.games}
    jobs = [Job(play, given | {"policy": p}, (*game.modules, *p.modules)) for p in policies]
    return pd.concat(run_jobs(jobs, compute, f"Playing {policies[0].method}"), ignore_index=True)


def export_policies(policies: list[Policy], compute: ComputeOptions) -> dict[int, bytes]:
    export = f"{_LEARNING}.export.export_policy"
    jobs = [call_by_name(export, {"policy": policy}, policy.modules) for policy in policies]
    models = run_jobs(jobs, compute, f"Exporting {policies[0].method} to ONNX")
    return {policy.seed: model for policy, model in zip(policies, models, strict=True)}


def check_simulator(simulator: SimulatorSpec | GameSpec, options: GrilOptions) -> None:
    """Try a live simulator's last start now, rather than after the training."""
    if isinstance(simulator, SimulatorSpec) and simulator.live_scene:
        plan = options.flights
        start = {"starts": plan.starts, "start": plan.start_count - 1, "task": min(plan.tasks)}
        with quietly(), simulator.build(simulator.live_scene) as environment:
            environment.reset(options=start)


def score_flights(
    options: GrilOptions, *rollouts: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    flights = outcomes_of(pd.concat(rollouts, ignore_index=True))
    origin = flights[["simulated", "gaze"]].iloc[0]
    return flights, summarise_flights(flights, options.against).assign(**origin)


def score_games(
    game: GameSpec, options: GrilOptions, compute: ComputeOptions, *rollouts: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Beside random play, from the same starts."""
    played, given = outcomes_of(pd.concat(rollouts)), {"game": game, "count": options.games}
    seeds = map(int, played["seed"].unique())
    jobs = [Job(play_at_random, given | {"seed": seed}, game.modules) for seed in seeds]
    games = pd.concat([played, *run_jobs(jobs, compute, "Playing at random")], ignore_index=True)
    return games, summarise_games(games, options.against)


def write_flight_report(**inputs: Any) -> Report:
    """`inputs` are each method's policies and rollouts, and the tables of `Flown`."""
    policies = [p for name in list(inputs) if name.endswith(".policies") for p in inputs.pop(name)]
    rollouts = [inputs.pop(name) for name in list(inputs) if name.endswith(".rollouts")]
    flown = pd.concat(rollouts, ignore_index=True) if rollouts else None
    return flight_report(Flown(policies, flown, **inputs))
