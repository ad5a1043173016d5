#include "core/lang/value.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

template <class T>
const T& require(const Value& value, std::string_view wanted) {
    if (const T* held = std::get_if<T>(&value)) {
        return *held;
    }
    throw InputError(fmt::format("expected {}, found {}", wanted, kindOf(value)));
}

} // namespace

std::string toString(const Value& value) {
    return std::visit([](const auto& held) { return toString(held); }, value);
}

std::string kindOf(const Value& value) {
    if (const auto* tuple = std::get_if<IntTuple>(&value)) {
        return tuple->isLeaf() ? "an integer" : "a tuple";
    }
    return std::holds_alternative<Layout>(value) ? "a layout" : "an MMA atom";
}

const IntTuple& asIntTuple(const Value& value) {
    return require<IntTuple>(value, "an integer or a tuple of integers");
}

Integer asInteger(const Value& value) {
    const auto& tuple = require<IntTuple>(value, "an integer");
    if (!tuple.isLeaf()) {
        throw InputError("expected an integer, found a tuple");
    }
    return tuple.leaf();
}

const Layout& asLayout(const Value& value) {
    return require<Layout>(value, "a layout");
}

const MmaAtom& asMmaAtom(const Value& value) {
    return require<MmaAtom>(value, "an MMA atom");
}

} // namespace warplens
