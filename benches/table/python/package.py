"""Times the Python package beside Open3D, trimesh on Embree and plain NumPy, and checks that they agree."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import open3d as o3d
import secant
import trimesh
from numpy.typing import NDArray
from report import SETTINGS, cell, detail, end_table, note, race

Array = NDArray[Any]

RAYS, TRIMESH_RAYS, POINTS, RESOLUTION = 1_000_000, 100_000, 500_000, 128
# The items in a call, and the calls that are timed together.
SMALL_SIZES = (1, 100), (100, 20), (10_000, 1)
ENGINE: dict[str, Any] = {"backend": "cpu", "threads": SETTINGS.threads}


@dataclass(frozen=True)
class Side:
    """Only `call` is timed. `convert` makes its arguments, and `digest` one value for each item from its answer."""

    call: Callable[..., Any]
    convert: Callable[..., tuple[Any, ...]] = lambda *arrays: arrays
    digest: Callable[[Any, int], Array] = lambda answer, _: answer

    def for_batches(self, batches: list[list[Array]]) -> Callable[[], list[Any]]:
        arguments = [self.convert(*batch) for batch in batches]
        return lambda: [self.call(*each) for each in arguments]


def compare(
    scene: str,
    query: str,
    peer: str,
    inputs: list[Array],
    sides: tuple[Side, Side],
    *,
    differ: Callable[[Array, Array], Array] = np.not_equal,
    allowed: float = 0.01,
) -> None:
    """`sides` are Secant and the peer, whose answers may differ on the share `allowed`."""
    for size, calls in (*SMALL_SIZES, (len(inputs[0]), 1)):
        batches = [[array[at * size : (at + 1) * size] for array in inputs] for at in range(calls)]
        times, answers = race(*(side.for_batches(batches) for side in sides))
        values = [
            np.concatenate([side.digest(answer, size) for answer in of_side])
            for side, of_side in zip(sides, answers, strict=True)
        ]
        column = "Many" if size == len(inputs[0]) else f"{size:,}"
        conclude(scene, query, peer, column, times, differ(*values), allowed)


def conclude(scene: str, query: str, peer: str, column: str, times: list[float], wrong: Array, allowed: float) -> None:
    case, ratio = f"{scene}, {query}", times[1] / times[0]
    detail(f"{case}, {column}: {ratio:.2f}, {times[0] * 1e3:.2f} ms beside {times[1] * 1e3:.2f}; {wrong.sum()} differ")
    if wrong.mean() > allowed:
        raise SystemExit(f"{case}: {peer} differs on {wrong.sum()} of {wrong.size} answers")
    cell(f"{query}, beside {peer}", column, ratio)
    if column == "Many":
        is_of_points = query.startswith(("nearest", "signed", "inside")) or query.endswith("voxels")
        work = "Python: points and voxels" if is_of_points else "Python: rays"
        note(case, ratio, "Python: pairs and culling" if peer == "NumPy" else work, peer, is_headline=peer != "NumPy")


def counted(ray_ids: Callable[[Any], Array]) -> Callable[[Any, int], Array]:
    return lambda hits, rays: np.bincount(ray_ids(hits), minlength=rays)


def open3d(method: Callable[..., Any], field: str | None = None) -> Side:
    """Its tensors are made before the timing."""
    return Side(
        partial(method, nthreads=SETTINGS.threads),
        lambda *arrays: (o3d.core.Tensor(np.hstack(arrays)),),
        lambda answer, _: (answer[field] if field else answer).numpy(),
    )


class Subject:
    """One mesh, in each library."""

    def __init__(self, path: str) -> None:
        self.mesh = trimesh.load_mesh(path, process=False)
        self.vertices, self.faces = self.mesh.vertices.astype(np.float32), self.mesh.faces.astype(np.uint32)
        self.ours = secant.Scene(self.vertices, self.faces, **ENGINE)
        self.theirs = o3d.t.geometry.RaycastingScene(nthreads=SETTINGS.threads)
        self.theirs.add_triangles(o3d.core.Tensor(self.vertices), o3d.core.Tensor(self.faces))
        # Open3D builds its tree on first use.
        self.theirs.compute_distance(o3d.core.Tensor(self.vertices[:1]))
        self.name, (self.low, self.high) = Path(path).stem, self.mesh.bounds
        self.compare = partial(compare, self.name)
        try:
            self.is_closed = self.ours.inside([]) is not None
        except ValueError:
            self.is_closed = False

    def are_apart(self, ours: Array, theirs: Array) -> Array:
        return ~np.isclose(ours, theirs, 1e-4, 1e-5 * self.mesh.scale)

    def rays(self, rays: list[Array]) -> None:
        ours, theirs = self.ours, self.theirs
        casts = Side(lambda *rays: ours.cast(*rays).t), open3d(theirs.cast_rays, "t_hit")
        self.compare("cast", "Open3D", rays, casts, differ=self.are_apart)
        self.compare("any hit", "Open3D", rays, (Side(ours.any_hit), open3d(theirs.test_occlusions)))
        # Open3D counts coincident faces once.
        self.compare("count", "Open3D", rays, (Side(ours.count), open3d(theirs.count_intersections)), allowed=0.1)
        listing = open3d(theirs.list_intersections)
        lists = (
            Side(ours.all_hits, digest=counted(lambda hits: hits.ray)),
            Side(listing.call, listing.convert, counted(lambda hits: hits["ray_ids"].numpy())),
        )
        self.compare("all hits", "Open3D", [array[: RAYS // 4] for array in rays], lists, allowed=0.1)

    def as_trimesh(self, rays: list[Array]) -> None:
        rays = [array[:TRIMESH_RAYS].astype(float) for array in rays]
        engines = secant.RayMeshIntersector(self.mesh, **ENGINE), trimesh.ray.ray_pyembree.RayMeshIntersector(self.mesh)
        for engine in engines:
            engine.intersects_any(*(array[:1] for array in rays))

        def sides(method: str, **options: Any) -> tuple[Side, Side]:
            return Side(getattr(engines[0], method), **options), Side(getattr(engines[1], method), **options)

        for method in "intersects_first", "intersects_any":
            self.compare(method, "trimesh", rays, sides(method))
        # trimesh steps over hits that are close together.
        locations = sides("intersects_location", digest=counted(lambda hits: hits[1]))
        self.compare("intersects_location", "trimesh", rays, locations, allowed=0.15)
        if self.is_closed:
            self.compare("contains", "trimesh", rays[:1], sides("contains_points"))

    def points(self, kind: str, points: Array) -> None:
        ours, theirs, points = self.ours, self.theirs, points.astype(np.float32)
        inputs = [points[: POINTS // 10]]
        distances = Side(lambda points: ours.nearest(points).distance), open3d(theirs.compute_distance)
        self.compare(f"nearest, {kind}", "Open3D", inputs, distances, differ=self.are_apart)
        if self.is_closed:
            signed = Side(ours.signed_distance), open3d(theirs.compute_signed_distance)
            self.compare(f"signed distance, {kind}", "Open3D", inputs, signed, differ=self.are_apart)
            self.compare(f"inside, {kind}", "Open3D", [points], (Side(ours.inside), open3d(theirs.compute_occupancy)))

    def voxels(self) -> None:
        # Open3D's grid has one voxel more than its bounds call for, and its rounding decides ties.
        side = float(np.float32((self.high - self.low).max() / (RESOLUTION - 1.4)))
        origin = (self.low - 0.37 * side).astype(np.float32).astype(float)
        size = np.ceil((self.high - origin) / side).astype(int)
        grid, vectors = secant.Grid(origin, side, tuple(size)), o3d.utility
        mesh = o3d.geometry.TriangleMesh(vectors.Vector3dVector(self.vertices), vectors.Vector3iVector(self.faces))
        make = o3d.geometry.VoxelGrid.create_from_triangle_mesh_within_bounds
        times, (ours, theirs) = race(
            lambda: self.ours.voxels(grid), lambda: make(mesh, side, origin, origin + size * side)
        )
        marked = np.zeros(size + 2, bool)
        marked[*np.array([voxel.grid_index for voxel in theirs.get_voxels()]).T] = True
        conclude(self.name, "surface voxels", "Open3D", "Many", times, ours != marked[:-2, :-2, :-2], 0.001)
        if self.is_closed:
            centres = origin + (np.indices(size, np.float32).transpose(1, 2, 3, 0) + 0.5) * side
            tensor = o3d.core.Tensor(np.ascontiguousarray(centres, np.float32))
            times, (ours, theirs) = race(
                lambda: self.ours.voxels(grid, solid=True),
                lambda: self.theirs.compute_occupancy(tensor, nthreads=SETTINGS.threads),
            )
            conclude(self.name, "solid voxels", "Open3D", "Many", times, ours != theirs.numpy(), 0.01)


def without_scene(random: np.random.Generator) -> None:
    """Neither Open3D nor trimesh has pair tests or culling."""
    origins, directions, centres = random.normal(size=(3, RAYS, 3)).astype(np.float32)
    radii = random.uniform(0.5, 1.5, RAYS).astype(np.float32)

    def our_hits(origins: Array, directions: Array, centres: Array, radii: Array) -> Array:
        return secant.intersect(secant.Rays(origins, directions), secant.Spheres(centres, radii), **ENGINE).hit

    def numpy_hits(origins: Array, directions: Array, centres: Array, radii: Array) -> Array:
        dot, offsets = partial(np.einsum, "ij,ij->i"), centres - origins
        along, outside = dot(offsets, directions), dot(offsets, offsets) - radii * radii
        return (outside <= 0) | ((along > 0) & (along * along >= outside * dot(directions, directions)))

    compare("random", "ray-sphere", "NumPy", [origins, directions, centres, radii], (Side(our_hits), Side(numpy_hits)))

    normals, offsets = np.vstack([np.eye(3), -np.eye(3)]).astype(np.float32), np.full(6, 0.1, np.float32)
    frustum = secant.Frustum.from_planes(normals, offsets)
    culls = (
        Side(lambda centres, radii: frustum.keeps(secant.Spheres(centres, radii), **ENGINE)),
        Side(lambda centres, radii: (normals @ centres.T + offsets[:, None]).min(axis=0) >= -radii),
    )
    compare("random", "cull spheres", "NumPy", [centres, radii], culls)


def main() -> None:
    random = np.random.default_rng(1)
    for subject in map(Subject, SETTINGS.meshes):
        origins = random.uniform(subject.low, subject.high, (RAYS, 3)).astype(np.float32)
        rays = [origins, random.normal(size=(RAYS, 3)).astype(np.float32)]
        subject.rays(rays)
        subject.as_trimesh(rays)
        triangles = subject.vertices[subject.faces[random.integers(len(subject.faces), size=POINTS)]]
        on_surface = (triangles * random.dirichlet([1, 1, 1], POINTS)[..., None]).sum(axis=1)
        subject.points("near", on_surface + random.uniform(-1, 1, (POINTS, 3)) * subject.mesh.scale / 200)
        subject.points("far", origins[:POINTS])
        subject.voxels()
    without_scene(random)
    end_table(
        f"Beside Open3D {o3d.__version__} and trimesh {trimesh.__version__} on Embree, by the items in a call, as the "
        f"geometric mean of the scenes. Many is {RAYS:,} rays or shapes (a quarter for all hits, and {TRIMESH_RAYS:,} "
        f"for trimesh), {POINTS:,} points (a tenth for distances), or {RESOLUTION} voxels along the longest side. "
        "trimesh, NumPy and Open3D's surface voxels use one thread:"
    )


if __name__ == "__main__":
    main()
