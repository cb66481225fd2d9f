"""The pipelines, with a branch for each generator that the configuration enables."""

from pathlib import Path

from kedro.config import AbstractConfigLoader
from kedro.framework.project import pipelines, settings
from kedro.pipeline import Pipeline
from kedro.utils import find_kedro_project

from gaze_kedro.config import LayeredConfigLoader
from gaze_kedro.pipelines.decoding.pipeline import create_pipeline as create_decoding
from gaze_kedro.pipelines.evaluation.pipeline import create_pipeline as create_evaluation
from gaze_kedro.pipelines.export.pipeline import create_pipeline as create_export
from gaze_kedro.pipelines.gril.pipeline import create_pipeline as create_gril
from gaze_kedro.pipelines.ingestion.pipeline import create_pipeline as create_ingestion
from gaze_kedro.pipelines.predict.pipeline import create_pipeline as create_predict
from gaze_kedro.pipelines.synthesis.pipeline import create_pipeline as create_synthesis

_config: AbstractConfigLoader | None = None


def follow(config: AbstractConfigLoader) -> None:
    """Rebuild the pipelines for this run's configuration, which Kedro does not pass in."""
    global _config
    _config = config
    pipelines.configure(__name__)


def register_pipelines() -> dict[str, Pipeline]:
    config = _config
    if not isinstance(config, LayeredConfigLoader):
        project = find_kedro_project(Path.cwd()) or Path.cwd()
        config = LayeredConfigLoader(str(project / settings.CONF_SOURCE))
    generators = config.generators
    added = generators if config.parameters.synthesis.ratios else []

    ingestion = create_ingestion()
    registered = {
        "ingestion": ingestion,
        "synthesis": ingestion + create_synthesis(added),
        "evaluation": ingestion + create_synthesis(generators) + create_evaluation(generators),
        "decoding": ingestion + create_synthesis(added) + create_decoding(added),
        "predict": create_predict(),
        "export": ingestion + create_export(config.parameters.export.generator),
        "gril": create_gril(config.parameters.gril),
    }
    everything = registered["decoding"] + create_evaluation(added) + registered["gril"]
    return {"__default__": everything, **registered}
