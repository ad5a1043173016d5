#pragma once

#include "core/cute/algebra/tensor.hpp"
#include "core/cute/algebra/tiling.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace warplens {

/// The composition, divide or product that gave a layout.
struct Derivation {
    enum class Kind : std::uint8_t { Composition, Divide, Product };

    Kind kind;
    std::string function;
    Tensor first; ///< A layout stands here as a tensor at null.
    Tiler second;
    Grouping grouping = Grouping::Logical;
};

/// An input of a derivation, and which of its elements stands behind each element of the result.
struct DerivationInput {
    std::string name;
    Tensor tensor;
    Layout indexOf; ///< From an index of the result to an index of this input.
};

/// A, then B, or one B for each mode of a tiler.
[[nodiscard]] std::vector<DerivationInput> inputsOf(const Derivation& derivation);

} // namespace warplens
