#include "gpu/probes/timing_probe.hpp"

#include "core/base/text.hpp"
#include "gpu/kernels/kernel.hpp"
#include "gpu/probes/elements.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::int64_t unrolled = 16;
constexpr std::int64_t tries = 3;
constexpr std::array calibrationWays{1, 16, 32};

std::string mnemonicOf(const AccessKind& kind) {
    const std::string_view verb = kind.isStore ? "st" : "ld";
    if (kind.matrices > 0) {
        return fmt::format("{}matrix.sync.aligned.m8n8.x{}.shared.b16", verb, kind.matrices);
    }
    const std::string type =
        kind.bytes > 4 ? fmt::format("v{}.u32", kind.bytes / 4) : fmt::format("u{}", 8 * kind.bytes);
    return fmt::format("{}.volatile.shared.{}", verb, type);
}

/// One instruction. What it loads is folded into `sum`, so that no part of it can be left out.
void issue(Kernel& kernel, const AccessKind& kind, const Word& address, const Word& sum) {
    std::vector<std::string> names(kind.matrices > 0 ? kind.matrices : std::max(1, kind.bytes / 4), sum.text);
    if (!kind.isStore) {
        std::ranges::generate(names, [&] { return kernel.newRegister("b32"); });
    }
    const std::string data = names.size() > 1 || kind.matrices > 0 ? "{" + join(names, ", ") + "}" : names.front();
    if (kind.isStore) {
        kernel.write(fmt::format("{} [{}], {}", mnemonicOf(kind), address.text, data));
        return;
    }
    kernel.write(fmt::format("{} {}, [{}]", mnemonicOf(kind), data, address.text));
    for (const std::string& name : names) {
        kernel.assign(sum, sum ^ Word(kernel, name));
    }
}

/// A plain barrier lets a warp pass while its accesses are still queued. This one also waits for a load that is queued
/// behind them.
void finishAll(Kernel& kernel, const Word& address, const Word& sum) {
    issue(kernel, {}, address & ~std::int64_t{3}, sum);
    const std::string isOdd = kernel.newRegister("pred");
    kernel.write(fmt::format("setp.eq.u32 {}, {}, 1", isOdd, (sum & 1).text));
    kernel.write(fmt::format("bar.red.popc.u32 {}, 0, {}", sum.text, isOdd));
}

/// Writes the code that counts the cycles of one try. `zeros` are loaded from memory, because the matrix instructions
/// cannot be volatile, and so the compiler must not know that their addresses are equal.
Word timeOnce(Kernel& kernel, const AccessKind& kind, const Word& address, std::span<const Word> zeros,
              const Word& sum) {
    std::vector<Word> addresses;
    addresses.reserve(zeros.size());
    for (const Word& zero : zeros) {
        addresses.push_back(kind.matrices > 0 ? address + zero : address);
    }
    kernel.barrier();
    const Word start = kernel.variable("%clock");
    kernel.barrier();
    kernel.repeat(TimingProbe::repeats / warpSize / unrolled, [&](const Word& round) {
        const Word nothing = round * zeros.front();
        for (const Word& each : addresses) {
            issue(kernel, kind, kind.matrices > 0 ? each + nothing : each, sum);
        }
    });
    finishAll(kernel, address, sum);
    Word cycles = kernel.variable("%clock");
    kernel.write(fmt::format("sub.u32 {0}, {0}, {1}", cycles.text, start.text));
    return cycles;
}

std::string ptxFor(const AccessKind& kind, const Target& target) {
    Kernel kernel;
    const Word thread = kernel.variable("%tid.x");
    const Pointer settings = kernel.nextBuffer();
    const Pointer table = kernel.nextBuffer();
    const Pointer cycles = kernel.nextBuffer();
    const Pointer sums = kernel.nextBuffer();
    const Word base(kernel, kernel.newRegister("b32"));
    kernel.write(fmt::format("cvt.u32.u64 {}, {}", base.text, kernel.sharedMemory().address));
    std::vector<Word> zeros;
    zeros.reserve(unrolled);
    while (std::ssize(zeros) < unrolled) {
        zeros.push_back(settings.load(std::ssize(zeros) + 1));
    }
    const Word sum = kernel.variable(thread.text);
    const auto measure = [&](const AccessKind& timed, const Word& access) {
        const Word lane = thread % warpSize;
        const Word address = base + table.load(access * warpSize + lane);
        const Word best = kernel.variable("0xFFFFFFFF");
        kernel.repeat(tries, [&](const Word&) {
            const Word taken = timeOnce(kernel, timed, address, zeros, sum);
            kernel.write(fmt::format("min.u32 {0}, {0}, {1}", best.text, taken.text));
        });
        kernel.when(isSame(thread, 0), [&] { cycles.store(access, best); });
    };
    const Word count = settings.load(0);
    kernel.repeat(count, [&](const Word& access) { measure(kind, access); });
    kernel.repeat(std::ssize(calibrationWays), [&](const Word& number) { measure({}, count + number); });
    sums.store(thread, sum);
    return kernel.finish(target, nvidia.maxThreadsPerBlock);
}

} // namespace

Calibration::Calibration(const Measurement& measurement) {
    const std::span<const std::int32_t> cycles = std::span(measurement.at("cycles")).last(calibrationWays.size());
    m_cyclesPerWavefront =
        (cycles[2] - cycles[1]) / double{TimingProbe::repeats} / (calibrationWays[2] - calibrationWays[1]);
    m_overheadCycles = cycles[2] / double{TimingProbe::repeats} - calibrationWays[2] * m_cyclesPerWavefront;
    m_floor = wavefrontsIn(cycles[0]);
}

double Calibration::wavefrontsIn(std::int32_t cycles) const {
    return (cycles / double{TimingProbe::repeats} - m_overheadCycles) / m_cyclesPerWavefront;
}

Table TimingProbe::addresses() const {
    Table table;
    for (const WarpAccess& access : m_accesses) {
        for (const std::int64_t address : access.addresses) {
            table.push_back(static_cast<std::int32_t>(std::max<std::int64_t>(address, 0)));
        }
    }
    for (const int ways : calibrationWays) {
        for (int lane = 0; lane < warpSize; ++lane) {
            table.push_back(4 * (lane % ways * static_cast<int>(warpSize) + lane / ways));
        }
    }
    return table;
}

std::string TimingProbe::key() const {
    std::uint64_t digest = 0xCBF29CE484222325; // FNV-1a
    for (const std::int32_t address : addresses()) {
        digest = (digest ^ static_cast<std::uint64_t>(address)) * 0x100000001B3;
    }
    return fmt::format("timing of {} × {}, {:016x}", m_accesses.size(), toString(kind()), digest);
}

Target TimingProbe::target() const {
    if (kind().matrices == 0) {
        return {};
    }
    return kind().isStore ? Target{"7.8", 90} : Target{"6.5", 75};
}

Job TimingProbe::job() const {
    Table settings(1 + unrolled);
    settings.front() = static_cast<std::int32_t>(m_accesses.size());
    const Table table = addresses();
    Job job{ptxFor(kind(), target())};
    job.buffers = {Buffer::holding(bytesOf(settings)), Buffer::holding(bytesOf(table)),
                   Buffer::returned(4 * (m_accesses.size() + calibrationWays.size())),
                   Buffer{4 * nvidia.maxThreadsPerBlock}};
    job.launchOnAllBuffers(1, nvidia.maxThreadsPerBlock,
                           std::ranges::max(table) + nvidia.maxVectorBytes + Kernel::sharedAlignment);
    return job;
}

Measurement TimingProbe::decode(const std::vector<Bytes>& buffers) const {
    Table cycles = wordsIn(buffers.front());
    if (std::ranges::min(cycles) <= 0) {
        throw GpuError("the GPU's clock did not run");
    }
    if (cycles.back() <= cycles[cycles.size() - 2]) {
        throw GpuError(
            "a 32-way conflict took no longer than a 16-way one, so the GPU's clock cannot count wavefronts");
    }
    return {{"cycles", std::move(cycles)}};
}

} // namespace warplens
