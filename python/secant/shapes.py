"""Batches of shapes. The arrays of each broadcast against each other."""

from dataclasses import dataclass
from math import inf

from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Rays:
    """The points `origin + t * direction`, for `t` in a closed range. A direction is any non-zero vector."""

    origins: ArrayLike
    directions: ArrayLike
    t_min: ArrayLike = 0.0
    t_max: ArrayLike = inf


@dataclass(frozen=True, eq=False)
class Spheres:
    """Solid for overlaps and inside tests, and surfaces for rays."""

    centres: ArrayLike
    radii: ArrayLike


@dataclass(frozen=True, eq=False)
class Boxes:
    """Axis-aligned boxes. One with any `min > max` is empty."""

    mins: ArrayLike
    maxs: ArrayLike


@dataclass(frozen=True, eq=False)
class Planes:
    """The points with `normal · p + offset = 0`."""

    normals: ArrayLike
    offsets: ArrayLike


@dataclass(frozen=True, eq=False)
class Disks:
    """Flat, with a normal of any non-zero length."""

    centres: ArrayLike
    normals: ArrayLike
    radii: ArrayLike


@dataclass(frozen=True, eq=False)
class Triangles:
    """Loose triangles, for pair tests. The front faces along `cross(b - a, c - a)`."""

    a: ArrayLike
    b: ArrayLike
    c: ArrayLike


@dataclass(frozen=True, eq=False)
class Character:
    """An axis-aligned box that slides along what it meets.

    Ground is within `max_slope` degrees of `up`. It climbs steps of `step_height`, and keeps a gap of `skin`, which by
    default is a 256th of its least half side.
    """

    half_size: ArrayLike
    up: ArrayLike = (0.0, 1.0, 0.0)
    max_slope: ArrayLike = 60.0
    step_height: ArrayLike = 0.0
    skin: ArrayLike | None = None


@dataclass(frozen=True, eq=False)
class Grid:
    """Voxel `(i, j, k)` is the closed box from `origin + (i, j, k) * cell`."""

    origin: ArrayLike
    cell: float
    size: tuple[int, int, int]
