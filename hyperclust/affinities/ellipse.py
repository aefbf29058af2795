"""Sextuples of points in the plane, weighed by how nearly they lie on an ellipse."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from hyperclust.affinities.circle import unwound
from hyperclust.affinities.geometric import Draw, HeldOutAffinity, Sketch, broken, is_bowed
from hyperclust.affinities.kind import Kind, Scenes
from hyperclust.affinities.pieces import pieces
from hyperclust.arrays import Floats, Indices, vector_kernel

# A flatter ellipse, or one of which less is seen, is as well a line or two.
FLATTEST, LEAST_RIM = 0.12, 0.2
# But a structure that is being grown has shown itself, and may turn out as flat as this.
FLATTEST_GROWN = 0.02
# A chord that stands for a tangent ends at one of the farther half of so many neighbours.
NEIGHBOURS = 12


@dataclass(frozen=True, eq=False)
class Ellipse:
    """An ellipse whose major axis lies at `angle` radians from the x axis, towards y.

    `axes` holds the semi-major and semi-minor axis. `arc` and `pieces` are as for a circle, in the
    parameter t of `at`.
    """

    centre: Floats
    axes: Floats
    angle: float
    arc: tuple[float, float] = (0, 2 * np.pi)
    pieces: tuple[tuple[float, float], ...] = ()

    def at(self, t: Floats) -> Floats:
        """The points (a cos t, b sin t), turned and moved into place."""
        points = (self.axes[0] * np.cos(t) + 1j * self.axes[1] * np.sin(t)) * np.exp(1j * self.angle)
        return self.centre + np.column_stack([points.real, points.imag])

    def sketch(self) -> Sketch:
        runs = [np.linspace(*arc, 90) for arc in self.pieces or [self.arc]]
        across = Ellipse(np.zeros(2), self.axes[::-1], self.angle)
        normals = broken(map(across.at, runs))
        return Sketch(broken(map(self.at, runs)), normals / np.hypot(*normals.T)[:, None])

    @classmethod
    def random(cls, rng: np.random.Generator, dimension: int) -> Self:
        major = rng.uniform(0.35, 0.75)
        return cls(
            rng.uniform(major - 1, 1 - major, 2),
            major * np.array([1, rng.uniform(0.35, 0.85)]),
            rng.uniform(0, np.pi),
        )

    @classmethod
    def around(cls, points: Floats) -> Self:
        x, y, major, minor, angle = _fitted(points.T[None], np.ones((1, len(points))), FLATTEST_GROWN)[0]
        return cls(np.array([x, y]), np.array([major, minor]), angle)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Points spread uniformly along it."""
        t = np.linspace(0, 2 * np.pi, 400)
        lengths = np.append(0, np.hypot(*np.diff(self.at(t), axis=0).T).cumsum())
        return self.at(np.interp(rng.uniform(0, lengths[-1], count), lengths, t))

    def distances(self, points: Floats, bounded: bool = False) -> Floats:
        return KDTree(self.at(np.linspace(0, 2 * np.pi, 8_000))).query(points)[0]


class EllipseAffinity(HeldOutAffinity):
    """d is the distance from one point to the ellipse through five others, if they lie on one.

    A model is (centre x, centre y, semi-major axis, semi-minor axis, angle).
    """

    order, dimension, n_parameters = 6, 1, 5
    core_size, budget = 16, 40_000
    needs_polish, pliant, max_tuples = True, True, 6_000

    def through(self, heads: Indices) -> Floats:
        """Two pairs of lines join four points. The conic is that mixture of them which holds the fifth."""
        first = self.columns[:, heads[:, 0]]
        points = np.concatenate([self.columns[:, heads] - first[..., None], np.ones((1, *heads.shape))]).T
        lines = [np.cross(points[i], points[j]) for i, j in ((0, 1), (2, 3), (0, 2), (1, 3))]
        a, b, c, d = ((line * points[4]).sum(axis=1)[:, None, None] for line in lines)
        conics = (
            c * d * lines[0][:, :, None] * lines[1][:, None]
            - a * b * lines[2][:, :, None] * lines[3][:, None]
        )
        return _models(conics + conics.transpose(0, 2, 1), first.T, 1.0, FLATTEST)

    def proposals(self, vertices: Indices, draw: Draw) -> Floats:
        """Five points are seldom all on one ellipse.

        Three are enough, with a neighbour each for its tangent.
        """
        seeds, points = draw(3, self.max_tuples), self.take(vertices).T
        near = vertices[KDTree(points).query(points, min(NEIGHBOURS, len(points)))[1]]
        order = np.argsort(vertices)
        places = order[np.searchsorted(vertices, seeds[:, :2], sorter=order)]
        ranks = near.shape[1] - 1 - np.arange(len(seeds))[:, None] // [1, 3] % (1 + near.shape[1] // 2)
        chords = np.column_stack([seeds, near[places, ranks]])
        return self.through(np.vstack([chords, draw(5, self.max_tuples)]))

    def squared_distances(self, models: Floats, tails: Floats) -> Floats:
        return np.square(offsets := _offsets(np.ascontiguousarray(models), tails), out=offsets)

    def fit(self, columns: Floats, weights: Floats) -> Floats:
        return _fitted(columns[None], weights[None], FLATTEST)[0]

    def refit(self, model: Floats, columns: Floats, weights: Floats) -> Floats:
        return _refitted(model[None], columns[None], weights[None], FLATTEST_GROWN)[0]

    def refit_each(self, models: Floats, columns: Floats, weights: Floats) -> Floats:
        return _refitted(models, columns, weights, FLATTEST)

    def normals(self, model: Floats, columns: Floats) -> Floats:
        gradients = _gradients(model[None], columns[None])[0]
        gradients /= abs(gradients) + 1e-300
        return np.array([gradients.real, gradients.imag])

    def chart(self, model: Floats, columns: Floats) -> tuple[Floats, Floats]:
        offsets = _offsets(model[None], columns[None])
        return columns - offsets * self.normals(model, columns), offsets

    def thickness(self, model: Floats, members: Floats, length: float, noise: float) -> float:
        if length < LEAST_RIM * np.pi * (model[2] + model[3]) or not is_bowed(self, model, members, noise):
            return np.inf
        return super().thickness(model, members, min(length, 3 * float(model[3])), noise)

    def describe(self, model: Floats, members: Floats) -> Ellipse | None:
        if not np.isfinite(model).all():
            return None
        spokes = _spokes(model[None], members[None])[0]
        t = unwound(np.arctan2(spokes.imag / model[3], spokes.real / model[2]))
        runs = pieces(t[None], float(np.sqrt(self.squared_residuals(model[None], members).mean())) / model[3])
        arcs = tuple((float(t[run].min()), float(t[run].max())) for run in runs)
        return Ellipse(model[:2] + self.origin, model[2:4], float(model[4]), (arcs[0][0], arcs[-1][1]), arcs)


def _spokes(models: Floats, columns: Floats) -> Floats:
    """The points in each ellipse's own frame, as complex numbers."""
    x, y, _, _, angle = models.T[..., None]
    return (columns[:, 0] - x + 1j * (columns[:, 1] - y)) * np.exp(-1j * angle)


def _gradients(models: Floats, columns: Floats) -> Floats:
    spokes, (_, _, major, minor, angle) = _spokes(models, columns), models.T[..., None]
    return (spokes.real / major**2 + 1j * spokes.imag / minor**2) * np.exp(1j * angle)


def _refitted(models: Floats, columns: Floats, weights: Floats, flattest: float) -> Floats:
    """Sampson's weights turn the algebraic fit into nearly the geometric one."""
    slopes = np.square(abs(_gradients(models, columns)))
    better = _fitted(columns, weights / (slopes + 0.1 * slopes.mean(axis=1, keepdims=True)), flattest)
    return np.where(np.isfinite(better), better, models)


def _fitted(columns: Floats, weights: Floats, flattest: float) -> Floats:
    """For each set of columns, the conic of least algebraic error for its gradient (Taubin's).

    Where that is no ellipse, it is the ellipse of Fitzgibbon, Pilu and Fisher.
    """
    weights = np.nan_to_num(weights / weights.sum(axis=1, keepdims=True))
    centres = np.einsum("mai,mi->ma", columns, weights)
    centred = columns - centres[..., None]
    scales = np.sqrt(np.einsum("mai,mai,mi->m", centred, centred, weights)) + 1e-150
    x, y = (centred / scales[:, None, None]).transpose(1, 0, 2)
    terms = np.stack([x * x, x * y, y * y, x, y], axis=1)
    means = np.einsum("mai,mi->ma", terms, weights)
    terms -= means[..., None]
    scatter = np.einsum("mai,mbi->mab", terms * weights[:, None], terms) + 1e-14 * np.eye(5)
    forms = np.zeros((2, *scatter.shape))
    xx, xy, yy = means[:, :3].T
    forms[0, :, [0, 0, 1, 1, 1, 2, 2], [0, 1, 0, 1, 2, 1, 2]] = (
        4 * xx,
        2 * xy,
        2 * xy,
        xx + yy,
        2 * xy,
        2 * xy,
        4 * yy,
    )
    forms[0, :, [3, 4], [3, 4]], forms[1, :, [0, 2], [2, 0]], forms[1, :, 1, 1] = 1, 2, -1
    values, vectors = np.linalg.eigh(scatter)
    whitening = vectors / np.sqrt(np.maximum(values, 1e-14))[:, None]
    best = np.einsum("mab,fmb->fma", whitening, np.linalg.eigh(whitening.mT @ forms @ whitening)[1][..., -1])
    a, b, c, d, e = best.transpose(2, 0, 1)
    conics = np.array([[2 * a, b, d], [b, 2 * c, e], [d, e, -2 * (best * means).sum(axis=2)]]).transpose(
        2, 3, 0, 1
    )
    free, forced = (_models(each, centres, scales[:, None], flattest) for each in conics)
    return np.where(np.isfinite(free), free, forced)


def _models(conics: Floats, origins: Floats, scales: Floats | float, flattest: float) -> Floats:
    """From symmetric 3 x 3 matrices on moved and scaled points. NaN for all but ellipses."""
    (a, b, d), (_, c, e), (*_, f) = (conics * np.sign(conics[:, :1, :1])).transpose(1, 2, 0)
    with np.errstate(all="ignore"):
        x, y = np.array([b * e - c * d, b * d - a * e]) / (a * c - b * b)
        gap = np.hypot(a - c, 2 * b)
        major, minor = np.sqrt(-2 * (d * x + e * y + f) / np.array([a + c - gap, a + c + gap]))
        models = np.column_stack(
            [np.column_stack([x, y, major, minor]) * scales, np.arctan2(-2 * b, c - a) / 2 % np.pi]
        )
    models[:, :2] += origins
    return np.where((minor > flattest * major)[:, None], models, np.nan)


KIND = Kind(
    EllipseAffinity,
    "coordinates",
    "ellipse",
    "Any five points lie on a conic, so six vote.",
    columns=2,
    scenes=Scenes("ellipses", 2, Ellipse.random, Ellipse.around),
)


@vector_kernel
def _offsets(models: Floats, tails: Floats) -> Floats:
    """The elliptical radius less one, over its gradient: the signed distance, exactly so on both axes."""
    offsets = np.empty((len(models), tails.shape[2]))
    for row in range(len(models)):
        tail, major, minor = row if len(tails) > 1 else 0, models[row, 2], models[row, 3]
        cosine, sine = np.cos(models[row, 4]), np.sin(models[row, 4])
        for i in range(tails.shape[2]):
            x, y = tails[tail, 0, i] - models[row, 0], tails[tail, 1, i] - models[row, 1]
            u, v = (cosine * x + sine * y) / major, (cosine * y - sine * x) / minor + 1e-100
            radius = np.sqrt(u * u + v * v)
            offsets[row, i] = radius * (radius - 1) / np.sqrt((u / major) ** 2 + (v / minor) ** 2)
    return offsets
