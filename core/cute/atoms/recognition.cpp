#include "core/cute/atoms/recognition.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/layout/flat_layout.hpp"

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

/// Returns the shape that an atom's name gives, which costs far less than its record's.
std::optional<PerAxis<std::int64_t>> shapeInName(std::string_view name) {
    const std::size_t cross = name.find('x');
    const std::size_t begin = name.rfind('_', cross) + 1;
    const std::vector<std::string_view> sides = split(name.substr(begin, name.find('_', cross) - begin), "x");
    if (cross == std::string_view::npos || sides.size() != 3) {
        return std::nullopt;
    }
    return PerAxis<std::int64_t>{
        {parseNumber(sides[0]).value_or(0), parseNumber(sides[1]).value_or(0), parseNumber(sides[2]).value_or(0)}};
}

/// The layouts of all wgmma atoms follow from those of a few.
bool isWorthTrying(const CatalogueEntry& entry, std::int64_t threads) {
    if (!entry.ptx.starts_with("wgmma")) {
        return threads <= 32 && entry.ptx.starts_with("mma");
    }
    return threads == 128 && !holds(entry.name, "SPARSE") &&
           (holds(entry.name, "_F32F16F16_RS") || holds(entry.name, "64x8x"));
}

std::ptrdiff_t differingOperands(const MmaLayouts& left, const MmaLayouts& right) {
    return std::ranges::count_if(
        mmaOperands, [&](Operand operand) { return FlatLayout(left.tv[operand]) != FlatLayout(right.tv[operand]); });
}

} // namespace

Recognition recognise(const MmaLayouts& layouts, const Catalogue& catalogue) {
    Recognition found;
    std::multimap<std::ptrdiff_t, std::string> byDifference;
    for (const CatalogueEntry& entry : catalogue.entriesNear(layouts.shape)) {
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

std::vector<KnownOperand> operandsWithLayout(const Layout& layout, const Catalogue& catalogue) {
    std::vector<KnownOperand> found;
    const std::int64_t threads = size(layout[0]).number();
    const std::vector<Integer> strides = layout.stride().leaves();
    const bool isPlain =
        std::ranges::all_of(strides, [](const Integer& stride) { return stride.isKnown() && stride.basis().empty(); });
    // The threads of an MMA are never numbered along a single stride.
    if (layout.rank() != 2 || !isPlain || !size(layout).isKnown() ||
        (threads != 8 && threads != 32 && threads != 128) || layout.shape()[0].isLeaf() ||
        size(layout).value() > std::int64_t{64} * 256) {
        return found;
    }
    const FlatLayout flat(layout);
    for (const CatalogueEntry& entry : catalogue.entries()) {
        const std::optional<PerAxis<std::int64_t>> shape =
            isWorthTrying(entry, threads) ? shapeInName(entry.name) : std::nullopt;
        for (const Operand operand : mmaOperands) {
            const KnownOperand known{
                {}, operand, shape ? (*shape)[rowAxis(operand)] : 0, shape ? (*shape)[columnAxis(operand)] : 0};
            const auto isAlike = [&](const KnownOperand& other) {
                return other.operand == operand && other.rows == known.rows;
            };
            if (known.rows * known.cols != flat.size() || std::ranges::any_of(found, isAlike)) {
                continue;
            }
            const Layout tv = entry.record.layout(lowercase(toString(operand)));
            if (size(tv[0]).value() == threads && FlatLayout(tv) == flat) {
                found.push_back({entry.name, operand, known.rows, known.cols});
            }
        }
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
