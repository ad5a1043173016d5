#include "core/cute/analysis/derivation.hpp"

#include "core/cute/algebra/composition.hpp"

#include <functional>

namespace warplens {
namespace {

/// Tells whether a part of a result counts towards an index. `leaf` numbers the tiler's leaves, and is -1 for a mode
/// that the tiler leaves alone; `half` is 0 or 1 within a divided or multiplied mode.
using PartFilter = std::function<bool(int leaf, std::size_t half)>;

/// Gives a result new strides that count through the chosen parts and ignore the others.
class PartIndexer {
public:
    PartIndexer(bool hasHalves, PartFilter isChosen) : m_hasHalves(hasHalves), m_isChosen(std::move(isChosen)) {}

    Layout index(const Layout& result, const Tiler& tiler) {
        if (isUnderscore(tiler)) {
            return part(result, -1, 0);
        }
        if (tiler.isLeaf()) {
            const int leaf = m_leaves++;
            return m_hasHalves ? concatenate({part(result[0], leaf, 0), part(result[1], leaf, 1)})
                               : part(result, leaf, 0);
        }
        std::vector<Layout> modes = result.modes();
        for (std::size_t mode = 0; mode < modes.size(); ++mode) {
            modes[mode] = index(modes[mode], mode < tiler.rank() ? tiler[mode] : underscore());
        }
        return concatenate(modes);
    }

private:
    Layout part(const Layout& layout, int leaf, std::size_t half) {
        const bool isChosen = m_isChosen(leaf, half);
        Layout indexed(layout.shape(), compactStrides(layout.shape(), isChosen ? m_counted : Integer()));
        m_counted = isChosen ? m_counted * size(layout) : m_counted;
        return indexed;
    }

    bool m_hasHalves;
    PartFilter m_isChosen;
    int m_leaves = 0;
    Integer m_counted = Integer::fixed(1);
};

} // namespace

std::vector<DerivationInput> inputsOf(const Derivation& derivation) {
    using Kind = Derivation::Kind;
    const Kind kind = derivation.kind;
    const Grouping grouping = derivation.grouping;
    const std::pair<Layout, Tiler> operands =
        productOperands(derivation.first.layout.layout, derivation.second, grouping);
    const Tiler& tiler = operands.second;
    const auto apply = [&](const Layout& layout) {
        if (kind == Kind::Composition) {
            return composition(layout, tiler);
        }
        return kind == Kind::Divide ? divide(layout, tiler) : product(layout, tiler);
    };
    const Layout logical = apply(operands.first);
    const auto indexOf = [&](const PartFilter& isChosen) {
        return regroup(PartIndexer(kind != Kind::Composition, isChosen).index(logical, tiler), tiler, grouping);
    };

    // A composition or a divide picks elements of A. Applied to A's own indices, it tells which.
    std::vector<DerivationInput> inputs{{"A", derivation.first,
                                         kind == Kind::Product
                                             ? indexOf([](int, std::size_t half) { return half == 0; })
                                             : regroup(apply(Layout(operands.first.shape())), tiler, grouping)}};
    const std::size_t halfOfB = kind == Kind::Product ? 1 : 0;
    for (const TilerLeaf& leaf : derivation.second.leaves()) {
        if (!std::holds_alternative<Underscore>(leaf)) {
            const int number = static_cast<int>(inputs.size()) - 1;
            inputs.push_back(
                {tiler.isLeaf() ? "B" : "B" + std::to_string(number), Tensor{{}, {layoutOf(leaf)}},
                 indexOf([&](int other, std::size_t half) { return other == number && half == halfOfB; })});
        }
    }
    return inputs;
}

Layout tileIndexOf(const Derivation& derivation) {
    const bool isDivide = derivation.kind == Derivation::Kind::Divide;
    const auto [first, tiler] = productOperands(derivation.first.layout.layout, derivation.second, derivation.grouping);
    // A mode that the tiler leaves alone is among a divide's rest, and part of a product's tile.
    PartIndexer indexer(true, [&](int leaf, std::size_t half) { return half == 1 || (isDivide && leaf < 0); });
    return regroup(indexer.index(isDivide ? divide(first, tiler) : product(first, tiler), tiler), tiler,
                   derivation.grouping);
}

} // namespace warplens
