"""The benchmark's parameters, and how decoders compare across its studies."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import PositiveInt
from scipy import special

from gaze_kedro.common.errors import InputError
from gaze_kedro.common.options import Options, UserPath
from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.readers.options import PublishedName, StudyOptions, published_names
from gaze_kedro.scanpaths.table import StudyInfo, take_trials, trials_of

_NO_STUDIES = (".md", ".yml", ".json", ".html", ".pdf")


class BenchmarkOptions(Options):
    """Without `studies` or `decoders`, all are taken."""

    studies: tuple[PublishedName, ...] | None = None
    path: UserPath | None = None
    decoders: tuple[str, ...] | None = None
    most_trials: PositiveInt | None = None

    def sources(self, mirror: str | None) -> dict[str, StudyOptions]:
        """Each file or folder under `path` is a study, and replaces a published one of its name."""
        names = published_names() if self.studies is None else self.studies
        found = {name: StudyOptions(name=name, mirror=mirror) for name in names}
        if self.path and not Path(self.path).is_dir():
            raise InputError(f"benchmark.path is {self.path}, which is no folder.")
        own: dict[str, StudyOptions] = {}
        for path in sorted(Path(self.path).glob("[!.]*")) if self.path else ():
            name = re.sub(r"\W", "_", path.stem)
            if name in own:
                raise InputError(f"{path} and {own[name].path} have one name. Rename one.")
            if path.suffix.lower() not in _NO_STUDIES:
                as_published = path.is_dir() and name in published_names()
                own[name] = StudyOptions(name=name if as_published else None, path=str(path))
        return found | own


def at_most(fixations: pd.DataFrame, count: int | None, seed: int) -> pd.DataFrame:
    """Whole stimuli are dropped at random, or whole people where there are few stimuli."""
    trials = trials_of(fixations)
    if count is None or len(trials) <= count:
        return fixations
    sizes = {n: trials[n].nunique() for n in ("participant", "stimulus") if n in trials}
    units = pd.factorize(trials[max(sizes, key=sizes.__getitem__)], use_na_sentinel=False)[0]
    order = rng_for(seed, "benchmark").permutation(units.max() + 1)
    kept = order[np.cumsum(np.bincount(units)[order]) <= count]
    return StudyInfo.of(fixations).attach(take_trials(fixations, np.isin(units, kept)))


def standings(scores: pd.DataFrame) -> pd.DataFrame:
    """A row per decoder. `gain` is over the headline, with Student's interval across studies."""
    ranks = scores.groupby("study")["balanced_accuracy"].rank(ascending=False)
    rows = scores.assign(rank=ranks, better=scores["gain_low"] > 0, worse=scores["gain_high"] < 0)
    table = rows.groupby("decoder", sort=False).agg(
        studies=("study", "size"),
        balanced_accuracy=("balanced_accuracy", "mean"),
        mean_rank=("rank", "mean"),
        gain=("gain", "mean"),
        error=("gain", "sem"),
        clearly_better=("better", "sum"),
        clearly_worse=("worse", "sum"),
    )
    margin = special.stdtrit(table["studies"] - 1, 0.975) * table.pop("error")
    table = table.assign(gain_low=table["gain"] - margin, gain_high=table["gain"] + margin)
    return table.sort_values("mean_rank", kind="stable").reset_index()
