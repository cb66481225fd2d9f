"""The docs' commands and snippets, on the budgets of `--env test`."""

import re
import shlex
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from kedro.framework.project import configure_project

from gaze_kedro import api, cli
from gaze_kedro.fidelity import membership
from gaze_kedro.runs.config import LayeredConfigLoader
from gaze_kedro.scanpaths.simulation import simulate_study
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BUDGETS = yaml.safe_load((ROOT / "conf/test/parameters.yml").read_text())


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def runs(page):
    lines = (line for block in blocks(page, "bash") for line in block.splitlines())
    found = (re.match(r"(?:kedro run|gaze-kedro) (--.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def execute(arguments):
    configure_project("gaze_kedro")
    cli.run.main(arguments, standalone_mode=False)


@pytest.fixture
def small(project, monkeypatch):
    project.write("conf/local/parameters_budgets.yml", yaml.safe_dump(BUDGETS))
    project.write("conf/local/catalog.yml", "ctgan.generator: {enabled: false}")
    budgets = {name: BUDGETS[name] for name in ("compute", "splits", "decoding")}
    decode = api.decode
    monkeypatch.setattr(api, "decode", lambda *data, **given: decode(*data, **budgets | given))
    return project


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere_and_every_command_is_valid(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    for arguments in runs(page):
        given = cli.run.make_context("run", arguments).params
        LayeredConfigLoader(None, given["env"], given["params"]).refuse_stray_parameters([])


def test_the_tutorial_ends_with_a_methods_paragraph(small, study, capsys):
    columns = {
        "task": "condition",
        "stimulus": "picture",
        "x": "CURRENT_FIX_X",
        "y": "CURRENT_FIX_Y",
    }
    columns |= {"onset": "CURRENT_FIX_START", "duration": "CURRENT_FIX_DURATION"}
    export = study[list(columns)].rename(columns=columns)
    export["RECORDING_SESSION_LABEL"] = study["participant"].str.replace("simulated-", "P")
    export["TRIAL_INDEX"] = study["trial"]
    small.write("report.txt", export.to_csv(sep="\t", index=False))
    read, decode = runs("docs/tutorial.md")
    execute(read)
    small.write("conf/local/parameters.yml", *blocks("docs/tutorial.md", "yaml"))
    execute(decode)
    assert "60 trials of 5 participant" in small.page("decoding.html")
    exec(*blocks("docs/tutorial.md", "python"))
    assert "The files (EyeLink Data Viewer) held fixations" in capsys.readouterr().out


def test_the_readmes_commands_run(small, shared_data, tmp_path, monkeypatch):
    """Flight, which needs a download, is left to the flight tests."""
    monkeypatch.setattr(membership, "_HALVINGS", 2)
    people = simulate_study(0, participants=20, images=4, seconds=6)
    small.write("recordings/study.csv", people.to_csv(index=False))
    shutil.copytree(shared_data / "borji2014", tmp_path / "served/Data/fix")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirror = f"study: {{mirror: 'http://127.0.0.1:{server.server_port}'}}\n"
        small.write("conf/local/parameters.yml", mirror)
        small.write("conf/local/catalog_more.yml", "scanpath.generator: {enabled: false}")
        try:
            for arguments in runs("README.md"):
                if "--params" in arguments:
                    execute(arguments)
        finally:
            server.shutdown()
    assert len(small.versions("decoding.html")) == 2
    assert small.versions("synthetic_study.csv")


def test_the_python_snippets_run(small, study):
    for page in ("README.md", "docs/api.md"):
        for snippet in blocks(page, "python"):
            exec(snippet, {"frame": study.rename(columns={"task": "goal"})})
    assert "bayes" in (small.folder / "decoding.html").read_text("utf-8")
