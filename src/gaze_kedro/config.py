"""Configuration in layers: base, then the chosen environment, then the user's local."""

from pathlib import Path
from typing import Any

from kedro.config import AbstractConfigLoader, MissingConfigException, OmegaConfigLoader
from kedro.utils import find_kedro_project
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from gaze_kedro.errors import InputError, listing
from gaze_kedro.options import folder_name
from gaze_kedro.parameters import Parameters, validated
from gaze_kedro.shipped import SHIPPED_CONF

GENERATOR = ".generator"


class LayeredConfigLoader(AbstractConfigLoader):
    """Kedro's own loader drops `conf/local` under `--env`; this one always applies it last.

    Parameters merge key by key. A catalog entry with a `type` replaces the one below it, and one
    without amends it. The catalog reads any parameter as `${runtime_params:name}`. A layer that
    the project lacks comes from the package.
    """

    def __init__(
        self, conf_source: str, env: str | None = None, runtime_params: dict[str, Any] | None = None
    ) -> None:
        super().__init__(conf_source, env, runtime_params)
        shipped = [path for path in SHIPPED_CONF.glob("*/") if path.name != "local"]
        folders = {
            path.name: path for path in sorted(shipped) + sorted(Path(conf_source).glob("*/"))
        }
        if env and env not in folders:
            raise InputError(f"There is no --env {env!r}. Choose from {listing(folders)}.")
        self._layers = [
            folders[name] for name in dict.fromkeys(["base", env, "local"]) if name in folders
        ]

        given: dict[str, Any] = {}
        for layer in [*self._read("parameters", {}), self.runtime_params]:
            given = _merge(given, layer)
        self.parameters = validated(Parameters, given, "parameter", f"--params or {conf_source}")
        values = self.parameters.model_dump(mode="json")
        if cache := self.parameters.compute.cache:
            project = find_kedro_project(Path.cwd()) or Path.cwd()
            values["compute"]["cache"] = str(project / Path(cache).expanduser())
        folders_of_outputs = {
            "study_folder": self.parameters.study.folder,
            "predict_folder": folder_name(self.parameters.predict.path or "."),
            "flight_folder": self.parameters.gril.demonstrations.folder,
        }
        self.update(
            parameters=values,
            catalog=self._catalog(values | folders_of_outputs),
            credentials={k: v for layer in self._read("credentials", {}) for k, v in layer.items()},
        )
        exported = self.parameters.export.generator
        if exported + GENERATOR not in self["catalog"]:
            raise InputError(
                f"export.generator is {exported!r}, and the catalog has no {exported}{GENERATOR}."
            )

    @property
    def generators(self) -> list[str]:
        """The names of the catalog's enabled generators."""
        return [
            name.removesuffix(GENERATOR)
            for name, entry in self["catalog"].items()
            if name.endswith(GENERATOR) and entry.get("enabled", True)
        ]

    def _catalog(self, values: dict[str, Any]) -> dict[str, Any]:
        catalog: dict[str, Any] = {}
        for layer in self._read("catalog", values):
            for name, entry in layer.items():
                catalog[name] = entry if "type" in entry else _merge(catalog.get(name, {}), entry)
        for name, entry in catalog.items():
            if "type" not in entry:
                raise InputError(f"The catalog entry {name} needs a `type`, or an entry to amend.")
            if name.endswith(GENERATOR):
                entry["name"] = name.removesuffix(GENERATOR)
        return catalog

    def _read(self, key: str, values: dict[str, Any]) -> list[dict[str, Any]]:
        layers = []
        for layer in self._layers:
            try:
                loader = OmegaConfigLoader(
                    str(layer.parent), layer.name, values, base_env=layer.name
                )
                layers.append(loader[key])
            except MissingConfigException:
                continue
            except (YAMLError, OmegaConfBaseException, ValueError) as error:
                raise InputError(f"{layer}, {key}: {error}") from error
        return layers


def _merge(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        both = isinstance(value, dict) and isinstance(below.get(key), dict)
        merged[key] = _merge(below[key], value) if both else value
    return merged
