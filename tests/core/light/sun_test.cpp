#include "core/light/sun.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "core/base/time_text.hpp"
#include "core/geo/ground_frame.hpp"
#include "core/geo/tiling.hpp"
#include "core/light/clock.hpp"
#include "tests/core/checks.hpp"

using namespace cesium_terrain;

namespace {

double error_deg(std::string_view time, double lat_deg, double lon_deg, double azimuth_deg,
                 double zenith_deg) {
    const Vec3 ours =
        Sun::at_time(Clock().unix_s(parse_time(time), 0)).seen_from(axes_at(lon_deg, lat_deg));
    return glm::distance(ours, SkyAngles{azimuth_deg, 90 - zenith_deg}.direction()) /
           radians_per_degree;
}

bool has_outside_data(boost::unit_test::test_unit_id /*unit*/) {
    return std::getenv("CESIUM_TERRAIN_TEST_DATA") != nullptr;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(sun)

BOOST_AUTO_TEST_CASE(matches_the_example_in_nrels_report) {
    // Reda and Andreas, NREL/TP-560-34302, table A5.1. Its air is thinner: 820 hPa.
    BOOST_TEST(error_deg("2003-10-17T12:30:30-07:00", 39.742476, -105.1786, 194.34024, 50.11162) <
               0.01);
}

BOOST_AUTO_TEST_CASE(matches_nrels_program, *boost::unit_test::precondition(has_outside_data)) {
    std::ifstream table(
        concat(std::getenv("CESIUM_TERRAIN_TEST_DATA"), "/solar/spa_reference_testdata.csv"));
    std::vector<double> errors_deg;
    for (std::string line; std::getline(table, line);) {
        if (const auto cells = split(line, ","); cells.size() == 5) {
            const auto number = [&cells](int i) { return parse_number(cells[i]).value(); };
            errors_deg.push_back(error_deg(cells[0], number(1), number(2), number(3), number(4)));
        }
    }
    BOOST_REQUIRE(errors_deg.size() == 512);
    const double worst_deg = *std::max_element(errors_deg.begin(), errors_deg.end());
    BOOST_TEST_MESSAGE("worst error: " << worst_deg);
    BOOST_TEST(worst_deg < 0.01);
}

BOOST_AUTO_TEST_CASE(reads_times_as_people_write_them) {
    for (const char* text : {"2001-09-09T01:46:40Z", "2001-09-09 03:46:40+02",
                             "2001-09-08t20:16:40.0-0530", "20010909T014640Z"}) {
        BOOST_TEST(Clock().unix_s(parse_time(text), 0) == 1e9, text);
    }
    BOOST_TEST(contains(error_of([] { parse_time("2027-02-29T15:00Z"); }), "no such time"));
    BOOST_TEST(contains(error_of([] { parse_time("21/06/2027"); }), "is not a time"));
}

BOOST_AUTO_TEST_CASE(a_path_keeps_every_step_of_a_day_and_every_hour_of_a_year) {
    BOOST_TEST(sun_path({1e9, 1e9 + seconds_per_day, 900}, axes_at(9, 47)).size() == 96);
    double hours = 0;
    const std::vector<Beam> year =
        sun_path({1e9, 1e9 + 365 * seconds_per_day, 1800}, axes_at(9, 47));
    for (const Beam& sample : year) {
        hours += sample.weight;
    }
    BOOST_TEST(hours == 8760, boost::test_tools::tolerance(1e-9));
    BOOST_TEST(year.size() < 6 * 48);
}

BOOST_AUTO_TEST_SUITE_END()
