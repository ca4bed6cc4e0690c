"""CityJSON and CityGML as their specifications allow them."""

import gzip
import json
import zipfile

import numpy as np
import pytest
from osgeo import gdal, osr

from support.scenes import NORTH, UTM, WEST, crs_of, draw, write_dem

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
        path = model
        if isinstance(model, str | dict):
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
        ({"a": thing("OtherConstruction", block("2", 40)), "b": thing("Road", block("2", 3, 1))}, {}, [40, 0, 0]),
        (family(thing("Bridge", block("0", 0)), thing("BridgePart", block("2", 6, 1))), {}, [0, 6, 0]),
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


def surfaces(element, height, column=0, place=lambda x, y: (x, y)):
    """As block(), in CityGML. `place` gives the file's coordinates for those in UTM."""
    corners = [(*place(WEST + 10 * (column + x), NORTH - 10 * y), height * z) for x, y, z in CUBE]
    polygons = "".join(
        f"<Polygon><exterior><posList>{' '.join(str(n) for i in face for n in corners[i])}"
        "</posList></exterior></Polygon>"
        for face in (FACES if height else FACES[:1])
    )
    return tag(element, polygons)


def tag(name, *inside):
    return f"<{name}>{''.join(inside)}</{name.split()[0]}>"


def city(*objects, crs=f"EPSG:{UTM}"):
    root = 'CityModel xmlns="http://www.opengis.net/citygml/3.0"'
    return tag(root, f'<Envelope srsName="{crs}"/>', *objects)


def height_3(value, low="lowestGroundPoint", unit="m"):
    return tag("height", tag("Height", tag("lowReference", low), tag(f'value uom="{unit}"', value)))


OUTLINE, BODY = surfaces("lod0MultiSurface", 0), surfaces("lod2Solid", 8)
FEET = tag('measuredHeight uom="urn:ogc:def:uom:EPSG::9002"', "50")
CHIMNEY = tag("BuildingInstallation", surfaces("lod3Geometry", 11, 1))


@pytest.mark.parametrize(
    ("inside", "options", "expected"),
    [
        ([OUTLINE, height_3("7"), height_3("12"), height_3("15", "bottomOfConstruction")], {}, [12, 0, 0]),
        ([OUTLINE, height_3("1200", unit="cm")], {}, [12, 0, 0]),
        ([OUTLINE, FEET], {}, [15.24, 0, 0]),
        ([OUTLINE, FEET], {"HEIGHT_UNIT": "ft"}, [15.24, 0, 0]),
        ([OUTLINE, tag('measuredHeight uom="urn:adv:uom:m"', "6")], {"HEIGHT_UNIT": "ft"}, [6, 0, 0]),
        ([BODY, CHIMNEY], {}, [8, 11, 0]),
        ([BODY, CHIMNEY], {"LOD": 2}, [8, 0, 0]),
        ([OUTLINE, FEET, CHIMNEY], {}, [15.24, 0, 0]),
        ([BODY, tag("opening", tag("Door", surfaces("lod3MultiSurface", 2, 1)))], {}, [8, 2, 0]),
        ([BODY, tag("BuildingConstructiveElement", surfaces("lod3Solid", 7))], {}, [7, 0, 0]),
    ],
)  # fmt: skip
def test_citygml_heights_and_fittings(heights, inside, options, expected):
    assert heights(city(tag("Building", *inside)), **options) == pytest.approx(expected)


@pytest.mark.parametrize("where", ["ward LIKE '07'", "area = 80", "object_type = 'Building'"])
def test_citygml_3_attributes(heights, where):
    ward = tag("StringAttribute", tag("name", "ward"), tag("value", "07"))
    area = tag("MeasureAttribute", tag("name", "area"), tag('value uom="ft2"', "80"))
    group = tag("GenericAttributeSet", tag("name", "sizes"), tag("genericAttribute", area))
    house = tag("Building", tag("genericAttribute", ward), tag("genericAttribute", group), BODY)
    model = city(house, tag("OtherConstruction", surfaces("lod1Solid", 40, 1)))
    assert heights(model) == [8, 40, 0]
    assert heights(model, WHERE=where) == [8, 0, 0]


@pytest.mark.parametrize(
    ("name", "epsg", "order"),
    [
        ("urn:adv:crs:ETRS89_UTM32*DE_DHHN92_NH*GCG2016", 25832, 1),
        ("urn:adv:crs:ETRS89_UTM32", 4647, 1),
        ("urn:adv:crs:ETRS89_UTM33*DE_DHHN2016_NH", 25833, 1),
        ("urn:adv:crs:DE_DHDN_3GK3_BW100*DE_DHHN92_NH", 31467, 1),
        ("http://www.opengis.net/gml/srs/epsg.xml#25832", 25832, 1),
        ("urn:ogc:def:crs:EPSG::31467", 31467, 1),
        ("urn:ogc:def:crs:EPSG::31467", 31467, -1),
        ("EPSG:4258", 4258, -1),
    ],
)
def test_crs_names_and_axis_orders(heights, name, epsg, order):
    move = osr.CoordinateTransformation(crs_of(UTM), crs_of(epsg)).TransformPoint
    body = surfaces("lod2Solid", 8, place=lambda x, y: move(x, y)[:2][::order])
    assert heights(city(tag("Building", body), crs=name)) == [8, 0, 0]


@pytest.mark.parametrize(
    ("declared", "codec", "name"),
    [
        ("UTF-16", "utf-16-le", "𠮷田"),
        ("UTF-16", "utf-16-be", "Łódź"),
        ("UTF-16", "utf-8", "Łódź"),
        ("ISO-8859-1", "latin-1", "Große Straße"),
        ("windows-1250", "cp1250", "Łódź"),
        ("Shift_JIS", "shift_jis", "市役所"),
    ],
)
def test_declared_encodings(tmp_path, heights, declared, codec, name):
    mark = "\ufeff" if codec.startswith("utf-16") else ""
    text = f"{mark}<?xml version='1.0' encoding='{declared}'?>"
    file = tmp_path / "city.xml"
    file.write_bytes((text + city(tag("Building", tag("name", name), BODY))).encode(codec))
    assert heights(file, WHERE=f"name = '{name}'") == [8, 0, 0]


@pytest.mark.parametrize(
    "text_of",
    [
        lambda *at: city(tag("Building", surfaces("lod2Solid", *at))),
        lambda *at: json.dumps(model_of({"a": thing("Building", block("2", *at))})),
    ],
    ids=["citygml", "cityjson"],
)
def test_zip_and_gzip(tmp_path, heights, text_of):
    folder = tmp_path / "download"
    folder.mkdir()
    extension = "gml" if text_of(5).startswith("<") else "json"
    packed = folder / f"tile.{extension}.gz"
    packed.write_bytes(gzip.compress(text_of(5).encode()))
    with zipfile.ZipFile(folder / "tiles.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"west/1.{extension}", text_of(5))
        archive.writestr(f"east/2.{extension}", text_of(7, 2))
        archive.writestr("metadata.xml", "<about/>")
    assert heights(packed) == [5, 0, 0]
    assert heights(folder / "tiles.zip") == [5, 0, 7]
    assert len(list(folder.iterdir())) == 2
    cut = tmp_path / f"cut.{extension}.gz"
    cut.write_bytes(packed.read_bytes()[:-30])
    with pytest.raises(RuntimeError, match=cut.name):
        heights(cut)


def test_what_is_left_out_is_counted(heights):
    links = '<surfaceMember href="#lost"/><surfaceMember href="other.gml#roof"/></lod2Solid>'
    model = city(tag("Building", BODY.replace("</lod2Solid>", links)), tag("GenericCityObject"))
    said = []
    gdal.PushErrorHandler(lambda _level, _number, text: said.append(text.split("city.gml: ")[-1]))
    try:
        assert heights(model) == [8, 0, 0]
    finally:
        gdal.PopErrorHandler()
    assert "surfaces whose xlink names nothing in this file are left out: 2" in said
    assert "objects of the type GenericCityObject are left out: 1" in said
