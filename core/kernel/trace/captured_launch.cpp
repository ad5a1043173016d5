#include "core/kernel/trace/captured_launch.hpp"

#include "core/kernel/trace/buffers.hpp"
#include "core/kernel/trace/tensor_map_bytes.hpp"

#include <fmt/core.h>

#include <cstring>

namespace warplens::trace {
namespace {

/// Gives an array a type, if its size is a whole number of such elements.
void retype(Array& array, ptx::SourceType type, std::vector<std::int64_t> innerShape = {}) {
    std::int64_t rowBytes = type.elementBytes;
    std::ranges::for_each(innerShape, [&](std::int64_t length) { rowBytes *= length; });
    if (rowBytes > 0 && array.bytes % rowBytes == 0 && !type.fields.empty()) {
        array.type = std::move(type);
        array.type.shape = std::move(innerShape);
        array.type.shape.insert(array.type.shape.begin(), array.bytes / rowBytes);
    }
}

ptx::SourceType typeOfNumbers(std::string_view spelling, ptx::Type number) {
    return {std::string(spelling), {}, number.bits / 8, {{0, number}}};
}

void describeByMap(Array& array, const TensorMap& map) {
    const ptx::Type number = ptx::typeNamed(map.type.name).value_or(ptx::Type{.bits = map.type.bits});
    const bool hasRows = !map.strideBytes.empty() && map.strideBytes.front() > 0;
    retype(array, typeOfNumbers(map.type.cppName, number));
    retype(array, typeOfNumbers(map.type.cppName, number),
           hasRows ? std::vector{map.strideBytes.front() / map.elementBytes()} : std::vector<std::int64_t>());
}

void describeByField(Array& array, const ptx::Field& pointer) {
    array.pointee = pointer.target;
    if (const std::optional<ptx::Type> number = numberTypeNamed(pointer.spelling)) {
        retype(array, typeOfNumbers(pointer.spelling, *number));
    } else if (pointer.target) {
        retype(array, *pointer.target);
    }
}

/// Names and describes the arrays that one parameter points at, apart from those that have a name already.
void describeByParameter(std::span<Array> arrays, std::span<const std::uint8_t> bytes,
                         const ptx::SourceName& parameter) {
    for (std::size_t at = 0; at + sizeof(Bits) <= bytes.size(); at += sizeof(Bits)) {
        Bits address = 0;
        std::memcpy(&address, &bytes[at], sizeof address);
        const std::optional<std::size_t> slot = allocationAt(address, arrays);
        if (!slot || !arrays[*slot].name.empty()) {
            continue;
        }
        Array& array = arrays[*slot];
        const auto field = std::ranges::find(parameter.type.fields, static_cast<std::int64_t>(at), &ptx::Field::offset);
        const bool isDescribed = field != parameter.type.fields.end();
        array.name = parameter.name + (isDescribed && !field->path.empty() ? '.' + field->path : "");
        if (std::ranges::count(arrays, array.name, &Array::name) > 1) {
            array.name += fmt::format("+{}", at);
        }
        TensorMapBytes encoded{};
        std::copy_n(&bytes[at], std::min(encoded.size(), bytes.size() - at), encoded.begin());
        if (const std::optional<BoundTensorMap> bound = tensorMapIn(encoded)) {
            array.name = parameter.name + (at > 0 ? fmt::format("+{}", at) : "");
            describeByMap(array, bound->map);
        } else if (isDescribed) {
            describeByField(array, *field);
        }
    }
}

} // namespace

std::optional<std::size_t> allocationAt(Bits address, std::span<const Array> arrays) {
    const Bits slot = addresses::slotOf(address) - addresses::firstArraySlot;
    const bool isInside = slot < arrays.size() && arrays[slot].space != Space::Shared && arrays[slot].bytes > 0 &&
                          std::cmp_less_equal(address - addressOfAllocation(slot), arrays[slot].bytes);
    return isInside ? std::optional<std::size_t>(slot) : std::nullopt;
}

std::vector<Array> arraysOf(const CapturedLaunch& launch, std::span<const ptx::SourceName> parameters) {
    std::vector<Array> arrays;
    for (const auto& [contents, symbol] : launch.memory) {
        Array& array = arrays.emplace_back(Array{.bytes = contents.size(),
                                                 .contents = contents,
                                                 .symbol = symbol,
                                                 .isInternal = contents.isEmpty(),
                                                 .bufferNumber = arrays.size()});
        retype(array, typeOfNumbers("byte", {.bits = 8}));
        retype(array, typeOfNumbers(untypedWord, {.bits = 32}));
    }
    for (std::size_t i = 0; i < std::min(parameters.size(), launch.parameters.size()); ++i) {
        describeByParameter(arrays, launch.parameters[i], parameters[i]);
    }
    for (Array& array : arrays) {
        if (array.name.empty()) {
            array.name = array.isInternal ? "freed memory" : fmt::format("allocation{}", array.bufferNumber);
        }
        array.buffer = array.name;
    }
    return arrays;
}

bool isPartOfAddress(const Array& array, std::int64_t offset, std::span<const Array> arrays) {
    constexpr std::int64_t mapAlignment = 64;
    TensorMapBytes encoded{};
    const std::int64_t aligned = offset / mapAlignment * mapAlignment;
    for (const std::int64_t start : {aligned - mapAlignment, aligned}) {
        if (start >= 0 && start + std::ssize(encoded) <= array.bytes) {
            array.contents.read(start, encoded);
            if (tensorMapIn(encoded)) {
                return true;
            }
        }
    }
    const std::int64_t word = offset / 8 * 8;
    return array.type.spelling == untypedWord && word + 8 <= array.bytes &&
           allocationAt(array.contents.numberAt(word, 8), arrays);
}

} // namespace warplens::trace
