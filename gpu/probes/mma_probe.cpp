#include "gpu/probes/mma_probe.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace warplens {
namespace {

static_assert(std::endian::native == std::endian::little, "buffers are exchanged in the GPU's byte order");

/// Sets element `slot` of zeroed `bytes`. Elements are packed from the low bits up, as in registers.
void put(Bytes& bytes, std::size_t slot, const ElementType& type, std::uint64_t pattern) {
    const std::size_t bit = slot * type.bits;
    if (type.bits >= 8) {
        std::memcpy(&bytes[bit / 8], &pattern, type.bits / 8);
    } else {
        bytes[bit / 8] = static_cast<char>(static_cast<unsigned char>(bytes[bit / 8]) | pattern << (bit % 8));
    }
}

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

/// The PTX for one operand's registers.
struct Fragment {
    std::string declaration;
    std::string list;
    std::string transfer;
};

/// `%pointer` is moved to this lane's part of pattern number `pattern`; then the registers are loaded or stored.
Fragment fragmentOf(char name, std::string_view pattern, int registerBits, std::size_t laneBytes) {
    const std::size_t count = laneBytes * 8 / registerBits;
    const std::string type = registerBits == 64 ? "f64" : "b32";
    Fragment fragment{fmt::format("    .reg .{} %{}<{}>;\n", type, name, count)};
    fragment.transfer = fmt::format("    ld.param.u64 %pointer, [{}];\n"
                                    "    cvta.to.global.u64 %pointer, %pointer;\n"
                                    "    mad.lo.u32 %index, {}, 32, %lane;\n"
                                    "    mad.wide.u32 %pointer, %index, {}, %pointer;\n",
                                    name, pattern, laneBytes);
    std::vector<std::string> registers;
    for (std::size_t i = 0; i < count; ++i) {
        registers.push_back(fmt::format("%{}{}", name, i));
        const std::string address = fmt::format("[%pointer+{}]", i * registerBits / 8);
        fragment.transfer += name == 'd' ? fmt::format("    st.global.{} {}, {};\n", type, address, registers.back())
                                         : fmt::format("    ld.global.{} {}, {};\n", type, registers.back(), address);
    }
    fragment.list = "{" + join(registers, ", ") + "}";
    return fragment;
}

} // namespace

MmaProbe::MmaProbe(MmaInstruction instruction, const PerOperand<std::int32_t>& valuesPerLane)
    : m_instruction(std::move(instruction)), m_valuesPerLane(valuesPerLane) {}

PerOperand<std::int32_t> MmaProbe::slots() const {
    PerOperand<std::int32_t> counts = m_valuesPerLane;
    for (std::int32_t& count : counts.items) {
        count *= lanesPerWarp;
    }
    return counts;
}

std::size_t MmaProbe::fragmentBytes(Operand operand) const {
    return static_cast<std::size_t>(slots()[operand]) * m_instruction.types[operand].bits / 8;
}

std::int32_t MmaProbe::patternsOfB() const {
    return 1 + static_cast<std::int32_t>(std::bit_width(static_cast<std::uint32_t>(slots()[Operand::B] - 1)));
}

std::string MmaProbe::ptx() const {
    const auto fragment = [&](char name, Operand operand, std::string_view pattern) {
        return fragmentOf(name, pattern, m_instruction.types[operand].registerBits,
                          fragmentBytes(operand) / lanesPerWarp);
    };
    const Fragment a = fragment('a', Operand::A, "%patternA");
    const Fragment b = fragment('b', Operand::B, "%patternB");
    const Fragment c = fragment('c', Operand::C, "0");
    const Fragment d = fragment('d', Operand::C, "%run");
    return fmt::format(".version {}\n.target sm_{}\n.address_size 64\n\n"
                       ".visible .entry probe(.param .u64 a, .param .u64 b, .param .u64 c, .param .u64 d)\n{{\n"
                       "    .reg .u32 %lane, %patternA, %patternB, %run, %index;\n"
                       "    .reg .u64 %pointer;\n{}\n"
                       "    mov.u32 %lane, %tid.x;\n"
                       "    mov.u32 %patternA, %ctaid.x;\n"
                       "    mov.u32 %patternB, %ctaid.y;\n"
                       "    mov.u32 %run, %nctaid.y;\n"
                       "    mad.lo.u32 %run, %patternA, %run, %patternB;\n\n{}\n"
                       "    {} {}, {}, {}, {};\n\n{}"
                       "    ret;\n}}\n",
                       m_instruction.ptxVersion, m_instruction.minimumSm,
                       a.declaration + b.declaration + c.declaration + d.declaration,
                       a.transfer + b.transfer + c.transfer, m_instruction.ptx, d.list, a.list, b.list, c.list,
                       d.transfer);
}

/// A different number in every slot of C. Each is exact in f16, and so survives any internal rounding.
Bytes MmaProbe::distinctAccumulators() const {
    const ElementType& type = m_instruction.types[Operand::C];
    const unsigned fractionBits = type.bits == 64 ? 52 : 23;
    const unsigned shift = type.one == 1 || type.bits == 16 ? 0 : fractionBits - 10;
    Bytes bytes(fragmentBytes(Operand::C));
    for (std::int32_t slot = 0; slot < slots()[Operand::C]; ++slot) {
        put(bytes, slot, type, type.one + (static_cast<std::uint64_t>(slot) << shift));
    }
    return bytes;
}

Job MmaProbe::job() const {
    const auto slotsOfA = static_cast<std::uint32_t>(slots()[Operand::A]);
    const auto slotsOfB = static_cast<std::uint32_t>(slots()[Operand::B]);
    const auto patterns = static_cast<std::uint32_t>(patternsOfB());
    const ElementType& typeA = m_instruction.types[Operand::A];
    const ElementType& typeB = m_instruction.types[Operand::B];

    Bytes a((slotsOfA + 1) * fragmentBytes(Operand::A));
    for (std::size_t slot = 0; slot < slotsOfA; ++slot) {
        put(a, (slot + 1) * slotsOfA + slot, typeA, typeA.one);
    }
    Bytes b(patterns * fragmentBytes(Operand::B));
    for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
        for (std::size_t slot = 0; slot < slotsOfB; ++slot) {
            if (pattern == 0 || (slot >> (pattern - 1) & 1U) != 0) {
                put(b, pattern * slotsOfB + slot, typeB, typeB.one);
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
    job.launches = {
        {"probe", {slotsOfA + 1, patterns, 1}, {lanesPerWarp, 1, 1}, {PatternsA, PatternsB, Zeros, Products}},
        {"probe", {1, 1, 1}, {lanesPerWarp, 1, 1}, {Zeros, Zeros, NumberedC, CopiedC}}};
    return job;
}

std::vector<Meeting> MmaProbe::decode(const std::vector<Bytes>& buffers) const {
    const PerOperand<std::int32_t> count = slots();
    const std::size_t patterns = patternsOfB();
    const std::size_t slotsOfD = count[Operand::C];
    if (buffers.size() != 2 || buffers[0].size() != fragmentBytes(Operand::C) * (count[Operand::A] + 1) * patterns) {
        throw GpuError("the worker returned buffers of the wrong size");
    }
    if (buffers[1] != distinctAccumulators()) {
        throw GpuError("the GPU did not carry each slot of C to the same slot of D");
    }
    const Accumulators output(buffers[0], m_instruction.types[Operand::C]);
    std::vector<Meeting> meetings;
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
            meetings.push_back({a, static_cast<std::int32_t>(b), static_cast<std::int32_t>(d)});
        }
    }
    return meetings;
}

} // namespace warplens
