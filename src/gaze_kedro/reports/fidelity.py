"""The fidelity report."""

from functools import partial

import pandas as pd

from gaze_kedro.fidelity.summary import HELD_OUT
from gaze_kedro.generators.export import ExportOptions
from gaze_kedro.protocols.splits import Split
from gaze_kedro.reports import fidelity_figures as figures
from gaze_kedro.reports.budgets import generator_budgets
from gaze_kedro.reports.formats import BLANK, stamp_for
from gaze_kedro.reports.page import TEMPLATES, Report, render
from gaze_kedro.reports.paper_grid import PUBLISHED_KS
from gaze_kedro.scanpaths.table import StudyInfo

_MEANINGS = {
    "ks": "The paper's score: 1 − KS statistic, mean over the columns. 1 is best.",
    "saccade_ks": "The same for saccade amplitudes.",
    "direction_ks": "The same for saccade directions.",
    "length_ks": "The same for fixations per trial.",
    "lag1_error": "Largest error in lag-1 autocorrelation within trials. 0 is best.",
    "spread_ratio": "Spread of the trials' means, relative to real. 1 is best.",
    "detector_auc": "A forest tells them from real ones. 0.5 is best; far below means copies.",
    "utility": "Balanced accuracy on held-out real trials, trained on these alone.",
    "copied_share": "Runs of four fixations unusually near a training run. Real data gives 0.05.",
    "membership_auc": "How well a person's recordings show that they took part. 0.5 is best.",
}
# The wording of the opening sentence; the table holds the figures.
_FAULTS = {
    "its columns differ from the real ones": lambda row: row["ks"] < 0.9,
    "its rows do not move like scanpaths": lambda row: (
        row["saccade_ks"] < 0.85 or row["lag1_error"] > 0.2
    ),
    "a classifier tells its trials from real ones": lambda row: row["detector_auc"] > 0.75,
    "it gives away who took part": lambda row: row["membership_auc"] > ExportOptions().risk_limit,
    "it stays too close to the training trials": lambda row: (
        row["copied_share"] > 0.1 or row["detector_auc"] < 0.3
    ),
}


def fidelity_report(
    fidelity: pd.DataFrame,
    info: StudyInfo,
    split: Split,
    samples: dict[str, pd.DataFrame],
    fits: list[pd.DataFrame],
) -> Report:
    scores, shown = fidelity.set_index("generator"), {"real": split.train} | samples
    main = _table(scores, list(_MEANINGS))
    details = _table(scores, [name for name in scores if name.startswith("ks_")])
    published = {name: PUBLISHED_KS[name] for name in samples if name in PUBLISHED_KS}
    return render(
        TEMPLATES / "fidelity.html",
        title=f"Synthetic gaze: {info.name}",
        answer=" ".join(_verdict(row) for name, row in scores.iterrows() if name != HELD_OUT)
        or "No generator is enabled in the catalog.",
        tables={"Mean over folds, against each fold's training trials": main},
        drawings={
            draw.__name__: partial(draw, tables=shown)
            for draw in (figures.scanpaths_side_by_side, figures.scatter_plots, figures.marginals)
        },
        stamp=stamp_for(info),
        main=main.assign(Meaning=_MEANINGS.values()),
        details=details,
        published=published,
        info=info,
        protocol=split.protocol,
        models=["random_forest", *(summary["model"].iloc[0] for summary in fits)],
        budgets=generator_budgets(pd.concat(fits) if fits else None),
    )


def _table(scores: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    cells = scores.reindex(columns=measures).T.map(
        lambda value: BLANK if pd.isna(value) else f"{value:.3f}"
    )
    return cells.rename_axis("Measure").reset_index()


def _verdict(row: pd.Series) -> str:
    faults = [text for text, applies in _FAULTS.items() if applies(row)]
    return f"{row.name}: {'; '.join(faults) or 'none of these measures finds a clear fault'}."
