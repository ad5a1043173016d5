#include "core/views/compare/handover.hpp"

#include "core/base/cancellation.hpp"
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
                         "compare takes A, B or C of an MMA, and S or D of a copy");
    }
    Grid side = repeatedOver(grid, tile);
    side.registerPrefix = lowercase(grid.name);
    side.name = name;
    side.caption = shortened(title, 32) + (grid.caption.empty() ? "" : ", " + grid.caption);
    return side;
}

void sortUnique(std::vector<std::int32_t>& numbers) {
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
}

} // namespace

Handover::Handover(const Grid& source, std::string sourceName, const Grid& target, std::string targetName)
    : fromName(std::move(sourceName)), toName(std::move(targetName)),
      from(sideOf(source, fromName, "From", commonTileOf(source.extent, target.extent))),
      to(sideOf(target, toName, "To", from.extent)) {
    if (from.ownership() != nullptr && from.ownership()->unownedCells() > 0) {
        throw InputError(fmt::format("{} has {} that no thread holds", fromName,
                                     counted(source.ownership()->unownedCells(), "cell")));
    }
    if (source.name == "C" && source.ownership() != nullptr && source.ownership()->maxOwners() > 1) {
        warnings.push_back({fromName + " is split along K, so its threads hold partial sums",
                            "the verdict holds once every one of them has the whole sum"});
    }
    const std::int64_t cells = to.extent.rows * to.extent.cols;
    if (to.ownership() == nullptr) {
        counts.back() = cells;
        return;
    }
    to.marks.resize(cells);
    for (std::int64_t index = 0; index < cells; ++index) {
        const Cell cell = to.extent.cellAt(index);
        for (const Owner& receiver : to.ownership()->ownersOf(cell)) {
            const auto movement = static_cast<std::size_t>(nearestOwnerOf(cell, receiver.thread).movement);
            ++counts[movement];
            to.marks[index] = std::max(to.marks[index], std::array{Mark::None, Mark::Mild, Mark::Severe}[movement]);
        }
    }
}

NearestOwner Handover::nearestOwnerOf(Cell cell, std::int32_t receiver) const {
    if (from.ownership() == nullptr || to.ownership() == nullptr) {
        return {};
    }
    const std::span<const Owner> holders = from.ownership()->ownersOf(cell);
    const auto firstFrom = [&](std::int32_t thread) {
        return std::ranges::lower_bound(holders, thread, {}, &Owner::thread);
    };
    if (const auto own = firstFrom(receiver); own != holders.end() && own->thread == receiver) {
        return {Movement::SameThread, *own};
    }
    const std::int32_t warp = receiver / warpSize;
    if (const auto near = firstFrom(warp * warpSize); near != holders.end() && near->thread / warpSize == warp) {
        return {Movement::Shuffle, *near};
    }
    return {Movement::SharedMemory, holders.front()};
}

Movement Handover::verdict() const {
    if (counts[2] > 0) {
        return Movement::SharedMemory;
    }
    return counts[1] > 0 ? Movement::Shuffle : Movement::SameThread;
}

std::vector<Move> Handover::moves(std::optional<std::int32_t> thread) const {
    const Ownership* const receivers = to.ownership();
    if (receivers == nullptr || from.ownership() == nullptr) {
        return {};
    }
    std::vector<Move> all(receivers->valuesPerThread());
    for (const std::int32_t receiver : receivers->threads()) {
        const std::vector<std::int64_t> indices =
            thread.value_or(receiver) == receiver ? receivers->indicesOf(receiver) : std::vector<std::int64_t>();
        for (std::int32_t value = 0; value < std::ssize(indices); ++value) {
            const std::optional<Cell> cell = receivers->cellAt(indices[value]);
            if (const NearestOwner nearest = cell ? nearestOwnerOf(*cell, receiver) : NearestOwner(); nearest.holder) {
                Move& move = all[value];
                move.value = value;
                move.movement = std::max(move.movement, nearest.movement);
                move.values.push_back(nearest.holder->value);
                move.threads.push_back(nearest.holder->thread);
            }
        }
    }
    std::erase_if(all, [](const Move& move) { return move.values.empty(); });
    for (Move& move : all) {
        sortUnique(move.values);
        sortUnique(move.threads);
    }
    return all;
}

std::string valueName(const Grid& grid, std::int32_t value) {
    return grid.type ? registerLabel(grid, *grid.type, value) : fmt::format("V{}", value);
}

std::string sourceText(const Handover& handover, const Move& move, bool isOfOneThread) {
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

std::string explanationOf(const Handover& handover) {
    if (handover.from.ownership() == nullptr || handover.to.ownership() == nullptr) {
        return (handover.to.ownership() == nullptr ? handover.toName : handover.fromName) + " is in shared memory.";
    }
    constexpr auto meanings =
        std::to_array({"Every thread has the elements that it needs, so no data moves between threads.",
                       "Every warp has the elements that it needs, but some are in other lanes.",
                       "Some elements are only in other warps, so they must go through shared memory."});
    const std::optional<ElementType>& given = handover.from.type;
    const std::optional<ElementType>& taken = handover.to.type;
    return meanings[static_cast<std::size_t>(handover.verdict())] +
           (given && taken && given->name != taken->name ? fmt::format(" Convert {} to {}.", given->name, taken->name)
                                                         : "");
}

std::string countsText(const Handover& handover) {
    const auto [own, near, far] = handover.counts;
    return fmt::format("Of {}: {} in the same thread, {} by shuffle, {} through shared memory.",
                       counted(own + near + far, "value"), own, near, far);
}

} // namespace warplens
