"""The flight report's tables."""

from collections.abc import Sequence

import pandas as pd

from gaze_kedro.flight.learning.policy import Policy
from gaze_kedro.reports.formats import BLANK, counted, percent
from gaze_kedro.scoring.metrics import ACCURACY

_GAZE_SOURCES = {"shuffled": "shuffled between frames", "sticks": "computed from the yaw stick"}


def flight_table(summary: pd.DataFrame, in_full: bool = False) -> pd.DataFrame:
    def with_error(row: pd.Series, name: str) -> str:
        return f"{percent(row[name])} ± {percent(row[f'{name}_se'])}"

    rows = []
    for _, row in summary.iterrows():
        cells = {"Truck": row["task"], "Method": row["method"]}
        cells |= {"Completed": with_error(row, "completed")}
        cells |= {"Collided": with_error(row, "collision"), "Timed out": with_error(row, "timeout")}
        if summary["gain"].notna().any():
            gain = percent(row["gain"], "+") if pd.isna(row["gain_low"]) else ACCURACY.gain(row)
            cells[f"Against {row['baseline']}"] = gain
        if in_full:
            cells["Seconds to truck"] = f"{row['seconds_to_truck']:.1f}".replace("nan", BLANK)
        if in_full and summary["seeds"].max() > 1:
            worst, best = row["completed_worst_seed"], row["completed_best_seed"]
            cells["Over seeds"] = f"{100 * worst:.0f} to {100 * best:.0f}"
        rows.append(cells)
    return pd.DataFrame(rows)


def shift_table(flights: pd.DataFrame) -> pd.DataFrame:
    completed = flights.assign(done=flights["outcome"] == "completed")
    table = completed.pivot_table("done", "method", "shift", sort=False).map(percent)
    return table.rename_axis("Method").reset_index()


def game_table(summary: pd.DataFrame) -> pd.DataFrame:
    def with_interval(row: pd.Series, name: str, style: str) -> str:
        value, low, high = (row[name + end] for end in ("", "_low", "_high"))
        interval = "" if pd.isna(low) else f" ({low:{style}} to {high:{style}})"
        return BLANK if pd.isna(value) else f"{value:{style}}{interval}".replace("-", "−")

    style = ".0f" if summary["score"].abs().max() >= 100 else ".3g"
    return pd.DataFrame(
        {
            "Method": row["method"],
            "Games": row["games"],
            "Mean score": with_interval(row, "score", style),
            f"Against {row['baseline']}": with_interval(row, "gain", f"+{style}"),
        }
        for _, row in summary.iterrows()
    )


def error_table(errors: pd.DataFrame, discrete: bool) -> pd.DataFrame:
    means = errors.groupby("method", sort=False)[["action_error", "gaze_error"]].mean()
    means.columns = [
        "Share of actions wrong" if discrete else "Mean squared error of the controls",
        "Gaze error, in frame widths",
    ]
    shown = means.map(lambda value: BLANK if pd.isna(value) else f"{value:.3g}")
    return shown.rename_axis("Method").reset_index()


def policy_table(policies: Sequence[Policy]) -> pd.DataFrame:
    """From what each policy says of itself, so that it holds for a saved one too."""
    seeds = pd.Series([policy.method for policy in policies]).value_counts()
    return pd.DataFrame(
        {
            "Method": method,
            "Seeds": seeds[method],
            "Network": policy.spec.model.rpartition(".")[2]
            + "".join(f", {key} = {value}" for key, value in policy.spec.settings.items()),
            "Learned from": _experience(policy),
            "Gaze": _gaze(policy),
            "Training": _training(policy),
        }
        for method, policy in {policy.method: policy for policy in policies}.items()
    )


def _experience(policy: Policy) -> str:
    seen = policy.experience
    return (
        f"{counted(seen.flights, 'demonstration')}, {seen.frames:,} frames"
        if seen
        else "not recorded"
    )


def _gaze(policy: Policy) -> str:
    seen, gaze = policy.experience, policy.gaze
    if gaze.source == "none":
        return "none"
    parts = [policy.gaze_source] * (gaze.source != "sticks") + [_GAZE_SOURCES.get(gaze.source, "")]
    if seen:
        share = seen.frames_with_gaze / seen.frames
        parts.append(f"in {seen.flights_with_gaze} of {seen.flights} ({share:.0%} of frames)")
    if gaze.noise:
        parts.append(f"with noise of {gaze.noise:g} frame widths")
    return ", ".join(filter(None, parts))


def _training(policy: Policy) -> str:
    if not (options := policy.options):
        return "not recorded"
    parts = [
        f"{options.steps:,} Adam steps of {options.batch_size} frames",
        f"{policy.encoder or 'no pretraining'}, at {options.input_size} px",
        f"{options.stack} frames at once" * (options.stack > 1),
        "the previous action shown" * options.show_previous_action,
    ]
    return ", ".join(filter(None, parts))
