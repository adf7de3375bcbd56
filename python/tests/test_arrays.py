"""NumPy's habits, and bad input."""

import tracemalloc

import numpy as np
import pytest
import secant
from numpy import nan
from numpy.testing import assert_array_equal
from secant import Boxes, Instance, Mesh, Rays, Scene, Spheres

TRIANGLE, DOWN = [[0, 0, 0], [4, 0, 0], [0, 4, 0]], [0, 0, -1]


def unaligned(array):
    return np.frombuffer(b"x" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        unaligned,
        lambda array: array.astype(np.float64),
        lambda array: array.astype(">f4"),
        lambda array: array[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
        lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    ],
)
def test_every_layout_gives_the_same_hits(ball, rays, form):
    hits = ball.cast(*(form(array.reshape(40, 150, 3)) for array in rays))
    assert_array_equal(hits.records, ball.cast(*rays).records.reshape(40, 150))
    assert 0 < hits.hit.sum() < 6000


@pytest.mark.parametrize(
    "shapes", [((), ()), ((0,), ()), ((), (5000,)), ((70, 1), (80,)), ((3, 1, 5), (4, 1)), ((2, 0), (1,))]
)
def test_arguments_broadcast(ball, rays, shapes):
    origins, directions = (
        array[: int(np.prod(shape))].reshape(*shape, 3) for array, shape in zip(rays, shapes, strict=True)
    )
    hits, shape = ball.cast(origins, directions), np.broadcast_shapes(*shapes)
    flat = [np.ascontiguousarray(array).reshape(-1, 3) for array in np.broadcast_arrays(origins, directions)]
    assert_array_equal(hits.records.reshape(-1), ball.cast(*flat).records)
    assert (hits.t.shape, hits.point.shape) == (shape, (*shape, 3))


def test_inputs_are_neither_expanded_nor_copied(cube):
    points = np.random.default_rng(1).random((500_000, 3), np.float32)
    tracemalloc.start()
    cube.any_hit(points, points[0]), cube.any_hit(points[:1000, None], points[:500])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 500_000 < peak < 1_100_000


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4"])
def test_faces_are_of_any_integer_type(dtype):
    assert Scene(np.array(TRIANGLE, dtype), np.array([[0, 1, 2]], dtype)).cast([1, 1, 3], DOWN).t == 3


def test_nothing_is_a_valid_scene_and_batch(cube):
    assert not Scene([], []).any_hit([0, 0, 0], DOWN)
    assert cube.nearest([]).point.shape == (0, 3) and len(cube.all_hits([], [])) == 0


def late_flaw(value):
    array = np.ones((9, 1000, 3), np.float32)
    array[7, 123] = value
    return array


@pytest.mark.parametrize(
    ("kind", "message", "call"),
    [
        (ValueError, r"origins\[7, 123\]: NaN", lambda cube: cube.cast(late_flaw(nan), DOWN)),
        (ValueError, r"directions\[7, 123\]: .* zero", lambda cube: cube.all_hits(np.ones((2, 1, 1, 3)), late_flaw(0))),
        (ValueError, r"t_max\[1\]: NaN", lambda cube: cube.count(DOWN, DOWN, t_max=[1, nan])),
        (ValueError, r"ends\[7, 123\]: .* infinite", lambda cube: cube.line_of_sight(DOWN, late_flaw(np.inf))),
        (ValueError, r"points\[7, 123\]: NaN", lambda cube: cube.inside(late_flaw(nan))),
        (ValueError, r"radii\[1\]: .* negative", lambda cube: cube.touches(Spheres(DOWN, [1, -1]))),
        (
            ValueError,
            r"motions\[7, 123\]",
            lambda cube: cube.walk(secant.Character([0.1] * 3), [9] * 3, late_flaw(nan)),
        ),
        (ValueError, r"maxs\[7, 123\]", lambda _: secant.intersect(Rays(DOWN, DOWN), Boxes(DOWN, late_flaw(nan)))),
        (ValueError, r"centres\[1\]", lambda _: Scene.from_objects([Spheres([DOWN, [nan] * 3], 1)])),
        (ValueError, r"mask\[1\]: .* range", lambda cube: cube.cast(DOWN, DOWN, mask=[1, 1 << 40])),
        (ValueError, r"faces\[1\]: index 3 .* 3 vertices", lambda _: Scene(TRIANGLE, [[0, 1, 2], [0, 1, 3]])),
        (ValueError, r"faces\[0\]: -1 is out of range", lambda _: Scene(TRIANGLE, [[0, 1, -1]])),
        (ValueError, r"faces\[0\]: 4294967298 is out", lambda _: Scene(TRIANGLE, [[0, 1, 2 + (1 << 32)]])),
        (ValueError, r"vertices\[2\]: NaN", lambda _: Scene([DOWN, DOWN, [nan] * 3], [[0, 1, 2]])),
        (ValueError, r"faces must have the shape \(..., 3\), not \(1, 4\)", lambda _: Scene(TRIANGLE, [[0, 1, 2, 0]])),
        (
            ValueError,
            r"origins must have the shape \(..., 3\), not \(3, 2\)",
            lambda cube: cube.cast(np.ones((3, 2)), DOWN),
        ),
        (
            ValueError,
            r"origins \(2, 3\) and directions \(3, 3\) do not",
            lambda cube: cube.cast([DOWN] * 2, [DOWN] * 3),
        ),
        (ValueError, r"points: .*inhomogeneous", lambda cube: cube.nearest([DOWN, [1]])),
        (ValueError, r"not closed", lambda _: Scene(TRIANGLE, [[0, 1, 2]]).inside(DOWN)),
        (
            ValueError,
            r"object 0: .* singular",
            lambda _: Scene.from_objects([Instance(Mesh([], []), np.diag([0, 1, 1, 1]))]),
        ),
        (ValueError, r"backend must be", lambda _: Scene([], [], backend="cuda")),
        (ValueError, r"resolution must be", lambda cube: cube.voxels(-1)),
        (ValueError, r"no object 3", lambda cube: cube.edit().remove(3)),
        (ValueError, r"points\[7, 123, 0\] is masked", lambda cube: cube.inside(np.ma.masked_values(late_flaw(9), 9))),
        (MemoryError, r"rows", lambda _: Scene.from_objects([Spheres(np.ones((10**6, 3)), np.ones((10**6, 1)))])),
        (TypeError, r"faces must hold integers, not float64", lambda _: Scene(TRIANGLE, [[0.0, 1, 2]])),
        (TypeError, r"directions must hold real numbers", lambda cube: cube.cast(DOWN, [1j, 0, 0])),
        (TypeError, r"backend is no option of a query", lambda cube: cube.cast(DOWN, DOWN, backend="cpu")),
        (TypeError, r"points must hold real numbers", lambda cube: cube.inside(None)),
        (TypeError, r"regions must be Boxes or Spheres", lambda cube: cube.touches([DOWN])),
        (TypeError, r"no test between Rays and Rays", lambda _: secant.intersect(Rays(DOWN, DOWN), Rays(DOWN, DOWN))),
        (MemoryError, r"allocate", lambda cube: cube.cast(np.broadcast_to(DOWN, (1 << 48, 3)), DOWN)),
        (FileNotFoundError, r"absent.obj", lambda _: Scene.load("absent.obj")),
        (ValueError, r"origins\[1\].*outside the range", lambda cube: cube.cast([[0, 0, 0], [1e300, 0, 0]], DOWN)),
    ],
)
def test_bad_input_names_the_argument_and_the_row(cube, kind, message, call):
    with pytest.raises(kind, match=message):
        call(cube)
