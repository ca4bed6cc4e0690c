#include "core/base/cache.hpp"

#include <atomic>

#include "core/base/workers.hpp"
#include "tests/core/checks.hpp"

using namespace cesium_terrain;

namespace {

struct Blob {
    static std::size_t memory_bytes() { return 10'000; }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(cache)

BOOST_AUTO_TEST_CASE(keeps_the_recently_used_within_its_bound) {
    Cache<int, Blob> cache(35'000);
    std::vector<std::weak_ptr<const Blob>> made;
    for (const int key : {0, 1, 2, 0, 3}) {
        cache.get(key, [&] {
            auto blob = std::make_shared<Blob>();
            made.emplace_back(blob);
            return blob;
        });
    }
    BOOST_REQUIRE(made.size() == 4);
    BOOST_TEST((!made[0].expired() && made[1].expired() && !made[2].expired()));
}

BOOST_AUTO_TEST_CASE(loads_once_for_all_threads_and_forgets_failures) {
    Cache<std::size_t, Blob> cache(1'000'000);
    BOOST_TEST(error_of([&] {
                   cache.get(0, []() -> std::shared_ptr<Blob> { throw Error("bad"); });
               }) == "bad");
    std::atomic<int> loads = 0;
    Workers().for_each(10'000, [&](std::size_t i) {
        cache.get(i % 50, [&] {
            ++loads;
            return std::make_shared<Blob>();
        });
    });
    BOOST_TEST(loads == 50);
}

BOOST_AUTO_TEST_CASE(caches_of_one_type_share_a_bound_unless_they_have_their_own) {
    const auto fill = [](Cache<int, Blob>& cache, int count) {
        for (int key = 0; key < count; ++key) {
            cache.get(key, [] { return std::make_shared<Blob>(); });
        }
    };
    Cache<int, Blob> apart(35'000, CacheBound::own);
    Cache<int, Blob> idle(35'000);
    Cache<int, Blob> busy(35'000);
    fill(apart, 3);
    fill(idle, 3);
    fill(busy, 2);
    BOOST_TEST((!idle.contains(0) && !idle.contains(1) && idle.contains(2)));
    BOOST_TEST((busy.contains(0) && busy.contains(1) && apart.contains(0)));
}

BOOST_AUTO_TEST_SUITE_END()
