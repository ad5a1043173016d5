#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// Drawing units are logical pixels; y runs down.
struct Point {
    double x = 0;
    double y = 0;

    bool operator==(const Point&) const = default;
};

struct Size {
    double width = 0;
    double height = 0;
};

struct Rect {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    [[nodiscard]] double right() const { return x + width; }
    [[nodiscard]] double bottom() const { return y + height; }
    [[nodiscard]] Point centre() const { return {x + width / 2, y + height / 2}; }
    [[nodiscard]] bool contains(Point p) const { return p.x >= x && p.x < right() && p.y >= y && p.y < bottom(); }
    [[nodiscard]] bool meets(const Rect& other) const {
        return x < other.right() && other.x < right() && y < other.bottom() && other.y < bottom();
    }
    [[nodiscard]] Rect grown(double by) const { return {x - by, y - by, width + 2 * by, height + 2 * by}; }
    [[nodiscard]] Rect movedBy(Point travel) const { return {x + travel.x, y + travel.y, width, height}; }
    /// The part inside `bounds`; without width or height if there is none.
    [[nodiscard]] Rect within(const Rect& bounds) const {
        const double left = std::clamp(x, bounds.x, bounds.right());
        const double top = std::clamp(y, bounds.y, bounds.bottom());
        return {left, top, std::clamp(right(), left, bounds.right()) - left,
                std::clamp(bottom(), top, bounds.bottom()) - top};
    }
};

struct Segment {
    Point from;
    Point to;
};

/// 0xRRGGBB.
using Rgb = std::uint32_t;

enum class Font : std::uint8_t { Regular, Bold, Mono };
enum class Align : std::uint8_t { Left, Centre, Right };

struct TextStyle {
    double size = 12;
    Rgb colour = 0;
    Font font = Font::Regular;
    Align align = Align::Left;
};

/// The number of a colour.
using Swatch = std::uint8_t;
using SwatchColours = std::array<Rgb, 256>;

/// Lines of one kind that cross a whole area, upright at `xs` and level at `ys`.
struct Ruling {
    Rgb colour = 0;
    double width = 1;
    std::vector<double> xs;
    std::vector<double> ys;
};

/// Samples stretched over an area, and lines over them. Taken together, they can be painted in one pass.
struct Raster {
    Rect area;
    std::int64_t width = 0;
    std::int64_t height = 0;
    std::vector<Swatch> swatches; ///< Row by row.
    SwatchColours colours{};
    std::vector<Ruling> rulings; ///< Later ones cover earlier ones.

    [[nodiscard]] std::vector<Rgb> pixels() const;
};

/// What a figure is drawn on: the screen, a PNG, a PDF, SVG or TikZ. Shapes come in batches of one colour.
class Surface {
public:
    Surface() = default;
    Surface(const Surface&) = delete;
    Surface& operator=(const Surface&) = delete;
    virtual ~Surface() = default;

    virtual void fillRects(std::span<const Rect> rects, Rgb colour) = 0;
    /// With round ends.
    virtual void strokeSegments(std::span<const Segment> segments, Rgb colour, double width) = 0;
    /// `baseline` is the start, middle or end of the text's baseline, as the style aligns it.
    virtual void drawText(Point baseline, std::string_view text, const TextStyle& style) = 0;
    virtual void fillRaster(const Raster& raster) = 0;

    void fillRect(const Rect& rect, Rgb colour) { fillRects({&rect, 1}, colour); }
    void drawRulings(const Rect& area, std::span<const Ruling> rulings);
    /// Draws a band of `width` just inside each rectangle's edge.
    void frameRects(std::span<const Rect> rects, Rgb colour, double width);
    void frameRect(const Rect& rect, Rgb colour, double width) { frameRects({&rect, 1}, colour, width); }
};

/// A slight overestimate for the fonts that the surfaces use, so that geometry needs no font engine.
[[nodiscard]] double textWidth(std::string_view text, double size, Font font);

/// `text`, cut short with an ellipsis if it is wider than `width`. Empty if not even one character fits so.
[[nodiscard]] std::string fittedText(std::string text, double size, Font font, double width);

/// The baseline that centres digits and capitals of `size` on `y`.
[[nodiscard]] constexpr double baselineFor(double y, double size) {
    return y + 0.36 * size;
}

} // namespace warplens
