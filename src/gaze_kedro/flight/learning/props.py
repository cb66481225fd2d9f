"""Things to stand in a frame: cut-outs of the target, and plain shapes in its colour."""

import numpy as np
from PIL import Image
from scipy.ndimage import binary_fill_holes, gaussian_filter

from gaze_kedro.flight.learning.colours import colour_cells
from gaze_kedro.flight.learning.frames import TrainingSet
from gaze_kedro.flight.rules import START_HEIGHT

_MOST_CUT_OUTS, _SURVEYED_FRAMES = 300, 3000
# Shares of the frame's width.
_NARROWEST_CUT_OUT, _WIDTHS = 0.15, (0.045, 0.8)
# What lies this far below the target's paint, and is this dark, is its underside.
_UNDERSIDE, DARK = 0.45, 40
_SHAPE_SIDE, _SAME_SURFACE = 48, 45
# The share of obstacles that are low and broad, and the metres by which to miss any.
_LOW_SHARE, _BERTH = 0.25, 1.1


def cut_outs(data: TrainingSet, is_target: np.ndarray) -> list[Image.Image]:
    """From frames that show the target near and whole."""
    found = []
    for row in data.labels.index[:: len(data.labels) // _SURVEYED_FRAMES + 1]:
        [frame] = data.frames(np.array([row]))
        paint = is_target[colour_cells(frame)]
        rows, columns = (np.flatnonzero(paint.any(axis=axis)) for axis in (1, 0))
        if len(columns) < _NARROWEST_CUT_OUT * data.size or np.ptp(columns) > len(columns) + 1:
            continue
        if columns[0] > 0 and columns[-1] < data.size - 1:
            bottom = rows[-1] + 1 + round(_UNDERSIDE * len(rows))
            box = slice(rows[0], bottom), slice(columns[0], columns[-1] + 1)
            whole = binary_fill_holes(paint[box] | (frame[box].max(axis=2) < DARK))
            picture = Image.fromarray(np.dstack([frame[box], np.uint8(255 * whole)]))
            found.append(picture.crop(picture.getbbox()))
    return found[:: len(found) // _MOST_CUT_OUTS + 1]


def plain_shape(colour: np.ndarray, rng: np.random.Generator) -> Image.Image:
    """A dome, a box or something between, lit from one side."""
    height = round(_SHAPE_SIDE * rng.uniform(0.35, 1))
    across, up = np.linspace(-1, 1, _SHAPE_SIDE), np.linspace(1, 0, height)[:, None]
    roundness = rng.choice([2, 3, 12, 40])
    inside = np.abs(across) ** roundness + up**roundness <= 1
    facets = np.round(across * rng.integers(1, 5) + rng.random())
    mottle = gaussian_filter(rng.standard_normal(inside.shape), rng.uniform(0.7, 3))
    mottle *= max(rng.uniform(-0.1, 0.3), 0) / mottle.std()
    light = 1 + rng.uniform(-0.2, 0.2) * facets / max(np.ptp(facets), 1) + mottle
    paint = np.clip(light[..., None] * colour, 0, 255)
    return Image.fromarray(np.dstack([paint, 255 * inside]).astype(np.uint8))


def put_in_the_way(
    frame: np.ndarray, course: float, colour: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Paint a near obstacle of any outline. Gives the columns it hides, and the courses it bars."""
    size, low = len(frame), rng.random() < _LOW_SHARE
    radius = rng.uniform(1, 2.8) if low else np.exp(rng.uniform(*np.log([0.3, 1.4])))
    distance, bearing = (
        radius + rng.uniform(0.8, 6),
        np.clip(course, -0.6, 0.6) + rng.normal(0, 0.3),
    )
    bearing = np.clip(bearing, -0.85, 0.85)
    # In metres at the obstacle: up from the ground, and across from its axis.
    metres = (np.arange(size) + 0.5 - size / 2) * 2 / size * distance * np.cos(bearing)
    up, across = START_HEIGHT - metres[:, None], metres - distance * np.sin(bearing)
    height = rng.uniform(2.5, 4.5) if low else rng.uniform(4, 14)
    taper = 1 - np.clip(up / height, 0, 1) ** rng.choice([1, 3, 30, 30][low:])
    waves = 1 + rng.uniform(0, 0.25) * np.sin(up * rng.uniform(1, 6) + rng.uniform(0, 6)) * (
        not low
    )
    across = across * np.cos(bearing) / (radius * np.sqrt(taper) * waves + 1e-6)
    inside = (np.abs(across) < 1) & (up > 0)
    grain = Image.fromarray(np.float32(rng.standard_normal(tuple(rng.integers(4, 40, 2)))))
    light = 1 + rng.uniform(-0.35, 0.35) * across
    light += rng.uniform(0, 0.15) * np.asarray(
        grain.resize((size, size), Image.Resampling.BILINEAR)
    )
    frame[inside] = np.clip(light[inside, None] * colour, 0, 255)
    reach = np.arcsin(min((radius + _BERTH) / distance, 0.8))
    return inside[size // 2 + 1], bearing + np.array([-reach, reach])


def stand(
    prop: Image.Image, frame: np.ndarray, free: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Paint it near the horizon, in `free` columns, behind nearer things. Says where it shows."""
    size = len(frame)
    width = max(round(size * np.exp(rng.uniform(*np.log(_WIDTHS)))), 2)
    height = max(round(width * prop.height / prop.width * rng.uniform(0.85, 1.15)), 2)
    top = round(size / 2 + height * rng.uniform(-0.15, 0.2 if rng.random() < 0.8 else 1))
    layer = Image.new("RGBA", (size, size))
    prop = prop.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if rng.random() < 0.5 else prop
    left = int(rng.integers(-width // 3, size - 2 * width // 3))
    layer.paste(prop.resize((width, height), Image.Resampling.BOX), (left, top))
    rows = slice(max(top, 0), top + height)
    pixels = np.asarray(layer)[rows].astype(np.float32)
    # A nearer trunk has one colour from above the horizon to below the prop's foot.
    above, below = frame[[size // 2 - 3, min(top + height + 2, size - 1)]].astype(int)
    cover = (
        pixels[..., 3:]
        / 255
        * (free & (np.abs(above - below).sum(axis=1) > _SAME_SURFACE))[:, None]
    )
    paint = np.minimum(pixels[..., :3] * rng.uniform(0.8, 1.4), 255)
    frame[rows] = frame[rows] * (1 - cover) + paint * cover
    return cover[..., 0].sum(axis=0)
