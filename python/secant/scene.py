"""Scenes and their queries."""

from collections.abc import Iterable
from math import inf
from os import PathLike
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from . import _native
from ._calls import (
    ALL,
    Arguments,
    Array,
    Backend,
    Callback,
    EngineOptions,
    Options,
    Progress,
    RayOptions,
    add_filter,
    call,
    counts,
    settings_of,
    vector,
    with_progress,
    word,
)
from ._stored import StoredScene
from .edit import Edit
from .meshes import Mesh, Object, load, snapshot, to_native
from .results import Crossings, Hits, Movements, Nearest, Overlaps, SweepHits
from .shapes import Boxes, Character, Grid, Spheres


class Scene(StoredScene):
    """Geometry that is ready for queries. It never changes, and threads can share it. `edit` makes the next one.

    Every decision is the one that exact arithmetic gives for the coordinates as `float32`, measured from `origin`.

    Queries take these options:

    - `mask`: see only objects whose mask shares a bit with it. It may be an array.
    - `ignore`: pass through one primitive each, given as earlier `Hits` or as a tuple of objects and primitives.
    - `side`: for rays, `"both"`, `"front"` or `"back"`.
    - `progress`: `True` for a bar, or a function of the items done and their total.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        backend: Backend = "auto",
        *,
        origin: ArrayLike | None = None,
        adapter: str | int | None = None,
        threads: int | None = None,
    ) -> None:
        """A scene of one mesh.

        `backend` is `"auto"`, `"cpu"`, `"gpu"`, `"vulkan"`, `"metal"`, `"dx12"` or `"gl"`, and `adapter` an index
        into `devices()`, or a part of a name there. `origin` is chosen for `float64` geometry that lies far from
        zero, unless it is given.
        """
        self._build([Mesh(vertices, faces)], None, origin, backend=backend, adapter=adapter, threads=threads)

    @classmethod
    def from_objects(
        cls,
        objects: Iterable[Object],
        *,
        masks: Iterable[int] | None = None,
        origin: ArrayLike | None = None,
        **engine: Unpack[EngineOptions],
    ) -> Self:
        """A scene of meshes, instances and tables of shapes. Their ids count from 0."""
        return cls.__new__(cls)._build(list(objects), masks, origin, **engine)

    @classmethod
    def load(
        cls, *paths: str | PathLike[str], origin: ArrayLike | None = None, **engine: Unpack[EngineOptions]
    ) -> Self:
        """A scene of OBJ, STL, PLY, OFF, glTF or GLB files."""
        return cls.from_objects([part for path in paths for part in load(path)], origin=origin, **engine)

    def _build(
        self,
        objects: list[Object],
        masks: Iterable[int] | None,
        origin: ArrayLike | None,
        **engine: Unpack[EngineOptions],
    ) -> Self:
        words = [ALL] * len(objects) if masks is None else [word("masks", mask) for mask in masks]
        if len(words) != len(objects):
            raise ValueError(f"masks has {len(words)} items, and objects has {len(objects)}")
        settings, natives = settings_of(**engine), list(zip(map(to_native, objects), words, strict=True))
        native = _native.Scene(_native.Engine(*settings), natives, None if origin is None else vector("origin", origin))
        return self._store(list(zip(map(snapshot, objects), words, strict=True)), settings, None, native)

    def edit(self) -> Edit[Self]:
        """Starts a set of changes, which share with this scene what they leave as it is."""
        return Edit(self)

    def cast(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        **options: Unpack[RayOptions],
    ) -> Hits:
        """The first hit of each ray. Directions are not normalised, so `t` counts in their length."""
        rays = _rays(origins, directions, t_min, t_max)
        return Hits(self._ask("closest with lines" if self._has_tables else "closest", rays, **options), self)

    def any_hit(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        **options: Unpack[RayOptions],
    ) -> Array:
        """Whether each ray hits anything."""
        return self._ask("any", _rays(origins, directions, t_min, t_max), **options)

    def count(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        **options: Unpack[RayOptions],
    ) -> Array:
        """How many surfaces each ray crosses. A shared edge or vertex counts once, and a mere touch 0 or 2 times."""
        return self._ask("count", _rays(origins, directions, t_min, t_max), **options)

    def all_hits(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        t_min: ArrayLike = 0.0,
        t_max: ArrayLike = inf,
        **options: Unpack[RayOptions],
    ) -> Crossings:
        """The crossings that `count` counts."""
        rays = _rays(origins, directions, t_min, t_max)
        return Crossings(
            self._ask("all with lines" if self._has_tables else "all", rays, is_list=True, **options), self
        )

    def line_of_sight(self, starts: ArrayLike, ends: ArrayLike, **options: Unpack[RayOptions]) -> Array:
        """Whether no surface touches the segment from each start to its end."""
        return ~self._ask("any", {"starts": starts, "ends": ends}, **options)

    def nearest(
        self, points: ArrayLike, *, within: float = inf, signed: bool = False, **options: Unpack[Options]
    ) -> Nearest:
        """The nearest point on a surface, up to a distance. With `signed`, every mesh must be closed."""
        return Nearest(
            self._ask("signed nearest" if signed else "nearest", {"points": points, "within": float(within)}, **options)
        )

    def signed_distance(self, points: ArrayLike, **options: Unpack[Options]) -> Array:
        """The distance to the nearest surface, which is negative inside. Every mesh must be closed."""
        return self.nearest(points, signed=True, **options).distance

    def inside(self, points: ArrayLike, **options: Unpack[Options]) -> Array:
        """Whether each point is in or on any object. Every mesh must be closed."""
        return self._ask("inside", {"points": points}, **options)

    def winding_number(self, points: ArrayLike, *, mask: int = ALL, progress: Progress = False) -> Array:
        """About 1 inside a mesh, even one with holes, and 0 outside. It is right to within 0.01."""
        return self._ask("winding", {"points": points}, mask=word("mask", mask), progress=progress)

    def touches(self, regions: Boxes | Spheres, **options: Unpack[Options]) -> Array:
        """Whether each box or ball touches anything."""
        return self._ask("touches", _fields("regions", regions, Boxes, Spheres), **options)

    def overlaps(self, regions: Boxes | Spheres, **options: Unpack[Options]) -> Overlaps:
        """The primitives that each box or ball touches."""
        return Overlaps(self._ask("overlaps", _fields("regions", regions, Boxes, Spheres), is_list=True, **options))

    def sweep(self, boxes: Boxes, motions: ArrayLike, **options: Unpack[Options]) -> SweepHits:
        """Where each box first touches the scene on its way."""
        return SweepHits(self._ask("sweep", _fields("boxes", boxes, Boxes) | {"motions": motions}, **options))

    def walk(
        self, character: Character, positions: ArrayLike, motions: ArrayLike, **options: Unpack[Options]
    ) -> Movements:
        """Moves characters from their centres. `motions` include gravity. They do not collide with each other."""
        return Movements(
            self._ask(
                "walk",
                {"positions": positions, "motions": motions} | _fields("character", character, Character),
                **options,
            )
        )

    def grid(self, resolution: int) -> Grid:
        """The grid around the scene, with this many voxels along its longest side."""
        origin, cell, (x, y, z) = self._native.grid(*counts("resolution", resolution, 1))
        return Grid(tuple(origin), cell, (x, y, z))

    def voxels(self, grid: Grid | int, *, solid: bool = False, mask: int = ALL, progress: Progress = False) -> Array:
        """The voxels `[x, y, z]` that meet a surface, or with `solid` whose centre is inside. See `grid`."""
        return self._fill("solid" if solid else "surface", grid, mask, progress)

    def distance_grid(self, grid: Grid | int, *, mask: int = ALL, progress: Progress = False) -> Array:
        """The signed distance at the centre of each voxel `[x, y, z]`. Every mesh must be closed."""
        return self._fill("distances", grid, mask, progress)

    def _fill(self, content: str, grid: Grid | int, mask: int, progress: Progress) -> Array:
        grid = grid if isinstance(grid, Grid) else self.grid(grid)
        description = vector("the grid's origin", grid.origin), grid.cell, counts("the grid's size", grid.size, 3)
        return with_progress(
            progress, lambda callback: self._native.fill_grid(content, description, word("mask", mask), callback)
        )

    def _ask(self, query: str, arguments: Arguments, is_list: bool = False, **options: Any) -> Array:
        return call(_ask, self, query, arguments, add_filter(arguments, **options), is_list=is_list)


def _ask(scene: Scene, query: str, arguments: Arguments, progress: Callback | None) -> Array:
    return scene._native.ask(query, arguments, progress)


def _fields(name: str, shapes: object, *kinds: type) -> Arguments:
    if not isinstance(shapes, kinds):
        raise TypeError(f"{name} must be {' or '.join(kind.__name__ for kind in kinds)}, not {type(shapes).__name__}")
    return {name: value for name, value in vars(shapes).items() if value is not None or name != "skin"}


def _rays(origins: ArrayLike, directions: ArrayLike, t_min: ArrayLike, t_max: ArrayLike) -> dict[str, ArrayLike]:
    return {"origins": origins, "directions": directions, "t_min": t_min, "t_max": t_max}
