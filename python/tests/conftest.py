import numpy as np
import pytest
import secant
import trimesh


@pytest.fixture(scope="session")
def cube_mesh():
    """The closed cube from 0 to 2."""
    box = trimesh.creation.box(bounds=[[0, 0, 0], [2, 2, 2]])
    return secant.Mesh(box.vertices, box.faces)


@pytest.fixture(scope="session")
def cube(cube_mesh):
    return secant.Scene(cube_mesh.vertices, cube_mesh.faces)


@pytest.fixture(scope="session")
def ball():
    sphere = trimesh.creation.icosphere(3)
    return secant.Scene(sphere.vertices, sphere.faces)


@pytest.fixture
def rays():
    return np.random.default_rng(1).normal(size=(2, 6000, 3)).astype(np.float32)
