"""The decoding report."""

from functools import partial

import pandas as pd

from gaze_kedro.readers.stimuli import Stimuli
from gaze_kedro.reports import decoding_figures as figures
from gaze_kedro.reports import explanation_figures as explanations
from gaze_kedro.reports.budgets import decoder_budgets, generator_budgets
from gaze_kedro.reports.formats import gain_interval, percent, percent_interval, stamp_for
from gaze_kedro.reports.page import Drawing, Report, render
from gaze_kedro.reports.paper_grid import paper_grids, training_label
from gaze_kedro.reports.scanpath_figures import example_scanpaths
from gaze_kedro.reports.verdict import AUDIENCE, answer, cautions
from gaze_kedro.scanpaths.design import assignment_of
from gaze_kedro.scoring.results import DecodingResults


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
        drawings["pooled_audit"] = partial(figures.pooled_audit, scores=results.scores)
        grids = paper_grids(results.scores, results.fits)
        tables |= {
            f"Accuracy in %: {name} (the paper's protocol; not evidence of decoding)": grid.loc[
                :, ~grid.columns.str.startswith("Paper")
            ]
            for name, grid in grids.items()
            if name.startswith("pooled")
        }
    return render(
        "decoding.html",
        title=f"Task decoding: {results.info.name}",
        answer=answer(results),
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
        cautions=cautions(results),
        assignment=assignment_of(results.trials),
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
