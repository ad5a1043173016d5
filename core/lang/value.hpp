#pragma once

#include "core/atoms/mma_atom.hpp"
#include "core/layout/layout.hpp"

#include <string>
#include <variant>

namespace warplens {

/// What an expression evaluates to.
using Value = std::variant<IntTuple, Layout, MmaAtom>;

/// The value as `cute::print` writes it.
[[nodiscard]] std::string toString(const Value& value);

/// "a layout", "an MMA atom": for messages.
[[nodiscard]] std::string kindOf(const Value& value);

/// Each of these throws InputError if `value` is something else.
[[nodiscard]] const IntTuple& asIntTuple(const Value& value);
[[nodiscard]] Integer asInteger(const Value& value);
[[nodiscard]] const Layout& asLayout(const Value& value);
[[nodiscard]] const MmaAtom& asMmaAtom(const Value& value);

} // namespace warplens
