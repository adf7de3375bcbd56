"""Times whole commands of each size, and their reading and writing beside trimesh, Open3D and pandas."""

import json
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import open3d as o3d
import pandas as pd
import trimesh
from report import SETTINGS, cell, detail, end_table, note, race

SIZES = 1, 100, 10_000, 1_000_000
TABLE_ROWS, JOB_RAYS = SIZES[-1], 10_000_000
SMALL_JOB_ROWS, SMALL_JOB_SECONDS = 10_000, 0.05
JOBS = {
    "cast": "cast ball.stl --rays rays-{}.npy",
    "cast --hits any": "cast ball.stl --hits any --rays rays-{}.npy",
    "cast --hits count": "cast ball.stl --hits count --rays rays-{}.npy",
    "cast --hits all": "cast ball.stl --hits all --rays rays-{}.npy",
    "nearest": "nearest ball.stl --points points-{}.npy",
    "inside": "inside ball.stl --points points-{}.npy",
    "intersect": "intersect ray-sphere rays-{0}.npy spheres-{0}.npy",
    "cull": "cull --planes planes.npy --spheres spheres-{}.npy",
}

random = np.random.default_rng(1)


def secant(*arguments: str, output: str = "out.npy") -> dict[str, Any]:
    """Runs the program with its default back end, and returns its statistics."""
    options = "-o", output, "--stats", "stats.json", "--threads", str(SETTINGS.threads)
    finished = subprocess.run([SETTINGS.program, *arguments, *options], capture_output=True, text=True)
    if finished.returncode:
        raise SystemExit(finished.stderr)
    return json.loads(Path("stats.json").read_text())


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise SystemExit(complaint)


def jobs() -> None:
    """Each size's rows begin with the last one's, so its output must begin as the last that `--check` passed."""
    ball = trimesh.creation.icosphere(4)
    ball.export("ball.stl")
    np.save("planes.npy", np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), np.full(6, 0.5)]))
    numbers = random.uniform(-1.5, 1.5, (SIZES[-1], 9)).astype(np.float32)
    tables = {"rays": numbers[:, :6], "points": numbers[:, :3], "spheres": np.abs(numbers[:, 5:])}
    for size in SIZES:
        for name, table in tables.items():
            np.save(f"{name}-{size}.npy", table[:size])
    for row, command in JOBS.items():
        for size in SIZES:
            arguments = command.format(size).split()
            (seconds,), _ = race(partial(secant, *arguments))
            cell(f"`{row}`", f"{size:,}", seconds * 1e3)
            if size <= SMALL_JOB_ROWS:
                secant(*arguments, "--check", output="checked.npy")
                ratio = seconds / SMALL_JOB_SECONDS
                note(f"{row}, {size:,}", ratio, "A small command", "50 ms", goal="≤ 1", is_cost=True)
            checked = np.load("checked.npy")
            require(np.array_equal(np.load("out.npy")[: len(checked)], checked), f"{row} differs for {size} rows")
    end_table(f"Milliseconds for a whole command, by the rows of its table, at a ball of {len(ball.faces)} triangles:")


def beside(work: str, peer: str, ours: float, theirs: float) -> None:
    for column, value in ("Its ms", theirs * 1e3), ("Secant's ms", ours * 1e3), ("Ratio", theirs / ours):
        cell(f"{work}, beside {peer}", column, value)
    note(work, theirs / ours, "Reading and writing files", "trimesh, Open3D or pandas", goal="≥ 1")


def meshes(mesh: trimesh.Trimesh) -> None:
    expected = None
    for extension in "ply", "obj", "off", "stl", "glb":
        mesh.export(file := f"mesh.{extension}")
        peers = {
            "trimesh": partial(trimesh.load_mesh, file, process=False),
            "Open3D": partial(o3d.io.read_triangle_mesh, file),
        }
        times, (by_trimesh, by_open3d) = race(*peers.values())
        require(len(by_trimesh.faces) == len(mesh.faces) and by_open3d.has_triangles(), f"a peer misread {file}")
        ours = min(secant("cast", file, "--rays", "few.npy")["load_s"] for _ in range(SETTINGS.runs))
        # Text rounds the vertices.
        found = np.load("out.npy")["t"]
        expected = found if expected is None else expected
        require(np.isclose(found, expected, 1e-3, 1e-4 * mesh.scale).mean() > 0.99, f"{file} gives other hits")
        theirs, peer = min(zip(times, peers, strict=True))
        beside(f"Read {extension.upper()}", peer, ours, theirs)


def tables(mesh: trimesh.Trimesh, rays: np.ndarray) -> None:
    """Secant's time is all of the command's, with casts at a box. For reading, their answers are a byte each."""
    trimesh.creation.box(bounds=mesh.bounds).export("box.stl")
    np.save("table.npy", rays)
    pd.DataFrame(rays, columns=["ox", "oy", "oz", "dx", "dy", "dz"]).to_csv("table.csv", index=False)
    cast = partial(secant, "cast", "box.stl", "--rays", "table.csv")
    times, _ = race(lambda: cast("--hits", "any"), lambda: pd.read_csv("table.csv"))
    beside("Read CSV", "pandas", *times)
    cast()
    hits = pd.DataFrame(np.load("out.npy"))
    times, _ = race(
        lambda: secant("cast", "box.stl", "--rays", "table.npy", output="out.csv"),
        lambda: hits.to_csv("theirs.csv", index=False),
    )
    beside("Write CSV", "pandas", *times)
    require((pd.read_csv("out.csv").primitive == hits.primitive).mean() > 0.9999, "CSV and .npy give other hits")


def large_job(path: str, rays: np.ndarray) -> None:
    def copy() -> None:
        for name in "job.npy", "out.npy":
            with open(name, "rb") as source, open("copy", "wb") as target:
                shutil.copyfileobj(source, target, 1 << 20)

    np.save("job.npy", rays)
    # Each run's parts belong with its own whole.
    runs = [race(lambda: secant("cast", path, "--rays", "job.npy"), runs=1) for _ in range(SETTINGS.runs)]
    (whole,), (stats,) = min(runs, key=lambda run: run[0])
    secant("cast", path, "--rays", "few.npy", "--check", output="checked.npy")
    checked = np.load("checked.npy")
    require(np.array_equal(np.load("out.npy", mmap_mode="r")[: len(checked)], checked), "the large job differs")
    # A copy both reads and writes each byte, where the job reads the one file and writes the other.
    parts = {part: stats[f"{part}_s"] for part in ("load", "build", "query")} | {"copy": race(copy)[0][0] / 2}
    detail(f"The large job's statistics: {stats}")
    row, ratio = f"{len(rays):,} rays in the {Path(path).stem}", whole / sum(parts.values())
    for column, seconds in (*parts.items(), ("whole command", whole)):
        cell(row, column.capitalize(), seconds * 1e3)
    cell(row, "Over the parts", ratio)
    note(row, ratio, "A large command", "Its load, build, query and a copy", goal="≤ 1.3", is_cost=True)
    end_table("Milliseconds for a cast from `.npy` to `.npy`:")


def main() -> None:
    os.chdir(SETTINGS.folder)
    jobs()
    (path,) = SETTINGS.meshes
    mesh = trimesh.load_mesh(path, process=False)
    rays = np.hstack([random.uniform(*mesh.bounds, (JOB_RAYS, 3)), random.normal(size=(JOB_RAYS, 3))], dtype=np.float32)
    np.save("few.npy", rays[:1000])
    meshes(mesh)
    tables(mesh, rays[:TABLE_ROWS])
    end_table(f"The {Path(path).stem}'s files beside the faster of two peers, and tables of {TABLE_ROWS:,} rows:")
    large_job(path, rays)


if __name__ == "__main__":
    main()
