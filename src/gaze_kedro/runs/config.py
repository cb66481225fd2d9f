"""Configuration in layers: base, then the chosen environment, then the user's local."""

import re
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kedro.config import AbstractConfigLoader, MissingConfigException, OmegaConfigLoader
from kedro.utils import find_kedro_project
from omegaconf.errors import OmegaConfBaseException
from pydantic_core import to_jsonable_python
from yaml import YAMLError

from gaze_kedro.common.errors import InputError, listing
from gaze_kedro.common.options import folder_name, suggestion, validated
from gaze_kedro.runs.lineage import run_to_show
from gaze_kedro.runs.parameters import Parameters, looks_misplaced
from gaze_kedro.shipped import SHIPPED_CONF, refuse_old_copy

# That one is between Kedro and OmegaConf.
warnings.filterwarnings("ignore", "register_new_resolver")

GENERATOR, DECODER, METHOD, SCENE = ".generator", ".decoder", ".method", ".scene"


class LayeredConfigLoader(AbstractConfigLoader):
    """Kedro's own loader drops `conf/local` under `--env`; this one always applies it last.

    Each layer is the package's folder, then the project's. Parameters and globals merge key by
    key. A catalog entry with a `type` replaces the one below it, and one without amends it. The
    catalog reads any parameter as `${runtime_params:name}`.
    Without a `conf_source`, only the package is read.
    """

    def __init__(
        self,
        conf_source: str | None,
        env: str | None = None,
        runtime_params: dict[str, Any] | None = None,
    ) -> None:
        self.project = find_kedro_project(Path.cwd()) or Path.cwd()
        self.shown = run_to_show(self.project)
        runtime_params = _merge(self.shown.get("runtime_params", {}), runtime_params or {})
        super().__init__(conf_source or "the call", env or self.shown.get("env"), runtime_params)
        self._layers = _layers(conf_source, self.env)
        self["globals"] = _merge(*self._read("globals", {}))

        given = _merge(
            *self._read("parameters", to_jsonable_python(runtime_params, fallback=repr)),
            runtime_params,
        )
        if isinstance(compute := given.get("compute"), dict) and compute.get("cache"):
            compute["cache"] = str(self.project / Path(str(compute["cache"])).expanduser())
        self.parameters = validated(
            Parameters,
            given,
            "parameter",
            f"--params or {conf_source}" if conf_source else "the call",
        )
        folders = {
            "study_folder": self.parameters.study.folder,
            "predict_folder": folder_name(self.parameters.predict.path or "."),
            "flight_folder": self.parameters.gril.demonstrations.folder,
            "fly_folder": f"fly-{folder_name(self.parameters.fly.policy or '.')}",
        }
        self.update(
            parameters=dict(self.parameters),
            catalog=self._catalog(self.parameters.model_dump(mode="json", fallback=repr) | folders),
            credentials={k: v for layer in self._read("credentials", {}) for k, v in layer.items()},
        )
        self._require("export.generator", [self.parameters.export.generator], GENERATOR)
        self._require("synthesis.curve_decoders", self.parameters.synthesis.curve_decoders, DECODER)
        gril = self.parameters.gril
        self._require("gril.methods", gril.trained, METHOD)
        self._require("gril.flights.scenes", gril.flights.scenes, SCENE)
        if gril.baseline not in (None, *gril.methods):
            raise InputError(f"gril.baseline is {gril.baseline!r}. Add it to gril.methods.")

    @property
    def methods(self) -> list[str]:
        return self._enabled(METHOD)

    @property
    def plays_a_game(self) -> bool:
        return self["catalog"]["simulator"]["type"].endswith("GymnasiumDataset")

    @property
    def generators(self) -> list[str]:
        """The names of the catalog's enabled generators."""
        return self._enabled(GENERATOR)

    @property
    def generators_for_decoding(self) -> list[str]:
        """Generators draw trials per label, so a score has none."""
        scored = "score" in self.parameters.study.columns.given()
        return self.generators if self.parameters.synthesis.ratios and not scored else []

    @property
    def decoders(self) -> list[str]:
        """The headline, the chosen ones, and every entry of the user's own."""
        options, enabled = self.parameters.decoding, self._enabled(DECODER)
        self._require("decoding.headline", [options.headline], DECODER)
        self._require("decoding.decoders", options.decoders, DECODER)
        own = [name for name in enabled if name + DECODER not in self._built_in]
        chosen = [name for name in options.decoders if name in enabled]
        return list(dict.fromkeys([options.headline, *chosen, *own]))

    @property
    def decoders_for_benchmark(self) -> list[str]:
        chosen, headline = self.parameters.benchmark.decoders, self.parameters.decoding.headline
        self._require("benchmark.decoders", chosen or (), DECODER)
        return list(
            dict.fromkeys([headline, *(self._enabled(DECODER) if chosen is None else chosen)])
        )

    def _enabled(self, kind: str) -> list[str]:
        entries = self["catalog"].items()
        return [e["name"] for name, e in entries if name.endswith(kind) and e.get("enabled", True)]

    def _require(self, parameter: str, names: Collection[str], kind: str) -> None:
        known = [name.removesuffix(kind) for name in self["catalog"] if name.endswith(kind)]
        for name in sorted(set(names) - set(known)):
            raise InputError(
                f"{parameter} names {name!r}, and the catalog has no {name}{kind}. "
                + suggestion(name, known)
            )

    def refuse_stray_parameters(self, node_inputs: Collection[str]) -> None:
        """One that nothing reads is a slip, unless a file defines it and it is unlike ours."""
        if not (own := self.parameters.model_extra):
            return
        files = [file for layer in self._layers for file in layer.rglob("*.y*ml")]
        text = "\n".join(file.read_text("utf-8") for file in files)
        read = re.findall(r"params:\s*([\w-]+)", " ".join([*node_inputs, text]))
        defined = _merge(*self._read("parameters", {})) if own.keys() - read else {}
        for name in own.keys() - read:
            if name not in defined or looks_misplaced(name):
                advice = suggestion(name, list(Parameters.model_fields))
                where = f"--params or {self.conf_source}"
                raise InputError(f"There is no parameter {name}. {advice} Correct it in {where}.")

    def _catalog(self, values: dict[str, Any]) -> dict[str, Any]:
        catalog: dict[str, Any] = {}
        layers = self._read("catalog", values)
        self._built_in = set(layers[0])
        for layer in layers:
            for name, entry in layer.items():
                catalog[name] = entry if "type" in entry else _merge(catalog.get(name, {}), entry)
        for name, entry in catalog.items():
            if "type" not in entry:
                raise InputError(f"The catalog entry {name} needs a `type`, or an entry to amend.")
            if name.endswith((GENERATOR, DECODER, METHOD, SCENE)):
                entry["name"] = name.rpartition(".")[0]
        return catalog

    def _read(self, key: str, values: dict[str, Any]) -> list[dict[str, Any]]:
        layers = []
        for layer in self._layers:
            try:
                loader = OmegaConfigLoader(
                    str(layer.parent), layer.name, _as_text(values), base_env=layer.name
                )
                if key != "globals":
                    loader["globals"] = self["globals"]
                layers.append(loader[key])
            except MissingConfigException:
                continue
            except (YAMLError, OmegaConfBaseException, ValueError, TypeError) as error:
                raise InputError(f"{layer}, {key}: {error}") from error
        return layers


def _layers(conf_source: str | None, env: str | None) -> list[Path]:
    folders = sorted(path for path in SHIPPED_CONF.resolve().glob("*/") if path.name != "local")
    if conf_source:
        if (own := Path(conf_source).resolve()).is_file() or "://" in conf_source:
            raise InputError(
                f"--conf-source is {conf_source}, and must be a folder on this machine."
            )
        refuse_old_copy(own)
        folders = list(dict.fromkeys([*folders, *sorted(own.glob("*/"))]))
    if env and env not in (names := dict.fromkeys(path.name for path in folders)):
        raise InputError(f"There is no --env {env!r}. Choose from {listing(names)}.")
    order = dict.fromkeys(["base", env, "local"])
    return [path for name in order for path in folders if path.name == name]


def _as_text(value: Any) -> Any:
    """A path may hold ${, which OmegaConf would otherwise resolve."""
    if isinstance(value, dict):
        return {key: _as_text(inner) for key, inner in value.items()}
    return value.replace("${", r"\${") if isinstance(value, str) else value


def _merge(*layers: dict[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in (item for layer in layers for item in layer.items()):
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merge(merged[key], value) if both else value
    return merged
