#include "gpu/probes/mma_probe.hpp"

#include "gpu/probes/elements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace warplens {
namespace {

double fromHalf(std::uint64_t bits) {
    const auto exponent = static_cast<int>(bits >> 10U & 0x1FU);
    const auto fraction = static_cast<double>(bits & 0x3FFU);
    const double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

/// Reads accumulators out of the probe's output.
class Accumulators {
public:
    Accumulators(const Bytes& bytes, const ElementType& type)
        : m_bytes(bytes), m_bytesEach(type.bits / 8), m_isInteger(type.one == 1) {}

    [[nodiscard]] std::uint64_t bits(std::size_t index) const {
        std::uint64_t pattern = 0;
        std::memcpy(&pattern, &m_bytes[index * m_bytesEach], m_bytesEach);
        return pattern;
    }

    [[nodiscard]] double value(std::size_t index) const {
        const std::uint64_t pattern = bits(index);
        if (m_bytesEach == 4) {
            const auto word = static_cast<std::uint32_t>(pattern);
            return m_isInteger ? static_cast<double>(std::bit_cast<std::int32_t>(word)) : std::bit_cast<float>(word);
        }
        return m_bytesEach == 2 ? fromHalf(pattern) : std::bit_cast<double>(pattern);
    }

private:
    const Bytes& m_bytes;
    std::size_t m_bytesEach;
    bool m_isInteger;
};

} // namespace

PerOperand<std::int32_t> MmaProbe::slots() const {
    PerOperand<std::int32_t> counts{};
    for (const Operand operand : mmaOperands) {
        counts[operand] = static_cast<std::int32_t>(m_operation.values(operand) * warpSize);
    }
    return counts;
}

std::size_t MmaProbe::fragmentBytes(Operand operand) const {
    return static_cast<std::size_t>(slots()[operand]) * m_operation.type(operand).bits / 8;
}

std::int32_t MmaProbe::patternsOfB() const {
    return 1 + static_cast<std::int32_t>(std::bit_width(static_cast<std::uint32_t>(slots()[Operand::B] - 1)));
}

std::string MmaProbe::ptx() const {
    Kernel kernel;
    const Word lane = kernel.variable("%tid.x");
    const Word patternOfA = kernel.variable("%ctaid.x");
    const Word patternOfB = kernel.variable("%ctaid.y");
    const auto nextFragment = [&](Operand operand, const Word& slot) {
        const Pointer buffer = kernel.nextBuffer();
        return buffer + slot * m_operation.storedBytes(operand);
    };
    const Pointer a = nextFragment(Operand::A, patternOfA * warpSize + lane);
    const Pointer b = nextFragment(Operand::B, patternOfB * warpSize + lane);
    const Pointer c = nextFragment(Operand::C, lane);
    const Pointer d = nextFragment(Operand::C, (patternOfA * patternsOfB() + patternOfB) * warpSize + lane);
    copyBytes(c, d, m_operation.storedBytes(Operand::C));
    m_operation.issue({{a, b, d}}, 0);
    return kernel.finish(target(), warpSize);
}

/// A different number in every slot of C. Each is exact in f16, and so survives any internal rounding.
Bytes MmaProbe::distinctAccumulators() const {
    const ElementType& type = m_operation.type(Operand::C);
    const unsigned fractionBits = type.bits == 64 ? 52 : 23;
    const unsigned shift = type.one == 1 || type.bits == 16 ? 0 : fractionBits - 10;
    Bytes bytes(fragmentBytes(Operand::C));
    for (std::int32_t slot = 0; slot < slots()[Operand::C]; ++slot) {
        putElement(bytes, slot, type.bits, type.one + (static_cast<std::uint64_t>(slot) << shift));
    }
    return bytes;
}

Job MmaProbe::job() const {
    const auto slotsOfA = static_cast<std::uint32_t>(slots()[Operand::A]);
    const auto slotsOfB = static_cast<std::uint32_t>(slots()[Operand::B]);
    const auto patterns = static_cast<std::uint32_t>(patternsOfB());
    const ElementType& typeA = m_operation.type(Operand::A);
    const ElementType& typeB = m_operation.type(Operand::B);

    Bytes a((slotsOfA + 1) * fragmentBytes(Operand::A));
    for (std::size_t slot = 0; slot < slotsOfA; ++slot) {
        putElement(a, static_cast<std::int64_t>((slot + 1) * slotsOfA + slot), typeA.bits, typeA.one);
    }
    Bytes b(patterns * fragmentBytes(Operand::B));
    for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
        for (std::size_t slot = 0; slot < slotsOfB; ++slot) {
            if (pattern == 0 || (slot >> (pattern - 1) & 1U) != 0) {
                putElement(b, static_cast<std::int64_t>(pattern * slotsOfB + slot), typeB.bits, typeB.one);
            }
        }
    }

    enum Slot : std::uint8_t { PatternsA, PatternsB, Zeros, Products, NumberedC, CopiedC };
    const std::size_t bytesOfD = fragmentBytes(Operand::C);
    Job job{ptx()};
    job.buffers = {{a.size(), a},
                   {b.size(), b},
                   {std::max({fragmentBytes(Operand::A), fragmentBytes(Operand::B), bytesOfD})},
                   {bytesOfD * (slotsOfA + 1) * patterns, {}, true},
                   {bytesOfD, distinctAccumulators()},
                   {bytesOfD, {}, true}};
    job.launches = {{"probe", {slotsOfA + 1, patterns, 1}, {warpSize, 1, 1}, {PatternsA, PatternsB, Zeros, Products}},
                    {"probe", {1, 1, 1}, {warpSize, 1, 1}, {Zeros, Zeros, NumberedC, CopiedC}}};
    return job;
}

std::vector<ProductTerm> MmaProbe::termsIn(const std::vector<Bytes>& buffers) const {
    const PerOperand<std::int32_t> count = slots();
    const std::size_t patterns = patternsOfB();
    const std::size_t slotsOfD = count[Operand::C];
    if (buffers[1] != distinctAccumulators()) {
        throw GpuError("the GPU did not carry each slot of C to the same slot of D");
    }
    const Accumulators output(buffers[0], m_operation.type(Operand::C));
    std::vector<ProductTerm> terms;
    for (std::int32_t a = 0; a < count[Operand::A]; ++a) {
        for (std::size_t d = 0; d < slotsOfD; ++d) {
            // The change from the run with A = 0, since `xor.popc` is not zero there.
            const auto change = [&](std::size_t pattern) {
                const std::size_t baseline = pattern * slotsOfD + d;
                return output.value((a + 1) * patterns * slotsOfD + baseline) - output.value(baseline);
            };
            const double lit = change(0);
            if (lit == 0) {
                continue;
            }
            std::uint32_t b = 0;
            for (std::size_t bit = 0; bit + 1 < patterns; ++bit) {
                b |= (change(bit + 1) == lit ? 1U : 0U) << bit;
            }
            if (std::abs(lit) != 1 || static_cast<std::int32_t>(b) >= count[Operand::B]) {
                throw GpuError(
                    fmt::format("slot {} of A changed slot {} of D by {}, which no product does", a, d, lit));
            }
            terms.push_back({a, static_cast<std::int32_t>(b), static_cast<std::int32_t>(d)});
        }
    }
    return terms;
}

} // namespace warplens
