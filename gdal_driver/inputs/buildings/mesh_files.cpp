// Models in OBJ, glTF and GLB. Assimp reads their meshes, but in single precision, which holds a
// UTM northing only to half a metre. So the large offsets are kept from it, and are added
// afterwards.

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <cstring>
#include <set>

#include "core/base/json.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/buildings/assimp_scene.hpp"
#include "gdal_driver/inputs/buildings/face_layers.hpp"
#include "gdal_driver/inputs/buildings/memory_layers.hpp"
#include "gdal_driver/inputs/buildings/model_files.hpp"

namespace cesium_terrain {
namespace {

Vec3 parse_vertex(std::string_view line) {
    const std::vector<std::string_view> words = split(line, " \t");
    Vec3 vertex(0);
    for (int axis = 0; axis < 3; ++axis) {
        const auto number = axis + 1 < std::ssize(words)
                                ? parse_number_with_any_decimal_mark(words[axis + 1])
                                : std::nullopt;
        if (!number) {
            throw Error("the vertex \"", line.substr(0, 80), "\" is not three numbers");
        }
        vertex[axis] = *number;
    }
    return vertex;
}

/// Assimp gets the vertices as offsets from the first, and no names of material files to open.
std::vector<SceneNode> read_obj(std::string_view text) {
    std::optional<Vec3> origin;
    std::string moved;
    for (const std::string_view line :
         split(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0), "\r\n")) {
        if (line.starts_with("v ") || line.starts_with("v\t")) {
            const Vec3 vertex = parse_vertex(line);
            origin = origin.value_or(vertex);
            const Vec3 offset = vertex - *origin;
            moved += CPLSPrintf("v %.9g %.9g %.9g\n", offset.x, offset.y, offset.z);
        } else if (!line.starts_with("mtllib") && !line.starts_with("usemtl")) {
            moved.append(line).push_back('\n');
        }
    }
    if (!origin) {
        return {};
    }
    std::vector<SceneNode> nodes = read_scene(moved, "obj");
    for (SceneNode& node : nodes) {
        for_each_corner(node.faces, [shift = *origin](Vec3& corner) { corner += shift; });
    }
    return nodes;
}

/// The node's list of numbers, which has as many as `usual`, or else `usual` itself.
std::vector<double> numbers_of(const Json& node, const char* key, std::vector<double> usual) {
    const Json& list = member(node, key);
    if (list.is_null()) {
        return usual;
    }
    if (!list.is_array() || list.size() != usual.size() ||
        !std::ranges::all_of(list, std::mem_fn(&Json::is_number))) {
        throw Error("a node's \"", key, "\" must be ", usual.size(), " numbers");
    }
    return list.get<std::vector<double>>();
}

glm::dmat4 transform_of(const Json& node) {
    if (!member(node, "matrix").is_null()) {
        return glm::make_mat4(numbers_of(node, "matrix", std::vector<double>(16)).data());
    }
    const std::vector<double> turn = numbers_of(node, "rotation", {0, 0, 0, 1});
    const Vec3 shift = glm::make_vec3(numbers_of(node, "translation", {0, 0, 0}).data());
    const Vec3 scale = glm::make_vec3(numbers_of(node, "scale", {1, 1, 1}).data());
    const glm::dquat rotation = glm::normalize(glm::dquat(turn[3], turn[0], turn[1], turn[2]));
    return glm::scale(glm::translate(glm::dmat4(1), shift) * glm::mat4_cast(rotation), scale);
}

const Json& item_of(const Json& gltf, const char* key, const Json& index) {
    const Json& list = member(gltf, key);
    if (!list.is_array() || !index.is_number_unsigned() ||
        index.get<std::size_t>() >= list.size()) {
        throw Error("it names something other than one of its ", list.size(), ' ', key);
    }
    return list[index.get<std::size_t>()];
}

/// From each node's coordinates to the scene's, in the order in which Assimp lists the nodes.
class NodeTransforms {
public:
    explicit NodeTransforms(const Json& gltf) : gltf_(gltf) {
        const Json& chosen = member(gltf, "scene");
        const Json scene = chosen.is_null() ? Json(0U) : chosen;
        const Json& roots = member(item_of(gltf, "scenes", scene), "nodes");
        if (roots.size() != 1) {
            all_.emplace_back(1);  // Assimp puts a root of its own above them.
        }
        add(roots, glm::dmat4(1), 0);
    }

    const std::vector<glm::dmat4>& all() const { return all_; }

private:
    void add(const Json& indices, const glm::dmat4& parent, int depth) {
        constexpr int deepest_node = 200;
        for (const Json& index : indices) {
            const Json& node = item_of(gltf_, "nodes", index);
            if (!seen_.insert(&node).second || depth > deepest_node) {
                throw Error("its nodes are not a tree of at most ", deepest_node, " levels");
            }
            const glm::dmat4 own = all_.emplace_back(parent * transform_of(node));
            add(member(node, "children"), own, depth + 1);
        }
    }

    const Json& gltf_;
    std::set<const Json*> seen_;
    std::vector<glm::dmat4> all_;
};

/// Assimp would misread or drop the geometry that these describe.
void check_extensions(const Json& gltf) {
    for (const Json& name : member(gltf, "extensionsUsed")) {
        if (name == "EXT_meshopt_compression" || name == "KHR_meshopt_compression" ||
            name == "KHR_mesh_quantization" || name == "EXT_mesh_gpu_instancing" ||
            name == "CESIUM_RTC") {
            throw Error("uses the extension ", name.get<std::string>(), "; export it without");
        }
    }
}

/// Puts the files of the buffers into the JSON, so that Assimp opens nothing by itself.
void embed_buffers(Json& gltf, const std::string& folder, bool is_binary) {
    if (!member(gltf, "buffers").is_array()) {
        throw Error("has no faces");
    }
    for (Json& buffer : gltf["buffers"]) {
        const std::string uri = text_of(buffer, "uri");
        if (uri.empty() || uri.starts_with("data:")) {
            continue;
        }
        const std::string name = take_text(
            CPLUnescapeString(CPLString(uri).replaceAll('+', "%2B").c_str(), nullptr, CPLES_URL));
        const std::vector<std::string_view> steps = split(name, "/\\");
        if (is_binary || name.starts_with('/') || name.find(':') != std::string::npos ||
            std::ranges::count(steps, "..") > 0) {
            throw Error("its buffer \"", uri, "\" must be ",
                        is_binary ? "inside it" : "in its own folder");
        }
        const std::string bytes = read_model_file(join_path(folder, name));
        if (bytes.size() > std::size_t{1} << 30) {
            throw Error("its buffer \"", uri, "\" is over the limit of 1 GiB");
        }
        buffer["uri"] = "data:application/octet-stream;base64," +
                        take_text(CPLBase64Encode(int(bytes.size()),
                                                  reinterpret_cast<const GByte*>(bytes.data())));
    }
}

std::vector<SceneNode> read_gltf(const std::string& bytes, const std::string& folder) {
    // A GLB's first chunk is the JSON. Its length is at byte 12, and it begins at byte 20.
    const bool is_binary = bytes.starts_with("glTF") && bytes.size() >= 20;
    std::uint32_t json_bytes = 0;
    if (is_binary) {
        std::memcpy(&json_bytes, &bytes[12], sizeof json_bytes);
        CPL_LSBPTR32(&json_bytes);
    }
    Json gltf = parse_json(is_binary ? std::string_view(bytes).substr(20, json_bytes) : bytes);
    if (!optional_text_of(member(gltf, "asset"), "version").starts_with('2')) {
        throw Error("is not glTF 2");
    }
    check_extensions(gltf);
    const std::vector<glm::dmat4> transforms = NodeTransforms(gltf).all();
    embed_buffers(gltf, folder, is_binary);
    std::vector<SceneNode> nodes =
        is_binary ? read_scene(bytes, "glb") : read_scene(gltf.dump(), "gltf");
    if (nodes.size() != transforms.size()) {
        throw Error("only ", nodes.size(), " of its ", transforms.size(), " nodes can be read");
    }
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        for_each_corner(nodes[i].faces,
                        [&](Vec3& corner) { corner = transforms[i] * glm::dvec4(corner, 1); });
    }
    return nodes;
}

}  // namespace

GDALDatasetUniquePtr open_mesh(const BuildingSource& source, const BuildingRequest& request,
                               const Context& context) {
    const std::string& path = source.paths.front();
    const std::string bytes = read_model_file(path);
    return about(path, [&] {
        if (ModelPlacement(request).crs().IsEmpty()) {
            throw Error(
                "does not say where it stands; give `MODEL_POSITION=LON,LAT`, or `BUILDINGS_CRS` "
                "if it is in map coordinates");
        }
        const bool is_obj = source.format == BuildingFormat::obj;
        CityModel model;
        for (SceneNode& node :
             is_obj ? read_obj(bytes) : read_gltf(bytes, folder_of(without_gzip_prefix(path)))) {
            if (!node.faces.empty()) {
                model.buildings.push_back(
                    {{{CityModel::id_attribute, node.name}}, std::move(node.faces)});
            }
        }
        if (model.buildings.empty()) {
            throw Error("has no faces");
        }
        const GDALDatasetUniquePtr objects = memory_dataset();
        OGRLayer& layer = add_model(*objects, std::move(model), OGRSpatialReference());
        const ModelFrame frame{.up = is_obj ? std::nullopt : std::optional(UpAxis::y)};
        GDALDatasetUniquePtr solids =
            solids_of_model(path, bytes.size(), layer, frame, request, context);
        if (!solids) {
            throw Error("has no faces that form a solid");
        }
        return solids;
    });
}

}  // namespace cesium_terrain
