"""A simulated study shaped like the paper's, for runs without recordings."""

import numpy as np
import pandas as pd

from gaze_kedro.compute.seeds import rng_for
from gaze_kedro.scanpaths.table import StudyInfo

TASKS = ("memory", "decade", "people", "wealth")
_SCREEN = np.array([1280.0, 960.0])
_OBJECTS_PER_IMAGE = 9
# Per task: log fixation duration, log odds of leaving an object, relative pupil size.
_TASK_HABITS = np.array(
    [[-0.1, 0.5, 0.02], [0.1, -0.5, 0.0], [0.1, 0.3, -0.01], [-0.1, -0.3, -0.01]]
)
_OBSERVER_SD = np.array([0.1, 0.3, 0.2])


def simulate_study(
    seed: int, participants: int = 16, images: int = 20, seconds: float = 20, effect: float = 1
) -> pd.DataFrame:
    """Every observer sees every image once, in four counterbalanced blocks of one task each.

    `effect` scales all that tells the tasks apart; at 0 nothing does.
    """
    rng = rng_for(seed, "simulated study")
    objects = rng.uniform(0.12, 0.88, (images, _OBJECTS_PER_IMAGE, 2)) * _SCREEN
    salience = rng.normal(0, 0.6, (images, 1, _OBJECTS_PER_IMAGE))
    interest = salience + effect * rng.normal(0, 0.3, (images, len(TASKS), _OBJECTS_PER_IMAGE))
    trials = []
    for observer in range(participants):
        habits, calibration_error = rng.normal(0, _OBSERVER_SD), rng.normal(0, 12, 2)
        for image in range(images):
            task = (observer + image * len(TASKS) // images) % len(TASKS)
            labels = {
                "participant": f"simulated-{observer + 1:02}",
                "trial": str(image + 1),
                "task": TASKS[task],
                "stimulus": f"image-{image + 1:02}",
            }
            scanpath = _scanpath(
                rng,
                objects[image] + calibration_error,
                interest[image, task] + rng.normal(0, 0.5, _OBJECTS_PER_IMAGE),
                habits + effect * _TASK_HABITS[task] + rng.normal(0, _OBSERVER_SD / 3),
                seconds,
            )
            trials.append(pd.DataFrame(labels | scanpath))
    info = StudyInfo("simulated", simulated=True, position_unit="px", pupil_unit="area")
    return info.attach(pd.concat(trials, ignore_index=True))


def _scanpath(
    rng: np.random.Generator,
    objects: np.ndarray,
    interest: np.ndarray,
    habits: np.ndarray,
    seconds: float,
) -> dict[str, np.ndarray]:
    log_duration, restlessness, log_pupil = habits
    duration = np.ceil(rng.lognormal(np.log(260) + log_duration, 0.45, int(seconds * 10) + 1))
    onset = np.cumsum(duration + 40) - duration - 40
    count = int((onset < seconds * 1000).sum())

    choices = rng.choice(len(objects), count, p=np.exp(interest) / np.exp(interest).sum())
    leaves = rng.logistic(size=count) < restlessness - 0.3
    current = choices[np.maximum.accumulate(np.where(leaves, np.arange(count), 0))]
    position = np.clip(objects[current] + rng.normal(0, 38, (count, 2)), 0, _SCREEN)
    position[0] = _SCREEN / 2 + rng.normal(0, 15, 2)
    pupil = 2500 * np.exp(log_pupil + np.cumsum(rng.normal(0, 0.012, count)))
    return {
        "onset": onset[:count],
        "x": position[:, 0].round(1),
        "y": position[:, 1].round(1),
        "duration": duration[:count],
        "pupil": pupil.round(),
    }
