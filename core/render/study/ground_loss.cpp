#include "core/render/study/ground_loss.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

constexpr int block_side = ComparedTile::block_side;

VECTORIZED void add_loss(glm::ivec2 corner, const ComparedTile::Sunlit& sunlit, float hours,
                         Grid<float>& lost_h) {
    for (int y = 0; y < block_side; ++y) {
        float* own_h = &lost_h.at(corner.x, corner.y + y);
        for (int x = 0; x < block_side; ++x) {
            own_h[x] += hours * (sunlit.before.at(x, y) - sunlit.after.at(x, y));
        }
    }
}

/// Of one tile, as far as that is within the map.
struct TileLoss {
    glm::ivec2 first{0};
    glm::ivec2 size{0};
    std::vector<Grid<float>> lost_h;
    std::vector<GroundLoss> totals;

    void add_day(const ComparedTile& tile, const StudyDay& day) {
        const Grid<float>& own_h = lost_h.emplace_back(hours_lost(tile, day));
        GroundLoss& total = totals.emplace_back();
        for (int y = 0; y < size.y; ++y) {
            for (int x = 0; x < size.x; ++x) {
                if (const float hours = own_h.at(x, y); hours > GroundLoss::least_h) {
                    const Vec3 pixel(first.x + x + 0.5, first.y + y + 0.5, 0);
                    total.losing.add(pixel);
                    if (hours > 0.5 - GroundLoss::least_h) {
                        total.losing_much.add(pixel);
                    }
                    total.pixels_losing += 1;
                    total.pixels_losing_an_hour += hours > 1 - GroundLoss::least_h ? 1 : 0;
                    total.most_lost_h = std::max(total.most_lost_h, hours);
                } else if (hours < -GroundLoss::least_h && hours != GroundLoss::nodata) {
                    total.pixels_gaining += 1;
                }
            }
        }
        for (const StudyDay::Moment& moment : day.moments) {
            PixelSet& shadow = total.new_shadows.emplace_back();
            tile.for_each_change(moment.sun,
                                 [&](glm::ivec2 corner, const ComparedTile::Sunlit& sunlit) {
                                     add_new_shadow(corner, sunlit, shadow);
                                 });
        }
    }

    void add_new_shadow(glm::ivec2 corner, const ComparedTile::Sunlit& sunlit,
                        PixelSet& shadow) const {
        const glm::ivec2 used = glm::min(size - corner, block_side);
        const glm::ivec2 origin = first + corner;
        for (int y = 0; y < used.y; ++y) {
            for (int x = 0; x < used.x; ++x) {
                const int begin = x;
                while (x < used.x && sunlit.is_new_shadow(y * block_side + x)) {
                    ++x;
                }
                if (x > begin) {
                    shadow.runs.push_back({origin.y + y, origin.x + begin, origin.x + x});
                }
            }
        }
    }
};

void add_to(GroundLoss& total, const GroundLoss& part) {
    total.new_shadows.resize(part.new_shadows.size());
    for (std::size_t i = 0; i < part.new_shadows.size(); ++i) {
        std::ranges::copy(part.new_shadows[i].runs, std::back_inserter(total.new_shadows[i].runs));
    }
    total.losing.add(part.losing);
    total.losing_much.add(part.losing_much);
    total.pixels_losing += part.pixels_losing;
    total.pixels_losing_an_hour += part.pixels_losing_an_hour;
    total.pixels_gaining += part.pixels_gaining;
    total.most_lost_h = std::max(total.most_lost_h, part.most_lost_h);
}

}  // namespace

double PixelSet::count() const {
    double pixels = 0;
    for (const Run& run : runs) {
        pixels += run.end_x - run.begin_x;
    }
    return pixels;
}

Box PixelSet::box() const {
    Box around;
    for (const Run& run : runs) {
        around.add(Box{Vec3(run.begin_x, run.y, 0), Vec3(run.end_x, run.y + 1, 0)});
    }
    return around;
}

Grid<float> hours_lost(const ComparedTile& tile, const StudyDay& day) {
    using enum ComparedTile::Cover;
    Grid<float> lost_h(map_tile_side, map_tile_side);
    for (const Beam& beam : day.beams) {
        tile.for_each_change(beam.sun, [&](glm::ivec2 corner, const ComparedTile::Sunlit& sunlit) {
            add_loss(corner, sunlit, float(beam.weight), lost_h);
        });
    }
    std::ranges::transform(lost_h, tile.cover(), lost_h.begin(),
                           [](float hours, ComparedTile::Cover cover) {
                               return cover == ground || cover == roof ? hours : GroundLoss::nodata;
                           });
    return lost_h;
}

std::vector<GroundLoss> find_ground_loss(
    const Comparison& comparison, glm::ivec2 size, std::span<const StudyDay> days,
    const std::function<void(std::size_t, glm::ivec2, GridView<float>)>& save,
    const Context& context) {
    const glm::ivec2 tiles = (size - 1) / map_tile_side + 1;
    const std::size_t count = std::size_t(tiles.x) * tiles.y;
    const std::size_t at_once =
        std::max<std::size_t>(context.workers().threads(), 192 / days.size());
    std::vector<GroundLoss> totals(days.size());
    for (std::size_t begin = 0; begin < count; begin += at_once) {
        std::vector<TileLoss> parts(std::min(at_once, count - begin));
        context.workers().for_each_in_turn(parts.size(), [&](std::size_t i) {
            TileLoss& part = parts[i];
            part.first = glm::ivec2((begin + i) % tiles.x, (begin + i) / tiles.x) * map_tile_side;
            part.size = glm::min(size - part.first, map_tile_side);
            const ComparedTile tile(comparison, {Vec2(0.5), Vec2(1), size.x, size.y}, part.first);
            for (const StudyDay& day : days) {
                part.add_day(tile, day);
            }
        });
        for (TileLoss& part : parts) {
            for (std::size_t day = 0; day < days.size(); ++day) {
                save(day, part.first, part.lost_h[day].view());
                add_to(totals[day], part.totals[day]);
            }
        }
        context.progress.report(double(begin + parts.size()) / double(count));
    }
    return totals;
}

}  // namespace cesium_terrain
