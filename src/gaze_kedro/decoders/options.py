"""The `decoding` parameters, and the decoder that each name stands for."""

from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from gaze_kedro.common.options import Options, UserPath

DecoderName = Literal[
    "ensemble", "random_forest", "lightgbm", "xgboost", "hist_gradient_boosting", "inception_time"
]

_CLASSES = {
    "ensemble": "ensemble.Ensemble",
    "random_forest": "trees.RandomForest",
    "lightgbm": "trees.LightGBM",
    "xgboost": "trees.XGBoost",
    "hist_gradient_boosting": "trees.HistGradientBoosting",
    "inception_time": "inception_time.InceptionTime",
}


class DecoderSpec(Options):
    name: str
    module: str
    class_name: str
    settings: dict[str, Any]


class InceptionOptions(Options):
    networks: PositiveInt = 1
    epochs: PositiveInt = 12
    max_steps: int = Field(default=800, ge=10)
    window: PositiveInt = 32
    filters: PositiveInt = 24
    depth: PositiveInt = 3


class PredictOptions(Options):
    path: UserPath | None = None
    model: UserPath | None = None
    design: UserPath | None = None
    abstain: bool = True


class DecodingOptions(Options):
    decoders: tuple[DecoderName, ...] = ()
    headline: DecoderName = "ensemble"
    features: Literal["scanpath", "means"] = "scanpath"
    forest_trees: PositiveInt = 300
    boosting_rounds: PositiveInt = 100
    inception_time: InceptionOptions = InceptionOptions()
    resamples: int = Field(default=2000, ge=100)
    permutations: NonNegativeInt = 999
    refits: PositiveInt = 39

    @property
    def has_stand_in(self) -> bool:
        """Whether the headline can answer for hundreds of shuffles at the cost of one fit."""
        return self.headline == "ensemble"

    @property
    def shuffle_count(self) -> int:
        return self.permutations if self.has_stand_in else min(self.permutations, self.refits)

    def specs(self) -> list[DecoderSpec]:
        """The headline decoder always runs, and comes first."""
        return [self.spec(name) for name in dict.fromkeys([self.headline, *self.decoders])]

    def spec(self, name: str) -> DecoderSpec:
        module, class_name = _CLASSES[name].split(".")
        settings: dict[str, Any] = {}
        if module == "trees":
            trees = self.forest_trees if name == "random_forest" else self.boosting_rounds
            settings = {"trees": trees, "feature_set": self.features}
        elif name == "inception_time":
            settings = self.inception_time.model_dump()
        return DecoderSpec(
            name=name, module=f"{__package__}.{module}", class_name=class_name, settings=settings
        )
