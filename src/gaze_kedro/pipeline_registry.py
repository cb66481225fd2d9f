"""The pipelines, with a branch for each generator and flight method in the configuration."""

import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines, settings
from kedro.pipeline import Pipeline
from kedro.utils import find_kedro_project

from gaze_kedro import pipelines as package
from gaze_kedro.pipelines.benchmark.pipeline import create_pipeline as create_benchmark
from gaze_kedro.pipelines.decoding.pipeline import create_pipeline as create_decoding
from gaze_kedro.pipelines.evaluation.pipeline import create_pipeline as create_evaluation
from gaze_kedro.pipelines.export.pipeline import create_pipeline as create_export
from gaze_kedro.pipelines.fly.pipeline import create_pipeline as create_fly
from gaze_kedro.pipelines.gril.pipeline import create_pipeline as create_gril
from gaze_kedro.pipelines.ingestion.pipeline import create_pipeline as create_ingestion
from gaze_kedro.pipelines.predict.pipeline import create_pipeline as create_predict
from gaze_kedro.pipelines.synthesis.pipeline import create_pipeline as create_synthesis
from gaze_kedro.runs.config import LayeredConfigLoader


class ProjectContext(KedroContext):
    """Hands its configuration to the registry. A hook could not: kedro-viz runs without them."""

    latest: ClassVar[LayeredConfigLoader | None] = None

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        config = ProjectContext.latest = given["config_loader"]
        # So that a catalog entry can name a module in the project's folder.
        if str(self.project_path) not in sys.path:
            sys.path.append(str(self.project_path))
        pipelines.configure(__name__)
        config.refuse_stray_parameters(set().union(*(each.inputs() for each in pipelines.values())))


def register_pipelines() -> dict[str, Pipeline]:
    project = find_kedro_project(Path.cwd()) or Path.cwd()
    config = ProjectContext.latest or LayeredConfigLoader(str(project / settings.CONF_SOURCE))
    exported, added = config.parameters.export.generator, config.generators_for_decoding
    generators = list(dict.fromkeys([*config.generators, exported]))

    ingestion = create_ingestion(as_means=config.parameters.study.sample == "trial_means")
    registered = {
        "ingestion": ingestion,
        "synthesis": ingestion + create_synthesis(added, generators),
        "evaluation": ingestion
        + create_synthesis(generators, generators)
        + create_evaluation(generators),
        "decoding": ingestion
        + create_synthesis(added, generators)
        + create_decoding(added, config.decoders),
        "predict": create_predict(),
        "export": ingestion + create_export(exported),
        "benchmark": create_benchmark(
            config.parameters.benchmark.sources(config.parameters.study.mirror),
            config.decoders_for_benchmark,
        ),
        "gril": create_gril(config.parameters.gril, config.plays_a_game),
        "fly": create_fly(config.parameters.gril, config.plays_a_game, config.methods),
    } | _own_pipelines(project)
    everything = registered["decoding"] + create_evaluation(added) + registered["gril"]
    # kedro-viz marks steps on the default pipeline only, so there it holds those that just ran.
    shown = [registered[n] for n in config.shown.get("pipelines") or [] if n in registered]
    ran = sum(shown, Pipeline([]))
    names = {node.name for node in ran.nodes}
    rest = Pipeline(node for node in everything.nodes if node.name not in names)
    return {"__default__": ran + rest, **registered}


def _own_pipelines(project: Path) -> dict[str, Pipeline]:
    """Those that `kedro pipeline create` made, in a clone or in a folder from `gaze-kedro init`."""
    folder = str(project / "gaze_kedro" / "pipelines")
    if Path(folder).is_dir() and folder not in package.__path__:
        package.__path__.append(folder)
    names = [found.name for found in pkgutil.iter_modules(package.__path__) if found.ispkg]
    modules = {name: import_module(f"{package.__name__}.{name}") for name in names}
    return {n: m.create_pipeline() for n, m in modules.items() if hasattr(m, "create_pipeline")}
