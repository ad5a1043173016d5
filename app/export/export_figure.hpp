#pragma once

#include "core/document/document.hpp"
#include "core/figure/output/latex.hpp"

#include <cstdint>
#include <string>

class QImage;

namespace warplens {

enum class Format : std::uint8_t { Png, Svg, Pdf, Latex };
inline constexpr Names<Format, 4> formatNames{"a format", {"png", "svg", "pdf", "tex"}};

/// The format called `name` or, if that is empty, the one that `path` ends in. Throws InputError if there is none.
[[nodiscard]] Format formatFor(const std::string& path, const std::string& name = {});

/// PNG and PDF are drawn with Qt's fonts, and so need a QGuiApplication.
[[nodiscard]] constexpr bool needsFonts(Format format) {
    return format == Format::Png || format == Format::Pdf;
}

[[nodiscard]] constexpr bool canCarrySource(Format format) {
    return format == Format::Png || format == Format::Svg;
}

[[nodiscard]] constexpr Medium mediumOf(Format format) {
    constexpr std::array media{Medium::Pixels, Medium::Vectors, Medium::Vectors, Medium::Latex};
    return media[static_cast<std::size_t>(format)];
}

struct ExportOptions {
    Format format = Format::Png;
    PageOptions page;
    LatexForm latexForm = LatexForm::Standalone;
    std::optional<Document> document; ///< For a PNG or SVG to carry.
};

struct Exported {
    std::string bytes;
    std::string remark; ///< As Page::remark().
};

/// Throws InputError for a picture of more pixels than the limit.
[[nodiscard]] Exported exportFigure(const Figure& figure, const View& view, const ExportOptions& options);

/// The page in pixels.
[[nodiscard]] QImage imageOf(const Page& page, double pixelsPerUnit);

} // namespace warplens
