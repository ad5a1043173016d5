#include "core/views/compare/handover_figure.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/guide.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

class HandoverGuide : public Guide {
public:
    explicit HandoverGuide(std::shared_ptr<const OperandHandover> handover) : m_handover(std::move(handover)) {}

    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& /*figure*/, const CellRef& ref) const override {
        return {{1 - ref.grid, ref.cell}};
    }

    [[nodiscard]] Inspection explain(const Figure& /*figure*/, const CellRef& ref) const override {
        constexpr std::size_t maxChains = 64;

        const Ownership* const ownership = m_handover->to.ownership();
        const std::span<const Owner> receivers =
            ownership != nullptr ? ownership->ownersOf(ref.cell) : std::span<const Owner>();
        Inspection inspection;
        if (const std::optional<Handover>& analysis = m_handover->inRegisters) {
            for (const Owner& receiver : receivers.first(std::min(receivers.size(), maxChains))) {
                const auto [movement, holder] = analysis->nearestOwnerOf(receiver);
                inspection.chains.push_back({stepOf("from", m_handover->from, holder),
                                             {"by", movement == Movement::SameThread ? "no move" : meansOf(movement)},
                                             stepOf("to", m_handover->to, receiver)});
            }
        }
        if (receivers.size() > maxChains) {
            inspection.remarks.push_back(fmt::format("These are {} of its {} receivers.", maxChains, receivers.size()));
        }
        if (inspection.chains.empty()) {
            const bool isUnwanted = ownership != nullptr && receivers.empty();
            inspection.remarks.push_back(isUnwanted ? "No thread needs this element." : explanationOf(*m_handover));
        }
        return inspection;
    }

private:
    static Step stepOf(const char* label, const Grid& grid, Owner owner) {
        return {label, fmt::format("T{} V{}", owner.thread, owner.value),
                fmt::format("{}warp {}, lane {}", grid.type ? valueName(grid, owner.value) + ", " : "",
                            owner.thread / grid.lanesPerWarp(), owner.thread % grid.lanesPerWarp())};
    }

    std::shared_ptr<const OperandHandover> m_handover;
};

} // namespace

Figure handoverFigure(const std::shared_ptr<const OperandHandover>& handover) {
    constexpr auto titles = std::to_array({"same thread", "needs a shuffle", "needs shared memory"});
    Figure figure{.title =
                      fmt::format("{} to {}: {}", shortened(handover->fromName, 24), shortened(handover->toName, 24),
                                  titles[static_cast<std::size_t>(handover->verdict())]),
                  .subtitle = fmt::format("{} {}×{}", handover->isRepeated ? "both repeated to" : "over",
                                          handover->to.extent.rows, handover->to.extent.cols),
                  .grids = {handover->from, handover->to},
                  .mainGrid = 0,
                  .key = {explanationOf(*handover) + " " + countsText(*handover)},
                  .guide = std::make_shared<const HandoverGuide>(handover)};
    for (const Grid& grid : figure.grids) {
        figure.threads =
            std::max(figure.threads, grid.ownership() != nullptr ? std::ssize(grid.ownership()->threads()) : 0);
    }
    if (handover->counts[1] > 0) {
        figure.key.emplace_back("A dot marks an element that comes from another lane.");
    }
    if (handover->counts[2] > 0 && !handover->to.marks.empty()) {
        figure.key.emplace_back("Orange marks an element that some warp needs but does not hold.");
    }
    return figure;
}

} // namespace warplens
