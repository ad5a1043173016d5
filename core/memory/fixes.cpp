#include "core/memory/fixes.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/diagnostic.hpp"
#include "core/layout/rearrange.hpp"
#include "core/memory/vectors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <map>
#include <tuple>

namespace warplens {
namespace {

constexpr std::int64_t unusable = std::numeric_limits<std::int64_t>::max();
constexpr std::size_t mostOfAKind = 2;

/// An unswizzled layout that is worth trying.
struct Base {
    Layout layout;
    std::string change;
    std::size_t pitch = 0; ///< Which stride was changed, from 1.
    bool isPadded = false;
};

Layout allStatic(const Layout& layout) {
    return layout.rearranged([](const IntTuple& tuple) {
        return tuple.map([](const Integer& leaf) { return Integer::fixed(leaf.value()); });
    });
}

/// `given`, and then that with one stride changed: from no gap at all up to a gap of a whole line. The strides above it
/// change in proportion.
std::vector<Base> basesOf(const Layout& given, std::int64_t step, std::int64_t perLine) {
    std::vector<Base> bases{{given}};
    std::vector<Mode> modes = flatModes(given);
    std::erase_if(modes, [](const Mode& mode) { return mode.extent.value() == 1 || mode.stride.value() == 0; });
    std::ranges::sort(modes, {}, [](const Mode& mode) { return mode.stride.value(); });
    std::int64_t span = 1;
    for (std::size_t i = 0; i < modes.size(); ++i) {
        const std::int64_t old = modes[i].stride.value();
        const bool dividesRest = std::ranges::all_of(std::span(modes).subspan(i),
                                                     [&](const Mode& mode) { return mode.stride.value() % old == 0; });
        const std::int64_t tightest = (span + step - 1) / step * step;
        for (std::int64_t pitch = tightest; span > 1 && old >= span && dividesRest && pitch <= tightest + perLine;
             pitch += step) {
            const IntTuple strides = given.stride().map([&](const Integer& stride) {
                return stride.value() < old ? stride : Integer::fixed(checkedProduct(stride.value() / old, pitch));
            });
            if (pitch != old) {
                bases.push_back({Layout(given.shape(), strides), fmt::format("stride {} → {}", old, pitch), i + 1,
                                 pitch > tightest});
            }
        }
        span += (modes[i].extent.value() - 1) * old;
    }
    return bases;
}

/// Those that move whole vectors within a line, and read no bit that the layout lacks.
std::vector<Swizzle> swizzlesFor(std::int64_t highest, std::int64_t narrowest, std::int64_t perLine) {
    const auto offsetBits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(highest)));
    const int lineBits = exactLog2(perLine);
    std::vector<Swizzle> swizzles;
    for (int bits = 1; bits <= lineBits; ++bits) {
        for (int base = lineBits - bits; base >= exactLog2(narrowest); --base) {
            for (int shift = bits; base + shift + bits <= offsetBits; ++shift) {
                swizzles.emplace_back(bits, base, shift);
            }
        }
    }
    return swizzles;
}

auto rankOf(const Fix& fix) {
    const std::optional<Swizzling>& swizzling = fix.layout.swizzling;
    const Swizzle swizzle = swizzling ? swizzling->swizzle : Swizzle(0, 0, 0);
    return std::tuple(fix.wavefronts(), fix.extraBytes, swizzle.bits(), -swizzle.base(), swizzle.shift());
}

class Search {
public:
    Search(const Tensor& given, std::span<const NamedTraffic> copies)
        : m_copies(copies), m_given(allStatic(given.layout.layout)), m_window(copies.front().traffic->window()),
          m_bits(copies.front().traffic->elementBits()), m_perLine(8 * lineBytes / m_bits) {
        for (const auto& [name, traffic] : copies) {
            m_widest = std::max(m_widest, traffic->width());
        }
        m_bases = basesOf(m_given, m_widest, m_perLine);
    }

    [[nodiscard]] std::vector<Fix> conflictFree() const {
        std::vector<Fix> found = conflictFreeAmong(false);
        return found.empty() ? conflictFreeAmong(true) : found;
    }

    /// Ranks every candidate on a sample of the instructions, and counts the best few in full.
    [[nodiscard]] std::vector<Fix> leastBad() const {
        constexpr std::size_t finalists = 16;
        std::multimap<std::int64_t, std::pair<const Base*, std::optional<Swizzle>>> byCost;
        forEachCandidate(false, [&](const Base& base, const std::optional<Swizzle>& swizzle, const Offsets& offsets) {
            byCost.emplace(sampledCost(offsets), std::pair(&base, swizzle));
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
        return {memoryTileOf({Iterator(), ComposedLayout{layout}}, m_bits), m_window};
    }

    /// With `mixes`, only the swizzles of padded layouts, and otherwise all the rest.
    template <class Visit>
    void forEachCandidate(bool mixes, const Visit& visit) const {
        const std::int64_t narrowest = std::max(m_widest, 8 * bankBytes / m_bits);
        for (const Base& base : m_bases) {
            throwIfCancelled();
            Offsets offsets = offsetsOf(base.layout);
            if (!mixes) {
                visit(base, std::nullopt, offsets);
            }
            if (base.isPadded != mixes) {
                continue;
            }
            for (const Swizzle& swizzle : swizzlesFor(FlatLayout(base.layout).highest(), narrowest, m_perLine)) {
                offsets.setSwizzle(swizzle);
                visit(base, swizzle, offsets);
            }
        }
    }

    [[nodiscard]] std::vector<Fix> conflictFreeAmong(bool mixes) const {
        std::vector<Fix> found;
        std::map<std::pair<std::size_t, bool>, std::size_t> counts;
        forEachCandidate(mixes, [&](const Base& base, const std::optional<Swizzle>& swizzle, const Offsets& offsets) {
            // Candidates come narrowest padding and fewest bits first, so the later ones of a kind are no better.
            std::size_t& count = counts[{base.pitch, swizzle.has_value()}];
            if (count < (base.isPadded ? 1 : mostOfAKind) && isConflictFree(offsets)) {
                if (std::optional<Fix> fix = fixOf(base, swizzle)) {
                    found.push_back(std::move(*fix));
                    ++count;
                }
            }
        });
        return found;
    }

    [[nodiscard]] bool isConflictFree(const Offsets& offsets) const {
        const auto isClear = [&](std::size_t most) {
            return std::ranges::all_of(m_copies, [&](const NamedTraffic& copy) {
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
        for (const auto& [name, traffic] : m_copies) {
            const std::size_t step = traffic->instructions() / samples | 1U;
            for (std::size_t i = 0; i < traffic->instructions(); i += step) {
                cost += costOf(traffic->accessOf(i, offsets)).excess() * static_cast<std::int64_t>(step);
            }
        }
        return cost;
    }

    [[nodiscard]] std::optional<Fix> fixOf(const Base& base, const std::optional<Swizzle>& swizzle) const {
        Offsets offsets = offsetsOf(base.layout);
        offsets.setSwizzle(swizzle);
        const std::int64_t highest = FlatLayout(base.layout).highest();
        // CuTe's cosize ignores the swizzle, so an element that it moved past the end would have no room.
        if (offsets.highest() > highest || !std::ranges::all_of(m_copies, [&](const NamedTraffic& copy) {
                return keepsWhole(*copy.traffic, offsets, copy.traffic->width());
            })) {
            return std::nullopt;
        }
        Fix fix{ComposedLayout{base.layout}, base.change, (highest - FlatLayout(m_given).highest()) * m_bits / 8};
        if (swizzle) {
            fix.layout.swizzling = Swizzling{*swizzle};
            fix.change = fmt::format("Swizzle<{},{},{}>{}{}", swizzle->bits(), swizzle->base(), swizzle->shift(),
                                     base.change.empty() ? "" : ", ", base.change);
        }
        fix.change = fix.change.empty() ? "no swizzle" : fix.change;
        for (const auto& [name, traffic] : m_copies) {
            fix.tallies.push_back(tallyOf(*traffic, offsets, costOf));
        }
        return fix;
    }

    std::span<const NamedTraffic> m_copies;
    Layout m_given;
    Window m_window;
    int m_bits;
    std::int64_t m_perLine;
    std::int64_t m_widest = 1;
    std::vector<Base> m_bases;
};

/// Those below `bound`, in order, with no more than a few swizzles and a few paddings.
std::vector<Fix> shortlistOf(std::vector<Fix> found, std::pair<std::int64_t, std::int64_t> bound) {
    std::ranges::sort(found, {}, rankOf);
    std::vector<Fix> kept;
    std::array<std::size_t, 2> counts{};
    for (Fix& fix : found) {
        const bool isBetter =
            fix.wavefronts() < bound.first || (fix.wavefronts() == bound.first && fix.extraBytes < bound.second);
        if (isBetter && counts[fix.layout.swizzling ? 1 : 0]++ < mostOfAKind) {
            kept.push_back(std::move(fix));
        }
    }
    return kept;
}

/// Why the layout that suits `copy` alone does not suit the others.
std::string obstacleTo(const NamedTraffic& copy, const Tensor& given, std::span<const NamedTraffic> copies) {
    const Traffic& own = *copy.traffic;
    const std::vector<Fix> alone = shortlistOf(Search(given, {&copy, 1}).conflictFree(), {unusable, 0});
    if (alone.empty()) {
        return fmt::format("{} is in the way: no swizzle or padding that keeps its vectors of {} whole frees it, even "
                           "alone. Change which threads take which elements, or the order of the layout's modes.",
                           copy.name, sizeText(own.width() * own.elementBits()));
    }
    const Offsets offsets(memoryTileOf({Iterator(), alone.front().layout}, own.elementBits()), own.window());
    for (const auto& [name, other] : copies) {
        const std::string start =
            fmt::format("{} is in the way: {} alone is freed by {}, but that ", name, copy.name, alone.front().change);
        if (!keepsWhole(*other, offsets, other->width())) {
            return start +
                   fmt::format("tears {}'s vectors of {}.", name, sizeText(other->width() * other->elementBits()));
        }
        if (const Cost worst = tallyOf(*other, offsets, costOf).worst; worst.excess() > 0) {
            return start + fmt::format("gives {} {} wavefronts where {} would do.", name, worst.actual, worst.ideal);
        }
    }
    return copy.name + " is in the way.";
}

} // namespace

MemoryTile memoryTileOf(const Tensor& tensor, int elementBits) {
    if (const int own = tensor.iterator.elementBits; own != 0 && own != elementBits) {
        throw InputError(
            fmt::format("the tensor has {}-bit elements, but the copy moves {}-bit ones", own, elementBits));
    }
    return {tensor.with(padded(tensor.layout.layout, 2)), elementBits};
}

std::int64_t Fix::wavefronts() const {
    std::int64_t sum = 0;
    for (const Tally& tally : tallies) {
        sum += tally.total.actual;
    }
    return sum;
}

bool Fix::isConflictFree() const {
    return std::ranges::all_of(tallies, [](const Tally& tally) { return tally.excessive == 0; });
}

FixSearch searchFixes(const Tensor& given, std::span<const NamedTraffic> copies) {
    const Traffic& first = *copies.front().traffic;
    const Offsets offsets(memoryTileOf(given, first.elementBits()), first.window());
    Fix present{given.layout};
    const NamedTraffic* torn = nullptr;
    for (const NamedTraffic& copy : copies) {
        present.tallies.push_back(tallyOf(*copy.traffic, offsets, costOf));
        torn = keepsWhole(*copy.traffic, offsets, copy.traffic->width()) ? torn : &copy;
    }
    const std::pair<std::int64_t, std::int64_t> bound{torn != nullptr ? unusable : present.wavefronts(), 0};
    const Search search(given, copies);
    FixSearch result{shortlistOf(search.conflictFree(), bound)};
    if (!result.fixes.empty() || (torn == nullptr && present.isConflictFree())) {
        return result;
    }
    result.fixes = shortlistOf(search.leastBad(), bound);
    const std::vector<Tally>& best = result.fixes.empty() ? present.tallies : result.fixes.front().tallies;
    const auto worst = std::ranges::max_element(best, {}, [](const Tally& tally) { return tally.total.excess(); });
    const bool staysTorn = torn != nullptr && result.fixes.empty();
    result.obstacle = obstacleTo(staysTorn ? *torn : copies[worst - best.begin()], given, copies);
    return result;
}

} // namespace warplens
