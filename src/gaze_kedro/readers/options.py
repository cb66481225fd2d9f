"""The `study` parameters."""

import math
import pkgutil
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat

from gaze_kedro.common.errors import listing
from gaze_kedro.common.options import Options, UserPath, folder_name
from gaze_kedro.scanpaths.detection import DetectionOptions
from gaze_kedro.scanpaths.table import COVARIATE

AUTO = "auto"
TimeUnit = Literal["s", "ms", "us", "ns"]
PositionUnit = Literal["px", "normalised", "deg"]
Origin = Literal["top_left", "bottom_left", "centre"]
Kind = Literal["samples", "fixations"]


def published_names() -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).with_name("published"))])
    return [module.name for module in modules if not module.name.startswith("_")]


def _published(name: str) -> str:
    if name not in published_names():
        raise ValueError(f"choose from {listing(published_names())}")
    return name


PublishedName = Annotated[str, AfterValidator(_published)]


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError("give the start and then the end, as in [0, 2]")
    return span


class ColumnNames(Options):
    """A header for each role; `auto` looks for one, and null uses none.

    A score or an area is found only in this project's own tables, since each changes the analysis.
    """

    participant: str | None = AUTO
    session: str | None = AUTO
    block: str | None = AUTO
    trial: str | tuple[str, ...] | None = AUTO
    task: str | None = AUTO
    score: str | None = AUTO
    covariates: tuple[str, ...] = ()
    area: str | None = AUTO
    stimulus: str | None = AUTO
    time: str | None = AUTO
    onset: str | None = AUTO
    end: str | None = AUTO
    x: str = AUTO
    y: str = AUTO
    duration: str | None = AUTO
    pupil: str | None = AUTO
    eye: str | None = AUTO
    event: str | None = AUTO
    validity: str | None = AUTO
    confidence: str | None = AUTO

    def given(self) -> dict[str, tuple[str, ...]]:
        roles = dict(self, covariates=None) | {COVARIATE + name: name for name in self.covariates}
        named = ((role, name) for role, name in roles.items() if name and name != AUTO)
        return {role: (name,) if isinstance(name, str) else name for role, name in named}

    def switched_off(self) -> set[str]:
        return {role for role, name in self if name is None}


class Units(Options):
    """`time` is that of the clock, onsets and ends. By default the files decide."""

    time: TimeUnit | None = None
    duration: TimeUnit | None = None
    position: PositionUnit | None = None


class Screen(Options):
    width_px: PositiveFloat
    height_px: PositiveFloat
    width_cm: PositiveFloat | None = None
    distance_cm: PositiveFloat | None = None

    @property
    def pixels_per_degree(self) -> float | None:
        if self.width_cm is None or self.distance_cm is None:
            return None
        return self.width_px / self.width_cm * self.distance_cm * math.tan(math.radians(1))


class Exclusions(Options):
    participants: tuple[str, ...] = ()
    trials: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()


class Cleaning(Options):
    min_duration: PositiveFloat | None = None
    max_duration: PositiveFloat | None = None
    off_screen: bool = False
    unlabelled: bool = False
    seconds: Annotated[tuple[NonNegativeFloat, PositiveFloat], AfterValidator(_rising)] | None = (
        None
    )


class StudyOptions(Options):
    name: PublishedName | None = None
    path: UserPath | None = None
    files: str | None = None
    mirror: str | None = None
    columns: ColumnNames = ColumnNames()
    pattern: str | None = None
    design: UserPath | None = None
    areas: UserPath | None = None
    numbers_are_labels: bool = False
    trials_per_file: bool = False
    eye: Literal["left", "right"] | None = None
    decimal: Literal["point", "comma"] | None = None
    rows: Kind | None = None
    units: Units = Units()
    origin: Origin | None = None
    sampling_hz: PositiveFloat | None = None
    lost_values: Literal["auto"] | tuple[float, ...] | None = "auto"
    min_confidence: float = Field(default=0.6, ge=0, le=1)
    detection: DetectionOptions = DetectionOptions()
    screen: Screen | None = None
    stimuli: UserPath | None = None
    exclude: Exclusions = Exclusions()
    clean: Cleaning = Cleaning()
    window_seconds: PositiveFloat | None = None
    sample: Literal["scanpath", "trial_means"] = "scanpath"

    def fitting(self, has: Callable[[str], bool]) -> Self:
        """These options for one table, which `has` some columns."""
        return self

    @property
    def for_reading(self) -> Self:
        """Without what only later steps use. Readers ask only whether a detector is named."""
        later = {
            "detection": DetectionOptions(
                method="auto" if self.detection.method == "auto" else "ivt"
            ),
            "clean": Cleaning(unlabelled=self.clean.unlabelled),
            "window_seconds": None,
            "sample": "scanpath",
            "stimuli": None,
        }
        return self.model_copy(update=later)

    @property
    def folder(self) -> str:
        """The folder name that keeps this study's outputs apart from other studies'."""
        name = self.name or (folder_name(self.path) if self.path else "simulated")
        given = self.columns.given()
        label = [*given.get("score", given.get("task", ())), *filter(None, [self.design])]
        if label:
            # Analyses of different labels of one file are kept apart.
            words = re.sub(r"\W+", "-", Path(label[0]).stem)[:20]
            name += f"-{words}-{zlib.crc32(repr([label, 'score' in given]).encode()):08x}"[:-4]
        return name + ("-trial-means" if self.sample == "trial_means" else "")


class NewRecordingOptions(StudyOptions):
    """A saved decoder's way of reading. New files may lack the columns of its `optional` roles."""

    optional: frozenset[str] = frozenset()

    def fitting(self, has: Callable[[str], bool]) -> Self:
        given = self.columns.given()
        absent = [role for role in self.optional & given.keys() if not all(map(has, given[role]))]
        columns = self.columns.model_copy(update=dict.fromkeys(absent, AUTO))
        return self.model_copy(update={"columns": columns})
