"""The decoding report of a study with long names, as a reader and a browser get it."""

import contextlib
import html
import re
import shutil
from urllib.parse import unquote

import pytest

from gaze_kedro.readers.stimuli import Stimuli
from gaze_kedro.reports.layout import WIDE, to_svg
from gaze_kedro.reports.scanpath_figures import example_scanpaths
from gaze_kedro.scanpaths.simulation import simulate_study
from gaze_kedro.shipped import write_project
from tests.support import Project

LONG = "_a_condition_with_a_name_far_longer_than_any_table_or_figure_has_room_for"
# A4 is 794 px wide, less a printer's margins.
SCREENS = {"laptop": (1280, "screen"), "phone": (360, "screen"), "A4": (700, "print")}
OVERFLOWING = """() => [...document.querySelectorAll("body, body *")]
    .filter(e => e.getBoundingClientRect().right > innerWidth + 1
        || e.scrollWidth > e.clientWidth + 1 && e.clientWidth)
    .map(e => e.outerHTML.slice(0, 80))"""
SHRUNK = "() => [...document.images].map(image => image.width / image.naturalWidth)"


@pytest.fixture(scope="module")
def decoded(tmp_path_factory):
    """Pupil size alone tells the labels apart, and is largest under the last."""
    write_project(folder := tmp_path_factory.mktemp("long") / "project")
    project, study = (
        Project(folder),
        simulate_study(0, participants=6, images=12, seconds=6, effect=0),
    )
    study["pupil"] += study["pupil"].std() * 2 * study["task"].rank(method="dense")
    names = {name: study[name] + LONG for name in ("task", "participant", "stimulus")}
    path = project.write(f"study{LONG}.csv", study.assign(**names).to_csv(index=False))
    with contextlib.chdir(folder):
        project.run(study={"path": str(path)}, synthesis={"ratios": []})
    return project


def test_one_page_links_to_everything_and_the_others_link_back(decoded):
    [front], page = decoded.versions("decoding.html"), decoded.page("decoding.html")
    links = [unquote(link) for link in re.findall(r'href="([^"]+)"', page)]
    files = {(front.parent / link).resolve() for link in links if not link.startswith("#")}
    assert all(file.is_file() for file in files)
    assert {"quality.html", "scores.csv", "decoder.skops", "run.json", "cues.svg"} <= {
        f.name for f in files
    }
    assert [link[1:] for link in links if link.startswith("#")] == re.findall(
        r'<h2 id="(.+?)"', page
    )
    assert re.search(r"20\d\d-\d\d-\d\d \d\d:\d\d UTC, gaze-kedro \d", page)
    [back] = re.findall(r'href="([^#"]+)"', decoded.page("quality.html"))
    assert (decoded.versions("quality.html")[0].parent / unquote(back)).resolve() == front


def test_it_speaks_of_what_ran_and_of_nothing_else(decoded):
    text = html.unescape(re.sub(r"<[^>]+>", " ", decoded.page("decoding.html")))
    assert "synthetic" not in text.lower()
    for fact in (
        "72 trials of 6 participant",
        "3 folds of whole participants",
        "trial length",
        "The files (tidy table) held fixations",
        "shuffles of",
    ):
        assert fact in text
    assert "[The files do not give the sampling rate" in text


def test_the_headline_is_shown_to_rely_on_the_planted_effect(decoded):
    reliance, cues = decoded.table("feature_importance.csv"), decoded.table("cues.csv")
    assert list(reliance.query("lost_low > 0")["family"]) == ["pupil size"]
    labels = sorted(set(decoded.table("out_of_fold.csv")["task"]))
    strongest = cues.iloc[0]
    assert strongest["feature"].startswith("pupil")
    assert strongest["answer"] == labels[-1 if strongest["r"] > 0 else 0]


@pytest.mark.parametrize("name", ["decoding.html", "quality.html"])
def test_nothing_overflows_or_shrinks_on_a_laptop_a_phone_or_paper(decoded, name):
    sync_api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_api.sync_playwright() as driver:
        offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = driver.chromium.launch(executable_path=chromium, args=offline)
        for screen, (width, media) in SCREENS.items():
            page = browser.new_page(viewport={"width": width, "height": 900})
            page.emulate_media(media=media)
            page.goto(decoded.versions(name)[0].as_uri())
            assert page.evaluate(OVERFLOWING) == [], screen
            assert min(page.evaluate(SHRUNK)) > 0.85, screen


def test_trials_of_thousands_of_fixations_make_a_small_figure():
    study = simulate_study(0, participants=1, images=4, seconds=900)
    assert len(to_svg(lambda figure: example_scanpaths(figure, study, Stimuli()), WIDE)) < 300_000
