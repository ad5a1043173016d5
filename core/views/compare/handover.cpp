#include "core/views/compare/handover.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// `holders` is not empty, and is sorted by thread. The receiver's warp is the `lanes` threads from `warpStart` on.
NearestOwner nearestAmong(std::span<const Owner> holders, std::int32_t receiver, std::int32_t warpStart,
                          std::int32_t lanes) {
    const auto inWarp = std::ranges::lower_bound(holders, warpStart, {}, &Owner::thread);
    if (inWarp == holders.end() || inWarp->thread >= warpStart + lanes) {
        return {Movement::SharedMemory, holders.front()};
    }
    const auto own = std::ranges::lower_bound(inWarp, holders.end(), receiver, {}, &Owner::thread);
    if (own != holders.end() && own->thread == receiver) {
        return {Movement::SameThread, *own};
    }
    return {Movement::Shuffle, *inWarp};
}

/// Appends `number`, unless it repeats the last one, which is the usual case.
void appendNew(std::vector<std::int32_t>& numbers, std::int32_t number) {
    if (numbers.empty() || numbers.back() != number) {
        numbers.push_back(number);
    }
}

void sortUnique(std::vector<std::int32_t>& numbers) {
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
}

} // namespace

Handover::Handover(const Ownership& from, const Ownership& to, std::int32_t lanesPerWarp)
    : m_receivers(to.threads().begin(), to.threads().end()), m_values(to.valuesPerThread()),
      m_nearest(m_receivers.size() * m_values, NearestOwner{.holder = {-1, 0}}),
      m_byCell(to.extent().rows * to.extent().cols, Movement::SameThread) {
    if (from.extent() != to.extent()) {
        throw InputError(fmt::format("a tile of {}×{} cannot be compared with one of {}×{}", from.extent().rows,
                                     from.extent().cols, to.extent().rows, to.extent().cols));
    }
    auto slot = m_nearest.begin();
    for (const std::int32_t receiver : m_receivers) {
        throwIfCancelled();
        const std::int32_t warpStart = receiver - receiver % lanesPerWarp;
        for (const std::int64_t index : to.indicesOf(receiver)) {
            NearestOwner& nearest = *slot++;
            const std::optional<Cell> cell = to.cellAt(index);
            if (!cell) {
                continue;
            }
            const std::span<const Owner> holders = from.ownersOf(*cell);
            if (holders.empty()) {
                throw InputError(fmt::format("thread {} needs the element ({},{}), but no thread holds it", receiver,
                                             cell->row, cell->col));
            }
            nearest = nearestAmong(holders, receiver, warpStart, lanesPerWarp);
            ++m_counts[static_cast<std::size_t>(nearest.movement)];
            m_byCell[index] = std::max(m_byCell[index], nearest.movement);
        }
    }
}

Movement Handover::verdict() const {
    if (m_counts[2] > 0) {
        return Movement::SharedMemory;
    }
    return m_counts[1] > 0 ? Movement::Shuffle : Movement::SameThread;
}

NearestOwner Handover::nearestOwnerOf(Owner receiver) const {
    const auto position = std::ranges::lower_bound(m_receivers, receiver.thread) - m_receivers.begin();
    return m_nearest[position * m_values + receiver.value];
}

std::vector<Move> Handover::moves(std::optional<std::int32_t> thread) const {
    std::vector<Move> all(m_values);
    for (std::int64_t position = 0; position < std::ssize(m_receivers); ++position) {
        if (thread && *thread != m_receivers[position]) {
            continue;
        }
        for (std::int32_t value = 0; value < m_values; ++value) {
            if (const auto& [movement, holder] = m_nearest[position * m_values + value]; holder.thread >= 0) {
                Move& move = all[value];
                move.value = value;
                move.movement = std::max(move.movement, movement);
                appendNew(move.values, holder.value);
                appendNew(move.threads, holder.thread);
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

} // namespace warplens
