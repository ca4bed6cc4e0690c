#include "gdal_driver/inputs/rasters/vrt_sources.hpp"

#include <gdal_proxy.h>
#include <vrtdataset.h>

#include <optional>

#include "gdal_driver/host/crs.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/map_grid.hpp"

namespace cesium_terrain {
namespace {

std::vector<VRTSource*> sources_in(const VRTSourcedRasterBand& band) {
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 12, 0)
    std::vector<VRTSource*> sources(band.m_papoSources.size());
    std::ranges::transform(band.m_papoSources, sources.begin(), &std::unique_ptr<VRTSource>::get);
    return sources;
#else
    return {band.papoSources, band.papoSources + band.nSources};
#endif
}

/// A mosaic's sources as XML, which opens none of them. Other bands have none.
std::vector<CPLXMLTreeCloser> sources_of(GDALRasterBand& band) {
    std::vector<CPLXMLTreeCloser> sources;
    // A pixel function may give values where it has no source.
    if (const auto* mosaic = dynamic_cast<VRTSourcedRasterBand*>(&band);
        mosaic != nullptr && dynamic_cast<VRTDerivedRasterBand*>(&band) == nullptr) {
        for (VRTSource* source : sources_in(*mosaic)) {
            sources.emplace_back(source->SerializeToXML(""));
        }
    }
    return sources;
}

/// A source's SrcRect or DstRect.
std::optional<Box> rectangle_of(const CPLXMLNode* source, const char* name) {
    const CPLXMLNode* node = source != nullptr ? CPLGetXMLNode(source, name) : nullptr;
    if (node == nullptr) {
        return std::nullopt;
    }
    const auto pair = [node](const char* x, const char* y) {
        return Vec3(CPLAtof(CPLGetXMLValue(node, x, "0")), CPLAtof(CPLGetXMLValue(node, y, "0")),
                    0);
    };
    return Box{pair("xOff", "yOff"), pair("xOff", "yOff") + pair("xSize", "ySize")};
}

Box whole_of(GDALRasterBand& band) {
    return {Vec3(0), Vec3(band.GetXSize(), band.GetYSize(), 0)};
}

Box shared_by(const Box& a, const Box& b) {
    return {glm::max(a.low, b.low), glm::min(a.high, b.high)};
}

bool keeps_values(const CPLXMLNode& source, GDALRasterBand& band) {
    for (const char* change : {"ScaleOffset", "ScaleRatio", "Exponent", "LUT", "Kernel"}) {
        if (CPLGetXMLNode(&source, change) != nullptr) {
            return false;
        }
    }
    return GDALDataTypeIsFloating(band.GetRasterDataType()) != 0 && band.GetScale() == 1 &&
           band.GetOffset() == 0;
}

/// Whether `inner`, with its corner at `origin` in the pixels of `outer`, lies where it says.
bool keeps_place(GDALDataset& outer, GDALDataset& inner, Vec2 origin) {
    try {
        const MapGrid ours = MapGrid::of(outer);
        const MapGrid theirs = MapGrid::of(inner);
        const auto agree_at = [&](Vec2 pixel) {
            return glm::distance(ours.to_crs(pixel), theirs.to_crs(pixel - origin)) <
                   1e-3 * glm::length(ours.pixel_steps()[0]);
        };
        const OGRSpatialReference flat = horizontal_part(theirs.crs);
        return agree_at(Vec2(0)) && agree_at(Vec2(ours.width, ours.height)) &&
               horizontal_part(ours.crs).IsSame(&flat) != 0;
    } catch (const Error&) {
        return false;  // One of them has no place.
    }
}

}  // namespace

VrtSources::VrtSources(GDALDataset& dem) : innermost_(&dem), band_(dem.GetRasterBand(1)) {
    constexpr int deepest_nesting = 16;
    const ErrorTrap failures_show_when_reading;
    Box window = whole_of(*band_);
    std::vector<CPLXMLTreeCloser> sources = sources_of(*band_);
    for (int depth = 0; depth < deepest_nesting && sources.size() == 1 && sources[0]; ++depth) {
        const Box own =
            to_outer(rectangle_of(sources[0].get(), "DstRect").value_or(whole_of(*band_)));
        if (!step_inward(*sources[0])) {
            break;
        }
        window = shared_by(shared_by(window, own), to_outer(whole_of(*band_)));
        sources = sources_of(*band_);
    }
    for (const CPLXMLTreeCloser& source : sources) {
        const Box own = rectangle_of(source.get(), "DstRect").value_or(whole_of(*band_));
        boxes_.push_back(shared_by(window, to_outer(own)));
    }
    is_mosaic_ = !sources.empty();
    if (!is_mosaic_) {
        boxes_ = {window};
    }
    is_plain_window_ = is_plain_window_ && scale_ == Vec2(1) &&
                       (innermost_ == &dem || keeps_place(dem, *innermost_, origin_));
}

bool VrtSources::step_inward(const CPLXMLNode& source) {
    const auto* simple = dynamic_cast<VRTSimpleSource*>(
        sources_in(static_cast<VRTSourcedRasterBand&>(*band_)).front());
    GDALRasterBand* band = simple != nullptr ? simple->GetRasterBand() : nullptr;
    GDALDataset* dataset = band != nullptr ? band->GetDataset() : nullptr;
    // A VRT from a file holds stand-ins, which do not tell what kind of dataset they are.
    if (dynamic_cast<GDALProxyDataset*>(dataset) != nullptr) {
        dataset = reopened_
                      .emplace_back(GDALDataset::Open(dataset->GetDescription(),
                                                      GDAL_OF_RASTER | GDAL_OF_INTERNAL, nullptr,
                                                      dataset->GetOpenOptions()))
                      .get();
        band = dataset != nullptr ? dataset->GetRasterBand(band->GetBand()) : nullptr;
    }
    if (band == nullptr || dataset == nullptr) {
        return false;
    }
    const auto from = rectangle_of(&source, "SrcRect");
    const auto to = rectangle_of(&source, "DstRect");
    if (from && to) {
        const Vec2 scale = Vec2(to->size()) / Vec2(from->size());
        origin_ += scale_ * (Vec2(to->low) - scale * Vec2(from->low));
        scale_ *= scale;
    }
    is_plain_window_ = is_plain_window_ && keeps_values(source, *band_);
    innermost_ = dataset;
    band_ = band;
    return true;
}

Box VrtSources::to_outer(const Box& inner) const {
    return {Vec3(origin_ + scale_ * Vec2(inner.low), 0),
            Vec3(origin_ + scale_ * Vec2(inner.high), 0)};
}

bool VrtSources::may_have_data(const Box& pixels) const {
    if (std::ranges::none_of(boxes_,
                             [&](const Box& box) { return box.overlaps_in_plan(pixels); })) {
        return false;
    }
    if (is_mosaic_) {
        return true;
    }
    const Vec2 size(whole_of(*band_).high);
    const auto inner = [&](const Vec3& outer) {
        return glm::clamp((Vec2(outer) - origin_) / scale_, Vec2(0), size);
    };
    const glm::ivec2 low(inner(pixels.low));
    const glm::ivec2 count = glm::ivec2(glm::ceil(inner(pixels.high))) - low;
    return count.x > 0 && count.y > 0 &&
           band_->GetDataCoverageStatus(low.x, low.y, count.x, count.y,
                                        GDAL_DATA_COVERAGE_STATUS_DATA) !=
               GDAL_DATA_COVERAGE_STATUS_EMPTY;
}

void VrtSources::hide_gaps(const SampleWindow& samples, GridView<float> values) const {
    const glm::ivec2 size(values.width, values.height);
    const auto first_past = [&](const Vec3& corner) {
        return glm::ivec2(glm::clamp(glm::ceil((Vec2(corner) - samples.origin) / samples.step),
                                     Vec2(0), Vec2(size)));
    };
    std::vector<std::pair<glm::ivec2, glm::ivec2>> parts;
    for (const Box& box : boxes_) {
        const glm::ivec2 first = first_past(box.low);
        const glm::ivec2 count = first_past(box.high) - first;
        if (count == size) {
            return;
        }
        if (count.x > 0 && count.y > 0) {
            parts.emplace_back(first, count);
        }
    }
    Grid<float> kept(size.x, size.y, no_value);
    for (const auto& [first, count] : parts) {
        values.part(first.x, first.y, count.x, count.y)
            .copy_to(kept.view().part(first.x, first.y, count.x, count.y));
    }
    kept.view().copy_to(values);
}

}  // namespace cesium_terrain
