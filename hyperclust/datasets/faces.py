"""Synthetic faces: a height map and an albedo map for each person, rendered under a distant light."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from hyperclust import limits
from hyperclust.arrays import Floats
from hyperclust.datasets.image_set import ImageSet
from hyperclust.errors import InputError, TooLargeError

HEIGHT, WIDTH = 56, 48
_PIXEL = 2 / WIDTH
_Y, _X = (np.mgrid[:HEIGHT, :WIDTH] - np.array([HEIGHT - 1, WIDTH - 1])[:, None, None] / 2) * _PIXEL
# No slope is steeper than this, so that a frontal fill light can keep every pixel lit.
_STEEPEST = 2.0


@dataclass(frozen=True, eq=False)
class Face:
    """A matte surface. x runs right, y down and z towards the viewer; the face is 2 units wide."""

    height: Floats
    albedo: Floats
    normals: Floats

    def lit(self, light: Floats, *, shadows: bool = True) -> Floats:
        """Lambert's law, albedo × (normal · light), for a unit vector that points at the light.

        Without shadows the image is linear in the light, so all of them lie in one 3-D subspace.
        """
        if shadows:
            shading = np.maximum(self.normals @ light, 0) * self._visible(light)
            return self.albedo * (0.92 * shading + 0.08 * self.normals[..., 2])
        fill = max(_STEEPEST * np.hypot(*light[:2]) - light[2], 0)
        filled = light + np.array([0, 0, fill])
        return self.albedo * (self.normals @ (filled / np.linalg.norm(filled)))

    def _visible(self, light: Floats) -> Floats:
        """1 where the light reaches and 0 where the nose or brow is in its way, with a soft edge."""
        sideways, reach = max(np.hypot(*light[:2]), 1e-9), 12
        padded, blocked = np.full((HEIGHT + 2 * reach, WIDTH + 2 * reach), -9.0), np.zeros_like(self.height)
        padded[reach:-reach, reach:-reach] = self.height
        for distance in range(2, reach + 1, 2):
            right, down = (round(part / sideways * distance) + reach for part in light[:2].tolist())
            ray = self.height + distance * _PIXEL * light[2] / sideways
            blocked = np.maximum(blocked, padded[down : down + HEIGHT, right : right + WIDTH] - ray)
        return np.clip(1 - blocked / 0.06, 0, 1)


def make_faces(
    n_people: int = 4,
    n_images: int = 10,
    n_outliers: int = 10,
    *,
    max_angle: float = 45,
    noise: float = 0.01,
    shadows: bool = True,
    seed: int = 0,
) -> ImageSet:
    """`n_images` of each person, then one each of `n_outliers` strangers, all synthetic.

    Lights are spread evenly within `max_angle` degrees of frontal. `noise` is each pixel's standard
    deviation, white being 1. A seed keeps its people and lights as the other arguments change.
    """
    total = n_people * n_images + n_outliers
    if min(n_people, n_images, n_outliers, seed) < 0 or total < 1:
        raise InputError("There must be at least one image, and no count or seed may be negative.")
    if total > limits.RENDERED_FACES:
        raise TooLargeError(f"{total:,} faces were asked for; the limit is {limits.RENDERED_FACES:,}.")
    if not (0 <= max_angle <= 90 and 0 <= noise < np.inf):
        raise InputError(f"max_angle must be from 0 to 90 and noise at least 0; got {max_angle} and {noise}.")
    sitters = [(0, person, shot) for person in range(n_people) for shot in range(n_images)]
    sitters += [(1, stranger, 0) for stranger in range(n_outliers)]
    images, angles, names = [], [], []
    for is_stranger, person, shot in sitters:
        height, turn, grain = _shot(seed, is_stranger, person, shot)
        tilt = np.radians(max_angle) * height
        images.append(
            np.clip(_portrait((seed, is_stranger, person), tilt, turn, shadows) + noise * grain, 0, 1)
        )
        angles.append(np.degrees(tilt))
        who = f"stranger{person + 1}" if is_stranger else f"person{person + 1}/light{shot + 1:02}"
        names.append(f"synthetic/{who}.png")
    labels = np.array([-1 if is_stranger else person for is_stranger, person, _ in sitters])
    return ImageSet(np.array(images, np.float32), names, labels, np.array(angles))


# A slider redraws a scene many times a second, and changes only its lights or only its noise.
@lru_cache(maxsize=128)
def _shot(*identity: int) -> tuple[float, float, Floats]:
    """A light's tilt as a share of the greatest, its turn, and the noise at a deviation of 1."""
    rng = np.random.default_rng([*identity, 1])
    return np.sqrt(rng.random()), rng.uniform(0, 2 * np.pi), rng.standard_normal((HEIGHT, WIDTH))


@lru_cache(maxsize=128)
def _portrait(identity: tuple[int, ...], tilt: float, turn: float, shadows: bool) -> Floats:
    light = np.array([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)])
    return make_face(*identity).lit(light, shadows=shadows)


@lru_cache(maxsize=128)
def make_face(*identity: int) -> Face:
    """The person that these numbers stand for: features, skin, hair, and perhaps a beard or glasses."""
    rng = np.random.default_rng(identity)
    draw = rng.uniform
    apart, eye_y, eye_size = draw(0.26, 0.38), draw(-0.24, -0.1), draw(0.11, 0.16)
    nose_y, nose_width, mouth_width = draw(0.14, 0.28), draw(0.09, 0.16), draw(0.18, 0.32)
    mouth_y, brow_y = nose_y + draw(0.25, 0.33), eye_y - draw(0.15, 0.24)
    side, x = np.abs(_X) - apart, _X / (draw(0.72, 0.9) * (1 - draw(0.05, 0.3) * np.maximum(_Y, 0) ** 2))
    radius = np.hypot(x, _Y / draw(0.98, 1.1))
    lips_y = _Y - mouth_y + draw(-0.3, 1.0) * _X**2

    height = 0.62 * np.sqrt(np.maximum(1.08 - radius**2, 0))
    height += draw(0.16, 0.28) * _bump(_X, _Y - nose_y, nose_width, np.where(nose_y > _Y, 0.32, 0.08))
    height += draw(0.02, 0.07) * _bump(side, _Y - brow_y, 0.25, 0.08) - 0.08 * _bump(
        side, _Y - eye_y, 0.17, 0.11
    )
    height += draw(0.02, 0.1) * _bump(side - 0.1, _Y - nose_y, 0.2, 0.2)
    height += 0.04 * _bump(_X, lips_y, mouth_width, 0.07) + draw(0.02, 0.09) * _bump(
        _X, _Y - 0.85, 0.22, 0.13
    )
    height += 0.1 * gaussian_filter(rng.standard_normal(_X.shape), 3)

    skin, hair = draw(0.5, 0.92), rng.choice([0.12, 0.2, 0.35, 0.95], p=[0.35, 0.3, 0.2, 0.15])
    strands = hair * (1 + 0.6 * gaussian_filter(rng.standard_normal(_X.shape), (3, 0.6)))
    fringe = draw(-1.0, -0.5) + draw(-0.3, 0.3) * _X + draw(0, 0.7) * _X**2 + 0.04 * np.sin(draw(3, 14) * _X)
    mane = _oval(_X, _Y + 0.08, draw(0.85, 1.0), 1.1) * expit((draw(-0.3, 1.3) - _Y) / 0.04)
    beard = expit((_Y - nose_y - 0.16 + 0.55 * _X**2) / 0.03) * (
        1 - _oval(_X, lips_y, mouth_width + 0.05, 0.11)
    )
    rims = _bump(0, np.hypot(side, 1.2 * (_Y - eye_y)) - 0.22, 1, 0.03)
    bridge = _bump(0, _Y - eye_y + 0.03, 1, 0.025) * (np.abs(side) > 0.22)
    head = expit((1 - radius) / 0.015)
    layers = [
        (mane, strands),
        (head, skin * (1 + 0.25 * gaussian_filter(rng.standard_normal(_X.shape), 1.5))),
        (head * expit((fringe - _Y) / 0.02), strands),
        (head * beard * (rng.random() < 0.3), strands),
        (_oval(_X, lips_y + 0.11, mouth_width, 0.045) * (rng.random() < 0.3), strands),
        (
            _oval(side, _Y - brow_y + draw(-0.3, 0.2) * side - side**2, 0.18, draw(0.025, 0.06)),
            min(hair, 0.35),
        ),
        (_oval(side, _Y - eye_y, eye_size, 0.065), 0.97),
        (_oval(side, _Y - eye_y, 0.06, 0.065), 0.1),
        (_oval(_X, lips_y, mouth_width, draw(0.045, 0.08)), 0.62 * skin),
        (_oval(_X, lips_y, mouth_width, 0.022), 0.15),
        (_oval(np.abs(_X) - 0.6 * nose_width, _Y - nose_y - 0.06, 0.04, 0.028), 0.45 * skin),
        (head * np.maximum(rims, bridge) * (rng.random() < 0.3), 0.08),
    ]
    albedo = np.full(_X.shape, 0.04)
    for cover, tone in layers:
        albedo += cover * (tone - albedo)

    down, right = np.gradient(gaussian_filter(height, 0.6), _PIXEL)
    flattening = np.maximum(np.hypot(right, down) / _STEEPEST, 1)
    normals = np.dstack([-right, -down, flattening])
    return Face(height, albedo.clip(0, 1), normals / np.linalg.norm(normals, axis=2, keepdims=True))


def _bump(x: Floats | float, y: Floats, width: float, height: Floats | float) -> Floats:
    return np.exp(-((x / width) ** 2) - (y / height) ** 2)


def _oval(x: Floats, y: Floats, width: float, height: float) -> Floats:
    """1 inside an ellipse and 0 outside, with an edge about a pixel wide."""
    return expit((1 - np.hypot(x / width, y / height)) * min(width, height) / 0.012)
