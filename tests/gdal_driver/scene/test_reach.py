"""A map reads only the buildings within its reach, and solids stand on flat ground."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from osgeo import gdal

import cesium_terrain
from support.rasters import run
from support.scenes import NORTH, UTM, WEST, box, open_scene, ring, write_buildings

FRAME = {
    "CRS": f"EPSG:{UTM}",
    "EXTENT": f"{WEST},{NORTH - 60},{WEST + 60},{NORTH}",
    "RESOLUTION": 1,
}


def town(tmp_path, extension, epsg=UTM):
    """A far house, a tower 3 km south of the map, one 3 km north, and a house on the map."""
    source = write_buildings(
        tmp_path / "source.json",
        ([box(40_000, 40_000, 9, 9)], {"height": 5, "age": 100}),
        ([box(-200, 3000, 230, 20)], {"height": 300, "age": 0}),
        ([box(0, -3000, 30, 20)], {"height": 300, "age": 0}),
        ([box(40, 10, 9, 9)], {"height": 5, "age": 50}),
    )
    gdal.VectorTranslate(
        str(file := tmp_path / f"a.{extension}"), str(source), dstSRS=f"EPSG:{epsg}"
    )
    return file


@pytest.mark.parametrize(
    ("extension", "epsg"), [("gpkg", UTM), ("shp", 4326), ("fgb", 3857), ("geojson", 4326)]
)
def test_a_far_tower_shades_the_map_and_the_rest_are_left(tmp_path, extension, epsg):
    file = town(tmp_path, extension, epsg)
    scene = open_scene("flat", BUILDINGS=file, LAYER="shadow", AZIMUTH=180, ALTITUDE=5, **FRAME)
    assert scene.ReadAsArray()[40].tolist() == [1] * 30 + [0] * 30
    assert scene.GetMetadataItem("BUILDINGS").endswith("; 2 out of the map's reach")


@pytest.mark.parametrize(
    ("options", "left"),
    [({"LAYER": "surface"}, 3), ({"LAYER": "sun-hours", "TIME": "2027-12-21"}, 1)],
)
def test_the_reach_suits_the_layer(tmp_path, options, left):
    scene = open_scene("flat", BUILDINGS=town(tmp_path, "gpkg"), **options, **FRAME)
    assert f"; {left} out of" in scene.GetMetadataItem("BUILDINGS")


def test_ids_and_colours_are_those_of_the_whole_file(tmp_path):
    file = town(tmp_path, "gpkg")
    assert open_scene("flat", BUILDINGS=file, LAYER="building-id", **FRAME).ReadAsArray().max() == 4
    ages = [
        ([box(x, 10, 9, 9)], {"height": 5, "age": age})
        for x, age in [(-40, 0), (40, 50), (90, 100)]
    ]
    pictures = [
        open_scene("flat", BUILDINGS=path, COLOR_FIELD="age", SHADOWS="NO", **FRAME).ReadAsArray()
        for path in (file, write_buildings(tmp_path / "near.json", *ages))
    ]
    assert_array_equal(*pictures)


def test_a_view_has_every_building(tmp_path):
    words = [
        "view",
        "flat",
        tmp_path / "a.png",
        "--size",
        "40x30",
        "--buildings",
        town(tmp_path, "gpkg"),
    ]
    assert "4 buildings drawn" in run("cesium-terrain", *words).stderr


def test_python_stops_at_a_likely_field(tmp_path):
    file = write_buildings(tmp_path / "a.json", ([box(5, 5, 9, 9)], {"BLDG_HGT": 30}))
    with pytest.raises(RuntimeError, match="BLDG_HGT"):
        cesium_terrain.shade("flat", buildings=file)


def block(left, bottom, top):
    corners = [(left, 10), (left + 10, 10), (left + 10, 20), (left, 20)]
    faces = [ring(*((*corner, z) for corner in corners)) for z in (bottom, top)]
    for a, b in zip(corners, np.roll(corners, 1, 0).tolist(), strict=True):
        faces.append(ring((*a, bottom), (*b, bottom), (*b, top), (*a, top)))
    return {"type": "MultiPolygon", "coordinates": [[face] for face in faces]}, {}


@pytest.mark.parametrize(
    ("blocks", "options", "roofs"),
    [
        ([(10, 300, 310), (20, 307, 312)], {}, [10, 5]),
        ([(10, 3, 13), (20, -2, 3)], {}, [10, 5]),
        ([(10, 310, 315), (10, 300, 310)], {}, [15, 0]),
        ([(10, 0, 10), (20, 6, 8)], {}, [10, 8]),
        ([(10, 300, 310)], {"GROUND": "keep"}, [310, 0]),
        ([(10, 300, 310)], {"Z_OFFSET": -298}, [12, 0]),
    ],
    ids=["hillside", "by the sea", "stacked", "with a bridge", "kept", "offset"],
)
def test_solids_on_flat_ground(tmp_path, blocks, options, roofs):
    file = write_buildings(tmp_path / "a.json", *(block(*sides) for sides in blocks))
    scene = open_scene("flat", BUILDINGS=file, LAYER="surface", **options, **FRAME)
    assert scene.ReadAsArray()[15, [15, 25]].tolist() == roofs


def test_flat_ground_with_a_height_is_checked(tmp_path):
    file = write_buildings(tmp_path / "a.json", block(10, 300, 310))
    with pytest.raises(RuntimeError, match="would float"):
        open_scene("flat:0", BUILDINGS=file)
