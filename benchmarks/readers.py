"""Reading speed on generated files: ASC against pymovements, and ten million tidy fixations."""

import resource
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pyarrow
from pyarrow import csv

from benchmarks.common import seconds
from gaze_kedro.api import read_fixations

ASC_BYTES, FOLDER_FILES, TIDY_ROWS = 200 * 10**6, 2, 10**7


def write_asc(path: Path) -> None:
    """Trials of 100 fixations at 1000 Hz, with every sample."""
    rng, clock = np.random.default_rng(0), 1_000_000
    with path.open("w") as file:
        file.write("** CONVERTED FROM generated.edf\nMSG\t1 DISPLAY_COORDS 0 0 1279 1023\n")
        while file.tell() < ASC_BYTES:
            file.write(f"MSG\t{clock} TRIALID {clock}\nMSG\t{clock} RECCFG CR 1000 2 1 R\n")
            file.write(f"START\t{clock} \tRIGHT\tSAMPLES\tEVENTS\nPUPIL\tAREA\n")
            for kind in ("EVENTS", "SAMPLES"):
                file.write(f"{kind}\tGAZE\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n")
            for x, y in rng.uniform(100, 900, (100, 2)).round(1):
                file.write(f"SFIX R   {clock}\n")
                file.writelines(
                    f"{t}\t  {x}\t  {y}\t 1000.0\t...\n" for t in range(clock, clock + 250)
                )
                file.write(f"EFIX R   {clock}\t{clock + 249}\t250\t  {x}\t  {y}\t   1000\n")
                clock += 250
            file.write(f"END\t{clock} \tSAMPLES\tEVENTS\tRES\t  35.00\t  35.00\n")


def write_tidy(path: Path) -> None:
    rng, row = np.random.default_rng(0), np.arange(TIDY_ROWS)
    trial = row // 100
    columns = {
        "participant": trial // 100,
        "trial": trial % 100,
        "task": trial % 4,
        "onset": row % 100 * 400,
    }
    columns |= {
        name: rng.uniform(100, 400, TIDY_ROWS).round(1) for name in ("x", "y", "duration", "pupil")
    }
    csv.write_csv(pyarrow.table(columns), path)


def with_pymovements(path: Path) -> None:
    from pymovements.gaze import from_asc

    warnings.simplefilter("ignore")
    from_asc(path, events=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tidy = Path(scratch, "fixations.csv")
        write_tidy(tidy)
        command = [
            sys.executable,
            "-m",
            "kedro",
            "run",
            "--pipelines=ingestion",
            f"--params=study.path={tidy}",
        ]
        elapsed = seconds(partial(subprocess.run, command, check=True, capture_output=True))
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
        print(f"{TIDY_ROWS:,} fixations ingested: {elapsed:.0f} s, {peak:.1f} GB")
        tidy.unlink()

        files = [Path(scratch, f"p{number}.asc") for number in range(FOLDER_FILES)]
        write_asc(files[0])
        for copy in files[1:]:
            copy.hardlink_to(files[0])
        import pymovements  # noqa: F401  (imports are not timed)

        ours, theirs = seconds(read_fixations, files[0]), seconds(with_pymovements, files[0])
        print(f"One ASC file: {ours:.1f} s, pymovements {theirs:.1f} s, ratio {theirs / ours:.1f}")
        ours = seconds(read_fixations, scratch)
        theirs = seconds(joblib.Parallel(2), map(joblib.delayed(with_pymovements), files))
        print(
            f"Folder: {ours:.1f} s, pymovements (2 cores) {theirs:.1f} s, ratio {theirs / ours:.1f}"
        )


if __name__ == "__main__":
    main()
