"""Titles, missing values and ids, in files and on standard input; and cells that could be formulas."""

import csv
import json
import subprocess
import zipfile

import numpy as np
import pytest
from osgeo import gdal

import cesium_terrain
from support.rasters import run
from support.scenes import box, write_buildings
from support.tilesets import heightmap, write_tileset


@pytest.fixture(scope="module")
def ramp(tmp_path_factory):
    """From 0 to 22.5° E and N: 32 m at 11.25° E, 16 m at 5.625° E and 0 m on the meridian."""
    return write_tileset(tmp_path_factory.mktemp("ramp"), {(3, 8, 4): heightmap(np.arange(65.0))})


@pytest.fixture(params=["file", "pipe"])
def sample(request, ramp, tmp_path):
    """Gives a table's heights, or with `status=1` the message."""

    def heights(text, *flags, status=0):
        (tmp_path / "in.csv").write_bytes(text.encode())
        operands = [tmp_path / "in.csv"] if request.param == "file" else []
        done = run("cesium-terrain", "sample", ramp, *operands, *flags, stdin=text, status=status)
        if status:
            return done.stderr
        if not operands:
            return [None if word == "nan" else float(word) for word in done.stdout.split()]
        rows = csv.DictReader(done.stdout.splitlines(keepends=True))
        return [float(row["height"]) if row["height"] else None for row in rows]

    return heights


@pytest.mark.parametrize(
    "above",
    [
        "Wells\n",
        "\ufeffWells,,\r\n,,\r\n\r\n",
        'Wells of 12" and more, 2026\n',
        '"Wells,\nall of them",,\n',
        "2026\n",
        "Exported,2026-05-04\nBy,the water board\n",
        "# Columns: name, lon, lat\n",
        "Wells by x y\n",
        "sep=,\n",
        "# ",
    ],
)
def test_lines_above_the_header(sample, above):
    assert sample(f"{above}name,lat,lon\na,2,11.25\nb,3,5.625\n") == [32, 16]


@pytest.mark.parametrize("separator", ";\t|:")
def test_a_declared_separator(sample, separator):
    text = "sep=;\nWells\nname, in full;lon;lat\nWell, old;11,25;2\n".replace(";", separator)
    assert sample(text) == [32]


@pytest.mark.parametrize(
    "text",
    [
        "Our wells\n11.25,2\n5.625,3\n",
        "11,25;2\n5,625;3\n",
        "sep=;\n11,25;2\n5,625;3\n",
        "Wells\nid  lat  lon\n1  2  11.25\n2  3  5.625\n",
        "id;lon;lat\n1;11,25;2\n2;5,625;3\n",
    ],
)
def test_other_layouts(sample, text):
    assert sample(text) == [32, 16]


@pytest.mark.parametrize(
    "text",
    ["Breite,Länge\n2.5,11.25\n", "Breite Länge\n2.5 11.25\n", "lat_dd lon_dd\n2.5 11.25 7\n"],
)
def test_an_unknown_header_is_no_title(sample, text):
    assert "longitude" in sample(text, status=1)


@pytest.mark.parametrize("word", ["NA", "#N/A", "n/a", "NaN", "NULL", "None", "\\N", "-", ""])
@pytest.mark.parametrize("header", ["lon,lat\n", ""])
def test_missing_coordinates(sample, word, header):
    text = f"{header}11.25,2\n{word},{word}\n{word},2\n11.25,{word}\n5.625,2\n"
    assert sample(text) == [32, None, None, None, 16]


def test_a_missing_coordinate_in_the_first_row(sample):
    assert sample("NA,NA\n11.25,2\n") == [None, 32]


@pytest.mark.parametrize(
    "text",
    [
        "1,11.25,2.5\n2,5.625,3.5\n",
        "1;11,25;2,5\n",
        "1001,11.25,2.5\n",
        "1,NA,NA\n2,11.25,2.5\n",
        "1.0,11.25,2.5\n",
        "1,11.25,120.5\n",
        "The wells of 2026\n0,11.25,2.5,deep\n",
    ],
)
def test_rows_that_may_begin_with_an_id_are_refused(sample, text):
    assert "could be an id" in sample(text, status=1)


def test_ids_before_projected_coordinates(sample):
    assert "could be an id" in sample("1;500000;900000\n", "--crs", "EPSG:32632", status=1)
    assert sample("500000;900000;12\n", "--crs", "EPSG:32632") == [pytest.approx(9 * 64 / 22.5)]


def test_row_names_that_the_header_leaves_out(sample):
    assert "header" in sample('"lon" "lat"\n"1" 11.25 2.5\n', status=1)


def test_columns_can_be_named(sample):
    assert sample("1,11.25,2.5\n", "--x-column", "field_2", "--y-column", "field_3") == [32]
    assert sample("0,11.25,2.5\n", "--x-column", "field_1", "--y-column", "field_2") == [0]
    assert sample("Wells,2026\nB,L\n2,11.25\n", "--x-column", "L", "--y-column", "B") == [32]


@pytest.mark.parametrize(
    ("text", "heights"),
    [("11.25,2,7\n", [32]), ("0,2.5,700\n", [0]), ("0,2.5,7\n11.25,2,7\n", [0, 32])],
)
def test_a_third_column_of_heights(sample, text, heights):
    assert sample(text) == heights


def test_a_conversation_below_a_header(ramp):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["cesium-terrain", "sample", ramp], **pipes) as process:
        for question, answer in [("Wells\nid,lon,lat\n1,11.25,2", "32\n"), ("2,NA,NA", "nan\n")]:
            print(question, file=process.stdin, flush=True)
            assert process.stdout.readline() == answer


def test_a_title_keeps_line_numbers_and_side_files_right(ramp, tmp_path):
    (tmp_path / "in.csv").write_text("Wells\n\nlon,lat\n11.25,2,7\n")
    said = run("cesium-terrain", "sample", ramp, tmp_path / "in.csv", status=1).stderr
    assert "line 4 has more cells than line 3" in said
    (tmp_path / "in.csv").write_text("Wells\nlon,lat,depth\n11.25,2,7\n")
    (tmp_path / "in.csvt").write_text("Real,Real,Integer\n")
    cesium_terrain.drape(ramp, tmp_path / "in.csv", tmp_path / "out.geojson")
    written = json.loads((tmp_path / "out.geojson").read_text())
    assert (written["name"], written["features"][0]["properties"]["depth"]) == ("in", 7)


def test_buildings_below_a_title(tmp_path):
    outline = ",".join(f"{x} {y}" for x, y in box(0, 0, 9, 9))
    (tmp_path / "town.csv").write_text(f"sep=;\nThe town;\nheight;WKT\n12,5;POLYGON(({outline}))\n")
    options = {"buildings_crs": "EPSG:32632", "layer": "surface", "resolution": 1}
    roofs = cesium_terrain.shade("flat", buildings=tmp_path / "town.csv", **options)
    assert (roofs == 12.5).sum() == 81


FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"]
HARMLESS = ["-2.5", "+3", "-2,5", "1e-3", "-1e-3", "-1,234.5", "-5%", "-", "a=b", "of:=1+1"]


@pytest.fixture
def cells(tmp_path):
    point = {"type": "Point", "coordinates": [11.25, 2]}
    rows = [(point, {"=name": text, "drop": -1.5}) for text in FORMULAS + HARMLESS]
    return write_buildings(tmp_path / "in.geojson", *rows, epsg=4326)


@pytest.mark.parametrize(("name", "separator"), [("-", ","), ("a.txt", ","), ("a.tsv", "\t")])
def test_no_cell_of_a_text_table_is_a_formula(ramp, cells, tmp_path, name, separator):
    out = name if name == "-" else tmp_path / name
    done = run("cesium-terrain", "sample", ramp, cells, out, "--format", "CSV", "--field", "@z")
    header, *rows = csv.reader((done.stdout or out.read_text()).splitlines(), delimiter=separator)
    assert header == ["X", "Y", "'=name", "drop", "'@z"]
    assert [row[2] for row in rows] == [f"'{text}" for text in FORMULAS] + HARMLESS
    assert {row[3] for row in rows} == {"-1.5"}


@pytest.mark.parametrize(
    ("extension", "sheet", "formula"),
    [("xlsx", "xl/worksheets/sheet1.xml", b"<f>"), ("ods", "content.xml", b"table:formula")],
)
def test_no_cell_of_a_workbook_is_a_formula(ramp, cells, tmp_path, extension, sheet, formula):
    cesium_terrain.drape(ramp, cells, tmp_path / f"out.{extension}")
    assert formula not in zipfile.ZipFile(tmp_path / f"out.{extension}").read(sheet)


@pytest.mark.parametrize("extension", ["geojson", "gpkg", "xlsx"])
def test_other_formats_keep_their_text(ramp, cells, tmp_path, extension):
    cesium_terrain.drape(ramp, cells, tmp_path / f"out.{extension}")
    out = gdal.OpenEx(str(tmp_path / f"out.{extension}"))
    kept = [feature["=name"].strip() for feature in out.GetLayer()]
    assert kept == [text.strip() for text in FORMULAS + HARMLESS]
