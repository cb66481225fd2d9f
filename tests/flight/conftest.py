import shutil

import pytest

from gaze_kedro.flight.demonstrations.logs import read_logs
from gaze_kedro.flight.demonstrations.scripted import record_scripted_flights
from gaze_kedro.flight.learning.encoder import fetch_encoder
from gaze_kedro.flight.learning.frames import pack_frames
from gaze_kedro.flight.options import TrainingOptions
from tests.support import INLINE


@pytest.fixture(scope="session")
def scripted_folder(tmp_path_factory):
    return record_scripted_flights(4, 0, tmp_path_factory.mktemp("demonstrations"), INLINE)


@pytest.fixture
def recording(scripted_folder, tmp_path):
    """One flight that a test may damage."""
    return shutil.copytree(scripted_folder / "flight_000", tmp_path / "recordings" / "flight")


@pytest.fixture(scope="session")
def data(scripted_folder, tmp_path_factory):
    return pack_frames(read_logs(scripted_folder), 56, tmp_path_factory.mktemp("f"))


@pytest.fixture(scope="session")
def encoder(encoder_file):
    return fetch_encoder(TrainingOptions(), encoder_file)
