"""Tilesets from many sources as CesiumJS reads them, and our meshes beside Delatin's."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from osgeo import osr

import cesium_terrain
from support.delatin import triangles_beside_delatin
from support.mosaics import assert_sound, patch
from support.oracle import cesium_heights
from support.rasters import open_raster, pixel_centres
from support.scenes import crs_of, hills

WORLD, MONACO, BILBAO = (
    "dem/etopo1-1deg.tif",
    "scenes/monaco/N43E007.hgt.zip",
    "scenes/bilbao/DEM.tif",
)


def test_cesium_gives_each_sources_heights_in_its_own_place(tmp_path, outside_data):
    sources = [outside_data / name for name in (WORLD, MONACO, BILBAO)]
    cesium_terrain.tile(sources, tmp_path / "t", vertical_crs="EGM96")
    assert_sound(tmp_path / "t")
    for source in sources:
        dem = open_raster(source)
        inner = np.s_[40:-40:23, 40:-40:23]
        east, north = (axis[inner].ravel() for axis in pixel_centres(dem))
        crs = dem.GetSpatialRef()
        crs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
        lon, lat, _ = np.transpose(
            osr.CoordinateTransformation(crs, crs_of(4326)).TransformPoints(
                np.c_[east, north].tolist()
            )
        )
        heights = dem.ReadAsArray()[inner].ravel()
        raised = osr.CoordinateTransformation(crs_of(9707), crs_of(4979)).TransformPoints(
            np.c_[lon, lat, heights].tolist()
        )
        found = cesium_heights(tmp_path / "t", lon, lat, 0, detailed=True)
        voids = sliding_window_view(dem.ReadAsArray() == -32768, (21, 21))[30:-30:23, 30:-30:23]
        is_own = ~voids.any(axis=(2, 3)).ravel() & ((source != sources[0]) | (abs(lat - 43) > 3))
        assert_allclose(found[is_own], np.array(raised)[is_own, 2], atol=4)


def test_few_triangles_on_made_up_hills(tmp_path):
    dem = patch(tmp_path / "dem.tif", hills(300, 900), 7, 47, 0.001)
    ours, delatins = triangles_beside_delatin(dem, tmp_path / "t", 3)
    assert ours <= 1.25 * delatins


@pytest.mark.parametrize(
    ("name", "max_error"), [(MONACO, 5), (BILBAO, 1), ("dem/N00E011.hgt.zip", 10)]
)
def test_few_triangles_on_real_ground(tmp_path, outside_data, name, max_error):
    ours, delatins = triangles_beside_delatin(outside_data / name, tmp_path / "t", max_error)
    assert ours <= 1.25 * delatins
    measured = cesium_terrain.check(
        tmp_path / "t", against=outside_data / name, vertical_crs="none"
    )
    assert measured["against"]["worst_error_m"] <= max_error
