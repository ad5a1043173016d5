#pragma once

#include "core/base/names.hpp"

#include <cstdint>

namespace warplens {

/// Decides the grammar, and what a bare integer is: dynamic in C++, static in Python, and in printed notation static
/// unless the text marks its static integers with `_`.
enum class Dialect : std::uint8_t { Cpp, Python, Printed, Ttgir };
inline constexpr Names<Dialect, 4> dialectNames{"a dialect", {"cpp", "python", "printed", "ttgir"}};

/// The language of the code in a text. Printed forms may stand among C++ or Python.
enum class Language : std::uint8_t { Cpp, Python, Ttgir };

} // namespace warplens
