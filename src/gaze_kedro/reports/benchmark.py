"""The benchmark's report."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from gaze_kedro.reports.formats import BLANK
from gaze_kedro.reports.layout import GREY, colour, entitle, panels, wrapped
from gaze_kedro.reports.page import TEMPLATES, Report, render
from gaze_kedro.scoring.metrics import ACCURACY
from gaze_kedro.scoring.verdict import AUDIENCE

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def benchmark_report(scores: pd.DataFrame, ranked: pd.DataFrame) -> Report:
    headline, studies = scores["decoder"].iloc[0], scores.drop_duplicates("study")
    beaten = scores[scores["gain_low"] > 0].groupby("study", sort=False)["decoder"].agg(", ".join)
    where = "; ".join(f"{study} ({names})" for study, names in beaten.items())
    place = list(ranked["decoder"]).index(headline) + 1
    answer = (
        f"Over {len(studies)} studies, {headline} is number {place} of {len(ranked)} by mean rank. "
    )
    answer += (
        f"It is clearly beaten on {where}." if where else "No decoder clearly beats it on any."
    )
    confounded = studies[studies["verdict"] == "confounded"]
    return render(
        TEMPLATES / "benchmark.html",
        title="Benchmark of decoders",
        answer=answer,
        cautions=[
            f"{row.study} has no unconfounded analysis ({row.confounds}), so its scores need not "
            "be owed to gaze."
            for row in confounded.itertuples()
        ],
        tables={
            "Balanced accuracy in %, across the studies": _across(ranked, headline),
            f"Each study: {headline}, and the best of the others": _by_study(scores),
        },
        drawings={"scores_by_study": partial(_scores_by_study, scores=scores)},
        stamp="INCLUDES SIMULATED DATA" if scores["simulated"].any() else "",
        models=scores["decoder"].unique(),
        citations=studies.dropna(subset="citation"),
    )


def _across(ranked: pd.DataFrame, headline: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Decoder": row["decoder"],
            "Mean": ACCURACY.number(row["balanced_accuracy"]),
            "Mean rank": f"{row['mean_rank']:.1f}",
            f"Against {headline}": ACCURACY.gain(row) if pd.notna(row["gain_low"]) else BLANK,
            "Clearly better on": row["clearly_better"],
            "Clearly worse on": row["clearly_worse"],
        }
        for _, row in ranked.iterrows()
    )


def _by_study(scores: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for study, own in scores.groupby("study", sort=False):
        first, others = own.iloc[0], own.iloc[1:].sort_values("balanced_accuracy")
        analysis = AUDIENCE[first["protocol"]].removeprefix("for ")
        cells = {
            "Study": f"{study} (confounded)" if first["verdict"] == "confounded" else study,
            "Analysis": analysis
            if first["trials"] == "whole"
            else f"{analysis}, {first['trials']}",
            "Trials": first["n_test_real"],
            "Chance": ACCURACY.number(first["chance"]),
            first["decoder"]: ACCURACY.number(first["balanced_accuracy"]),
        }
        for _, best in others.tail(1).iterrows():
            cells |= {"Best other": best["decoder"], "Its gain": ACCURACY.gain(best)}
        rows.append(cells)
    return pd.DataFrame(rows)


def _scores_by_study(figure: Figure, scores: pd.DataFrame) -> None:
    studies, decoders = scores.groupby("study", sort=False), list(scores["decoder"].unique())
    grid = panels(figure, len(studies), 0.8 + 0.17 * len(decoders), 1.9)
    for axes, (study, rows) in zip(grid, studies, strict=True):
        place, shades = (
            rows["decoder"].map(decoders.index),
            [colour(1)] + [colour(0)] * (len(rows) - 1),
        )
        axes.hlines(place, 100 * rows["ci_low"], 100 * rows["ci_high"], shades, linewidth=1)
        axes.scatter(100 * rows["balanced_accuracy"], place, 12, shades)
        axes.axvline(100 * rows["chance"].iloc[0], color=GREY, linestyle=":", linewidth=1)
        axes.set_yticks(range(len(decoders)), [wrapped(name, 1.7, 1) for name in decoders])
        axes.set_ylim(len(decoders) - 0.5, -0.5)
        entitle(axes, study)
        axes.tick_params(labelbottom=True)
    figure.supxlabel(ACCURACY.heading)
