#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warplens::trace {

/// An integer expression with numbers in place of its names.
struct FilledIndex {
    std::string text; ///< Such as "(4 + 1) * 8 + 2".
    std::int64_t value = 0;
    std::vector<std::string> names;    ///< The names that were filled in.
    std::vector<std::int64_t> factors; ///< The factors of the products that it is a sum of, such as 5 and 8.
};

/// Gives the value of a name such as `row` or `threadIdx.x`, or nothing if that is not known.
using NameValues = std::function<std::optional<std::int64_t>(const std::string& name)>;

/// Fills in a C++ expression. It gives nothing if a name has no value, or for anything but arithmetic, casts, `min` and
/// `max`. It computes with 64 bits and ignores casts, so the caller must check the value.
[[nodiscard]] std::optional<FilledIndex> filledIn(std::string_view expression, const NameValues& valueOf);

} // namespace warplens::trace
