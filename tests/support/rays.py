"""Shadows by brute force: every ray against every triangle (Möller and Trumbore, 1997)."""

import numpy as np


def sky(azimuth, altitude):
    """East, north and up."""
    azimuth, altitude = np.radians([azimuth, altitude])
    return np.array(
        [np.sin(azimuth) * np.cos(altitude), np.cos(azimuth) * np.cos(altitude), np.sin(altitude)]
    )


def terrain_triangles(heights, step=1.0):
    """Between pixel centres, split from south-west to north-east; y is minus the metres south."""
    rows, columns = np.indices(heights.shape)
    p = np.stack([(columns + 0.5) * step, -(rows + 0.5) * step, heights], axis=-1)
    nw, ne, sw, se = p[:-1, :-1], p[:-1, 1:], p[1:, :-1], p[1:, 1:]
    return np.concatenate(
        [np.stack(t, axis=2).reshape(-1, 3, 3) for t in [(sw, se, ne), (sw, ne, nw)]]
    )


def prism_triangles(corners, bottom, top):
    """Over a convex outline given as metres east and south."""
    low, high = ([(x, -y, z) for x, y in corners] for z in (bottom, top))
    walls = [
        t
        for i in range(len(corners))
        for t in [(low[i - 1], low[i], high[i]), (low[i - 1], high[i], high[i - 1])]
    ]
    caps = [(cap[0], cap[i - 1], cap[i]) for cap in (low, high) for i in range(2, len(corners))]
    return np.array(walls + caps, float)


def blocked(points, to_sun, triangles):
    """Whether the ray from each point towards the sun meets a triangle."""
    across = (
        np.array([to_sun[1], -to_sun[0], 0]) if to_sun[2] < 1 - 1e-12 else np.array([1.0, 0, 0])
    )
    across /= np.linalg.norm(across)
    offsets = triangles @ across
    order = np.argsort(offsets.min(axis=1))
    triangles, starts, widest = (
        triangles[order],
        offsets.min(axis=1)[order],
        np.ptp(offsets, axis=1).max(),
    )

    edge1, edge2 = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    h = np.cross(to_sun, edge2)
    determinant = np.einsum("ij,ij->i", edge1, h)
    scale = 1 / np.where(np.abs(determinant) > 1e-12, determinant, np.nan)
    hits = []
    for point in points + np.array([0, 0, 2e-4]):  # Just clear of the surface that it is on.
        near = slice(*np.searchsorted(starts, point @ across + np.array([-widest - 1e-6, 1e-6])))
        s = point - triangles[near, 0]
        q = np.cross(s, edge1[near])
        u = np.einsum("ij,ij->i", s, h[near]) * scale[near]
        v = q @ to_sun * scale[near]
        distance = np.einsum("ij,ij->i", edge2[near], q) * scale[near]
        hits.append(((u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9) & (distance > 0)).any())
    return np.array(hits)
