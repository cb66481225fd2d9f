"""The contract that the catalog checks whenever a fixation table is saved or loaded."""

import numpy as np
import pandas as pd
import pandera.pandas as pa

from gaze_kedro.scanpaths.table import LABELS, TRIAL, trial_starts

_finite = pa.Check(np.isfinite, error="must be finite")
_text = pa.Check(lambda column: column.dtype.name in ("object", "category"), error="must be text")
_contiguous = pa.Check(
    lambda table: not table.iloc[trial_starts(table)].duplicated(TRIAL).any(),
    error="each trial's rows must stand together",
)


_SCHEMA = pa.DataFrameSchema(
    {
        **{name: pa.Column(checks=_text) for name in TRIAL},
        **{name: pa.Column(checks=_text, required=False, nullable=True) for name in LABELS},
        "score": pa.Column(float, _finite, required=False, nullable=True),
        "x": pa.Column(float, _finite),
        "y": pa.Column(float, _finite),
        "onset": pa.Column(float, _finite, required=False, nullable=True),
        "duration": pa.Column(float, pa.Check.gt(0), required=False, nullable=True),
        "pupil": pa.Column(float, _finite, required=False, nullable=True),
    },
    checks=_contiguous,
    name="fixation table",
)


class _Validator:
    def validate(self, data: pd.DataFrame) -> pd.DataFrame:
        """Nothing is coerced, so pandera need not copy millions of rows to check them."""
        return _SCHEMA.validate(data, inplace=True)


FIXATION_TABLE = _Validator()
