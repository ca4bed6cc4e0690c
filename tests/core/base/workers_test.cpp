#include "core/base/workers.hpp"

#include <algorithm>
#include <atomic>
#include <latch>
#include <thread>
#include <vector>

#include "tests/core/checks.hpp"

using namespace cesium_terrain;

BOOST_AUTO_TEST_SUITE(workers)

BOOST_AUTO_TEST_CASE(do_each_index_once_in_nested_loops_from_several_callers) {
    const Workers shared(6, Workers::Load::waiting);
    std::vector<int> visits(std::size_t{3} * 40 * 50);
    std::vector<std::thread> callers(3);
    for (std::size_t caller = 0; caller < 3; ++caller) {
        callers[caller] = std::thread([&, caller] {
            shared.for_each(40, [&](std::size_t row) {
                Workers().for_each(50,
                                   [&](std::size_t i) { ++visits[(caller * 40 + row) * 50 + i]; });
            });
        });
    }
    std::for_each(callers.begin(), callers.end(), [](std::thread& caller) { caller.join(); });
    BOOST_TEST(std::count(visits.begin(), visits.end(), 1) == std::ssize(visits));
}

BOOST_AUTO_TEST_CASE(run_as_many_waits_at_once_as_were_asked_for_and_no_more) {
    std::latch all_there(8);
    std::atomic<int> inside = 0;
    std::atomic<bool> too_many = false;
    Workers(8, Workers::Load::waiting).for_each(64, [&](std::size_t i) {
        too_many = ++inside > 8 || too_many;
        if (i < 8) {
            all_there.arrive_and_wait();
        }
        --inside;
    });
    BOOST_TEST(!too_many);
}

BOOST_AUTO_TEST_CASE(pass_on_a_failure_but_not_from_the_background) {
    const Workers some(4, Workers::Load::waiting);
    const auto fail = [](std::size_t i) {
        if (i % 100 == 7) {
            throw Error("bad");
        }
    };
    BOOST_TEST(error_of([&] { some.for_each(1000, fail); }) == "bad");
    BOOST_TEST(error_of([&] { BackgroundJob(some, 1000, fail).finish(); }) == "");

    std::atomic<int> done = 0;
    BackgroundJob(some, 1000, [&](std::size_t) { ++done; }).finish();
    BOOST_TEST(done == 1000);
}

BOOST_AUTO_TEST_SUITE_END()
