"""The TerrainShade dataset: its grid, its light and its windows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import open_raster, pixel_centres, size
from support.scenes import (
    NORTH,
    WEST,
    box,
    crs_of,
    draw,
    hills,
    open_scene,
    write_buildings,
    write_dem,
)


@pytest.fixture
def level(tmp_path):
    return write_dem(tmp_path / "level.tif", np.zeros((40, 40)))


@pytest.fixture
def house(tmp_path):
    return write_buildings(
        tmp_path / "house.geojson", ([box(10, 10, 12, 12)], {"height": 6, "use": "#f00"})
    )


@pytest.mark.parametrize(("azimuth", "altitude"), [(315, 45), (100, 20)])
def test_hillshade_is_gdaldems(tmp_path, azimuth, altitude):
    heights = hills(600, 300)
    heights[200:230, 300:340] = -9999
    dem = write_dem(tmp_path / "dem.tif", heights, west=330_000, step=2, nodata=-9999)
    expected = gdal.DEMProcessing(
        "", str(dem), "hillshade", format="MEM", azimuth=azimuth, altitude=altitude
    ).ReadAsArray()
    ours = draw(dem, "hillshade", AZIMUTH=azimuth, ALTITUDE=altitude)
    assert np.abs(ours.astype(int) - expected)[expected > 0].max() <= 1
    assert_array_equal(ours == 0, heights == -9999)


def test_slopes_are_true_across_a_map_in_degrees(tmp_path):
    # From the equator to 80° N, the ground rises 1 m for each degree east, times 20,000.
    lon, lat = np.meshgrid((np.arange(60) + 0.5) / 10, 80 - (np.arange(800) + 0.5) / 10)
    dem = write_dem(tmp_path / "dem.tif", lon * 20_000, west=0, north=80, step=0.1, epsg=4326)
    slope = np.arctan(20_000 / (111_500 * np.cos(np.radians(lat))))
    assert_allclose(
        draw(dem, "hillshade", AZIMUTH=270, ALTITUDE=10),
        1 + 254 * np.sin(slope + np.radians(10)),
        atol=1.5,
    )


def test_a_dem_in_feet_with_a_scale(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.full((9, 9), 500))
    band = (file := gdal.Open(str(dem), gdal.GA_Update)).GetRasterBand(1)
    band.SetScale(2), band.SetOffset(10), band.SetUnitType("ft")
    del band, file
    assert draw(dem, "surface") == pytest.approx(1010 * 0.3048)


def test_surface_of_a_tileset_is_cesiums(sample_tiles):
    scene = open_scene(
        sample_tiles, LAYER="surface", EXTENT="-19.98,36.004,-19.975,36.008", RESOLUTION=1.3e-5
    )
    assert_allclose(
        scene.ReadAsArray(), cesium_terrain.sample(sample_tiles, *pixel_centres(scene)), atol=1e-3
    )
    assert open_scene(sample_tiles).GetGeoTransform() == open_raster(sample_tiles).GetGeoTransform()


def test_default_grid_frames_the_buildings_unsquashed(sample_tiles):
    scene = open_scene(
        sample_tiles, BUILDINGS=sample_tiles / "buildings.geojson", LAYER="building-id"
    )
    ids = scene.ReadAsArray()
    assert scene.GetSpatialRef().GetAuthorityCode(None) == "32627"
    assert len(np.unique(ids)) == 302
    assert ids[50:-50, 50:-50].sum() == ids.sum()
    assert np.median(np.bincount(ids.ravel())) > 100


def test_overviews_look_like_the_map(sample_tiles):
    scene = open_scene(sample_tiles, BUILDINGS=sample_tiles / "buildings.geojson")
    overview = scene.GetRasterBand(2).GetOverview(1)
    copy = gdal.Translate("", scene, format="MEM")
    shrunk = copy.GetRasterBand(2).ReadAsArray(
        buf_xsize=overview.XSize, buf_ysize=overview.YSize, resample_alg=gdal.GRIORA_Average
    )
    assert np.abs(overview.ReadAsArray().astype(int) - shrunk).mean() < 3
    assert_array_equal(
        scene.ReadAsArray(buf_xsize=overview.XSize, buf_ysize=overview.YSize)[1],
        overview.ReadAsArray(),
    )


def test_a_vrt_of_a_scene_reopens(tmp_path, level, house):
    scene = open_scene(level, BUILDINGS=house, LIKE=level)
    gdal.Translate(str(tmp_path / "scene.vrt"), scene, format="VRT")
    assert_array_equal(open_raster(tmp_path / "scene.vrt").ReadAsArray(), scene.ReadAsArray())


def test_lights_add_up_as_lambert_says(level, house):
    def greys(**options):
        return draw(level, "hillshade", BUILDINGS=house, **options)[[2, 15], [2, 15]].tolist()

    assert greys(ALTITUDE=30) == [128, 128]
    assert greys(INTENSITY=0, AMBIENT=0.2, HEADLIGHT=0.3) == [128, 128]
    assert greys(INTENSITY=0, LIGHT="0,90,0.5,terrain|10,30,0.4,buildings") == [128, 52]
    assert greys(ALTITUDE=30, MULTIDIRECTIONAL="YES") == [128, 128]
    assert draw(level, "hillshade", BUILDINGS=house)[24, 24] == 181
    assert draw(level, "hillshade", BUILDINGS=house, SHADOWS="YES")[24, 24] == 1


def test_colours_and_materials(level, house):
    def colours(**options):
        picture = draw(
            level, "picture", BUILDINGS=house, **{"INTENSITY": 0, "AMBIENT": 1, **options}
        )
        return picture[:, 2, 2].tolist(), picture[:, 15, 15].tolist()

    assert colours(TINT="#123456", COLOR_FIELD="use") == ([0x12, 0x34, 0x56, 255], [255, 0, 0, 255])
    assert colours(TINT="white", BUILDING_COLORS="black", AMBIENT=0, LIGHT="0,90,1,#00ff00") == (
        [0, 255, 0, 255],
        [0, 0, 0, 255],
    )
    assert colours(BUILDING_COLORS="black", AMBIENT=0, HEADLIGHT=1, MATERIAL="glossy")[1][0] > 150
    outlined = draw(level, "picture", BUILDINGS=house, SHADOWS="NO")[0, 15]
    assert outlined[10] < 0.75 * outlined[15]


def test_drape_water_and_transparency(tmp_path, level, sample_tiles):
    image = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "image.tif"), 2, 4, 3)
    image.SetGeoTransform([WEST, 10, 0, NORTH, 0, -10])
    image.SetSpatialRef(crs_of(32632))
    for band, value in enumerate([10, 200, 90], 1):
        image.GetRasterBand(band).Fill(value)
    del image
    plain = {"INTENSITY": 0, "AMBIENT": 1, "TINT": "white"}
    wider = f"{WEST},{NORTH - 40},{WEST + 60},{NORTH}"
    row = open_scene(level, DRAPE=tmp_path / "image.tif", EXTENT=wider, **plain).ReadAsArray()[
        :, 20
    ]
    assert row[:, [5, 30, 50]].T.tolist() == [[10, 200, 90, 255], [255] * 4, [0] * 4]
    red, _, blue, _ = open_scene(sample_tiles, **plain).ReadAsArray()
    assert blue[5, 5] - red[5, 5] > 50
    assert blue[300, 500] == red[300, 500]


def test_facets_are_flat_and_smooth_normals_are_not(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", hills(8, 60), step=20)
    one_cell = {
        "LAYER": "hillshade",
        "EXTENT": f"{WEST + 50},{NORTH - 70},{WEST + 70},{NORTH - 50}",
        "RESOLUTION": 1,
    }
    assert len(np.unique(open_scene(dem, FACETS="YES", **one_cell).ReadAsArray())) == 2
    assert len(np.unique(open_scene(dem, **one_cell).ReadAsArray())) > 10


def test_the_sun_is_recorded_and_night_is_said(tmp_path):
    golden = write_dem(tmp_path / "dem.tif", np.zeros((2, 2)), -105.1787, 39.742576, 1e-4, 4326)
    metadata = open_scene(golden, TIME="2003-10-17T12:30:30-07:00").GetMetadata()
    assert float(metadata["SUN_AZIMUTH"]) == pytest.approx(194.340, abs=0.01)
    assert float(metadata["SUN_ALTITUDE"]) == pytest.approx(39.888, abs=0.01)
    night = open_scene(golden, TIME="2003-10-17T01:00-07:00", LAYER="shadow")
    assert night.GetMetadataItem("SUN_NIGHT") == "YES"
    assert (night.ReadAsArray() == 1).all()


def test_day_and_night_on_a_map_of_the_world(tmp_path):
    world = write_dem(tmp_path / "dem.tif", np.zeros((180, 360)), -180, 90, 1, 4326)
    scene = open_scene(world, LAYER="shadow", TIME="2027-03-20T12:07Z")
    assert size(scene) == (360, 180)
    assert abs(np.flatnonzero(scene.ReadAsArray()[90] == 0)[[0, -1]] - [90, 269]).max() <= 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"TIME": "2027-06-21T15:00"}, "has no UTC offset"),
        ({"TIME": "2027-06-21"}, "a time of day"),
        ({"TIME": "2027-06-21T15:00Z", "AZIMUTH": 3}, "cannot be given with it"),
        ({"LAYER": "sun-hours"}, "a day or a period"),
        ({"ALTITUDE": 100}, "ALTITUDE` is"),
        ({"LIGHT": "10"}, "LIGHT is"),
        ({"TINT": "greenish"}, "TINT` is"),
        ({"CRS": "nowhere"}, "not a known CRS"),
        ({"CRS": "EPSG:4326", "RESOLUTION": 5}, "in the units of WGS 84"),
        ({"EXTENT": "0,0,100,100"}, "misses the terrain"),
    ],
)
def test_bad_options(level, options, message):
    with pytest.raises(RuntimeError, match=message):
        open_scene(level, **options)


@pytest.mark.parametrize(
    "flags", ["-co COMPRESS=LZW", "-co COMPRESS=DEFLATE -co TILED=YES", "-of VRT"]
)
def test_a_dem_that_threads_decode_gives_the_plain_ones_map(tmp_path, monkeypatch, flags):
    heights = hills(1300, 400)[:1100]
    heights[500:530, 490:600] = -1
    plain = write_dem(tmp_path / "plain.tif", heights, nodata=-1)
    gdal.Translate(
        str(tmp_path / "packed"),
        str(plain),
        options=f"{flags} -of GTiff" if "-co" in flags else flags,
    )
    look = {"LAYER": "hillshade", "SHADOWS": "YES", "ALTITUDE": 20}
    monkeypatch.chdir(tmp_path)
    scene = open_scene("packed", **look)
    monkeypatch.chdir("..")
    assert_array_equal(scene.ReadAsArray(), open_scene(plain, **look).ReadAsArray())


def test_a_damaged_block_fails_only_the_windows_that_need_it(tmp_path):
    plain, packed = write_dem(tmp_path / "plain.tif", hills(1300, 400)), tmp_path / "packed.tif"
    gdal.Translate(str(packed), str(plain), options="-co COMPRESS=DEFLATE -co TILED=YES")
    file = gdal.Open(str(packed))
    offset = int(file.GetRasterBand(1).GetMetadataItem("BLOCK_OFFSET_2_0", "TIFF"))
    with packed.open("r+b") as stream:
        stream.seek(offset)
        stream.write(bytes(99))
    scene = open_scene(packed, LAYER="surface")
    assert_array_equal(scene.ReadAsArray(0, 0, 200, 200), file.ReadAsArray(0, 0, 200, 200))
    with pytest.raises(RuntimeError, match=r"packed\.tif"):
        scene.ReadAsArray(600, 0, 9, 9)


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_scene_keeps_the_dem_that_it_opened(tmp_path, is_replaced):
    for name, height in [("a", 1), ("b", 2)]:
        plain = write_dem(tmp_path / "plain.tif", np.full((1300, 1300), height))
        gdal.Translate(str(tmp_path / f"{name}.tif"), str(plain), options="-co COMPRESS=LZW")
    scene = open_scene(tmp_path / "a.tif", LAYER="surface")
    if is_replaced:
        (tmp_path / "b.tif").replace(tmp_path / "a.tif")
    else:
        (tmp_path / "a.tif").unlink()
    assert (scene.ReadAsArray() == 1).all()
