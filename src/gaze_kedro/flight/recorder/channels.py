"""Which channels of a Lab Streaming Layer stream hold gaze on the screen, by its description."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np

from gaze_kedro.common.errors import InputError, listing

# The simplified labels of x channels. The first kind that a stream has is used.
_X_LABELS = (
    r"x",
    r"(bpog|fpog|gaze|screen|gazepoint|gazeposition)x",
    r"(left|right)(eye|gaze)?x",
    "normposx",
)
_VALIDITY = {"fpogx": ("fpogv", "fpogvalid"), "bpogx": ("bpogv", "bpogvalid")}
_LEAST_CONFIDENCE = 0.6
# Beyond this, positions of unstated unit are pixels.
_FARTHEST_SHARE = 3


@dataclass(frozen=True)
class GazeChannels:
    """`pairs` are x and y, one per eye. `validity` is a channel that is low where gaze is lost."""

    pairs: Sequence[tuple[int, int]]
    in_pixels: bool | None = None
    validity: int | None = None

    def on_screen(self, samples: np.ndarray, screen: tuple[int, int]) -> np.ndarray:
        """From 0 to 1, as the mean of the eyes that were on the screen, or else NaN."""
        eyes = samples[:, np.array(self.pairs)]
        # Lost samples are large negative numbers or zeros, so only positive ones show the unit.
        large = (eyes > _FARTHEST_SHARE).any(axis=2, keepdims=True)
        eyes = np.where(large if self.in_pixels is None else self.in_pixels, eyes / screen, eyes)
        seen = ((eyes >= 0) & (eyes <= 1)).all(axis=2) & (eyes != 0).any(axis=2)
        if self.validity is not None:
            seen &= samples[:, [self.validity]] >= _LEAST_CONFIDENCE
        totals, counts = np.where(seen[..., None], eyes, 0).sum(axis=1), seen.sum(axis=1)[:, None]
        return totals / np.where(counts, counts, np.nan)


def gaze_channels(description: str, chosen: tuple[int, int] | None) -> GazeChannels:
    """`description` is the stream's XML. `chosen` channels are taken at the user's word."""
    stream = ElementTree.fromstring(description)
    name, count = stream.findtext("name"), int(stream.findtext("channel_count", "0"))
    channels = stream.findall("desc/channels/channel")[:count]
    labels = [re.sub(r"[\W_]", "", each.findtext("label", "").lower()) for each in channels]
    if chosen and not 0 <= min(chosen) <= max(chosen) < count:
        raise InputError(f"The stream {name} has {count} channels, from 0. Correct --channels.")
    pairs = [chosen] if chosen else _pairs(labels) if any(labels) else [(0, 1)] * (count >= 2)
    if not pairs:
        raise InputError(
            f"No channel of the stream {name} is labelled as gaze on the screen: it has "
            f"{listing(filter(None, labels))}. Name x and y by their numbers with --channels."
        )
    if pairs[0][0] >= len(channels):
        return GazeChannels(pairs)
    first = channels[pairs[0][0]]
    if not chosen and first.findtext("coordinate_system", "").startswith("world"):
        raise InputError(
            f"The stream {name} gives gaze in a head-worn camera's picture, not on the screen. Map "
            "it to the screen with surface tracking, and name those channels with --channels."
        )
    unit = first.findtext("unit", "").lower()
    if re.match("deg|rad|mm|milli|met", unit):
        raise InputError(
            f"The stream {name} gives gaze in {unit}. It must be in pixels, or 0 to 1."
        )
    flags = [*_VALIDITY.get(labels[pairs[0][0]], ()), "confidence"]
    validity = next((labels.index(flag) for flag in flags if flag in labels), None)
    return GazeChannels(pairs, unit.startswith(("pix", "px")) if unit else None, validity)


def _pairs(labels: list[str]) -> list[tuple[int, int]]:
    for pattern in _X_LABELS:
        across = [x for x in labels if re.fullmatch(pattern, x) and f"{x[:-1]}y" in labels]
        if pairs := [(labels.index(x), labels.index(f"{x[:-1]}y")) for x in across]:
            return pairs if "left" in pattern else pairs[:1]
    return []
