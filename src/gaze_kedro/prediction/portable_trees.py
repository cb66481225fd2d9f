"""Trees that another version of scikit-learn saved, which this one cannot load.

Their node tables are plain arrays, so the archive is rewritten to load those alone.
"""

import io
import json
import zipfile
from importlib.metadata import version
from typing import Any

import numpy as np
from scipy.special import softmax

_SCHEMA = "schema.json"


def _leaves(nodes: np.ndarray, fields: tuple[str, ...], features: np.ndarray) -> np.ndarray:
    """Each row's leaf. `fields` name the nodes' children, feature and threshold."""
    left, right, feature, threshold = (nodes[name] for name in fields)
    at = np.zeros(len(features), int)
    for _ in nodes:
        if not len(rows := np.flatnonzero(left[at] > 0)):
            break
        node = at[rows]
        values = features[rows, feature[node]]
        missing = nodes["missing_go_to_left"][node]
        goes_left = np.where(np.isnan(values), missing, values <= threshold[node])
        at[rows] = np.where(goes_left, left[node], right[node])
    return at


class Forest:
    estimators_: list[dict[str, dict[str, np.ndarray]]]

    def predict_proba(self, features: Any) -> np.ndarray:
        rows, fields = (
            np.asarray(features, np.float32),
            ("left_child", "right_child", "feature", "threshold"),
        )
        trees = [each["tree_"] for each in self.estimators_]
        return np.mean([t["values"][_leaves(t["nodes"], fields, rows), 0] for t in trees], axis=0)

    def predict(self, features: Any) -> np.ndarray:
        """Decoders ask this of regressors only."""
        return self.predict_proba(features)[:, 0]


class Boosting:
    _predictors: list[list[dict[str, np.ndarray]]]
    _baseline_prediction: np.ndarray

    def predict_proba(self, features: Any) -> np.ndarray:
        logits = self.predict(features)
        return softmax(logits if logits.shape[1] > 1 else np.c_[0 * logits, logits], axis=1)

    def predict(self, features: Any) -> np.ndarray:
        rows, fields = (
            np.asarray(features, float),
            ("left", "right", "feature_idx", "num_threshold"),
        )
        steps = [
            [tree["nodes"]["value"][_leaves(tree["nodes"], fields, rows)] for tree in step]
            for step in self._predictors
        ]
        return self._baseline_prediction + np.sum(steps, axis=0).T


# By the start of a scikit-learn class's name: the attributes to keep, and the class to hold them.
_KEPT: dict[tuple[str, ...], tuple[set[str], type | None]] = {
    ("RandomForest", "ExtraTrees"): ({"estimators_", "classes_"}, Forest),
    ("HistGradientBoosting",): ({"_predictors", "_baseline_prediction"}, Boosting),
    ("DecisionTree", "ExtraTree"): ({"tree_"}, None),
    ("Tree",): ({"nodes", "values"}, None),
}


def with_portable_trees(content: bytes) -> bytes:
    """A skops archive, unchanged unless it holds such trees."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        schema = json.loads(archive.read(_SCHEMA))
        if (changed := _rewritten(schema, inside=False)) == schema:
            return content
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, json.dumps(changed) if name == _SCHEMA else archive.read(name))
    return buffer.getvalue()


def _rewritten(node: Any, inside: bool) -> Any:
    if isinstance(node, list):
        return [_rewritten(each, inside) for each in node]
    if not isinstance(node, dict):
        return node
    name = node.get("__class__", "") if str(node.get("__module__")).startswith("sklearn.") else ""
    kept, holder = next((v for start, v in _KEPT.items() if name.startswith(start)), (None, None))
    if not kept or not (inside or (holder and _is_of_another_version(node))):
        return {key: _rewritten(value, inside) for key, value in node.items()}
    state = node["content"]
    attributes = {k: _rewritten(v, True) for k, v in state["content"].items() if k in kept}
    key_types = state["key_types"] | {"content": state["key_types"]["content"][: len(attributes)]}
    state = state | {"content": attributes, "key_types": key_types}
    if holder is None:
        return state
    return node | {"__module__": __name__, "__class__": holder.__name__, "content": state}


def _is_of_another_version(estimator: dict[str, Any]) -> bool:
    state = estimator["content"]["content"]
    fitted = state.keys() & {"estimators_", "_predictors"}
    return bool(fitted) and json.loads(state["_sklearn_version"]["content"]) != version(
        "scikit-learn"
    )
