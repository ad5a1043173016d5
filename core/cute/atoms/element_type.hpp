#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace warplens {

/// The type of a matrix element.
struct ElementType {
    std::string_view name;    ///< The name as PTX spells it, such as `f16` or `s8`.
    std::string_view cppName; ///< The name as CuTe spells it, such as `half_t` or `int8_t`.
    int bits = 0;
    int registerBits = 32;
    std::uint64_t one = 1; ///< The bit pattern of the number 1.

    bool operator==(const ElementType&) const = default;
};

[[nodiscard]] std::span<const ElementType> elementTypes();

/// Finds a type by its PTX name or its CuTe name, in upper or lower case.
[[nodiscard]] std::optional<ElementType> findElementType(std::string_view name);
/// Does the same for a name that is known to be a type's.
[[nodiscard]] ElementType elementNamed(std::string_view name);

/// Finds a type of C++ or CUDA that CuTe has no name of its own for, such as `long long`, `__half` or `float4`.
[[nodiscard]] std::optional<ElementType> findCudaType(std::string_view name);

/// Finds a type of AMD's matrix instructions that NVIDIA's lack, or that lies otherwise in registers.
[[nodiscard]] std::optional<ElementType> findAmdType(std::string_view name);

} // namespace warplens
