"""What queries return. Each field is an array of the batch's shape, and a view of `records`."""

from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ._calls import Array

if TYPE_CHECKING:
    from .scene import Scene


class _Field:
    def __init__(self, doc: str, name: str = "") -> None:
        self.__doc__, self._name = doc, name

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = self._name or name

    def __get__(self, result: "_Result", owner: type) -> Array:
        if result is None:
            return self
        if self._name not in (result.records.dtype.names or ()):
            raise AttributeError(f"these results have no {self._name}")
        return result.records[self._name]


class _Result:
    def __init__(self, records: Array) -> None:
        self.records = records
        """All fields, as one structured array."""

    def _with(self, records: Array) -> Self:
        return type(self)(records)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of each field, apart from a vector's last axis."""
        return self.records.shape

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, index: Any) -> Self:
        """Some of the results, as NumPy would index a field."""
        return self._with(self.records[index])

    def compute(self, **options: Any) -> Self:
        """For results on Dask arrays: the same, computed."""
        return self._with(self.records.compute(**options)) if hasattr(self.records, "compute") else self

    def __repr__(self) -> str:
        return f"<secant.{type(self).__name__} of shape {self.shape}>"


class _Named(_Result):
    object = _Field("The object's id, or `MISS`.")
    primitive = _Field("The triangle or shape within its object, or `MISS`.")


class Hits(_Named):
    """Where rays meet surfaces. `point` and `normal` are worked out when they are first asked for."""

    hit = _Field("Whether the ray meets a surface.")
    t = _Field("The ray's parameter, in lengths of its direction. It is infinite for a miss.")
    u = _Field("On a triangle, the weight of its second corner. On a sphere, the longitude from 0 to 1.")
    v = _Field("On a triangle, the weight of its third corner. On a sphere, the angle from +z, from 0 to 1.")
    front = _Field("Whether the ray runs against the normal.")

    def __init__(self, records: Array, scene: "Scene") -> None:
        self.records, self._scene = records, scene

    def _with(self, records: Array) -> Self:
        return type(self)(records, self._scene)

    @cached_property
    def _surface(self) -> Array:
        names = {"t", "u", "v", "object", "primitive", "front", "line"}.intersection(self.records.dtype.names or ())
        return self._scene._ask("surface", {name: self.records[name] for name in sorted(names)})

    @property
    def point(self) -> Array:
        """The point in `float64`. It is NaN for a miss."""
        return self._surface["point"]

    @property
    def normal(self) -> Array:
        """The unit geometric normal of the front. It is zero for a miss."""
        return self._surface["normal"]


class Crossings(Hits):
    """All hits in one flat list, by ray and then by `t`."""

    ray = _Field("The ray's position in the flattened batch.", "index")

    def offsets(self, ray_count: int) -> Array:
        """Ray `i` has the hits from `offsets[i]` up to `offsets[i + 1]`."""
        return np.searchsorted(self.ray, np.arange(ray_count + 1))


class Nearest(_Named):
    """The nearest points on surfaces."""

    found = _Field("Whether a surface is within reach.")
    distance = _Field("Infinite if none is. A signed one is negative inside.")
    point = _Field("The point, in `float64`.")


class Overlaps(_Named):
    """The primitives that regions touch, in one flat list."""

    region = _Field("The region's position in the flattened batch.", "index")


class SweepHits(_Named):
    """Where moving boxes first touch a scene."""

    hit = _Field("Whether the box touches something.")
    t = _Field("The share of its motion before which it touches nothing. It is infinite for a miss.")
    point = _Field("The point on the primitive.")
    normal = _Field("A unit vector from the primitive towards the box.")


class ContactKind(IntEnum):
    """What a surface is to a character."""

    GROUND = 0
    WALL = 1
    CEILING = 2


class Start(IntEnum):
    """How a move began: clear of everything, pushed out of an overlap, or with no way out of it."""

    FREE = 0
    PUSHED_OUT = 1
    STUCK = 2


class Movements(_Result):
    """The outcomes of characters' moves."""

    position = _Field("Where the box's centre is now.")
    grounded = _Field("Whether it ends on ground.")
    start = _Field("A `Start`.")
    contact_count = _Field("How many of its eight contacts are in use.")
    contacts = _Field("Eight records for each, with `kind`, `point`, `normal`, `object` and `primitive`.")


class Intersections(_Result):
    """The answers of pair tests. Each pair has the fields that mean something for it."""

    hit = _Field("Whether the two meet.")
    t = _Field("For a ray and a plane, disk or triangle: the ray's parameter.")
    u = _Field("For a ray and a triangle: the weight of `b`.")
    v = _Field("For a ray and a triangle: the weight of `c`.")
    front = _Field("For a ray and a plane, disk or triangle: whether the ray runs against the normal.")
    t_enter = _Field("For a ray and a sphere or box: where its range starts to be inside.")
    t_exit = _Field("For a ray and a sphere or box: where its range ends being inside.")
    count = _Field("For a ray and a sphere: the surface points in its range.")
