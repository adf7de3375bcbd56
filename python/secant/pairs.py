"""Tests between two shapes, without a scene."""

from typing import Unpack

from numpy.typing import ArrayLike

from . import _native
from ._calls import Arguments, Array, Callback, EngineOptions, Progress, Settings, call, origin_for, settings_of
from .results import Intersections
from .shapes import Boxes, Disks, Planes, Rays, Spheres, Triangles


def intersect(
    first: Rays | Triangles,
    second: Spheres | Boxes | Planes | Disks | Triangles,
    *,
    origin: ArrayLike | None = None,
    progress: Progress = False,
    **engine: Unpack[EngineOptions],
) -> Intersections:
    """Tests rays against any other shapes, or triangles against boxes, item by item. The two broadcast.

    Without an `origin`, one is chosen if `second` is in `float64` and far from zero.
    """
    pair = f"{type(first).__name__} and {type(second).__name__}"
    if not isinstance(first, Rays | Triangles) or not isinstance(second, Spheres | Boxes | Planes | Disks | Triangles):
        raise TypeError(f"there is no test between {pair}")
    arguments = vars(first) | vars(second) | {"origin": origin_for(origin, vars(second))}
    return Intersections(call(_test, settings_of(**engine), pair, arguments, progress))


def _test(settings: Settings, pair: str, arguments: Arguments, progress: Callback | None) -> Array:
    return _native.intersect(_native.Engine(*settings), pair, arguments, progress)
