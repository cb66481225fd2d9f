"""Whether someone who holds a person's recordings can tell that a generator learned from them."""

import numpy as np
import pandas as pd

from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.seeds import derive_seed, rng_for
from gaze_kedro.compute.worker import Job
from gaze_kedro.fidelity.traces import traces
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.export import ExportOptions
from gaze_kedro.generators.fitting import fit_generator
from gaze_kedro.generators.sampling import sample_trials
from gaze_kedro.protocols.splits import group_folds
from gaze_kedro.scanpaths.table import take_trials, trials_of, without_setup
from gaze_kedro.scoring.people import area_under_roc

FEWEST_PEOPLE = 8
_HALVINGS, _HALVINGS_IF_SLOW = 10, 2
# The tests read at most about this many real trials, and this many synthetic fixations.
_TRIALS_TESTED, _MOST_FIXATIONS = 2000, 500_000


def halvings_for(spec: GeneratorSpec) -> int:
    return _HALVINGS_IF_SLOW if spec.is_slow else _HALVINGS


def membership_risk(
    spec: GeneratorSpec, fixations: pd.DataFrame, seed: int, compute: ComputeOptions
) -> dict[str, float | str]:
    """For an export of the default size. With too few people it cannot be measured."""
    if fixations["participant"].nunique() < FEWEST_PEOPLE:
        return {"membership_auc": np.nan}
    aucs = membership_aucs(spec, without_setup(fixations), ExportOptions().trials, seed, compute)
    return {"membership_auc": aucs.iloc[0], "strongest_test": aucs.index[0]}


def membership_aucs(
    spec: GeneratorSpec, fixations: pd.DataFrame, count: int, seed: int, compute: ComputeOptions
) -> pd.Series:
    """Each test's AUC for members against the others, from `count` synthetic trials.

    Each half of a halving is the members once, so that who is simply typical cancels out.
    """
    trials, jobs = trials_of(fixations), []
    count = min(count, round(_MOST_FIXATIONS / trials["length"].mean()))
    people, tasks = trials["participant"].to_numpy(), trials["task"].to_numpy()
    for halving in range(halvings_for(spec)):
        half = group_folds(people, tasks, 2, rng_for(seed, "halving", halving))
        for side in (0, 1):
            given = {"spec": spec.for_half(trials), "fixations": fixations, "members": half == side}
            given |= {"count": count, "seed": derive_seed(seed, "halving", halving, side)}
            jobs.append(Job(_tested, given, (spec.module,)))
    aucs = pd.DataFrame(run_jobs(jobs, compute, f"Measuring what {spec.label} gives away")).mean()
    # A generator that shuns its training data gives it away too.
    return np.maximum(aucs, 1 - aucs).sort_values(ascending=False)


def _tested(
    spec: GeneratorSpec, fixations: pd.DataFrame, members: np.ndarray, count: int, seed: int
) -> dict[str, float]:
    fitted = fit_generator(spec, take_trials(fixations, members), seed)
    synthetic = sample_trials(fitted, max(count, int(members.sum())), seed)
    people = trials_of(fixations)["participant"]
    turn = people.sample(frac=1, random_state=seed).pipe(lambda p: p.groupby(p).cumcount())
    tested = turn.sort_index().to_numpy() < max(_TRIALS_TESTED // people.nunique(), 1)
    scores = traces(take_trials(fixations, tested), synthetic, int(members.sum()))
    by_person = (
        pd.DataFrame(scores).assign(member=members[tested]).groupby(people[tested].array).mean()
    )
    member = by_person.pop("member")
    return {test: area_under_roc(member.to_numpy() > 0, by_person[test]) for test in by_person}
