from kedro.pipeline import Pipeline

from gaze_kedro.flight.options import GrilOptions
from gaze_kedro.pipelines.gril import nodes
from gaze_kedro.pipelines.wiring import RUN, step


def create_pipeline(options: GrilOptions) -> Pipeline:
    policies: dict[str, str] = {method: f"{method}.policies" for method in options.methods}
    rollouts: dict[str, str] = {method: f"{method}.rollouts" for method in options.methods}
    logs = ["demonstrations", "demonstration_files"]
    if options.demonstrations.path:
        demonstrate = step(nodes.read_demonstrations, ["params:gril.demonstrations.path"], logs)
    else:
        plan = ["scripted_flights", "params:gril.demonstrations.flights", *RUN]
        demonstrate = step(nodes.fly_scripted_pilot, plan, logs)
    branches = [
        step(
            nodes.fly_policies,
            [policies[method], "simulator", "params:gril", "params:compute"],
            rollouts[method],
            branch=method,
        )
        for method in policies
    ]
    branches += [
        step(nodes.export_policies, [policies[method], "params:compute"], f"{method}.onnx", method)
        for method in policies
    ]
    results = ["flights", "flight_summary"]
    curve = ["learning_curve"] if options.curve.flights else []
    inputs = ["training_frames", "encoder", "simulator", "params:gril", *RUN]
    branches += [step(nodes.trace_learning_curve, inputs, name) for name in curve]
    return Pipeline(
        [
            step(nodes.check_simulator, ["simulator", "params:gril"], None),
            step(nodes.fetch_pretrained_encoder, ["params:gril", "params:compute"], "encoder"),
            demonstrate,
            step(
                nodes.decode_frames,
                ["demonstrations", "frame_store", "params:gril"],
                "training_frames",
            ),
            step(
                nodes.train_policies, ["training_frames", "encoder", "params:gril", *RUN], policies
            ),
            *branches,
            step(nodes.score_flights, ["training_frames", *rollouts.values()], results),
            step(
                nodes.write_flight_report,
                [
                    "flight_summary",
                    "demonstrations",
                    "params:gril",
                    *policies.values(),
                    *rollouts.values(),
                    *curve,
                ],
                "flight_report",
            ),
        ]
    )
