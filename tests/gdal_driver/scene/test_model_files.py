"""What architects send: DXF, OBJ, glTF, and layers with one face to a feature."""

import gzip
import zipfile

import numpy as np
import pytest
from osgeo import gdal

from support.models import (
    AT_MIDDLE,
    IN_MAP,
    LAT,
    LON,
    MIDDLE,
    SLAB,
    cuboid,
    expected,
    faces_3d,
    outline,
    point,
    polyface,
    write_dxf,
    write_gltf,
    write_obj,
    y_up,
)
from support.scenes import (
    NORTH,
    WEST,
    box,
    draw,
    open_scene,
    write_buildings,
    write_dem,
)


@pytest.fixture
def dem(tmp_path):
    return write_dem(tmp_path / "dem.tif", np.zeros((60, 60)))


@pytest.fixture
def surface(dem):
    return lambda file, **options: draw(dem, "surface", BUILDINGS=file, **options)


@pytest.fixture
def count(dem):
    def of(file, **options):
        summary = open_scene(dem, BUILDINGS=file, **options).GetMetadataItem("BUILDINGS")
        return int(summary.split()[0])

    return of


@pytest.mark.parametrize("entities", [faces_3d, polyface])
def test_dxf_in_map_coordinates(tmp_path, surface, entities):
    # The unit of the template, millimetres, is not that of the map.
    file = write_dxf(tmp_path / "a.dxf", entities(SLAB + MIDDLE), units=4)
    assert surface(file, **IN_MAP) == expected(SLAB)


@pytest.mark.parametrize("entities", [faces_3d, polyface])
def test_dxf_blocks(tmp_path, surface, count, entities):
    inserts = [0, "INSERT", 2, "house", *point(MIDDLE)]
    inserts += [0, "INSERT", 2, "house", *point(MIDDLE - [0, 15, 0]), 43, 2, 50, 90]
    file = write_dxf(tmp_path / "a.dxf", inserts, entities(SLAB))
    assert surface(file, **IN_MAP) == expected(SLAB, cuboid((-20, -17, 0), (4, -9, 24)))
    assert count(file, **IN_MAP) == 2


@pytest.mark.parametrize("entities", [faces_3d, polyface])
def test_dxf_triangles(tmp_path, surface, warnings, entities):
    triangles = (SLAB + MIDDLE)[:, [0, 1, 2, 2, 0, 2, 3, 3]].reshape(-1, 4, 3)
    assert surface(write_dxf(tmp_path / "a.dxf", entities(triangles)), **IN_MAP) == expected(SLAB)
    assert not warnings


def test_dxf_beside_its_solids(tmp_path, surface, warnings):
    plot = cuboid((-25, -25, 0), (25, 25, 0))[0] + MIDDLE
    tree = cuboid((-20, -20, 0), (-15, -15, 7))
    entities = faces_3d(SLAB + MIDDLE) + faces_3d(tree + MIDDLE, "TREES") + faces_3d([plot])
    file = write_dxf(tmp_path / "a.dxf", [*entities, *outline(plot), 0, "3DSOLID", 8, "0"])
    assert surface(file, **IN_MAP) == expected(SLAB, tree)
    for things in ("3DSOLID", "closed lines", "flat or lone faces"):
        assert any(things in text and text.endswith("left out: 1") for text in warnings)
    assert surface(file, WHERE="Layer <> 'TREES'", **IN_MAP) == expected(SLAB)


def test_a_dxf_plan_holds_footprints(tmp_path, surface):
    for origin, place in [(MIDDLE, IN_MAP), (0, AT_MIDDLE)]:
        file = write_dxf(tmp_path / "a.dxf", outline(SLAB[0] + origin))
        assert surface(file, DEFAULT_HEIGHT=12, **place) == expected(SLAB)


@pytest.mark.parametrize(
    ("write", "options"),
    [
        (lambda f: write_dxf(f / "a.dxf", faces_3d(SLAB * 1000), units=4), {}),
        (lambda f: write_dxf(f / "a.dxf", faces_3d(SLAB / 0.3048), units=4), {"MODEL_UNIT": "ft"}),
        (lambda f: write_obj(f / "z.obj", SLAB), {"MODEL_UP": "z"}),
        (lambda f: write_obj(f / "y.OBJ", y_up(SLAB) * 100), {"MODEL_UNIT": "cm"}),
        (lambda f: write_gltf(f / "a.glb", y_up(SLAB)), {"BUILDINGS_CRS": "EPSG:2056"}),
        (lambda f: write_gltf(f / "a.gltf", y_up(SLAB)), {}),
        (lambda f: write_gltf(f / "a.gltf", y_up(SLAB), uri="the%20mesh.bin"), {}),
    ],
)
def test_a_position_and_a_heading(tmp_path, surface, write, options):
    file = write(tmp_path)
    assert surface(file, **AT_MIDDLE, **options) == expected(SLAB)
    eastward = cuboid((-4, -6, 0), (20, 2, 12))
    assert surface(file, MODEL_HEADING=90, **AT_MIDDLE, **options) == expected(eastward)


def test_a_position_with_a_height_and_without(tmp_path):
    hill = write_dem(tmp_path / "hill.tif", np.full((60, 60), 300))
    file = write_gltf(tmp_path / "a.glb", y_up(SLAB))
    position = AT_MIDDLE["MODEL_POSITION"] + ",301"
    assert draw(hill, "surface", BUILDINGS=file, MODEL_POSITION=position).max() == 313
    assert draw(hill, "surface", BUILDINGS=file, **AT_MIDDLE).max() == 312


TOWERS = [cuboid((-20, -5, 0), (-10, 5, 40)), cuboid((10, -5, 0), (20, 5, 40))]
BRIDGE = cuboid((-10, -2, 20), (10, 2, 24))


@pytest.mark.parametrize("level", [0, 41])
def test_a_model_moves_as_a_whole_on_a_slope(tmp_path, level):
    steps = write_dem(tmp_path / "steps.tif", np.tile(np.repeat([300, 305], 30), (60, 1)))
    file = write_obj(tmp_path / "a.obj", *(part + (0, 0, level) for part in [*TOWERS, BRIDGE]))
    roofs = draw(steps, "surface", BUILDINGS=file, MODEL_UP="z", **AT_MIDDLE)
    assert roofs[30, [15, 30, 45]] == pytest.approx([340, 324, 340])


def test_a_bridge_stays_between_its_towers_on_flat(tmp_path, dem):
    parts = [part + MIDDLE + (0, 0, 41) for part in [*TOWERS, BRIDGE]]
    file = write_obj(tmp_path / "a.obj", *parts)
    roofs = open_scene("flat", BUILDINGS=file, LIKE=dem, LAYER="surface", **IN_MAP).ReadAsArray()
    assert roofs == expected(*TOWERS, BRIDGE)


def test_a_towns_offset_leaves_a_model_on_the_ground(tmp_path, surface):
    house = cuboid((-25, -25, 0), (-15, -15, 6))
    faces = [[[*face, face[0]]] for face in (house + MIDDLE - (0, 0, 47)).tolist()]
    solid = {"type": "MultiPolygon", "coordinates": faces}
    town = write_buildings(tmp_path / "town.geojson", (solid, {}))
    model = write_gltf(tmp_path / "a.glb", y_up(SLAB))
    assert surface(f"{town}|{model}", Z_OFFSET=47, **AT_MIDDLE) == expected(house, SLAB)
    assert surface(model, Z_OFFSET=2, **AT_MIDDLE).max() == pytest.approx(14)


def test_a_tower_deep_in_the_ground_is_doubted(tmp_path, surface, warnings):
    file = write_obj(tmp_path / "a.obj", cuboid((0, 0, -47), (9, 9, 73)) + MIDDLE)
    assert surface(file, **IN_MAP).max() == pytest.approx(73)
    assert "Z_OFFSET=47.0" in warnings[0]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("name", ["town.gpkg", "town.geojson"])
def test_a_town_and_a_proposal_each_take_their_own_options(
    tmp_path, surface, warnings, name, order
):
    plots = [([box(x, 5, 10, 10)], {"ROOF_M": 7, "plot": x}) for x in (5, 45)]
    gdal.VectorTranslate(
        str(town := tmp_path / name),
        str(write_buildings(tmp_path / "utm.geojson", *plots)),
        dstSRS="EPSG:32633",
    )
    proposal = write_dxf(tmp_path / "a.dxf", faces_3d(SLAB + MIDDLE))
    files = "|".join(map(str, [town, proposal][::order]))
    heights = surface(files, HEIGHT_FIELD="ROOF_M", WHERE="plot <> 45", **IN_MAP)
    assert heights == expected(cuboid((-25, 15, 0), (-15, 25, 7)), SLAB)
    assert ["a.dxf: lacks the fields of `WHERE`" in said for said in warnings] == [True]
    for wrong in ({"HEIGHT_FIELD": "ROOF"}, {"WHERE": "lot <> 45"}):
        with pytest.raises(RuntimeError, match=r"ROOF|lot"):
            surface(files, **wrong, **IN_MAP)


def test_a_position_in_map_coordinates_is_refused(tmp_path):
    with pytest.raises(RuntimeError, match=r"MODEL_POSITION` .* must be longitude"):
        open_scene(
            "flat", BUILDINGS=write_obj(tmp_path / "a.obj", SLAB), MODEL_POSITION="500000,5200000"
        )


def test_a_latitude_before_the_longitude_is_noticed_on_flat(tmp_path, warnings):
    town = write_buildings(tmp_path / "town.geojson", ([box(5, 5, 9, 9)], {"height": 5}))
    model = write_gltf(tmp_path / "a.glb", y_up(SLAB))
    open_scene("flat", BUILDINGS=f"{town}|{model}", **AT_MIDDLE)
    assert warnings == []
    open_scene("flat", BUILDINGS=f"{town}|{model}", MODEL_POSITION=f"{LAT},{LON}")
    assert "lie far apart" in warnings[0]


@pytest.mark.parametrize(
    "write",
    [
        lambda f, shift: write_obj(f / "z.obj", SLAB + shift),
        lambda f, shift: write_obj(f / "y.obj", y_up(SLAB + shift)),
        lambda f, shift: write_gltf(
            f / "a.glb",
            SLAB,
            [
                {"rotation": [-0.7071068, 0, 0, 0.7071068], "children": [1]},
                {"translation": shift.tolist(), "mesh": 0},
            ],
        ),
    ],
)
def test_map_coordinates_keep_their_centimetres(tmp_path, dem, write):
    file = write(tmp_path, MIDDLE + [0, 0.13, 0])
    strip = write_dem(tmp_path / "s.tif", np.zeros((50, 5)), WEST + 30, NORTH - 9.5, step=0.01)
    heights = open_scene(dem, LAYER="surface", LIKE=strip, BUILDINGS=file, **IN_MAP).ReadAsArray()
    assert np.flatnonzero(heights[:, 2])[0] == 37


def test_gltf_nodes_share_a_mesh(tmp_path, surface):
    nodes = [
        {"children": [2]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, 15, 0, 0, 1]},
        {"mesh": 0, "translation": [-15, 0, 0], "scale": [1, 0.5, 1]},
    ]
    file = write_gltf(tmp_path / "a.glb", y_up(SLAB), nodes, roots=[1, 0])
    pair = SLAB * [1, 1, 2] + [15, 0, 0], SLAB * [1, 1, 0.5] - [15, 0, 0]
    assert surface(file, **AT_MIDDLE) == expected(*pair)


def test_pieces_join_what_they_rest_on_and_neighbours_stay_apart(tmp_path, surface, count):
    parts = SLAB, SLAB + [8, 0, 0], cuboid((0, 0, 12), (2, 2, 15))
    file = write_obj(tmp_path / "a.obj", *(part + MIDDLE for part in parts))
    assert count(file, **IN_MAP) == 2
    assert surface(file, GROUND="clamp", **IN_MAP) == expected(*parts)
    assert surface(file, WHERE="object_id = 'part1'", **IN_MAP) == expected(parts[1])


def test_packed_models(tmp_path, surface):
    text = write_obj(tmp_path / "a.obj", SLAB + MIDDLE).read_bytes()
    (tmp_path / "a.obj.gz").write_bytes(gzip.compress(text))
    assert surface(tmp_path / "a.obj.gz", **IN_MAP) == expected(SLAB)
    for name, members in [("one.zip", ["site/a.obj"]), ("two.zip", ["a.obj", "b.obj"])]:
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for member in members:
                archive.writestr(member, text)
    assert surface(tmp_path / "one.zip", **IN_MAP) == expected(SLAB)
    with pytest.raises(RuntimeError, match="two.zip: holds 2 models"):
        surface(tmp_path / "two.zip", **IN_MAP)


def write_text(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("write", "options", "message"),
    [
        (lambda f: write_obj(f / "a.obj", SLAB), {}, "MODEL_POSITION.*BUILDINGS_CRS"),
        (lambda f: write_obj(f / "a.obj", cuboid((0, 0, 0), (5, 6, 7))), AT_MIDDLE, "MODEL_UP"),
        (lambda f: write_obj(f / "a.obj", y_up(SLAB) * 1000), AT_MIDDLE, "12000 m high.*MODEL_UNIT"),
        (lambda f: write_dxf(f / "a.dxf", faces_3d(SLAB), units=4), AT_MIDDLE, "MODEL_UNIT"),
        (lambda f: write_dxf(f / "a.dxf", faces_3d(SLAB + MIDDLE)), AT_MIDDLE, "map coordinates"),
        (lambda f: write_obj(f / "a.obj", SLAB), {"MODEL_HEADING": 3} | IN_MAP, "needs `MODEL_POSITION"),
        (lambda f: write_text(f / "a.obj", "v 1 2\n"), IN_MAP, "not three numbers"),
        (lambda f: write_text(f / "a.obj", "v 1 2 3\nv 4 5 6\nf 1 2 9\n"), IN_MAP, "cannot be read"),
        (lambda f: write_text(f / "a.obj", ""), IN_MAP, "has no faces"),
        (lambda f: write_obj(f / "a.obj", SLAB[:1]), {"MODEL_UP": "z"} | AT_MIDDLE, "form a solid"),
        (lambda f: f / "a.obj", IN_MAP, "No such file"),
        (lambda f: write_gltf(f / "a.glb", SLAB, [{"children": [0]}]), AT_MIDDLE, "not a tree"),
        (lambda f: write_gltf(f / "a.gltf", SLAB, uri="../b.bin"), AT_MIDDLE, "its own folder"),
        (lambda f: write_gltf(f / "a.gltf", SLAB, uri="b.bin"), AT_MIDDLE, "b.bin: No such file"),
        (lambda f: write_gltf(f / "a.glb", SLAB, extensionsUsed=["CESIUM_RTC"]), AT_MIDDLE, "CESIUM_RTC"),
    ],
)  # fmt: skip
def test_bad_models(tmp_path, surface, write, options, message):
    file = write(tmp_path)
    with pytest.raises(RuntimeError, match=f"{file.name}: .*{message}"):
        surface(file, **options)


def write_faces(path, faces, names=None, **translation):
    features = [
        ([[*face.tolist(), face[0].tolist()]], {"building_id": names[i]} if names else {})
        for i, face in enumerate(np.asarray(faces) + MIDDLE)
    ]
    source = write_buildings(path.with_name("source.json"), *features)
    gdal.VectorTranslate(str(path), str(source), **translation)
    return path


@pytest.mark.parametrize("name", ["a.gpkg", "a.shp", "a.geojson"])
def test_one_face_to_a_feature_sorted_by_kind(tmp_path, surface, count, name):
    huts = [
        cuboid((x, y, 0), (x + 2, y + 2, 40 + x))
        for x in range(-28, 28, 4)
        for y in range(-28, 28, 3)
    ]
    faces = np.swapaxes(huts, 0, 1).reshape(-1, 4, 3)
    file = write_faces(tmp_path / name, faces, dstSRS="EPSG:4326")
    assert surface(file) == expected(*huts)
    assert count(file) == len(huts)


def test_faces_that_name_their_building(tmp_path, surface, count):
    file = write_faces(tmp_path / "a.gpkg", [*SLAB, *(SLAB + [8, 0, 0])], "aaaaaabbbbbb")
    assert count(file) == 2
    assert surface(file, WHERE="building_id = 'a'") == expected(SLAB)


def test_footprints_on_a_slope_are_not_joined(tmp_path, surface, count):
    terrace = np.array([SLAB[0] + [8 * i, 0, 0] for i in range(3)])
    terrace[..., 2] = terrace[..., 0] / 4
    file = write_faces(tmp_path / "a.gpkg", terrace)
    assert count(file) == 3
    assert surface(file, DEFAULT_HEIGHT=12) == expected(cuboid((-2, -4, 0), (22, 20, 12)))


@pytest.mark.parametrize(
    ("driver", "name"),
    [("GeoJSONSeq", "a.csv.gz"), ("GeoJSON", "a.geojson.gz"), ("GML", "a.gml.gz")],
)
def test_gzipped_footprints_leave_nothing_beside_them(tmp_path, surface, driver, name):
    plain = write_faces(tmp_path / "plain", SLAB[:1], format=driver)
    file = tmp_path / name
    file.write_bytes(gzip.compress(plain.read_bytes()))
    before = sorted(tmp_path.iterdir())
    assert surface(file, DEFAULT_HEIGHT=12) == expected(SLAB)
    assert sorted(tmp_path.iterdir()) == before
