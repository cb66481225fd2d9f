"""An unchanged run does no work, and nothing that shapes a result can change unnoticed."""

import pytest
from PIL import Image

from gaze_kedro.compute.worker import Job


@pytest.fixture
def jobs_run(monkeypatch):
    ran, run = [], Job.run
    monkeypatch.setattr(Job, "run", lambda job: ran.append(job) or run(job))
    return ran


def test_only_what_changed_is_done_again(project, study, study_file, jobs_run, tmp_path):
    picture = tmp_path / "pictures" / f"{min(study['stimulus'])}.png"
    picture.parent.mkdir()

    def run(shade, decoders):
        Image.new("RGB", (1280, 960), shade).save(picture)
        jobs_run.clear()
        given = {"path": str(study_file), "stimuli": str(picture.parent)}
        project.run(study=given, synthesis={"ratios": []}, decoding={"decoders": decoders})
        return [
            job.arguments["spec"].name if "spec" in job.arguments else job.function.__name__
            for job in jobs_run
        ]

    run("teal", [])
    assert run("teal", []) == []
    assert len(project.versions("decoding.html")) == len(project.versions("decoder.skops")) == 2
    assert run("red", []) == ["decoding_report"]
    assert run("red", ["lightgbm"]) == ["lightgbm"] * 4 + ["decoding_report"]


def test_an_edited_recording_or_design_is_read_again(project, tmp_path):
    recording, design = tmp_path / "gaze.csv", tmp_path / "design.csv"
    for x, task in [(1, "look"), (2, "look"), (2, "read")]:
        recording.write_text(f"participant,trial,x,y\nA,1,{x},5\nA,1,7,9\n")
        design.write_text(f"participant,trial,task\nA,1,{task}\n")
        project.run("ingestion", study={"path": str(recording), "design": str(design)})
        assert list(project.table("fixations.parquet").loc[0, ["x", "task"]]) == [x, task]
