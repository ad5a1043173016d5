#include "core/views/banks/fixes.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/diagnostic.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/views/banks/candidates.hpp"
#include "core/views/banks/vectors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

namespace warplens {
namespace {

constexpr std::int64_t unusable = std::numeric_limits<std::int64_t>::max();
constexpr std::size_t maxOfAKind = 2;

auto preferenceOf(const Fix& fix) {
    const std::optional<Swizzling>& swizzling = fix.layout.swizzling;
    const Swizzle swizzle = swizzling ? swizzling->swizzle : Swizzle(0, 0, 0);
    return std::tuple(fix.wavefronts(), fix.extraBytes, swizzle.bits(), -swizzle.base(), swizzle.shift());
}

/// True if CuTe can partition the layout. It cannot, for example, slice a swizzle over strides that are not powers of
/// two.
bool canPartition(const SearchedCopy& copy, ComposedLayout layout) {
    std::vector<Layout> modes = padded(layout.layout, std::max<std::size_t>(2, copy.copy->tiler.rank())).modes();
    if (copy.traffic->isTransposed()) {
        std::swap(modes[0], modes[1]);
    }
    layout.layout = concatenate(modes);
    try {
        static_cast<void>(partition(ThreadCopy{*copy.copy, Integer::dynamic(0)},
                                    copy.traffic->kind().isStore ? Side::Destination : Side::Source,
                                    {Iterator(), layout}));
    } catch (const InputError&) {
        return false;
    }
    return true;
}

class Search {
public:
    Search(const Tensor& given, std::span<const SearchedCopy> copies)
        : m_copies(copies), m_given(allStatic(given.layout.layout)), m_region(copies.front().traffic->region()),
          m_bits(copies.front().traffic->elementBits()), m_hardware(copies.front().traffic->hardware()),
          m_perLine(8 * m_hardware.bytesPerLine() / m_bits) {
        for (const SearchedCopy& copy : copies) {
            m_widest = std::max(m_widest, copy.traffic->width());
        }
        m_paddings = strideCandidates(m_given, m_widest, m_perLine);
        m_strips = stripCandidates(m_given, std::max(m_widest, 8 * m_hardware.maxVectorBytes / m_bits), m_perLine);
    }

    [[nodiscard]] std::vector<Fix> conflictFree() const {
        std::vector<Fix> found = conflictFreeAmong(m_paddings, false);
        if (std::ranges::none_of(found, [](const Fix& fix) { return fix.extraBytes <= 0; })) {
            std::vector<Fix> relaid = conflictFreeAmong(m_strips, false);
            std::ranges::move(relaid, std::back_inserter(found));
        }
        return found.empty() ? conflictFreeAmong(m_paddings, true) : found;
    }

    /// Ranks every candidate on a sample of the instructions, and counts the best few in full.
    [[nodiscard]] std::vector<Fix> leastBad() const {
        constexpr std::size_t finalists = 16;
        std::multimap<std::int64_t, std::pair<const Candidate*, std::optional<Swizzle>>> byCost;
        forEachCandidate(
            m_paddings, false,
            [&](const Candidate& candidate, const std::optional<Swizzle>& swizzle, const Offsets& offsets) {
                byCost.emplace(sampledCost(offsets), std::pair(&candidate, swizzle));
            });
        std::vector<Fix> found;
        for (auto next = byCost.begin(); next != byCost.end() && found.size() < finalists; ++next) {
            if (std::optional<Fix> fix = fixOf(*next->second.first, next->second.second)) {
                found.push_back(std::move(*fix));
            }
        }
        return found;
    }

private:
    [[nodiscard]] Offsets offsetsOf(const Layout& layout) const {
        return tileOffsets(memoryTileOf({Iterator(), ComposedLayout{layout}}, m_bits), m_region);
    }

    /// Visits each candidate with each swizzle that suits it. If `mixes` is true it visits only the swizzles of padded
    /// layouts, and otherwise everything but those.
    template <class Visit>
    void forEachCandidate(std::span<const Candidate> candidates, bool mixes, const Visit& visit) const {
        const std::int64_t narrowest = std::max(m_widest, 8 * m_hardware.bytesPerBank / m_bits);
        for (const Candidate& candidate : candidates) {
            throwIfCancelled();
            Offsets offsets = offsetsOf(candidate.layout);
            if (!mixes) {
                visit(candidate, std::nullopt, offsets);
            }
            if (candidate.isPadded != mixes) {
                continue;
            }
            const std::int64_t highest =
                candidate.period > 0 ? candidate.period - 1 : FlatLayout(candidate.layout).highest();
            for (const Swizzle& swizzle : swizzlesFor(highest, narrowest, m_perLine)) {
                offsets.setSwizzle(swizzle);
                visit(candidate, swizzle, offsets);
            }
        }
    }

    [[nodiscard]] std::vector<Fix> conflictFreeAmong(std::span<const Candidate> candidates, bool mixes) const {
        std::vector<Fix> found;
        std::map<std::pair<std::size_t, bool>, std::size_t> counts;
        forEachCandidate(
            candidates, mixes,
            [&](const Candidate& candidate, const std::optional<Swizzle>& swizzle, const Offsets& offsets) {
                // Candidates come narrowest padding and fewest bits first, so the later ones of a kind are
                // no better.
                std::size_t& count = counts[{candidate.pitch, swizzle.has_value()}];
                if (count < (candidate.isPadded ? 1 : maxOfAKind) && isConflictFree(offsets)) {
                    if (std::optional<Fix> fix = fixOf(candidate, swizzle)) {
                        found.push_back(std::move(*fix));
                        ++count;
                    }
                }
            });
        return found;
    }

    [[nodiscard]] bool isConflictFree(const Offsets& offsets) const {
        const auto isClear = [&](std::size_t most) {
            return std::ranges::all_of(m_copies, [&](const SearchedCopy& copy) {
                for (std::size_t i = 0; i < std::min(most, copy.traffic->instructions()); ++i) {
                    if (costOf(copy.traffic->accessOf(i, offsets)).excess() > 0) {
                        return false;
                    }
                }
                return true;
            });
        };
        return isClear(1) && isClear(std::numeric_limits<std::size_t>::max());
    }

    [[nodiscard]] std::int64_t sampledCost(const Offsets& offsets) const {
        constexpr std::size_t samples = 64;
        std::int64_t cost = 0;
        for (const SearchedCopy& copy : m_copies) {
            const Traffic* const traffic = copy.traffic;
            const std::size_t step = traffic->instructions() / samples | 1U;
            for (std::size_t i = 0; i < traffic->instructions(); i += step) {
                cost += costOf(traffic->accessOf(i, offsets)).excess() * static_cast<std::int64_t>(step);
            }
        }
        return cost;
    }

    [[nodiscard]] std::optional<Fix> fixOf(const Candidate& candidate, const std::optional<Swizzle>& swizzle) const {
        Offsets offsets = offsetsOf(candidate.layout);
        offsets.setSwizzle(swizzle);
        const std::int64_t highest = FlatLayout(candidate.layout).highest();
        // CuTe's cosize ignores the swizzle, so an element that it moved past the end would have no room.
        if (offsets.highest() > highest || !std::ranges::all_of(m_copies, [&](const SearchedCopy& copy) {
                return keepsWhole(*copy.traffic, offsets, copy.traffic->width());
            })) {
            return std::nullopt;
        }
        Fix fix{ComposedLayout{candidate.layout}, candidate.change,
                (highest - FlatLayout(m_given).highest()) * m_bits / 8};
        if (swizzle) {
            fix.layout.swizzling = Swizzling{*swizzle};
            fix.change = fmt::format("Swizzle<{},{},{}>{}{}", swizzle->bits(), swizzle->base(), swizzle->shift(),
                                     candidate.change.empty() ? "" : ", ", candidate.change);
        }
        fix.change = fix.change.empty() ? "no swizzle" : fix.change;
        for (const SearchedCopy& copy : m_copies) {
            if (!canPartition(copy, fix.layout)) {
                return std::nullopt;
            }
            fix.costs.push_back(summarizeCosts(*copy.traffic, offsets, costOf));
        }
        return fix;
    }

    std::span<const SearchedCopy> m_copies;
    Layout m_given;
    TileRegion m_region;
    int m_bits;
    Hardware m_hardware;
    std::int64_t m_perLine;
    std::int64_t m_widest = 1;
    std::vector<Candidate> m_paddings;
    std::vector<Candidate> m_strips;
};

/// Sorts the fixes, and keeps the best few swizzles and paddings whose wavefronts and extra bytes are below `bound`.
std::vector<Fix> shortlistOf(std::vector<Fix> found, std::pair<std::int64_t, std::int64_t> bound) {
    std::ranges::sort(found, {}, preferenceOf);
    std::vector<Fix> kept;
    std::array<std::size_t, 2> counts{};
    for (Fix& fix : found) {
        const bool isBetter =
            fix.wavefronts() < bound.first || (fix.wavefronts() == bound.first && fix.extraBytes < bound.second);
        if (isBetter && counts[fix.layout.swizzling ? 1 : 0]++ < maxOfAKind) {
            kept.push_back(std::move(fix));
        }
    }
    return kept;
}

/// Why the layout that suits `copy` alone does not suit the others.
std::string obstacleTo(const SearchedCopy& copy, const Tensor& given, std::span<const SearchedCopy> copies) {
    const Traffic& own = *copy.traffic;
    const std::vector<Fix> alone = shortlistOf(Search(given, {&copy, 1}).conflictFree(), {unusable, 0});
    if (alone.empty()) {
        return fmt::format(
            "{} is in the way: even on its own, it has a conflict under every swizzle and padding that keeps its "
            "vectors of {} whole. Change which threads take which elements, or the order of the layout's modes.",
            copy.name, sizeText(own.width() * own.elementBits()));
    }
    const Offsets offsets =
        tileOffsets(memoryTileOf({Iterator(), alone.front().layout}, own.elementBits()), own.region());
    for (const SearchedCopy& rival : copies) {
        const std::string& name = rival.name;
        const Traffic* const other = rival.traffic;
        const std::string start =
            fmt::format("{} is in the way: {} on its own would have no conflict with {}, but that ", name, copy.name,
                        alone.front().change);
        if (!keepsWhole(*other, offsets, other->width())) {
            return start +
                   fmt::format("splits {}'s vectors of {}.", name, sizeText(other->width() * other->elementBits()));
        }
        if (const Cost worst = summarizeCosts(*other, offsets, costOf).worst; worst.excess() > 0) {
            return start + fmt::format("gives {} {} wavefronts where {} would do.", name, worst.actual, worst.ideal);
        }
    }
    return copy.name + " is in the way.";
}

} // namespace

std::int64_t Fix::wavefronts() const {
    std::int64_t sum = 0;
    for (const CostSummary& ofCopy : costs) {
        sum += ofCopy.total.actual;
    }
    return sum;
}

bool Fix::isConflictFree() const {
    return std::ranges::all_of(costs, [](const CostSummary& costs) { return costs.excessive == 0; });
}

FixSearch searchFixes(const Tensor& given, std::span<const SearchedCopy> copies) {
    Fix present{given.layout};
    const SearchedCopy* torn = nullptr;
    for (const SearchedCopy& copy : copies) {
        present.costs.push_back(copy.present.value_or(CostSummary()));
        torn = copy.present ? torn : &copy;
    }
    const std::pair<std::int64_t, std::int64_t> bound{torn != nullptr ? unusable : present.wavefronts(), 0};
    const Search search(given, copies);
    FixSearch result{shortlistOf(search.conflictFree(), bound)};
    result.isOfBytesOnly = !result.fixes.empty() && result.fixes.front().wavefronts() == bound.first;
    if (!result.fixes.empty() || (torn == nullptr && present.isConflictFree())) {
        return result;
    }
    result.fixes = shortlistOf(search.leastBad(), bound);
    const std::vector<CostSummary>& best = result.fixes.empty() ? present.costs : result.fixes.front().costs;
    const auto worst =
        std::ranges::max_element(best, {}, [](const CostSummary& costs) { return costs.total.excess(); });
    const bool staysTorn = torn != nullptr && result.fixes.empty();
    result.obstacle = obstacleTo(staysTorn ? *torn : copies[worst - best.begin()], given, copies);
    return result;
}

} // namespace warplens
