"""Plots a depth image: of the mesh files that are given, or of some spheres on a floor."""

import sys

import matplotlib.pyplot as plt
import numpy as np
import secant

if sys.argv[1:]:
    scene = secant.Scene.load(*sys.argv[1:])
else:
    random = np.random.default_rng(1)
    radii = random.uniform(0.2, 0.8, 40)
    centres = np.stack([random.uniform(-5, 5, 40), radii, random.uniform(-5, 5, 40)], axis=1)
    scene = secant.Scene.from_objects([secant.Spheres(centres, radii), secant.Boxes([-6, -0.2, -6], [6, 0, 6])])

low, high = scene.bounds
centre = (low + high) / 2
hits = scene.cast(
    *secant.pinhole_rays(centre + np.linalg.norm(high - low) * np.array([0.3, 0.35, 0.8]), centre, 45, (960, 600))
)

figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4), layout="constrained")
figure.colorbar(left.imshow(hits.t), label="Distance")
right.imshow(np.where(hits.hit[..., None], hits.normal / 2 + 0.5, 1).clip(0, 1))
left.set(title="Depth", xticks=[], yticks=[])
right.set(title="Normals", xticks=[], yticks=[])
figure.savefig("depth.png")
