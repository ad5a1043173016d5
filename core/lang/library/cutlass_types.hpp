#pragma once

#include "core/lang/value/value.hpp"

#include <string_view>

namespace warplens {

/// Returns a member of one of CUTLASS's structs of constants, such as `GemmShape<128,64,32>::kM`. Returns nothing if
/// `type` is no such struct, or has no such member.
[[nodiscard]] std::optional<Value> memberOfCutlassType(const Symbol& type, std::string_view member);

/// Returns the numbers in the `<>` of such a struct.
[[nodiscard]] std::vector<std::int64_t> templateNumbersOf(const Symbol& type);

/// Returns the 128×4 scale factors that lie together in memory, as a layout over the elements that they scale.
[[nodiscard]] Layout scaleFactorAtom(std::int64_t vectorSize);

} // namespace warplens
