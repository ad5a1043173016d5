#pragma once

#include "core/cute/atoms/mma_atom.hpp"
#include "core/hardware/hardware.hpp"
#include "gpu/probes/probe.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace warplens {

/// Slot `a` of A times slot `b` of B lands in slot `d` of D. A slot is `lane * valuesPerLane + value`.
struct ProductTerm {
    std::int32_t a = 0;
    std::int32_t b = 0;
    std::int32_t d = 0;

    bool operator==(const ProductTerm&) const = default;
};

/// The lines of the product that each slot of one operand lies on, along the operand's row and column axis.
struct SlotLines {
    std::vector<std::int32_t> row;
    std::vector<std::int32_t> col;

    bool operator==(const SlotLines&) const = default;
};

/// All that the meetings say, in less room: which slots share an m, an n or a k. The instruction gives those lines
/// no names, so they are numbered in order of appearance.
using Wiring = PerOperand<SlotLines>;

/// Throws GpuError unless `meetings`, which are distinct, are exactly those of one or more whole matrix products.
[[nodiscard]] Wiring wiringOf(std::span<const ProductTerm> terms, const PerOperand<std::int32_t>& slots);

/// As the tables "A m", "A k", "B n", "B k", "C m" and "C n", and back.
[[nodiscard]] Measurement measurementOf(const Wiring& wiring);
[[nodiscard]] Wiring wiringIn(const Measurement& measurement);

} // namespace warplens
