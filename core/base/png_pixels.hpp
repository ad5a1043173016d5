#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace warplens {

/// Appends the contents of a PNG's IDAT chunk, for rows of 0x??RRGGBB.
///
/// Each pixel is written as its difference from the one above, and each run of equal differences as one match, in
/// deflate's fixed codes (RFC 1951, section 3.2.6). In a picture of flat colours nearly all is such runs. A general
/// compressor hashes every byte of them, which takes longer than all the drawing.
void appendPngData(std::string& data, std::span<const std::uint32_t> pixels, std::size_t width);

} // namespace warplens
