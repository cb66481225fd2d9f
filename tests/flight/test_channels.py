"""Streams described as each maker's LSL app describes its own."""

import numpy as np
import pytest

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.recorder.channels import gaze_channels

SCREEN, LOST = (1000, 800), [np.nan, np.nan]


def described(labels, **every):
    rest = "".join(f"<{key}>{value}</{key}>" for key, value in every.items())
    channels = "".join(f"<channel><label>{name}</label>{rest}</channel>" for name in labels.split())
    count = f"<channel_count>{len(labels.split())}</channel_count>"
    return f"<info><name>tracker</name>{count}<desc><channels>{channels}</channels></desc></info>"


TOBII = described("left_x left_y left_pupil right_x right_y right_pupil", unit="screencoords")
EYELINK = described("leftEyeX leftEyeY rightEyeX rightEyeY leftPupilArea rightPupilArea")
GAZEPOINT = described("CNT FPOGX FPOGY FPOGV", unit="percent")
PUPIL = described("confidence norm_pos_x norm_pos_y", coordinate_system="world")


@pytest.mark.parametrize(
    ("description", "chosen", "sample", "expected"),
    [
        (TOBII, None, [0.2, 0.5, 3, 0.4, 0.5, 3], [0.3, 0.5]),
        (TOBII, None, [*LOST, 0, 0.4, 0.5, 3], [0.4, 0.5]),
        (EYELINK, None, [-32768, -32768, 250, 400, 0, 900], [0.25, 0.5]),
        (EYELINK, None, [0, 0, 0, 0, 0, 0], LOST),
        (GAZEPOINT, None, [7, 0.3, 0.6, 1], [0.3, 0.6]),
        (GAZEPOINT, None, [7, 0.3, 0.6, 0], LOST),
        (described("x y", unit="pixels"), None, [2, 2], [0.002, 0.0025]),
        (PUPIL, (1, 2), [0.9, 0.3, 0.6], [0.3, 0.6]),
        (PUPIL, (1, 2), [0.1, 0.3, 0.6], LOST),
    ],
)
def test_gaze_is_read_by_label_and_unit(description, chosen, sample, expected):
    found = gaze_channels(description, chosen).on_screen(np.array([sample], float), SCREEN)
    np.testing.assert_allclose(found, [expected])


@pytest.mark.parametrize(
    ("description", "chosen", "cause"),
    [
        (PUPIL, None, "head-worn"),
        (described("x y", unit="degrees"), None, "in degrees"),
        (described("yaw pitch"), None, "labelled as gaze"),
        (GAZEPOINT, (3, 4), "4 channels"),
    ],
)
def test_what_is_no_gaze_on_the_screen_is_refused(description, chosen, cause):
    with pytest.raises(InputError, match=cause):
        gaze_channels(description, chosen)
