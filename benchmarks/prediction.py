"""What a saved ensemble does with held-out people's recordings, sound and spoiled."""

import numpy as np
import pandas as pd

from benchmarks.common import load_study, parse_arguments
from gaze_kedro.common.errors import InputError
from gaze_kedro.decoders.ensemble import Ensemble
from gaze_kedro.prediction.saved import SavedDecoder
from gaze_kedro.scanpaths.segments import Segments
from gaze_kedro.scanpaths.table import take_trials, trials_of
from gaze_kedro.scanpaths.timing import until


def spoiled(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    width, height = rows[["x", "y"]].quantile([0.001, 0.999]).sum()
    missing = np.random.default_rng(0).random(len(rows)) < 0.02
    return {
        "as recorded": rows,
        "2% of x missing": rows.assign(x=rows["x"].mask(missing)),
        "first 10 s": until(rows, 10),
        "first 2 s": until(rows, 2),
        "first three fixations": rows[Segments.of(rows).rank < 3],
        "axes swapped": rows.assign(x=rows["y"], y=rows["x"]),
        "mirrored": rows.assign(x=width - rows["x"]),
        "upside down": rows.assign(y=height - rows["y"]),
        "screen 10% smaller": rows.assign(x=0.9 * rows["x"], y=0.9 * rows["y"]),
        "screen 25% smaller": rows.assign(x=0.75 * rows["x"], y=0.75 * rows["y"]),
    }


def answered(decoder: SavedDecoder, batches: list[pd.DataFrame]) -> str:
    parts, total = [], sum(len(trials_of(batch)) for batch in batches)
    for batch in batches:
        try:
            parts.append(decoder.predict(batch).dropna(subset="predicted"))
        except InputError:
            continue
    if not sum(map(len, parts)):
        return "0% answered"
    rows = pd.concat(parts)
    right, sure = rows["predicted"] == rows["task"], rows.filter(regex="^p_").max(axis=1)
    return f"{len(rows) / total:.0%} answered, {right.mean():.0%} right, {sure.mean():.0%} sure"


def main() -> None:
    arguments = parse_arguments(__doc__, ["taskvis"])
    for name in arguments.studies:
        study = load_study(arguments.data, name)
        people = trials_of(study)["participant"]
        new = people.isin(people.unique()[1::4])
        train = take_trials(study, ~new)
        decoder = SavedDecoder.of("ensemble", Ensemble().fit(train), train)
        for change, rows in spoiled(take_trials(study, new)).items():
            alone = answered(decoder, [each for _, each in rows.groupby("participant")])
            print(f"{name}, {change}: {answered(decoder, [rows])}; a person at a time: {alone}")


if __name__ == "__main__":
    main()
