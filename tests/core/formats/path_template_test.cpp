#include "core/formats/path_template.hpp"

#include "tests/core/checks.hpp"

using namespace cesium_terrain;

BOOST_AUTO_TEST_SUITE(path_template)

BOOST_AUTO_TEST_CASE(expands_to_the_file_that_a_server_would_send) {
    const PathTemplate pattern("./my%20tiles/{version}/{z}/{y}-{x}.terrain?v={version}#top", "2.0");
    BOOST_TEST(pattern.expand({3, 4, 5}) == "my tiles/2.0/3/5-4.terrain");
}

BOOST_AUTO_TEST_CASE(matches_only_names_that_it_could_expand_to) {
    const PathTemplate pattern("{z}/{z}_{x}_{y}.terrain");
    const auto numbers = pattern.match_end({"home", "3", "3_10_0.terrain"});
    BOOST_TEST((numbers && numbers->z == 3 && numbers->x == 10 && numbers->y == 0));
    for (const char* name : {"4_10_0.terrain", "3_010_0.terrain", "3_10_.terrain", "3_1_0.terrain~",
                             "3_-1_0.terrain", "3_99999999999999999999_0.terrain"}) {
        BOOST_TEST(!pattern.match_end({"3", name}), name);
    }
}

BOOST_AUTO_TEST_SUITE_END()
