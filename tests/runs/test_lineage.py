"""kedro-viz, in a real browser."""

import os
import shutil
import socket
import subprocess
import sys
from urllib.parse import urljoin

import psutil
import pytest

from gaze_kedro.runs.config import LayeredConfigLoader
from gaze_kedro.runs.viz_command import VIZ_COMMAND_HOOKS
from tests.support import wait_for

load_data = pytest.importorskip("kedro_viz.integrations.kedro.data_loader").load_data
sync_api = pytest.importorskip("playwright.sync_api")

PARTICIPANT = "Volunteer-Q7"


@pytest.fixture
def decoded(project, study, study_file):
    study.assign(participant=PARTICIPANT + study["participant"]).to_csv(study_file, index=False)
    project.run(study={"path": str(study_file)}, synthesis={"ratios": []})
    return project


@pytest.fixture
def page(decoded):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    # kedro-viz refuses the high ports that the system hands out.
    address = "127.0.0.1", 20_000 + os.getpid() % 10_000
    command = ["viz", "run", "--no-browser", f"--host={address[0]}", f"--port={address[1]}"]
    server = psutil.Popen([sys.executable, "-m", "kedro", *command], stdout=subprocess.DEVNULL)

    def listening():
        assert server.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(address) == 0

    try:
        wait_for(listening)
        with sync_api.sync_playwright() as driver:
            offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
            browser = driver.chromium.launch(executable_path=chromium, args=offline)
            page = browser.new_page(viewport={"width": 1500, "height": 950})
            page.goto(f"http://{address[0]}:{address[1]}")
            yield page
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()
        server.wait()


def test_a_newcomer_can_click_through_the_latest_run(page):
    expect = sync_api.expect
    expect.set_options(timeout=30_000)
    layers = ["raw", "intermediate", "model_input", "models", "model_output", "reporting"]
    expect(page.locator(".pipeline-layer-name")).to_have_text(layers, ignore_case=True)
    branches = page.locator(".pipeline-node--modularPipeline")
    names = ["gril", "bc"]
    expect(branches).to_have_count(len(names))
    assert sorted(branches.all_text_contents()) == sorted(names)

    page.locator(".pipeline-list .dropdown__label").click()
    offered = set(page.locator(".pipeline-list .menu-option").all_text_contents())
    assert offered >= {"ingestion", "synthesis", "evaluation", "decoding", "gril"}
    page.locator(".pipeline-list .menu-option", has_text="decoding").click()

    def open_entry(name):
        page.locator(".pipeline-node--data").filter(
            has=page.get_by_text(name, exact=True)
        ).dispatch_event("click")

    panel = page.locator(".pipeline-metadata")
    for name, first in [("fixations", PARTICIPANT), ("scores", "random_forest")]:
        open_entry(name)
        expect(panel.locator("td").first).to_contain_text(first)
    open_entry("verdict")
    expect(panel).to_contain_text("verdict: decodable")
    open_entry("decoding_report")
    plot = page.locator(".pipeline-metadata img").first
    expect(plot).to_be_visible()
    assert plot.evaluate("image => image.naturalWidth") > 0
    page.wait_for_function(
        "[...document.querySelectorAll('.pipeline-metadata img, .pipeline-metadata p[style]')]"
        ".every(each => each.getBoundingClientRect().right <= innerWidth)"
    )

    page.goto(urljoin(page.url, "/workflow"))
    steps = page.locator(".pipeline-node--task")
    for name in ("read_recordings", "plan_folds", "score_decoders", "write_decoding_report"):
        expect(steps.filter(has_text=name)).to_contain_text("success")
    expect(steps.filter(has_text="train_policies")).to_contain_text("Skipped")


def test_an_env_shows_its_branches_on_the_latest_runs_study(project, study_file, monkeypatch):
    project.run("ingestion", study={"path": str(study_file)})
    assert LayeredConfigLoader("conf").parameters.study.path is None
    monkeypatch.setattr(os, "environ", os.environ.copy())
    VIZ_COMMAND_HOOKS.before_command_run(["viz", "run"])
    catalog, pipelines, _ = load_data(project.folder, "paper", package_name="gaze_kedro")
    assert "gretel_ctgan.generator" in pipelines["decoding"].inputs()
    assert "gabril.policies" in pipelines["__default__"].datasets()
    assert catalog.load("files_read")["file"].item() == str(study_file)


def test_the_static_site_holds_recordings_only_on_request(decoded):
    def site_holds_recordings(*options):
        build = decoded.command("viz", "build", *options)
        assert (decoded.folder / "build/index.html").exists(), build.stdout
        files = [
            path.read_bytes() for path in decoded.folder.glob("build/api/**/*") if path.is_file()
        ]
        return [
            any(sign.encode() in file for file in files) for sign in (PARTICIPANT, "data:image")
        ]

    assert site_holds_recordings() == [False, False]
    assert site_holds_recordings("--include-previews") == [True, True]
