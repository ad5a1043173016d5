#include "core/kernel/trace/npy.hpp"

#include "core/base/text.hpp"

#include <fmt/ranges.h>

#include <cstring>

namespace warplens::trace {
namespace {

constexpr std::string_view npyMagic = "\x93NUMPY";

struct Dtype {
    std::string_view code;
    std::string_view inPtx;
    std::string_view inCpp;
};

// NumPy itself has no bfloat16. The packages that add it save it as two opaque bytes.
constexpr auto dtypes = std::to_array<Dtype>({{"f2", "f16", "half"},
                                              {"f4", "f32", "float"},
                                              {"f8", "f64", "double"},
                                              {"i1", "s8", "int8_t"},
                                              {"i2", "s16", "short"},
                                              {"i4", "s32", "int"},
                                              {"i8", "s64", "int64_t"},
                                              {"u1", "u8", "uint8_t"},
                                              {"u2", "u16", "uint16_t"},
                                              {"u4", "u32", "unsigned"},
                                              {"u8", "u64", "uint64_t"},
                                              {"b1", "u8", "bool"},
                                              {"V2", "bf16", "bfloat16"}});

/// What follows a key in the header, which is a Python dictionary.
std::string_view afterKey(std::string_view header, std::string_view key) {
    const std::size_t colon = header.find(':', std::min(header.find(key), header.size()));
    if (colon == std::string_view::npos) {
        throw InputError(fmt::format("its header has no {}", key));
    }
    return trimmed(header.substr(colon + 1));
}

std::vector<std::int64_t> shapeIn(std::string_view header) {
    const std::string_view text = afterKey(header, "shape");
    std::vector<std::int64_t> shape;
    std::int64_t count = 1;
    for (const std::string_view word : split(text.substr(0, text.find(')')), "(,L ")) {
        const std::int64_t length = shape.emplace_back(parseNumber(word).value_or(0));
        if (length < 1 || length > maxNpyBytes / count) {
            throw InputError(length < 1 ? "it has no elements" : "its shape is past the limit of 2 GiB");
        }
        count *= length;
    }
    return shape.empty() ? std::vector<std::int64_t>{1} : shape;
}

std::vector<std::uint8_t> rowMajorOf(std::string_view data, std::span<const std::int64_t> shape, std::size_t size) {
    std::vector<std::uint8_t> bytes(data.size());
    for (std::size_t from = 0; from < data.size() / size; ++from) {
        std::size_t to = 0;
        for (std::size_t rest = from; const std::size_t length : shape) {
            to = to * length + rest % length;
            rest /= length;
        }
        std::memcpy(&bytes[to * size], &data[from * size], size);
    }
    return bytes;
}

} // namespace

Bits NpyArray::bitsOf(std::size_t number) const {
    Bits value = 0;
    std::memcpy(&value, &bytes[number * (type.bits / 8)], type.bits / 8);
    return value;
}

NpyArray parseNpy(std::string_view file) {
    constexpr std::size_t lengthAt = 8;
    if (!file.starts_with(npyMagic) || file.size() < lengthAt + 4) {
        throw InputError("it is not a .npy file", "write it with numpy.save");
    }
    const std::size_t lengthBytes = file[npyMagic.size()] == 1 ? 2 : 4;
    std::size_t length = 0;
    std::memcpy(&length, &file[lengthAt], lengthBytes);
    const std::string_view header = file.substr(lengthAt + lengthBytes, length);
    std::string_view data = file.substr(lengthAt + lengthBytes + header.size());

    const std::string_view described = afterKey(header, "descr");
    const std::string_view quoted = described.substr(0, described.find_first_of("'\"", 1));
    const std::string_view code = quoted.substr(std::min<std::size_t>(2, quoted.size()));
    const auto* const dtype = std::ranges::find(dtypes, code, &Dtype::code);
    if (dtype == dtypes.end()) {
        throw InputError(
            fmt::format("its type {} is not a plain number", shortened(described.substr(0, described.find(',')), 30)));
    }
    NpyArray array{ptx::typeNamed(dtype->inPtx).value_or(ptx::Type()), dtype->inCpp, shapeIn(header)};
    const std::size_t size = array.type.bits / 8;
    std::size_t bytes = size;
    std::ranges::for_each(array.shape, [&](std::int64_t side) { bytes *= side; });
    if (data.size() < bytes) {
        throw InputError(fmt::format("it is cut short, with {} of its {} bytes of data", data.size(), bytes));
    }
    data = data.substr(0, bytes);
    array.bytes = afterKey(header, "fortran_order").starts_with("True")
                      ? rowMajorOf(data, array.shape, size)
                      : std::vector<std::uint8_t>(data.begin(), data.end());
    for (std::size_t at = 0; described[1] == '>' && at < bytes; at += size) {
        std::ranges::reverse(std::span(array.bytes).subspan(at, size));
    }
    return array;
}

std::string npyOf(const Array& array) {
    const std::vector<ptx::Field>& fields = array.type.fields;
    if (fields.empty() || std::ranges::count(fields, fields.front().type, &ptx::Field::type) != std::ssize(fields)) {
        throw InputError(fmt::format("{} cannot be saved, since its members differ in type", array.name));
    }
    if (array.bytes > maxNpyBytes) {
        throw InputError(fmt::format("{} cannot be saved, since it is past the limit of 2 GiB", array.name));
    }
    const ptx::Type own = fields.front().type;
    const auto* const dtype = std::ranges::find_if(
        dtypes, [&](const Dtype& one) { return one.code != "V2" && ptx::typeNamed(one.inPtx) == own; });
    const bool isWidened = dtype == dtypes.end();
    std::vector<std::int64_t> shape = array.type.shape;
    if (fields.size() > 1) {
        shape.push_back(std::ssize(fields));
    }
    std::string header =
        fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", isWidened ? "f4" : dtype->code,
                    fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    // The data starts on a multiple of 64 bytes, ten of which come before the header.
    header.resize((header.size() + 10) / 64 * 64 + 53, ' ');
    header += '\n';
    std::string file = std::string(npyMagic) + '\1' + '\0' + static_cast<char>(header.size() % 256) +
                       static_cast<char>(header.size() / 256) + header;
    for (std::size_t number = 0; number < array.numbers(); ++number) {
        if (!array.isKnown(number)) {
            throw InputError(
                fmt::format("{} cannot be saved, since blocks that were not traced may write it", array.name),
                "trace all blocks");
        }
        const Bits bits = isWidened ? ptx::f32.fromDouble(own.toDouble(array.bitsOf(number))) : array.bitsOf(number);
        file.append(reinterpret_cast<const char*>(&bits), isWidened ? 4 : own.bits / 8);
    }
    return file;
}

} // namespace warplens::trace
