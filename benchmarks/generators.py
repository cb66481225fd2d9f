"""Fitting plus sampling five times a study: `scanpath` against SDV's CTGAN at its defaults."""

import time

import joblib
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.common import load_study, parse_arguments
from gaze_kedro.compute.worker import quietly
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.fitting import build_generator, fit_generator
from gaze_kedro.generators.sampling import sample_trials
from gaze_kedro.scanpaths.table import trials_of

SCANPATH = GeneratorSpec(name="scanpath", model="gaze_kedro.generators.scanpath.ScanpathGenerator")
CTGAN = GeneratorSpec(name="ctgan", model="sdv.single_table.CTGANSynthesizer")
DEFAULT_EPOCHS = 300
# Past this many rows the full run takes many minutes. A shorter one bounds the ratio from below.
MOST_ROWS_IN_FULL, SHORT_EPOCHS = 5000, 60


def processor_seconds(spec: GeneratorSpec, study: pd.DataFrame) -> float:
    start = time.process_time()
    sample_trials(fit_generator(spec, study, 0), 5 * len(trials_of(study)), 0)
    return time.process_time() - start


def main() -> None:
    arguments = parse_arguments(__doc__, ["greene2012", "borji2014", "taskvis"])
    for name in arguments.studies:
        study = load_study(arguments.data, name)
        epochs = DEFAULT_EPOCHS if len(study) <= MOST_ROWS_IN_FULL else SHORT_EPOCHS
        ctgan = CTGAN.model_copy(update={"settings": {"epochs": epochs}})
        with quietly(), threadpool_limits(1), joblib.parallel_config("sequential"):
            build_generator(ctgan)  # Imports are not timed.
            ours, theirs = (processor_seconds(spec, study) for spec in (SCANPATH, ctgan))
        print(
            f"{name}: scanpath {ours:.2f} s, CTGAN {theirs:.0f} s for {epochs} of its "
            f"{DEFAULT_EPOCHS} epochs, ratio {theirs / ours:.0f}"
        )


if __name__ == "__main__":
    main()
