#include "core/render/figure/typeface.hpp"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H

#include <cmath>
#include <map>
#include <vector>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

/// A byte that is not UTF-8 becomes the replacement character, and a control character a space.
std::vector<FcChar32> characters_of(std::string_view text) {
    std::vector<FcChar32> characters;
    while (!text.empty()) {
        FcChar32 character = 0;
        const int length = FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(text.data()), &character,
                                        int(text.size()));
        characters.push_back(length > 0 ? std::max<FcChar32>(character, ' ') : 0xFFFD);
        text.remove_prefix(std::max(1, length));
    }
    return characters;
}

}  // namespace

struct Typeface::Fonts {
    std::unique_ptr<FT_LibraryRec_, decltype(&FT_Done_FreeType)> library{nullptr,
                                                                         &FT_Done_FreeType};
    std::unique_ptr<FcFontSet, decltype(&FcFontSetDestroy)> best_first{nullptr, &FcFontSetDestroy};
    std::map<int, FT_Face> opened;  ///< The library owns them. Null for one that cannot be used.

    bool has_lacked_any = false;

    FT_Face face(int index) {
        const auto [found, is_new] = opened.emplace(index, nullptr);
        FcChar8* path = nullptr;
        int place = 0;
        if (is_new &&
            FcPatternGetString(best_first->fonts[index], FC_FILE, 0, &path) == FcResultMatch) {
            FcPatternGetInteger(best_first->fonts[index], FC_INDEX, 0, &place);
            FT_New_Face(library.get(), reinterpret_cast<const char*>(path), place, &found->second);
        }
        return found->second != nullptr && FT_IS_SCALABLE(found->second) ? found->second : nullptr;
    }

    /// If no font has the character, the best one shows that it is missing.
    FT_Face face_for(FcChar32 character) {
        for (int i = 0; i < best_first->nfont; ++i) {
            FcCharSet* has = nullptr;
            if (FcPatternGetCharSet(best_first->fonts[i], FC_CHARSET, 0, &has) == FcResultMatch &&
                FcCharSetHasChar(has, character) != FcFalse && face(i) != nullptr) {
                return face(i);
            }
        }
        has_lacked_any = true;
        return character != 'a' ? face_for('a') : nullptr;
    }
};

Typeface::Typeface(bool is_bold) : fonts_(std::make_unique<Fonts>()) {
    FT_Library library = nullptr;
    FT_Init_FreeType(&library);
    fonts_->library.reset(library);
    const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> wanted(
        FcNameParse(
            reinterpret_cast<const FcChar8*>(is_bold ? "sans\\-serif:bold" : "sans\\-serif")),
        &FcPatternDestroy);
    FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
    FcDefaultSubstitute(wanted.get());
    FcResult result = FcResultMatch;
    fonts_->best_first.reset(FcFontSort(nullptr, wanted.get(), FcTrue, nullptr, &result));
    if (library == nullptr || !fonts_->best_first || fonts_->face_for('a') == nullptr) {
        throw Error(
            "text needs a font, but Fontconfig finds none; install one, such as DejaVu Sans");
    }
}

Typeface::~Typeface() = default;

bool Typeface::has_lacked_any() const {
    return fonts_->has_lacked_any;
}

Grid<std::uint8_t> Typeface::set(std::string_view text, double size_px) {
    const std::vector<FcChar32> characters = characters_of(text);
    const int height = int(std::ceil(1.4 * size_px));
    const int baseline = int(std::lround(1.05 * size_px));
    Grid<std::uint8_t> wide(2 * height * int(characters.size()), height);
    FT_Pos pen = 0;  // In 64ths of a pixel.
    for (const FcChar32 character : characters) {
        FT_Face face = fonts_->face_for(character);
        FT_Vector shift{pen % 64, 0};
        FT_Set_Char_Size(face, 0, std::lround(64 * size_px), 72, 72);
        FT_Set_Transform(face, nullptr, &shift);
        if (FT_Load_Char(face, character,
                         FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0) {
            continue;
        }
        const FT_GlyphSlotRec& glyph = *face->glyph;
        for (int row = 0; row < int(glyph.bitmap.rows); ++row) {
            for (int column = 0; column < int(glyph.bitmap.width); ++column) {
                const int x = int(pen / 64) + glyph.bitmap_left + column;
                const int y = baseline - glyph.bitmap_top + row;
                if (x >= 0 && y >= 0 && x < wide.width() && y < height) {
                    wide.at(x, y) = std::max(
                        wide.at(x, y), glyph.bitmap.buffer[row * glyph.bitmap.pitch + column]);
                }
            }
        }
        pen += glyph.linearHoriAdvance >> 10;
    }
    Grid<std::uint8_t> line(std::min(wide.width(), int(pen / 64) + 2), height);
    wide.view().part(0, 0, line.width(), height).copy_to(line.view());
    return line;
}

}  // namespace cesium_terrain
