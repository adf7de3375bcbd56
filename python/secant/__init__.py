"""Exact geometric intersection queries in massive batches, on the GPU and on SIMD CPUs.

>>> import secant
>>> scene = secant.Scene([[0, 0, 0], [4, 0, 0], [0, 4, 0]], [[0, 1, 2]])
>>> scene.cast([[1, 1, 3], [9, 9, 3]], [0, 0, -1]).t
array([ 3., inf], dtype=float32)

Arguments broadcast against each other as in NumPy, with a last axis of 3 for points and vectors. Results have the
shape in front of that. If an argument is a Dask array, the results are too.
"""

import os

from . import _native
from ._calls import ALL, MISS
from .culling import Containment, CullSet, Frustum
from .edit import Edit
from .meshes import Instance, Mesh, load
from .pairs import intersect
from .results import ContactKind, Crossings, Hits, Intersections, Movements, Nearest, Overlaps, Start, SweepHits
from .scene import Scene
from .sensors import calibrated_rays, lidar_rays, pinhole_rays
from .shapes import Boxes, Character, Disks, Grid, Planes, Rays, Spheres, Triangles
from .trimesh import RayMeshIntersector

__all__ = [
    "ALL",
    "MISS",
    "Boxes",
    "Character",
    "ContactKind",
    "Containment",
    "Crossings",
    "CullSet",
    "Disks",
    "Edit",
    "Frustum",
    "Grid",
    "Hits",
    "Instance",
    "Intersections",
    "Mesh",
    "Movements",
    "Nearest",
    "Overlaps",
    "Planes",
    "RayMeshIntersector",
    "Rays",
    "Scene",
    "Spheres",
    "Start",
    "SweepHits",
    "Triangles",
    "calibrated_rays",
    "devices",
    "intersect",
    "lidar_rays",
    "load",
    "pinhole_rays",
]


def devices() -> list[str]:
    """The usable GPU adapters, the most promising first. An index, or any part of a name, serves as `adapter`."""
    return _native.devices()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.after_fork)
