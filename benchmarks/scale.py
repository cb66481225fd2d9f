"""A study, and ten times its trials, stimuli or fixations in a trial, through the pipelines.

The copies are the same trials with noise added, so only the cost means anything. The decoders are
the ensemble and LightGBM. CTGAN is off, since its number of steps is fixed, and `export` tries one
blur. The study is first cut to 30 fixations a trial.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import Cost, empty_folder, newest, pipeline
from benchmarks.common import load_study, parse_arguments
from gaze_kedro.scanpaths.table import TRIAL

COPIES, SHIFT_PX, FIXATIONS = 10, 8, 30
# Each takes the study, and the number of a copy.
GROWTHS: dict[str, Callable[[pd.DataFrame, int], pd.DataFrame]] = {
    "trials": lambda rows, n: rows.assign(participant=rows["participant"] + f"-{n}"),
    "stimuli": lambda rows, n: rows.assign(
        trial=rows["trial"] + f"-{n}", stimulus=rows["stimulus"] + f"-{n}"
    ),
    "fixations": lambda rows, n: rows,
}


def grown(study: pd.DataFrame, growth: str) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    rows = pd.concat(GROWTHS[growth](study, n) for n in range(COPIES))
    rows[["x", "y"]] += rng.normal(0, SHIFT_PX, (len(rows), 2))
    # With the same durations, they would be refused as duplicates.
    rows["duration"] *= rng.uniform(0.7, 1, len(rows))
    return rows.sort_values(TRIAL, kind="stable")


def costs_of(study: pd.DataFrame) -> dict[str, Cost]:
    with empty_folder() as folder:
        study.to_csv(folder / "study.csv", index=False)
        Path(folder, "conf/local").mkdir(parents=True)
        Path(folder, "conf/local/catalog.yml").write_text("ctgan.generator: {enabled: false}")
        given = "study.path=study.csv,decoding.decoders=[lightgbm],export.risk_limit=1"
        given += ",compute.cache=null"
        costs = {
            name: pipeline(folder, name, given) for name in ("ingestion", "decoding", "export")
        }
        given = f"predict.path=study.csv,predict.model={newest(folder, 'decoder.skops')}"
        costs["predict"] = pipeline(folder, "predict", given)
        largest = max(path.stat().st_size for path in folder.glob("data/**/*/*.html/*/*.html"))
    print(f"{len(study):,} fixations: the largest report is {largest / 1e6:.1f} MB", flush=True)
    return costs


def main() -> None:
    arguments = parse_arguments(__doc__, ["borji2014"], growths=list(GROWTHS))
    for name in arguments.studies:
        study = load_study(arguments.data, name)
        study = study.filter([*TRIAL, "task", "stimulus", "x", "y", "duration"])
        study = study.groupby(TRIAL).head(FIXATIONS)
        small = costs_of(study)
        for growth in arguments.growths:
            for step, large in costs_of(grown(study, growth)).items():
                time, memory = (
                    large.seconds / small[step].seconds,
                    large.gigabytes / small[step].gigabytes,
                )
                print(
                    f"{name}, ten times the {growth}, {step}: {large} against {small[step]}; "
                    f"{time:.1f} times the time and {memory:.1f} times the memory",
                    flush=True,
                )


if __name__ == "__main__":
    main()
