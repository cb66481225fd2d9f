from kedro.pipeline import Node, Pipeline

from gaze_kedro.flight.options import GrilOptions
from gaze_kedro.pipelines.gril import nodes
from gaze_kedro.pipelines.wiring import RUN, step


def create_pipeline(options: GrilOptions, game: bool) -> Pipeline:
    policies = {method: f"{method}.policies" for method in options.methods}
    methods = [f"{name}.method" for name in options.trained]
    logs = ["demonstrations", "demonstration_files"]
    if options.demonstrations.path:
        demonstrate = step(nodes.read_demonstrations, ["params:gril.demonstrations"], logs)
    else:
        plan = ["scripted_flights", "seen.scene", "params:gril.demonstrations", *RUN]
        demonstrate = step(nodes.fly_scripted_pilot, plan, logs)
    learning = ["training_frames", "encoder", "params:gril", *RUN]
    reported = {"errors": "held_out_errors"} | {name: name for name in policies.values()}

    flying: list[Node] = []
    checked = ["demonstrations", "frame_store", "params:gril", "params:compute", *methods]
    if options.games if game else options.flights.scenes:
        flying, reported["summary"] = closed_loop(policies, options, game)
        flying.append(step(nodes.check_simulator, ["simulator", "params:gril"], None))
        reported |= {f"{name}.rollouts": f"{name}.rollouts" for name in policies}
        checked.append("simulator")
    if options.curve.flights and options.flights.scenes and not game:
        inputs = [*learning, "simulator", *methods, *_scenes(options)]
        flying.append(step(nodes.trace_learning_curve, inputs, "learning_curve"))
        reported["curve"] = "learning_curve"
    return Pipeline(
        [
            step(nodes.fetch_pretrained_encoder, ["params:gril", "params:compute"], "encoder"),
            demonstrate,
            step(nodes.decode_frames, checked, "training_frames"),
            step(nodes.train_policies, [*learning, *methods], policies),
            step(
                nodes.measure_held_out_errors,
                ["training_frames", "params:compute", *policies.values()],
                "held_out_errors",
            ),
            *(
                step(nodes.export_policies, [entry, "params:compute"], f"{method}.onnx", method)
                for method, entry in policies.items()
            ),
            *flying,
            step(nodes.write_flight_report, reported, "flight_report"),
        ]
    )


def closed_loop(
    policies: dict[str, str], options: GrilOptions, game: bool, branch: str | None = None
) -> tuple[list[Node], str]:
    """The nodes that fly or play each method's entry and score them all, and their summary."""
    act = nodes.play_policies if game else nodes.fly_policies
    setting = ["simulator", "params:gril", "params:compute", *([] if game else _scenes(options))]
    branches = [
        step(act, [entry, *setting], f"{method}.rollouts", branch=method)
        for method, entry in policies.items()
    ]
    rollouts = [f"{method}.rollouts" for method in policies]
    prefix = f"{branch}." if branch else ""
    if game:
        score = step(
            nodes.score_games,
            [*setting, *rollouts],
            [f"{prefix}games", f"{prefix}game_summary"],
            branch,
        )
    else:
        score = step(
            nodes.score_flights,
            ["params:gril", *rollouts],
            [f"{prefix}flights", f"{prefix}flight_summary"],
            branch,
        )
    return [*branches, score], score.outputs[1]


def _scenes(options: GrilOptions) -> list[str]:
    return [f"{name}.scene" for name in options.flights.scenes]
