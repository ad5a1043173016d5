#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warplens {

struct PngContents {
    std::int64_t width = 0;
    std::span<const std::uint32_t> pixels; ///< Row by row, as 0x??RRGGBB.
    double dotsPerInch = 0;                ///< Left out if 0.
    std::string_view keyword;
    std::string_view text; ///< UTF-8, stored under the keyword unless empty.
};

/// Tuned for flat colours, on which a general encoder's search through filters takes longer than all the drawing.
[[nodiscard]] std::string encodePng(const PngContents& contents);

[[nodiscard]] bool isPng(std::string_view bytes);

/// The text stored under `keyword`, in any of PNG's three ways. Throws InputError if it is damaged or too long.
[[nodiscard]] std::optional<std::string> textInPng(std::string_view bytes, std::string_view keyword,
                                                   std::size_t maxBytes);

/// Compresses bytes in zlib's format, which PNG and PDF share.
[[nodiscard]] std::string deflated(std::span<const std::uint8_t> bytes);

} // namespace warplens
