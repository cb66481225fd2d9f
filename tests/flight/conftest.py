import shutil

import pytest

from gaze_kedro.flight.demonstrations.scripted import ScriptedFlights
from tests.support import INLINE


@pytest.fixture(scope="session")
def scripted_folder(tmp_path_factory):
    return ScriptedFlights(4, 0, INLINE).write(tmp_path_factory.mktemp("demonstrations"))


@pytest.fixture
def recording(scripted_folder, tmp_path):
    """One flight that a test may damage."""
    return shutil.copytree(scripted_folder / "flight_000", tmp_path / "recordings" / "flight")
