// The parsers that need GDAL: CityGML, and tables as people save them.

#include <ogrsf_frmts.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/city/triangulate.hpp"
#include "gdal_driver/host/memory_file.hpp"
#include "gdal_driver/inputs/buildings/citygml.hpp"
#include "gdal_driver/inputs/tables/tables.hpp"
#include "tests/fuzz/parsers.hpp"

using namespace cesium_terrain;

namespace {

void exercise_citygml(Input input) {
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    const CityModel model = parse_citygml(std::string(text_of(input)), std::nullopt, 1);
    for (const CityModel::Object& building : model.buildings) {
        Mesh mesh;
        for (const Face& face : building.faces) {
            add_triangles(face, main_axis(face), mesh);
        }
        for (const TriangleIndices& corners : mesh.triangles) {
            require(std::ranges::max(corners) < mesh.vertices.size(), "a triangle names no vertex");
        }
    }
    if (model.buildings.empty() || model.buildings.front().faces.empty()) {
        throw Error("there is no building with faces, as each seed has");
    }
}

/// CityGML 2 with a part, a hole, a link and a template; CityGML 3 with heights and single corners.
std::vector<Bytes> citygml_seeds() {
    return bytes_of(
        {R"(<CityModel><gml:boundedBy><gml:Envelope srsName="EPSG:25832"/></gml:boundedBy>
<cityObjectMember><bldg:Building gml:id="a"><bldg:measuredHeight uom="ft">30</bldg:measuredHeight>
<gen:stringAttribute name="use"><gen:value>shop</gen:value></gen:stringAttribute>
<bldg:lod2Solid><gml:Solid><gml:surfaceMember xlink:href="#p"/></gml:Solid></bldg:lod2Solid>
<bldg:boundedBy><bldg:RoofSurface><bldg:lod2MultiSurface><gml:Polygon gml:id="p"><gml:exterior>
<gml:LinearRing><gml:posList srsDimension="3">0 0 5 9 0 5 9 9 5 0 9 5 0 0 5</gml:posList></gml:LinearRing>
</gml:exterior><gml:interior><gml:LinearRing><gml:coordinates>2,2,5 3,4,5 4,2,5 2,2,5</gml:coordinates>
</gml:LinearRing></gml:interior></gml:Polygon></bldg:lod2MultiSurface></bldg:RoofSurface></bldg:boundedBy>
<bldg:consistsOfBuildingPart><bldg:BuildingPart><bldg:lod2ImplicitRepresentation><ImplicitGeometry>
<transformationMatrix>2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1</transformationMatrix>
<relativeGMLGeometry xlink:href="#p"/><referencePoint><gml:Point><gml:pos>5 6 7</gml:pos></gml:Point>
</referencePoint></ImplicitGeometry></bldg:lod2ImplicitRepresentation></bldg:BuildingPart>
</bldg:consistsOfBuildingPart></bldg:Building></cityObjectMember></CityModel>)",
         R"(<CityModel><cityObjectMember><Building id="b"><height><Height><lowReference>ground</lowReference>
<value uom="m">8</value></Height></height><genericAttribute><StringAttribute><name>n</name><value>7</value>
</StringAttribute></genericAttribute><lod1MultiSurface><Triangle><exterior><LinearRing><pos>0 0 0</pos>
<pos>4 0 0</pos><pos>4 4 1</pos><pos>0 0 0</pos></LinearRing></exterior></Triangle></lod1MultiSurface>
</Building></cityObjectMember></CityModel>)"});
}

void exercise_table(Input input) {
    [[maybe_unused]] static const bool is_registered = (RegisterOGRCSV(), true);
    const CPLErrorHandlerPusher quiet(CPLQuietErrorHandler);
    const MemoryFile file(std::string(text_of(input)), "table.csv");
    {
        const GDALDatasetUniquePtr table = open_table(file.path(), CoordinateNames(), {});
        require(table && table->GetLayerCount() == 1, "a table is not one layer");
        std::ptrdiff_t rows = 0;
        for ([[maybe_unused]] const auto& row : *table->GetLayer(0)) {
            ++rows;
        }
        const auto ends_line = [](std::uint8_t c) { return c == '\n' || c == '\r'; };
        require(rows <= std::ranges::count_if(input, ends_line) + 1,
                "there are more rows than lines");
    }
    require(CPLStringList(VSIReadDirRecursive("/vsimem/")).size() <= 1, "a copy was left behind");
}

std::vector<Bytes> table_seeds() {
    return bytes_of({"lon,lat,name\n7.5,46,\"a, \"\"b\"\"\nc\"\n8,NA,\n",
                     "\xEF\xBB\xBFsep=;\r\nSurvey of 2027\r\n\r\nx;y\r\n7,5;46,1\r\n",
                     "# Stations\n#  lon   lat  name\n7.5  46 \"a b\"\n", "7.5\t46\n8\t47\n",
                     "Towers\nWKT|height\nPOLYGON ((0 0,1 0,1 1,0 0))|12 m\n"});
}

}  // namespace

std::vector<Parser> gdal_parsers() {
    return {{"citygml", citygml_seeds, exercise_citygml}, {"table", table_seeds, exercise_table}};
}
