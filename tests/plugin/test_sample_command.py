import csv
import io
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from osgeo import gdal, osr

from support.oracle import cesium_heights
from support.rasters import run
from support.tilesets import heightmap, rough, with_ancestors, write_tileset


@pytest.fixture
def ramp(tmp_path):
    """From 0 to 22.5° E and N, rising 64 m for every 22.5° east."""
    return write_tileset(tmp_path / "tiles", {(3, 8, 4): heightmap(np.arange(65.0))})


def sample(*arguments, **options):
    return run("cesium-terrain", "sample", *arguments, **options)


def write_geojson(path, *geometries):
    features = [
        {"type": "Feature", "properties": {"name": "=é"}, "geometry": g} for g in geometries
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


@pytest.mark.parametrize(
    "text",
    [
        "11.25 5.5\n-20 3\n",
        "\ufefflon,lat\r\n11.25,5.5\r\n\r\n-20,3",
        "# survey\n11,25;5,5\n -20\t3 \n",
        "11,25 5,5\n-20, 3\n",
        "+1.125e1 5.5 a name\n-20 3 7\n",
        "11,25;5,5;St. Anna\n;5,5;7\n",
        "11,25 5,5 04.01.2027\n11.25,,7\n",
        "11.25,5.5,7\n,\n",
    ],
)
def test_lines(ramp, text):
    assert sample(ramp, stdin=text).stdout == "32\nnan\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("lat lon", "expected a longitude"),
        ("7", "expected a longitude"),
        ("11,25,5,5", "decimal marks"),
        ("11,25,5,5,St. Anna", "decimal marks"),
        ("11.25\t\t7", "empty cell"),
        ("+11,25,5,5", "decimal marks"),
        (",lon,lat", "must come first"),
        ("11.25 5.5 S", "signed decimal degrees"),
        ("500000 4000000", "--crs"),
    ],
)
def test_bad_lines(ramp, line, cause):
    done = sample(ramp, stdin=f"11.25 5\n{line}\n", status=1)
    assert done.stdout == "32\n"
    assert "line 2" in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize(
    "text",
    [
        "id,lon,lat\n007,11.25,5.50\n008,-20,3\n",
        "\ufeffid;Longitude;LATITUDE\r\n007;11,25;5,50\r\n\r\n008;-20;3\r\n",
        "id\t y\t x\n007\t5.5\t11.25\n008\t\t\n",
    ],
)
def test_csv(ramp, tmp_path, text):
    (tmp_path / "in.csv").write_bytes(text.encode())
    rows = list(csv.DictReader(io.StringIO(sample(ramp, tmp_path / "in.csv").stdout)))
    assert [(row["id"], row["height"]) for row in rows] == [("007", "32"), ("008", "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a,b\n1,2\n", '"a", "b"'), ("lon,lat\n1,2\n3,north\n", 'row 2: "north" is not a number')],
)
def test_bad_csv_leaves_nothing(ramp, tmp_path, text, cause):
    (tmp_path / "in.csv").write_text(text)
    assert cause in sample(ramp, tmp_path / "in.csv", tmp_path / "out.csv", status=1).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "tiles"]


def test_files_are_not_replaced_unasked(ramp, tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("lon,lat,height\n11.25,5,9\n")
    out.write_text("precious")
    assert "--overwrite" in sample(ramp, source, out, status=1).stderr
    assert "input too" in sample(ramp, source, source, "--overwrite", status=1).stderr
    assert out.read_text() == "precious"
    sample(ramp, source, out, "--overwrite")
    assert out.read_text() == "lon,lat,height,terrain_height\n11.25,5,9,32\n"


@pytest.mark.parametrize("extension", ["gpkg", "shp", "geojson"])
def test_points_in_another_crs(ramp, tmp_path, extension):
    source = write_geojson(
        tmp_path / "in.geojson", {"type": "Point", "coordinates": [11.25, 5, 999]}
    )
    run("ogr2ogr", "-t_srs", "EPSG:32632", tmp_path / "utm.gpkg", source)
    sample(ramp, tmp_path / "utm.gpkg", tmp_path / f"out.{extension}")
    out = gdal.OpenEx(str(tmp_path / f"out.{extension}"))
    feature = out.GetLayer().GetNextFeature()
    assert out.GetLayer().GetSpatialRef().GetAuthorityCode(None) == "32632"
    assert (feature["name"], feature["height"]) == ("=é", 32)
    assert feature.GetGeometryRef().GetZ() == pytest.approx(32)


def test_crs_flag(ramp):
    utm = osr.SpatialReference()
    utm.ImportFromEPSG(32632)
    x, y, _ = osr.CoordinateTransformation(utm.CloneGeogCS(), utm).TransformPoint(5, 11.25)
    assert float(sample(ramp, "--crs", "EPSG:32632", stdin=f"{x} {y}").stdout) == pytest.approx(32)


def test_draped_lines_lie_on_the_triangles(tmp_path):
    tileset = write_tileset(tmp_path / "tiles", rough(with_ancestors([(5, 33, 20)])))
    ring = [[6, 23], [11, 23.4], [7.7, 27.9], [6, 23]]
    leaving = {"type": "LineString", "coordinates": [[6, 23], [-6, 23]]}
    source = write_geojson(
        tmp_path / "in.json", {"type": "Polygon", "coordinates": [ring]}, leaving
    )
    done = sample(tileset, source)
    polygon, line = (feature["geometry"] for feature in json.loads(done.stdout)["features"])
    assert line == leaving
    assert "1 of 2 features" in done.stderr

    vertices = np.array(polygon["coordinates"][0])
    assert vertices[[0, -1], :2].tolist() == [ring[0], ring[-1]]
    lon, lat, z = np.vstack([vertices, (vertices[1:] + vertices[:-1]) / 2]).T
    assert_allclose(z, cesium_heights(tileset, lon, lat, 5), atol=1e-3)


def test_measured_empty_and_stray_geometries(ramp, tmp_path):
    shapes = ["POINT M (11.25 5 7)", "POINT ZM (11.25 5 9 7)", "POINT EMPTY"]
    shapes += ["LINESTRING Z (-9 5 999,-8 5 999)"]
    (tmp_path / "in.csv").write_text("WKT,a\n" + "".join(f'"{wkt}",a\n' for wkt in shapes))
    sample(ramp, tmp_path / "in.csv", tmp_path / "out.gpkg")
    out = gdal.OpenEx(str(tmp_path / "out.gpkg"))
    features = list(out.GetLayer())
    assert [feature["height"] for feature in features] == [32, 32, None, None]
    assert not features[3].GetGeometryRef().Is3D()


@pytest.mark.parametrize("given", ["geojson", "gpkg"])
@pytest.mark.parametrize("written", ["geojson", "gpkg", "csv"])
def test_ids_are_kept(ramp, tmp_path, given, written):
    point = {"type": "Point", "coordinates": [11.25, 5]}
    features = [{"type": "Feature", "id": i, "properties": {}, "geometry": point} for i in (0, 107)]
    source = tmp_path / "in.geojson"
    source.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    run("ogr2ogr", "-preserve_fid", "-lco", "FID=id", tmp_path / "in.gpkg", source)
    sample(ramp, tmp_path / f"in.{given}", tmp_path / f"out.{written}")
    out = gdal.OpenEx(str(tmp_path / f"out.{written}"), gdal.OF_VECTOR)
    assert [int(f.items().get("id", f.GetFID())) for f in out.GetLayer()] == [0, 107]


def test_several_layers(ramp, tmp_path):
    points = write_geojson(tmp_path / "in.geojson", {"type": "Point", "coordinates": [11.25, 5]})
    source = tmp_path / "in.gpkg"
    for flags in (["a"], ["b", "-update"], ["layer_styles", "-update", "-nlt", "NONE"]):
        run("ogr2ogr", source, points, "-nln", *flags)
    (tmp_path / "b.csv").write_text("precious")
    said = sample(ramp, source, tmp_path / "out.csv", "--overwrite", status=1).stderr
    assert "several layers (a, b)" in said
    assert (tmp_path / "b.csv").read_text() == "precious"
    sample(ramp, source, tmp_path / "out.gpkg")
    out = gdal.OpenEx(str(tmp_path / "out.gpkg"))
    assert [out.GetLayer(i).GetNextFeature()["height"] for i in range(out.GetLayerCount())] == [
        32
    ] * 2


def test_the_terrain_is_an_input_too(ramp, tmp_path):
    (tmp_path / "in.csv").write_text("lon,lat\n11.25,5\n")
    said = sample(ramp, tmp_path / "in.csv", ramp / "layer.json", "--overwrite", status=1).stderr
    assert "input too" in said


@pytest.mark.parametrize("written", ["gpkg", "tab", "gpx"])
def test_ids_never_stop_a_copy(ramp, tmp_path, written):
    line = {"type": "LineString", "coordinates": [[11, 5], [11.1, 5]]}
    features = [{"type": "Feature", "id": 1, "properties": {}, "geometry": line}] * 2
    source = tmp_path / "in.geojson"
    source.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    sample(ramp, source, tmp_path / f"out.{written}")
    out = gdal.OpenEx(str(tmp_path / f"out.{written}"))
    assert out.GetLayer(1 if written == "gpx" else 0).GetFeatureCount() == 2
