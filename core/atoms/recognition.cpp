#include "core/atoms/recognition.hpp"

#include "core/atoms/instantiate.hpp"
#include "core/base/diagnostic.hpp"
#include "core/layout/flat_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace warplens {
namespace {

bool hasShape(const CatalogueEntry& entry, const PerAxis<std::int64_t>& shape) {
    const Record& record = entry.record;
    return entry.kind == AtomKind::Mma && record.number("N") == shape[Axis::N] &&
           record.number("M") == shape[Axis::M] && record.number("K") == shape[Axis::K];
}

bool isMisprintOf(const MmaLayouts& layouts, const MmaAtom& atom) {
    if (!atom.instruction || !atom.instruction->erratum) {
        return false;
    }
    const Erratum& erratum = *atom.instruction->erratum;
    const Layout& given = layouts.tv[erratum.operand];
    const auto allStatic = [](const Integer& integer) { return Integer::fixed(integer.number()); };
    MmaLayouts mended = layouts;
    mended.tv[erratum.operand] = atom.layouts.tv[erratum.operand];
    return toString(Layout(given.shape().map(allStatic), given.stride().map(allStatic))) == erratum.printed &&
           sameOwnership(mended, atom.layouts);
}

std::ptrdiff_t differingOperands(const MmaLayouts& left, const MmaLayouts& right) {
    return std::ranges::count_if(
        mmaOperands, [&](Operand operand) { return FlatLayout(left.tv[operand]) != FlatLayout(right.tv[operand]); });
}

} // namespace

Recognition recognise(const MmaLayouts& layouts, const Catalogue& catalogue) {
    Recognition found;
    std::multimap<std::ptrdiff_t, std::string> byDifference;
    for (const CatalogueEntry& entry : catalogue.entries()) {
        if (!hasShape(entry, layouts.shape)) {
            continue;
        }
        const MmaAtom atom = mmaAtomOf(entry);
        if (sizeConflict(layouts, atom.layouts)) {
            continue;
        }
        std::ptrdiff_t difference = differingOperands(layouts, atom.layouts);
        if (sameOwnership(layouts, atom.layouts)) {
            found.exact.push_back(entry.name);
        } else if (isMisprintOf(layouts, atom)) {
            found.misprinted.push_back(entry.name);
            difference = 0;
        }
        byDifference.emplace(difference, entry.name);
    }
    for (auto& [difference, name] : byDifference) {
        found.candidates.push_back(std::move(name));
    }
    return found;
}

std::string atomToOffer(const Recognition& recognition, const std::string& previous) {
    const std::vector<std::string>& known = recognition.exact.empty() ? recognition.misprinted : recognition.exact;
    if (std::ranges::count(known.empty() ? recognition.candidates : known, previous) > 0) {
        return previous;
    }
    return known.empty() ? std::string() : known.front();
}

std::optional<MmaAtom> instructionBehind(const MmaAtom& atom, std::string_view chosen, const Catalogue& catalogue) {
    if (!chosen.empty()) {
        MmaAtom named = catalogue.mma(chosen);
        if (const auto conflict = sizeConflict(atom.layouts, named.layouts)) {
            throw InputError(fmt::format("the input cannot describe {}: {}", chosen, *conflict));
        }
        return named;
    }
    if (atom.instruction) {
        return atom;
    }
    const std::vector<std::string> exact = recognise(atom.layouts, catalogue).exact;
    return exact.empty() ? std::nullopt : std::optional(catalogue.mma(exact.front()));
}

} // namespace warplens
