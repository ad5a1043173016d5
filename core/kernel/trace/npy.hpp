#pragma once

// NumPy's file of one array (NumPy Enhancement Proposal 1).

#include "core/kernel/trace/trace.hpp"

namespace warplens::trace {

/// The limit on the size of such a file.
inline constexpr std::int64_t maxNpyBytes = std::int64_t{2} << 30;

struct NpyArray {
    ptx::Type type;
    std::string_view typeName; ///< As in C++.
    std::vector<std::int64_t> shape;
    std::vector<std::uint8_t> bytes; ///< Row-major and little-endian, however the file had them.

    [[nodiscard]] std::size_t numbers() const { return bytes.size() / (type.bits / 8); }
    [[nodiscard]] Bits bitsOf(std::size_t number) const;
};

/// Throws InputError unless the file holds plain numbers.
[[nodiscard]] NpyArray parseNpy(std::string_view file);

/// A vector's members become a last axis. A type that NumPy lacks, such as bfloat16, is saved as float. Throws
/// InputError for a structure of mixed types, and if a value is unknown.
[[nodiscard]] std::string npyOf(const Array& array);

} // namespace warplens::trace
