"""Gaze as a map over the frame."""

import torch

GAZE_SD = 10 / 224


def mean_where_known(errors: torch.Tensor, gaze: torch.Tensor) -> torch.Tensor:
    known = gaze.isfinite().all(dim=1)
    return (errors * known).sum() / known.sum().clamp(min=1)


def _cell_centres(logits: torch.Tensor) -> torch.Tensor:
    """The (x, y) of each cell of a square map, row by row."""
    side = logits.shape[-1]
    axis = (torch.arange(side, device=logits.device) + 0.5) / side
    return torch.cartesian_prod(axis, axis).flip(1)


def log_gaussian(like: torch.Tensor, gaze: torch.Tensor, sd: float) -> torch.Tensor:
    """A flattened map for each gaze point, on the grid of `like`. It is 0 at the point."""
    return -(_cell_centres(like) - gaze[..., None, :]).square().sum(dim=-1) / (2 * sd**2)


def divergence(logits: torch.Tensor, gaze: torch.Tensor, sd: float = GAZE_SD) -> torch.Tensor:
    """KL(Gaussian gaze map ‖ spatial softmax of the logits)."""
    target = log_gaussian(logits, gaze.nan_to_num(), sd).log_softmax(dim=1)
    errors = (target.exp() * (target - logits.flatten(1).log_softmax(dim=1))).sum(dim=1)
    return mean_where_known(errors, gaze)


def peak(logits: torch.Tensor) -> torch.Tensor:
    return _cell_centres(logits)[logits.flatten(1).argmax(dim=1)]
