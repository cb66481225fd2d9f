import pytest


@pytest.fixture
def saved(tmp_path):
    def save(content, name="study.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
