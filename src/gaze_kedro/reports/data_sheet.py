"""The data sheet that goes with an export. It names no person, file or folder."""

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from gaze_kedro.fidelity.membership import halvings_for
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.export import ExportOptions
from gaze_kedro.reports.formats import BLANK, percent, stamp_for
from gaze_kedro.reports.layout import GREY, colour, entitle, legend_above, panels
from gaze_kedro.reports.page import TEMPLATES, Report, render
from gaze_kedro.scanpaths.table import StudyInfo

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CURVES = {"margin_kept": "Share of the ensemble's margin kept", "saccade_ks": "Saccade KS"}


def data_sheet(
    trade_off: pd.DataFrame, spec: GeneratorSpec, fixations: pd.DataFrame, options: ExportOptions
) -> Report:
    chosen, info = trade_off[trade_off["chosen"]].iloc[0], StudyInfo.of(fixations)
    kept = f", or {chosen['margin_kept']:.0%} of the margin over chance"
    answer = (
        f"{options.trials:,} synthetic trials from {spec.label}. The risk that someone who holds a "
        f"person's recordings can tell that they took part is an AUC of "
        f"{chosen['membership_auc']:.2f}, where 0.5 is a guess and the limit is "
        f"{options.risk_limit:g}. That risk was measured, not proved. Trained on such trials "
        f"alone, the ensemble scores {percent(chosen['balanced_accuracy'])}% on new real people, "
        f"against {percent(chosen['real_accuracy'])}% from real trials"
        f"{kept if pd.notna(chosen['margin_kept']) else ', which is not clearly above chance'}."
    )
    return render(
        TEMPLATES / "data_sheet.html",
        title="Data sheet of a synthetic study",
        answer=answer,
        tables={"Risk, fidelity and utility": _table(trade_off)},
        drawings={"trade_off": partial(_curve, rows=trade_off, limit=options.risk_limit)},
        stamp=stamp_for(info),
        models=[spec.model],
        spec=spec,
        info=info,
        chosen=chosen,
        halvings=halvings_for(spec),
        people=fixations["participant"].nunique(),
    )


def _table(trade_off: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Blur": BLANK if pd.isna(row.blur) else f"{row.blur:g}",
            "Exported": "yes" if row.chosen else "no",
            "Membership AUC": f"{row.membership_auc:.3f}",
            "KS": f"{row.ks:.3f}",
            "Saccade KS": BLANK if pd.isna(row.saccade_ks) else f"{row.saccade_ks:.3f}",
            "Accuracy in %": percent(row.balanced_accuracy),
            "95% interval": f"{percent(row.ci_low)} to {percent(row.ci_high)}",
            "Margin kept in %": percent(row.margin_kept),
        }
        for row in trade_off.itertuples()
    )


def _curve(figure: Figure, rows: pd.DataFrame, limit: float) -> None:
    chosen = rows[rows["chosen"]]
    grid = panels(figure, len(_CURVES), 2.4, 3, shared=False)
    for axes, (name, title) in zip(grid, _CURVES.items(), strict=True):
        axes.plot(rows["membership_auc"], rows[name], "o-", color=colour(0), label="tried")
        axes.plot(chosen["membership_auc"], chosen[name], "D", color=colour(1), label="exported")
        axes.axvline(limit, color=GREY, linestyle=":", label="limit")
        axes.set(
            xlabel="Risk (membership AUC)",
            xlim=(0.5, 1),
            ylim=(0, max(1.05, rows[name].max() + 0.05)),
        )
        entitle(axes, title)
    legend_above(figure)
