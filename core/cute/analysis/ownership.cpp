#include "core/cute/analysis/ownership.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/diagnostic.hpp"
#include "core/cute/layout/flat_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace warplens {
namespace {

int log2OfLanes(std::int32_t lanes) {
    if (lanes > maxLanesPerWarp || !std::has_single_bit(static_cast<std::uint32_t>(std::max(lanes, 0)))) {
        throw InputError(fmt::format("a warp cannot have {} lanes", lanes),
                         fmt::format("the number of lanes is a power of two, up to {}", maxLanesPerWarp));
    }
    return std::countr_zero(static_cast<std::uint32_t>(lanes));
}

} // namespace

void requireListable(Extent extent) {
    if (extent.rows > maxGridCells / extent.cols) {
        throw InputError(fmt::format("a grid of {}×{} cells is past the limit of {} (4096×4096)", extent.rows,
                                     extent.cols, maxGridCells));
    }
}

template <class Visit>
void Ownership::forEachInside(const Visit& visit) const {
    const std::int64_t cells = m_extent.rows * m_extent.cols;
    for (std::size_t t = 0; t < m_listed.size(); ++t) {
        for (std::int32_t v = 0; const std::int64_t index : m_listed[t]) {
            if (const Owner owner{m_threads[t], v++}; index >= 0 && index < cells) {
                visit(index, owner);
            }
        }
    }
    // Threads run fastest, because together they cover one compact patch. A large tile is then swept once, and not once
    // per thread.
    for (std::int64_t v = 0; v < std::ssize(m_valueIndices); ++v) {
        if (v % 64 == 0) {
            throwIfCancelled();
        }
        for (std::int64_t t = 0; t < std::ssize(m_threads); ++t) {
            const std::int64_t index = indexAt(t, v);
            if (index >= 0 && index < cells) {
                visit(index, Owner{m_threads[t], static_cast<std::int32_t>(v)});
            }
        }
    }
}

Ownership::Ownership(Extent extent, const Layout& tv, const Layout& threadIds, std::int32_t lanesPerWarp)
    : m_extent(extent), m_log2Lanes(log2OfLanes(lanesPerWarp)) {
    requireListable(extent);
    if (const std::int64_t pairs = FlatLayout(tv).size(); pairs > maxGridOwners) {
        throw InputError(fmt::format("{} thread/value pairs are past the limit of {}", pairs, maxGridOwners));
    }
    const FlatLayout ids(threadIds);
    if (ids.lowest() < 0 || ids.highest() >= maxGridOwners) {
        throw InputError(fmt::format("thread numbers must lie between 0 and {}", maxGridOwners - 1));
    }
    std::vector<std::pair<std::int64_t, std::int64_t>> threads;
    for (const std::int64_t index : FlatLayout(tv[0]).offsets()) {
        threads.emplace_back(ids(std::ssize(threads)), index);
    }
    std::ranges::sort(threads);
    for (const auto& [id, index] : threads) {
        m_threads.push_back(static_cast<std::int32_t>(id));
        m_threadIndices.push_back(index);
    }
    m_valueIndices = FlatLayout(tv[1]).offsets();
    m_values = std::ssize(m_valueIndices);
    sortByCell();
}

Ownership::Ownership(Extent extent, std::vector<std::int32_t> threads, const std::vector<std::int64_t>& indices,
                     std::int32_t lanesPerWarp)
    : m_extent(extent), m_log2Lanes(log2OfLanes(lanesPerWarp)), m_threads(std::move(threads)),
      m_values(std::ssize(indices) / std::ssize(m_threads)) {
    requireListable(extent);
    for (auto first = indices.begin(); m_listed.size() < m_threads.size(); first += m_values) {
        m_listed.emplace_back(first, first + m_values);
    }
    sortByCell();
}

Ownership::Ownership(Extent extent, std::vector<std::vector<std::int64_t>> indices, std::int32_t lanesPerWarp)
    : m_extent(extent), m_log2Lanes(log2OfLanes(lanesPerWarp)), m_threads(indices.size()),
      m_listed(std::move(indices)) {
    requireListable(extent);
    std::iota(m_threads.begin(), m_threads.end(), 0);
    for (const std::vector<std::int64_t>& ofThread : m_listed) {
        m_values = std::max(m_values, std::ssize(ofThread));
    }
    sortByCell();
}

/// A counting sort. While it is filled, m_starts[i + 1] moves from the start of cell i to its end.
void Ownership::sortByCell() {
    m_starts.assign(m_extent.rows * m_extent.cols + 1, 0);
    forEachInside([&](std::int64_t index, Owner) { ++m_starts[index + 1]; });
    std::uint32_t total = 0;
    for (std::uint32_t& slot : std::span(m_starts).subspan(1)) {
        const std::uint32_t count = std::exchange(slot, total);
        total += count;
        m_unownedCells += count == 0 ? 1 : 0;
        m_minOwners = std::min<std::int64_t>(m_minOwners, count);
        m_maxOwners = std::max<std::int64_t>(m_maxOwners, count);
    }
    m_owners.resize(total);
    forEachInside([&](std::int64_t index, Owner owner) { m_owners[m_starts[index + 1]++] = owner; });
    for (std::size_t index = 0; m_maxOwners > 1 && m_listed.empty() && index + 1 < m_starts.size(); ++index) {
        std::ranges::sort(m_owners.begin() + m_starts[index], m_owners.begin() + m_starts[index + 1], {},
                          [](Owner owner) { return std::pair(owner.thread, owner.value); });
    }
}

std::vector<std::int64_t> Ownership::indicesOf(std::int32_t thread) const {
    const auto found = std::ranges::lower_bound(m_threads, thread);
    if (found == m_threads.end() || *found != thread) {
        return {};
    }
    std::vector<std::int64_t> indices(m_values);
    for (std::int64_t value = 0; value < m_values; ++value) {
        indices[value] = indexAt(found - m_threads.begin(), value);
    }
    return indices;
}

std::int64_t Ownership::indexOf(Owner owner) const {
    return indexAt(std::ranges::lower_bound(m_threads, owner.thread) - m_threads.begin(), owner.value);
}

std::optional<Cell> Ownership::cellAt(std::int64_t index) const {
    return index >= 0 && index < m_extent.rows * m_extent.cols ? std::optional(m_extent.cellAt(index)) : std::nullopt;
}

} // namespace warplens
