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
    Tensor first; ///< The first operand. A plain layout is held as a tensor with a null pointer.
    Tiler second;
    Grouping grouping = Grouping::Logical;
};

/// An input of a derivation, with the element of it that each element of the result comes from.
struct DerivationInput {
    std::string name;
    Tensor tensor;
    Layout indexOf; ///< Maps an index of the result to an index of this input.
};

/// Returns the input A followed by the input B, or by one B for each mode of a tiler.
[[nodiscard]] std::vector<DerivationInput> inputsOf(const Derivation& derivation);

/// Maps an index of the result of a divide or a product to the number of its tile.
[[nodiscard]] Layout tileIndexOf(const Derivation& derivation);

} // namespace warplens
