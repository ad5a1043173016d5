#include "core/views/banks/banks_figure.hpp"

#include "core/base/ranges.hpp"
#include "core/base/text.hpp"
#include "core/figure/model/guide.hpp"
#include "core/views/banks/access_grids.hpp"
#include "core/views/banks/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t lanesGrid = 0;
constexpr std::size_t tileGrid = 1;
constexpr std::size_t banksGrid = 2;

class BanksGuide : public Guide {
public:
    BanksGuide(const Traffic& traffic, std::size_t instruction, const Offsets& offsets)
        : m_access(traffic.accessOf(instruction, offsets)), m_schedule(scheduleOf(m_access)),
          m_collisions(collisionsOf(m_access)), m_first(traffic.ownerOf(instruction, 0)), m_bits(traffic.elementBits()),
          m_width(traffic.width()) {
        for (int lane = 0; lane < warpSize; ++lane) {
            for (std::int64_t value = 0; m_access.isActive(lane) && value < m_width; ++value) {
                m_cells[lane].push_back(traffic.cellOf(m_first.thread + lane, m_first.value + value).value_or(Cell()));
            }
        }
    }

    [[nodiscard]] const WarpAccess& access() const { return m_access; }
    [[nodiscard]] const Schedule& schedule() const { return m_schedule; }
    [[nodiscard]] std::vector<Grid> grids() const { return {lanesGridOf(m_access), tile(), banksGridOf(m_access)}; }

    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& figure, const CellRef& ref) const override {
        std::vector<CellRef> links;
        const auto link = [&](std::size_t grid, Owner owner) {
            const Grid& to = figure.grids[grid];
            links.push_back({grid, to.extent.cellAt(to.ownership()->indexOf(owner))});
        };
        for (const auto [lane, value] : figure.grids[ref.grid].ownership()->ownersOf(ref.cell)) {
            if (const Collision* const collision = collisionOf(lane)) {
                std::ranges::for_each(collision->lanes, [&](std::int32_t other) { link(lanesGrid, {other, 0}); });
            }
            for (std::int32_t element = 0; ref.grid != lanesGrid && element < m_width; ++element) {
                const auto [firstWord, lastWord] = wordsOf(element);
                if (ref.grid == banksGrid && value >= firstWord && value <= lastWord) {
                    link(tileGrid, {lane, element});
                }
                for (std::int32_t word = firstWord; ref.grid == tileGrid && element == value && word <= lastWord;
                     ++word) {
                    link(banksGrid, {lane, word});
                }
            }
        }
        return links;
    }

    [[nodiscard]] Inspection explain(const Figure& figure, const CellRef& ref) const override {
        const std::span<const Owner> owners = figure.grids[ref.grid].ownership()->ownersOf(ref.cell);
        constexpr auto ofEmpty = std::to_array({"This lane takes no part.", "This instruction does not touch it.",
                                                "This bank is idle in this wavefront."});
        if (owners.empty()) {
            return {.remarks = {ofEmpty[ref.grid]}};
        }
        Inspection inspection;
        for (const auto [lane, value] : owners) {
            inspection.chains.push_back(
                chainOf(lane, ref.grid == banksGrid ? value * 32 / m_bits : value, ref.grid != lanesGrid));
        }
        const Collision* const collision = collisionOf(owners.front().thread);
        inspection.remarks.push_back(
            collision != nullptr
                ? fmt::format("A conflict: {}.", toString(*collision))
                : "There is no conflict: no other lane of this phase needs a different word from the same banks.");
        if (owners.size() > 1) {
            inspection.remarks.push_back(fmt::format("{} lanes share this word, which costs nothing.", owners.size()));
        }
        return inspection;
    }

private:
    /// The first and last of a lane's words that hold one of its elements.
    [[nodiscard]] std::pair<std::int32_t, std::int32_t> wordsOf(std::int32_t element) const {
        return {element * m_bits / 32, ((element + 1) * m_bits - 1) / 32};
    }

    [[nodiscard]] const Collision* collisionOf(std::int32_t lane) const {
        const auto found = std::ranges::find_if(m_collisions, [&](const Collision& collision) {
            return std::ranges::binary_search(collision.lanes, lane);
        });
        return found != m_collisions.end() ? &*found : nullptr;
    }

    [[nodiscard]] Chain chainOf(std::int32_t lane, std::int32_t element, bool isOneElement) const {
        const Cell cell = m_cells[lane][element];
        const std::int64_t byte = m_access.addresses[lane] + element * m_bits / 8;
        std::vector<std::int32_t> banks = banksOf(m_access, lane);
        if (const auto [first, last] = wordsOf(element); isOneElement) {
            banks = {banks.begin() + first, banks.begin() + last + 1};
        }
        return {{"lane", std::to_string(lane), fmt::format("T{} V{}", m_first.thread + lane, m_first.value + element)},
                {"coordinate", fmt::format("(row {}, col {})", cell.row, cell.col),
                 isOneElement || m_width == 1 ? "" : fmt::format("the first of {}", m_width)},
                {"byte", std::to_string(byte), fmt::format("offset {}", byte * 8 / m_bits)},
                {banks.size() > 1 ? "banks" : "bank", rangesText(banks)},
                {"wavefront", std::to_string(m_schedule.wavefront[lane]),
                 fmt::format("phase {}", m_schedule.phaseOf(lane))}};
    }

    /// The smallest rectangle that has all the elements.
    [[nodiscard]] Grid tile() const {
        std::optional<Cell> first;
        Cell last;
        for (const std::vector<Cell>& cells : m_cells) {
            for (const Cell& cell : cells) {
                const Cell sofar = first.value_or(cell);
                first = {std::min(sofar.row, cell.row), std::min(sofar.col, cell.col)};
                last = {std::max(last.row, cell.row), std::max(last.col, cell.col)};
            }
        }
        const Cell origin = first.value_or(last);
        return footprint(
            {.name = "Tile", .extent = {last.row - origin.row + 1, last.col - origin.col + 1}, .origin = origin},
            m_access, m_width, [&](std::int32_t lane, std::int64_t value) {
                return Cell{m_cells[lane][value].row - origin.row, m_cells[lane][value].col - origin.col};
            });
    }

    WarpAccess m_access;
    Schedule m_schedule;
    std::vector<Collision> m_collisions;
    Owner m_first;
    int m_bits;
    std::int64_t m_width;
    std::array<std::vector<Cell>, warpSize> m_cells;
};

} // namespace

Figure banksFigure(const MemoryReport& report, InstructionRef which, std::optional<std::size_t> phase) {
    const CopyReport& copy = report.copies[which.copy];
    const Traffic& traffic = report.trafficOf(which.layout, which.copy);
    const auto guide = std::make_shared<const BanksGuide>(traffic, which.instruction,
                                                          report.offsetsOf(which.layout, traffic.region()));
    const Schedule& schedule = guide->schedule();
    Figure figure{.title = fmt::format("{}: {}", shortNameOf(copy), conflictText(schedule)),
                  .subtitle = fmt::format("{} {} {}", report.instructionOf(which.layout, which.copy),
                                          copy.isWriter ? "to" : "from", report.textOf(which.layout)),
                  .grids = guide->grids(),
                  .threads = warpSize,
                  .key = {fmt::format("In {}: {}.", instructionText(traffic, which.instruction),
                                      costText(schedule.cost(), "wavefront")),
                          collisionsKey(guide->access(), phase)},
                  .guide = guide,
                  .instruction = which,
                  .style = {.threadNoun = "Lane", .colourings = std::vector<ColourBy>(), .coloursByLane = true},
                  .labelKey = "Colours and numbers are lanes."};
    figure.placement = {{{0, 0}, {1, 0}, {0, 1}}, true};
    if (phase) {
        const Phase& lit = schedule.phases[*phase];
        figure.emphasis = Focus(fmt::format("{}-{}", lit.firstLane, lit.firstLane + lit.lanes - 1));
    }
    if (const std::vector<std::string> lines = collisionLines(guide->access()); !lines.empty()) {
        figure.notes.push_back({"Colliding lanes", join(lines, "\n")});
    }

    figure.notes.push_back({"Phases and wavefronts",
                            "A warp's instruction is served in phases, each for a group of lanes. A bank serves "
                            "one 4-byte word per wavefront, so a phase takes as many wavefronts as its busiest "
                            "bank has different words. Lanes of different phases never collide."});
    if (traffic.region().stages > 1) {
        figure.notes.push_back(
            {"Stages", fmt::format("Each stage has {} columns, which follow those of the stage before.",
                                   traffic.region().extent.cols)});
    }
    return figure;
}

} // namespace warplens
