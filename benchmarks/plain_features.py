"""Print the seconds that eyefeatures takes for its nearest set of features. See `speed`.

Its recurrence measures are left out: they compare all pairs of fixations, and ours do not.
"""

import sys
import time

import pandas as pd
from eyefeatures.features.extractor import Extractor
from eyefeatures.features.measures import GriddedDistributionEntropy
from eyefeatures.features.stats import FixationFeatures, SaccadeFeatures

STATISTICS = ["mean", "std", "median", "min", "max"]


def main() -> None:
    study = pd.read_parquet(sys.argv[1], columns=["participant", "trial", "x", "y", "duration"])
    study["onset"] = study.groupby(["participant", "trial"])["duration"].cumsum()
    saccades = dict.fromkeys(["length", "direction_angle", "rotation_angle"], STATISTICS)
    features = [
        FixationFeatures(features_stats={"duration": STATISTICS}),
        SaccadeFeatures(features_stats=saccades),
        GriddedDistributionEntropy(),
    ]
    columns = {"x": "x", "y": "y", "t": "onset", "duration": "duration"}
    extractor = Extractor(features, pk=["participant", "trial"], warn=False, **columns)
    start = time.perf_counter()
    extractor.fit_transform(study)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
