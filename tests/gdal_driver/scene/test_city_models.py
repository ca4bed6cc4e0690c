"""CityJSON and CityGML as their specifications allow them."""

import json

import numpy as np
import pytest

from support.scenes import NORTH, UTM, WEST, draw, write_dem

FACES = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6]]


def block(lod, height, column=0):
    """A geometry 10 m square, in one of three places along a row."""
    return {"lod": lod, "height": height, "column": column}


def thing(kind, *blocks, **members):
    return {"type": kind, "geometry": list(blocks), **members}


def family(parent, child):
    return {"a": parent | {"children": ["b"]}, "b": child | {"parents": ["a"]}}


def model_of(objects):
    vertices = []

    def solid(lod, height, column):
        first = len(vertices)
        for z, y, x in np.ndindex(2, 2, 2):
            vertices.append([WEST + 10 * (column + x), NORTH - 10 * y, height * z])
        shell = [[[first + i for i in face]] for face in (FACES if height else FACES[:1])]
        return {"type": "Solid", "lod": lod, "boundaries": [shell]}

    objects = {
        name: own | {"geometry": [solid(**b) for b in own["geometry"]]}
        for name, own in objects.items()
    }
    crs = {"referenceSystem": f"https://www.opengis.net/def/crs/EPSG/0/{UTM}"}
    return {"vertices": vertices, "type": "CityJSON", "metadata": crs, "CityObjects": objects}


@pytest.fixture
def heights(tmp_path):
    """The surface's height in each of the three places."""

    def of(model, **options):
        dem = write_dem(tmp_path / "dem.tif", np.zeros((10, 30)))
        is_gml = isinstance(model, str)
        path = tmp_path / ("city.gml" if is_gml else "city.json")
        path.write_text(model if is_gml else json.dumps(model, indent=1))
        return draw(dem, "surface", BUILDINGS=path, **options)[5, 5::10].tolist()

    return of


WHOLE_AND_PART = family(thing("Building", block("1", 20)), thing("BuildingPart", block("2", 12)))
FITTED = family(thing("Building", block("1", 20)), thing("BuildingInstallation", block("2", 30)))


@pytest.mark.parametrize(
    ("objects", "options", "expected"),
    [
        ({"a": thing("Building", block("2", 5), block("2", 7, 1), block("1", 9, 2))}, {}, [5, 7, 0]),
        (WHOLE_AND_PART, {}, [12, 0, 0]),
        (WHOLE_AND_PART, {"LOD": 1}, [20, 0, 0]),
        (family(thing("Building", block("1", 20)), thing("BuildingPart", block("2", 6, 1))), {}, [20, 6, 0]),
        (FITTED, {}, [30, 0, 0]),
        (FITTED, {"LOD": 1}, [20, 0, 0]),
        (family(thing("+NoiseBuilding", block("1", 8)), thing("BuildingPart", block("1", 6, 1))), {}, [8, 6, 0]),
        (family(thing("+Estate"), thing("BuildingPart", block("1", 6, 1))), {}, [0, 6, 0]),
        (family(thing("Building"), thing("BuildingPart", block("0", 0), attributes={"measuredHeight": 20})), {}, [20, 0, 0]),
    ],
)  # fmt: skip
def test_which_geometries_are_drawn(heights, objects, options, expected):
    assert heights(model_of(objects), **options) == expected


@pytest.mark.parametrize("where", ["function LIKE '01%'", "id = 5", "object_id = 'a'", "year > 99"])
def test_attributes_keep_their_names_and_types(heights, where):
    objects = {
        "a": thing(
            "Building", block("1", 5), attributes={"function": "0100", "ID": 5, "year": 100}
        ),
        "b": thing("Building", block("1", 7, 1), attributes={"function": "100", "year": 9}),
    }
    assert heights(model_of(objects), WHERE=where) == [5, 0, 0]


def test_members_in_any_order_and_any_words(heights):
    model = model_of({"a": thing("Building", block("1", 5), attributes={"a": "CityJSONFeature"})})
    model["vertices"] += [[0, 0, 0]] * 9000
    assert heights(model) == [5, 0, 0]


CUBE = [[x, y, z] for z, y, x in np.ndindex(2, 2, 2)]

# From the unit cube, a block 10 m square and 7 m high: turned right, and moved 10 m east.
MATRIX = [0, 10, 0, 10, -10, 0, 0, 0, 0, 0, 7, 0, 0, 0, 0, 1]


def json_instances(count=2, faces=FACES, **changes):
    def building(anchor):
        instance = {"template": 0, "boundaries": [anchor], "transformationMatrix": MATRIX}
        return thing("Building", {"type": "GeometryInstance"} | instance | changes)

    cube = {"type": "MultiSurface", "lod": "2", "boundaries": [[face] for face in faces]}
    return model_of({}) | {
        "transform": {"scale": [0.5] * 3, "translate": [WEST, NORTH, 0]},
        "vertices": [[-20, 0, 0], [20, 0, 0]],
        "geometry-templates": {"templates": [cube], "vertices-templates": CUBE},
        "CityObjects": {f"b{i}": building(i % 2) for i in range(count)},
    }


def gml_instances(count=2, faces=FACES):
    def numbers(values):
        return " ".join(map(str, np.ravel(values)))

    def building(i):
        shape = f'><MultiSurface id="cube">{cube}</MultiSurface>' if i == 0 else ' href="#cube">'
        return f"""<Building id="b{i}"><lod2ImplicitRepresentation><ImplicitGeometry>
            <transformationMatrix>{numbers(MATRIX)}</transformationMatrix>
            <relativeGMLGeometry{shape}</relativeGMLGeometry>
            <referencePoint><Point><pos>{WEST - 10 + i % 2 * 20} {NORTH} 0</pos></Point></referencePoint>
            </ImplicitGeometry></lod2ImplicitRepresentation></Building>"""

    rings = [numbers([CUBE[i] for i in face]) for face in faces]
    cube = "".join(f"<Polygon><exterior><posList>{r}</posList></exterior></Polygon>" for r in rings)
    return f"""<CityModel xmlns="http://www.opengis.net/citygml/2.0"><Envelope srsName="EPSG:{UTM}"/>
        {"".join(map(building, range(count)))}</CityModel>"""


@pytest.mark.parametrize("instances", [json_instances, gml_instances])
def test_instances_of_a_template(heights, instances):
    assert heights(instances()) == [7, 0, 7]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"template": 1}, "other than one of the 1 templates"),
        ({"boundaries": []}, "other than one of the 2 vertices"),
        ({"transformationMatrix": MATRIX[1:]}, "must be 16 numbers"),
    ],
)
def test_a_damaged_instance(heights, changes, message):
    with pytest.raises(RuntimeError, match=f"city.json: b0: .*{message}"):
        heights(json_instances(**changes))


def test_a_small_file_cannot_stand_for_endless_faces(heights):
    with pytest.raises(RuntimeError, match="city.json: .*links and templates come to more than"):
        heights(json_instances(9000, [FACES[0] * 9000]))
