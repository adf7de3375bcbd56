"""Dask arrays, in threads and on a local cluster."""

import os
import time

import dask
import dask.array as da
import numpy as np
import pytest
import secant
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

MEMORY_LIMIT = 400_000_000


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": MEMORY_LIMIT, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def test_every_query_stays_lazy_and_equals_the_direct_call(ball, cube_mesh, rays):
    shapes = secant.Scene.from_objects([cube_mesh, secant.Spheres([[-1, 0, 0]], 0.7)])
    frustum = secant.Frustum(np.eye(4), "zero-to-one")
    queries = [
        lambda a, b: ball.cast(a, b).records,
        lambda a, b: shapes.cast(a, b[0], mask=(a[..., 0] > 0).astype(int)).point,
        lambda a, b: shapes.all_hits(a, b[0]).records,
        lambda a, b: shapes.all_hits([3, 0, 0], b).normal,
        lambda a, b: ball.count(a[:, :1], np.asarray(rays[1, :7])),
        lambda a, b: ball.line_of_sight(a, b),
        lambda a, _: ball.nearest(a, within=1).records,
        lambda a, _: ball.inside(a),
        lambda a, _: ball.overlaps(secant.Spheres(a, 0.05)).records,
        lambda a, b: ball.walk(secant.Character([0.1] * 3), a[0], b[0]).position,
        lambda a, b: secant.intersect(secant.Rays(a + 1e7, b), secant.Spheres(b + np.float64(1e7), 1)).records,
        lambda a, _: frustum.cull(a),
    ]
    direct = rays[:, :600].reshape(2, 20, 30, 3)
    lazy = da.from_array(direct[0], chunks=(7, 30, 2)), da.from_array(direct[1], chunks=(10, 11, 3))
    for query in queries:
        with dask.config.set(scheduler=lambda *_, **__: pytest.fail("it was computed")):
            result = query(*lazy)
        assert_array_equal(result.compute(scheduler="threads"), query(*direct), strict=True)


def test_a_lazy_query_keeps_its_arguments_and_takes_blocks_of_unknown_length(ball, rays):
    origins, direction = da.from_array(rays[0], chunks=(1000, 3)), np.ones(3)
    hits = ball.any_hit(origins[origins[:, 0] > 0], direction)
    direction[:] = -1
    assert_array_equal(hits.compute(scheduler="threads"), ball.any_hit(rays[0][rays[0, :, 0] > 0], [1, 1, 1]))


def test_an_error_names_its_block_and_row(ball):
    points = np.ones((100, 3))
    points[57] = np.nan
    with pytest.raises(ValueError, match=r"starts at \[50\]: points\[7\]: NaN"):
        ball.inside(da.from_array(points, chunks=10)).compute(scheduler="threads")


def test_each_worker_builds_the_scene_once(client, ball, rays):
    def built():
        return [id(scene._built) for scene in secant._stored._arrived.values() if scene._built]

    hits, seen = ball.cast(*(da.from_array(array, chunks=(100, 3)) for array in rays)), []
    for field in "t", "point":
        assert_array_equal(client.compute(getattr(hits, field)).result(), getattr(ball.cast(*rays), field))
        seen.append(client.run(built))
    assert all(len(ids) <= 1 and seen[0][worker] in ([], ids) for worker, ids in seen[1].items())
    assert any(seen[0].values()) and not built()


def test_a_worker_may_be_killed_half_way(client, ball, rays, tmp_path):
    marker = tmp_path / "killed"

    def fatal(block, block_id=None):
        time.sleep(0.01)
        if block_id[0] == 15 and not marker.exists():
            marker.touch()
            os._exit(1)
        return block

    origins = da.from_array(rays[0], chunks=(200, 3)).map_blocks(fatal, meta=rays[0, :0])
    assert_array_equal(client.compute(ball.cast(origins, rays[1]).records).result(), ball.cast(*rays).records)
    assert marker.exists()


def test_a_batch_may_be_larger_than_the_workers_memory(client, cube):
    def block(block_id=None):
        origins = np.full((500_000, 3), [9.0, 1, 5])
        origins[: block_id[0], 0] = 1
        return origins

    origins = da.map_blocks(block, chunks=((500_000,) * 70, (3,)), meta=np.empty((0, 3)))
    assert origins.nbytes > 2 * MEMORY_LIMIT
    hits = cube.cast(origins, [0, 0, -1])
    assert client.compute(da.where(hits.hit, hits.t, 0).sum()).result() == 3 * sum(range(70))
