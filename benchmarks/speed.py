"""The verdict, the ensemble and the features against their alternatives, and the runs' times.

Nothing is cached. The features' alternative conflicts with our pins, so it runs in an environment
of its own: set EYEFEATURES_PYTHON to a Python that has eyefeatures and pyarrow.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, permutation_test_score

from benchmarks.commands import empty_folder, pipeline
from benchmarks.common import load_study, parse_arguments, seconds, shipped_decoder
from gaze_kedro.api import TrialFeatures, decode
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.generators.scanpath import ScanpathGenerator
from gaze_kedro.protocols.splits import SplitOptions, iter_splits, make_folds
from gaze_kedro.scanpaths.table import trials_of
from gaze_kedro.scoring.crossval import predict_rounds, real_rounds

SHUFFLES, SHUFFLES_TIMED = 999, 10


def verdict(study: pd.DataFrame) -> str:
    """Each of the forest's shuffles costs the same, so a few are timed and the rest inferred."""
    trials, features = trials_of(study), TrialFeatures().fit_transform(study)

    def plain(shuffles: int) -> None:
        forest, people = RandomForestClassifier(300), trials["participant"]
        given = {"cv": GroupKFold(5), "n_permutations": shuffles, "n_jobs": -1}
        permutation_test_score(forest, features, trials["task"], groups=people, **given)

    start = time.perf_counter()
    decode(study, decoding={"decoders": []})
    ours = time.perf_counter() - start
    plain(2)  # Starts its workers.
    few, more = seconds(plain, 2), seconds(plain, 2 + SHUFFLES_TIMED)
    theirs = few + (more - few) * (SHUFFLES - 2) / SHUFFLES_TIMED
    return f"{ours:.1f} s against {theirs:.0f} s, ratio {theirs / ours:.0f}"


def folds(study: pd.DataFrame) -> str:
    plan = make_folds(study, "new_participants", SplitOptions(), 0)
    rounds = list(real_rounds(iter_splits(study, plan), 0, 0))
    ours, theirs = (
        min(seconds(predict_rounds, rounds, [spec], 0, ComputeOptions(), None) for _ in range(2))
        for spec in map(shipped_decoder, ("ensemble", "random_forest"))
    )
    return f"{ours:.1f} s against {theirs:.1f} s, ratio {theirs / ours:.2f}"


def features(study: pd.DataFrame) -> str:
    if not (python := os.environ.get("EYEFEATURES_PYTHON")):
        return "not timed, since EYEFEATURES_PYTHON is not set"
    ours = min(seconds(TrialFeatures(fill=False).fit_transform, study) for _ in range(2))
    with empty_folder() as folder:
        study.to_parquet(table := folder / "study.parquet")
        script = Path(__file__).with_name("plain_features.py")
        theirs = float(subprocess.check_output([python, script, table]).split()[-1])
    return f"{ours:.2f} s against {theirs:.1f} s, ratio {theirs / ours:.0f}"


def long_trials(study: pd.DataFrame) -> str:
    """The same 50,000 rows, cut into trials of three lengths, through the `scanpath` generator."""
    rows, times = study[["x", "y", "duration"]].iloc[np.arange(50_000) % len(study)], []
    for length in (50, 500, 5000):
        trial = np.arange(len(rows)) // length
        table = rows.assign(participant=(trial % 5).astype(str), trial=trial.astype(str), task="a")
        generator = ScanpathGenerator()
        taken = seconds(generator.fit, table.reset_index(drop=True), 0)
        taken += seconds(generator.sample, {"a": 5 * (trial[-1] + 1)}, 0)
        times.append(f"{taken:.1f} s at {length}")
    return ", ".join(times)


def quick(study: pd.DataFrame) -> str:
    with empty_folder() as folder:
        study.to_parquet(folder / "study.parquet")
        return str(pipeline(folder, "decoding", "study.path=study.parquet", "--env=quick"))


def default_run() -> str:
    command = [sys.executable, "-m", "gaze_kedro", "--pipelines=decoding"]
    with empty_folder() as folder:
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as run:
            [printed] = [time.perf_counter() for line in run.stdout if line.startswith("Verdict:")]
        if run.returncode:
            raise RuntimeError("The default run failed.")
        return (
            f"the verdict {printed - start:.1f} s, everything {time.perf_counter() - start:.0f} s"
        )


def main() -> None:
    parts = {part.__name__: part for part in (verdict, folds, features, long_trials, quick)}
    arguments = parse_arguments(__doc__, ["borji2014", "taskvis"], parts=[*parts, "default_run"])
    chosen = [part for part in arguments.parts if part in parts]
    for name in arguments.studies if chosen else ():
        study = load_study(arguments.data, name)
        for part in chosen:
            print(f"{part}, {name}: {parts[part](study)}", flush=True)
    if "default_run" in arguments.parts:
        print(f"default_run: {default_run()}")


if __name__ == "__main__":
    main()
