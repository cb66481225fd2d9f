"""The default export's risk, fidelity and utility on ten studies."""

from benchmarks.common import TEN_STUDIES, cut_to, load_study, parse_arguments
from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.fidelity.sharing import blurred, measure_risks, measure_worth
from gaze_kedro.generators.base import POPULATION, GeneratorSpec
from gaze_kedro.generators.export import ExportOptions
from gaze_kedro.scanpaths.table import without_setup

if __name__ == "__main__":
    arguments = parse_arguments(__doc__, TEN_STUDIES)
    spec, options = GeneratorSpec(name="population", model=POPULATION), ExportOptions()
    compute = ComputeOptions(workers=arguments.workers)
    for name in arguments.studies:
        study = without_setup(cut_to(load_study(arguments.data, name)))
        print(f"{name}, {study['participant'].nunique()} people", flush=True)
        try:
            risks = measure_risks(spec, study, options, 0, compute)
        except InputError as error:
            print(error)
            continue
        chosen = blurred(spec, risks["blur"][risks["chosen"]].item())
        worth = measure_worth([chosen], study, options.trials, 0, compute)
        shown = ["saccade_ks", "balanced_accuracy", "real_accuracy", "chance", "margin_kept"]
        print(risks.round(3).to_string(), worth[shown].round(3).to_string(), sep="\n", flush=True)
