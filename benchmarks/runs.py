"""Every pipeline from an empty folder, then unchanged again, from the command line and Python."""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.commands import empty_folder, newest, pipeline, python
from gaze_kedro.shipped import SHIPPED_CONF


def first_and_again(folder: Path, name: str, parameters: dict[str, object], label: str) -> None:
    given = ",".join(f"{k}={v}" for k, v in pd.json_normalize(parameters).iloc[0].items())
    first, again = (pipeline(folder, name, given) for _ in range(2))
    script = f"from gaze_kedro.project import run; run({name!r}, **{parameters!r})"
    print(
        f"{name}, {label}: {first}; again {again.seconds:.1f} s, "
        f"or {again.seconds / first.seconds:.0%}; "
        f"again from Python {python(folder, '-c', script).seconds:.1f} s",
        flush=True,
    )


def study_pipelines(folder: Path, study: dict[str, str], label: str) -> None:
    """The later ones reuse the generators that `decoding` fitted."""
    for name in ("ingestion", "decoding", "evaluation", "export"):
        first_and_again(folder, name, {"study": study}, label)
    new = {"path": newest(folder, "fixations.parquet"), "model": newest(folder, "decoder.skops")}
    first_and_again(folder, "predict", {"predict": {k: str(v) for k, v in new.items()}}, label)
    for name in ("scores.csv", "fidelity.csv"):
        print(
            pd.read_csv(newest(folder, name)).dropna(axis=1, how="all").round(3).to_csv(index=False)
        )


def first_answers(folder: Path) -> None:
    (folder / "bad.csv").write_text("a,b\n1,2\n")
    print("kedro registry list:", python(SHIPPED_CONF.parent, "-m", "kedro", "registry", "list"))
    print("A bad parameter:", pipeline(folder, "decoding", "sed=1", fails=True))
    print("A bad file:", pipeline(folder, "decoding", "study.path=bad.csv", fails=True))
    print("--env quick:", pipeline(folder, "decoding", "seed=0", "--env=quick"), flush=True)


def main() -> None:
    parts = ["start", "simulated", "borji2014", "taskvis", "gril"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with borji2014/ and taskvis/")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    for part in arguments.only:
        study = {"path": str(arguments.data.resolve() / part)}
        with empty_folder() as folder:
            if part == "start":
                first_answers(folder)
            elif part in ("simulated", "gril"):
                first_and_again(
                    folder, "gril" if part == "gril" else "decoding", {"seed": 0}, "simulated"
                )
            else:
                study_pipelines(folder, study | ({} if part == "taskvis" else {"name": part}), part)


if __name__ == "__main__":
    main()
