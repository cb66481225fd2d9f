"""17 observers, 20 pictures, four tasks."""

from functools import partial

from gaze_kedro.readers.published import PublishedStudy
from gaze_kedro.readers.published._yarbus import SOURCE, read_observer

_OBSERVERS = """
    Ya21-CAC Ya21-JMW Ya21-JNV Ya21-MXK Ya22-AMS Ya22-CPE Ya22-DGO Ya22-HRW Ya23-EXE
    Ya23-JWL Ya23-RMR Ya23-SFJ Ya23-TLW Ya24-CBG Ya24-JLK Ya24-LMK Ya24-MKW
""".split()
_CHECKSUMS = {"Ya23-RMR": "0534722d78cf5eb83ba8c211e9fe864387fd1390d47be1dfe3aff8e0c20586e7"}

STUDY = PublishedStudy(
    citation="Greene, Liu & Wolfe (2012). Vision Research 62. "
    "Task order inferred from Borji & Itti (2014), Table 1.",
    source=SOURCE,
    folder="Code",
    patterns=["*.mat"],
    checksums={f"{name}_rawfix.mat": _CHECKSUMS.get(name) for name in _OBSERVERS},
    read=partial(
        read_observer,
        study="greene2012",
        variable="eyeData",
        columns=["time", "x", "y", "pupil"],
        tasks=["memory", "decade", "people", "wealth"],
    ),
)
