"""Hooks into CTGAN's training loop, which stays SDV's own: less wasted work, and a way to stop."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import cycle, takewhile
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from ctgan.synthesizers import ctgan
from sklearn import mixture
from torch.optim.optimizer import register_optimizer_step_pre_hook
from tqdm import tqdm


@contextmanager
def lean_ctgan(discriminator_steps: int) -> Iterator[None]:
    """The critic's updates otherwise backpropagate through the generator, twice, for nothing."""
    generator_learns = cycle([False] * discriminator_steps + [True])
    generate = ctgan.Generator.forward

    def generate_for_one_update(network: torch.nn.Module, noise: torch.Tensor) -> torch.Tensor:
        if not torch.is_grad_enabled():
            return generate(network, noise)
        with torch.set_grad_enabled(next(generator_learns)):
            rows = generate(network, noise)
        return rows.requires_grad_()  # The gradient penalty differentiates by them.

    with ExitStack() as changes:
        changes.enter_context(patch.object(ctgan.Generator, "forward", generate_for_one_update))
        changes.enter_context(patch.object(ctgan, "DataSampler", _BatchSampler))
        changes.enter_context(patch.object(mixture, "BayesianGaussianMixture", _ColumnMixture))
        changes.enter_context(register_optimizer_step_pre_hook(_fuse))
        changes.enter_context(quick_products())
        yield


def quick_products() -> AbstractContextManager[None]:
    """Allowing bfloat16 sends matrix products to oneDNN, twice as fast on AMD as the default."""
    return torch.backends.mkldnn.flags(True, allow_tf32=None, fp32_precision="bf16")


@contextmanager
def stopping_when(done: Callable[[int], bool]) -> Iterator[None]:
    """Ask `done(epochs so far)` between epochs. CTGAN's progress bar is the only way in."""

    def epochs_until_done(epochs: range, **_: Any) -> tqdm:
        return tqdm(takewhile(lambda epoch: not undisturbed(epoch), epochs), disable=True)

    def undisturbed(epoch: int) -> bool:
        state = np.random.get_state()
        with torch.random.fork_rng(), torch.no_grad():
            answer = done(epoch)
        np.random.set_state(state)
        return answer

    with patch.object(ctgan, "tqdm", epochs_until_done):
        yield


class _BatchSampler(ctgan.DataSampler):
    """Draws a batch's rows in one call, where SDV makes a call per row."""

    def sample_data(self, data: np.ndarray, n: int, col: Any, opt: Any) -> np.ndarray:
        if col is None or len(self._rid_by_cat_cols) > 1:
            return super().sample_data(data, n, col, opt)
        [rows_by_task] = self._rid_by_cat_cols
        sizes = np.array([len(rows) for rows in rows_by_task])
        chosen = (sizes.cumsum() - sizes)[opt] + np.random.randint(sizes[opt])
        return data[np.concatenate(rows_by_task)[chosen]]


class _ColumnMixture(mixture.BayesianGaussianMixture):
    """Encodes a column as SDV does. Sums over a few modes are far quicker with each contiguous."""

    def _estimate_log_prob_resp(self, rows: np.ndarray, **backend: Any) -> tuple[np.ndarray, ...]:
        if self.precisions_cholesky_.shape != (self.n_components, 1, 1):
            return super()._estimate_log_prob_resp(rows, **backend)
        # In one dimension each mode's log density is a parabola around its mean.
        heights = self._estimate_weighted_log_prob(self.means_, **backend).diagonal()
        modes = ((rows.T - self.means_) * self.precisions_cholesky_[:, 0]).T
        modes *= -0.5 * modes
        modes += heights
        peak = modes.max(axis=1, keepdims=True)
        modes -= peak
        total = np.log(np.exp(modes).sum(axis=1, keepdims=True))
        modes -= total
        return (peak + total).ravel(), modes


def _fuse(optimiser: torch.optim.Optimizer, *_: Any) -> None:
    for group in optimiser.param_groups:
        group["fused"] = True
