#include "gdal_driver/jobs/sample/layer_copy.hpp"

#include <charconv>

#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/spreadsheet_text.hpp"
#include "gdal_driver/jobs/sample/coordinate_columns.hpp"

namespace cesium_terrain {
namespace {

bool is_geojson(const GDALDriver* driver) {
    return driver != nullptr && STARTS_WITH(driver->GetDescription(), "GeoJSON");
}

/// What the features' own ids are called; empty if they are only a count, or a field already.
std::string id_name_of(GDALDataset& input, OGRLayer& layer) {
    std::string name = layer.GetFIDColumn();
    if (name.empty() && is_geojson(input.GetDriver())) {
        constexpr GIntBig enough = 100;
        for (GIntBig count = 0; count < enough && name.empty(); ++count) {
            const OGRFeatureUniquePtr feature(layer.GetNextFeature());
            name = feature && feature->GetFID() != count ? "id" : "";
        }
    }
    return find_field(*layer.GetLayerDefn(), {name}) < 0 ? name : "";
}

class LayerCopy {
public:
    LayerCopy(const GroundSampler& ground, GDALDataset& input, OGRLayer& source,
              GDALDataset& output, const std::string& working_folder, const SampleRequest& request)
        : source_(source), is_formula_(formula_test_for(*output.GetDriver())), ground_(ground) {
        if (source.GetGeomType() == wkbNone || !request.x_column.empty()) {
            columns_.emplace(source, request, ground_.crs().IsGeographic() != 0);
        }
        create_layer(output, working_folder, id_name_of(input, source), request);
    }

    /// One batch is written while the next is read.
    void run(SampleCounts& counts, const std::function<void()>& on_batch) {
        // Lines and polygons grow by a vertex for each triangle, so fewer are held at once. Large
        // batches of points decode each tile less often.
        const std::size_t largest = is_points_ ? 1 << 17 : 1 << 10;
        source_.ResetReading();
        Batch ready;
        for (bool is_last = false; !is_last || !ready.features.empty();) {
            const std::size_t size = std::clamp(counts.features / 2, largest / 32, largest);
            Batch next;
            ground_.workers().for_each(2, [&](std::size_t task) {
                const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
                if (task == 0) {
                    write(std::move(ready));
                } else if (!is_last) {
                    next = read(size);
                    counts.off_terrain += ground_.drape(next.geometries);
                }
                trap.check();
            });
            counts.features += next.features.size();
            is_last = next.features.size() < size;
            ready = std::move(next);
            on_batch();
        }
    }

private:
    struct Batch {
        std::vector<OGRFeatureUniquePtr> features;
        std::vector<std::unique_ptr<OGRGeometry>> geometries;
    };

    Batch read(std::size_t size) {
        Batch batch;
        while (batch.features.size() < size) {
            OGRFeatureUniquePtr feature(source_.GetNextFeature());
            if (!feature) {
                break;
            }
            std::unique_ptr<OGRGeometry> geometry(feature->StealGeometry());
            geometry = columns_ ? columns_->point_of(*feature) : std::move(geometry);
            if (geometry) {
                geometry->set3D(FALSE);  // An old Z must not pass for the terrain's.
            }
            batch.geometries.push_back(std::move(geometry));
            batch.features.push_back(std::move(feature));
        }
        return batch;
    }

    void write(Batch batch) {
        for (std::size_t i = 0; i < batch.features.size(); ++i) {
            write(*batch.features[i], std::move(batch.geometries[i]));
        }
    }

    void create_layer(GDALDataset& output, const std::string& working_folder,
                      const std::string& id_name, const SampleRequest& request) {
        const OGRwkbGeometryType type =
            columns_ ? wkbPoint : OGR_GT_GetLinear(source_.GetGeomType());
        is_points_ = wkbFlatten(type) == wkbPoint;
        is_text_table_ = columns_ && is_csv(output.GetDriver());
        CPLStringList options;
        if (is_csv(output.GetDriver())) {
            // A table's cells were all read as text. Elsewhere, quotes tell the text "007" from a
            // number.
            options.AddString(columns_ ? "STRING_QUOTING=IF_NEEDED"
                                       : "STRING_QUOTING=IF_AMBIGUOUS");
            if (!columns_) {
                options.AddString(is_points_ ? "GEOMETRY=AS_XY" : "GEOMETRY=AS_WKT");
            }
            if (lower_case(request.output).ends_with(".tsv")) {
                options.AddString("SEPARATOR=TAB");
            }
        }
        // GeoJSON's ids may repeat, which a database's key must not.
        const std::string format = output.GetDriverName();
        if (!id_name.empty() && *source_.GetFIDColumn() != '\0' &&
            (format == "GPKG" || format == "SQLite")) {
            options.AddNameValue("FID", id_name.c_str());
            keeps_ids_ = true;
        }
        if (format == "FlatGeobuf" && !working_folder.empty()) {
            // Its draft would go to the current folder, where a failed write is not seen.
            options.AddNameValue("TEMPORARY_DIR", working_folder.c_str());
        }
        keeps_ids_ = keeps_ids_ || (id_name == "id" && is_geojson(output.GetDriver()));
        // Drivers may keep a reference, so the CRS lives on the heap.
        OGRSpatialReference* crs = ground_.crs().Clone();
        target_ = output.CreateLayer(source_.GetName(), crs,
                                     wkbFlatten(type) == wkbUnknown ? type : OGR_GT_SetZ(type),
                                     options.List());
        crs->Release();
        if (target_ == nullptr) {
            throw Error("the output format cannot take the layer \"", source_.GetName(), '"');
        }
        if (!id_name.empty() && !keeps_ids_) {
            const ErrorTrap some_formats_have_no_such_field;
            const OGRFieldDefn id(id_name.c_str(), OFTInteger64);
            id_field_ = try_add_field(&id);
        }
        const OGRFeatureDefn& fields = *source_.GetLayerDefn();
        for (int i = 0; i < fields.GetFieldCount(); ++i) {
            field_map_.push_back(add_field(fields.GetFieldDefn(i)));
        }
        if (is_points_ || wkbFlatten(type) == wkbUnknown) {
            const OGRFieldDefn height(free_height_name(fields, request).c_str(),
                                      is_text_table_ ? OFTString : OFTReal);
            height_field_ = add_field(&height);
        }
    }

    static std::string free_height_name(const OGRFeatureDefn& fields,
                                        const SampleRequest& request) {
        const std::vector<std::string> usual = {"height", "terrain_height"};
        for (const std::string& name :
             request.height_field.empty() ? usual : std::vector{request.height_field}) {
            if (find_field(fields, {name}) < 0) {
                return name;
            }
        }
        throw Error("the field for the heights exists already; name a new one with `FIELD`");
    }

    /// Its index, or -1 if the format cannot take it.
    int try_add_field(const OGRFieldDefn* like) {
        OGRFieldDefn field(like);
        if (is_formula_ != nullptr && is_formula_(like->GetNameRef())) {
            field.SetName(concat('\'', like->GetNameRef()).c_str());
        }
        const int index = target_->GetLayerDefn()->GetFieldCount();
        return target_->CreateField(&field) == OGRERR_NONE ? index : -1;
    }

    int add_field(const OGRFieldDefn* like) {
        const int index = try_add_field(like);
        if (index < 0) {
            throw Error("the output format cannot take the field \"", like->GetNameRef(), '"');
        }
        return index;
    }

    void set_height(OGRFeature& feature, double height_m) const {
        // To the micrometre, beyond which the digits are rounding noise.
        height_m = std::round(height_m * 1e6) / 1e6;
        if (is_text_table_) {  // GDAL's own printing is a fifth of the job.
            std::array<char, 320> digits{};
            std::to_chars(digits.data(), &digits.back(), height_m, std::chars_format::fixed);
            feature.SetField(height_field_, digits.data());
        } else {
            feature.SetField(height_field_, height_m);
        }
    }

    void write(const OGRFeature& from, std::unique_ptr<OGRGeometry> geometry) {
        OGRFeature feature(target_->GetLayerDefn());
        feature.SetFieldsFrom(&from, field_map_.data());
        keep_text_from_running(feature, is_formula_);
        if (keeps_ids_) {
            feature.SetFID(from.GetFID());
        } else if (id_field_ >= 0) {
            feature.SetField(id_field_, from.GetFID());
        }
        if (height_field_ >= 0 && geometry && wkbFlatten(geometry->getGeometryType()) == wkbPoint &&
            geometry->Is3D() != 0 && geometry->IsEmpty() == 0) {
            set_height(feature, geometry->toPoint()->getZ());
        }
        if (feature.GetGeomFieldCount() > 0) {
            feature.SetGeometryDirectly(geometry.release());
        }
        if (target_->CreateFeature(&feature) != OGRERR_NONE) {
            throw Error("feature ", from.GetFID(), " cannot be written: ", CPLGetLastErrorMsg());
        }
    }

    OGRLayer& source_;
    FormulaTest is_formula_;
    const GroundSampler& ground_;
    std::optional<CoordinateColumns> columns_;
    OGRLayer* target_ = nullptr;
    bool is_points_ = false;
    bool is_text_table_ = false;
    bool keeps_ids_ = false;  ///< As the output's own; else they may be a field.
    int id_field_ = -1;
    std::vector<int> field_map_;
    int height_field_ = -1;
};

}  // namespace

void copy_layer(const GroundSampler& ground, GDALDataset& input, OGRLayer& layer,
                GDALDataset& output, const std::string& working_folder,
                const SampleRequest& request, SampleCounts& counts,
                const std::function<void()>& on_batch) {
    LayerCopy(ground, input, layer, output, working_folder, request).run(counts, on_batch);
}

}  // namespace cesium_terrain
