#include "core/views/compare/operand_handover.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/registers.hpp"
#include "core/figure/model/repeated_grid.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

Grid sideOf(const Grid& grid, const std::string& title, const char* name, Extent tile) {
    if (grid.offsets() != nullptr || grid.memory() == Storage::Tensor) {
        throw InputError(fmt::format("{} is {}, so no thread holds it", title,
                                     grid.offsets() != nullptr ? "a layout in memory" : "in tensor memory"),
                         "compare takes A, B or C of an MMA, S or D of a copy, and Triton's tensors");
    }
    Grid side = repeatedOver(grid, tile);
    side.registers.prefix = lowercase(grid.name);
    side.rowGroups = tile == grid.extent && !grid.isTransposed ? grid.rowGroups : side.rowGroups;
    side.name = name;
    side.caption = shortened(title, 32) + (grid.caption.empty() ? "" : ", " + grid.caption);
    return side;
}

} // namespace

OperandHandover::OperandHandover(const Grid& source, std::string sourceName, const Grid& target, std::string targetName)
    : isRepeated(source.extent != target.extent), fromName(std::move(sourceName)), toName(std::move(targetName)),
      from(sideOf(source, fromName, "From", commonTileOf(source.extent, target.extent))),
      to(sideOf(target, toName, "To", from.extent)) {
    if (from.ownership() != nullptr && from.ownership()->unownedCells() > 0) {
        throw InputError(fmt::format("{} has {} that no thread holds", fromName,
                                     counted(source.ownership()->unownedCells(), "cell")));
    }
    if (source.name == "C" && source.ownership() != nullptr && source.ownership()->maxOwners() > 1) {
        warnings.push_back(
            {fromName + " is split along K, so its threads hold partial sums",
             "the verdict holds only after those have been added up, so that each of the threads has the whole sum"});
    }
    if (to.ownership() == nullptr) {
        counts.back() = to.extent.rows * to.extent.cols;
        return;
    }
    const Ownership& receivers = *to.ownership();
    if (from.ownership() == nullptr) {
        counts.back() = std::ssize(receivers.threads()) * receivers.valuesPerThread() - receivers.valuesOutside();
        for (std::int64_t index = 0; index < to.extent.rows * to.extent.cols; ++index) {
            to.marks.push_back(receivers.ownersOf(to.extent.cellAt(index)).empty() ? Mark::None : Mark::Severe);
        }
        return;
    }
    if (from.lanesPerWarp() != to.lanesPerWarp()) {
        throw InputError(fmt::format("{} is for warps of {} lanes, but {} is for warps of {}", fromName,
                                     from.lanesPerWarp(), toName, to.lanesPerWarp()));
    }
    const Handover& handover = inRegisters.emplace(*from.ownership(), receivers, receivers.lanesPerWarp());
    counts = handover.counts();
    to.marks.resize(handover.movementsByCell().size());
    std::ranges::transform(handover.movementsByCell(), to.marks.begin(), [](Movement movement) {
        return std::array{Mark::None, Mark::Mild, Mark::Severe}[static_cast<std::size_t>(movement)];
    });
}

std::string valueName(const Grid& grid, std::int32_t value) {
    return grid.type ? registerLabel(grid, *grid.type, value) : fmt::format("V{}", value);
}

std::string sourceText(const OperandHandover& handover, const Move& move, bool isOfOneThread) {
    constexpr std::size_t maxListed = 4;
    std::vector<std::string> names;
    for (const std::int32_t value : std::span(move.values).first(std::min(move.values.size(), maxListed))) {
        names.push_back(valueName(handover.from, value));
    }
    return fmt::format(
        "{}{}{}", join(names, " or "), move.values.size() > maxListed ? "…" : "",
        isOfOneThread && move.movement != Movement::SameThread ? fmt::format(" of T{}", move.threads.front()) : "");
}

std::string meansOf(Movement movement) {
    return std::array{"", "shuffle", "shared memory"}[static_cast<std::size_t>(movement)];
}

std::string explanationOf(Movement verdict) {
    constexpr auto meanings =
        std::to_array({"Every thread has the elements that it needs, so no data moves between threads.",
                       "Every warp has the elements that it needs, but some are in other lanes.",
                       "Some elements are only in other warps, so they must go through shared memory."});
    return meanings[static_cast<std::size_t>(verdict)];
}

std::string explanationOf(const OperandHandover& handover) {
    if (handover.from.ownership() == nullptr || handover.to.ownership() == nullptr) {
        return (handover.to.ownership() == nullptr ? handover.toName : handover.fromName) + " is in shared memory.";
    }
    const std::optional<ElementType>& given = handover.from.type;
    const std::optional<ElementType>& taken = handover.to.type;
    return explanationOf(handover.verdict()) + (given && taken && given->name != taken->name
                                                    ? fmt::format(" Convert {} to {}.", given->name, taken->name)
                                                    : "");
}

std::string countsText(const OperandHandover& handover) {
    const auto [own, near, far] = handover.counts;
    return fmt::format("Of {}: {} in the same thread, {} by shuffle, {} through shared memory.",
                       counted(own + near + far, "value"), own, near, far);
}

} // namespace warplens
