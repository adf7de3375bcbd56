"""A scene's geometry and trees, and how it travels between processes."""

import sys
import uuid
import weakref
from typing import Any, Self

import numpy as np

from . import _native
from ._calls import Array, Settings
from ._turn import Turn
from .meshes import Instance, Mesh, Object, to_native

Entries = list[tuple[Object, int] | None]
"""By id, each object with its mask, unless it has been removed."""

# Copies of one scene that arrive in a process are one object there, and so are built once.
_arrived: "weakref.WeakValueDictionary[str, Any]" = weakref.WeakValueDictionary()


class StoredScene:
    """It pickles as its geometry, and builds its trees again when it is first used."""

    def _store(
        self, entries: Entries, settings: Settings, origin: list[float] | None, native: _native.Scene | None
    ) -> Self:
        self._entries, self._settings, self._origin, self._built = entries, settings, origin, native
        self._token, self._building = uuid.uuid4().hex, Turn()
        self._has_tables = any(entry and not isinstance(entry[0], Mesh | Instance) for entry in entries)
        return self

    @property
    def _native(self) -> _native.Scene:
        if self._built is None:
            with self._building.take():
                if self._built is None:
                    objects = [entry and (to_native(entry[0]), entry[1]) for entry in self._entries]
                    self._built = _native.Scene(_native.Engine(*self._settings), objects, self._origin)
        return self._built

    @property
    def objects(self) -> dict[int, Object]:
        """The objects, by id."""
        return {id: entry[0] for id, entry in enumerate(self._entries) if entry}

    @property
    def primitive_count(self) -> int:
        """The triangles and other shapes, with those of each instance."""
        return self._native.primitive_count

    @property
    def origin(self) -> Array:
        """The point that coordinates are measured from before they are rounded to `float32`."""
        return np.array(self._native.origin)

    @property
    def bounds(self) -> Array | None:
        """The lowest and highest corner of a box around everything but planes, if there is anything."""
        return None if (bounds := self._native.bounds) is None else np.array(bounds)

    def counters(self) -> dict[str, int]:
        """What has run where in this process, for all scenes with the same back end."""
        return _native.Engine(*self._settings).counters()

    def __reduce__(self) -> tuple[Any, ...]:
        origin = self._origin if self._built is None else self._built.origin
        return _arrive, (type(self), self._token, self._entries, self._settings, origin)

    def __dask_tokenize__(self) -> str:
        return self._token

    def __sizeof__(self) -> int:
        meshes = {part.mesh if isinstance(part, Instance) else part for part in self.objects.values()}
        return sum(
            map(
                sys.getsizeof,
                (part for mesh in meshes for part in ([mesh] if isinstance(mesh, Mesh) else vars(mesh).values())),
            )
        )

    def __repr__(self) -> str:
        return f"<secant.Scene of {len(self.objects)} objects>"


def _arrive(kind: type[StoredScene], token: str, entries: Entries, settings: Settings, origin: list[float]) -> Any:
    scene = kind.__new__(kind)._store(entries, settings, origin, None)
    scene._token = token
    return _arrived.setdefault(token, scene)
