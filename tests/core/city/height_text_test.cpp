#include "core/city/height_text.hpp"

#include <map>

#include "tests/core/checks.hpp"

using namespace cesium_terrain;

BOOST_AUTO_TEST_SUITE(height_text)

BOOST_AUTO_TEST_CASE(reads_lengths_as_a_person_means_them) {
    const std::map<std::string, double> metres = {{"12 m", 12},           {"12m", 12},
                                                  {" 12 M. ", 12},        {"12,5", 12.5},
                                                  {"2.5", 2.5},           {"574'", 174.9552},
                                                  {"11'4\"", 3.4544},     {"11' 4", 3.4544},
                                                  {"40 ft", 12.192},      {"1;6", 6},
                                                  {"30-40 feet", 12.192}, {"1,250 ft", 381},
                                                  {"12,500", 12.5},       {"１２．５　ｍ", 12.5},
                                                  {"12\u00A0metres", 12}, {"12m50", 12.5},
                                                  {"950 cm", 9.5}};
    for (const auto& [text, expected] : metres) {
        BOOST_TEST(std::abs(parse_length_m(text).value_or(-1) - expected) < 1e-9, text);
    }
    BOOST_TEST(parse_length_m("10", metres_per_foot).value() == 3.048,
               boost::test_tools::tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(refuses_what_is_no_length) {
    for (const char* text : {"", "RDC", "m", "12 storeys", "1.2.3", "nan", ";", "-4 m"}) {
        BOOST_TEST(!parse_length_m(text), text);
    }
    BOOST_TEST(parse_levels("1;6").value() == 6);
    BOOST_TEST(!parse_levels("3 m"));
}

BOOST_AUTO_TEST_SUITE_END()
