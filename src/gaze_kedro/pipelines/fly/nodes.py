import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.learning.exported import ExportedPolicy
from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.flight.options import NETWORKS, GameSpec, MethodSpec, SimulatorSpec
from gaze_kedro.flight.report.page import Flown, flight_report
from gaze_kedro.flight.schedule import check_fit
from gaze_kedro.reports.page import Report


def check_policy(
    policies: list[Policy], simulator: SimulatorSpec | GameSpec, *methods: MethodSpec
) -> list[Policy]:
    """A file may not name code to run, beyond the package's own and that of the catalog."""
    trusted = {method.model for method in methods}
    for policy in policies:
        model = policy.spec.model
        built_in = model.startswith(f"{NETWORKS}.") and model.count(".") == NETWORKS.count(".") + 2
        if not (built_in or model in trusted or isinstance(policy, ExportedPolicy)):
            raise InputError(
                f"The policy was not flown, because that would import {model}. If you trust it, "
                "add a method with that `model` to the catalog; or fly its policy.onnx."
            )
        check_fit(
            policy.actions, simulator, f"The policy {policy.method} gives", "It was not flown."
        )
    return policies


def write_fly_report(
    policies: list[Policy], rollouts: pd.DataFrame, summary: pd.DataFrame
) -> Report:
    return flight_report(Flown(policies, rollouts, summary))
