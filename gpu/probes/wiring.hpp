#pragma once

#include "core/cute/atoms/mma_atom.hpp"
#include "core/hardware/hardware.hpp"
#include "gpu/probes/probe.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace warplens {

/// One term of a matrix product: slot `a` of A times slot `b` of B is added to slot `d` of D. A slot is one value of
/// one lane, numbered `lane * valuesPerLane + value`.
struct ProductTerm {
    std::int32_t a = 0;
    std::int32_t b = 0;
    std::int32_t d = 0;

    bool operator==(const ProductTerm&) const = default;
};

/// For each slot of one operand, the row and the column of that operand in which it lies. Both are called lines.
struct SlotLines {
    std::vector<std::int32_t> row;
    std::vector<std::int32_t> col;

    bool operator==(const SlotLines&) const = default;
};

/// Says which slots share an m, an n or a k. That is all that the terms of a product tell, in less space. The
/// instruction gives those lines no names, so they are numbered in the order in which they appear.
using Wiring = PerOperand<SlotLines>;

/// Groups the slots into lines. Throws GpuError unless `terms`, which must be distinct, are exactly those of one or
/// more whole matrix products.
[[nodiscard]] Wiring wiringOf(std::span<const ProductTerm> terms, const PerOperand<std::int32_t>& slots);

/// These two convert between a Wiring and the tables "A m", "A k", "B n", "B k", "C m" and "C n".
[[nodiscard]] Measurement measurementOf(const Wiring& wiring);
[[nodiscard]] Wiring wiringIn(const Measurement& measurement);

} // namespace warplens
