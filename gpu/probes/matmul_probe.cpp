#include "gpu/probes/matmul_probe.hpp"

#include "gpu/kernels/matmul_kernel.hpp"

#include <numeric>
#include <random>

namespace warplens {
namespace {

/// The bits of a number from 0 to 3. A float's 2 is its 1 with the exponent raised, and its 3 also has the top bit of
/// the fraction.
std::uint64_t patternOf(std::int32_t number, const ElementType& type) {
    if (type.one == 1 || number == 0) {
        return number;
    }
    const std::uint64_t exponentUnit = type.one & (~type.one + 1);
    return type.one + (number > 1 ? exponentUnit : 0) + (number > 2 ? exponentUnit / 2 : 0);
}

} // namespace

Table MatmulProbe::numbersOf(Operand operand) const {
    constexpr std::int64_t exactInHalf = 2048;
    const OperandPlan& own = m_plan.operands[operand];
    // Without zeros, every term that is missed or doubled shows.
    const bool hasRoom = m_plan.operation.type(operand).bits > 1 && 9 * own.whole.cols <= exactInHalf;
    std::mt19937 random(static_cast<unsigned>(operand) + 1);
    Table numbers(own.cells());
    std::ranges::generate(numbers,
                          [&] { return static_cast<std::int32_t>(hasRoom ? 1 + random() % 3 : random() % 2); });
    return numbers;
}

Table MatmulProbe::product() const {
    const Table a = numbersOf(Operand::A);
    const Table b = numbersOf(Operand::B);
    const auto [rows, cols] = m_plan.operands[Operand::C].whole;
    const bool isXor = m_plan.operation.instruction().ptx.ends_with(".xor.popc");
    Table sums(rows * cols);
    for (std::int64_t n = 0; n < cols; ++n) {
        for (std::int64_t k = 0; k < m_plan.operands[Operand::A].whole.cols; ++k) {
            const std::int32_t factor = b[n + cols * k];
            for (std::int64_t m = 0; m < rows; ++m) {
                sums[m + rows * n] += isXor ? a[m + rows * k] ^ factor : a[m + rows * k] * factor;
            }
        }
    }
    return sums;
}

Job MatmulProbe::job() const {
    Job job{matmulPtx(m_plan)};
    for (const Operand operand : {Operand::A, Operand::B}) {
        const OperandPlan& own = m_plan.operands[operand];
        const ElementType& type = m_plan.operation.type(operand);
        const Table numbers = numbersOf(operand);
        const DigitPlanes names = namesOf(operand);
        Bytes bytes(planes() * own.global.bytes());
        for (std::int64_t name = 0; name < own.cells(); ++name) {
            const std::int64_t index = own.global.offsetOf(own.whole.cellAt(name));
            putElement(bytes, index, type.bits, patternOf(numbers[name], type));
            names.put(bytes, 8 * own.global.bytes() / type.bits, index, name, 1);
        }
        job.buffers.push_back(Buffer::holding(std::move(bytes)));
    }
    Table namesOfC(m_plan.operands[Operand::C].cells());
    std::iota(namesOfC.begin(), namesOfC.end(), 1);
    job.buffers.push_back(Buffer::holding(bytesOf(namesOfC)));
    job.buffers.push_back(Buffer::returned(4 * std::ssize(namesOfC)));
    for (const Operand operand : mmaOperands) {
        job.buffers.push_back(Buffer::returned((operand == Operand::C ? 1 : planes()) * m_plan.blockThreads *
                                               reportBytes(m_plan, operand)));
    }
    job.launchOnAllBuffers(planes(), m_plan.blockThreads, m_plan.sharedBytes + Kernel::sharedAlignment);
    return job;
}

Table MatmulProbe::heldIndices(Operand operand, const Bytes& report) const {
    const OperandPlan& own = m_plan.operands[operand];
    const bool isC = operand == Operand::C;
    const std::int64_t perThread = 8 * reportBytes(m_plan, operand) / (isC ? 32 : m_plan.operation.type(operand).bits);
    const Table names = isC ? wordsIn(report) : namesOf(operand).read(report, m_plan.blockThreads * perThread, 1);
    Table indices;
    for (std::int64_t thread = 0; thread < m_plan.blockThreads; ++thread) {
        for (std::int64_t value = 0; value < m_plan.values(operand); ++value) {
            const Cell cell = own.whole.cellAt(std::int64_t{names[thread * perThread + value]} - (isC ? 1 : 0));
            indices.push_back(own.tile.contains(cell) ? static_cast<std::int32_t>(own.tile.indexOf(cell)) : nowhere);
        }
    }
    return indices;
}

Measurement MatmulProbe::decode(const std::vector<Bytes>& buffers) const {
    Table excess = wordsIn(buffers.front());
    std::ranges::transform(excess, product(), excess.begin(), [](std::int32_t computed, std::int32_t right) {
        return static_cast<std::int32_t>(std::int64_t{computed} - right);
    });
    Measurement found{{"excess", std::move(excess)}};
    for (const Operand operand : mmaOperands) {
        if (!m_plan.operation.isShared(operand)) {
            found[toString(operand)] = heldIndices(operand, buffers[1 + static_cast<std::size_t>(operand)]);
        }
    }
    return found;
}

} // namespace warplens
