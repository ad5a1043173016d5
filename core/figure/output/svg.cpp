#include "core/figure/output/svg.hpp"

#include "core/base/png.hpp"
#include "core/base/text.hpp"
#include "core/figure/output/vector_surface.hpp"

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

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::string_view three = bytes.substr(at, 3);
        std::uint32_t group = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            group = group << 8U | (i < three.size() ? static_cast<unsigned char>(three[i]) : 0U);
        }
        for (std::size_t i = 0; i < 4; ++i) {
            text += i <= three.size() ? digits[group >> (18 - 6 * i) & 63U] : '=';
        }
    }
    return text;
}

class SvgSurface final : public VectorSurface {
public:
    SvgSurface(std::string& out, const Page& page) : VectorSurface(page.maxRectsOfARaster()), m_out(out) {}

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
    void drawImage(const Raster& raster) override {
        m_out += fmt::format(
            "<image x=\"{:.6g}\" y=\"{:.6g}\" width=\"{:.6g}\" height=\"{:.6g}\" preserveAspectRatio=\"none\" "
            "image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" "
            "href=\"data:image/png;base64,{}\"/>\n",
            raster.area.x, raster.area.y, raster.area.width, raster.area.height,
            base64(encodePng({raster.width, raster.pixels()})));
    }

    std::string& m_out;
};

} // namespace

std::string toSvg(const Page& page, std::string_view metadata) {
    std::string out =
        fmt::format("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{3:.6g}\" height=\"{4:.6g}\" "
                    "viewBox=\"0 0 {0} {1}\" font-family=\"Inter, Helvetica, Arial, sans-serif\" "
                    "style=\"font-variant-ligatures:none;font-feature-settings:'calt' 0\">\n"
                    "<title>{2}</title>\n",
                    page.size().width, page.size().height, escaped(page.title()),
                    page.size().width * page.svgPixelsPerUnit(), page.size().height * page.svgPixelsPerUnit());
    out += metadata.empty() ? "" : fmt::format("<metadata>{}</metadata>\n", metadata);
    SvgSurface surface(out, page);
    page.draw(surface);
    return out + "</svg>\n";
}

} // namespace warplens
