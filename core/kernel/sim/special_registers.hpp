#pragma once

#include "core/kernel/sim/operation.hpp"

namespace warplens::trace {

/// A read-only register such as `%tid.x` (PTX ISA, "Special Registers").
struct SpecialRegister {
    /// Reads the register in one lane. It is null if the register is not supported.
    Bits (*read)(const Execution& execution, int lane, std::size_t axis) = nullptr;
    bool isUniform = true;      ///< True if all lanes of a warp read the same value.
    std::uint32_t firstRow = 0; ///< If this is not 0, the RegisterFile has the register in that row plus `axis`.
    std::size_t axis = 0;
};

[[nodiscard]] SpecialRegister specialRegisterNamed(std::string_view name);

} // namespace warplens::trace
