#include "core/formats/codec.hpp"

#include "core/base/text.hpp"
#include "core/formats/mesh_tile.hpp"

namespace cesium_terrain {

const std::vector<const Codec*>& codecs() {
    static const std::vector<const Codec*> table = {
        &heightmap_codec, &mesh_codec, &lerc_codec, &mapbox_codec, &terrarium_codec, &gsi_codec,
    };
    return table;
}

const Codec* codec_of(ByteSpan file) {
    const auto found =
        std::ranges::find_if(codecs(), [file](const Codec* row) { return row->recognise(file); });
    return found != codecs().end() ? *found : nullptr;
}

const Codec* rgb_codec_named(std::string_view encoding) {
    const auto found =
        std::ranges::find_if(codecs(), [name = lower_case(encoding)](const Codec* row) {
            return row->is_rgb && name == row->name;
        });
    return found != codecs().end() ? *found : &unknown_rgb_codec;
}

int TileFormat::cells_across() const {
    return codec->is_mesh ? mesh_cells : codec->is_rgb ? rgb.side : heightmap.width - 1;
}

int TileFormat::cells_down() const {
    return codec->is_mesh ? mesh_cells : codec->is_rgb ? rgb.side : heightmap.height - 1;
}

std::size_t TileFormat::typical_bytes() const {
    return codec == &heightmap_codec ? heightmap.post_bytes()
                                     : sizeof(float) * cells_across() * cells_down();
}

}  // namespace cesium_terrain
