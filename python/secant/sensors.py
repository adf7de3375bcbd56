"""The rays of cameras and lidars, as one origin and many directions: `scene.cast(*rays)`."""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._calls import Array, counts, vector


def pinhole_rays(
    eye: ArrayLike, look_at: ArrayLike, fov: float, size: tuple[int, int], up: ArrayLike = (0, 1, 0)
) -> tuple[Array, Array]:
    """A unit direction through each pixel's centre, as `(height, width, 3)` from the top left.

    `fov` is the vertical angle in degrees, and `size` is the width and the height.
    """
    start = np.array(vector("eye", eye))
    forward = list(vector("look_at", look_at) - start)
    return start, _native.pinhole_directions(forward, vector("up", up), fov, counts("size", size, 2))


def calibrated_rays(intrinsic: ArrayLike, extrinsic: ArrayLike, size: tuple[int, int]) -> tuple[Array, Array]:
    """The same for a camera as OpenCV and Open3D describe it: a 3-by-3 matrix, and a 4-by-4 one from world to camera.

    Pixel `(0, 0)` has its centre at `(0.5, 0.5)`. Directions reach a depth of 1, so `t` is the depth.
    """
    (width, height), pose = counts("size", size, 2), np.linalg.inv(_matrix("extrinsic", extrinsic, 4))
    x, y, z = (pose[:3, :3] @ np.linalg.inv(_matrix("intrinsic", intrinsic, 3))).T
    rows = (np.arange(height) + 0.5)[:, None, None] * y + z
    return pose[:3, 3], (rows + (np.arange(width) + 0.5)[:, None] * x).astype(np.float32)


def lidar_rays(pose: ArrayLike, elevations: ArrayLike, steps: int) -> tuple[Array, Array]:
    """One turn of a spinning lidar, as unit directions of shape `(len(elevations), steps, 3)`.

    `pose` is its position, or a 4-by-4 matrix from it to the world. It turns about its own z, from +x towards +y.
    `elevations` are its beams' angles above the horizon, in degrees.
    """
    if np.ndim(pose) == 2:
        matrix = _matrix("pose", pose, 4)
        position, rotation = matrix[:3, 3], matrix[:3, :3]
    else:
        position, rotation = np.array(vector("pose", pose)), np.eye(3)
    elevation = np.radians(np.asarray(elevations, np.float64))[..., None]
    azimuth = np.linspace(0, 2 * np.pi, counts("steps", steps, 1)[0], endpoint=False)
    parts = np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth), np.sin(elevation)
    return position, (np.stack(np.broadcast_arrays(*parts), axis=-1) @ rotation.T).astype(np.float32)


def _matrix(name: str, value: ArrayLike, side: int) -> Array:
    matrix = np.asarray(value, np.float64)
    if matrix.shape != (side, side) or not np.isfinite(matrix).all() or np.linalg.det(matrix) == 0:
        raise ValueError(f"{name} must be an invertible {side}-by-{side} matrix")
    return matrix
