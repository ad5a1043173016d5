#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace warplens {

/// The type of a matrix element.
struct ElementType {
    std::string_view name;    ///< As PTX spells it: `f16`, `s8`.
    std::string_view cppName; ///< As CuTe spells it: `half_t`, `int8_t`.
    int bits = 0;
    int registerBits = 32;
    std::uint64_t one = 1; ///< The bit pattern of the number 1.

    bool operator==(const ElementType&) const = default;
};

[[nodiscard]] std::span<const ElementType> elementTypes();

/// Takes either spelling, in any case.
[[nodiscard]] std::optional<ElementType> findElementType(std::string_view name);

/// The element types of C++ and CUDA that CuTe has no name of its own for, such as `long long`, `__half` and `float4`.
[[nodiscard]] std::optional<ElementType> findCudaType(std::string_view name);

} // namespace warplens
