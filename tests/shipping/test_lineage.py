"""kedro-viz, in a real browser."""

import os
import shutil
import socket
import subprocess
import sys

import psutil
import pytest

from tests.support import wait_for

pytest.importorskip("kedro_viz")
sync_api = pytest.importorskip("playwright.sync_api")

PARTICIPANT = "Volunteer-Q7"


@pytest.fixture
def decoded(project, study, study_file):
    study.assign(participant=PARTICIPANT + study["participant"]).to_csv(study_file, index=False)
    project.write("conf/local/parameters.yml", f"study: {{path: '{study_file}'}}")
    project.run(synthesis={"ratios": []})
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


def test_a_newcomer_can_click_through_to_a_table_and_a_plot(page):
    expect = sync_api.expect
    expect.set_options(timeout=30_000)
    layers = ["raw", "model_input", "models", "synthetic", "model_output", "reporting"]
    expect(page.locator(".pipeline-layer-name")).to_have_text(layers, ignore_case=True)
    branches = page.locator(".pipeline-node--modularPipeline")
    names = ["scanpath", "ctgan", "gril", "bc", "bc_cgl", "agil", "gril_plus"]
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

    open_entry("scores")
    expect(page.locator(".pipeline-metadata table")).to_contain_text("random_forest")
    open_entry("decoding_report")
    plot = page.locator(".pipeline-metadata img").first
    expect(plot).to_be_visible()
    assert plot.evaluate("image => image.naturalWidth") > 0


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
