#include "core/base/png.hpp"

#include "core/base/diagnostic.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

namespace warplens {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view signature = "\x89PNG\r\n\x1a\n";
constexpr std::size_t bufferBytes = 1U << 14U;

std::span<const std::uint8_t> bytesOf(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

class Deflater {
public:
    Deflater(int level, int strategy) {
        if (deflateInit2(&m_stream, level, Z_DEFLATED, MAX_WBITS, 8, strategy) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    Deflater(const Deflater&) = delete;
    Deflater& operator=(const Deflater&) = delete;
    ~Deflater() { deflateEnd(&m_stream); }

    void add(std::span<const std::uint8_t> bytes, int flush = Z_NO_FLUSH) {
        m_stream.next_in = bytes.data();
        m_stream.avail_in = static_cast<uInt>(bytes.size());
        do {
            m_stream.next_out = reinterpret_cast<Bytef*>(m_buffer.data());
            m_stream.avail_out = bufferBytes;
            deflate(&m_stream, flush);
            m_out.append(m_buffer.data(), bufferBytes - m_stream.avail_out);
        } while (m_stream.avail_out == 0);
    }

    [[nodiscard]] std::string finish() {
        add({}, Z_FINISH);
        return std::move(m_out);
    }

private:
    z_stream m_stream{};
    std::array<char, bufferBytes> m_buffer{};
    std::string m_out;
};

[[noreturn]] void refuseDamaged() {
    throw InputError("the source in this picture is damaged");
}

std::string inflated(std::string_view bytes, std::size_t maxBytes) {
    z_stream stream{.next_in = bytesOf(bytes).data(), .avail_in = static_cast<uInt>(bytes.size())};
    if (inflateInit(&stream) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> guard(&stream, inflateEnd);
    std::string out;
    std::array<char, bufferBytes> buffer{};
    for (int status = Z_OK; status != Z_STREAM_END;) {
        stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream.avail_out = bufferBytes;
        status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) {
            refuseDamaged();
        }
        out.append(buffer.data(), bufferBytes - stream.avail_out);
        if (out.size() > maxBytes) {
            throw InputError("the source in this picture is past the limit of " + std::to_string(maxBytes >> 20U) +
                             " MiB");
        }
    }
    return out;
}

std::string bigEndian(std::uint64_t number) {
    return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U), static_cast<char>(number >> 8U),
            static_cast<char>(number)};
}

void addChunk(std::string& png, std::string_view type, std::string_view data) {
    png += bigEndian(data.size());
    const std::size_t start = png.size();
    png.append(type).append(data);
    png += bigEndian(crc32_z(0, bytesOf(png).data() + start, png.size() - start));
}

/// Each byte as its difference from the one above, which leaves mostly runs of zeros.
std::string imageData(std::span<const std::uint32_t> pixels, std::size_t width) {
    constexpr std::uint8_t upFilter = 2;
    Deflater deflater(1, Z_RLE);
    const std::vector<std::uint32_t> black(width);
    std::span<const std::uint32_t> above = black;
    std::vector<std::uint8_t> line(1 + 3 * width);
    for (; !pixels.empty(); pixels = pixels.subspan(width)) {
        std::ranges::fill(line, 0);
        line[0] = upFilter;
        const bool isRepeated = std::ranges::equal(above, pixels.first(width));
        for (std::size_t x = 0; x < width && !isRepeated; ++x) {
            if (const std::uint32_t pixel = pixels[x]; pixel != above[x]) {
                line[3 * x + 1] = static_cast<std::uint8_t>((pixel >> 16U) - (above[x] >> 16U));
                line[3 * x + 2] = static_cast<std::uint8_t>((pixel >> 8U) - (above[x] >> 8U));
                line[3 * x + 3] = static_cast<std::uint8_t>(pixel - above[x]);
            }
        }
        deflater.add(line);
        above = pixels.first(width);
    }
    return deflater.finish();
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
    addChunk(png, "IDAT", imageData(contents.pixels, width));
    addChunk(png, "IEND", {});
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
    Deflater deflater(Z_DEFAULT_COMPRESSION, Z_DEFAULT_STRATEGY);
    deflater.add(bytes);
    return deflater.finish();
}

} // namespace warplens
