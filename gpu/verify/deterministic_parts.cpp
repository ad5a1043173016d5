#include "gpu/verify/deterministic_parts.hpp"

#include "core/base/words.hpp"
#include "core/kernel/run/interpreter.hpp"
#include "core/kernel/trace/captured_launch.hpp"

#include <cmath>
#include <set>

namespace warplens {

using trace::Access;
using trace::Array;
using trace::Report;
using trace::Trace;

namespace {

constexpr double relativeTolerance = 1e-5;

/// The lower quartile of the magnitudes in an array, capped at 100. Zeros are left out, and so are values that could be
/// a mask.
double smallValueOf(const Array& array) {
    constexpr double smallestMask = 1e4;
    std::vector<double> magnitudes;
    for (std::size_t i = 0; i < array.numbers(); ++i) {
        const ptx::Type type = array.fieldOf(i).type;
        if (const double magnitude = type.isFloat() ? std::abs(type.toDouble(array.bitsOf(i))) : 0;
            magnitude > 0 && magnitude < smallestMask * 0.99) {
            magnitudes.push_back(magnitude);
        }
    }
    const auto quartile = magnitudes.begin() + std::ssize(magnitudes) / 4;
    std::ranges::nth_element(magnitudes, quartile);
    return magnitudes.empty() ? 0 : std::min(*quartile, 100.0);
}

/// Calls `visit(access, element)` for each element that the trace writes in that array.
template <class Visit>
void forEachWritten(const Trace& trace, std::size_t array, const Visit& visit) {
    for (const Access& access : trace.accesses) {
        if (access.array == array && access.op != trace::Op::Read) {
            trace.forEachLaneOf(access, [&](std::uint32_t, std::int64_t offset) {
                const auto [first, last] = elementsAt(trace.arrays[array], access, offset);
                for (std::int64_t element = first; element <= last; ++element) {
                    visit(access, element);
                }
            });
        }
    }
}

/// Two orders of the threads can agree on an element by chance. So if an instruction wrote an element that differs,
/// nothing that it wrote counts as deterministic. If its addresses differ, it might have written anywhere.
std::vector<bool> deterministicNumbers(const Trace& trace, std::size_t array, std::span<const std::size_t> differing,
                                       bool hasSameAddresses) {
    std::vector<bool> isCertain(trace.arrays[array].numbers(), differing.empty() || hasSameAddresses);
    if (differing.empty() || !hasSameAddresses) {
        return isCertain;
    }
    const std::size_t fields = trace.arrays[array].type.fields.size();
    std::vector<bool> isDoubted(trace.arrays[array].elements() + 1);
    std::ranges::for_each(differing, [&](std::size_t number) { isDoubted[number / fields] = true; });
    std::set<std::uint32_t> sites;
    forEachWritten(trace, array, [&](const Access& access, std::int64_t element) {
        if (isDoubted[element]) {
            sites.insert(access.site);
        }
    });
    forEachWritten(trace, array, [&](const Access& access, std::int64_t element) {
        isDoubted[element] = isDoubted[element] || sites.contains(access.site);
    });
    for (std::size_t number = 0; number < isCertain.size(); ++number) {
        isCertain[number] = !isDoubted[number / fields];
    }
    return isCertain;
}

} // namespace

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

Tolerance::Tolerance(const ptx::Module& module) {
    const auto isApproximate = [](const ptx::Instruction& instruction) {
        const std::string& opcode = instruction.opcode;
        const bool isAtomic = opcode.starts_with("atom.") || opcode.starts_with("red.");
        return holds(opcode, ".approx") || opcode.starts_with("div.full") || holds(opcode, "mma.") ||
               (isAtomic && (holds(opcode, ".f") || holds(opcode, ".bf")));
    };
    m_isApproximate = std::ranges::any_of(module.functions, [&](const ptx::Function& function) {
        return std::ranges::any_of(function.instructions, isApproximate);
    });
}

std::vector<std::size_t> Tolerance::differingNumbers(const Array& traced, const Array& other) const {
    std::vector<std::size_t> differing;
    if (traced.contents == other.contents) {
        return differing;
    }
    const ptx::Field single{0, ptx::f32};
    const double slack = m_isApproximate ? relativeTolerance * smallValueOf(traced) : 0;
    for (std::size_t i = 0; i < traced.numbers(); ++i) {
        // A word whose type is not known may be a float. As one, a small integer is tiny, so it must still be exact.
        const ptx::Field& field = traced.type.spelling == trace::untypedWord &&
                                          std::isnormal(static_cast<float>(ptx::f32.toDouble(traced.bitsOf(i))))
                                      ? single
                                      : traced.fieldOf(i);
        const double mine = field.type.toDouble(traced.bitsOf(i));
        const double theirs = field.type.toDouble(other.bitsOf(i));
        const double tolerance = std::max(relativeTolerance, std::ldexp(2.0, -field.type.fractionBits));
        const bool isClose =
            (std::isnan(mine) && std::isnan(theirs)) ||
            (std::isfinite(mine) && std::abs(mine - theirs) <= std::max(tolerance * std::abs(mine), slack));
        if (traced.bitsOf(i) != other.bitsOf(i) && !field.isPointer && !(field.type.isFloat() && isClose)) {
            differing.push_back(i);
        }
    }
    return differing;
}

std::string Tolerance::text() const {
    return std::string("A float may differ by 1e-5 of itself or by two units in its last place") +
           (m_isApproximate
                ? ", or, since the kernel has approximate instructions, by 1e-5 of its buffer's small values."
                : ".");
}

DeterministicParts::DeterministicParts(const Report& report, const Catalogue& catalogue) {
    const std::vector<Array>& arrays = report.setup.arrays;
    const Tolerance tolerance(report.module);
    // The trace under test cannot be the reference, or a wrong trace would pass as depending on the order.
    const Trace again =
        run(report.module, report.setup, catalogue, {.runsChecks = false, .clusters = report.trace.clusters});
    std::optional<Trace> reversed;
    try {
        reversed = run(report.module, report.setup, catalogue,
                       {.runsChecks = false, .isReversed = true, .clusters = report.trace.clusters});
    } catch (const InputError&) {
        reversed.reset(); // It went a way that cannot be traced.
    }
    // Blocks that wait for earlier ones cannot run in reverse. The arrays that they both read and write are taken to be
    // polled.
    const bool hasRun = reversed && reversed->isComplete && reversed->isLogged;
    const std::vector<ptx::Bits> forward = digestsOf(again);
    const std::vector<ptx::Bits> backward = hasRun ? digestsOf(*reversed) : std::vector<ptx::Bits>();
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const bool isPolled = arrays[i].space == ptx::Space::Global && report.trace.reuse[i].writes > 0;
        addresses.push_back(!arrays[i].isInternal && (hasRun ? forward[i] == backward[i] : !isPolled));
        if (!arrays[i].symbol.empty()) {
            values.emplace_back();
            continue;
        }
        const std::vector<std::size_t> differing =
            hasRun ? tolerance.differingNumbers(again.arrays[i], reversed->arrays[i]) : std::vector<std::size_t>();
        values.push_back(deterministicNumbers(again, i, differing, addresses.back()));
    }
}

} // namespace warplens
