// Holds every row of the store table that can be written to the promises in store.hpp.

#include "core/stores/store_table.hpp"

#include <map>
#include <random>

#include "core/formats/manifest.hpp"
#include "core/stores/work_lock.hpp"
#include "tests/core/checks.hpp"
#include "tests/core/stores/local_files.hpp"

using namespace cesium_terrain;

BOOST_AUTO_TEST_SUITE(store_table)

constexpr std::size_t largest_stored_bytes = 40'000;  // It spans several of SQLite's pages.

using FilesByKey = std::map<TileKey, Bytes>;

/// A store never looks into a tile, so these are noise.
struct RandomTileset {
    Tiling tiling;
    FilesByKey tiles;
    FilesByKey coverage;

    explicit RandomTileset(std::mt19937_64& random)
        : tiling(random() % 2 == 0 ? Projection::geographic : Projection::web_mercator) {
        for (FilesByKey* files : {&tiles, &coverage}) {
            for (std::uint64_t count = 1 + random() % 30; count > 0; --count) {
                Bytes& bytes = (*files)[any_key(random)];
                bytes.resize(2 + random() % (count % 8 == 0 ? largest_stored_bytes - 2 : 100));
                std::ranges::generate(bytes, [&] { return std::uint8_t(random()); });
            }
        }
    }

    /// Half are on coarse levels, where two tilesets share keys.
    TileKey any_key(std::mt19937_64& random) const {
        const int level = int(random() % (random() % 2 == 0 ? 3 : max_level + 1));
        return {level, std::int64_t(random() % tiling.columns(level)),
                std::int64_t(random() % Tiling::rows(level))};
    }
};

std::vector<TileKey> keys_in(const FilesByKey& files) {
    std::vector<TileKey> keys;
    for (const auto& [key, bytes] : files) {
        keys.push_back(key);
    }
    return keys;
}

struct StoreFixture {
    StoreHost host{.files = std::make_shared<LocalFiles>(),
                   .file_extensions = [] { return std::string("tif"); }};
    // No single code page of Windows has all the letters of this name.
    std::string folder = concat(path_text(std::filesystem::temp_directory_path() / "stores"),
                                "-höhe-高さ-", std::random_device()());

    ~StoreFixture() { host.files->remove_tree(folder); }

    /// `before_publishing` runs when all the files have been put.
    void write(const std::string& path, const RandomTileset& tileset,
               const std::function<void()>& before_publishing) const {
        const auto destination = destination_at(path, host);
        const WorkLock lock(host.files, destination->work_folder(), 0, 1);
        destination->begin();
        std::vector<StoredFile> receipts;
        for (const auto& [key, bytes] : tileset.tiles) {
            receipts.push_back(destination->put(key, StoredKind::tile, bytes));
        }
        for (const auto& [key, bytes] : tileset.coverage) {
            receipts.push_back(destination->put(key, StoredKind::coverage, bytes));
        }
        for (StoredFile receipt : receipts) {
            BOOST_TEST(destination->still_has(receipt));
            ++receipt.size;
            BOOST_TEST(!destination->still_has(receipt));
        }
        before_publishing();
        const Manifest manifest{.tiling = tileset.tiling,
                                .url_templates = {"{z}/{x}/{y}.terrain"},
                                .bounds = LonLatBox{-180, -85, 180, 85},
                                .available = regions_of(keys_in(tileset.tiles)),
                                .coverage = regions_of(keys_in(tileset.coverage))};
        destination->publish(manifest, write_manifest(manifest, 0),
                             [&](const auto& visit) { std::ranges::for_each(receipts, visit); });
    }

    void check_holds(const std::string& path, const StoreKind* kind, const RandomTileset& tileset,
                     std::mt19937_64& random) const {
        const std::vector<TileLayer> layers = open_store(path, {}, host, {});
        BOOST_REQUIRE(layers.size() == 1);
        const TileLayer& layer = layers.front();
        BOOST_TEST((layer.kind == kind && layer.manifest.tiling == tileset.tiling));

        std::vector<TileKey> listed = layer.store->all_tiles();
        std::sort(listed.begin(), listed.end());
        BOOST_TEST((listed == keys_in(tileset.tiles)));

        const auto check_reads = [&](const TileSource& source, const FilesByKey& files) {
            for (const auto& file : files) {
                const std::size_t size = file.second.size();
                BOOST_TEST((source.read(file.first, size) == file.second));
                BOOST_TEST(contains(error_of([&] { source.read(file.first, size - 1); }), "limit"));
                const TileKey other = tileset.any_key(random);
                BOOST_TEST(source.read(other, largest_stored_bytes).has_value() ==
                           files.contains(other));
            }
        };
        check_reads(*layer.store, tileset.tiles);
        BOOST_REQUIRE(layer.coverage_files);
        check_reads(*layer.coverage_files, tileset.coverage);
    }
};

BOOST_FIXTURE_TEST_CASE(a_store_lists_and_reads_what_it_was_last_given, StoreFixture) {
    int writable = 0;
    for (const StoreKind* kind : stores()) {
        if (kind == &pmtiles_store) {
            continue;  // It takes only pictures, and has a suite of its own.
        }
        writable += kind->create != nullptr ? 1 : 0;
        for (int seed = 0; kind->create != nullptr && seed < 8; ++seed) {
            BOOST_TEST_INFO_SCOPE(kind->description << ", seed " << seed);
            std::mt19937_64 random(seed);
            const std::string path = concat(folder, '/', writable, '-', seed, kind->extension);
            const RandomTileset first(random);
            const RandomTileset second(random);

            write(path, first, [&] {
                BOOST_TEST(
                    contains(error_of([&] { open_store(path, {}, host, {}); }), "unfinished"));
            });
            write(path, second, [&] { check_holds(path, kind, first, random); });
            check_holds(path, kind, second, random);
            check_holds(concat(LocalFiles::virtual_prefix, path), kind, second, random);

            const PathType type = kind->is_archive() ? PathType::file : PathType::folder;
            // To be sure of a zip file would cost as much as to open it.
            const bool is_zip = path.ends_with(".zip");
            BOOST_TEST((identify_tileset({host, path, type}) ==
                        (is_zip ? IsTerrain::maybe : IsTerrain::yes)));
            BOOST_TEST(!host.files->has(destination_at(path, host)->work_folder()));
            if (kind->is_archive()) {
                host.files->move(path, path + ".renamed");
                check_holds(path + ".renamed", kind, second, random);
            }
        }
    }
    BOOST_TEST(writable >= 2);
}

BOOST_FIXTURE_TEST_CASE(a_shard_has_one_writer_and_the_last_to_leave_tidies_up, StoreFixture) {
    const std::string work = folder + "/work";
    const auto is_refused = [&](std::size_t index, std::size_t count) {
        return contains(error_of([&] { WorkLock(host.files, work, index, count); }),
                        "another writer");
    };
    {
        const WorkLock middle(host.files, work, 1, 3);
        BOOST_TEST(is_refused(0, 1));
        BOOST_TEST(is_refused(1, 3));
        {
            const WorkLock last(host.files, work, 2, 3);
            BOOST_TEST(contains(error_of([&] { middle.claim_all(); }), "another writer"));
            BOOST_TEST(!is_refused(0, 3));
        }
        middle.claim_all();
        BOOST_TEST(is_refused(0, 3));
        BOOST_TEST(is_refused(2, 3));
    }
    BOOST_TEST(!host.files->has(folder));
}

BOOST_FIXTURE_TEST_CASE(names_go_to_their_stores, StoreFixture) {
    for (const auto& [name, kind] : std::map<std::string, const StoreKind*>{
             {"tiles", &folder_store},
             {"tiles/layer.json", &folder_store},
             {"tiles/3/4/5.terrain.gz", &single_tile_store},
             {"ALPS.MBTILES", &mbtiles_store},
             {"alps.zip", &zip_store},
             {"/vsizip/alps.zip/tiles", &folder_store},
             {"ion://1", &ion_store},
             {"https://example.com/tiles?name=a.zip", &web_store},
             {"https://example.com/3/4/5.terrain?v=1", &single_tile_store},
             {"https://example.com/Terrain3D/ImageServer/", &arcgis_store}}) {
        BOOST_TEST((&store_named(name, host) == kind), name);
    }
}

BOOST_AUTO_TEST_SUITE_END()
