#include "core/base/text.hpp"
#include "core/figure/model/guide.hpp"
#include "core/views/trace/overviews.hpp"

#include <fmt/ranges.h>

#include <numeric>

namespace warplens::trace {
namespace {

enum Part : std::uint8_t { Threads, Warps, Blocks, Private, Shared, Global };

std::vector<const Array*> arraysIn(const Trace& trace, bool isShared) {
    std::vector<const Array*> arrays;
    for (const Array& array : trace.arrays) {
        if (!array.isInternal && (array.space == Space::Shared) == isShared) {
            arrays.push_back(&array);
        }
    }
    return arrays;
}

std::string namesOf(std::span<const Array* const> arrays) {
    std::vector<std::string> names(arrays.size());
    std::ranges::transform(arrays, names.begin(), &Array::name);
    return names.empty() ? "no array" : shortened(join(names, ", "), 120);
}

class LaunchGuide : public Guide {
public:
    explicit LaunchGuide(std::shared_ptr<const Timeline> timeline)
        : m_timeline(std::move(timeline)), m_trace(m_timeline->trace()) {}

    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& /*figure*/, const CellRef& /*ref*/) const override {
        return {};
    }

    [[nodiscard]] Inspection explain(const Figure& figure, const CellRef& ref) const override {
        const std::span<const Owner> owners = figure.grids[ref.grid].ownership()->ownersOf(ref.cell);
        const Wording& words = m_trace.wording;
        if (figure.grids[ref.grid].markOf(ref.cell) == Mark::Absent) {
            return {.remarks = {"This is past the end."}};
        }
        if (ref.grid == Threads || ref.grid == Private) {
            return explainThread(figure, owners.front().thread);
        }
        if (ref.grid == Warps) {
            return {fmt::format("{} {}", capitalised(words.warp()), ref.cell.col),
                    {},
                    {fmt::format("It has the {}s numbered {} to {}.", words.thread(), owners.front().thread,
                                 owners.back().thread)}};
        }
        if (ref.grid == Global) {
            const Array& array = *arraysIn(m_trace, false)[ref.cell.col];
            return {array.name,
                    {},
                    {fmt::format("Every {} of the launch can reach this {} {}.", words.thread(), words.of(array.space),
                                 array.typeText())}};
        }
        const std::string name =
            fmt::format("{} {}", words.block(),
                        words.placeOf(m_trace.grid, ThreadGrid(m_trace.grid).numberAt(ref.cell).value_or(0)));
        return {
            capitalised(name),
            {},
            {fmt::format("Its {} memory has its own {}. No {} of another {} can reach that.", words.of(Space::Shared),
                         namesOf(arraysIn(m_trace, true)), words.thread(), words.block())}};
    }

    [[nodiscard]] Inspection explainThread(const Figure& /*figure*/, std::int32_t thread) const override {
        const Wording& words = m_trace.wording;
        const Wording sycl{words.syclRank > 0 ? words.syclRank : std::max(m_trace.grid.rank(), m_trace.block.rank())};
        const std::int64_t block = m_timeline->block();
        const auto cuda = [](const std::array<std::int64_t, 3>& place) {
            return fmt::format("({})", fmt::join(place, ","));
        };
        const auto [all, global] =
            globalPlaceOf(m_trace, {static_cast<std::uint32_t>(block), static_cast<std::uint32_t>(thread)});
        std::vector<std::string> remarks{
            fmt::format(
                "In CUDA: threadIdx {}, blockIdx {}, lane {} of warp {}. blockIdx × blockDim + threadIdx is {}.",
                cuda(m_trace.block.placeOf(thread)), cuda(m_trace.grid.placeOf(block)), thread % warpSize,
                thread / warpSize, cuda(all.placeOf(global))),
            fmt::format(
                "In SYCL: local id {}, group id {}, global id {}, item {} of sub-group {}. Its global linear id is {}.",
                sycl.placeOf(m_trace.block, thread), sycl.placeOf(m_trace.grid, block), sycl.placeOf(all, global),
                thread % warpSize, thread / warpSize, global)};
        if (words.syclRank > 0) {
            std::ranges::reverse(remarks);
        }
        remarks.push_back(
            fmt::format("It can reach its own private memory, the {} memory of its {} ({}), and global memory ({}).",
                        words.of(Space::Shared), words.block(), namesOf(arraysIn(m_trace, true)),
                        namesOf(arraysIn(m_trace, false))));
        return {capitalised(m_trace.nameOf({static_cast<std::uint32_t>(block), static_cast<std::uint32_t>(thread)})),
                {},
                std::move(remarks)};
    }

private:
    std::shared_ptr<const Timeline> m_timeline;
    const Trace& m_trace;
};

/// Gives each thread the cells that `indicesOf` names.
template <class IndicesOf>
Grid owned(Grid grid, std::string caption, std::int64_t threads, const IndicesOf& indicesOf) {
    std::vector<std::vector<std::int64_t>> indices(threads);
    for (std::int64_t thread = 0; thread < threads; ++thread) {
        indices[thread] = indicesOf(thread);
    }
    grid.content = Ownership(grid.extent, std::move(indices));
    grid.caption = std::move(caption);
    return grid;
}

} // namespace

Figure launchFigure(const std::shared_ptr<const Timeline>& timeline) {
    using Indices = std::vector<std::int64_t>;
    const Trace& trace = timeline->trace();
    const Wording& words = trace.wording;
    if (trace.grid.count() > maxGridCells / 4) {
        Figure figure{.title = fmt::format("{} are too many to draw", counted(trace.grid.count(), words.block()))};
        figure.grids.push_back(threadsGrid(trace));
        figure.threads = trace.block.count();
        figure.placement.positions.emplace_back();
        return figure;
    }
    const std::int64_t threads = trace.block.count();
    const ThreadGrid blocks(trace.grid);
    const auto ownBlock = [&](std::int64_t) {
        return Indices{blocks.extent.indexOf(blocks.cellOf(timeline->block()))};
    };
    const auto plural = [](std::string_view word) { return capitalised(word) + 's'; };
    const auto sizeText = [&](const Dim3& size) {
        const std::size_t rank = words.syclRank > 0 ? words.syclRank : size.rank();
        Indices sides(size.sides.begin(), size.sides.begin() + static_cast<std::ptrdiff_t>(rank));
        std::reverse(sides.begin(), words.syclRank > 0 ? sides.end() : sides.begin());
        return fmt::format("{}", fmt::join(sides, "×"));
    };
    Figure figure{.title = fmt::format("{}, {} {}", shortened(timeline->report().kernel, 40), words.block(),
                                       words.placeOf(trace.grid, timeline->block())),
                  .subtitle =
                      fmt::format("{} of {} {}s, each of {} {}s in {}", words.syclRank > 0 ? "An ND-range" : "A grid",
                                  sizeText(trace.grid), words.block(), sizeText(trace.block), words.thread(),
                                  counted((threads + warpSize - 1) / warpSize, words.warp())),
                  .threads = threads,
                  .key = {fmt::format("A cell has the colours of this {}'s {}s that are in it or can reach it. Click "
                                      "one of them to see only its own.",
                                      words.block(), words.thread())},
                  .guide = std::make_shared<const LaunchGuide>(timeline)};
    const std::vector<const Array*> globals = arraysIn(trace, false);
    Grid global{.name = "Global memory",
                .extent = {1, std::max<std::int64_t>(1, std::ssize(globals))},
                .rowAxis = "",
                .colAxis = "",
                .isFootprint = true,
                .isBare = true};
    global.marks.resize(globals.empty() ? 1 : 0, Mark::Absent);
    global.labelling = Labelling{
        [timeline, globals](Cell cell) { return globals.empty() ? "" : shortened(globals[cell.col]->name, 7); }, "000"};
    Indices everyArray(globals.size());
    std::iota(everyArray.begin(), everyArray.end(), 0);
    Grid own = threadsGrid(trace);
    own.name = "Private memory";
    own.isBare = true;
    Grid shared = blocks.grid(capitalised(words.of(Space::Shared)) + " memory", words);
    shared.isBare = true;
    own.rowAxis = own.colAxis = shared.rowAxis = shared.colAxis = "";

    figure.grids.push_back(threadsGrid(trace));
    figure.grids.push_back(
        owned(ThreadGrid(Dim3{{(threads + warpSize - 1) / warpSize, 1, 1}}).grid(plural(words.warp()), {}), "", threads,
              [](std::int64_t thread) { return Indices{thread / warpSize}; }));
    figure.grids.push_back(owned(blocks.grid(plural(words.block()), words), "", threads, ownBlock));
    figure.grids.push_back(std::move(own));
    figure.grids.push_back(owned(std::move(shared), "", threads, ownBlock));
    figure.grids.push_back(owned(std::move(global), "", threads, [&](std::int64_t) { return everyArray; }));
    figure.placement = {inRows(std::array<std::int64_t, 2>{Private, std::ssize(figure.grids) - Private}), false, 1.4};
    return figure;
}

} // namespace warplens::trace
