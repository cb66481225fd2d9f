"""What `scanpath` trials add to each decoder, for new people, on ten studies."""

import pandas as pd

from benchmarks.common import TEN_STUDIES, cut_to, load_study, parse_arguments
from gaze_kedro.pipelines.in_memory import RunInMemory
from gaze_kedro.runs.config import LayeredConfigLoader

DECODERS = "inception_time random_forest lightgbm xgboost hist_gradient_boosting".split()


def gains(fixations: pd.DataFrame, decoders: list[str], workers: int) -> pd.DataFrame:
    decoding = {"decoders": decoders, "people_curve": [], "permutations": 0}
    config = LayeredConfigLoader(
        None, None, {"decoding": decoding, "compute": {"workers": workers}}
    )
    config["catalog"]["ctgan.generator"]["enabled"] = False
    scores = RunInMemory(fixations, config, {})["scores"]
    return scores[scores["generator"] == "scanpath"]


if __name__ == "__main__":
    arguments = parse_arguments(__doc__, TEN_STUDIES, decoders=DECODERS)
    shown, tables = ["decoder", "gain", "gain_low", "gain_high", "synthetic_weight"], []
    for name in arguments.studies:
        study = cut_to(load_study(arguments.data, name))
        tables.append(gains(study, arguments.decoders, arguments.workers))
        print(name, tables[-1][[*shown, "balanced_accuracy"]].round(3).to_string(), flush=True)
    every = pd.concat(tables).eval("better = gain_low > 0").eval("worse = gain_high < 0")
    print(every.groupby("decoder").agg({"gain": "mean", "better": "sum", "worse": "sum"}))
