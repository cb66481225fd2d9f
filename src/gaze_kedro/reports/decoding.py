"""The decoding report."""

from functools import partial

import pandas as pd

from gaze_kedro.readers.stimuli import Stimuli
from gaze_kedro.reports import decoding_figures as figures
from gaze_kedro.reports import explanation_figures as explanations
from gaze_kedro.reports.budgets import decoder_budgets, generator_budgets
from gaze_kedro.reports.formats import gain_interval, percent, percent_interval, stamp_for
from gaze_kedro.reports.page import TEMPLATES, Drawing, Report, render
from gaze_kedro.reports.paper_grid import paper_grids, training_label
from gaze_kedro.reports.scanpath_figures import example_scanpaths
from gaze_kedro.scanpaths.table import NO_GENERATOR
from gaze_kedro.scoring.results import DecodingResults
from gaze_kedro.scoring.verdict import AUDIENCE, CLUES


def decoding_report(results: DecodingResults, stimuli: Stimuli) -> Report:
    predictions = results.headline_predictions
    drawings: dict[str, Drawing] = {
        "accuracy_by_amount": partial(figures.accuracy_by_amount, scores=results.held_out),
        "confusion_matrix": partial(figures.confusion_matrix, predictions=predictions),
        "accuracy_by_participant": partial(
            figures.accuracy_by_participant, predictions=predictions
        ),
        "feature_importance": partial(
            explanations.feature_importance, importance=results.importance
        ),
        "density_maps": partial(explanations.density_maps, fixations=results.fixations),
        "accuracy_by_viewing": partial(
            explanations.accuracy_by_viewing, curve=results.viewing, headline=results.headline
        ),
        "example_scanpaths": partial(
            example_scanpaths, fixations=results.fixations, stimuli=stimuli
        ),
    }
    caption = f"Balanced accuracy in %, {AUDIENCE[results.headline['protocol']]}"
    tables = {caption: _score_table(results.held_out)}
    grids = {}
    if len(results.pooled):
        compared = pd.concat([results.held_out, results.pooled])
        drawings["pooled_audit"] = partial(figures.pooled_audit, scores=compared)
        grids = paper_grids(compared, results.fits)
        tables |= {
            f"Accuracy in %: {name} (the paper's protocol; not evidence of decoding)": grid.loc[
                :, ~grid.columns.str.startswith("Paper")
            ]
            for name, grid in grids.items()
            if name.startswith("pooled")
        }
    return render(
        TEMPLATES / "decoding.html",
        title=f"Task decoding: {results.info.name}",
        answer=" ".join([results.verdict["sentence"], _augmentation(results)]).strip(),
        tables=tables,
        drawings=drawings,
        stamp=stamp_for(results.info),
        models=[
            *results.scores["decoder"],
            *([] if results.fits is None else results.fits["model"]),
        ],
        caption=caption,
        grids=grids,
        results=results,
        cautions=results.verdict["cautions"],
        controls=_control_table(results.controls),
        budgets=pd.concat([decoder_budgets(results.options), generator_budgets(results.fits)]),
    )


def _score_table(scores: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "Decoder": row["decoder"],
            "Training trials": training_label(row["generator"], row["synthetic_ratio"]),
            "Score": percent(row["balanced_accuracy"]),
            "95% interval": percent_interval(row),
            "Gain (95% interval)": gain_interval(row),
        }
        for _, row in scores.iterrows()
    )
    return table.loc[:, (table != "").any()]


def _control_table(controls: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Guessing from": CLUES[row["control"]],
            "Score": percent(row["balanced_accuracy"]),
            "95% interval": percent_interval(row),
            "p": f"{row['p_value']:.2g}",
        }
        for _, row in controls[controls["control"].isin(CLUES)].iterrows()
    )


def _augmentation(results: DecodingResults) -> str:
    """Judged at the largest amount of each generator, not at the best one."""
    rows = results.headline_rows
    largest = (
        rows[rows["generator"] != NO_GENERATOR].sort_values("synthetic_ratio").groupby("generator")
    )
    clauses = []
    for name, group in largest:
        row = group.iloc[-1]
        effect = "made no clear difference"
        if row["gain_low"] > 0 or row["gain_high"] < 0:
            effect = "helped" if row["gain"] > 0 else "hurt"
        amount = f"{row['synthetic_ratio']:g}× {name} trials"
        clauses.append(f"{amount} {effect}, at {gain_interval(row)} points")
    return f"Adding {', and '.join(clauses)}." if clauses else ""
