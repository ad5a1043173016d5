#pragma once

// Reading and making the plain arguments of the DSL's operations and helpers, whose integers are all static.

#include "core/lang/library/atom_values.hpp"

namespace warplens {

[[nodiscard]] inline bool isColumnMajorAt(const Call& call, std::size_t index) {
    return enumeratorAt(call, index, "LayoutEnum") == "COL_MAJOR";
}

[[nodiscard]] inline Value staticNumber(std::int64_t number) {
    return Integer::fixed(number);
}

[[nodiscard]] inline Value staticNumbers(std::initializer_list<std::int64_t> values) {
    IntTuple::Modes modes;
    for (const std::int64_t value : values) {
        modes.emplace_back(Integer::fixed(value));
    }
    return IntTuple(std::move(modes));
}

[[nodiscard]] inline std::int64_t extentAt(const Call& call, std::size_t index, std::size_t mode) {
    return call.read(index, [&](const Value& shape) { return size(asShape(shape)[mode]).value(); });
}

} // namespace warplens
