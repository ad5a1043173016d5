#include "gpu/verify/tainted.hpp"

#include "core/kernel/replay/timeline.hpp"

namespace warplens {
namespace {

using Flags = std::vector<std::vector<bool>>;

/// A limit on what running the blocks again may cost, counted in entries of the log and bytes of buffers. It comes to
/// some seconds.
constexpr std::int64_t maxWork = std::int64_t{1} << 30;

/// True if the finding, or one of those that it counts with it, is about this element.
bool concerns(const trace::Finding& finding, trace::Element element, const trace::Timeline& timeline) {
    const trace::Trace& trace = timeline.trace();
    const std::span<const trace::Touch> own = timeline.touchesOf(element);
    const auto isWrite = [&](const trace::Touch& touch) { return trace.accesses[touch.access].op != trace::Op::Read; };
    const auto isOn = [&](const trace::Touch& touch, std::int32_t line) {
        return trace.accesses[touch.access].line == line;
    };
    if (finding.kind != trace::Finding::Kind::Race) {
        const trace::Touch& first = own.front();
        return trace.accesses[first.access].op != trace::Op::Write &&
               std::ranges::any_of(own, [&](const trace::Touch& touch) { return isOn(touch, finding.line); });
    }
    std::vector<trace::Touch> all(own.begin(), own.end());
    std::ranges::copy(timeline.othersOn(element), std::back_inserter(all));
    std::erase_if(
        all, [&](const trace::Touch& touch) { return !isOn(touch, finding.line) && !isOn(touch, finding.otherLine); });
    const auto threadOf = [&](const trace::Touch& touch) {
        return std::pair(trace.accesses[touch.access].block, touch.thread);
    };
    return std::ranges::any_of(all, isWrite) && std::ranges::any_of(all, [&](const trace::Touch& touch) {
               return threadOf(touch) != threadOf(all.front());
           });
}

void taintByFindings(Flags& isTainted, const trace::Timeline& timeline) {
    for (const trace::Finding& finding : timeline.trace().findings) {
        const std::size_t array = finding.array.value_or(0);
        std::optional<std::int64_t> last;
        for (const trace::Touch& touch : finding.array ? timeline.touchesOf(array) : std::span<const trace::Touch>()) {
            if (std::exchange(last, touch.index) != touch.index && concerns(finding, {array, touch.index}, timeline)) {
                isTainted[array][touch.index] = true;
            }
        }
    }
}

void spread(Flags& isTainted, const trace::Timeline& timeline) {
    const trace::Trace& trace = timeline.trace();
    std::vector<trace::Touch> writes;
    for (std::size_t array = 0; array < trace.arrays.size(); ++array) {
        std::ranges::copy_if(timeline.touchesOf(array), std::back_inserter(writes), [&](const trace::Touch& touch) {
            return trace.accesses[touch.access].op != trace::Op::Read;
        });
    }
    std::ranges::sort(writes, {}, &trace::Touch::access);
    for (const trace::Touch& write : writes) {
        if (std::ranges::any_of(timeline.sourcesOf(write),
                                [&](trace::Element source) { return isTainted[source.array][source.index]; })) {
            isTainted[trace.accesses[write.access].array][write.index] = true;
        }
    }
}

void taintWritten(Flags& isTainted, const trace::Trace& trace, const trace::Access& access) {
    trace.forEachLaneOf(access, [&](std::uint32_t, std::int64_t offset) {
        const auto [first, last] = elementsAt(trace.arrays[access.array], access, offset);
        std::fill_n(isTainted[access.array].begin() + first, access.op == trace::Op::Read ? 0 : last - first + 1, true);
    });
}

} // namespace

Flags taintedElementsOf(const std::shared_ptr<const trace::Sequence>& sequence, std::size_t launch,
                        const Catalogue& catalogue) {
    const trace::Trace& trace = sequence->launches[launch].trace;
    Flags isTainted;
    std::int64_t workPerBlock = std::ssize(trace.offsets) + 1;
    for (const trace::Array& array : trace.arrays) {
        isTainted.emplace_back(array.elements() + 1);
        const std::vector<std::uint8_t> undefinedBits = array.undefinedBits.bytes();
        for (std::int64_t byte = 0; byte < std::ssize(undefinedBits); ++byte) {
            if (undefinedBits[byte] != 0) {
                isTainted.back()[byte / array.type.elementBytes] = true;
            }
        }
        workPerBlock += array.bytes;
    }
    auto access = trace.accesses.begin();
    for (std::int64_t block = 0; block < trace.grid.count() && !trace.findings.empty(); ++block) {
        std::optional<trace::Timeline> timeline;
        if (block * workPerBlock < maxWork) {
            timeline.emplace(sequence, launch, block, catalogue);
            for (std::size_t array = 0; array < trace.arrays.size(); ++array) {
                if (trace.arrays[array].space == ptx::Space::Shared) {
                    isTainted[array].assign(isTainted[array].size(), false);
                }
            }
            taintByFindings(isTainted, *timeline);
            spread(isTainted, *timeline);
        }
        for (; access != trace.accesses.end() && access->block == block; ++access) {
            if (!timeline || !timeline->knowsSources()) {
                taintWritten(isTainted, trace, *access);
            }
        }
    }
    return isTainted;
}

} // namespace warplens
