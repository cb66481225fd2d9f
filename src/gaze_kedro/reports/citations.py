"""The works behind the models that a run used."""

import re
from collections.abc import Iterable

# By a pattern in a model's name or import path.
_WORKS = {
    "random_forest": ("Breiman (2001)", "Random Forests"),
    "lightgbm": (
        "Ke et al. (2017)",
        "LightGBM: A Highly Efficient Gradient Boosting Decision Tree",
    ),
    "xgboost": ("Chen & Guestrin (2016)", "XGBoost: A Scalable Tree Boosting System"),
    "inception_time": (
        "Ismail Fawaz et al. (2020)",
        "InceptionTime: Finding AlexNet for Time Series Classification",
    ),
    "minirocket": ("Dempster, Schmidt & Webb (2021)", "MiniRocket"),
    "hidden_markov": (
        "Coutrot, Hsiao & Chan (2018)",
        "Scanpath modeling and classification with hidden Markov models",
    ),
    "CTGAN|CopulaGAN|TVAE": ("Xu et al. (2019)", "Modeling Tabular Data using Conditional GAN"),
    "mobilenetv3": ("Howard et al. (2019)", "Searching for MobileNetV3"),
    "Agil": ("Zhang et al. (2018)", "AGIL: Learning Attention from Human for Visuomotor Tasks"),
    "CoverageLoss": (
        "Saran et al. (2021)",
        "Efficiently Guiding Imitation Learning Agents with Human Gaze",
    ),
    "Gabril": ("Banayeeanzade et al. (2025)", "GABRIL"),
}


def works_behind(models: Iterable[str]) -> list[str]:
    used = " ".join(models)
    return [f"{who}, “{title}”" for name, (who, title) in _WORKS.items() if re.search(name, used)]
