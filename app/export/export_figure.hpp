#pragma once

#include "core/figure/figure.hpp"

#include <cstdint>
#include <string>

namespace warplens {

enum class Format : std::uint8_t { Png, Svg, Pdf, Latex };

inline constexpr double defaultPngScale = 2;

/// The format called `name` ("png", "svg", "pdf" or "tex") or, if that is empty, the one that `path` ends in.
/// Throws InputError if there is none.
[[nodiscard]] Format formatFor(const std::string& path, const std::string& name = {});

/// PNG and PDF are drawn with Qt's fonts, and so need a QGuiApplication.
[[nodiscard]] constexpr bool needsFonts(Format format) {
    return format == Format::Png || format == Format::Pdf;
}

/// The bytes of the file.
[[nodiscard]] std::string exportFigure(const Figure& figure, const View& view, Format format,
                                       double pngScale = defaultPngScale);

} // namespace warplens
