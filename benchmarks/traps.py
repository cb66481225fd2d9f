"""Studies whose right verdict is known: gaze with new labels, and a trap or a planted effect."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.readers.targets import halves_of_scores
from gaze_kedro.scanpaths.segments import Segments, gaze_spread
from gaze_kedro.scanpaths.simulation import simulate_study
from gaze_kedro.scanpaths.table import StudyInfo, relabel, take_trials, trials_of
from gaze_kedro.scanpaths.timing import elapsed, viewing_times

_TASKS = np.array(list("ABCD"), object)
_MOST_FIXATIONS = 40


@dataclass(frozen=True)
class Recipe:
    """`design` is `trials`, `blocks` or `between`; `twist` names a trap or an effect."""

    twist: str = "none"
    design: str = "trials"
    people: int = 12
    trials: int = 16
    tasks: int = 2
    strength: float = 1
    seed: int = 0
    as_score: bool = field(default=False, repr=False)


def build(recipe: Recipe, real: pd.DataFrame | None = None) -> pd.DataFrame:
    """Simulated gaze, or part of the `real` study, with labels that say nothing about it."""
    rng = rng_for(recipe.seed, "trap", recipe)
    if real is None:
        study = simulate_study(int(rng.integers(2**31)), recipe.people, recipe.trials, 8, effect=0)
    else:
        study = _part_of(real, recipe, rng)
    info, study = StudyInfo.of(study), _in_random_order(study, rng)
    study = relabel(study, _TASKS[_assign(trials_of(study), recipe, rng)])
    study = TWISTS[recipe.twist](study, recipe, rng).reset_index(drop=True)
    return info.attach(_with_scores(study, recipe, rng) if recipe.as_score else study)


def _with_scores(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """The task's number, with noise per person and, unless that is all, per trial."""
    person, trial = pd.factorize(study["participant"])[0], Segments.of(study).trial
    score = study["task"].map("ABCD".index) + rng.normal(0, 0.25, person.max() + 1)[person]
    if recipe.design != "between":
        score += rng.normal(0, 0.25, trial.max() + 1)[trial]
    study = study.assign(score=score)
    return study.assign(task=halves_of_scores(study))


def _part_of(real: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    trials, keep = trials_of(real), True
    for name, count in (("participant", recipe.people), ("stimulus", recipe.trials)):
        keep &= trials[name].isin(rng.permutation(trials[name].unique())[:count])
    part = take_trials(real, keep & (trials["length"] > 4))
    return part[Segments.of(part).rank < _MOST_FIXATIONS].reset_index(drop=True)


def _in_random_order(study: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    trials = trials_of(study)
    number = pd.Series(rng.random(len(trials))).groupby(trials["participant"]).rank().astype(int)
    study = study.assign(number=np.repeat(number.to_numpy(), trials["length"]))
    study = study.sort_values(["participant", "number"], kind="stable", ignore_index=True)
    study["trial"] = study.pop("number").astype(str)
    if "onset" in study:
        study["onset"] -= study.groupby(["participant", "trial"])["onset"].transform("min")
    return study


def _assign(trials: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> np.ndarray:
    person = pd.factorize(trials["participant"])[0]
    group = rng.permutation(person.max() + 1)[person]
    if recipe.design == "between":
        return group % recipe.tasks
    if recipe.design == "blocks":
        return (group + (_progress(trials) * recipe.tasks).astype(int)) % recipe.tasks
    place = pd.Series(rng.random(len(trials))).groupby(person).rank().to_numpy(int)
    return (place + group) % recipe.tasks


def _progress(rows: pd.DataFrame) -> np.ndarray:
    number = rows["trial"].astype(int)
    return ((number - 0.5) / number.groupby(rows["participant"]).transform("max")).to_numpy()


def _with_tasks(study: pd.DataFrame, codes: np.ndarray, recipe: Recipe) -> pd.DataFrame:
    return study.assign(task=_TASKS[np.asarray(codes, int) % recipe.tasks])


def _slowed(study: pd.DataFrame, factor: np.ndarray) -> pd.DataFrame:
    """Longer fixations in a trial of the same length, so that length gives nothing away."""
    limit = 0.9 * viewing_times(study)[Segments.of(study).trial]
    slower = study.assign(onset=study["onset"] * factor, duration=study["duration"] * factor)
    left = 1000 * limit - slower["onset"]
    return slower.assign(duration=np.minimum(slower["duration"], left))[left > 0]


def _drifting(study: pd.DataFrame) -> pd.DataFrame:
    shift = _progress(study) * gaze_spread(study)
    return study.assign(x=study["x"] + shift, y=study["y"] + shift / 2)


def _stimulus(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """Each stimulus has one task, but for one trial."""
    stimulus = pd.factorize(study["stimulus"])[0]
    codes = rng.permutation(stimulus.max() + 1)[stimulus] + (Segments.of(study).trial == 0)
    return _with_tasks(study, codes, recipe)


def _stimulus_mostly(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    trials, stimulus = Segments.of(study), pd.factorize(study["stimulus"])[0]
    exception = (rng.random(trials.count) < 0.2)[trials.trial]
    return _with_tasks(study, rng.permutation(stimulus.max() + 1)[stimulus] + exception, recipe)


def _length(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    trials = Segments.of(study)
    share = np.where(study["task"] == "A", 5 / 8, 1)
    return study[
        (elapsed(study) <= share * viewing_times(study)[trials.trial]) | (trials.rank == 0)
    ]


def _order(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    return _drifting(_with_tasks(study, _progress(study) * recipe.tasks, recipe))


def _order_mostly(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    later = pd.factorize(study["participant"])[0] % 4 == 3
    return _drifting(_with_tasks(study, _progress(study) * recipe.tasks + later, recipe))


def _sequence(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """One random sequence of tasks for everyone, under a drift."""
    number = study["trial"].astype(int).to_numpy() - 1
    return _drifting(_with_tasks(study, rng.permutation(number.max() + 1)[number], recipe))


def _screen(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """Another screen, which no column gives away."""
    other = study["task"] == "A"
    return study.assign(
        x=study["x"] * np.where(other, 1.5, 1), y=study["y"] * np.where(other, 1.3, 1)
    )


def _rate(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """A slower tracker, which also loses part of each fixation."""
    tick = 1000 / 30
    slow = np.maximum(np.floor(study["duration"] / tick) - 1, 1) * tick
    return study.assign(duration=slow.where(study["task"] == "A", study["duration"]))


def _loss(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    trials = Segments.of(study)
    inner = (trials.rank > 0) & (trials.rank < trials.lengths[trials.trial] - 1)
    return study[~(inner & (rng.random(len(study)) < np.where(study["task"] == "A", 0.35, 0.03)))]


def _copies(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    copy = study.assign(participant=study["participant"] + " again").round({"x": 0, "y": 0})
    return pd.concat([study, copy])


def _personal(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """The task moves everyone's gaze, but each person's in a direction of their own."""
    session = study.groupby(["participant", "task"]).ngroup().to_numpy()
    shift = rng.normal(0, 0.3 * gaze_spread(study), (session.max() + 1, 2))[session]
    return study.assign(x=study["x"] + shift[:, 0], y=study["y"] + shift[:, 1])


def _age(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """Gaze reveals a named covariate that goes with the task, and nothing more."""
    keys = ["participant"] if recipe.design == "between" else ["participant", "trial"]
    unit = study.groupby(keys).ngroup().to_numpy()
    age = study["task"].map("ABCD".index).to_numpy() + rng.normal(0, 0.5, unit.max() + 1)[unit]
    centre, factor = study[["x", "y"]].median(), np.exp(0.25 * age)
    wider = {axis: centre[axis] + (study[axis] - centre[axis]) * factor for axis in "xy"}
    return study.assign(**wider, covariate_age=(40 + 10 * age).round(1).astype(str).astype(object))


def _slower(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    return _slowed(
        study, np.exp(0.2 * recipe.strength * study["task"].map("ABCD".index)).to_numpy()
    )


def _wider(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    factor = np.exp(0.2 * recipe.strength * study["task"].map("ABCD".index))
    centre = study[["x", "y"]].median()
    return study.assign(**{a: centre[a] + (study[a] - centre[a]) * factor for a in "xy"})


def _places(study: pd.DataFrame, recipe: Recipe, rng: np.random.Generator) -> pd.DataFrame:
    """Some fixations go to a place that only this task has in this picture."""
    cell = study.groupby(["stimulus", "task"]).ngroup().to_numpy()
    positions = study[["x", "y"]].to_numpy()
    places = rng.permutation(positions)[: cell.max() + 1][cell]
    places += rng.normal(0, 0.1 * gaze_spread(study), places.shape)
    drawn = rng.random(len(study)) < 0.15 * recipe.strength
    x, y = np.where(drawn[:, None], places, positions).T
    return study.assign(x=x, y=y)


Twist = Callable[[pd.DataFrame, Recipe, np.random.Generator], pd.DataFrame]
TRAPS: dict[str, Twist] = {
    "none": lambda study, recipe, rng: study,
    "stimulus": _stimulus,
    "stimulus_mostly": _stimulus_mostly,
    "length": _length,
    "order": _order,
    "order_mostly": _order_mostly,
    "sequence": _sequence,
    "screen": _screen,
    "rate": _rate,
    "loss": _loss,
    "copies": _copies,
    "personal": _personal,
}
EFFECTS: dict[str, Twist] = {"slower": _slower, "wider": _wider, "places": _places}
TWISTS = TRAPS | EFFECTS | {"age": _age}
