"""Buildings as they really come."""

import contextlib
import json
import shutil
import sqlite3

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal, osr

from support.scenes import (
    NORTH,
    UTM,
    WEST,
    box,
    crs_of,
    draw,
    open_scene,
    ring,
    write_buildings,
    write_dem,
)

# A house 10 m square with a ridge at 112 m, as corners and faces wound at random.
CORNERS = [(x, y, z) for z in (100, 107) for x, y in [(10, 10), (20, 10), (20, 20), (10, 20)]]
CORNERS += [(15, 10, 112), (15, 20, 112)]
FACES = [
    [0, 1, 2, 3],
    [0, 1, 5, 8, 4],
    [3, 2, 6, 9, 7],
    [0, 3, 7, 4],
    [5, 6, 2, 1],
    [4, 8, 9, 7],
    [5, 8, 9, 6],
]
HOUSE = {
    "type": "MultiPolygon",
    "coordinates": [[ring(*(CORNERS[i] for i in face))] for face in FACES],
}
ROOF_PROFILE = [100, 107.5, 108.5, 109.5, 110.5, 111.5, 111.5, 110.5, 109.5, 108.5, 107.5, 100]


@pytest.fixture
def dem(tmp_path):
    return write_dem(tmp_path / "dem.tif", np.full((60, 60), 100))


def summary(dem, file, **options):
    return open_scene(dem, BUILDINGS=file, **options).GetMetadataItem("BUILDINGS")


def lon_lat(points):
    return [
        p[:2]
        for p in osr.CoordinateTransformation(crs_of(UTM), crs_of(4326)).TransformPoints(points)
    ]


@pytest.mark.parametrize(
    ("properties", "options", "metres"),
    [
        ({"HEIGHT": "12,5"}, {}, 12.5),
        ({"measuredHeight": 7.25}, {}, 7.25),
        ({"height": "40 ft"}, {}, 12.192),
        ({"height": "", "Building:Levels": "1;6"}, {}, 18),
        ({"height": -9999, "building:levels": "RDC"}, {}, 9),
        ({}, {"DEFAULT_HEIGHT": 4}, 4),
        ({"height": 3, "top": 100}, {"HEIGHT_FIELD": "TOP", "HEIGHT_UNIT": "ft"}, 30.48),
        ({"floors": 2}, {"HEIGHT_FIELD": "floors", "LEVEL_HEIGHT": 4}, 8),
        ({"building": "yes", "other_tags": '"min_height"=>"1","height"=>"11\'4\\""'}, {}, 3.4544),
    ],
)
def test_heights(tmp_path, dem, properties, options, metres):
    file = write_buildings(tmp_path / "b.geojson", ([box(10, 10, 5, 5)], properties))
    assert draw(dem, "surface", BUILDINGS=file, **options).max() == pytest.approx(100 + metres)


@pytest.mark.parametrize("extension", ["gpkg", "shp", "fgb", "geojson", "gml"])
def test_any_format_in_any_crs(tmp_path, dem, extension):
    shape = [box(10, 10, 30, 30), box(20, 20, 10, 10)]
    source = write_buildings(tmp_path / "source.json", (shape, {"height": 5}))
    gdal.VectorTranslate(str(file := tmp_path / f"b.{extension}"), str(source), dstSRS="EPSG:4326")
    before = sorted(tmp_path.iterdir())
    expected = np.full((60, 60), 100)
    expected[10:40, 10:40], expected[20:30, 20:30] = 105, 100
    assert_array_equal(draw(dem, "surface", BUILDINGS=file), expected)
    assert sorted(tmp_path.iterdir()) == before


def test_roofs_are_level_on_a_slope(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.tile(np.arange(60) + 0.5, (60, 1)))
    draped = ring((10, 10, 10), (20, 10, 20), (20, 20, 20), (10, 20, 10))
    file = write_buildings(
        tmp_path / "b.geojson", ([draped], {"height": 30}), ([box(30, 10, 20, 10)], {"height": 5})
    )
    surface = draw(dem, "surface", BUILDINGS=file)
    assert (surface[10:20, 10:20] == 40).all()
    assert (surface[10:20, 30:50] == 52.5).all()  # Never buried.


def test_parts_filters_files_and_the_count(tmp_path, dem):
    first = write_buildings(
        tmp_path / "first.geojson",
        ([box(5, 5, 30, 10)], {"height": 50, "ref": 70}),
        ([box(5, 5, 10, 10)], {"height": 8, "building:part": "yes", "ref": 71}),
        ([box(15, 5, 10, 10)], {"building:part": "yes", "ref": 72}),
        ({"type": "Point", "coordinates": [WEST, NORTH]}, {"ref": 73}),
        ([box(500, 5, 10, 10)], {"ref": 74}),
    )
    second = write_buildings(tmp_path / "second.geojson", ([box(5, 30, 5, 5)[:-1]], {"ref": 80}))
    both = f"{first}|{second}"
    assert draw(dem, "surface", BUILDINGS=both)[10, [10, 20, 30]].tolist() == [108, 150, 150]
    assert np.unique(draw(dem, "building-id", BUILDINGS=both)).tolist() == [0, 1, 2, 3, 6]
    ids = draw(dem, "building-id", BUILDINGS=both, ID_FIELD="ref", WHERE="ref IN (70, 80)")
    assert np.unique(ids).tolist() == [0, 70, 80]
    assert summary(dem, both) == (
        "4 buildings drawn, 1 with the default height; "
        "2 skipped (1 off the terrain, 1 without an area)"
    )


def test_osm(tmp_path, dem):
    ways = [
        (box(5, 5, 30, 10), {"building": "yes", "height": "40"}),
        (box(5, 5, 10, 10), {"building:part": "yes", "building:levels": "4"}),
        (box(5, 30, 10, 10), {"building": "house", "height": "7 m"}),
        (box(30, 30, 10, 10), {"landuse": "grass"}),
        (box(45, 30, 10, 10), {"building": "no"}),
    ]
    corners = lon_lat([corner for shape, _ in ways for corner in shape[:4]])
    xml = [f'<node id="{i}" lon="{lon}" lat="{lat}"/>' for i, (lon, lat) in enumerate(corners, 1)]
    for i, (_, tags) in enumerate(ways):
        xml += [f'<way id="{i + 1}">', *(f'<nd ref="{4 * i + k % 4 + 1}"/>' for k in range(5))]
        xml += [*(f'<tag k="{k}" v="{v}"/>' for k, v in tags.items()), "</way>"]
    (tmp_path / "map.osm").write_text(
        '<?xml version="1.0"?>\n<osm version="0.6">' + "\n".join(xml) + "</osm>"
    )
    surface = draw(dem, "surface", BUILDINGS=tmp_path / "map.osm")
    assert dict(zip(*np.unique(surface, return_counts=True), strict=True)) == {
        100: 3200,
        107: 100,
        112: 100,
        140: 200,
    }


def cityjson(path, crs=True):
    def geometry(lod, faces):
        return {"type": "Solid", "lod": lod, "boundaries": [[[face] for face in faces]]}

    coarse = [[0, 1, 2, 3], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]]
    model = {
        "type": "CityJSON",
        "version": "2.0",
        "transform": {"scale": [0.5, -0.5, 1], "translate": [WEST, NORTH, 0]},
        "metadata": {"referenceSystem": f"https://www.opengis.net/def/crs/EPSG/0/{UTM}"}
        if crs
        else {},
        "CityObjects": {
            "a": {"type": "Building", "children": ["b"], "attributes": {"year": 1900}},
            "b": {
                "type": "BuildingPart",
                "parents": ["a"],
                "geometry": [geometry("2.2", FACES), geometry("1.2", coarse)],
            },
            "c": {"type": "Road", "geometry": [geometry("1", coarse)]},
        },
        "vertices": [[2 * x, 2 * y, z] for x, y, z in CORNERS],
    }
    path.write_text(json.dumps(model), encoding="utf-8-sig")
    return path


def citygml(path):
    polygons = ""
    for i, (face,) in enumerate(HOUSE["coordinates"]):
        places = zip(lon_lat([p[:2] for p in face]), face, strict=True)
        numbers = " ".join(f"{lat} {lon} {p[2]}" for (lon, lat), p in places)
        polygons += f"""<gml:surfaceMember><gml:Polygon gml:id="p{i}"><gml:exterior><gml:LinearRing>
            <gml:posList>{numbers}</gml:posList></gml:LinearRing></gml:exterior></gml:Polygon></gml:surfaceMember>"""
    links = "".join(f'<gml:surfaceMember xlink:href="#p{i}"/>' for i in range(len(FACES)))
    path.write_text(f"""<?xml version="1.0"?><CityModel xmlns="http://www.opengis.net/citygml/2.0">
        <gml:boundedBy><gml:Envelope srsName="http://www.opengis.net/def/crs/EPSG/0/4979"/></gml:boundedBy>
        <cityObjectMember><bldg:Building gml:id="a"><bldg:consistsOfBuildingPart><bldg:BuildingPart>
        <bldg:lod2Solid><gml:Solid><gml:exterior>{links}</gml:exterior></gml:Solid></bldg:lod2Solid>
        </bldg:BuildingPart></bldg:consistsOfBuildingPart></bldg:Building></cityObjectMember>
        <elsewhere>{polygons}</elsewhere></CityModel>""")
    return path


def converted(extension, **options):
    def write(path):
        source = write_buildings(path.with_suffix(".json"), (HOUSE, {"height": 99}))
        gdal.VectorTranslate(str(path.with_suffix(extension)), str(source), **options)
        return path.with_suffix(extension)

    return write


@pytest.mark.parametrize(
    "write",
    [
        cityjson,
        citygml,
        converted(".gpkg"),
        converted(".gpkg", options="-nlt POLYHEDRALSURFACEZ"),
        converted(".shp", options="-lco SHPT=MULTIPATCH"),
    ],
    ids=["cityjson", "citygml", "multipolygon", "polyhedral", "multipatch"],
)
def test_solids_keep_their_shape(tmp_path, dem, write):
    file = write(tmp_path / "house")
    before = sorted(tmp_path.iterdir())
    assert draw(dem, "surface", BUILDINGS=file)[15, 9:21] == pytest.approx(ROOF_PROFILE, abs=1e-3)
    # A sun at 30° reaches only the west pitch, and the ridge's shadow ends 20.8 m east of it.
    shadow = draw(dem, "shadow", BUILDINGS=file, AZIMUTH=270, ALTITUDE=30)[15]
    assert np.flatnonzero(shadow).tolist() == list(range(15, 36))
    assert sorted(tmp_path.iterdir()) == before


def test_level_of_detail_and_attributes(tmp_path, dem):
    file = cityjson(tmp_path / "house.json")
    assert draw(dem, "surface", BUILDINGS=file, LOD=1).max() == 107
    with pytest.raises(RuntimeError, match="no building passes"):
        draw(dem, "surface", BUILDINGS=file, WHERE="year > 1950")


@pytest.mark.parametrize(
    ("ground", "message"),
    [(148, "be buried.*48.0 m below.*Z_OFFSET=48.0"), (60, "float.*40.0 m above")],
)
def test_solids_off_the_ground(tmp_path, ground, message):
    dem = write_dem(tmp_path / "dem.tif", np.full((60, 60), ground))
    file = cityjson(tmp_path / "house.json")
    with pytest.raises(RuntimeError, match=f"house.json: .*{message}"):
        open_scene(dem, BUILDINGS=file)
    for way_out in ({"GROUND": "clamp"}, {"Z_OFFSET": ground - 100}):
        assert draw(dem, "surface", BUILDINGS=file, **way_out).max() == ground + 11.5
    assert draw(dem, "surface", BUILDINGS=file, GROUND="keep").max() == max(ground, 111.5)


def test_bad_files(tmp_path, dem):
    far = write_buildings(tmp_path / "far.geojson", ([box(9000, 0, 5, 5)], {}))
    bare = cityjson(tmp_path / "bare.json", crs=False)
    broken = tmp_path / "broken.json"
    broken.write_bytes(bare.read_bytes().replace(b"[0, 1, 2, 3]", b"[0, 1, 2, 33]"))
    for file, options, message in [
        (far, {}, "misses the terrain"),
        (far, {"HEIGHT_FIELD": "tall"}, "HEIGHT_FIELD is"),
        (far, {"WHERE": "nothing = 1"}, "WHERE is"),
        (far, {"BUILDINGS_LAYER": "roads"}, 'no layer "roads"'),
        (bare, {}, "has no CRS"),
        (broken, {}, "one of the 10 vertices"),
        (tmp_path / "absent.gpkg", {}, "No such file"),
    ]:
        with pytest.raises(RuntimeError, match=f"{file.name}.*{message}"):
            open_scene(dem, BUILDINGS=file, **options)
    assert summary(dem, bare, BUILDINGS_CRS=f"EPSG:{UTM}").startswith("1 building drawn")


@pytest.mark.parametrize(
    ("terrain", "name", "options", "count"),
    [
        ("monaco/tiles", "monaco/buildings.geojson", {}, 1668),
        ("monaco/N43E007.hgt.zip", "monaco/monaco.osm.pbf", {}, 1668),
        ("bilbao/DEM.tif", "bilbao/blocks.gpkg", {}, 1589),
        (None, "cityjson/zurich_subset_lod2.json", {"GROUND": "clamp"}, 49),
        (None, "cityjson/multi_lod.json", {"BUILDINGS_CRS": "EPSG:7415"}, 10),
        (None, "plateau/52397519_bldg_6697_op.gml", {"GROUND": "clamp"}, 13),
        (None, "plateau/yokosuka_multipatch.shp", {"GROUND": "clamp"}, 13),
    ],
)
def test_other_producers(outside_data, terrain, name, options, count):
    terrain = outside_data / "scenes" / terrain if terrain else "flat"
    scene = open_scene(
        terrain, BUILDINGS=outside_data / "scenes" / name, LAYER="building-id", **options
    )
    assert scene.GetMetadataItem("BUILDINGS").startswith(f"{count} buildings drawn")
    assert len(np.unique(scene.ReadAsArray())) - 1 >= 0.96 * count


def test_a_hall_of_thousands_of_corners_has_a_whole_roof_and_its_shadow(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 5000, endpoint=False)
    outline = ring(*zip(100 + 60 * np.cos(angles), 130 + 60 * np.sin(angles), strict=True))
    dem = write_dem(tmp_path / "dem.tif", np.zeros((200, 200)))
    town = write_buildings(tmp_path / "hall.geojson", ([outline], {"height": 30}))
    x, y = np.meshgrid(np.arange(200) + 0.5 - 100, np.arange(200) + 0.5 - 130)
    roof = np.hypot(x, y) < 60
    assert ((draw(dem, "surface", BUILDINGS=town) == 30) != roof).sum() == 0
    swept = np.hypot(x, y + np.clip(-y, 0, 30)) < 60
    shadow = draw(dem, "shadow", BUILDINGS=town, AZIMUTH=180, ALTITUDE=45)
    assert (shadow != (swept & ~roof)).sum() <= 4


@pytest.mark.parametrize("extension", ["gpkg", "shp"])
def test_threads_share_a_large_layer_and_count_in_its_order(tmp_path, extension):
    dem, path = write_dem(tmp_path / "dem.tif", np.zeros((210, 200))), tmp_path / f"a.{extension}"
    square = "POLYGON(({0}.1 {1}.1,{0}.9 {1}.1,{0}.9 {1}.9,{0}.1 {1}.9,{0}.1 {1}.1))"
    # The ids have gaps, where a format has ids of its own.
    rows = (
        f'"{square.format(WEST + i % 200, NORTH - 1 - i // 200)}",{1 + i + i // 6},{1 + i % 200}\n'
        for i in range(42_000)
    )
    (tmp_path / "a.csv").write_text("WKT,fid,height\n" + "".join(rows))
    (tmp_path / "a.csvt").write_text("WKT,Integer,Real")
    flags = f"-a_srs EPSG:{UTM} -nlt POLYGON -select fid,height -lco SPATIAL_INDEX=NO"
    gdal.VectorTranslate(str(path), str(tmp_path / "a.csv"), options=flags)
    assert_array_equal(draw(dem, "building-id", BUILDINGS=path).ravel(), np.arange(42_000) + 1)
    assert (draw(dem, "surface", BUILDINGS=path) == np.arange(200) + 1).all()
    if extension == "gpkg":  # A view may give its ids in any order.
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.executescript(
                "ALTER TABLE a RENAME TO b; CREATE VIEW a AS SELECT * FROM b ORDER BY fid DESC"
            )
        assert_array_equal(
            draw(dem, "building-id", BUILDINGS=path).ravel(), 42_000 - np.arange(42_000)
        )


def test_a_vrt_whose_geometry_is_a_field(tmp_path, dem):
    corners = ",".join(f"{x} {y}" for x, y in box(0, 0, 9, 9))
    (tmp_path / "a.csv").write_text(f'shape,height\n"POLYGON(({corners}))",7\n')
    (tmp_path / "a.vrt").write_text(f"""<OGRVRTDataSource><OGRVRTLayer name="a">
        <SrcDataSource relativeToVRT="1">a.csv</SrcDataSource><LayerSRS>EPSG:{UTM}</LayerSRS>
        <GeometryField encoding="WKT" field="shape"/></OGRVRTLayer></OGRVRTDataSource>""")
    assert (draw(dem, "surface", BUILDINGS=tmp_path / "a.vrt") == 107).sum() == 81


def test_touching_footprints_on_a_slope_are_no_solid(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.tile(np.arange(40) + 0.5, (30, 1)))
    squares = [[[[x, y, x - WEST] for x, y in box(left, 10, 10, 10)]] for left in (10, 20)]
    pair = {"type": "MultiPolygon", "coordinates": squares}
    town = write_buildings(tmp_path / "town.geojson", (pair, {"height": 40}))
    assert draw(dem, "surface", BUILDINGS=town)[15, 25] == pytest.approx(50)


def test_a_file_of_parts_alone_joins_the_outlines_of_another(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((30, 40)))
    outline = write_buildings(tmp_path / "a.geojson", ([box(10, 10, 20, 10)], {"height": 99}))
    tags = {"height": 10, "building:part": "yes"}
    part = write_buildings(tmp_path / "b.geojson", ([box(10, 10, 20, 10)], tags))
    assert draw(dem, "surface", BUILDINGS=f"{outline}|{part}")[15, 25] == 10


@pytest.mark.parametrize(
    ("tags", "summary"),
    [
        ({"height": 9, "other_tags": ""}, "1 building drawn"),
        ({"other_tags": '"landuse"=>"farm"'}, "1 without a building tag"),
        ({"source": "CityJSON"}, "1 building drawn"),
    ],
)
def test_every_feature_is_accounted_for(tmp_path, tags, summary):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((30, 40)))
    town = write_buildings(tmp_path / "town.geojson", ([box(10, 10, 9, 9)], tags))
    try:
        said = open_scene(dem, BUILDINGS=town).GetMetadataItem("BUILDINGS")
    except RuntimeError as none_drawn:
        said = str(none_drawn)
    assert summary in said


def test_a_zipped_shapefile(tmp_path):
    dem = write_dem(tmp_path / "dem.tif", np.zeros((30, 40)))
    town = write_buildings(tmp_path / "a.geojson", ([box(10, 10, 9, 9)], {"building_h": 12}))
    gdal.VectorTranslate(str(tmp_path / "town"), str(town), format="ESRI Shapefile")
    archive = shutil.make_archive(tmp_path / "town", "zip", tmp_path / "town")
    assert draw(dem, "surface", BUILDINGS=archive)[15, 15] == 12


def test_metres_that_claim_to_be_degrees(tmp_path):
    town = write_buildings(tmp_path / "town.geojson", ([box(10, 10, 9, 9)], {}), epsg=4326)
    with pytest.raises(RuntimeError, match="town.geojson: .*no degrees; .*BUILDINGS_CRS"):
        open_scene("flat", BUILDINGS=town)
