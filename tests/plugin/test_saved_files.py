"""Files as people save them give the clean file's result, or a message that names the cause."""

import csv
import json
import shutil
import sqlite3

import pytest
from numpy.testing import assert_array_equal

import cesium_terrain
from support.rasters import open_raster, run
from support.scenes import box, write_buildings
from support.tilesets import heightmap, write_tileset
from support.writing import manifest_of, write

BOM = "\ufeff"
AWKWARD = "=1+1 'a' \"b\" \\ ;, DROP TABLE tiles; -- é"


@pytest.fixture
def tiles(tmp_path):
    return write_tileset(tmp_path / "tiles", {(0, 1, 0): heightmap(250)})


def sample_table(tiles, text, status=0):
    (tiles.parent / "in.csv").write_bytes(text.encode())
    return run("cesium-terrain", "sample", tiles, tiles.parent / "in.csv", status=status)


@pytest.mark.parametrize(
    "text",
    [
        f"{BOM}LON,Lat\r\n7.5,43.5\r\n",
        "Longitude;Latitude\n7,5;43,5\n",
        'lon,lat\n"7,5","43,5"\n',
        "lat\tlon\n\n43.5\t7.5\n\n",
        "lon, lat\r7.5, 43.5\r",
    ],
)
def test_tables(tiles, text):
    rows = list(csv.DictReader(sample_table(tiles, text).stdout.splitlines()))
    assert [float(row["height"]) for row in rows] == [250]


@pytest.mark.parametrize(("encoding", "line"), [("utf-8", 3), ("utf-16", 1)])
def test_a_nul_loses_no_row_in_silence(tiles, tmp_path, encoding, line):
    (tmp_path / "in.csv").write_text("name,lon,lat\na,7,43\nb\0,7,43\n", encoding)
    said = run("cesium-terrain", "sample", tiles, tmp_path / "in.csv", status=1).stderr
    assert f"in.csv: line {line} has a NUL byte" in said


def test_an_output_file_for_standard_input_is_not_ignored(tiles, tmp_path):
    said = run(
        "cesium-terrain", "sample", tiles, "-", tmp_path / "a.csv", stdin="7 43", status=1
    ).stderr
    assert "standard output" in said


def test_lines_that_end_in_returns_alone(tiles):
    assert run("cesium-terrain", "sample", tiles, stdin="7 43\r8 44\r").stdout == "250\n250\n"


def test_json_with_a_byte_order_mark(tiles, tmp_path):
    town = write_buildings(tmp_path / "town.geojson", ([box(0, 0, 9, 9)], {"HEIGHT": "12,5"}))
    model = tmp_path / "town.city.json"
    square = {"type": "MultiSurface", "lod": "0", "boundaries": [[[0, 1, 2, 3]]]}
    building = {"type": "Building", "attributes": {"Height": "12,5"}, "geometry": [square]}
    corners = [[*corner, 0] for corner in box(0, 0, 9, 9)[:4]]
    model.write_text(
        json.dumps({"type": "CityJSON", "CityObjects": {"a": building}, "vertices": corners})
    )
    for file in [town, model, tiles / "layer.json"]:
        file.write_bytes(f"{BOM}\r\n{file.read_text()}\r\n\r\n".encode())
    for file in [town, model]:
        roofs = cesium_terrain.shade(
            tiles / "layer.json",
            buildings=file,
            buildings_crs="EPSG:32632",
            layer="surface",
            resolution=1,
        )
        assert (roofs == 262.5).sum() == 81


def test_an_empty_file_is_called_so(tmp_path):
    (tmp_path / "town.geojson").touch()
    with pytest.raises(cesium_terrain.TerrainError, match=r"town\.geojson: is empty"):
        cesium_terrain.shade("flat", buildings=tmp_path / "town.geojson")


def test_a_zip_with_a_folder_in_it(sample_tiles, tmp_path):
    archive = shutil.make_archive(tmp_path / "a", "zip", sample_tiles.parent, sample_tiles.name)
    dataset = open_raster(f"/vsizip/{archive}/sample_tiles", EXTENT="-20.01,35.98,-19.94,36.03")
    for level in range(16, 12, -1):
        size = {
            "buf_xsize": dataset.RasterXSize >> 16 - level,
            "buf_ysize": dataset.RasterYSize >> 16 - level,
        }
        plain = open_raster(sample_tiles, EXTENT="-20.01,35.98,-19.94,36.03")
        assert_array_equal(dataset.ReadAsArray(**size), plain.ReadAsArray(**size))


def test_text_stays_text(tiles, tmp_path):
    named = {"NAME": AWKWARD, "ATTRIBUTION": AWKWARD, "MAXZOOM": 1}
    manifest = manifest_of(write(tiles, tmp_path / "out", **named))
    assert (manifest["name"], manifest["attribution"]) == (AWKWARD, AWKWARD)
    database = sqlite3.connect(write(tiles, tmp_path / "out.mbtiles", **named))
    assert dict(database.execute("SELECT * FROM metadata"))["name"] == AWKWARD

    point = {"type": "Point", "coordinates": [7, 43]}
    points = write_buildings(tmp_path / "a.geojson", (point, {"a": AWKWARD, "b": "007"}), epsg=4326)
    printed = run("cesium-terrain", "sample", tiles, points, "--format", "CSV").stdout
    assert next(csv.DictReader(printed.splitlines()))["a"] == f"'{AWKWARD}"
    assert ',"007",' in printed


@pytest.mark.parametrize(
    "text",
    [
        ",lon,lat\n-5,7.5,43.5\n",
        '"","lon","lat"\n"-5",7.5,43.5\n',
        "lon,lat,2020\n7.5,43.5,1,,\n",
        'a,lon,lat\n"12"" pipe,\nbent", 7.5,"43.5"\n',
        "7.5,43.5\n",
        "lon,lat,a|b\n7.5,43.5,1|2|3\n",
    ],
    ids=["pandas", "R", "a year", "quotes", "no header", "bars"],
)
def test_headers(tiles, text):
    rows = list(csv.DictReader(sample_table(tiles, text).stdout.splitlines(keepends=True)))
    assert [float(row["height"]) for row in rows] == [250]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('lon,lat,a\n7,43,12" pipe\n8,44,b\n', "line 2 has a quote inside a cell"),
        ('lon,lat,a\r\n7,43,a\r\n8,44,"b\r\n9,45,c', "line 3 opens a quote that is never closed"),
        ("lon,lat\n7,5,43,5\n", "line 2 has more cells than line 1"),
        ('a,b,lon,lat\n1, "x,y",7,43\n', "line 2 has a space before a cell's opening quote"),
        ('lon,lat,a\n7,43,b;"c\n8,44,d"\n', "line 2 has a quote inside a cell"),
        (",a,b\n0,7,43\n", "no longitude and latitude"),
    ],
)
def test_no_cell_is_lost_or_shifted_in_silence(tiles, text, cause):
    assert f"in.csv: {cause}" in sample_table(tiles, text, status=1).stderr
