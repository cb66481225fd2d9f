"""Hashes of data and code, which decide whether a fit can be reused."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from pydantic import BaseModel

# Libraries that shape results without being imported under their distribution's name.
_INDIRECT_LIBRARIES = ("scikit-learn", "scipy", "torch", "ctgan", "rdt", "copulas", "pillow")
_LARGE_LIBRARIES = {"sdv", "sklearn", "lightgbm", "xgboost"}
_ROWS_AT_ONCE = 1_000_000


class DataHasher:
    """Hashes by value. Tables that many jobs share are hashed once."""

    def __init__(self) -> None:
        self._tables: dict[int, tuple[pd.DataFrame, str]] = {}

    def __call__(self, value: Any) -> str:
        if isinstance(value, pd.DataFrame):
            if id(value) not in self._tables:
                digest = hashlib.sha256(repr(list(value.columns)).encode())
                for start in range(0, len(value), _ROWS_AT_ONCE):
                    rows = value.iloc[start : start + _ROWS_AT_ONCE]
                    digest.update(pd.util.hash_pandas_object(rows, index=False).to_numpy())
                self._tables[id(value)] = value, digest.hexdigest()
            return self._tables[id(value)][1]
        if isinstance(value, BaseModel):
            return self(dict(value))
        if is_dataclass(value):
            return self(vars(value))
        if isinstance(value, dict):
            return self(sorted(value.items()))
        if isinstance(value, list | tuple):
            return joblib.hash(" ".join(map(self, value)))
        return str(joblib.hash(value))


def hash_files(paths: Iterable[str | Path]) -> dict[str, str | None]:
    """Each file's SHA-256; None for one that cannot be read, which its reader will explain."""
    hashes: dict[str, str | None] = {}
    for path in map(Path, paths):
        hashes[str(path)] = None
        with suppress(OSError), path.open("rb") as file:
            hashes[str(path)] = hashlib.file_digest(file, "sha256").hexdigest()
    return hashes


def code_fingerprint(modules: Iterable[str]) -> str:
    return DataHasher()(code_versions(modules))


def code_versions(modules: Iterable[str]) -> dict[str, str]:
    """Hash these modules' source and all they import; installed libraries count by version."""
    pending = list(modules)
    # An installed plug-in may be edited in place. Large libraries count by their version.
    own_packages = {name.partition(".")[0] for name in pending} - _LARGE_LIBRARIES
    parts = {name: _version(name) for name in _INDIRECT_LIBRARIES}
    seen: set[str] = set()
    while pending:
        name = pending.pop()
        package = name.partition(".")[0]
        if name in seen or package in sys.stdlib_module_names:
            continue
        seen.add(name)
        path = source_of(name)
        if path is None:
            continue
        if package not in own_packages and is_installed(path):
            parts[package] = _version(package)
            continue
        source = path.read_bytes()
        parts[name] = hashlib.sha256(source).hexdigest()
        if path.suffix == ".py":
            parent = name if path.stem == "__init__" else name.rpartition(".")[0]
            pending.extend(_imported_by(source, parent))
    return parts


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def source_of(module: str) -> Path | None:
    """Find a module's file without importing it or its parents."""
    package, *children = module.split(".")
    spec = None if package == "__main__" else find_spec(package)
    for child in children:
        if spec is None or spec.submodule_search_locations is None:
            return None
        spec = PathFinder.find_spec(child, list(spec.submodule_search_locations))
    return Path(spec.origin) if spec and spec.has_location and spec.origin else None


@cache
def _imported_by(source: bytes, parent: str) -> tuple[str, ...]:
    return tuple(_imports(source, parent))


def _imports(source: bytes, parent: str) -> Iterator[str]:
    for statement in ast.walk(ast.parse(source)):
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            module = resolve_name("." * statement.level + (statement.module or ""), parent)
            yield module
            yield from (f"{module}.{alias.name}" for alias in statement.names)


@cache
def _version(distribution: str) -> str:
    return next((found.version for found in metadata.distributions(name=distribution)), "")
