"""Meshes, their instances, and mesh files."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._calls import Array
from .shapes import Boxes, Disks, Planes, Spheres


class Mesh:
    """A copy of `(n, 3)` vertices and `(m, 3)` vertex indices. `float64` vertices keep map coordinates precise."""

    def __init__(self, vertices: ArrayLike, faces: ArrayLike) -> None:
        self._native = _native.Mesh(vertices, faces)
        self._source_faces: Array | None = None

    @property
    def vertices(self) -> Array:
        """A copy of the vertices."""
        return self._native.vertices()

    @property
    def faces(self) -> Array:
        """A copy of the triangles' vertex indices."""
        return self._native.faces()

    @property
    def source_faces(self) -> Array:
        """For each triangle, the polygon of its file that it was cut from."""
        return np.arange(len(self.faces), dtype=np.uint32) if self._source_faces is None else self._source_faces.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return Mesh, (self.vertices, self.faces), {"_source_faces": self._source_faces}

    def __sizeof__(self) -> int:
        return self._native.nbytes


@dataclass(frozen=True, eq=False)
class Instance:
    """A mesh under a 4-by-4 affine matrix that acts on column vectors. Instances of one mesh share its tree."""

    mesh: Mesh
    matrix: ArrayLike


Object: TypeAlias = Mesh | Instance | Spheres | Boxes | Disks | Planes


def load(path: str | PathLike[str]) -> list[Mesh | Instance]:
    """The objects of an OBJ, STL, PLY, OFF, glTF or GLB file: one, or in glTF one for each node with a mesh."""
    natives, placements = _native.load(path)
    meshes = [Mesh.__new__(Mesh) for _ in natives]
    for mesh, native in zip(meshes, natives, strict=True):
        mesh._native, mesh._source_faces = native, faces if len(faces := native.source_faces()) else None
    return [meshes[at] if matrix is None else Instance(meshes[at], np.array(matrix)) for at, matrix in placements]


def to_native(part: Object) -> _native.Object:
    if isinstance(part, Mesh):
        return _native.Object.mesh(part._native, None)
    if isinstance(part, Instance) and isinstance(part.mesh, Mesh):
        return _native.Object.mesh(part.mesh._native, part.matrix)
    if isinstance(part, Spheres | Boxes | Disks | Planes):
        return _native.Object.table(vars(part))
    raise TypeError(
        f"a scene holds Mesh, Instance of a Mesh, Spheres, Boxes, Disks and Planes, not {type(part).__name__}"
    )


def snapshot(part: Object) -> Object:
    """The same object, safe from later writes to the caller's arrays."""
    if isinstance(part, Mesh):
        return part
    fields = {name: frozen(value) for name, value in vars(part).items() if not isinstance(value, Mesh)}
    return replace(part, **fields)


def frozen(value: ArrayLike) -> Any:
    array = np.array(value)
    array.flags.writeable = False
    return array
