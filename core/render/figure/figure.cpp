#include "core/render/figure/figure.hpp"

#include "core/base/html.hpp"
#include "core/base/text.hpp"
#include "core/geo/geometry.hpp"

namespace cesium_terrain {
namespace {

using Lettering = Grid<std::uint8_t>;

const Colour paper(1);
const Colour black_ink(0.017F, 0.02F, 0.025F);
const Colour grey_ink(0.13F, 0.14F, 0.16F);

/// Draws on an image. What falls outside it is cut off.
struct Canvas {
    Image& image;

    void blend(glm::ivec2 pixel, const Colour& colour, float share) {
        if (pixel.x >= 0 && pixel.y >= 0 && pixel.x < image[0].width() &&
            pixel.y < image[0].height()) {
            for (int c = 0; c < 3; ++c) {
                std::uint8_t& byte = image[c].at(pixel.x, pixel.y);
                byte = to_byte(glm::mix(float(byte), to_display(colour[c]), share));
            }
        }
    }

    void fill(Vec2 corner, Vec2 size, const Colour& colour, float share = 1) {
        const glm::ivec2 first = glm::round(corner);
        const glm::ivec2 end = glm::max(glm::ivec2(glm::round(corner + size)), first + 1);
        for (int y = first.y; y < end.y; ++y) {
            for (int x = first.x; x < end.x; ++x) {
                blend({x, y}, colour, share);
            }
        }
    }

    void fill_triangle(Vec2 a, Vec2 b, Vec2 c, const Colour& colour) {
        const glm::ivec2 first = glm::floor(glm::min(a, glm::min(b, c)));
        const glm::ivec2 last = glm::ceil(glm::max(a, glm::max(b, c)));
        const double way = twice_area(a, b, c);
        for (int y = first.y; y <= last.y; ++y) {
            for (int x = first.x; x <= last.x; ++x) {
                int inside = 0;
                for (int i = 0; i < 16; ++i) {
                    const Vec2 p = Vec2(x, y) + (Vec2(i % 4, i >> 2) + 0.5) / 4.0;
                    inside += int(std::min({twice_area(a, b, p) * way, twice_area(b, c, p) * way,
                                            twice_area(c, a, p) * way}) >= 0);
                }
                blend({x, y}, colour, float(inside) / 16);
            }
        }
    }

    /// `anchor` is the share of its width that lies to the left of `place`, which is at its top.
    void write(const Lettering& line, Vec2 place, const Colour& colour, double anchor = 0) {
        const glm::ivec2 corner = glm::round(place - Vec2(anchor * line.width(), 0));
        for (int y = 0; y < line.height(); ++y) {
            for (int x = 0; x < line.width(); ++x) {
                blend(corner + glm::ivec2(x, y), colour, float(line.at(x, y)) / 255);
            }
        }
    }
};

/// The text in lines of at most `width_px`, as far as its spaces allow.
std::vector<Lettering> wrapped(Typeface& typeface, const std::string& text, double size_px,
                               double width_px) {
    std::vector<Lettering> lines;
    std::string line;
    for (const std::string_view word : split(text, " \n")) {
        const std::string longer = concat(line, ' ', word);
        if (Lettering tried = typeface.set(longer, size_px);
            !line.empty() && tried.width() <= width_px) {
            line = longer;
            lines.back() = std::move(tried);
        } else {
            line = word;
            lines.push_back(typeface.set(line, size_px));
        }
    }
    return lines;
}

double height_of(const std::vector<Lettering>& lines) {
    return lines.empty() ? 0 : double(lines.size()) * lines.front().height();
}

std::string tick_text(double value, double step) {
    return readable(value, std::max(0, int(std::ceil(-std::log10(step) - 1e-9))));
}

/// The row under the picture. Lengths count in `em`, the size of its letters.
struct Footer {
    Canvas canvas;
    Typeface& typeface;
    double em;
    double top;

    double bar_top() const { return top + 1.5 * em; }
    double label_top() const { return bar_top() + 1.1 * em; }

    void draw_legend(const Legend& legend, double left, double width) {
        canvas.write(typeface.set(legend.title, em), {left, top}, black_ink);
        for (int x = 0; x < int(width); ++x) {
            canvas.fill({left + x, bar_top()}, {1, 0.8 * em}, legend.ramp.at(float(x / width)));
        }
        const double span = legend.high - legend.low;
        const double step = span == 360 ? 90 : round_step(span / 6);
        for (int i = int(std::ceil(legend.low / step)); i * step <= legend.high + 1e-9; ++i) {
            const double x = left + (width - 1) * (i * step - legend.low) / span;
            canvas.fill({x, bar_top() + 0.8 * em}, {em / 14, 0.3 * em}, grey_ink);
            canvas.write(typeface.set(tick_text(i * step, step), 0.85 * em), {x, label_top()},
                         grey_ink, 0.5);
        }
    }

    void draw_keys(const std::vector<std::pair<std::string, Colour>>& keys, double left) {
        for (double y = top + 0.65 * em * (3 - double(keys.size()));
             const auto& [name, colour] : keys) {
            canvas.fill({left, y + 0.25 * em}, Vec2(0.9 * em), colour);
            canvas.write(typeface.set(name, 0.9 * em), {left + 1.3 * em, y + 0.05 * em}, black_ink);
            y += 1.3 * em;
        }
    }

    void draw_scale(double pixel_m, const std::string& note, double right, double longest_px) {
        const double length_m = round_step(longest_px * pixel_m / 2.5);
        const double width = length_m / pixel_m;
        const double left = right - width;
        canvas.fill({left, bar_top() + 0.3 * em}, {width, 0.5 * em}, black_ink);
        const double rim = std::max(1.0, std::round(em / 14));
        canvas.fill({left + width / 2, bar_top() + 0.3 * em + rim},
                    {width / 2 - rim, 0.5 * em - 2 * rim}, paper);
        const std::string length = length_m >= 1000 ? tick_text(length_m / 1000, 1) + " km"
                                                    : tick_text(length_m, length_m) + " m";
        canvas.write(typeface.set("0", 0.85 * em), {left, label_top()}, grey_ink, 0.5);
        canvas.write(typeface.set(length, 0.85 * em), {right, label_top()}, grey_ink, 0.8);
        canvas.write(typeface.set(note, 0.85 * em), {right, top + 0.3 * em}, grey_ink, 1);
    }

    void draw_north(double north_deg, double middle_x) {
        const Vec2 middle(middle_x, top + 2 * em);
        const Vec2 ahead =
            Vec2(std::sin(glm::radians(north_deg)), -std::cos(glm::radians(north_deg))) * em;
        const Vec2 beside = Vec2(-ahead.y, ahead.x) * 0.55;
        const Vec2 tip = middle + 0.6 * ahead;
        const Vec2 notch = middle - 1.1 * ahead;
        const Vec2 tail = middle - 1.6 * ahead;
        canvas.fill_triangle(tip, tail - beside, notch, black_ink);
        canvas.fill_triangle(tip, tail + beside, notch, Colour(0.35F));
        canvas.write(typeface.set("N", em), middle + 1.3 * ahead - Vec2(0, 0.7 * em), black_ink,
                     0.5);
    }
};

double em_for(const Image& picture) {
    return std::max(13.0, std::max(picture[0].width(), picture[0].height() * 3 / 4) / 90.0);
}

}  // namespace

Figure FigureMaker::make(const Image& picture, const Caption& caption) {
    const double em = em_for(picture);
    const int margin = int(2 * em);
    const int width = std::max(picture[0].width(), int(52 * em));
    const std::vector<Lettering> title = wrapped(bold_, caption.title, 1.7 * em, width);
    const std::vector<Lettering> credit = wrapped(plain_, caption.credit, 0.8 * em, width);
    const double time_top = 1.2 * em + height_of(title);
    const glm::ivec2 corner(margin + (width - picture[0].width()) / 2,
                            int(time_top + (caption.time.empty() ? 0.6 : 2.2) * em));
    const double footer_top = corner.y + picture[0].height() + 0.9 * em;
    const double credit_top = footer_top + 4.3 * em;

    Figure figure{{}, corner};
    figure.image.fill({width + 2 * margin, int(credit_top + height_of(credit) + 0.8 * em), 255});
    for (int c = 0; c < 3; ++c) {
        picture[c].view().copy_to(figure.image[c].view().part(
            corner.x, corner.y, picture[c].width(), picture[c].height()));
    }
    Canvas canvas{figure.image};
    const auto write_lines = [&](const std::vector<Lettering>& lines, double top,
                                 const Colour& ink) {
        for (const Lettering& line : lines) {
            canvas.write(line, {margin, top}, ink);
            top += line.height();
        }
    };
    write_lines(title, 1.2 * em, black_ink);
    canvas.write(plain_.set(caption.time, 1.1 * em), {margin, time_top}, grey_ink);
    write_lines(credit, credit_top, grey_ink);

    Footer footer{canvas, plain_, em, footer_top};
    const double legend_width = std::round(caption.legend ? 0.33 * width : 0);
    if (caption.legend) {
        footer.draw_legend(*caption.legend, margin, legend_width);
    }
    footer.draw_keys(caption.keys, margin + (caption.legend ? legend_width + 2.5 * em : 0));
    const double right = margin + width;
    if (caption.pixel_m) {
        footer.draw_scale(*caption.pixel_m, caption.scale_note, right - 5.5 * em, 0.22 * width);
    }
    if (caption.north_deg) {
        footer.draw_north(*caption.north_deg, right - 1.8 * em);
    }
    return figure;
}

void FigureMaker::add_clock(const std::string& time, Image& picture) {
    const double em = std::max(11.0, picture[0].width() / 70.0);
    // The plate is as wide for any digits, so that it does not jitter.
    std::string widest = time;
    std::ranges::replace_if(
        widest, [](char c) { return c >= '0' && c <= '9'; }, '0');
    Canvas canvas{picture};
    canvas.fill(Vec2(0.8 * em), {plain_.set(widest, em).width() + 1.2 * em, 1.9 * em}, paper,
                0.85F);
    canvas.write(plain_.set(time, em), Vec2(1.4, 1.05) * em, black_ink);
}

}  // namespace cesium_terrain
