"""The pretrained MobileNet that every method starts from."""

from pathlib import Path

import safetensors.torch
import timm
import torch

from gaze_kedro.common.errors import InputError

# timm's numbers for the feature maps at strides 8 and 16. Later stages hold most of the weights
# and too coarse a grid to place a trunk.
_STAGES = [2, 3]


class Encoder(torch.nn.Module):
    def __init__(self, name: str, pretrained: bool = False, file: str | None = None) -> None:
        super().__init__()
        source = {"file": file} if file else None
        self.network: torch.nn.Module = timm.create_model(
            name, pretrained=pretrained, num_classes=0, pretrained_cfg_overlay=source
        )
        network: timm.models.MobileNetV3 = self.network  # type: ignore[assignment]
        network.prune_intermediate_layers(_STAGES, prune_norm=True, prune_head=True)
        self.channels = [network.feature_info[stage]["num_chs"] for stage in _STAGES]
        for statistic in ("mean", "std"):
            values = torch.tensor(network.pretrained_cfg[statistic])  # type: ignore[index]
            self.register_buffer(statistic, values[:, None, None])

    def forward(self, frames: torch.Tensor) -> list[torch.Tensor]:
        """The fine and the coarse feature map, from frames scaled 0 to 1."""
        return self.network.forward_intermediates(  # type: ignore[operator]
            (frames - self.mean) / self.std,  # type: ignore[operator]
            indices=_STAGES,
            stop_early=True,
            intermediates_only=True,
        )

    def stacked(self, frames: torch.Tensor) -> torch.Tensor:
        """Both maps on the fine one's grid."""
        fine, coarse = self(frames)
        return torch.cat([fine, torch.nn.functional.interpolate(coarse, fine.shape[2:])], 1)


def fetch_encoder(name: str, file: str | None) -> bytes:
    """The pretrained weights, as safetensors. There is no falling back to random ones."""
    if not timm.is_model(name) or "mobilenet" not in name:
        raise InputError(f"gril.training.encoder is {name!r}, which is no MobileNet in timm.")
    if file and not Path(file).is_file():
        raise InputError(f"gril.encoder_weights is {file}, which does not exist.")
    try:
        return safetensors.torch.save(Encoder(name, pretrained=True, file=file).state_dict())
    except Exception as error:  # The hub's client raises many kinds.
        raise InputError(
            f"The pretrained weights of {name} could not be loaded from {file or 'Hugging Face'} "
            f"({error}). Nothing was trained. Connect and run again, or fetch model.safetensors "
            f"from huggingface.co/timm/{name} and set gril.encoder_weights to it."
        ) from error
