#include "core/views/trace/line_costs.hpp"

#include "core/base/ranges.hpp"
#include "core/base/text.hpp"
#include "core/figure/model/guide.hpp"
#include "core/views/banks/access_grids.hpp"
#include "core/views/trace/sheets.hpp"

#include <fmt/core.h>

#include <cmath>

namespace warplens::trace {
namespace {

double wasteOf(const LineCost& cost) {
    return static_cast<double>(cost.cost.actual) / static_cast<double>(std::max<std::int64_t>(1, cost.cost.ideal));
}

/// The most wasteful of a line's costs, or of all if it has none. At equal waste, shared memory comes first.
const LineCost& worstOf(std::span<const LineCost> costs, std::int32_t line) {
    return *std::ranges::max_element(costs, {}, [&](const LineCost& cost) {
        return std::tuple(cost.line == line, wasteOf(cost), cost.space == Space::Shared);
    });
}

/// One warp's request to one array, drawn three times: as lanes, as elements, and on the hardware.
class RequestGuide : public Guide {
public:
    RequestGuide(const LineCost& cost, const Array* array)
        : m_worst(cost.worst), m_access(m_worst.access), m_isShared(cost.space == Space::Shared) {
        if (array != nullptr) {
            m_array = {.name = array->name, .type = array->type};
        }
        for (int lane = 0; lane < warpSize; ++lane) {
            if (m_access.isActive(lane)) {
                m_sectors.insert(m_access.addresses[lane] / nvidia.sectorBytes);
            }
        }
    }

    [[nodiscard]] Grid elements(Sheet sheet, const Trace& trace) const {
        const std::int64_t bytes = trace.arrays[sheet.array].type.elementBytes;
        const auto indexOf = [&](std::int32_t lane, std::int64_t value) {
            return (m_access.addresses[lane] - m_worst.arrayStart) / bytes + value;
        };
        const std::int64_t values = std::max<std::int64_t>(1, m_access.kind.bytes / bytes);
        std::vector<std::int64_t> indices;
        for (int lane = 0; lane < warpSize; ++lane) {
            if (m_access.isActive(lane)) {
                indices.insert(indices.end(), {indexOf(lane, 0), indexOf(lane, values - 1)});
            }
        }
        // A vector may run on into the next row.
        for (std::size_t i = 0, count = indices.size(); i < count; i += 2) {
            const std::int64_t rowStart = indices[i + 1] / sheet.pitch * sheet.pitch;
            if (rowStart > indices[i]) {
                indices.insert(indices.end(), {rowStart - 1, rowStart});
            }
        }
        cutDown(sheet, indices);
        if (sheet.extent.rows * sheet.extent.cols > maxGridCells) {
            return {};
        }
        return footprint(gridOf(sheet, trace), m_access, values, [&](std::int32_t lane, std::int64_t value) {
            return sheet.cellOf(indexOf(lane, value)).value_or(Cell());
        });
    }

    /// Each column is one of the sectors that the request fetches.
    [[nodiscard]] Grid sectors() const {
        const std::int64_t word = std::min<std::int64_t>(m_access.kind.bytes, nvidia.bytesPerBank);
        const std::int64_t values = std::min<std::int64_t>(m_access.kind.bytes, nvidia.sectorBytes) / word;
        return footprint({.name = "Sectors",
                          .extent = {nvidia.sectorBytes / word, std::ssize(m_sectors)},
                          .rowAxis = "word",
                          .colAxis = "sector"},
                         m_access, values, [&](std::int32_t lane, std::int64_t value) {
                             const std::int64_t address = m_access.addresses[lane];
                             return Cell{(address + value * word) % nvidia.sectorBytes / word, sectorOf(lane)};
                         });
    }

    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& /*figure*/, const CellRef& /*ref*/) const override {
        return {};
    }

    [[nodiscard]] Inspection explain(const Figure& figure, const CellRef& ref) const override {
        Inspection inspection;
        for (const Owner owner : figure.grids[ref.grid].ownership()->ownersOf(ref.cell)) {
            inspection.chains.push_back(chainOf(owner.thread));
        }
        if (inspection.chains.empty()) {
            inspection.remarks.emplace_back("No lane of this request uses it.");
        }
        return inspection;
    }

private:
    [[nodiscard]] std::int64_t sectorOf(std::int32_t lane) const {
        return std::distance(m_sectors.begin(), m_sectors.find(m_access.addresses[lane] / nvidia.sectorBytes));
    }

    [[nodiscard]] Chain chainOf(std::int32_t lane) const {
        const std::int64_t byte = m_access.addresses[lane] - m_worst.arrayStart;
        Chain chain{{"lane", std::to_string(lane), fmt::format("thread {}", m_worst.warp * warpSize + lane)},
                    {"byte", std::to_string(byte), m_array.name.empty() ? "" : m_array.nameAt(byte)}};
        if (m_isShared) {
            const std::vector<std::int32_t> banks = banksOf(m_access, lane);
            chain.push_back({banks.size() > 1 ? "banks" : "bank", rangesText(banks)});
            chain.push_back({"wavefront", std::to_string(scheduleOf(m_access).wavefront[lane])});
        } else {
            chain.push_back({"sector", std::to_string(sectorOf(lane))});
        }
        return chain;
    }

    LineCost::Worst m_worst;
    WarpAccess m_access;
    bool m_isShared;
    Array m_array; ///< Only its name and type, which are empty if the unoptimized code has no such array.
    std::set<std::int64_t> m_sectors;
};

} // namespace

std::vector<LineRemark> remarksOf(const Report& report) {
    std::vector<LineRemark> remarks;
    for (std::span<const LineCost> rest = report.costs; !rest.empty();) {
        const std::int32_t line = rest.front().line;
        const std::span own = std::ranges::equal_range(rest, line, {}, &LineCost::line);
        rest = rest.subspan(own.size());
        const double waste = wasteOf(worstOf(own, line));
        std::vector<std::string> details(own.size());
        std::ranges::transform(own, details.begin(),
                               [&](const LineCost& cost) { return toString(cost, report.trace.lines); });
        // Rounding up keeps a small waste from reading as none.
        remarks.push_back({line, waste > 1 ? fmt::format("{:.3g}× ideal", std::ceil(10 * waste - 1e-9) / 10) : "ideal",
                           join(details, "\n"), waste > 1});
    }
    return remarks;
}

TracePlace toggledBanksOf(TracePlace place, std::int32_t line) {
    const bool isShown = std::exchange(place.banksLine, line) == line && place.subject == TracePlace::Subject::Banks;
    place.subject = isShown ? TracePlace::Subject::Arrays : TracePlace::Subject::Banks;
    return place;
}

Figure costFigure(const Timeline& timeline, const TracePlace& place) {
    const Trace& trace = timeline.trace();
    if (timeline.report().costs.empty()) {
        return {.title = "This launch has no access whose cost is known"};
    }
    const LineCost& cost = worstOf(timeline.report().costs, place.banksLine);
    const WarpAccess& access = cost.worst.access;
    const auto array = std::ranges::find(trace.arrays, cost.array, &Array::name);
    const auto guide = std::make_shared<const RequestGuide>(cost, array != trace.arrays.end() ? &*array : nullptr);
    const bool isShared = cost.space == Space::Shared;
    Figure figure{.title = fmt::format("{} {} {}: {}", capitalised(trace.lines.nameOf(cost.line)), opVerbs[cost.op],
                                       cost.array, costText(cost.worst.cost, isShared ? "wavefront" : "sector")),
                  .subtitle = fmt::format("The worst of {}: {} by {} {} of {} {}", counted(cost.requests, "request"),
                                          toString(access.kind), trace.wording.warp(), cost.worst.warp,
                                          trace.wording.block(), trace.wording.placeOf(trace.grid, cost.worst.block)),
                  .threads = warpSize,
                  .key = {isShared ? collisionsKey(access, std::nullopt)
                                   : "Each column of Sectors is 32 bytes that are fetched whole, used or not."},
                  .guide = guide,
                  .lines = {cost.line},
                  .labelKey = "Colours and numbers are lanes."};
    figure.style.threadNoun = "Lane";
    figure.style.colourings.emplace();
    figure.style.coloursByLane = true;
    if (isShared) {
        figure.grids.push_back(lanesGridOf(access));
    }
    if (array != trace.arrays.end()) {
        if (Grid grid = guide->elements(wholeSheetOf(timeline, array - trace.arrays.begin(), place), trace);
            !grid.name.empty()) {
            grid.isMinor = grid.extent.rows > warpSize / 2 || grid.extent.cols > warpSize;
            figure.grids.push_back(std::move(grid));
        }
    }
    figure.grids.push_back(isShared ? banksGridOf(access) : guide->sectors());
    packInRows(figure, 1);
    return figure;
}

} // namespace warplens::trace
