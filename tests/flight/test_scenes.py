import numpy as np
import pytest

from benchmarks import fairness
from gaze_kedro.common.errors import InputError
from gaze_kedro.datasets import SceneDataset
from gaze_kedro.flight.simulator import ForestSimulator
from gaze_kedro.flight.world.recipes import BUILT_IN, SceneSpec
from gaze_kedro.flight.world.scenes import build_scene
from gaze_kedro.runs.config import LayeredConfigLoader


def shipped(name):
    keys = LayeredConfigLoader(None)["catalog"][f"{name}.scene"]
    return SceneDataset(**{k: v for k, v in keys.items() if k != "type"}).load().recipes()


def test_the_test_forests_have_not_changed_and_share_no_layout_with_the_others():
    forests = shipped("test")
    assert sum(build_scene(f).centres.sum() for f in forests) == pytest.approx(-3258.141, abs=1e-3)
    others = [*shipped("development"), *shipped("seen"), *shipped("unseen")]
    assert len({forest.seed for forest in forests + others}) == 20 + 12 + 2
    assert others[-2:] == list(BUILT_IN.values())


def test_each_forest_of_a_family_shifts_one_thing():
    def changed(forest):
        plain = BUILT_IN["seen"]
        return {key for key in ("look", "counts", "truck_speed") if forest[key] != plain[key]}

    found = {forest.shift: changed(forest) for forest in shipped("test")}
    assert found == {
        "layout": set(),
        **{key: {"look"} for key in ["light", "fog"]},
        **{key: {"counts"} for key in ["shapes", "decoys"]},
        "speed": {"truck_speed"},
    }


@pytest.mark.parametrize("index", range(6))
def test_the_scripted_pilot_catches_the_truck_under_every_shift(index):
    assert fairness.outcomes(shipped("test")[index], fairness.scripted, True, 6)["completed"] == 1


def test_fog_takes_more_contrast_from_what_is_far():
    def contrast(**look):
        [forest] = SceneSpec(name="mine", look=look, counts={"tree": 0}).recipes()
        frame = ForestSimulator(forest).reset(seed=0)[0]
        return np.array(
            [
                np.abs(frame[rows] - np.array([199, 204, 212])).mean()
                for rows in (np.s_[113:117], np.s_[-10:])
            ]
        )

    far, near = contrast(fog=15) / contrast()
    assert far < near - 0.2


def test_an_open_field_is_a_scene_and_an_overfull_one_is_refused():
    [field] = SceneSpec(name="field", counts={"tree": 0, "boulder": 0}).recipes()
    assert len(build_scene(field).starts["test"]) == 10
    with pytest.raises(InputError, match=r"thicket has no room.*Lower `counts`"):
        build_scene(*SceneSpec(name="thicket", counts={"boulder": 1000}).recipes())
    with pytest.raises(InputError, match=r"counts.trees. Did you mean 'tree'"):
        SceneDataset(name="mine", counts={"trees": 9})
