// libFuzzer's entry points. The last argument is the corpus folder, whose name is the parser's.
// With --list instead, it prints those names.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "core/base/error.hpp"
#include "tests/fuzz/parsers.hpp"

namespace {

const Parser* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
    const std::filesystem::path corpus = (*argv)[*argc - 1];
    static const std::vector<Parser> parsers = all_parsers();
    if (corpus == "--list") {
        for (const Parser& parser : parsers) {
            std::cout << parser.name << '\n';
        }
        std::exit(0);
    }
    const auto found = std::find_if(parsers.begin(), parsers.end(), [&](const Parser& parser) {
        return corpus.filename() == parser.name;
    });
    if (found == parsers.end()) {
        std::cerr << "There is no parser called " << corpus.filename() << ".\n";
        std::exit(2);
    }
    chosen = &*found;
    std::filesystem::create_directories(corpus);
    for (int number = 0; const cesium_terrain::Bytes& seed : chosen->seeds()) {
        std::ofstream(corpus / cesium_terrain::concat("seed-", number++), std::ios::binary)
            .write(reinterpret_cast<const char*>(seed.data()), std::ssize(seed));
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        chosen->exercise({data, size});
    } catch (const cesium_terrain::Error&) {
        return 0;
    }
    return 0;
}
