"""What we write, read back by CesiumJS and by the specification."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import osr

from support.meshes import MESH, RADII, earth_centred, flat_mesh, listing, read_mesh
from support.oracle import cesium_heights
from support.scenes import crs_of, hills, write_dem
from support.tilesets import tile_to_degrees, write_tileset
from support.writing import manifest_of, posts_of, write, write_checked


@pytest.mark.parametrize("projection", ["EPSG:4326", "EPSG:3857"])
@pytest.mark.parametrize("kind", ["HEIGHTMAP", "MESH"])
def test_a_tilted_plane(tmp_path, kind, projection):
    def plane(x, y):
        return 300 + 0.05 * (x - 400_000) + 0.03 * (5_200_000 - y)

    x, y = np.meshgrid(
        400_000 + (np.arange(700) + 0.5) * 30, 5_200_000 - (np.arange(600) + 0.5) * 30
    )
    dem = write_dem(tmp_path / "dem.tif", plane(x, y), 400_000, 5_200_000, 30)
    errors = {"MAX_ERROR": 0.08} if kind == "MESH" else {}
    tiles = write_checked(dem, tmp_path / "tiles", FORMAT=kind, PROJECTION=projection, **errors)
    deepest = manifest_of(tiles)["maxzoom"]
    assert deepest == 14  # Posts 19 m and 26 m apart.

    x, y = np.random.default_rng(0).uniform([402_000, 5_184_000], [419_000, 5_198_000], (400, 2)).T
    lon, lat, _ = np.array(
        osr.CoordinateTransformation(crs_of(32632), crs_of(4326)).TransformPoints(
            np.c_[x, y].tolist()
        )
    ).T
    drawn = (kind, projection) == ("HEIGHTMAP", "EPSG:3857")
    for level in (14, 13, 11, 10):
        heights = cesium_heights(tiles, lon, lat, level, drawn=drawn)
        assert_allclose(heights, plane(x, y), rtol=0, atol=0.11)
    assert_allclose(
        cesium_heights(tiles, lon, lat, 0, detailed=True), plane(x, y), rtol=0, atol=0.11
    )


@pytest.fixture(scope="module", params=["EPSG:4326", "EPSG:3857"])
def both_formats(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    dem = write_dem(folder / "dem.tif", hills(500, 2500) - 400, 10.4, 47.1, 0.002, 4326)
    options = {"PROJECTION": request.param, "MAXZOOM": 11}
    meshes = write_checked(
        dem, folder / "meshes", FORMAT="MESH", MAX_ERROR=40, NORMALS="YES", **options
    )
    return (
        write_checked(dem, folder / "heightmaps", **options),
        meshes,
        request.param == "EPSG:3857",
    )


def test_meshes_keep_within_their_error(both_formats):
    heightmaps, meshes, mercator = both_formats
    column, row = np.meshgrid(np.arange(1, 64) / 64, 1 - np.arange(1, 64) / 64)
    for level in (11, 9, 6):
        files = sorted(heightmaps.glob(f"{level}/*/*"))[:: 4 ** max(0, level - 9)]
        lon, lat = np.stack(
            [
                tile_to_degrees(level, int(f.parent.name) + column, int(f.stem) + row, mercator)
                for f in files
            ],
            axis=1,
        )
        errors = cesium_heights(meshes, lon, lat, level) - [posts_of(f)[1:-1, 1:-1] for f in files]
        assert np.abs(errors).max() <= 40 + 0.1
    assert np.median([len(read_mesh(f).u) for f in meshes.glob("11/*/*")]) < 65 * 65 / 3


def test_meshes_are_well_formed(both_formats):
    assert_well_formed(*both_formats[1:])


@pytest.mark.parametrize(
    ("west", "north", "step", "epsg", "projection"),
    [
        (10.4, 47.1, 0.002, 4326, "EPSG:4326"),
        (10.4, 47.1, 0.002, 4326, "EPSG:3857"),
        (280_000, 5_300_000, 200, 32632, "EPSG:4326"),  # These rows tilt, one way or the other.
        (700_000, 5_300_000, 200, 32632, "EPSG:4326"),
    ],
)
def test_ground_so_rough_that_most_pixels_stay(tmp_path, west, north, step, epsg, projection):
    # Each tile's relief is under 100 m, so the default error is at its least, 0.25 m.
    heights = hills(150, 40) + np.random.default_rng(1).normal(0, 0.5, (150, 150))
    dem = write_dem(tmp_path / "dem.tif", heights, west, north, step, epsg)
    meshes = write_checked(dem, tmp_path / "meshes", FORMAT="MESH", PROJECTION=projection)
    assert_well_formed(meshes, projection == "EPSG:3857")

    rows, columns = np.mgrid[1:149, 1:149].reshape(2, -1)
    centres = np.c_[west + (columns + 0.5) * step, north - (rows + 0.5) * step]
    to_degrees = osr.CoordinateTransformation(crs_of(epsg), crs_of(4326))
    lon, lat, _ = np.array(to_degrees.TransformPoints(centres.tolist())).T
    drawn = cesium_heights(meshes, lon, lat, manifest_of(meshes)["maxzoom"])
    errors = np.abs(drawn - heights[rows, columns])
    assert errors.max() <= 0.25
    assert 0.05 < (errors > 0.05).mean() < 0.4  # Those are the pixels that were left out.


def assert_well_formed(meshes, mercator):
    tiles = {
        tuple(map(int, f.with_suffix("").parts[-3:])): read_mesh(f) for f in meshes.glob("*/*/*")
    }
    for (z, x, y), tile in tiles.items():
        a, b, c = (tile.u + 1j * tile.v)[tile.triangles].T
        areas = (np.conj(b - a) * (c - a)).imag / 2
        assert areas.min() > 0
        assert areas.sum() == 32767**2
        on_sides = [tile.u == 0, tile.v == 0, tile.u == 32767, tile.v == 32767]
        assert [sorted(edge) for edge in tile.edges] == [
            np.flatnonzero(side).tolist() for side in on_sides
        ]
        for neighbour, own_side, along in [((z, x + 1, y), 2, "v"), ((z, x, y + 1), 3, "u")]:
            if other := tiles.get(neighbour):
                ours, theirs = tile.edges[own_side], other.edges[own_side - 2]
                assert_array_equal(getattr(tile, along)[ours], getattr(other, along)[theirs])
                assert_allclose(tile.height[ours], other.height[theirs], atol=0.08)

        (west, east), (south, north) = tile_to_degrees(z, [x, x + 1], [y, y + 1], mercator)
        lon, lat = west + (east - west) * tile.u / 32767, south + (north - south) * tile.v / 32767
        points = earth_centred(lon, lat, tile.height)
        assert 0.7 * tile.radius < np.linalg.norm(points - tile.sphere, axis=1).max() <= tile.radius
        if z > 1:  # From wherever a vertex is just on the horizon, the horizon point is in sight.
            scaled = points / RADII
            lengths, reach = np.linalg.norm(scaled, axis=1), np.linalg.norm(tile.horizon)
            apart = np.arccos(np.minimum(1, scaled @ tile.horizon / lengths / reach))
            needed = (apart + np.arccos(np.minimum(1, 1 / lengths))).max()
            assert needed - 1e-6 <= np.arccos(1 / reach) < 1.5 * needed


def test_cesium_reads_a_copy_of_meshes_that_list_their_own_tiles(tmp_path):
    below = [[{"startX": 2, "startY": 1, "endX": 2, "endY": 1}]]
    tiles = {(0, 0, 0): flat_mesh(5), (0, 1, 0): flat_mesh(5, extensions=[listing(below)])}
    tiles[1, 2, 1] = flat_mesh(70)
    old = write_tileset(
        tmp_path / "old",
        tiles,
        available=None,
        metadataAvailability=2,
        extensions=["metadata"],
        **MESH,
    )
    assert cesium_heights(write(old, tmp_path / "copy"), 40, 40, 0, detailed=True) == 70


def test_normals(tmp_path):
    # Rising to the east by 3 in 4, and to the north by 1 in 2.
    east, south = np.meshgrid(np.arange(400) * 10, np.arange(400) * 10)
    dem = write_dem(tmp_path / "dem.tif", 0.75 * east - 0.5 * south, 498_000, 5_200_000, 10)
    tiles = write_checked(dem, tmp_path / "tiles", FORMAT="MESH", NORMALS="YES")
    assert manifest_of(tiles)["extensions"] == ["octvertexnormals"]
    files = sorted(tiles.glob("15/*/*"))
    column = sorted(files[len(files) // 2].parent.iterdir())
    x, y = (
        np.frombuffer(read_mesh(column[len(column) // 2]).extensions[1], np.uint8).reshape(-1, 2).T
        / 127.5
        - 1
    )
    normals = np.c_[x, y, 1 - np.abs(x) - np.abs(y)]
    here = earth_centred(9, 46.935)
    axes = [
        earth_centred(9.001, 46.935) - here,
        earth_centred(9, 46.936) - here,
        earth_centred(9, 46.935, 1) - here,
    ]
    local = normals @ np.transpose([axis / np.linalg.norm(axis) for axis in axes])
    assert np.abs(local[:, :2] / local[:, 2:] - [-0.75, -0.5]).max() < 0.04
