#include "core/kernel/checks/taint_rules.hpp"

namespace warplens::trace {
namespace {

using Rule = DataFlow::Rule;

constexpr Bits allIf(Bits any) {
    return any != 0 ? ~Bits{0} : 0;
}

/// A result's bit is tainted if some choice of the tainted bits in its place changes it. So `x & 0` is clean.
Bits ofBitwise(const DataFlow& flow, const ptx::Inputs& values, const ptx::Inputs& tainted) {
    constexpr unsigned operands = 3;
    const Bits result = flow.compute(values);
    Bits changing = 0;
    for (unsigned choice = 1; choice < 1U << operands; ++choice) {
        ptx::Inputs changed = values;
        for (unsigned operand = 0; operand < operands; ++operand) {
            changed[operand] ^= allIf(choice >> operand & 1U) & tainted[operand];
        }
        changing |= flow.compute(changed) ^ result;
    }
    return changing & lowBits(flow.partBits);
}

/// The instruction moves the taints as it moves the bits of its first `operands` sources.
Bits ofMoved(const DataFlow& flow, ptx::Inputs values, const ptx::Inputs& tainted, std::size_t operands) {
    if (std::ranges::any_of(std::span(tainted).subspan(operands), allIf)) {
        return ~Bits{0};
    }
    std::copy_n(tainted.begin(), operands, values.begin());
    return flow.compute(values);
}

Bits ofCopy(const DataFlow& flow, std::size_t target, const ptx::Inputs& tainted) {
    Bits whole = 0;
    for (std::size_t part = 0; part < std::min(flow.sources.size(), tainted.size()); ++part) {
        whole |= (flow.sources.size() > 1 ? tainted[part] & lowBits(flow.partBits) : tainted[part])
                 << part * flow.partBits;
    }
    return flow.targets.size() > 1 ? whole >> target * flow.partBits & lowBits(flow.partBits) : whole;
}

constexpr Bits smearedUp(Bits tainted) {
    return tainted | (0 - tainted);
}

Bits ofProduct(const DataFlow& flow, const ptx::Inputs& values, const ptx::Inputs& tainted) {
    const auto isZero = [&](std::size_t factor) {
        return ((values[factor] | tainted[factor]) & lowBits(flow.partBits)) == 0;
    };
    return smearedUp((isZero(0) || isZero(1) ? 0 : tainted[0] | tainted[1]) | tainted[2]);
}

Bits pairOf(const DataFlow& flow, Bits upper, Bits lower) {
    const Bits half = lowBits(flow.partBits);
    return (allIf(upper) & half) << flow.partBits | (allIf(lower) & half);
}

} // namespace

Bits taintedBitsOf(const DataFlow& flow, std::size_t target, const ptx::Inputs& values, const ptx::Inputs& tainted) {
    const Bits any = tainted[0] | tainted[1] | tainted[2] | tainted[3];
    switch (flow.rule) {
    case Rule::Copies:
        return ofCopy(flow, target, tainted);
    case Rule::Bitwise:
        return ofBitwise(flow, values, tainted);
    case Rule::Carries:
        return smearedUp(any);
    case Rule::Scales:
        return ofProduct(flow, values, tainted);
    case Rule::Shifts:
        return ofMoved(flow, values, tainted, 1);
    case Rule::Permutes:
        return ofMoved(flow, values, tainted, 2);
    case Rule::Selects:
        return allIf(tainted[2]) | tainted[(values[2] & 1) != 0 ? 0 : 1];
    case Rule::Pairwise:
        return pairOf(flow, any >> flow.partBits, any & lowBits(flow.partBits));
    case Rule::PacksPair:
        return pairOf(flow, tainted[0], tainted[1]);
    default:
        return allIf(any);
    }
}

} // namespace warplens::trace
