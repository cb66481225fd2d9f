"""How often the verdict is wrong on studies without an effect, and finds a planted one.

Half of the studies are simulated; the others are real gaze with new labels.
"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import load_study, parse_arguments
from benchmarks.traps import EFFECTS, TRAPS, Recipe, build
from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job
from gaze_kedro.decoders.options import DecodingOptions
from gaze_kedro.protocols.splits import SplitOptions, iter_splits, make_folds
from gaze_kedro.scoring.crossval import predict_rounds, real_rounds
from gaze_kedro.scoring.evidence import Examiner
from gaze_kedro.scoring.verdict import judge

PEOPLE = (2, 3, 4, 6, 10, 16, 24, 40)
# These traps set the labels themselves, or need everyone to do every task.
WITHIN_ONLY = ("stimulus", "stimulus_mostly", "order", "order_mostly", "sequence")
# With these, something still tells the tasks apart after the analysis: chance is not the truth.
NOT_AT_CHANCE = ("order", "order_mostly", "sequence", "screen", "rate", "loss", "copies")
INLINE = ComputeOptions(workers=1)


def verdict_of(
    study: pd.DataFrame,
    options: DecodingOptions | None = None,
    protocol: Any = "new_participants",
    seed: int = 0,
) -> dict[str, Any]:
    """What the decoding pipeline concludes, without its reports."""
    options, people = options or DecodingOptions(), study["participant"].nunique()
    splits = SplitOptions(folds=min(people, 5) if protocol != "within_participant" else 5)
    folds = make_folds(study, protocol, splits, seed)
    rounds = list(real_rounds(iter_splits(study, folds), 0, seed))
    predictions = predict_rounds(rounds, options.specs(), seed, INLINE, None)
    evidence = Examiner(splits, options, seed, INLINE).examine(study, folds, predictions)
    return judge(evidence) | {"whole": evidence.chosen.score["balanced_accuracy"]}


def null_recipes() -> Iterator[Recipe]:
    for index, twist in enumerate(TRAPS):
        repeats = {"none": 12, "copies": 2}.get(twist, 4)
        for seed, people in product(range(repeats), PEOPLE):
            designs = ["trials", "blocks"] + ["between"] * (
                people >= 4 and twist not in WITHIN_ONLY
            )
            tasks = 3 if people > 4 and (seed + people + index) % 4 == 0 else 2
            trials = 16 if people < 24 else 12
            yield Recipe(
                twist,
                designs[(seed // 2 + PEOPLE.index(people)) % len(designs)],
                people,
                trials,
                tasks,
                1,
                seed,
            )


def effect_recipes() -> Iterator[Recipe]:
    shapes = [("trials", 10, 20), ("blocks", 10, 20), ("trials", 20, 12), ("blocks", 20, 12)]
    shapes += [("trials", 4, 20), ("blocks", 6, 20), ("between", 20, 12), ("between", 40, 6)]
    for twist, (design, people, trials), seed in product(EFFECTS, shapes, range(10)):
        strength = np.geomspace(0.3, 0.75, 5)[seed // 2] * (1 if people >= 10 else 1.4)
        yield Recipe(twist, design, people, trials, 2, round(float(strength), 2), seed)
    # More of the smallest studies for which power is promised, at middling strengths.
    for twist, design, seed in product(EFFECTS, ("trials", "blocks"), range(16)):
        yield Recipe(twist, design, 10, 20, 2, (0.55, 0.7)[seed // 8], seed)


def run_one(recipe: Recipe, source: str, real: pd.DataFrame | None) -> dict[str, Any]:
    study = build(recipe, real)
    size = {"people": study["participant"].nunique(), "source": source}
    try:
        verdict = verdict_of(study, seed=recipe.seed)
    except InputError as error:
        verdict = {"verdict": "stopped", "sentence": str(error)}
    return asdict(recipe) | size | verdict


def jobs_for(recipes: list[Recipe], real: dict[str, pd.DataFrame]) -> Iterator[Job]:
    for index, recipe in enumerate(recipes):
        fitting = [
            name
            for name, study in real.items()
            if study["participant"].nunique() >= recipe.people
            and study["stimulus"].nunique() >= recipe.trials
        ]
        source = fitting[index % len(fitting)] if recipe.seed % 2 else "simulated"
        recipe = replace(recipe, seed=index)
        yield Job(run_one, {"recipe": recipe, "source": source, "real": real.get(source)})


def summarise_nulls(rows: pd.DataFrame) -> None:
    at_chance = ~rows["twist"].isin(NOT_AT_CHANCE) & rows["chance"].notna()
    covered = rows["chance"].between(rows["ci_low"], rows["ci_high"])
    rows = rows.assign(
        studies=1,
        **{name: rows["verdict"] == name for name in ("decodable", "confounded", "stopped")},
        p_below_5=(rows["p_value"] <= 0.05) & at_chance,
        at_chance=at_chance,
        covered=covered & at_chance,
        real=rows["source"] != "simulated",
        size=pd.cut(rows["people"], [0, 4, 10, 80]),
        all="all",
    )
    counts = ["studies", "decodable", "confounded", "stopped", "at_chance", "covered", "p_below_5"]
    for key in ("all", "twist", "design", "size", "real"):
        print(rows.groupby(key, observed=True, sort=False)[counts].sum(), end="\n\n")


def summarise_effects(rows: pd.DataFrame) -> None:
    lift = pd.cut(100 * (rows["whole"] - rows["chance"]), [-50, 10, 15, 20, 50], right=False)
    found = (rows["verdict"] == "decodable").groupby(
        [rows["design"], rows["people"], lift], observed=True
    )
    print(found.agg(lambda each: f"{each.sum()}/{len(each)}").unstack())


def main() -> None:
    arguments = parse_arguments(__doc__, ["borji2014", "taskvis", "gazere"])
    real = {name: load_study(arguments.data, name) for name in arguments.studies}
    jobs = list(jobs_for([*null_recipes(), *effect_recipes()], real))
    rows = pd.DataFrame(run_jobs(jobs, ComputeOptions(cache="data/cache"), "Judging studies"))
    rows.to_csv("data/calibration.csv", index=False)
    summarise_nulls(rows[rows["twist"].isin(TRAPS)])
    summarise_effects(rows[rows["twist"].isin(EFFECTS)])


if __name__ == "__main__":
    main()
