#include "plugin/cli/serve/tile_server.hpp"

#include <httplib.h>

#include <iostream>

#include "core/base/json.hpp"
#include "core/stores/layout.hpp"
#include "plugin/cli/serve/viewer_page.hpp"

namespace cesium_terrain {
namespace {

/// A connection has a thread for as long as it is open, and further ones wait.
constexpr std::size_t most_connections = 32;
constexpr int patience_s = 5;

using httplib::Request;
using httplib::Response;

/// From "name:port" or "[address]:port".
std::string without_port(const std::string& authority) {
    return lower_case(authority.substr(
        0, authority.starts_with('[') ? authority.find(']') + 1 : authority.find(':')));
}

bool is_localhost(const std::string& host) {
    return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
}

void refuse(Response& response, int status, const std::string& reason) {
    response.status = status;
    response.set_content(reason + '\n', "text/plain; charset=utf-8");
}

/// Another site could point its own name at this machine, but not an address.
bool is_allowed_host(const std::string& authority, const ServeRequest& options) {
    const auto has_only = [](const std::string& text, const char* letters) {
        return !text.empty() && text.find_first_not_of(letters) == std::string::npos;
    };
    const std::string host = without_port(authority);
    const auto is_same = [&](const std::string& name) { return lower_case(name) == host; };
    const bool is_address =
        has_only(host, host.starts_with('[') ? "0123456789abcdef:.[]" : "0123456789.");
    return (host.size() == authority.size() ||
            has_only(authority.substr(host.size()), ":0123456789")) &&
           (is_address || is_localhost(host) || is_same(options.host) ||
            std::ranges::any_of(options.allowed_hosts, is_same));
}

bool is_allowed_origin(const std::string& origin, const Request& request,
                       const ServeRequest& options) {
    const std::size_t scheme_end = origin.find("://");
    const std::string authority =
        scheme_end != std::string::npos ? origin.substr(scheme_end + 3) : "";
    return is_localhost(without_port(authority)) || authority == request.get_header_value("Host") ||
           std::ranges::any_of(options.allowed_origins, [&](const std::string& allowed) {
               return allowed == "*" || lower_case(allowed) == origin ||
                      lower_case(allowed) == origin + '/';
           });
}

/// Returns whether the request is still to be answered.
bool admit(const Request& request, Response& response, const ServeRequest& options) {
    response.set_header("Vary", "Origin, Accept-Encoding");
    response.set_header("X-Content-Type-Options", "nosniff");
    response.set_header("Cross-Origin-Resource-Policy", "same-site");
    const std::string origin = request.get_header_value("Origin");
    if (!is_allowed_host(request.get_header_value("Host"), options)) {
        refuse(response, 403, "This server answers to that name only with --allow-host.");
        return false;
    }
    if (!origin.empty() && !is_allowed_origin(origin, request, options)) {
        refuse(response, 403, "Pages of that site may read this server only with --allow-origin.");
        return false;
    }
    if (!origin.empty()) {
        response.set_header("Access-Control-Allow-Origin", origin);
    }
    if (request.method == "OPTIONS") {
        response.status = 204;
        response.set_header("Access-Control-Allow-Headers", "*");
        response.set_header("Access-Control-Allow-Private-Network", "true");
        return false;
    }
    if (request.method != "GET" && request.method != "HEAD") {
        refuse(response, 405, "This server is only read.");
        response.set_header("Connection", "close");
        return false;
    }
    return true;
}

/// A browser keeps the file, and asks each time whether it has changed.
void send(const Request& request, Response& response, ByteSpan file, const char* type) {
    const std::string tag =
        '"' + std::to_string(crc32(file)) + '-' + std::to_string(file.size()) + '"';
    response.set_header("ETag", tag);
    response.set_header("Cache-Control", "no-cache");
    if (request.get_header_value("If-None-Match").find(tag) != std::string::npos) {
        response.status = 304;
    } else {
        response.set_content(reinterpret_cast<const char*>(file.data()), file.size(), type);
    }
}

/// What lies under one path, for one viewer.
struct Folder {
    std::string path;
    const char* manifest_name;
    const ServedTiles& tiles;
    bool lists_tiles;
    PathTemplate pattern{tile_template(tiles.manifest.format)};

    void send_manifest(const Request& request, Response& response) const {
        Manifest manifest = tiles.manifest;
        const bool is_rgb = manifest.format.codec->is_rgb;
        // MapLibre takes a relative address to be relative to its page.
        manifest.url_templates = {
            concat(is_rgb ? concat("http://", request.get_header_value("Host"), path) : "",
                   tile_template(manifest.format))};
        Json root = parse_json(write_manifest(manifest, 0));
        for (const char* key : {"fill", "checksum", "coverage", lists_tiles ? "" : "available"}) {
            root.erase(key);
        }
        const std::string text = root.dump();
        send(request, response, Bytes(text.begin(), text.end()), "application/json");
    }

    void answer(const Request& request, Response& response) const {
        const std::string_view name = std::string_view(request.path).substr(path.size());
        if (name == manifest_name || name == cesium_terrain::manifest_name) {
            return send_manifest(request, response);
        }
        const TileFormat& format = tiles.manifest.format;
        const std::vector<std::string_view> names = split(name, "/");
        const auto numbers =
            names.size() == pattern.depth() ? pattern.match_end(names) : std::nullopt;
        const auto key = numbers ? numbers->key(tiles.manifest.tiling, format.codec->is_rgb
                                                                           ? RowOrder::from_north
                                                                           : RowOrder::from_south)
                                 : std::nullopt;
        std::optional<Bytes> file = key ? tiles.read(*key) : std::nullopt;
        if (!file) {
            return refuse(response, 404, "There is no such tile.");
        }
        // A raw heightmap may begin as gzip does, but then it has a heightmap's size.
        const bool is_gzipped =
            has_gzip_header(*file) &&
            (format.codec != &heightmap_codec || file->size() < format.heightmap.post_bytes() ||
             gunzip(*file, format.limit_bytes()));
        if (is_gzipped &&
            request.get_header_value("Accept-Encoding").find("gzip") != std::string::npos) {
            response.set_header("Content-Encoding", "gzip");
        } else if (is_gzipped) {
            file = gunzip(*file, format.limit_bytes()).value_or(*file);
        }
        send(request, response, *file,
             format.codec->is_mesh                    ? "application/vnd.quantized-mesh"
             : !format.codec->is_rgb                  ? "application/octet-stream"
             : format.rgb.picture == PictureType::png ? "image/png"
                                                      : "image/webp");
    }
};

void mount_viewers(httplib::Server& server, const std::string& packages) {
    server.set_file_extension_and_mimetype_mapping("mjs", "text/javascript");
    for (const char* folder : viewer_folders) {
        if (!server.set_mount_point(concat("/viewers/", folder), join_path(packages, folder))) {
            throw Error(packages, ": has no ", folder,
                        "; name the node_modules folder of \"npm install cesium maplibre-gl\"");
        }
    }
}

}  // namespace

void serve_over_http(const ServedTerrain& terrain, const ServeRequest& request,
                     const std::function<void(const std::string&)>& announce) {
    std::vector<Folder> folders;
    if (terrain.for_cesium) {
        folders.push_back(
            {"/cesium/", manifest_name, *terrain.for_cesium, terrain.lists_cesium_tiles});
    }
    if (terrain.for_maplibre) {
        folders.push_back({"/maplibre/", "tiles.json", *terrain.for_maplibre, false});
    }
    const std::string page = viewer_page(terrain.finest, request.viewers.has_value());
    httplib::Server server;
    server.new_task_queue = [] { return new httplib::ThreadPool(most_connections); };
    server.set_payload_max_length(0).set_read_timeout(patience_s).set_write_timeout(patience_s);
    server.set_keep_alive_timeout(patience_s)
        .set_keep_alive_max_count(10'000)
        .set_tcp_nodelay(true);
    // The library's default would let two servers share a port without a word.
    server.set_socket_options([](socket_t socket) {
        const int yes = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, reinterpret_cast<const char*>(&yes),
                   sizeof(yes));
    });
    if (request.viewers) {
        mount_viewers(server, *request.viewers);
    }
    server.set_pre_routing_handler([&](const Request& asked, Response& response) {
        using enum httplib::Server::HandlerResponse;
        if (!admit(asked, response, request)) {
            return Handled;
        }
        if (asked.path == "/") {
            response.set_content(page, "text/html; charset=utf-8");
            return Handled;
        }
        const auto folder = std::ranges::find_if(
            folders, [&](const Folder& own) { return asked.path.starts_with(own.path); });
        if (folder == folders.end()) {
            return Unhandled;
        }
        try {
            folder->answer(asked, response);
        } catch (const std::exception& error) {
            std::cerr << concat(error.what(), '\n');
            refuse(response, 500, "That tile cannot be given. The server's terminal says why.");
        }
        return Handled;
    });
    const int port = request.port == 0 ? server.bind_to_any_port(request.host)
                     : server.bind_to_port(request.host, request.port) ? request.port
                                                                       : -1;
    if (port < 0) {
        throw Error("cannot listen on port ", request.port, " of ", request.host,
                    "; if another program has that, choose another `PORT`");
    }
    const bool is_everywhere = request.host == "0.0.0.0" || request.host == "::";
    announce(concat("http://",
                    is_everywhere                                 ? "localhost"
                    : request.host.find(':') != std::string::npos ? concat('[', request.host, ']')
                                                                  : request.host,
                    ':', port));
    server.listen_after_bind();
}

}  // namespace cesium_terrain
