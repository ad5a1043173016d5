#include "gpu/kernels/mma_operation.hpp"

#include "core/base/words.hpp"
#include "gpu/kernels/no_probe.hpp"

#include <fmt/core.h>

namespace warplens {

MmaOperation::MmaOperation(MmaInstruction instruction, const PerOperand<std::int64_t>& values, std::int64_t threads)
    : m_instruction(std::move(instruction)), m_values(values), m_threads(threads) {
    if (!m_instruction.amdName.empty()) {
        throw NoProbe("warplens has no probe for AMD's GPUs");
    }
    if (m_instruction.ptx == "fma") {
        const ElementType type = m_instruction.types[Operand::C]; // As in CuTe, A and B are converted to it.
        if (!isAmong(type.name, "f16 f32 f64 s32")) {
            throw NoProbe("UniversalFMA has a probe only for half_t, float, double and int");
        }
        m_instruction.types.items.fill(type);
    } else if (m_instruction.ptxVersion.empty()) {
        throw NoProbe(m_instruction.minimumSm >= 100
                          ? fmt::format("it needs sm_{}a, and has no probe", m_instruction.minimumSm)
                          : "dp2a takes a B of 8 bits, where CuTe's atom has 16");
    }
    for (ElementType& type : m_instruction.types.items) {
        if (type.name == "e2m1" && type.bits == 8) {
            type.one <<= 2U; // Its four bits lie in the middle of the byte.
        }
    }
}

std::int64_t MmaOperation::storedBytes(Operand operand) const {
    return m_values[operand] / halves(operand) * type(operand).bits / 8;
}

Target MmaOperation::target() const {
    if (m_instruction.ptx == "fma") {
        return {.sm = type(Operand::C).name == "f16" ? 53 : 50};
    }
    return {m_instruction.ptxVersion, m_instruction.minimumSm, isWgmma() || m_instruction.minimumSm >= 100};
}

std::int64_t MmaOperation::valueOf(Operand operand, std::int64_t stored, std::int64_t half) const {
    return (stored / run() * halves(operand) + half) * run() + stored % run();
}

Word MmaOperation::storedPartOf(Operand operand, const Word& value) const {
    if (halves(operand) == 1) {
        return value;
    }
    const Word first = value / (2 * run()) * run();
    return first + value % run();
}

Word MmaOperation::halfOf(Operand operand, const Word& value) const {
    return value / run() % halves(operand);
}

void MmaOperation::issue(const PerOperand<Pointer>& operands, const Word& half) const {
    if (isWgmma()) {
        issueWgmma(operands, half);
        return;
    }
    if (m_threads == 1) {
        issueScalar(operands);
        return;
    }
    Kernel& kernel = *operands[Operand::C].kernel;
    std::vector<Registers> registers;
    for (const Operand operand : mmaOperands) {
        registers.emplace_back(kernel, storedBytes(operand), type(operand).registerBits == 64 ? "f64" : "b32")
            .load(operands[operand]);
    }
    kernel.write(fmt::format("{0} {3}, {1}, {2}, {3}", m_instruction.ptx, registers[0].list(), registers[1].list(),
                             registers[2].list()));
    registers[2].store(operands[Operand::C]);
}

void MmaOperation::issueScalar(const PerOperand<Pointer>& operands) const {
    Kernel& kernel = *operands[Operand::C].kernel;
    const ElementType& sum = type(Operand::C);
    const std::string bits = fmt::format("b{}", sum.bits);
    PerOperand<std::string> names;
    for (const Operand operand : mmaOperands) {
        names[operand] = kernel.newRegister(bits);
        kernel.write(fmt::format("ld.local.{} {}, [{}]", bits, names[operand], operands[operand].address));
    }
    const std::string fma = sum.name == "s32" ? "mad.lo.s32" : fmt::format("fma.rn.{}", sum.name);
    const auto& [a, b, c] = names.items;
    kernel.write(fmt::format("{0} {3}, {1}, {2}, {3}", m_instruction.ptx == "fma" ? fma : m_instruction.ptx, a, b, c));
    kernel.write(fmt::format("st.local.{} [{}], {}", bits, operands[Operand::C].address, c));
}

void MmaOperation::issueWgmma(const PerOperand<Pointer>& operands, const Word& half) const {
    Kernel& kernel = *operands[Operand::C].kernel;
    const Registers accumulators(kernel, storedBytes(Operand::C));
    accumulators.load(operands[Operand::C]);
    std::string arguments = accumulators.list();
    std::string majors;
    for (const Operand operand : {Operand::A, Operand::B}) {
        if (isShared(operand)) {
            const std::string descriptor = kernel.newRegister("b64");
            kernel.write(fmt::format("ld.local.b64 {}, [{}]", descriptor, operands[operand].address));
            arguments += ", " + descriptor;
            majors += m_instruction.isMnMajor[operand] ? ", 1" : ", 0";
        } else {
            const Registers fragment(kernel, storedBytes(operand));
            fragment.load(operands[operand]);
            arguments += ", " + fragment.list();
        }
    }
    if (m_instruction.isSparse) {
        // Each nibble holds two positions: 0x4 is 0 and 1, and 0xE is 2 and 3.
        arguments += fmt::format(", {}, 0", (half * 0xAAAA'AAAA + 0x4444'4444).text);
    }
    arguments += type(Operand::C).name == "s32" ? ", 1" : ", 1, 1, 1";
    kernel.write("fence.proxy.async");
    kernel.barrier();
    kernel.write("wgmma.fence.sync.aligned");
    kernel.write(fmt::format("{} {}{}", m_instruction.ptx, arguments, type(Operand::A).bits == 16 ? majors : ""));
    kernel.write("wgmma.commit_group.sync.aligned");
    kernel.write("wgmma.wait_group.sync.aligned 0");
    accumulators.store(operands[Operand::C]);
    kernel.barrier();
}

Word MmaOperation::integerIn(const Pointer& accumulators, const Word& value) const {
    const ElementType& sum = type(Operand::C);
    if (sum.name == "s32") {
        return accumulators.load(value);
    }
    Kernel& kernel = *accumulators.kernel;
    const Pointer at = accumulators + value * (sum.bits / 8);
    const std::string real = kernel.newRegister(fmt::format("b{}", sum.bits));
    Word integer(kernel, kernel.newRegister("b32"));
    kernel.write(fmt::format("ld.local.b{} {}, [{}]", sum.bits, real, at.address));
    kernel.write(fmt::format("cvt.rni.s32.{} {}, {}", sum.name, integer.text, real));
    return integer;
}

void storeDescriptor(const Pointer& to, const Word& lowBits, const Word& highBits, const Pointer& tile) {
    Kernel& kernel = *to.kernel;
    const Word address(kernel, kernel.newRegister("b32"));
    kernel.write(fmt::format("cvt.u32.u64 {}, {}", address.text, tile.address));
    to.store(0, lowBits + ((address & 0x3FFFF) >> 4));
    to.store(1, highBits);
}

} // namespace warplens
