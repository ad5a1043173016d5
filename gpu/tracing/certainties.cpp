#include "gpu/tracing/certainties.hpp"

#include "core/kernel/run/interpreter.hpp"

#include <cmath>

namespace warplens {

using trace::Access;
using trace::Array;
using trace::Report;
using trace::Trace;

std::vector<ptx::Bits> digestsOf(const Trace& trace) {
    const std::int64_t threads = trace.block.count();
    std::vector<ptx::Bits> digests(trace.arrays.size());
    std::vector<ptx::Bits> made(trace.arrays.size() * threads);
    std::uint32_t block = 0;
    forEachChange(
        trace, [](const Access&) { return true; },
        [&](std::int64_t thread, const Access& access, std::uint32_t offset) {
            if (std::exchange(block, access.block) != access.block) {
                std::ranges::fill(made, 0);
            }
            const ptx::Bits who =
                static_cast<ptx::Bits>(thread) << 32U | made[access.array * threads + thread % threads]++;
            const ptx::Bits mixed = (who * 0x9E3779B97F4A7C15U + offset) * 0xD6E8FEB86659FD93U;
            digests[access.array] +=
                (mixed ^ mixed >> 29U) * (2 * static_cast<ptx::Bits>(access.op) + 0x2545F4914F6CDD1DU);
        });
    return digests;
}

std::vector<std::size_t> differingNumbers(const Array& traced, const Array& other) {
    std::vector<std::size_t> differing;
    double total = 0;
    for (std::size_t i = 0; i < traced.numbers(); ++i) {
        const double number = traced.fieldOf(i).type.toDouble(traced.bitsOf(i));
        total += traced.fieldOf(i).type.isFloat() && std::isfinite(number) ? std::abs(number) : 0;
    }
    for (std::size_t i = 0; i < traced.numbers(); ++i) {
        const ptx::Field& field = traced.fieldOf(i);
        const double mine = field.type.toDouble(traced.bitsOf(i));
        const double theirs = field.type.toDouble(other.bitsOf(i));
        const double tolerance = std::max(1e-5, std::ldexp(2.0, -field.type.fractionBits));
        const bool isClose = (std::isnan(mine) && std::isnan(theirs)) ||
                             (std::isfinite(mine) &&
                              std::abs(mine - theirs) <=
                                  tolerance * std::max(std::abs(mine), total / static_cast<double>(traced.numbers())));
        if (traced.bitsOf(i) != other.bitsOf(i) && !field.isPointer && !(field.type.isFloat() && isClose)) {
            differing.push_back(i);
        }
    }
    return differing;
}

Certainties::Certainties(const Report& report, const Catalogue& catalogue) {
    const std::vector<Array>& arrays = report.setup.arrays;
    // The trace under test is no yardstick, or a wrong one would pass as depending on the order.
    const Trace again = run(report.module, report.setup, catalogue, {.checksRaces = false});
    std::optional<Trace> reversed;
    try {
        reversed = run(report.module, report.setup, catalogue, {.checksRaces = false, .isReversed = true});
    } catch (const InputError&) {
        reversed.reset(); // It went a way that cannot be traced.
    }
    // Blocks that wait for earlier ones cannot run in reverse. What they poll is what they read and write.
    const bool hasRun = reversed && reversed->isComplete;
    const std::vector<ptx::Bits> forward = digestsOf(again);
    const std::vector<ptx::Bits> backward = hasRun ? digestsOf(*reversed) : std::vector<ptx::Bits>();
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const bool isPolled = arrays[i].space == ptx::Space::Global && report.reuse[i].writes > 0;
        addresses.push_back(!arrays[i].isInternal && (hasRun ? forward[i] == backward[i] : !isPolled));
        values.push_back(arrays[i].symbol.empty() &&
                         (!hasRun || differingNumbers(again.arrays[i], reversed->arrays[i]).empty()));
    }
}

} // namespace warplens
