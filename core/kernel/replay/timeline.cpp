#include "core/kernel/replay/timeline.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/kernel/run/interpreter.hpp"

#include <cstring>

namespace warplens::trace {
namespace {

constexpr std::int64_t maxTouches = std::int64_t{1} << 22;
constexpr std::size_t maxAccesses = std::size_t{1} << 18;
constexpr std::uint8_t maxOthers = 7;

template <class Visit>
void forEachTouch(const Trace& trace, std::size_t place, const Visit& visit) {
    const Access& access = trace.accesses[place];
    trace.forEachLaneOf(access, [&](std::uint32_t thread, std::uint32_t offset) {
        const auto [first, last] = elementsAt(trace.arrays[access.array], access, offset);
        for (std::int64_t index = first; index <= last; ++index) {
            visit(Touch{static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(place), 0, thread});
        }
    });
}

/// Puts what a write left into `memory`, which stands for the bytes of its array from `start` on.
void apply(const Trace& trace, const Access& write, std::optional<std::uint32_t> onlyThread,
           std::span<std::uint8_t> memory, std::int64_t start) {
    std::size_t from = write.firstWritten;
    trace.forEachLaneOf(write, [&](std::uint32_t thread, std::int64_t offset) {
        const std::int64_t end = std::min(offset + write.bytes, start + std::ssize(memory));
        for (std::int64_t at = std::max(offset, start); onlyThread.value_or(thread) == thread && at < end; ++at) {
            memory[at - start] = trace.written[from + at - offset];
        }
        from += write.bytes;
    });
}

void sortByElement(std::vector<Touch>& touches) {
    std::ranges::sort(touches, {},
                      [](const Touch& touch) { return std::tuple(touch.index, touch.access, touch.thread); });
}

std::span<const Touch> on(std::span<const Touch> touches, std::int64_t index) {
    return std::ranges::equal_range(touches, index, {}, &Touch::index);
}

} // namespace

Timeline::Timeline(std::shared_ptr<const Sequence> sequence, std::size_t launch, std::int64_t block,
                   const Catalogue& catalogue)
    : m_sequence(std::move(sequence)), m_launch(launch), m_block(block), m_arrays(trace().arrays.size()),
      m_start(report().setup) {
    indexOwn();
    scanLaunch();
    follow(catalogue);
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
    m_isWhole = count == own.size();
    m_steps = stepsOf(trace(), m_first, m_first + count);
    for (std::uint32_t step = 0; step < m_steps.size(); ++step) {
        throwIfCancelled();
        for (const std::uint32_t place : m_steps[step].accesses) {
            forEachTouch(trace(), place, [&](Touch touch) {
                touch.step = step;
                m_arrays[all[place].array].own.push_back(touch);
            });
        }
    }
    for (OfArray& array : m_arrays) {
        sortByElement(array.own);
    }
}

/// Counts the reads, notes who else touches this block's elements, and applies the writes of the blocks before it.
void Timeline::scanLaunch() {
    /// How many more accesses of other blocks may be noted for each element.
    std::vector<std::vector<std::uint8_t>> room(m_arrays.size());
    for (std::size_t array = 0; array < m_arrays.size(); ++array) {
        if (const std::int64_t elements = trace().arrays[array].elements() + 1; elements <= maxGridCells + 1) {
            m_arrays[array].reads.resize(elements);
            room[array].resize(elements);
            std::ranges::for_each(m_arrays[array].own,
                                  [&](const Touch& touch) { room[array][touch.index] = maxOthers; });
        }
    }
    for (std::size_t place = 0; place < trace().accesses.size(); ++place) {
        const Access& access = trace().accesses[place];
        if (access.block != m_block && trace().arrays[access.array].space == Space::Shared) {
            continue;
        }
        throwIfCancelled();
        if (access.block < m_block && access.op != Op::Read) {
            apply(trace(), access, std::nullopt, m_start.arrays[access.array].contents, 0);
        }
        if (OfArray& array = m_arrays[access.array]; !array.reads.empty()) {
            forEachTouch(trace(), place, [&](const Touch& touch) {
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

void Timeline::follow(const Catalogue& catalogue) {
    const bool isEndless = std::ranges::any_of(trace().findings, [&](const Finding& finding) {
        return finding.kind == Finding::Kind::StepLimit && finding.thread.block <= m_block;
    });
    // A block that may have waited for others cannot be run again by itself.
    if (!m_isWhole || trace().blocksAtOnce > 1 || isEndless || m_steps.empty()) {
        return;
    }
    const Trace again = run(report().module, m_start, catalogue,
                            {.runsChecks = false,
                             .onlyBlock = m_block,
                             .provenance = &m_provenance,
                             .variables = &m_variables,
                             .outline = &m_sequence->outline});
    // A kernel that reads the clock may take another way.
    const bool isSame =
        again.accesses.size() == std::ranges::equal_range(trace().accesses, m_block, {}, &Access::block).size();
    m_knowsSources = isSame && m_provenance.isWhole();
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
            nearest = std::min(nearest, std::abs(access - static_cast<std::int64_t>(finding.access)));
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

std::span<const Touch> Timeline::othersOn(Element element) const {
    return on(m_arrays[element.array].others, element.index);
}

std::int64_t Timeline::readsOf(Element element) const {
    const std::vector<std::uint32_t>& reads = m_arrays[element.array].reads;
    return element.index < std::ssize(reads) ? reads[element.index] : 0;
}

std::string Timeline::valueOf(Element element, std::size_t step, int digits) const {
    constexpr std::size_t maxFields = 4;
    const Array& array = m_start.arrays[element.array];
    const std::int64_t start = element.index * array.type.elementBytes;
    std::vector<std::uint8_t> bytes(array.type.elementBytes + sizeof(Bits));
    // Where blocks ran at once, the log does not say which writes of the others came first.
    const bool isInterleaved = trace().blocksAtOnce > 1 && report().reuse[element.array].writes > 0;
    bool isKnown = start + array.type.elementBytes <= std::ssize(array.contents) && !isInterleaved;
    if (isKnown) {
        std::copy_n(array.contents.begin() + start, array.type.elementBytes, bytes.begin());
    }
    for (const Touch& touch : touchesOf(element)) {
        if (const Access& access = trace().accesses[touch.access]; access.op != Op::Read && touch.step <= step) {
            apply(trace(), access, touch.thread, bytes, start);
            isKnown = true;
        }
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
