"""The pretrained timm model that every method starts from."""

from pathlib import Path
from typing import Any

import safetensors.torch
import timm
import torch
from torch.nn import functional

from gaze_kedro.common.errors import InputError
from gaze_kedro.flight.options import TrainingOptions

# Later stages hold most of the weights, and too coarse a grid to place a trunk.
_STRIDES = (8, 16)


class Encoder(torch.nn.Module):
    """Two feature maps, at an eighth and a sixteenth of the frame's size."""

    network: Any
    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, options: TrainingOptions, **source: Any) -> None:
        super().__init__()
        source["in_chans"] = 3 * options.stack
        model: Any = timm.create_model(options.encoder, num_classes=0, **source)
        self.network, recipe = model, model.pretrained_cfg
        if hasattr(self.network, "prune_intermediate_layers"):
            self._stages = _nearest_stages(self.network.feature_info)
            self.network.prune_intermediate_layers(self._stages, prune_norm=True, prune_head=True)
        else:
            self.network = model = timm.create_model(options.encoder, features_only=True, **source)
            self._stages = _nearest_stages(model.feature_info.info)
        self._own_size = recipe["input_size"][1:] if recipe.get("fixed_input_size") else None
        self.sides = [-(-options.input_size // stride) for stride in _STRIDES]
        for statistic in ("mean", "std"):
            values = torch.tensor(recipe[statistic] * options.stack, dtype=torch.float32)
            self.register_buffer(statistic, values[:, None, None])
        with torch.no_grad():
            blank = torch.zeros(1, 3 * options.stack, options.input_size, options.input_size)
            self.channels = [maps.shape[1] for maps in self.eval()(blank)]

    def forward(self, frames: torch.Tensor) -> list[torch.Tensor]:
        """The fine and the coarse feature map, from frames scaled 0 to 1."""
        pictures = _resized((frames - self.mean) / self.std, self._own_size)
        if hasattr(self.network, "prune_intermediate_layers"):
            maps = self.network.forward_intermediates(
                pictures, indices=self._stages, stop_early=True, intermediates_only=True
            )
        else:
            every = self.network(pictures)
            maps = [every[stage] for stage in self._stages]
        return [_resized(m, (side, side)) for m, side in zip(maps, self.sides, strict=True)]

    def stacked(self, frames: torch.Tensor) -> torch.Tensor:
        """Both maps on the fine one's grid."""
        fine, coarse = self(frames)
        return torch.cat([fine, functional.interpolate(coarse, fine.shape[2:])], 1)


def _nearest_stages(stages: list[dict[str, Any]]) -> list[int]:
    """A transformer keeps one stride throughout; there they are a quarter and half of the way."""
    strides = [stage["reduction"] for stage in stages]
    if len(set(strides)) == 1:
        return [len(strides) // 4, len(strides) // 2]
    coarse = max([1, *(index for index, stride in enumerate(strides) if stride <= _STRIDES[1])])
    return [max([0, *(i for i in range(coarse) if strides[i] <= _STRIDES[0])]), coarse]


def _resized(maps: torch.Tensor, size: tuple[int, ...] | None) -> torch.Tensor:
    if size is None or maps.shape[2:] == tuple(size):
        return maps
    return functional.interpolate(maps, tuple(size), mode="bilinear")


def check_encoder(name: str) -> None:
    if not timm.is_model(name) or ":" in name:
        raise InputError(f"The encoder {name!r} is no model of timm. See timm.list_models().")


def fetch_encoder(options: TrainingOptions, file: str | None) -> bytes:
    """The pretrained weights, as safetensors. There is no falling back to random ones."""
    check_encoder(name := options.encoder)
    if file and not Path(file).is_file():
        raise InputError(f"gril.encoder_weights is {file}, which does not exist.")
    try:
        source = {"file": file} if file else None
        weights = Encoder(options, pretrained=True, pretrained_cfg_overlay=source).state_dict()
        return safetensors.torch.save({key: value.contiguous() for key, value in weights.items()})
    except Exception as error:  # The hub's client raises many kinds.
        raise InputError(
            f"The pretrained weights of {name} could not be loaded from {file or 'Hugging Face'} "
            f"({error}). Nothing was trained. Connect and run again, or fetch model.safetensors "
            f"from huggingface.co/timm/{name} and set gril.encoder_weights to it."
        ) from error
