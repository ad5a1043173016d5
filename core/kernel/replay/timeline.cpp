#include "core/kernel/replay/timeline.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/kernel/run/interpreter.hpp"

#include <cstring>
#include <numeric>

namespace warplens::trace {
namespace {

constexpr std::int64_t maxTouches = std::int64_t{9} << 20;
constexpr std::size_t maxAccesses = std::size_t{9} << 15;
constexpr std::uint8_t maxOthers = 7;

template <class Visit>
void forEachTouch(const Trace& trace, std::size_t place, std::uint32_t step, const Visit& visit) {
    const Access& access = trace.accesses[place];
    trace.forEachLaneOf(access, [&](std::uint32_t thread, std::int64_t offset) {
        const auto [first, last] = elementsAt(trace.arrays[access.array], access, offset);
        for (std::int64_t index = first; index <= last; ++index) {
            visit(Touch{index, static_cast<std::uint32_t>(place), step, thread});
        }
    });
}

/// Calls `visit(thread, offset, bytes)` with what each lane of a write left in memory.
template <class Visit>
void forEachWritten(const Trace& trace, const Access& write, const Visit& visit) {
    auto from = trace.written.begin() + write.firstWritten;
    trace.forEachLaneOf(write, [&](std::uint32_t thread, std::int64_t offset) {
        std::array<std::uint8_t, UINT8_MAX> bytes;
        std::copy_n(from, write.bytes, bytes.begin());
        visit(thread, offset, std::span<const std::uint8_t>(bytes).first(write.bytes));
        from += write.bytes;
    });
}

/// A radix sort, which keeps the touches of one element in their order.
void sortByElement(std::vector<Touch>& touches) {
    constexpr int digitBits = 11;
    std::int64_t varying = 0;
    for (const Touch& touch : touches) {
        varying |= touch.index ^ touches.front().index;
    }
    std::vector<Touch> sorted(varying != 0 ? touches.size() : 0);
    while (varying != 0) {
        const int shift = std::countr_zero(static_cast<Bits>(varying));
        const auto digitOf = [shift](const Touch& touch) { return (touch.index >> shift) % (1 << digitBits); };
        std::vector<std::size_t> starts(std::size_t{1} << digitBits);
        std::ranges::for_each(touches, [&](const Touch& touch) { ++starts[digitOf(touch)]; });
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
        std::ranges::for_each(touches, [&](const Touch& touch) { sorted[starts[digitOf(touch)]++] = touch; });
        touches.swap(sorted);
        varying = varying >> (shift + digitBits) << (shift + digitBits);
    }
}

std::span<const Touch> on(std::span<const Touch> touches, std::int64_t index) {
    return std::ranges::equal_range(touches, index, {}, &Touch::index);
}

} // namespace

std::vector<std::int64_t> elementsIn(std::span<const Touch> touches) {
    std::vector<std::int64_t> elements;
    for (const Touch& touch : touches) {
        if (elements.empty() || elements.back() != touch.index) {
            elements.push_back(touch.index);
        }
    }
    return elements;
}

Timeline::Timeline(std::shared_ptr<const Sequence> sequence, std::size_t launch, std::int64_t block,
                   const Catalogue& catalogue)
    : m_sequence(std::move(sequence)), m_launch(launch), m_block(block), m_arrays(report().trace.arrays.size()),
      m_start(report().setup) {
    m_wasSkipped = report().trace.skipsBlocks &&
                   !report().trace.clusters.contains(m_start.clusterOf(static_cast<std::uint32_t>(block)));
    if (m_wasSkipped || !report().trace.isLogged) {
        logOwn(catalogue);
    }
    indexOwn();
    scanLaunch();
    follow(catalogue);
    followPipeline(catalogue);
}

/// Runs the block to get its log, after the blocks that it may depend on. A skipped block is also checked.
void Timeline::logOwn(const Catalogue& catalogue) {
    const Trace& whole = report().trace;
    const std::int64_t cluster = m_start.clusterOf(static_cast<std::uint32_t>(m_block));
    NumberSet clusters({cluster, cluster + 1});
    if (whole.blocksAtOnce > m_start.cluster.count()) {
        std::ranges::for_each(whole.clusters.ranges(), [&](NumberSet::Range range) { clusters.insert(range); });
    } else if (const NumberSet earlier =
                   whole.clusters.without(NumberSet({cluster, std::numeric_limits<std::int64_t>::max()}));
               whole.hasDependentBlocks() && earlier.size() > 0) {
        m_start.arrays =
            run(report().module, m_start, catalogue, {.runsChecks = false, .keepsLog = false, .clusters = earlier})
                .arrays;
    }
    Trace own = run(report().module, m_start, catalogue,
                    {.runsChecks = m_wasSkipped && !whole.hasSignals, .clusters = clusters, .loggedBlock = m_block});
    Trace& trace = m_ownTrace.emplace(whole);
    trace.accesses = std::move(own.accesses);
    trace.offsets = std::move(own.offsets);
    trace.written = std::move(own.written);
    trace.barriers = std::move(own.barriers);
    trace.isLogged = own.isLogged;
    if (m_wasSkipped && !whole.hasSignals) {
        trace.findings.insert(trace.findings.end(), own.findings.begin(), own.findings.end());
    }
}

void Timeline::indexOwn() {
    const std::deque<Access>& all = trace().accesses;
    const auto own = std::ranges::equal_range(all, m_block, {}, &Access::block);
    m_first = own.begin() - all.begin();
    std::size_t count = 0;
    for (std::int64_t touches = 0; count < std::min(own.size(), maxAccesses) && touches < maxTouches; ++count) {
        const Access& access = all[m_first + count];
        touches +=
            std::popcount(access.lanes) * (1 + (access.bytes - 1) / trace().arrays[access.array].type.elementBytes);
    }
    m_count = count;
    m_isWhole = count == own.size() && trace().isLogged;
    m_steps = stepsOf(trace(), m_first, m_first + count);
    m_stepOfAccess.resize(count);
    for (std::uint32_t step = 0; step < m_steps.size(); ++step) {
        std::ranges::for_each(m_steps[step].accesses,
                              [&](std::uint32_t place) { m_stepOfAccess[place - m_first] = step; });
    }
    for (std::size_t place = m_first; place < m_first + count; ++place) {
        throwIfCancelled();
        forEachTouch(trace(), place, m_stepOfAccess[place - m_first],
                     [&own = m_arrays[all[place].array].own](const Touch& touch) { own.push_back(touch); });
    }
    for (OfArray& array : m_arrays) {
        sortByElement(array.own);
        array.elements = elementsIn(array.own);
    }
}

/// Counts the reads, notes who else touches this block's elements, and applies the writes of the blocks before it.
void Timeline::scanLaunch() {
    /// How many more accesses of other blocks may be noted for each element.
    std::vector<std::vector<std::uint8_t>> room(m_arrays.size());
    for (std::size_t array = 0; array < m_arrays.size(); ++array) {
        if (const std::int64_t elements = trace().arrays[array].elements() + 1;
            elements <= maxGridCells + 1 && knowsOtherBlocks()) {
            m_arrays[array].reads.resize(elements);
            room[array].resize(elements);
            std::ranges::for_each(m_arrays[array].own,
                                  [&](const Touch& touch) { room[array][touch.index] = maxOthers; });
        }
    }
    for (std::size_t place = 0; place < trace().accesses.size() && knowsOtherBlocks(); ++place) {
        const Access& access = trace().accesses[place];
        if (access.block != m_block && trace().arrays[access.array].space == Space::Shared) {
            continue;
        }
        throwIfCancelled();
        if (access.block < m_block && access.op != Op::Read) {
            forEachWritten(trace(), access,
                           [&](std::uint32_t, std::int64_t offset, std::span<const std::uint8_t> bytes) {
                               m_start.arrays[access.array].contents.write(offset, bytes);
                           });
        }
        if (OfArray& array = m_arrays[access.array]; !array.reads.empty()) {
            forEachTouch(trace(), place, 0, [&](const Touch& touch) {
                array.reads[touch.index] += access.op == Op::Read ? 1 : 0;
                if (std::uint8_t& left = room[access.array][touch.index]; access.block != m_block && left > 0) {
                    --left;
                    array.others.push_back(touch);
                }
            });
        }
    }
    for (OfArray& array : m_arrays) {
        sortByElement(array.others);
    }
}

void Timeline::followPipeline(const Catalogue& catalogue) {
    if (!trace().hasPipelines || trace().blocksAtOnce > m_start.cluster.count() || m_steps.empty()) {
        return;
    }
    const std::int64_t cluster = m_start.clusterOf(static_cast<std::uint32_t>(m_block));
    std::vector<PipelineEvent> events;
    std::ignore = run(report().module, m_start, catalogue,
                      {.runsChecks = false,
                       .keepsLog = false,
                       .clusters = NumberSet({cluster, cluster + 1}),
                       .loggedBlock = m_block,
                       .maxAccesses = m_isWhole ? std::nullopt : std::optional(m_count * m_start.cluster.count()),
                       .pipeline = &events});
    m_pipeline = pipelineOf(events);
}

void Timeline::follow(const Catalogue& catalogue) {
    const bool isEndless = std::ranges::any_of(trace().findings, [&](const Finding& finding) {
        return finding.kind == Finding::Kind::StepLimit && finding.thread.block <= m_block;
    });
    // A block that may have waited for others cannot be run again by itself.
    if (trace().blocksAtOnce > 1 || m_start.cluster.count() > 1 || isEndless || m_steps.empty()) {
        return;
    }
    const Trace again = run(report().module, m_start, catalogue,
                            {.runsChecks = false,
                             .keepsLog = false,
                             .onlyBlock = m_block,
                             .maxAccesses = m_isWhole ? std::nullopt : std::optional(m_count),
                             .provenance = &m_provenance,
                             .variables = &m_variables,
                             .outline = &m_sequence->outline});
    // A kernel that reads an unwritten variable may take another way.
    const bool isSame = !m_isWhole || std::cmp_equal(again.work.warpAccesses, m_count);
    m_knowsSources = isSame;
    if (!isSame) {
        m_variables = {};
    }
}

std::size_t Timeline::stepOf(const Finding& finding) const {
    // An unwritten element is found only when its value is used, which may be long after it was read.
    if (finding.kind == Finding::Kind::UninitializedRead && finding.array) {
        for (const Touch& touch : touchesOf({*finding.array, finding.index})) {
            if (touch.thread == finding.thread.thread && m_steps[touch.step].line == finding.line) {
                return touch.step;
            }
        }
    }
    // An access that was refused is in no step, so the nearest step on its line stands for it.
    const auto distanceOf = [&](const TraceStep& step) {
        std::int64_t nearest = std::numeric_limits<std::int64_t>::max();
        for (const std::int64_t access : step.accesses) {
            nearest = std::min(nearest, std::abs(access - static_cast<std::int64_t>(m_first + finding.access)));
        }
        return std::pair(step.line != finding.line, nearest);
    };
    return m_steps.empty() ? 0 : std::ranges::min_element(m_steps, {}, distanceOf) - m_steps.begin();
}

std::int32_t Timeline::lineOfBarrier(std::uint32_t passed) const {
    const auto own = std::ranges::equal_range(trace().barriers, m_block, {}, &BarrierPassed::block);
    return passed > 0 && passed <= own.size() ? own[passed - 1].line : 0;
}

std::span<const Touch> Timeline::touchesOf(Element element) const {
    return on(m_arrays[element.array].own, element.index);
}

std::vector<Touch> Timeline::touchesOf(std::size_t array, std::span<const std::size_t> steps) const {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> accesses;
    for (const std::size_t step : steps) {
        for (const std::uint32_t place : m_steps[step].accesses) {
            if (trace().accesses[place].array == array) {
                accesses.emplace_back(place, step);
            }
        }
    }
    std::ranges::sort(accesses);
    std::vector<Touch> touches;
    for (const auto& [place, step] : accesses) {
        forEachTouch(trace(), place, step, [&](const Touch& touch) { touches.push_back(touch); });
    }
    sortByElement(touches);
    return touches;
}

std::span<const Touch> Timeline::othersOn(Element element) const {
    return on(m_arrays[element.array].others, element.index);
}

std::int64_t Timeline::readsOf(Element element) const {
    const std::vector<std::uint32_t>& reads = m_arrays[element.array].reads;
    if (element.index < std::ssize(reads)) {
        return reads[element.index];
    }
    return std::ranges::count_if(touchesOf(element),
                                 [&](const Touch& touch) { return trace().accesses[touch.access].op == Op::Read; });
}

bool Timeline::isUnknown(Element element, bool isWritten) const {
    const Array& before = report().setup.arrays[element.array];
    const Offset offset = element.index * before.type.elementBytes;
    if (before.space == Space::Shared && trace().hasRemoteWrites) {
        return true;
    }
    if (isWritten) {
        return trace().restsOnUnknown;
    }
    if (before.knownBytes && !before.knownBytes->contains(offset)) {
        return true;
    }
    // An element that this block touches is its own, unless blocks race.
    const bool mayBeOthers = trace().arrays[element.array].knownBytes.has_value() ||
                             (!knowsOtherBlocks() && trace().reuse[element.array].writtenBytes.contains(offset));
    return mayBeOthers && touchesOf(element).empty();
}

std::string Timeline::valueOf(Element element, std::size_t step, int digits) const {
    constexpr std::size_t maxFields = 4;
    const Array& array = m_start.arrays[element.array];
    const std::int64_t start = element.index * array.type.elementBytes;
    std::vector<std::uint8_t> bytes(array.type.elementBytes + sizeof(Bits));
    // Where blocks ran at once, the log does not say which writes of the others came first.
    const bool isInterleaved = trace().blocksAtOnce > 1 && report().trace.reuse[element.array].writes > 0;
    bool isKnown = start + array.type.elementBytes <= array.contents.size() && !isInterleaved;
    if (isKnown) {
        array.contents.read(start, std::span(bytes).first(array.type.elementBytes));
    }
    bool isWritten = false;
    for (const Touch& touch : touchesOf(element)) {
        if (const Access& access = trace().accesses[touch.access]; access.op != Op::Read && touch.step <= step) {
            forEachWritten(
                trace(), access, [&](std::uint32_t thread, std::int64_t offset, std::span<const std::uint8_t> written) {
                    const std::int64_t end = std::min(offset + access.bytes, start + std::ssize(bytes));
                    for (std::int64_t at = std::max(offset, start); thread == touch.thread && at < end; ++at) {
                        bytes[at - start] = written[at - offset];
                    }
                });
            isWritten = true;
        }
    }
    isKnown = isKnown || isWritten;
    if (isKnown && isUnknown(element, isWritten)) {
        return "?";
    }
    const ptx::Field word{
        0, {ptx::Type::Kind::Unsigned, static_cast<int>(8 * std::min<std::int64_t>(array.type.elementBytes, 8))}};
    const std::span<const ptx::Field> fields = array.type.fields.empty() ? std::span(&word, 1) : array.type.fields;
    std::vector<std::string> numbers;
    for (const ptx::Field& field : fields.first(isKnown ? std::min(fields.size(), maxFields) : 0)) {
        Bits bits = 0;
        std::memcpy(&bits, bytes.data() + std::clamp<std::int64_t>(field.offset, 0, array.type.elementBytes),
                    field.type.bits / 8);
        numbers.push_back(roundedText(field.type, bits, digits));
    }
    return join(numbers, ",") + (isKnown && fields.size() > maxFields ? "…" : "");
}

std::vector<Element> Timeline::sourcesOf(const Touch& write) const {
    return m_knowsSources ? m_provenance.sourcesOf(write.access - m_first, write.index) : std::vector<Element>();
}

} // namespace warplens::trace
