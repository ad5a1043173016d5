#pragma once

#include "core/hardware/architecture.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace warplens {

struct PredefinedMacro {
    bool isDefined = false;
    std::int64_t value = 0;
};

/// Returns how the device pass of nvcc 13.0 on Linux and CuTe's configuration headers define a macro. Returns nothing
/// for a name that is not known to be theirs.
[[nodiscard]] std::optional<PredefinedMacro> predefinedMacro(std::string_view name, const Architecture& architecture);

} // namespace warplens
