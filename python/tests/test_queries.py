"""Each query, on inputs whose answers are known."""

import doctest
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
import secant
from numpy import inf
from numpy.testing import assert_allclose, assert_array_equal
from secant import MISS, Boxes, Disks, Instance, Planes, Rays, Scene, Spheres, Triangles

DOWN = [0, 0, -1]
# Looking down -z through 90 degrees, from 2 to 10.
PROJECTION = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1.25, -2.5], [0, 0, -1, 0]]


def moved(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


@pytest.mark.parametrize("backend", ["auto", "cpu", "gpu"])
def test_a_hit_has_every_field(backend):
    scene = Scene([[0, 0, 0], [4, 0, 0], [0, 4, 0]], [[0, 1, 2]], backend=backend)
    hits = scene.cast([[1, 2, 3], [1, 1, -2], [9, 9, 9]], [DOWN, [0, 0, 2], DOWN])
    assert_array_equal([hits.hit, hits.front], [[1, 1, 0], [1, 0, 0]])
    assert_array_equal([hits.object, hits.primitive], [[0, 0, MISS]] * 2)
    assert_allclose([hits.t, hits.u, hits.v], [[3, 1, inf], [0.25, 0.25, 0], [0.5, 0.25, 0]], 1e-6)
    assert_allclose(hits.point, [[1, 2, 0], [1, 1, 0], [np.nan] * 3], 1e-6)
    assert_array_equal(hits.normal, [[0, 0, 1], [0, 0, 1], [0, 0, 0]])
    assert (scene.counters()["on_gpu"] > 0) == (backend == "gpu")


def test_each_adapter_is_chosen_by_index_and_resolves_a_ray_at_a_corner_itself():
    vertices, faces = [[0, 0, 0], [4, 0, 0], [0, 4, 0]], [[0, 1, 2]]
    for index in range(len(secant.devices())):
        scene = secant.Scene(vertices, faces, adapter=index)
        assert scene.any_hit([0, 0, 1], DOWN)
        assert [scene.counters()[key] for key in ("on_gpu", "settled", "resolved_on_cpu")] == [1, 1, 0]
    with pytest.raises(RuntimeError, match="99"):
        secant.Scene(vertices, faces, adapter=99).any_hit([0, 0, 1], DOWN)


def test_crossings_count_an_edge_or_corner_once(cube):
    origins, directions = [[1, 1, 5], [9, 9, 9], [-1, -1, -1]], [DOWN, DOWN, [1, 1, 1]]
    assert_array_equal(cube.count(origins, directions), [2, 0, 2])
    assert_array_equal(cube.any_hit(origins, directions, t_max=[2, inf, 1]), [0, 0, 1])
    crossings = cube.all_hits(origins, directions)
    assert_array_equal([crossings.ray, crossings.t, crossings.point[:, 2]], [[0, 0, 2, 2], [3, 5, 1, 3], [2, 0, 0, 2]])
    assert_array_equal(crossings.offsets(3), [0, 2, 2, 4])
    assert_array_equal(cube.line_of_sight([1, 1, 9], [[1, 1, 2], [1, 1, 2.001]]), [0, 1])


def test_filters_and_every_kind_of_object(cube_mesh):
    parts = [cube_mesh, Instance(cube_mesh, moved(0, 0, 4)), Spheres([1, 0.5, 9], 1), Boxes([0, 0, 11], [2, 2, 12])]
    scene = Scene.from_objects([*parts, Disks([1, 1, 14], DOWN, 1), Planes(DOWN, 16)], masks=[1, 2, 4, 8, 16, 32])
    origins = np.array([1, 0.5, 20])
    hits = scene.cast(origins, DOWN, mask=[1, 2, 4, 8, 16, ~31, 0])
    origins[:] = 0
    assert_array_equal(hits.object, [0, 1, 2, 3, 4, 5, MISS])
    assert_array_equal(hits.point[:6], [[1, 0.5, z] for z in (2, 6, 10, 12, 14, 16)])
    assert_array_equal(hits.normal[:, 2], [1, 1, 1, 1, -1, -1, 0])
    assert_array_equal(scene.all_hits([1, 0.5, 20], DOWN, side="front").point[:, 2], [12, 10, 6, 2])
    assert_array_equal(scene.cast([1, 0.5, 20], DOWN, ignore=hits[4:6]).object, [5, 4])


def test_points_regions_and_grids(cube):
    points = [[1, 1, 1.5], [1, 0.5, 5]]
    nearest = cube.nearest(points)
    assert_array_equal(nearest.point, [[1, 1, 2], [1, 0.5, 2]])
    assert_array_equal([nearest.distance, cube.signed_distance(points)], [[0.5, 3], [-0.5, 3]])
    assert_array_equal([cube.inside(points), cube.nearest(points, within=1).found], [[1, 0]] * 2)
    assert_allclose(cube.winding_number(points), [1, 0], atol=0.01)
    assert_array_equal(cube.touches(Spheres(points, [0.4, 3])), [0, 1])
    touched = cube.overlaps(Boxes([[5] * 3, [-1] * 3], 9 * np.ones(3)))
    assert_array_equal([touched.region, touched.primitive], [[1] * 12, range(12)])
    assert [cube.voxels(4).sum(), cube.voxels(4, solid=True).sum()] == [56, 64]
    grid = secant.Grid([0.5, 0.5, 0], 1, (1, 1, 3))
    assert_array_equal(cube.distance_grid(grid), [[[-0.5, -0.5, 0.5]]])
    assert_array_equal(cube.voxels(secant.Grid([0.5, 0.5, 0.25], 0.5, (1, 2, 5)))[0, 1], [0, 0, 0, 1, 0])


def test_sweeps_and_characters(cube):
    sweep = cube.sweep(Boxes([0, 6, 0], [1, 7, 1]), [[0, -8, 0], [0, 8, 0]])
    assert_allclose(sweep.t, [0.5, inf], 1e-5)
    assert_array_equal(sweep.normal[0], [0, 1, 0])
    moves = cube.walk(secant.Character([0.25] * 3), [[1, 4, 1], [5, 1, 1]], [[0, -9, 0], [-9, 0, 0]])
    assert_allclose(moves.position, [[1, 2.25, 1], [2.25, 1, 1]], atol=0.01)
    assert_array_equal([moves.grounded, moves.start], [[1, 0], [secant.Start.FREE] * 2])
    assert_array_equal(moves.contacts["kind"][:, 0], [secant.ContactKind.GROUND, secant.ContactKind.WALL])


def test_edits_make_a_new_scene_that_pickles_whole(cube, cube_mesh):
    edit, centres = cube.edit(), np.array([[5.0, 1, 0]])
    ids = [edit.add(part) for part in (cube_mesh, Spheres(centres, 1), cube_mesh, Instance(cube_mesh, moved(11, 0, 0)))]
    centres[:] = 0
    edit.remove(1)
    edit.set_transform(3, moved(7, 0, 0))
    edit.set_transform(3, moved(7, 0, 1))
    edit.set_vertices(0, cube_mesh.vertices * [1, 1, 2])
    edit.set_vertices(4, cube_mesh.vertices * [1, 1, 3])
    edit.set_mask(2, 2)
    scene, origins = edit.commit(), [[x, 1, 10] for x in (1, 5, 8, 12)]
    assert not scene.objects[3].matrix.flags.writeable
    assert ids == [1, 2, 3, 4] and cube.cast(origins[0], DOWN).t == 8
    for copy in scene, pickle.loads(pickle.dumps(scene)):
        hits = copy.cast(origins, DOWN)
        assert_array_equal([hits.object, hits.t], [[0, 2, 3, 4], [6, 9, 7, 4]])
        assert not copy.any_hit(origins[1], DOWN, mask=1)
        assert list(copy.objects) == [0, 2, 3, 4] and copy.edit().add(cube_mesh) == 5


def test_map_coordinates_keep_their_precision(tmp_path):
    corners = np.array([[600000, 5000000.0625, 10], [600001, 5000000.0625, 10], [600000, 5000000.1875, 10]])
    path, origin = tmp_path / "plot.obj", [600000.25, 5000000.125, 30]
    path.write_text("".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f 1 2 3\n")
    for scene in Scene(corners, [[0, 1, 2]]), Scene.load(path), pickle.loads(pickle.dumps(Scene.load(path))):
        assert_array_equal(scene.cast(origin, DOWN).point, [600000.25, 5000000.125, 10])
    wall = Scene.from_objects([Planes(np.float32([0, 1, 0]), -5000000.375)], origin=[0, 5000000, 0])
    assert wall.cast([0, 5000000, 0], [0, 1, 0]).t == 0.375
    assert secant.intersect(Rays(origin, DOWN), Triangles(*corners)).t == 20
    frustum = secant.Frustum(PROJECTION @ moved(0, -5000000, 0), "zero-to-one")
    assert_array_equal(frustum.cull([[0, 5000003.0625, -3], [0, 5000002.9375, -3]]), [1])


def test_a_file_keeps_its_instances_and_polygons(tmp_path, cube_mesh):
    import trimesh

    model = trimesh.Scene()
    model.add_geometry(trimesh.Trimesh(cube_mesh.vertices, cube_mesh.faces), geom_name="cube", transform=moved(5, 0, 0))
    model.graph.update("second", matrix=moved(9, 0, 1), geometry="cube")
    model.export(tmp_path / "two.glb")
    first, second = secant.load(tmp_path / "two.glb")
    assert first.mesh is second.mesh
    assert_array_equal(Scene.load(tmp_path / "two.glb").cast([[6, 1, 9], [10, 1, 9]], DOWN).t, [7, 6])
    (tmp_path / "quad.off").write_text("OFF\n4 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n3 0 1 2\n")
    assert_array_equal(pickle.loads(pickle.dumps(secant.load(tmp_path / "quad.off")[0])).source_faces, [0, 0, 1])


def test_pair_tests():
    rays = Rays([[0, 0, 5], [3, 0, 5]], DOWN)
    spans = secant.intersect(rays, Spheres([0, 0, 0], 1))
    assert_array_equal([spans.t_enter, spans.t_exit, spans.count], [[4, inf], [6, -inf], [2, 0]])
    assert_array_equal(secant.intersect(rays, Boxes([-1] * 3, [1] * 3)).t_exit, [6, -inf])
    assert_array_equal(secant.intersect(rays, Planes([0, 0, 1], -2)).t, [3, 3])
    assert_array_equal(secant.intersect(rays, Disks([0, 0, 1], DOWN, 1)).t, [4, inf])
    triangle = Triangles([-1, -1, 0], [3, -1, 0], [-1, 3, 0])
    assert_array_equal(secant.intersect(rays, triangle).u, [0.25, 0])
    assert_array_equal(secant.intersect(triangle, Boxes([[1, 1, 0], [1, 1, 1e-9]], [2, 2, 2])).hit, [1, 0])
    assert not hasattr(spans, "u")


def test_culling():
    frustum = secant.Frustum(PROJECTION, "zero-to-one")
    boxes = Boxes(
        [[11, -1, -30], [-50, -1, -6], [0, 0, 1], [0, 0, -4]], [[40, 1, -5], [50, 1, -5], [1, 1, 2], [1, 1, -3]]
    )
    for each in frustum, secant.Frustum.from_planes(frustum.planes[:, :3], frustum.planes[:, 3]):
        assert [each.cull(boxes).tolist(), each.cull(boxes, tight=True).tolist()] == [[0, 1, 3], [1, 3]]
    kinds = secant.Containment
    assert frustum.classify(boxes).tolist() == [kinds.OUTSIDE, kinds.CROSSING, kinds.OUTSIDE, kinds.INSIDE]
    assert_array_equal(frustum.keeps(Spheres([0, 0, 0], 1), [moved(0, 0, -5), moved(0, 0, 5)]), [1, 0])
    assert np.abs(frustum.corners).max() == 10
    kept = secant.CullSet(boxes)
    kept.remove([1])
    kept.update([2], Boxes([0, 0, -5], [1, 1, -4]))
    assert kept.extend(Boxes([0, 0, -5], [1, 1, -4])) == range(4, 5)
    assert kept.cull(frustum, tight=True).tolist() == [2, 3, 4]


def test_sensors(cube):
    eye, directions = secant.pinhole_rays([1, 1, 5], [1, 1, 0], 90, (4, 2))
    assert_allclose(directions[0, 0] / -directions[0, 0, 2], [-1.5, 0.5, -1], 1e-6)
    assert cube.cast(eye, directions).t.shape == (2, 4)
    camera = secant.calibrated_rays([[10, 0, 2], [0, 10, 1], [0, 0, 1]], moved(-1, -1, 3), (4, 2))
    assert_allclose(cube.cast(*camera).point[0, 0], [0.55, 0.85, 0], atol=1e-6)
    scan = cube.cast(*secant.lidar_rays([0.5, 1, 1], [0, 90], 4))
    assert_allclose(scan.t, [[1.5, 1, 0.5, 1], [1] * 4], 1e-6)


def test_the_manual_runs():
    assert doctest.testmod(secant) == (0, 3)
    blocks = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/python.md").read_text(), re.S)
    assert len(blocks) > 3
    exec("\n".join(blocks), {})
