"""Changes to a scene."""

import operator
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ._calls import ALL, word
from ._stored import StoredScene
from .meshes import Instance, Mesh, Object, frozen, snapshot, to_native

SceneType = TypeVar("SceneType", bound=StoredScene)


class Edit(Generic[SceneType]):
    """Changes that `commit` turns into a new scene. The old one stays as it is, and objects keep their ids."""

    def __init__(self, scene: SceneType) -> None:
        self._scene, self._native, self._entries = scene, scene._native.edit(), list(scene._entries)

    def add(self, part: Object, mask: int = ALL) -> int:
        """Adds an object, and returns its id."""
        id = self._native.add(to_native(part), word("mask", mask))
        self._entries.append((snapshot(part), word("mask", mask)))
        return id

    def remove(self, id: int) -> None:
        """Removes an object. Its id is not used again."""
        self._entry(id)
        self._native.remove(id)
        self._entries[id] = None

    def replace(self, id: int, part: Object) -> None:
        """Puts another object under an id, with the same mask. This is how a table's shapes move."""
        mask = self._entry(id)[1]
        self._native.replace(id, to_native(part), mask)
        self._entries[id] = snapshot(part), mask

    def set_transform(self, id: int, matrix: ArrayLike) -> None:
        """Sets the matrix of a mesh or an instance, in place of any that it had."""
        part, mask = self._entry(id)
        if isinstance(part, Instance):
            self._native.set_transform(id, matrix)
            self._entries[id] = Instance(part.mesh, frozen(matrix)), mask
        else:
            self.replace(id, Instance(self._mesh(id), matrix))

    def set_vertices(self, id: int, vertices: ArrayLike) -> None:
        """Moves the vertices of a mesh, or of one instance in its own space. That is far quicker than a new tree."""
        (part, mask), mesh = self._entry(id), Mesh(vertices, self._mesh(id).faces)
        mesh._source_faces = self._mesh(id)._source_faces
        moved = Instance(mesh, part.matrix) if isinstance(part, Instance) else mesh
        if isinstance(part, Instance) and np.float64 in (mesh.vertices.dtype, part.mesh.vertices.dtype):
            # A refit would keep the old mesh's own origin, and so round otherwise than a copy of this scene does.
            self.replace(id, moved)
        else:
            self._native.set_vertices(id, mesh._native)
            self._entries[id] = moved, mask

    def set_mask(self, id: int, mask: int) -> None:
        """Sets an object's mask. A query sees it if their masks share a bit."""
        part = self._entry(id)[0]
        self._native.set_mask(id, word("mask", mask))
        self._entries[id] = part, word("mask", mask)

    def commit(self) -> SceneType:
        """Builds what has changed, and returns the new scene."""
        kind = type(self._scene)
        return kind.__new__(kind)._store(self._entries, self._scene._settings, None, self._native.commit())

    def _entry(self, id: int) -> tuple[Object, int]:
        if 0 <= operator.index(id) < len(self._entries) and (entry := self._entries[id]):
            return entry
        raise ValueError(f"there is no object {id}")

    def _mesh(self, id: int) -> Mesh:
        part = self._entry(id)[0]
        if isinstance(part, Mesh | Instance):
            return part.mesh if isinstance(part, Instance) else part
        raise ValueError(f"object {id} is a table of {type(part).__name__}, which has no matrix or vertices")
