"""The decoding report."""

from functools import partial

import pandas as pd

from gaze_kedro.readers.stimuli import Stimuli
from gaze_kedro.reports import decoding_figures as figures
from gaze_kedro.reports import explanation_figures as explanations
from gaze_kedro.reports import prediction_figures
from gaze_kedro.reports.budgets import decoder_budgets, generator_budgets
from gaze_kedro.reports.descriptives import descriptives
from gaze_kedro.reports.formats import stamp_for
from gaze_kedro.reports.layout import Drawing
from gaze_kedro.reports.methods import methods_of
from gaze_kedro.reports.page import TEMPLATES, Report, render
from gaze_kedro.reports.paper_grid import paper_grids, training_label
from gaze_kedro.reports.scanpath_figures import MOST_TASKS, example_scanpaths
from gaze_kedro.scanpaths.table import NO_GENERATOR
from gaze_kedro.scoring.cautions import clue_name
from gaze_kedro.scoring.learning_curves import CURVE_PEOPLE, CURVE_TRIALS, GAIN_COLUMNS
from gaze_kedro.scoring.metrics import metric_for
from gaze_kedro.scoring.results import DecodingResults
from gaze_kedro.scoring.verdict import AUDIENCE, sentences_of


def decoding_report(results: DecodingResults, stimuli: Stimuli) -> Report:
    label, drawings = results.info.label, _drawings(results, stimuli)
    caption = f"{results.metric.heading}, {AUDIENCE[results.headline['protocol']]}"
    tables, grids = {caption: score_table(results.held_out, results.differences)}, {}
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
    generators = [] if results.fits is None else list(results.fits["model"])
    return render(
        TEMPLATES / "decoding.html",
        title=f"{'Task decoding' if label == 'task' else f'Decoding {label}'}: {results.info.name}",
        answer=" ".join([*sentences_of(results.verdict), _augmentation(results)]).strip(),
        tables=tables,
        drawings=drawings,
        stamp=stamp_for(results.info),
        models=[*results.scores["decoder"], *generators],
        caption=caption,
        more_people=_more_people(results),
        grids=grids,
        results=results,
        cautions=results.verdict["cautions"],
        controls=_control_table(results.controls),
        descriptives=descriptives(results.features, label),
        most_labels=MOST_TASKS,
        curve_trials=CURVE_TRIALS,
        curve_people=CURVE_PEOPLE,
        unseen_generators=_unseen_generators(results),
        paragraphs=methods_of(results),
        budgets=pd.concat([decoder_budgets(results.decoders), generator_budgets(results.fits)]),
    )


def _drawings(results: DecodingResults, stimuli: Stimuli) -> dict[str, Drawing]:
    predictions, fixations, headline = (
        results.headline_predictions,
        results.fixations,
        results.headline,
    )
    scored = "score" in predictions
    label = results.info.label
    drawings: dict[str, Drawing] = {
        "accuracy_by_amount": partial(figures.accuracy_by_amount, scores=results.held_out),
        "feature_importance": partial(
            explanations.feature_importance, importance=results.importance, metric=results.metric
        ),
        "density_maps": partial(explanations.density_maps, fixations=fixations),
        "accuracy_by_viewing": partial(
            explanations.accuracy_by_viewing, curve=results.viewing, headline=headline
        ),
        "example_scanpaths": partial(example_scanpaths, fixations=fixations, stimuli=stimuli),
    }
    if scored:
        drawings["predicted_scores"] = partial(
            prediction_figures.predicted_scores, predictions=predictions, label=label
        )
    else:
        drawings["confusion_matrix"] = partial(
            prediction_figures.confusion_matrix, predictions=predictions, label=label
        )
        for draw in (
            prediction_figures.roc_and_calibration,
            prediction_figures.accuracy_by_participant,
        ):
            drawings[draw.__name__] = partial(draw, predictions=predictions)
    if len(results.cues):
        drawings["cues"] = partial(explanations.cues, rows=results.cues, scored=scored)
    if len(results.by_people) > 1:
        drawings["accuracy_by_people"] = partial(
            explanations.accuracy_by_people, curve=results.by_people, headline=headline
        )
    if results.gains:
        drawings["gain_by_people"] = partial(figures.gain_by_people, gains=_gains(results))
    return drawings


def _gains(results: DecodingResults) -> pd.DataFrame:
    """Those with fewer people, and the same decoders' with everyone."""
    fewer, pair = pd.DataFrame(results.gains), ["generator", "decoder"]
    largest = results.held_out.sort_values("synthetic_ratio").drop_duplicates(pair, keep="last")
    everyone = fewer[pair].drop_duplicates().merge(largest)
    everyone["people"] = results.by_people["people"].max()
    return pd.concat([fewer[GAIN_COLUMNS], everyone[GAIN_COLUMNS]])


def _unseen_generators(results: DecodingResults) -> list[str]:
    """The ensemble compares a trial with its stimulus's, so it barely sees trials without one."""
    fits = results.fits
    if fits is None or "stimulus" not in results.trials or not results.decoders[0].has_stand_in:
        return []
    named = fits.get("names_stimuli", pd.Series(True, fits.index))
    return list(fits["generator"][~named].unique())


def score_table(scores: pd.DataFrame, differences: pd.DataFrame) -> pd.DataFrame:
    metric, headline = metric_for(scores), scores["decoder"].iloc[0]
    against = differences[differences["against"] == headline].set_index("decoder")
    others = (
        {"R²": ("r2", ".2f"), "Mean error": ("mae", ".3g")}
        if "r" in scores
        else {"AUC": ("auc", ".2f")}
    )
    rows = []
    for _, row in scores.iterrows():
        compared = row["generator"] == NO_GENERATOR and row["decoder"] in against.index
        rows.append(
            {
                "Decoder": row["decoder"],
                "Training trials": training_label(row["generator"], row["synthetic_ratio"]),
                "Score": metric.number(row[metric.name]),
                "95% interval": metric.interval(row),
                **{heading: _signed(row[name], style) for heading, (name, style) in others.items()},
                "Against the headline": metric.gain(against.loc[row["decoder"]])
                if compared
                else "",
                "Gain (95% interval)": metric.gain(row),
                "Weight": "" if pd.isna(weight := row.get("synthetic_weight")) else f"{weight:.2g}",
            }
        )
    table = pd.DataFrame(rows)
    return table.loc[:, (table != "").any()]


def _signed(value: float, style: str) -> str:
    return format(value, style).replace("-", "−")


def _control_table(controls: pd.DataFrame) -> pd.DataFrame:
    metric = metric_for(controls)
    return pd.DataFrame(
        {
            "Guessing from": clue,
            "Score": metric.number(row[metric.name]),
            "95% interval": metric.interval(row),
            "p": f"{row['p_value']:.2g}",
        }
        for _, row in controls.iterrows()
        if (clue := clue_name(row["control"]))
    )


def _more_people(results: DecodingResults) -> str:
    if len(results.by_people) < 2:
        return ""
    fewer, everyone = results.by_people.iloc[-2], results.by_people.iloc[-1]
    outlook = (
        "so more would probably help"
        if fewer["gain_low"] > 0
        else "so this study does not show whether more would help"
    )
    return (
        f"Going from {fewer['people']:.3g} to {everyone['people']:.3g} people in training changed "
        f"the score by {results.metric.gain(fewer)}, {outlook}."
    )


def _augmentation(results: DecodingResults) -> str:
    """Judged at the largest amount of each generator, not at the best one."""
    rows = results.headline_rows
    judged = ~rows["generator"].isin([NO_GENERATOR, *_unseen_generators(results)])
    largest = rows[judged].sort_values("synthetic_ratio").groupby("generator")
    clauses = []
    for name, group in largest:
        row = group.iloc[-1]
        effect = "made no clear difference"
        if row["gain_low"] > 0 or row["gain_high"] < 0:
            effect = "helped" if row["gain"] > 0 else "hurt"
        amount = f"{row['synthetic_ratio']:g}× {name} trials"
        change = f"{effect}, at {results.metric.gain(row)} points"
        unused = f"changed nothing, since {row['decoder']}'s inner folds gave them no weight"
        clauses.append(f"{amount} {unused if row.get('synthetic_weight') == 0 else change}")
    return f"Adding {', and '.join(clauses)}." if clauses else ""
