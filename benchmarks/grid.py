"""The paper's decoding grid, with nothing cached: the project's jobs against a plain script.

Three GANs at their least budgets, one amount and five decoders, on the first two of five folds.
Each side starts in a new process, so imports and worker start-up count.
"""

from collections.abc import Sequence
from itertools import islice

import pandas as pd

from benchmarks.common import in_new_process, load_study, parse_arguments, shipped_decoder
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.synthesis import SynthesisOptions, synthesise
from gaze_kedro.protocols.splits import Split, SplitOptions, iter_splits, make_folds
from gaze_kedro.reports.paper_grid import HEADINGS, PUBLISHED_KS
from gaze_kedro.runs.config import LayeredConfigLoader
from gaze_kedro.scoring.crossval import augmented_rounds, predict_rounds, real_rounds
from gaze_kedro.scoring.intervals import balanced_accuracy

FOLDS, RATIOS = 2, (2,)


def ours(splits: Sequence[Split], generators: Sequence[GeneratorSpec]) -> pd.DataFrame:
    compute, amounts = ComputeOptions(), SynthesisOptions(ratios=RATIOS)
    decoders = [shipped_decoder(name) for name in HEADINGS]
    parts = [predict_rounds(list(real_rounds(splits, 0, 0)), decoders, 0, compute, "Real")]
    for spec in generators:
        synthetic, _ = synthesise(spec, splits, amounts, 0, compute)
        rounds = list(augmented_rounds(splits, synthetic, amounts, 0, 0))
        parts.append(predict_rounds(rounds, decoders, 0, compute, spec.name))
    return pd.concat(parts, ignore_index=True)


def plain(splits: Sequence[Split], generators: Sequence[GeneratorSpec]) -> pd.DataFrame:
    from benchmarks.plain_grid import plain_grid

    return plain_grid(splits, generators, RATIOS)


def main() -> None:
    arguments = parse_arguments(__doc__, ["borji2014", "taskvis"])
    catalog = LayeredConfigLoader(None, "paper")["catalog"]
    keys = {"name", "model", "settings", "steps"}
    generators = [
        GeneratorSpec(**{k: v for k, v in catalog[f"{name}.generator"].items() if k in keys})
        for name in PUBLISHED_KS
    ]
    for name in arguments.studies:
        study = load_study(arguments.data, name)
        folds = make_folds(study, "new_participants", SplitOptions(), 0)
        splits = list(islice(iter_splits(study, folds), FOLDS))
        times = []
        for side in (ours, plain):
            seconds, predictions = in_new_process(side, splits, generators)
            times.append(seconds)
            accuracy = 100 * balanced_accuracy(predictions)
            print(
                f"{name}, {side.__name__}: {seconds:.0f} s, mean accuracy {accuracy:.1f}%",
                flush=True,
            )
        print(f"{name}: ratio {times[1] / times[0]:.2f}")


if __name__ == "__main__":
    main()
