"""Ridge regression whose inner folds share one Gram matrix."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import sposv

SYNTHETIC, UNSCORED = -1, -2
_LEAST_PENALTY = 1e-4


@dataclass(frozen=True)
class Labels:
    """`folds` has a row per way of splitting: each trial's inner fold, `UNSCORED` or `SYNTHETIC`.

    For a score, `codes` are its standardised values, and count as one task.
    """

    codes: np.ndarray
    folds: np.ndarray
    task_count: int

    def subset(self, trials: np.ndarray) -> Labels:
        return Labels(self.codes[trials], self.folds[:, trials], self.task_count)

    def rounds(self) -> list[tuple[int, np.ndarray, np.ndarray]]:
        """Each way, with the trials to learn from and to score.

        Synthetic trials take no part: their generator saw every fold.
        """
        rounds = [
            (way, np.flatnonzero((of != fold) & (of != SYNTHETIC)), np.flatnonzero(of == fold))
            for way, of in enumerate(self.folds)
            for fold in np.unique(of[of >= 0])
        ]
        return [(way, train, test) for way, train, test in rounds if len(train)]


def task_targets(codes: np.ndarray, task_count: int) -> np.ndarray:
    """Task indicators, built so that how often a task occurs says nothing. Trials come first.

    In a counterbalanced design those counts would give away a held-out participant's tasks.
    """
    if codes.dtype.kind == "f":
        return (codes - codes.mean(axis=0))[..., None].astype(np.float32)
    targets = np.eye(task_count, dtype=np.float32)[codes]
    shares = targets.mean(axis=0)
    return (targets - shares) / task_scales(shares, len(codes))


def task_scales(shares: np.ndarray, trials: int) -> np.ndarray:
    return np.sqrt(np.maximum(shares, 1 / trials))


class Solver:
    """Least squares on any subset of the rows, with a penalty relative to their own variance."""

    def __init__(self, rows: np.ndarray, penalty: float) -> None:
        """Centres `rows` in place: a large study's maps take most of a worker's memory."""
        self.centre = rows.mean(axis=0)
        rows -= self.centre
        self._rows, self._wide = rows, rows.shape[1] > len(rows)
        self._gram = rows @ rows.T if self._wide else rows.T @ rows
        self._penalty = penalty * np.trace(self._gram) / len(self._gram) + _LEAST_PENALTY

    def coefficients(self, targets: np.ndarray) -> np.ndarray:
        """From all rows, which apply to new rows less `centre`."""
        if self._wide:
            return self._rows.T @ self._solve(self._gram.copy(), targets)
        return self._solve(self._gram.copy(), self._rows.T @ targets)

    def influence(self, new: np.ndarray) -> list[np.ndarray]:
        """Matrices whose product with any targets gives the scores of `new` rows."""
        centred = (new - self.centre).T
        if self._wide:
            return [self._solve(self._gram.copy(), self._rows @ centred).T]
        return [self._solve(self._gram.copy(), centred).T, self._rows.T]

    def held_out(self, train: np.ndarray, test: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Scores of the `test` rows from the `train` rows alone, centred on their own mean."""
        if self._wide:
            products = self._gram.take(train, axis=1)
            products -= products[train].sum(axis=0) / len(train)
            products -= products.sum(axis=1, keepdims=True) / len(train)
            return products[test] @ self._solve(products[train], targets)
        left_out = np.delete(self._rows, train, axis=0)
        mean = -left_out.sum(axis=0) / len(train)
        removed = np.vstack([left_out, len(train) ** 0.5 * mean])
        gram = removed.T @ removed
        np.subtract(self._gram, gram, out=gram)
        padded = np.zeros((len(self._rows), targets.shape[1]), np.float32)
        padded[train] = targets
        return (self._rows[test] - mean) @ self._solve(gram, self._rows.T @ padded)

    def _solve(self, gram: np.ndarray, right: np.ndarray) -> np.ndarray:
        gram.flat[:: len(gram) + 1] += self._penalty
        # SciPy's `solve` spends longer on checks than a stimulus's small system takes.
        # Single precision is enough, since the penalty bounds the condition number.
        _, solution, failed = sposv(gram.T, right, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("A ridge member's system is not positive definite.")
        return solution
