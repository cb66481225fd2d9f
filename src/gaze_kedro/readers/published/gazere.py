"""24 people each read twelve short texts, and rate whether each answers a question."""

from pathlib import Path

import pandas as pd

from gaze_kedro.readers.published import PublishedStudy, on_github
from gaze_kedro.readers.reading import Reading

_TEXTS = """
    q075-1_i q076-1_r q085-2_i q088-1_t q094-2_t q097-2_t
    q103-1_i q116-1_r q118-1_r q122-2_i q128-1_r q134-3_t
""".split()
# The files' names give each reader's order, here as letters into the texts.
_ORDERS = """
    A01:hbfedakjclig A03:klbcjedfgiah A04:ahfjelcbkdig A06:bighalekjdfc A07:bkiacfeldhgj
    A08:aghcldbejkif A09:bkhjgelfidac A10:afhbdjilkecg A11:filhcgdjaekb A12:faigbjlkhecd
    A13:ikjghdbcfale B01:lhdcfbiajkeg B02:aldjhfeigckb B03:gijbalkfhdce B04:ejkcbafdghil
    B05:gjihebdklafc B06:lghfibajeckd B07:akelgfibjhcd B08:ldhieafgkbcj B09:ilcefhkbadjg
    B10:bdajgikfchle B11:aldjfghieckb B12:fieacbgjldhk B13:gijfecbalkhd
""".split()
_RATINGS, _SCREEN_HEIGHT = "User_Rating", 1440


def _read(path: Path) -> Reading | str:
    if path.name == _RATINGS:
        return "the reader's ratings, which are the labels"
    number, _, text, _ = path.stem.split("_")
    rating = path.with_name(_RATINGS).read_text().split()[int(number)]
    table = pd.read_csv(path, sep="|")
    rows = pd.DataFrame(
        {
            "time": 1000 * table["timestamp"],
            "x": table["gaze_x"],
            "y": _SCREEN_HEIGHT - table["gaze_y"],
            "fixation": table["fixation_id"].fillna(-1),
        }
    )
    task = {"True": "relevant", "False": "irrelevant"}[rating]
    rows = rows.assign(participant=path.parents[1].name, trial=number, task=task, stimulus=text)
    return Reading.stated(path, "gazere", rows, "samples", "px", "top_left")


def _files(reader: str, order: str) -> list[str]:
    trials = (f"{n}_g-rel_{_TEXTS[ord(letter) - ord('a')]}.csv" for n, letter in enumerate(order))
    return [f"{reader}/g-rel/{name}" for name in (*trials, _RATINGS)]


STUDY = PublishedStudy(
    citation="Barz, Bhatti & Sonntag (2022), doi:10.3389/fcomp.2021.808507. GPL-3.0.",
    source=on_github(
        "DFKI-Interactive-Machine-Learning/gazeRE-dataset",
        "9af27c6ed771fd8ac5619d020f688d70cd446d26",
    ),
    folder="data",
    patterns=["g-rel/*_g-rel_*.csv", f"g-rel/{_RATINGS}"],
    read=_read,
    checksums={name: None for each in _ORDERS for name in _files(*each.split(":"))},
    digest="26a0862a1a37813180c4551f6962bdc9f2cc9eaaae858312809b6b4d4b5bf483",
)
