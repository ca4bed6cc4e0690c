#define BOOST_TEST_MODULE parsers

#include "tests/fuzz/parsers.hpp"

#include <random>
#include <set>

#include "tests/core/checks.hpp"

using namespace cesium_terrain;

BOOST_AUTO_TEST_CASE(take_their_seeds_and_keep_their_promises_on_mutations) {
    // The program's arguments after "--" name parsers to leave out.
    const auto& program = boost::unit_test::framework::master_test_suite();
    const std::set<std::string_view> left_out(program.argv + 1, program.argv + program.argc);
    for (const Parser& parser : all_parsers()) {
        if (left_out.contains(parser.name)) {
            continue;
        }
        std::mt19937 random(1);
        for (const Bytes& seed : parser.seeds()) {
            BOOST_TEST_CONTEXT(parser.name) {
                BOOST_TEST(error_of([&] { parser.exercise(seed); }) == "");
                for (int turn = 0; turn < 1500; ++turn) {
                    Bytes changed = seed;
                    for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
                        const std::uint8_t own = seed[random() % seed.size()];
                        changed[random() % seed.size()] =
                            random() % 2 == 0 ? own : std::uint8_t(random());
                    }
                    changed.resize(random() % 8 == 0 ? random() % seed.size() : seed.size());
                    BOOST_REQUIRE_NO_THROW(error_of([&] { parser.exercise(changed); }));
                }
            }
        }
    }
}
