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
from gaze_kedro.pipelines.in_memory import RunInMemory
from gaze_kedro.runs.config import LayeredConfigLoader
from gaze_kedro.scoring.metrics import metric_for

PEOPLE = (2, 3, 4, 6, 10, 16, 24, 40)
# These traps set the labels themselves, or need everyone to do every task.
WITHIN_ONLY = ("stimulus", "stimulus_mostly", "order", "order_mostly", "sequence")
# With these, something still tells the tasks apart after the analysis: chance is not the truth.
NOT_AT_CHANCE = ("order", "order_mostly", "sequence", "screen", "rate", "loss", "copies", "age")


def verdict_of(
    study: pd.DataFrame, protocol: str = "new_participants", seed: int = 0, **decoding: Any
) -> dict[str, Any]:
    """What the decoding pipeline concludes, without its reports."""
    people = study["participant"].nunique()
    parameters = {
        "seed": seed,
        "protocol": protocol,
        "splits": {"folds": min(people, 5) if protocol != "within_participant" else 5},
        "decoding": {"decoders": [], **decoding},
        "compute": {"workers": 1, "cache": None},
    }
    run = RunInMemory(study, LayeredConfigLoader(None, "quick", parameters), {})
    return run["verdict"] | {"whole": run["scores"][metric_for(study).name].iloc[0]}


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


def score_recipes() -> Iterator[Recipe]:
    """Every trap again, and planted effects, with a score in place of the labels."""
    traps = [r for r in null_recipes() if r.seed < {"none": 6, "copies": 0}.get(r.twist, 2)]
    effects = [r for r in effect_recipes() if r.seed in (8, 9) and r.people >= 10]
    return (replace(recipe, as_score=True) for recipe in [*traps, *effects[:36]])


def people_recipes() -> Iterator[Recipe]:
    """One label each, and no effect but that of a named covariate."""
    for seed, people in product(range(16), (8, 12, 20, 30, 40)):
        yield Recipe("none", "between", people, (2, 6)[seed // 8], seed=seed)
    for seed, people, as_score in product(range(4), (12, 24, 40), (False, True)):
        for design in ("between", "trials"):
            yield Recipe("age", design, people, 6, seed=seed, as_score=as_score)


def run_one(recipe: Recipe, source: str, real: pd.DataFrame | None) -> dict[str, Any]:
    study = build(recipe, real)
    size = {"people": study["participant"].nunique(), "source": source}
    try:
        verdict = verdict_of(study, seed=recipe.seed)
    except InputError as error:
        verdict = {"verdict": "stopped", "sentence": str(error)}
    per_person = {
        f"person_{name}": value for name, value in (verdict.pop("people", None) or {}).items()
    }
    return asdict(recipe) | size | verdict | per_person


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


def summarise_people(rows: pd.DataFrame) -> None:
    """How often each interval per person covers chance."""
    rows = rows[~rows["twist"].isin(NOT_AT_CHANCE)]
    for name, chance in (("ci", rows["chance"]), ("auc", 0.5)):
        low, high = rows.reindex(columns=[f"person_{name}_low", f"person_{name}_high"]).T.to_numpy()
        covered = (low <= chance) & (chance <= high)
        print(f"Per person, {name}: {covered.sum()} of {pd.notna(low).sum()}")


def summarise_effects(rows: pd.DataFrame) -> None:
    lift = pd.cut(100 * (rows["whole"] - rows["chance"]), [-100, 10, 15, 20, 50, 100], right=False)
    found = (rows["verdict"] == "decodable").groupby(
        [rows["design"], rows["people"], lift], observed=True
    )
    print(found.agg(lambda each: f"{each.sum()}/{len(each)}").unstack())


def main() -> None:
    parts = {
        "labels": [*null_recipes(), *effect_recipes()],
        "scores": list(score_recipes()),
        "people": list(people_recipes()),
    }
    arguments = parse_arguments(__doc__, ["borji2014", "taskvis", "gazere"], parts=list(parts))
    real = {name: load_study(arguments.data, name) for name in arguments.studies}
    for part in arguments.parts:
        jobs = list(jobs_for(parts[part], real))
        rows = pd.DataFrame(run_jobs(jobs, ComputeOptions(cache="data/cache"), f"Judging {part}"))
        rows.to_csv(f"data/calibration_{part}.csv", index=False)
        planted = rows["twist"].isin(EFFECTS)
        summarise_nulls(rows[~planted])
        summarise_people(rows[~planted])
        if planted.any():
            summarise_effects(rows[planted])


if __name__ == "__main__":
    main()
