"""Plots the hours of direct sun on a made-up valley at 46° north, at midwinter. Its coordinates are UTM metres."""

import matplotlib.pyplot as plt
import numpy as np
import secant

SIDE, STEP_HOURS = 400, 0.1
LATITUDE, DECLINATION = np.radians([46.0, -23.44])

east, north = np.meshgrid(np.linspace(612_000, 618_000, SIDE), np.linspace(5_094_000, 5_100_000, SIDE))
x, y = (east - east.mean()) / 1000, (north - north.mean()) / 1000
height = (
    1500
    - 600 * np.cos(1.3 * y + 0.8 * np.sin(x))
    + 150 * np.sin(2.3 * x + y) * np.cos(1.7 * y)
    + 30 * np.sin(9 * x - 4 * y)
)
ground = np.stack([east, north, height], axis=-1)

corner = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1, 1)
faces = corner + np.array([[0, 1, SIDE + 1], [0, SIDE + 1, SIDE]])
scene = secant.Scene(ground.reshape(-1, 3), faces.reshape(-1, 3))

hour_angle = np.radians(15 * np.arange(-12 + STEP_HOURS / 2, 12, STEP_HOURS))
towards_noon = np.cos(DECLINATION) * np.cos(hour_angle)
sun = np.stack(
    [
        -np.cos(DECLINATION) * np.sin(hour_angle),
        np.cos(LATITUDE) * np.sin(DECLINATION) - np.sin(LATITUDE) * towards_noon,
        np.sin(LATITUDE) * np.sin(DECLINATION) + np.cos(LATITUDE) * towards_noon,
    ],
    axis=-1,
)

# Each place, a metre above the ground, against each position of the sun above the horizon.
is_shaded = scene.any_hit(ground[:, :, None] + [0, 0, 1], sun[sun[:, 2] > 0], progress=True)
hours = STEP_HOURS * (~is_shaded).sum(axis=-1)

figure, axes = plt.subplots(figsize=(8, 6.5), layout="constrained")
figure.colorbar(axes.pcolormesh(east, north, hours, cmap="inferno"), label="Hours of sun")
axes.contour(east, north, height, colors="grey", linewidths=0.4)
axes.ticklabel_format(style="plain", useOffset=False)
axes.set(aspect=1, xlabel="Easting, m", ylabel="Northing, m")
figure.savefig("hours_of_sun.png", bbox_inches="tight")
