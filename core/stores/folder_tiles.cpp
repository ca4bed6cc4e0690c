#include "core/stores/folder_tiles.hpp"

namespace cesium_terrain {

FolderTiles::FolderTiles(Resource folder, const Manifest& manifest)
    : folder_(std::move(folder)), tiling_(manifest.tiling), row_order_(manifest.row_order) {
    for (const std::string& url_template : manifest.url_templates) {
        templates_.emplace_back(url_template, manifest.version);
    }
}

void FolderTiles::guard_reads(const Manifest& manifest) {
    for (int level = 0; level <= max_level && !is_remote_; ++level) {
        const auto own =
            templates_.size() == 1 ? templates_[0].expand_name(0, {.z = level}) : std::nullopt;
        const std::string path = own ? join_path(folder_.address, *own) : folder_.address;
        level_folders_[level] = folder_.files->has(path) ? path : "";
    }
    if (!is_remote_) {
        return;
    }
    const auto fetch = [&](const TileKey& key, std::string_view suffix) {
        return folder_.with(concat(path_of(key), suffix)).fetch(manifest.format.limit_bytes());
    };
    std::vector<Fetch> likely;
    for (const std::string_view suffix : {std::string_view(), gzip_suffix}) {
        for (const TileKey& key : likely_tiles(tiling_, manifest.available)) {
            likely.push_back(fetch(key, suffix));
        }
    }
    folder_.access->prepare(fetch(impossible_tile, ""), std::move(likely));
    can_list_ = folder_.files->can_list(folder_.address);
}

const PathTemplate& FolderTiles::template_for(const TileNumbers& numbers) const {
    return templates_[numbers.template_index(templates_.size())];
}

std::string FolderTiles::path_of(const TileKey& key) const {
    const TileNumbers numbers = TileNumbers::of(key, row_order_);
    return join_path(folder_.address, template_for(numbers).expand(numbers));
}

std::string FolderTiles::name(const TileKey& key) const {
    const std::string path = path_of(key);
    return can_list_ && !folder_.files->has(path) && has_tile(path) ? concat(path, gzip_suffix)
                                                                    : path;
}

bool FolderTiles::has_tile(const std::string& path) const {
    return folder_.files->has(path) || folder_.files->has(concat(path, gzip_suffix));
}

std::optional<Bytes> FolderTiles::read(const TileKey& key, std::size_t limit_bytes) const {
    const auto read_at = [&](const std::string& path) {
        return is_remote_ ? folder_.with(path).read_tile(key.level, limit_bytes)
                          : folder_.files->read(path, limit_bytes);
    };
    std::string path = path_of(key);
    if (auto file = read_at(path)) {
        return file;
    }
    if (auto file = read_at(path.append(gzip_suffix))) {
        return gzipped_once(std::move(*file), limit_bytes);
    }
    if (const std::string& level = level_folders_[key.level];
        !level.empty() && !folder_.files->has(level)) {
        throw Error(level, ": has been moved or deleted since it was opened");
    }
    return std::nullopt;
}

bool FolderTiles::may_have_any_of(const TileRegion& listed, int level) const {
    // A few guesses settle nearly every level without a listing.
    const std::vector<TileKey> probes = probes_of(listed, level);
    return !can_list_ || std::ranges::any_of(probes, [this](const TileKey& key) {
        return has_tile(path_of(key));
    }) || find_tiles({.z = level}, [&](const TileKey& key) {
        return listed.contains(key.x, key.y);
    });
}

std::vector<std::string> FolderTiles::files(std::int64_t listed) const {
    constexpr std::int64_t most_to_name = 1000;
    std::vector<std::string> names;
    // On cloud storage, listing each folder is a request.
    if (listed > most_to_name || is_remote_ || find_tiles([&](const TileKey& key) {
            names.push_back(name(key));
            return std::ssize(names) > most_to_name;
        })) {
        names.clear();
        for (const std::string& entry : folder_.files->list(folder_.address)) {
            if (std::ranges::any_of(templates_, [&](const PathTemplate& pattern) {
                    return match(pattern, 0, entry, {}).has_value();
                })) {
                names.push_back(join_path(folder_.address, entry));
            }
        }
    }
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

std::optional<TileNumbers> FolderTiles::match(const PathTemplate& pattern, std::size_t depth,
                                              std::string_view entry,
                                              const TileNumbers& known) const {
    auto numbers = pattern.match_name(depth, entry, known);
    if (!numbers && depth + 1 == pattern.depth() && entry.ends_with(gzip_suffix)) {
        entry.remove_suffix(gzip_suffix.size());
        numbers = pattern.match_name(depth, entry, known);
    }
    return numbers;
}

bool FolderTiles::find_tiles(const TileNumbers& known, const Visit& visit) const {
    return can_list_ && std::ranges::any_of(templates_, [&](const PathTemplate& pattern) {
               return find_under(folder_.address, pattern, 0, known, visit);
           });
}

bool FolderTiles::find_under(const std::string& path, const PathTemplate& pattern,
                             std::size_t depth, const TileNumbers& known,
                             const Visit& visit) const {
    if (depth == pattern.depth()) {
        const auto key = known.key(tiling_, row_order_);
        return key && &template_for(known) == &pattern && visit(*key);
    }
    if (const auto settled = pattern.expand_name(depth, known)) {
        const std::string next = join_path(path, *settled);
        return (depth + 1 < pattern.depth() || has_tile(next)) &&
               find_under(next, pattern, depth + 1, known, visit);
    }
    const std::vector<std::string> entries = folder_.files->list(path);
    return std::ranges::any_of(entries, [&](const std::string& entry) {
        const auto more = match(pattern, depth, entry, known);
        return more && find_under(join_path(path, entry), pattern, depth + 1, *more, visit);
    });
}

}  // namespace cesium_terrain
