"""The adapter, beside trimesh's own engine."""

import copy
import pickle

import numpy as np
import pytest
import secant
import trimesh
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def mesh():
    mesh = trimesh.creation.torus(1, 0.4)
    mesh.ray = secant.RayMeshIntersector(mesh)
    return mesh


def test_each_method_gives_what_trimesh_does(mesh, rays):
    own, rays = trimesh.ray.ray_triangle.RayMeshIntersector(mesh), rays[:, :200].astype(np.float64)
    for method in "intersects_first", "intersects_any":
        ours, theirs = (getattr(engine, method)(*rays) for engine in (mesh.ray, own))
        assert_array_equal(ours, theirs, strict=True)
    for multiple_hits in True, False:
        ours, theirs = (engine.intersects_location(*rays, multiple_hits=multiple_hits) for engine in (mesh.ray, own))
        assert len(ours[0]) > 30
        for found, expected in zip(ours, theirs, strict=True):
            assert_allclose(found[np.lexsort(ours[1:])], expected[np.lexsort(theirs[1:])], atol=1e-5, strict=True)
    assert_array_equal(mesh.ray.intersects_id(*rays, max_hits=1), mesh.ray.intersects_id(*rays, multiple_hits=False))
    assert_array_equal(mesh.contains(rays[0]), own.contains_points(rays[0]), strict=True)
    assert [part.shape for part in mesh.ray.intersects_location([[9, 9, 9]], [[1, 0, 0]])] == [(0, 3), (0,), (0,)]


def test_it_follows_the_mesh_and_its_copies(mesh):
    def height(mesh):
        return mesh.ray.intersects_location([[1, 0.001, 9]], [[0, 0, -1]], multiple_hits=False)[0][0, 2]

    first, scene = height(mesh), mesh.ray.scene
    assert mesh.ray.scene is scene
    mesh.apply_translation([0, 0, 2])
    assert height(mesh) == pytest.approx(first + 2)
    mesh.vertices[:, 2] += 1
    for each in mesh, pickle.loads(pickle.dumps(mesh)), copy.deepcopy(mesh):
        assert height(each) == pytest.approx(first + 3)
    mesh.update_faces(np.arange(1, len(mesh.faces)))
    assert mesh.contains([[-1, 0, 3], [0, 0, 3]]).tolist() == [True, False]
