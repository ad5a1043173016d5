#include "core/base/png.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/large_buffer.hpp"
#include "core/base/png_pixels.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <memory>

namespace warplens {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view signature = "\x89PNG\r\n\x1a\n";

std::span<const std::uint8_t> bytesOf(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

std::string compressed(std::span<const std::uint8_t> bytes) {
    constexpr int level = 6;
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(level), libdeflate_free_compressor);
    if (!compressor) {
        throw std::bad_alloc();
    }
    const LargeBuffer room(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()));
    const std::span<std::uint8_t> out = room.bytes();
    const std::size_t size =
        libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), out.data(), out.size());
    return {reinterpret_cast<const char*>(out.data()), size};
}

[[noreturn]] void refuseDamaged() {
    throw InputError("the source in this picture is damaged");
}

std::string inflated(std::string_view bytes, std::size_t maxBytes) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!decompressor) {
        throw std::bad_alloc();
    }
    const LargeBuffer room(maxBytes);
    std::size_t size = 0;
    const libdeflate_result result = libdeflate_zlib_decompress(decompressor.get(), bytes.data(), bytes.size(),
                                                                room.bytes().data(), maxBytes, &size);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
        throw InputError("the source in this picture is past the limit of " + std::to_string(maxBytes >> 20U) + " MiB");
    }
    if (result != LIBDEFLATE_SUCCESS) {
        refuseDamaged();
    }
    return {reinterpret_cast<const char*>(room.bytes().data()), size};
}

std::string bigEndian(std::uint64_t number) {
    return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U), static_cast<char>(number >> 8U),
            static_cast<char>(number)};
}

/// `write` appends the chunk's data. That of the pixels is a megabyte, which is not worth a copy.
template <std::invocable Write>
void addChunk(std::string& png, std::string_view type, const Write& write) {
    const std::size_t start = png.append(bigEndian(0)).size();
    png.append(type);
    write();
    png.replace(start - 4, 4, bigEndian(png.size() - start - type.size()));
    png += bigEndian(libdeflate_crc32(0, bytesOf(png).data() + start, png.size() - start));
}

void addChunk(std::string& png, std::string_view type, std::string_view data) {
    addChunk(png, type, [&] { png.append(data); });
}

/// Removes a field that a zero byte ends, and returns it.
std::string_view takeField(std::string_view& data) {
    const std::string_view field = data.substr(0, data.find('\0'));
    data.remove_prefix(std::min(data.size(), field.size() + 1));
    return field;
}

/// `data` follows the keyword.
std::string textOfChunk(std::string_view type, std::string_view data, std::size_t maxBytes) {
    if (type == "tEXt") {
        return std::string(data);
    }
    if (data.size() < 2) {
        refuseDamaged();
    }
    if (type == "zTXt") {
        return inflated(data.substr(1), maxBytes);
    }
    const bool isCompressed = data[0] != 0;
    data.remove_prefix(2);
    takeField(data); // The language.
    takeField(data); // The keyword in that language.
    return isCompressed ? inflated(data, maxBytes) : std::string(data);
}

} // namespace

std::string encodePng(const PngContents& contents) {
    const auto width = static_cast<std::size_t>(contents.width);
    std::string png(signature);
    addChunk(png, "IHDR", (bigEndian(width) + bigEndian(contents.pixels.size() / width)).append("\x08\x02\0\0\0"sv));
    if (contents.dotsPerInch > 0) {
        const std::string perMetre = bigEndian(std::lround(contents.dotsPerInch / 0.0254));
        addChunk(png, "pHYs", perMetre + perMetre + '\1');
    }
    if (!contents.text.empty()) {
        addChunk(png, "iTXt", std::string(contents.keyword).append("\0\1\0\0\0"sv) + deflated(bytesOf(contents.text)));
    }
    png.reserve(png.size() + contents.pixels.size()); // Pages that stay unused cost nothing.
    addChunk(png, "IDAT", [&] { appendPngData(png, contents.pixels, width); });
    addChunk(png, "IEND", ""sv);
    return png;
}

bool isPng(std::string_view bytes) {
    return bytes.starts_with(signature);
}

std::optional<std::string> textInPng(std::string_view bytes, std::string_view keyword, std::size_t maxBytes) {
    constexpr std::size_t framing = 12; // Length, type and checksum.
    for (bytes.remove_prefix(signature.size()); bytes.size() >= framing;) {
        std::size_t length = 0;
        for (const std::uint8_t byte : bytesOf(bytes).first(4)) {
            length = length << 8U | byte;
        }
        const std::string_view type = bytes.substr(4, 4);
        std::string_view data = bytes.substr(8, length);
        if ((type == "tEXt" || type == "zTXt" || type == "iTXt") && takeField(data) == keyword) {
            return textOfChunk(type, data, maxBytes);
        }
        bytes.remove_prefix(std::min(bytes.size(), length + framing));
    }
    return std::nullopt;
}

std::string deflated(std::span<const std::uint8_t> bytes) {
    return compressed(bytes);
}

} // namespace warplens
