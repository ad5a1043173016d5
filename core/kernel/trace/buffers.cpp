#include "core/kernel/trace/buffers.hpp"

#include "core/base/text.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <random>

namespace warplens::trace {
namespace {

bool isVector(std::string_view name) {
    return !numberTypeNamed(name) && !name.empty() && name.back() >= '2' && name.back() <= '4' &&
           numberTypeNamed(name.substr(0, name.size() - 1));
}

/// A number, a vector such as `float4`, or the structure that the parameter points at.
ptx::SourceType elementNamed(std::string_view name, const ptx::Field& pointer) {

    const std::optional<ptx::Type> number = numberTypeNamed(isVector(name) ? name.substr(0, name.size() - 1) : name);
    if (!number && pointer.target && pointer.target->spelling == name && !pointer.target->fields.empty()) {
        return *pointer.target;
    }
    if (!number) {
        throw InputError(fmt::format("'{}' is not a type that a buffer can hold", shortened(name, 40)),
                         "use float, double, half, bfloat16, int, uint8_t, float4 or the like");
    }
    ptx::SourceType type{std::string(name)};
    for (int i = 0; i < (isVector(name) ? name.back() - '0' : 1); ++i) {
        type.fields.push_back({type.elementBytes, *number});
        type.elementBytes += number->bits / 8;
    }
    return type;
}

Bits integerOf(std::string_view text, std::string_view given, ptx::Type type) {
    const bool isNegative = text.starts_with('-');
    std::string_view digits = text.substr(isNegative ? 1 : 0);
    const bool isHex = digits.starts_with("0x");
    digits = digits.substr(0, digits.find_last_not_of("ul") + 1).substr(isHex ? 2 : 0);
    Bits magnitude = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude, isHex ? 16 : 10);
    const Bits value = isNegative ? 0 - magnitude : magnitude;
    const bool isNegativeInType = type.isSigned() && value >> 63 != 0;
    if (error != std::errc() || end != digits.data() + digits.size() || type.extended(value) != value ||
        isNegativeInType != (isNegative && magnitude > 0)) {
        throw InputError(fmt::format("'{}' is not a valid {}signed integer of {} bits", shortened(given, 40),
                                     type.isSigned() ? "" : "un", type.bits));
    }
    return value;
}

/// The bytes of `count` elements from `first` on. `valueOf(number, type)` gives each of their numbers.
template <class ValueOf>
std::vector<std::uint8_t> elementsOf(const ptx::SourceType& type, std::int64_t first, std::int64_t count,
                                     const ValueOf& valueOf) {
    std::vector<std::uint8_t> bytes(count * type.elementBytes);
    std::size_t number = first * type.fields.size();
    for (std::int64_t element = 0; element < count; ++element) {
        for (const ptx::Field& field : type.fields) {
            const Bits value = valueOf(number++, field.type);
            putNumber(bytes, element * type.elementBytes + field.offset, field.type, field.isPointer ? 0 : value);
        }
    }
    return bytes;
}

Contents::Generator iotaOf(const ptx::SourceType& type) {
    return [type](std::uint64_t offset, std::span<std::uint8_t> bytes) {
        const auto [first, skipped] = std::div(static_cast<std::int64_t>(offset), type.elementBytes);
        const std::vector<std::uint8_t> elements = elementsOf(
            type, first, (skipped + std::ssize(bytes) - 1) / type.elementBytes + 1,
            [](std::size_t i, ptx::Type own) { return own.isFloat() ? own.fromDouble(static_cast<double>(i)) : i; });
        std::copy_n(elements.begin() + skipped, bytes.size(), bytes.begin());
    };
}

} // namespace

std::optional<ptx::Type> numberTypeNamed(std::string_view name) {
    constexpr auto names = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"f32", "float"},
         {"f64", "double"},
         {"f16", "half,__half,half_t"},
         {"bf16", "bfloat16,nv_bfloat16,__nv_bfloat16,bfloat16_t"},
         {"e4m3", "__nv_fp8_e4m3"},
         {"e5m2", "__nv_fp8_e5m2"},
         {"s8", "char,signed char,int8_t"},
         {"u8", "bool,uchar,unsigned char,uint8_t"},
         {"s16", "short,int16_t"},
         {"u16", "ushort,unsigned short,uint16_t"},
         {"s32", "int,int32_t"},
         {"u32", "unsigned,uint,unsigned int,uint32_t"},
         {"s64", "long,long long,longlong,int64_t,ptrdiff_t"},
         {"u64", "ulong,unsigned long,unsigned long long,ulonglong,uint64_t,size_t"}});
    name.remove_prefix(name.starts_with("std::") ? 5 : 0);
    for (const auto& [own, spellings] : names) {
        if (name == own || std::ranges::count(split(spellings, ","), name) > 0) {
            return ptx::typeNamed(own);
        }
    }
    return std::nullopt;
}

bool isBufferType(std::string_view name) {
    return numberTypeNamed(name) || isVector(name);
}

Bits numberOf(std::string_view given, ptx::Type type) {
    const std::string lower = lowercase(trimmed(given));
    std::string_view text = std::string_view(lower).substr(lower.starts_with('+') ? 1 : 0);
    if (text == "true" || text == "false") {
        return type.fromDouble(text == "true" ? 1 : 0);
    }
    if (!type.isFloat()) {
        return integerOf(text, given, type);
    }
    text.remove_suffix(text.ends_with('f') && !text.ends_with("inf") ? 1 : 0);
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) {
        throw InputError(fmt::format("'{}' is not a number", shortened(given, 40)));
    }
    return type.fromDouble(number);
}

void putNumber(std::vector<std::uint8_t>& bytes, std::int64_t offset, ptx::Type type, Bits value) {
    if (offset >= 0 && offset + type.bits / 8 <= std::ssize(bytes)) {
        std::memcpy(bytes.data() + offset, &value, type.bits / 8);
    }
}

std::shared_ptr<const NpyArray> fileFor(const Array& array, std::string_view name, const DataFiles& files) {
    const auto file = files.find(name);
    if (file == files.end()) {
        throw InputError(fmt::format("'{}' is not the name of a .npy file", shortened(name, 80)));
    }
    if (file->second->numbers() != array.numbers()) {
        throw InputError(fmt::format("'{}' has {} numbers, but {} has {}", shortened(name, 80), file->second->numbers(),
                                     array.name, array.numbers()));
    }
    return file->second;
}

void fill(Array& array, std::string_view rule, const DataFiles& files) {
    const std::vector<std::string_view> listed = split(rule, ", \t\r\n{}[]");
    const auto repeat = [&](std::int64_t period, const auto& valueOf) {
        array.contents = Contents(array.bytes, elementsOf(array.type, 0, std::min(period, array.elements()), valueOf));
    };
    array.knownBytes.reset();
    if (rule.ends_with(".npy")) {
        const NpyArray& data = *fileFor(array, rule, files);
        repeat(array.elements(), [&](std::size_t i, ptx::Type type) {
            const bool isExact = type == data.type || (!type.isFloat() && !data.type.isFloat());
            return isExact ? data.type.extended(data.bitsOf(i)) : type.fromDouble(data.type.toDouble(data.bitsOf(i)));
        });
    } else if (listed.empty()) {
        repeat(7, [&](std::size_t i, ptx::Type type) {
            return array.type.spelling == "bool" ? 1 : type.fromDouble(static_cast<double>(i % 7 + 1));
        });
    } else if (rule == "iota") {
        array.contents = Contents(array.bytes, iotaOf(array.type));
    } else if (rule == "random") {
        std::seed_seq seed(array.name.begin(), array.name.end());
        std::mt19937 random(seed);
        repeat(maxEagerBytes / array.type.elementBytes, [&](std::size_t /*i*/, ptx::Type type) -> Bits {
            return type.isFloat() ? type.fromDouble(static_cast<double>(random() % 256) / 256) : random() % 100;
        });
    } else {
        repeat(std::ssize(listed),
               [&](std::size_t i, ptx::Type type) { return numberOf(listed[i % listed.size()], type); });
    }
}

Array bufferOf(std::string name, std::string_view text, const ptx::Field& pointer, const DataFiles& files) {
    if (const auto file = files.find(text); file != files.end()) {
        // The numbers are converted to the type that the parameter points at, if that is a plain one.
        const bool isPlain = numberTypeNamed(pointer.spelling).value_or(ptx::Type{.bits = 8}).bits > 8;
        return bufferOf(std::move(name),
                        fmt::format("{}[{}]:{}", isPlain ? pointer.spelling : file->second->typeName,
                                    fmt::join(file->second->shape, ","), text),
                        pointer, files);
    }
    const std::size_t open = text.find('[');
    if (open == std::string_view::npos) {
        throw InputError(fmt::format("'{}' was not read", shortened(text, 80)));
    }
    const std::size_t end = std::min(text.find_first_of(":=", open), text.size());
    Array array{std::move(name), Space::Global, elementNamed(trimmed(text.substr(0, open)), pointer)};
    array.bytes = array.type.elementBytes;
    for (const std::string_view word : split(text.substr(open, end - open), "[], ")) {
        const std::int64_t length = parseNumber(word).value_or(0);
        if (length < 1) {
            throw InputError(fmt::format("'{}' is not a length", shortened(word, 40)),
                             "write a buffer like float[8,8]");
        }
        if (length > maxBufferBytes / array.bytes) {
            throw InputError(fmt::format("the buffer is past the limit of {} GiB", maxBufferBytes >> 30),
                             "trace a smaller problem");
        }
        array.bytes *= array.type.shape.emplace_back(length);
    }
    if (array.type.shape.empty() || !trimmed(text.substr(0, end)).ends_with(']')) {
        throw InputError(fmt::format("'{}' is not a buffer", shortened(text, 40)), "write it like float[8,8]");
    }
    fill(array, trimmed(text.substr(std::min(end + 1, text.size()))), files);
    return array;
}

} // namespace warplens::trace
