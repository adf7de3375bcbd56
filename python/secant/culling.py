"""Frustums, and what they cull."""

from enum import IntEnum
from typing import Any, Literal, Self, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._calls import Arguments, Array, Callback, EngineOptions, Progress, Settings, call, origin_for, settings_of
from ._turn import Turn
from .shapes import Boxes, Planes, Spheres

Bounds: TypeAlias = Boxes | Spheres | ArrayLike
Depth: TypeAlias = Literal["zero-to-one", "minus-one-to-one", "one-to-zero", "one-to-minus-one"]


class Containment(IntEnum):
    """How much of an object is in a frustum."""

    INSIDE = 0
    CROSSING = 1
    OUTSIDE = 2


class Frustum:
    """What a camera sees. It takes `Boxes`, `Spheres` or an array of points as bounds.

    With `matrices`, bounds are in their objects' own spaces. Without an `origin`, one is chosen for `float64` bounds or
    matrices that are far from zero.
    """

    def __init__(self, matrix: ArrayLike, depth: Depth) -> None:
        """From `projection @ view`, acting on column vectors. `depth` is what it gives to the near and far planes."""
        self._native = _native.Frustum.of_matrix(matrix, depth)
        self._recipe: tuple[Any, ...] = Frustum, (np.array(matrix), depth)

    @classmethod
    def from_planes(cls, normals: ArrayLike, offsets: ArrayLike) -> Self:
        """From the left, right, bottom, top, near and far planes, whose normals point inwards. Far is optional."""
        frustum = cls.__new__(cls)
        frustum._native = _native.Frustum.of_planes(vars(Planes(normals, offsets)))
        frustum._recipe = Frustum.from_planes, (np.array(normals), np.array(offsets))
        return frustum

    @property
    def planes(self) -> Array:
        """Six rows of a unit normal and an offset. One at infinity is NaN."""
        return np.array(self._native.planes(), np.float32)

    @property
    def corners(self) -> Array:
        """The eight corners. One at infinity is NaN."""
        return np.array(self._native.corners(), np.float32)

    def keeps(
        self,
        bounds: Bounds,
        matrices: ArrayLike | None = None,
        *,
        tight: bool = False,
        origin: ArrayLike | None = None,
        progress: Progress = False,
        **engine: Unpack[EngineOptions],
    ) -> Array:
        """Whether each object is not wholly outside one plane. With `tight`, whether it meets the frustum."""
        return self._ask(
            "tight" if tight else "keeps", _arguments(bounds, matrices), origin, progress, settings_of(**engine)
        )

    def cull(self, bounds: Bounds, matrices: ArrayLike | None = None, **options: Any) -> Array:
        """The flat indices of the objects that `keeps` keeps, with the same options."""
        return np.flatnonzero(self.keeps(bounds, matrices, **options))

    def classify(self, bounds: Bounds, *, origin: ArrayLike | None = None, progress: Progress = False) -> Array:
        """The `Containment` of each object."""
        return self._ask("classify", _arguments(bounds, None), origin, progress, settings_of())

    def _ask(
        self, query: str, arguments: Arguments, origin: ArrayLike | None, progress: Progress, settings: Settings
    ) -> Array:
        return call(_ask, (self, settings), query, arguments | {"origin": origin_for(origin, arguments)}, progress)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._recipe


class CullSet:
    """Objects that are culled frame after frame, at a cost in step with what is visible. They keep their indices."""

    def __init__(
        self,
        bounds: Bounds,
        matrices: ArrayLike | None = None,
        *,
        origin: ArrayLike | None = None,
        **engine: Unpack[EngineOptions],
    ) -> None:
        arguments, self._turn = _arguments(bounds, matrices), Turn()
        self._native = _native.CullSet(
            _native.Engine(*settings_of(**engine)), arguments, np.asarray(origin_for(origin, arguments)).tolist()
        )

    def cull(self, frustum: Frustum, *, tight: bool = False) -> Array:
        """The indices of the objects that the frustum keeps, ascending."""
        if not isinstance(frustum, Frustum):
            raise TypeError(f"frustum must be a Frustum, not {type(frustum).__name__}")
        with self._turn.take():
            return self._native.cull(frustum._native, tight)

    def update(self, indices: ArrayLike, bounds: Bounds, matrices: ArrayLike | None = None) -> None:
        """Gives objects new bounds, and brings removed ones back."""
        with self._turn.take():
            self._native.update({"indices": indices} | _arguments(bounds, matrices))

    def extend(self, bounds: Bounds, matrices: ArrayLike | None = None) -> range:
        """Adds objects, and returns their indices."""
        with self._turn.take():
            return range(*self._native.extend(_arguments(bounds, matrices)))

    def remove(self, indices: ArrayLike) -> None:
        """Makes objects invisible."""
        with self._turn.take():
            self._native.remove(indices)

    def __len__(self) -> int:
        with self._turn.take():
            return len(self._native)


def _arguments(bounds: Bounds, matrices: ArrayLike | None) -> Arguments:
    fields = vars(bounds) if isinstance(bounds, Boxes | Spheres) else {"points": bounds}
    return fields | ({} if matrices is None else {"matrices": matrices})


def _ask(owner: tuple[Frustum, Settings], query: str, arguments: Arguments, progress: Callback | None) -> Array:
    frustum, engine = owner[0]._native, _native.Engine(*owner[1])
    if query == "classify":
        return frustum.classify(engine, arguments, progress)
    return frustum.keeps(engine, query == "tight", arguments, progress)
