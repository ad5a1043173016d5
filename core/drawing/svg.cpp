#include "core/drawing/svg.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <array>

namespace warplens {
namespace {

std::string escaped(std::string_view text) {
    std::string out;
    for (const char character : printable(text)) {
        switch (character) {
        case '&':
            out += "&amp;";
            break;
        case '<':
            out += "&lt;";
            break;
        case '>':
            out += "&gt;";
            break;
        default:
            out += character;
        }
    }
    return out;
}

class SvgSurface final : public Surface {
public:
    explicit SvgSurface(std::string& out) : m_out(out) {}

    void fillRects(std::span<const Rect> rects, Rgb colour) override {
        std::string path;
        for (const Rect& rect : rects) {
            path += fmt::format("M{:.6g} {:.6g}h{:.6g}v{:.6g}h{:.6g}z", rect.x, rect.y, rect.width, rect.height,
                                -rect.width);
        }
        if (!path.empty()) {
            m_out += fmt::format("<path fill=\"#{:06x}\" d=\"{}\"/>\n", colour, path);
        }
    }

    void strokeSegments(std::span<const Segment> segments, Rgb colour, double width) override {
        std::string path;
        for (const auto& [from, to] : segments) {
            path += fmt::format("M{:.6g} {:.6g}L{:.6g} {:.6g}", from.x, from.y, to.x, to.y);
        }
        if (!path.empty()) {
            m_out +=
                fmt::format("<path stroke=\"#{:06x}\" stroke-width=\"{:.3g}\" stroke-linecap=\"round\" d=\"{}\"/>\n",
                            colour, width, path);
        }
    }

    void drawText(Point baseline, std::string_view text, const TextStyle& style) override {
        constexpr std::array fonts{"", " font-weight=\"600\"",
                                   " font-family=\"JetBrains Mono, Menlo, Consolas, DejaVu Sans Mono, monospace\""};
        constexpr std::array anchors{"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
        m_out +=
            fmt::format("<text x=\"{:.6g}\" y=\"{:.6g}\" font-size=\"{:.3g}\" fill=\"#{:06x}\"{}{}>{}</text>\n",
                        baseline.x, baseline.y, style.size, style.colour, fonts[static_cast<std::size_t>(style.font)],
                        anchors[static_cast<std::size_t>(style.align)], escaped(text));
    }

private:
    std::string& m_out;
};

} // namespace

std::string toSvg(const Page& page) {
    std::string out = fmt::format("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" "
                                  "viewBox=\"0 0 {0} {1}\" font-family=\"Inter, Helvetica, Arial, sans-serif\" "
                                  "style=\"font-variant-ligatures:none;font-feature-settings:'calt' 0\">\n"
                                  "<title>{2}</title>\n",
                                  page.size().width, page.size().height, escaped(page.title()));
    SvgSurface surface(out);
    page.draw(surface);
    return out + "</svg>\n";
}

} // namespace warplens
