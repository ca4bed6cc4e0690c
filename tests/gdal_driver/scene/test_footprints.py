"""What footprints' fields and tags say about their heights, their parts and their walls."""

import numpy as np
import pytest
from osgeo import gdal, osr

from support.rasters import run
from support.scenes import UTM, box, crs_of, draw, open_scene, write_buildings, write_dem

PLOT = [box(10, 10, 20, 20)]
PART = {"building:part": "yes"}


@pytest.fixture
def dem(tmp_path):
    return write_dem(tmp_path / "dem.tif", np.zeros((60, 60)))


def shade(dem, file, *flags, status=0):
    out = dem.with_name("out.tif")
    words = ["shade", "-q", dem, out, "--overwrite", "--like", dem, "--buildings", file, *flags]
    return run("cesium-terrain", *words, status=status).stderr


@pytest.mark.parametrize(
    ("fields", "options", "metres"),
    [
        ({"HEIGHT_ROO": 50}, {}, 15.24),
        ({"heightroof": "50"}, {"HEIGHT_FIELD": "heightroof"}, 15.24),
        ({"heightroof": 50}, {"HEIGHT_UNIT": "m"}, 50),
        ({"RelH2": 11, "RelHMax": 14, "AbsHMax": 80}, {}, 14),
        ({"b3_h_dak_max": 7.5, "b3_h_maaiveld": -4.5}, {}, 12),
        (
            {"b3_h_dak_max": 40, "b3_h_dak_70p": 38, "b3_h_maaiveld": 30},
            {"HEIGHT_FIELD": "b3_h_dak_70p"},
            8,
        ),
        ({"b3_h_dak_max": 40, "b3_h_maaiveld": None, "b3_bouwlagen": 2}, {}, 6),
        ({"AVG_HEIGHT": 17, "MIN_HEIGHT": 17}, {}, 17),
        ({"HAUTEUR": None, "NB_ETAGES": 5}, {}, 15),
        ({"numberOfFloorsAboveGround": 4}, {}, 12),
        ({"height": -1}, {}, 9),
        ({"n": 5, "height": 40}, {"STOREYS_FIELD": "n"}, 15),
        ({"n": 5, "top": 0}, {"STOREYS_FIELD": "n", "HEIGHT_FIELD": "top"}, 15),
        ({"building:levels": 2, "roof:levels": 1, "roof:height": 4}, {}, 10),
        ({"building": "yes", "other_tags": '"building:levels"=>"4","roof:levels"=>"1"'}, {}, 15),
        ({"num_floors": 2, "roof_height": 2}, {}, 8),
        ({"floors": 2, "roof_height": 7}, {}, 6),
        ({"height": 20, "roof:height": 4}, {}, 20),
        ({"building": "No", "height": 20}, {}, 0),
        ({"is_underground": True, "height": 5}, {}, 0),
        ({"numberOfFloorsAboveGround": 0}, {}, 0),
        ({"building": "yes", "other_tags": '"parking"=>"underground"'}, {}, 0),
        ({"building": "garages", "layer": -1}, {}, 0),
        ({"building": "yes", "parking": "underground", "height": 20}, {}, 20),
        ({"building": "house", "layer": -1}, {}, 9),
        ({"height": 50, "height_unit": "ft"}, {}, 15.24),
        ({"height": 50, "units": "Feet"}, {}, 15.24),
        ({"height": 50, "units": 12}, {}, 50),
        ({"height": 50, "units": "ft"}, {"HEIGHT_UNIT": "m"}, 50),
    ],
)
def test_known_fields(tmp_path, dem, fields, options, metres):
    shed = ([box(50, 50, 5, 5)], {"building": "shed"})
    file = write_buildings(tmp_path / "b.geojson", (PLOT, fields), shed)
    assert draw(dem, "surface", BUILDINGS=file, **options)[20, 20] == pytest.approx(metres)


@pytest.mark.parametrize(
    "name", ["BLDG_HGT", "pandhoogte", "Высота", "H_MAX", "n_piani", "층수", "GASTW"]
)
def test_a_likely_field_stops_the_program(tmp_path, dem, name):
    fields = {"height": -1, name: 7, "floor_area": 400, "height_type": "eaves"}
    file = write_buildings(tmp_path / "b.geojson", (PLOT, fields))
    said = shade(dem, file, status=1)
    assert f"storeys: {name}. " in said
    assert "--default-height" in said
    assert shade(dem, file, "--storeys-field", name) == ""
    assert shade(dem, file, "--default-height", 9) == ""


def test_a_stored_vrt_with_a_likely_field_opens_with_a_warning(tmp_path, dem):
    file = write_buildings(tmp_path / "b.geojson", (PLOT, {"BLDG_HGT": 30}))
    gdal.Translate(
        str(vrt := tmp_path / "a.vrt"), open_scene(dem, BUILDINGS=file, LIKE=dem, LAYER="surface")
    )
    done = run("gdallocationinfo", "-valonly", vrt, 20, 20)
    assert float(done.stdout) == 9
    assert "BLDG_HGT" in done.stderr


def test_a_file_without_heights_is_never_quiet(tmp_path, dem):
    file = write_buildings(tmp_path / "b.geojson", (PLOT, {"year": 1900, "ground_elev": 31}))
    assert "b.geojson: no building has a height" in shade(dem, file)


@pytest.mark.parametrize("known", [[{"floors": 3}] * 4, [{"height": 20}, {}, {}, {}]])
def test_a_likely_field_is_named_beside_a_poorer_known_one(tmp_path, dem, known):
    row = [([box(5 * i, 5, 4, 4)], own | {"bldg_height": 30}) for i, own in enumerate(known)]
    file = write_buildings(tmp_path / "b.geojson", *row)
    assert "may hold them: bldg_height." in shade(dem, file)
    assert shade(dem, file, "--height-field", "bldg_height") == ""


@pytest.mark.parametrize(
    ("fields", "is_doubted"),
    [({"height": 50}, True), ({"height": "50 m"}, False), ({"height_ft": 50}, False)],
)
def test_bare_heights_in_a_crs_of_feet(tmp_path, fields, is_doubted):
    file = write_buildings(tmp_path / "b.geojson", (PLOT, fields), epsg=2263)
    words = ["shade", "-q", "flat", tmp_path / "a.png", "--overwrite", "--buildings", file]
    assert ("its CRS is in feet" in run("cesium-terrain", *words).stderr) == is_doubted
    assert run("cesium-terrain", *words, "--height-unit", "ft").stderr == ""


def test_storeys_as_metres_are_noticed(tmp_path, dem):
    row = [([box(5 * i, 5, 4, 4)], {"height": 1 + i % 3, "PISOS": 8}) for i in range(12)]
    file = write_buildings(tmp_path / "b.geojson", *row)
    for flags in ([], ["--height-field", "PISOS"]):
        assert "look like storeys" in shade(dem, file, *flags)
        assert shade(dem, file, *flags, "--height-unit", "m") == ""


@pytest.mark.parametrize(
    ("fields", "is_lit"),
    [
        ({"building": "roof"}, True),
        ({"class": "carport"}, True),
        ({"building:min_level": 2}, True),
        ({"min_level": 2}, False),
        ({"MIN_HEIGHT": 8, "AVG_HEIGHT": 10}, False),
    ],
)
def test_sun_under_a_building(tmp_path, dem, fields, is_lit):
    file = write_buildings(tmp_path / "b.geojson", ([box(10, 30, 20, 2)], {"height": 10, **fields}))
    shadow = draw(dem, "shadow", BUILDINGS=file, AZIMUTH=180, ALTITUDE=45)
    assert (shadow[28, 20], shadow[21, 20]) == (not is_lit, 1)


def test_parts_cut_out_only_what_they_cover(tmp_path, dem):
    file = write_buildings(
        tmp_path / "b.geojson",
        (PLOT, {"height": 20}),
        ([box(10, 10, 5, 20)], {"height": 6, **PART}),
        ([box(20, 20, 4, 4)], {"height": 3, **PART}),
    )
    expected = np.zeros((60, 60))
    expected[10:30, 10:30], expected[10:30, 10:15], expected[20:24, 20:24] = 20, 6, 3
    assert (draw(dem, "surface", BUILDINGS=file) == expected).all()


def test_parts_that_nearly_fill_an_outline_leave_no_thin_wall(tmp_path, dem):
    inner = ([box(10.05, 10.05, 19.9, 19.9)], {"height": 2, **PART})
    file = write_buildings(tmp_path / "b.geojson", (PLOT, {"height": 90}), inner)
    assert "1 replaced by their parts" in open_scene(dem, BUILDINGS=file).GetMetadataItem(
        "BUILDINGS"
    )


def test_a_part_on_the_roof_keeps_the_building_under_it(tmp_path, dem):
    dome = (PLOT, {"min_height": 10, "height": 15, **PART})
    file = write_buildings(tmp_path / "b.geojson", (PLOT, {"height": 10}), dome)
    assert draw(dem, "shadow", BUILDINGS=file, AZIMUTH=180, ALTITUDE=10)[8, 20] == 1


@pytest.mark.parametrize("order", ["old new", "new old", "outline parts new", "new parts outline"])
def test_a_proposal_is_not_cut_by_old_parts(tmp_path, dem, order):
    outline, part = (PLOT, {"height": 10}), (PLOT, {"height": 12, **PART})
    files = {
        "old": [outline, part],
        "outline": [outline],
        "parts": [part],
        "new": [(PLOT, {"height": 70})],
    }
    paths = [
        str(write_buildings(tmp_path / f"{name}.json", *files[name])) for name in order.split()
    ]
    assert draw(dem, "surface", BUILDINGS="|".join(paths))[20, 20] == 70


def test_overtures_parts_join_the_building_that_they_name(tmp_path, dem):
    outlines = write_buildings(
        tmp_path / "a.geojson",
        (PLOT, {"id": "x", "height": 50, "has_parts": True}),
        ([box(12, 12, 4, 4)], {"id": "y", "height": 30, "has_parts": False}),
    )
    parts = write_buildings(
        tmp_path / "b.geojson", ([box(11, 11, 10, 10)], {"building_id": "x", "num_floors": 2})
    )
    surface = draw(dem, "surface", BUILDINGS=f"{parts}|{outlines}")
    assert surface[[13, 18, 25], [13, 18, 25]].tolist() == [30, 6, 50]


def test_lines_inside_lines_are_courtyards(tmp_path, dem):
    lines = [box(15, 15, 20, 20), box(5, 5, 40, 40), box(22, 22, 4, 4), box(45, 5, 5, 40)]
    shape = {"type": "MultiLineString", "coordinates": lines}
    file = write_buildings(tmp_path / "b.geojson", (shape, {"height": 7}))
    assert draw(dem, "surface", BUILDINGS=file)[24, [10, 18, 24, 47]].tolist() == [7, 0, 7, 7]


@pytest.mark.skipif(gdal.GetDriverByName("LIBKML") is None, reason="GDAL lacks LIBKML")
@pytest.mark.parametrize(
    ("mode", "roofs"),
    [("relativeToGround", [170, 190]), ("absolute", [70, 90]), ("clampToGround", [59, 59])],
)
def test_kml_extrusion(tmp_path, mode, roofs):
    dem = write_dem(tmp_path / "dem.tif", np.full((60, 60), 100 if "relative" in mode else 50))
    to_degrees = osr.CoordinateTransformation(crs_of(UTM), crs_of(4326))
    polygons = ""
    for left, z in [(10, 70), (30, 90)]:
        corners = " ".join(
            f"{p[0]},{p[1]},{z}" for p in to_degrees.TransformPoints(box(left, 10, 9, 9))
        )
        polygons += f"""<Polygon><extrude>1</extrude><altitudeMode>{mode}</altitudeMode>
            <outerBoundaryIs><LinearRing><coordinates>{corners}</coordinates></LinearRing>
            </outerBoundaryIs></Polygon>"""
    (file := tmp_path / "a.kml").write_text(
        f"""<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Placemark>
        <MultiGeometry>{polygons}</MultiGeometry></Placemark></Document></kml>"""
    )
    assert draw(dem, "surface", BUILDINGS=file)[15, [15, 35]].tolist() == roofs


def test_a_csv_with_a_title(tmp_path, dem):
    corners = ",".join(f"{x} {y}" for x, y in PLOT[0])
    (file := tmp_path / "a.csv").write_text(f'Survey;\n\nWKT;height\n"POLYGON(({corners}))";7,5\n')
    assert draw(dem, "surface", BUILDINGS=file, BUILDINGS_CRS=f"EPSG:{UTM}")[20, 20] == 7.5
