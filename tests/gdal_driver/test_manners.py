"""The checks that GDAL applies to its own drivers."""

import contextlib
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import open_raster, run, size
from support.scenes import crs_of, open_scene, write_dem
from support.tilesets import block, flat, rough, with_ancestors, write_tileset
from support.writing import contents, write

TYPES = ["Byte", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", "Float32", "Float64"]


@pytest.fixture
def tileset(tmp_path):
    return write_tileset(tmp_path / "tiles", rough(with_ancestors(block(6, 70, 40, 2, 2))))


def memory_dem(bands=1, kind="Float32", side=20):
    dem = gdal.GetDriverByName("MEM").Create("", side, side, bands, gdal.GetDataTypeByName(kind))
    dem.SetGeoTransform([2, 0.01, 0, 49, 0, -0.01])
    dem.SetSpatialRef(crs_of(4326))
    for band in range(bands):
        dem.GetRasterBand(band + 1).Fill(77)
    return dem


@pytest.mark.parametrize(
    ("driver", "item", "root"),
    [
        ("CesiumTerrain", "DMD_OPENOPTIONLIST", "OpenOptionList"),
        ("CesiumTerrain", "DMD_CREATIONOPTIONLIST", "CreationOptionList"),
        ("TerrainShade", "DMD_OPENOPTIONLIST", "OpenOptionList"),
    ],
)
def test_option_lists(driver, item, root):
    listed = ElementTree.fromstring(gdal.GetDriverByName(driver).GetMetadataItem(item))
    assert listed.tag == root
    assert len({option.get("name") for option in listed}) == len(listed) > 0
    for option in listed:
        assert (option.tag, set(option.attrib) - {"default"}) == (
            "Option",
            {"name", "type", "description"},
        )
        assert option.get("type") in {"int", "float", "boolean", "string", "string-select"}
        assert (option.get("type") == "string-select") == bool(option.findall("Value"))


@pytest.mark.parametrize("name", ["layer.json", "", "6/70/40.terrain", "t.mbtiles"])
def test_the_file_list_reopens_from_memory(tileset, name):
    path = write(tileset, tileset / name) if name.endswith("mbtiles") else tileset / name
    dataset = open_raster(path)
    files = [Path(file) for file in dataset.GetFileList()]
    for file in files:
        gdal.FileFromMemBuffer(
            f"/vsimem/copy/{file.relative_to(files[0].parent)}", file.read_bytes()
        )
    try:
        copy = open_raster(f"/vsimem/copy/{files[0].name}")
        assert_array_equal(copy.ReadAsArray(), dataset.ReadAsArray())
    finally:
        for file in files:
            gdal.Unlink(f"/vsimem/copy/{file.relative_to(files[0].parent)}")


def test_a_large_tileset_lists_its_folders(tmp_path):
    write_tileset(tmp_path, flat(block(9, 600, 300, 40, 26) + [(8, 300, 150)]))
    (tmp_path / "notes.txt").touch()
    assert open_raster(tmp_path).GetFileList() == [f"{tmp_path}/{n}" for n in ("layer.json", 8, 9)]


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="counts handles as Linux does")
def test_no_handle_outlives_its_dataset(tileset, tmp_path, sample_tiles):
    def use_everything(turn):
        mbtiles = write(tileset, tmp_path / f"{turn}.mbtiles")
        for name in [tileset, tileset / "6/70/40.terrain", mbtiles, f"/vsizip/{archive}"]:
            open_raster(name).ReadAsArray()
        town = sample_tiles / "buildings.geojson"
        open_scene(sample_tiles, BUILDINGS=town).ReadAsArray(0, 0, 9, 9)
        with pytest.raises(RuntimeError):
            open_raster(mbtiles, LEVEL=20)
        return len(list(Path("/proc/self/fd").iterdir()))

    archive = shutil.make_archive(tileset, "zip", tileset)
    counts = [use_everything(turn) for turn in range(3)]
    assert counts[2] <= counts[0]


@pytest.mark.parametrize("kind", TYPES)
def test_any_real_type_is_written(tmp_path, kind):
    written = open_raster(
        write(memory_dem(kind=kind), tmp_path / "tiles"), EXTENT="2.05,48.85,2.15,48.95"
    )
    assert_allclose(written.ReadAsArray(), 77)


@pytest.mark.parametrize(
    ("bands", "kind", "message"),
    [(n, "Byte", f"has {n} bands") for n in (0, 2, 3, 4, 5)]
    + [(1, kind, "complex") for kind in ("CInt16", "CInt32", "CFloat32", "CFloat64")],
)
def test_what_is_no_dem_is_refused(tmp_path, bands, kind, message):
    with pytest.raises(RuntimeError, match=message):
        write(memory_dem(bands, kind), tmp_path / "tiles")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["tiles", "tiles.mbtiles"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_cancelling(tmp_path, name, share):
    with pytest.raises(RuntimeError, match="User terminated"):
        write(memory_dem(side=700), tmp_path / name, callback=lambda done, *_: done < share)
    assert not (tmp_path / "tiles/layer.json").exists()
    assert not (tmp_path / "tiles.mbtiles").exists()


def test_water_is_offered_only_where_there_is_some(tileset, sample_tiles):
    assert open_raster(tileset).GetSubDatasets() == []
    heights, water = (open_raster(name) for name, _ in open_raster(sample_tiles).GetSubDatasets())
    assert_array_equal(heights.ReadAsArray(), open_raster(sample_tiles).ReadAsArray())
    assert {0, 255} <= set(np.unique(water.ReadAsArray()))


@pytest.fixture
def world(tmp_path):
    listed = [
        [{"startX": 0, "startY": 0, "endX": 2 * 2**z - 1, "endY": 2**z - 1}] for z in range(17)
    ]
    return write_tileset(tmp_path / "t", flat(with_ancestors([(16, 0, 0)])), available=listed)


def test_copying_the_world_at_full_depth_is_refused(tmp_path, world):
    said = run("gdal_translate", world, tmp_path / "a.tif", status=1).stderr
    assert "8388609 by 4194305 pixels, or 140738 GB" in said
    assert "EXTENT=west,south,east,north or a lower LEVEL" in said
    run("gdal_translate", "-outsize", 200, 100, world, tmp_path / "small.tif")
    run("gdal_translate", "-projwin", 7, 44, 7.01, 43.99, world, tmp_path / "part.tif")
    virtual = gdal.Translate("", open_raster(world), format="VRT")
    assert virtual.ReadAsArray(buf_xsize=20, buf_ysize=10).shape == (10, 20)


@pytest.mark.parametrize(
    "command",
    [
        "gdal_translate -of GTiff",
        "gdal_translate -of GTiff -co TILED=YES -co COMPRESS=LZW",
        "gdal_translate -of COG",
        "gdal_translate -of COG -ot Int16 -srcwin 9 9 16000 8000",
        "gdal_translate -of netCDF",
        "gdal_translate -of ENVI",
        "gdalwarp -of GTiff -t_srs EPSG:4087",
        "gdalwarp -of COG",
    ],
)
@pytest.mark.parametrize("prefix", ["", "TerrainShade:"])
def test_a_copy_past_the_limit_makes_no_file(tmp_path, world, command, prefix, monkeypatch):
    driver = gdal.GetDriverByName(command.split()[2])
    if driver is None or driver.GetMetadataItem("IS_NON_LOADED_PLUGIN"):
        pytest.skip("this GDAL does not have the driver built in")
    monkeypatch.setenv("CESIUM_TERRAIN_MAX_GIGAPIXELS", "0.1")
    level = (
        ["-oo", "LAYER=surface", "-oo", "TERRAIN_OPTION=LEVEL=7"] if prefix else ["-oo", "LEVEL=7"]
    )
    small_disk = ["sh", "-c", 'ulimit -f 1000 && exec "$@"', "sh"]
    done = run(*small_disk, *command.split(), *level, f"{prefix}{world}", tmp_path / "a", status=1)
    assert re.search("ERROR.*past the limit of 0.1 billion pixels", done.stderr)
    assert list(tmp_path.iterdir()) == [world]


def test_the_limit_leaves_other_outputs_alone(tmp_path, world, monkeypatch):
    monkeypatch.setenv("CESIUM_TERRAIN_MAX_GIGAPIXELS", "0.1")
    terrain = open_raster(world, LEVEL=7)
    for make in (gdal.Translate, gdal.Warp):
        assert size(make("", terrain, format="VRT")) == size(terrain)
        path = str(tmp_path / f"{make.__name__}.tif")
        assert gdal.GetDriverByName("GTiff").Create(path, *size(terrain), options=["SPARSE_OK=YES"])
    assert gdal.Warp("", terrain, format="MEM", outputBounds=(7, 43, 8, 44))


def test_the_water_mask_is_not_sampled_as_heights(sample_tiles):
    name = f'CesiumTerrain:"{sample_tiles}":water_mask'
    assert (
        "is a water mask" in run("cesium-terrain", "sample", name, stdin="-20 36", status=1).stderr
    )
    with pytest.raises(cesium_terrain.TerrainError, match="is a water mask"):
        cesium_terrain.sample(open_raster(name), -20, 36)


@pytest.mark.parametrize("name", ["tiles", "tiles.mbtiles"])
def test_a_cancelled_copy_leaves_the_old_tileset(tmp_path, name):
    before = open_raster(write(memory_dem(), tmp_path / name)).ReadAsArray()
    with pytest.raises(RuntimeError, match="User terminated"):
        write(memory_dem(side=90), tmp_path / name, callback=lambda done, *_: done < 0.5)
    assert_array_equal(open_raster(tmp_path / name).ReadAsArray(), before)
    assert open_raster(write(memory_dem(side=90), tmp_path / name)).RasterXSize > before.shape[1]


@pytest.mark.parametrize("action", ["copy", "rename"])
def test_gdalmanage_moves_single_files_and_no_trees(tmp_path, tileset, action):
    before = contents(tileset)
    for name in (tileset, tileset / "layer.json"):
        said = run("gdalmanage", action, name, tmp_path / "layer.json", status=None).stderr
        assert "move or copy its folder" in said
    assert contents(tileset) == before
    for file in (write(tileset, tmp_path / "a.mbtiles"), tileset / "6/70/40.terrain"):
        content, target = file.read_bytes(), tmp_path / f"b{file.suffix}"
        run("gdalmanage", action, file, f"CesiumTerrain:{target}")
        assert (target.read_bytes(), file.exists()) == (content, action == "copy")


def test_gdalmanage_leaves_a_scenes_sources_alone(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((9, 9)))
    for action, *target in (["delete"], ["rename", tmp_path / "b.tif"]):
        said = run("gdalmanage", action, f"TerrainShade:{dem}", *target, status=None).stderr
        assert "no files of its own" in said
    assert list(tmp_path.iterdir()) == [dem]


@pytest.mark.parametrize("prefix", ["", "TerrainShade:"])
@pytest.mark.parametrize("window", [(0, 0, 600, 600), (0, 0, 600, 1), (0, 0, 600, 600, 500, 500)])
def test_reads_report_progress_and_can_be_cancelled(sample_tiles, prefix, window):
    dataset, shares = open_raster(f"{prefix}{sample_tiles}"), []
    window = [min(value, *size(dataset)) for value in window]
    dataset.ReadRaster(*window, callback=lambda done, *_: shares.append(done) or 1)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with contextlib.suppress(RuntimeError):  # GDAL's own resampling fails without a message.
        assert dataset.ReadRaster(*window, callback=lambda *_: 0) is None
