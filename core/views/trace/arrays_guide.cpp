#include "core/views/trace/arrays_guide.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/selection.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

constexpr std::size_t maxLines = 24;
constexpr std::size_t maxNamed = 8;

/// "a, b and 5 more".
template <class Item, class Name>
std::string listOf(std::span<const Item> items, const Name& nameOf) {
    std::vector<std::string> names(std::min(items.size(), maxNamed));
    std::ranges::transform(items.first(names.size()), names.begin(), nameOf);
    return join(names, ", ") + (items.size() > maxNamed ? fmt::format(" and {} more", items.size() - maxNamed) : "");
}

/// Of a long run along a row or a column, the middle cell stands for all.
std::vector<CellRef> thinned(std::span<const CellRef> cells) {
    constexpr std::ptrdiff_t longestRun = 4;
    const auto areApart = [](const CellRef& one, const CellRef& next) {
        return one.grid != next.grid ||
               std::abs(next.cell.row - one.cell.row) + std::abs(next.cell.col - one.cell.col) > 1;
    };
    std::vector<CellRef> kept;
    while (!cells.empty()) {
        const std::ptrdiff_t run =
            std::min(std::ranges::adjacent_find(cells, areApart) - cells.begin() + 1, std::ssize(cells));
        std::ranges::copy(run > longestRun ? cells.subspan(run / 2, 1) : cells.first(run), std::back_inserter(kept));
        cells = cells.subspan(run);
    }
    return kept;
}

} // namespace

std::optional<CellRef> ArraysGuide::cellOf(Element element) const {
    const auto sheet = std::ranges::find(m_sheets, element.array, &Sheet::array);
    const std::optional<Cell> cell = sheet != m_sheets.end() ? sheet->cellOf(element.index) : std::nullopt;
    return cell ? std::optional(CellRef{static_cast<std::size_t>(sheet - m_sheets.begin()) + 1, *cell}) : std::nullopt;
}

std::optional<Element> ArraysGuide::elementAt(const CellRef& ref) const {
    return ref.grid > 0 ? m_sheets[ref.grid - 1].elementAt(ref.cell) : std::nullopt;
}

std::string ArraysGuide::nameOf(Element element) const {
    const Array& array = m_timeline->trace().arrays[element.array];
    return array.nameAt(element.index * array.type.elementBytes);
}

std::optional<CellRef> ArraysGuide::cellNamed(std::string_view name) const {
    const std::vector<std::string_view> words = split(name, "[], ");
    for (const Sheet& sheet : m_sheets) {
        const Array& array = m_timeline->trace().arrays[sheet.array];
        const std::vector<std::int64_t>& shape = array.type.shape;
        if (words.empty() || words.front() != array.name || (words.size() != 2 && words.size() != shape.size() + 1)) {
            continue;
        }
        std::int64_t index = 0;
        for (std::size_t mode = 1; mode < words.size(); ++mode) {
            const std::int64_t length = words.size() == 2 ? sheet.elements : shape[mode - 1];
            const std::int64_t at = parseNumber(words[mode]).value_or(-1);
            if (at < 0 || at >= length) {
                throw InputError(fmt::format("there is no element {}", shortened(name, 40)),
                                 "it is a " + array.typeText());
            }
            index = index * length + at;
        }
        if (const std::optional<CellRef> ref = cellOf({sheet.array, index})) {
            return ref;
        }
        throw InputError(fmt::format("{} is outside the part that is drawn", shortened(name, 40)),
                         "draw the arrays whole");
    }
    return std::nullopt;
}

std::vector<Element> ArraysGuide::sourcesOf(Element element) const {
    std::vector<Element> sources;
    for (std::optional<std::uint32_t> step; const Touch& touch : m_timeline->touchesOf(element)) {
        if (m_timeline->trace().accesses[touch.access].op != Op::Read && touch.step <= lastStep()) {
            // The threads of an atomic, or the members of a structure, all add to it.
            const bool isAnother = std::exchange(step, touch.step) != touch.step;
            sources.resize(isAnother ? 0 : sources.size());
            std::ranges::copy(sources.size() < 4096 ? m_timeline->sourcesOf(touch) : std::vector<Element>(),
                              std::back_inserter(sources));
        }
    }
    std::ranges::sort(sources);
    sources.erase(std::ranges::unique(sources).begin(), sources.end());
    return sources;
}

std::vector<CellRef> ArraysGuide::linksOf(const Figure& /*figure*/, const CellRef& ref) const {
    std::vector<CellRef> links;
    const std::optional<Element> element = elementAt(ref);
    for (const Element source : element ? sourcesOf(*element) : std::vector<Element>()) {
        if (const std::optional<CellRef> cell = cellOf(source)) {
            links.push_back(*cell);
        }
    }
    return links;
}

std::vector<Arrow> ArraysGuide::arrowsOf(const Figure& figure, const Selection& selection) const {
    std::vector<CellRef> targets;
    if (selection.cell && selection.cell->grid > 0) {
        targets = {*selection.cell};
    } else if (selection.thread) {
        targets = cellsOf(figure, *selection.thread);
        std::erase_if(targets,
                      [&](const CellRef& ref) { return figure.grids[ref.grid].markOf(ref.cell) != Mark::Mild; });
        targets.resize(std::min(targets.size(), maxNamed));
    }
    std::vector<Arrow> arrows;
    for (const CellRef& target : targets) {
        std::ranges::transform(thinned(linksOf(figure, target)), std::back_inserter(arrows),
                               [&](const CellRef& source) { return Arrow{source, target}; });
    }
    return arrows;
}

std::string ArraysGuide::historyLine(Element element, std::span<const Touch> alike) const {
    const Trace& trace = m_timeline->trace();
    const Access& access = trace.accesses[alike.front().access];
    constexpr auto engines =
        std::to_array<std::string_view>({"", "", "a TMA load of ", "a TMA store of ", "the wgmma of "});
    const std::string who = access.isWarpWide
                                ? fmt::format("{}{} {}", engines[static_cast<std::size_t>(access.engine)],
                                              trace.wording.warp(), access.warp)
                                : fmt::format("{}{} {}", trace.wording.thread(), alike.size() > 1 ? "s" : "",
                                              listOf(alike, [&](const Touch& touch) {
                                                  return trace.wording.placeOf(trace.block, touch.thread);
                                              }));
    const std::string what = access.op == Op::Read
                                 ? "read"
                                 : fmt::format("{} to {}", access.op == Op::Write ? "set" : "atomically updated",
                                               m_timeline->valueOf(element, alike.front().step, 7));
    return fmt::format("{}Step {}, {}: {} by {}{}.",
                       std::ranges::binary_search(m_steps, alike.front().step) ? "→ " : "", alike.front().step + 1,
                       m_timeline->trace().lines.nameOf(access.line), what, who,
                       access.remoteRank > 0 ? fmt::format(", in the block of rank {}", access.remoteRank - 1) : "");
}

Inspection ArraysGuide::explain(const Figure& figure, const CellRef& ref) const {
    const Trace& trace = m_timeline->trace();
    const std::optional<Element> element = elementAt(ref);
    if (!element) {
        const std::optional<std::int64_t> thread =
            ref.grid == 0 ? ThreadGrid(trace.block).numberAt(ref.cell) : std::nullopt;
        return thread ? explainThread(figure, static_cast<std::int32_t>(*thread))
                      : Inspection{.remarks = {"This is past the end."}};
    }
    const bool isShared = trace.arrays[element->array].space == Space::Shared;
    const std::string value = m_timeline->valueOf(*element, lastStep(), 7);
    Inspection inspection{nameOf(*element)};
    std::vector<std::string>& remarks = inspection.remarks;
    remarks.push_back(fmt::format("Element {} {}. The {} reads it {}.", element->index,
                                  value.empty() ? "is not written yet" : "holds " + value,
                                  isShared || !m_timeline->knowsOtherBlocks() ? trace.wording.block() : "launch",
                                  counted(m_timeline->readsOf(*element), "time")));
    if (const std::vector<Element> sources = sourcesOf(*element); !sources.empty()) {
        remarks.push_back(
            fmt::format("It came from {}.", listOf<Element>(sources, [&](Element source) { return nameOf(source); })));
    }
    const std::span<const Touch> asRun = m_timeline->touchesOf(*element);
    std::vector<Touch> touches(asRun.begin(), asRun.end());
    const auto keyOf = [&](const Touch& touch) { return std::pair(touch.step, trace.accesses[touch.access].op); };
    const auto ownKeyOf = [&](const Touch& touch) { return std::pair(keyOf(touch), touch.thread); };
    std::ranges::sort(touches, {}, ownKeyOf);
    touches.erase(std::ranges::unique(touches, {}, ownKeyOf).begin(), touches.end());
    std::vector<std::span<const Touch>> groups;
    for (auto first = touches.cbegin(); first != touches.cend(); first += std::ssize(groups.back())) {
        groups.emplace_back(first, std::ranges::upper_bound(first, touches.cend(), keyOf(*first), {}, keyOf));
    }
    // Of a long history, the part around the present.
    const auto now = static_cast<std::size_t>(
        std::ranges::count_if(groups, [&](const auto& group) { return group.front().step < lastStep(); }));
    const std::size_t from =
        std::min(now - std::min(now, maxLines / 2), groups.size() - std::min(groups.size(), maxLines));
    for (std::size_t i = from; i < std::min(groups.size(), from + maxLines); ++i) {
        remarks.push_back(historyLine(*element, groups[i]));
    }
    if (groups.size() > maxLines) {
        remarks.push_back(fmt::format("These are {} of {} steps that touch it.", maxLines, groups.size()));
    }
    constexpr std::size_t maxOthers = 6; // The timeline keeps one more.
    const std::span<const Touch> others = m_timeline->othersOn(*element);
    for (const Touch& other : others.first(std::min(others.size(), maxOthers))) {
        const Access& access = trace.accesses[other.access];
        remarks.push_back(fmt::format("Elsewhere, {} {} it on {}.", trace.nameOf({access.block, other.thread}),
                                      opVerbs[access.op], trace.lines.nameOf(access.line)));
    }
    if (others.size() > maxOthers) {
        remarks.emplace_back("Other blocks touch it more often than is listed here.");
    }
    return inspection;
}

Inspection ArraysGuide::explainThread(const Figure& /*figure*/, std::int32_t thread) const {
    const Trace& trace = m_timeline->trace();
    const auto own = static_cast<std::uint32_t>(thread);
    Inspection inspection{capitalised(trace.nameOf({static_cast<std::uint32_t>(m_timeline->block()), own}))};
    std::vector<std::string>& remarks = inspection.remarks;
    remarks.push_back(fmt::format("It is number {}: lane {} of {} {}.", thread, thread % warpSize, trace.wording.warp(),
                                  thread / warpSize));
    for (std::size_t i = 0; i < m_steps.size() && remarks.size() <= maxLines; ++i) {
        for (const std::uint32_t place : m_timeline->steps()[m_steps[i]].accesses) {
            const Access& access = trace.accesses[place];
            trace.forEachLaneOf(access, [&](std::uint32_t other, std::int64_t offset) {
                const auto [first, last] = elementsAt(trace.arrays[access.array], access, offset);
                if (other == own && !access.isWarpWide) {
                    remarks.push_back(fmt::format(
                        "{}: it {} {}{}{}.", capitalised(trace.lines.nameOf(access.line)), opVerbs[access.op],
                        nameOf({access.array, first}),
                        trace.arrays[access.array].type.shape.size() > 1 ? fmt::format(", element {}", first) : "",
                        last > first ? fmt::format(", and the next {}", last - first) : ""));
                }
            });
        }
    }
    if (remarks.size() > maxLines) {
        remarks.resize(maxLines);
        remarks.emplace_back("…");
    }
    return inspection;
}

} // namespace warplens::trace
