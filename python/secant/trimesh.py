"""Secant as the ray engine of a trimesh mesh."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._calls import Array, EngineOptions
from .scene import Scene


class RayMeshIntersector:
    """`mesh.ray = secant.RayMeshIntersector(mesh)`. It builds a new scene whenever the mesh has changed."""

    def __init__(self, mesh: Any, **engine: Unpack[EngineOptions]) -> None:
        self.mesh, self._engine = mesh, engine
        self._latest: tuple[int, Scene] | None = None

    @property
    def scene(self) -> Scene:
        """The mesh as it is now."""
        version, latest = hash(self.mesh), self._latest
        if latest is None or latest[0] != version:
            latest = self._latest = version, Scene(self.mesh.vertices, self.mesh.faces, **self._engine)
        return latest[1]

    def intersects_first(self, ray_origins: ArrayLike, ray_directions: ArrayLike, **_: Any) -> Array:
        """The first triangle that each ray hits, or -1."""
        return self.scene.cast(ray_origins, ray_directions).primitive.view(np.int32).astype(np.int64)

    def intersects_any(self, ray_origins: ArrayLike, ray_directions: ArrayLike, **_: Any) -> Array:
        """Whether each ray hits the mesh."""
        return self.scene.any_hit(ray_origins, ray_directions)

    def intersects_id(
        self,
        ray_origins: ArrayLike,
        ray_directions: ArrayLike,
        multiple_hits: bool = True,
        max_hits: int | None = None,
        return_locations: bool = False,
        **_: Any,
    ) -> tuple[Array, ...]:
        """The triangle and the ray of each hit, and if asked for its point. They are ordered by ray, nearest first."""
        if multiple_hits:
            crossings = self.scene.all_hits(ray_origins, ray_directions)
            if max_hits is not None:
                crossings = crossings[
                    np.arange(len(crossings)) - np.searchsorted(crossings.ray, crossings.ray) < max_hits
                ]
            found = crossings.primitive.astype(np.int64), crossings.ray.copy()
            return (*found, crossings.point.copy()) if return_locations else found
        first = self.scene.cast(ray_origins, ray_directions)
        rays = np.flatnonzero(first.hit)
        found = first.primitive.reshape(-1)[rays].astype(np.int64), rays
        return (*found, first.point.reshape(-1, 3)[rays]) if return_locations else found

    def intersects_location(
        self, ray_origins: ArrayLike, ray_directions: ArrayLike, multiple_hits: bool = True, **options: Any
    ) -> tuple[Array, Array, Array]:
        """The point, the ray and the triangle of each hit."""
        triangles, rays, points = self.intersects_id(
            ray_origins, ray_directions, multiple_hits, **options | {"return_locations": True}
        )
        return points, rays, triangles

    def contains_points(self, points: ArrayLike) -> Array:
        """Whether each point is in or on the mesh. For a mesh with holes, whether its winding number is over a half."""
        try:
            return self.scene.inside(points)
        except ValueError:
            # Bad points are refused here too.
            return np.abs(self.scene.winding_number(points)) > 0.5

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_latest": None}
