#include "gpu/verify/tainted.hpp"

#include "core/kernel/replay/timeline.hpp"

namespace warplens {
namespace {

using namespace trace;
using Flags = std::vector<std::vector<bool>>;

/// In steps through the log and bytes of buffers, which each block's run costs. It is some seconds.
constexpr std::int64_t maxWork = std::int64_t{1} << 30;

/// True if the finding, or one of those that it counts with it, is about this element.
bool concerns(const Finding& finding, trace::Element element, const Timeline& timeline) {
    const Trace& trace = timeline.trace();
    const std::span<const Touch> own = timeline.touchesOf(element);
    const auto isWrite = [&](const Touch& touch) { return trace.accesses[touch.access].op != Op::Read; };
    const auto isOn = [&](const Touch& touch, std::int32_t line) { return trace.accesses[touch.access].line == line; };
    if (finding.kind != Finding::Kind::Race) {
        const Touch& first = own.front();
        return trace.accesses[first.access].op != Op::Write &&
               std::ranges::any_of(own, [&](const Touch& touch) { return isOn(touch, finding.line); });
    }
    std::vector<Touch> all(own.begin(), own.end());
    std::ranges::copy(timeline.othersOn(element), std::back_inserter(all));
    std::erase_if(all,
                  [&](const Touch& touch) { return !isOn(touch, finding.line) && !isOn(touch, finding.otherLine); });
    const auto threadOf = [&](const Touch& touch) {
        return std::pair(trace.accesses[touch.access].block, touch.thread);
    };
    return std::ranges::any_of(all, isWrite) &&
           std::ranges::any_of(all, [&](const Touch& touch) { return threadOf(touch) != threadOf(all.front()); });
}

void taintByFindings(Flags& isTainted, const Timeline& timeline) {
    for (const Finding& finding : timeline.trace().findings) {
        const std::size_t array = finding.array.value_or(0);
        std::optional<std::uint32_t> last;
        for (const Touch& touch : finding.array ? timeline.touchesOf(array) : std::span<const Touch>()) {
            if (std::exchange(last, touch.index) != touch.index && concerns(finding, {array, touch.index}, timeline)) {
                isTainted[array][touch.index] = true;
            }
        }
    }
}

void spread(Flags& isTainted, const Timeline& timeline) {
    const Trace& trace = timeline.trace();
    std::vector<Touch> writes;
    for (std::size_t array = 0; array < trace.arrays.size(); ++array) {
        std::ranges::copy_if(timeline.touchesOf(array), std::back_inserter(writes),
                             [&](const Touch& touch) { return trace.accesses[touch.access].op != Op::Read; });
    }
    std::ranges::sort(writes, {}, &Touch::access);
    for (const Touch& write : writes) {
        if (std::ranges::any_of(timeline.sourcesOf(write),
                                [&](trace::Element source) { return isTainted[source.array][source.index]; })) {
            isTainted[trace.accesses[write.access].array][write.index] = true;
        }
    }
}

void taintWritten(Flags& isTainted, const Trace& trace, const Access& access) {
    trace.forEachLaneOf(access, [&](std::uint32_t, std::uint32_t offset) {
        const auto [first, last] = elementsAt(trace.arrays[access.array], access, offset);
        std::fill_n(isTainted[access.array].begin() + first, access.op == Op::Read ? 0 : last - first + 1, true);
    });
}

} // namespace

Flags taintedElementsOf(const std::shared_ptr<const Sequence>& sequence, std::size_t launch,
                        const Catalogue& catalogue) {
    const Trace& trace = sequence->launches[launch].trace;
    Flags isTainted;
    std::int64_t workPerBlock = std::ssize(trace.offsets) + 1;
    for (const Array& array : trace.arrays) {
        isTainted.emplace_back(array.elements() + 1);
        for (std::int64_t byte = 0; byte < std::ssize(array.undefinedBits); ++byte) {
            if (array.undefinedBits[byte] != 0) {
                isTainted.back()[byte / array.type.elementBytes] = true;
            }
        }
        workPerBlock += array.bytes;
    }
    auto access = trace.accesses.begin();
    for (std::int64_t block = 0; block < trace.grid.count() && !trace.findings.empty(); ++block) {
        std::optional<Timeline> timeline;
        if (block * workPerBlock < maxWork) {
            timeline.emplace(sequence, launch, block, catalogue);
            for (std::size_t array = 0; array < trace.arrays.size(); ++array) {
                if (trace.arrays[array].space == Space::Shared) {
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
