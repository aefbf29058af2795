"""Images of one size, with what is known about them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from hyperclust.arrays import Floats, Indices
from hyperclust.display import counted, plotted
from hyperclust.errors import InputError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


@dataclass(frozen=True, eq=False)
class ImageSet:
    """Grey images to cluster.

    Attributes:
        images: Shape (n, height, width), in [0, 1].
        names: One for each image.
        labels: Each image's person, or -1 for an outlier; None if unknown.
        angles: Each light's angle from frontal, in degrees; None if unknown.
        notes: A sentence for each change made to the input.
    """

    images: Floats
    names: list[str]
    labels: Indices | None = None
    angles: Floats | None = None
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        count, height, width = self.images.shape
        return f"ImageSet({counted(count, 'image')} of {height} x {width} pixels)"

    def plot(self, labels: ArrayLike | None = None) -> "Figure":
        """A gallery for each person, or for each of other labels."""
        return plotted("images", self, labels)

    @property
    def rows(self) -> Floats:
        """One image a row, as `fit` takes them."""
        return self.images.reshape(len(self.images), -1)

    def take(self, rows: Indices) -> Self:
        """These images, in this order."""
        return replace(
            self,
            images=self.images[rows],
            names=[self.names[row] for row in rows],
            labels=None if self.labels is None else self.labels[rows],
            angles=None if self.angles is None else self.angles[rows],
        )

    def within(self, max_angle: float) -> Self:
        """The images whose light is at most this many degrees from frontal."""
        if self.angles is None:
            raise InputError("The lights' angles are unknown: only Extended Yale B's file names give them.")
        if not (self.angles <= max_angle).any():
            raise InputError(f"No image has its light within {max_angle}° of frontal.")
        return self.take(np.flatnonzero(self.angles <= max_angle))

    def draw(self, n_people: int = 4, n_images: int = 10, n_outliers: int = 10, *, seed: int = 0) -> Self:
        """`n_images` each of `n_people`, and one image each of `n_outliers` other people, shuffled."""
        if self.labels is None:
            raise InputError(
                "A draw needs to know the people: put each one's images in a folder of their own."
            )
        if min(n_people, n_outliers) < 0 or n_images < 1 or n_people + n_outliers < 1:
            raise InputError("A draw needs at least one image, and counts that are not negative.")
        rng = np.random.default_rng(seed)
        # Each outlier is a person of their own.
        identities = np.where(self.labels < 0, -1 - np.arange(len(self.labels)), self.labels)
        albums = [np.flatnonzero(identities == person) for person in rng.permutation(np.unique(identities))]
        people = [number for number, album in enumerate(albums) if len(album) >= n_images][:n_people]
        others = [album for number, album in enumerate(albums) if number not in people][:n_outliers]
        if len(people) < n_people:
            raise InputError(f"{n_people} people were asked for, but {len(people)} have {n_images} images.")
        if len(others) < n_outliers:
            raise InputError(
                f"{n_outliers} outliers were asked for, but {len(others)} other people are left."
            )
        chosen = [rng.choice(albums[number], n_images, replace=False) for number in people]
        rows = np.concatenate(chosen + [rng.choice(album, 1) for album in others])
        labels = np.append(np.repeat(np.arange(n_people), n_images), np.full(n_outliers, -1))
        return replace(self.take(rows), labels=labels).take(rng.permutation(len(rows)))
