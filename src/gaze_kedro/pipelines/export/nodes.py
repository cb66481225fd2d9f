import pandas as pd

from gaze_kedro.common.errors import InputError
from gaze_kedro.compute.jobs import run_jobs
from gaze_kedro.compute.options import ComputeOptions
from gaze_kedro.compute.worker import Job
from gaze_kedro.fidelity.sharing import blurred, measure_risks, measure_worth
from gaze_kedro.generators.base import GeneratorSpec
from gaze_kedro.generators.export import Export, ExportOptions, sample_study
from gaze_kedro.generators.fitting import fit_generator
from gaze_kedro.protocols.splits import check_labels
from gaze_kedro.reports.data_sheet import data_sheet
from gaze_kedro.reports.page import Report
from gaze_kedro.scanpaths.table import StudyInfo, trials_of, without, without_setup


def weigh_risk_against_worth(
    generator: GeneratorSpec,
    fixations: pd.DataFrame,
    options: ExportOptions,
    seed: int,
    compute: ComputeOptions,
) -> pd.DataFrame:
    """Stops the run if no blur brings the risk within the limit."""
    info, study = StudyInfo.of(fixations), without(without_setup(fixations), ["score"])
    check_labels(trials_of(fixations), info)
    risks = measure_risks(generator, study, options, seed, compute)
    tried = [blurred(generator, blur) for blur in risks["blur"]]
    worth = measure_worth(tried, study, options.trials, seed, compute)
    measured = {"generator": generator.name, "settings": _settings(generator, options)}
    return info.mark(risks.join(worth).assign(**measured))


def _settings(generator: GeneratorSpec, options: ExportOptions) -> str:
    return f"{generator.model_dump_json()} {options.model_dump_json(exclude={'format'})}"


def synthesise_study(
    trade_off: pd.DataFrame,
    generator: GeneratorSpec,
    fixations: pd.DataFrame,
    options: ExportOptions,
    seed: int,
    compute: ComputeOptions,
) -> tuple[Export, Report]:
    """Fitted on every real trial, so the result must never train a decoder tested on them."""
    if set(trade_off["settings"]) != {_settings(generator, options)}:
        raise InputError("The stored risk was measured for other settings. Run the whole export.")
    spec = blurred(generator, trade_off.loc[trade_off["chosen"], "blur"].item())
    given = {"spec": spec, "fixations": without_setup(fixations), "seed": seed}
    job = Job(fit_generator, given, (spec.module,))
    [fitted] = run_jobs([job], compute, f"Fitting {spec.label} on all trials")
    sheet = data_sheet(trade_off, spec, fixations, options)
    parts = sample_study(fitted, options.trials, StudyInfo.of(fixations), seed)
    return Export(parts, {"data_sheet.html": sheet.html.encode()}), sheet
