#include "core/cute/atoms/copy_recognition.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/layout/flat_layout.hpp"

#include <algorithm>

namespace warplens {
namespace {

/// Returns true if `instruction` has the same numbers of threads and of bits as the atom.
bool hasSizesOf(const CopyInstruction& instruction, const CopyAtom& atom) {
    const std::int64_t threads = size(instruction.inBits.threadIds).value();
    return threads == size(atom.layouts.threadIds).value() && std::ranges::all_of(copySides, [&](Side side) {
               const std::int64_t bits = checkedProduct(size(atom.layouts.of(side)).value(), atom.valueBits);
               return threads == 1 || size(instruction.inBits.of(side)).value() == bits;
           });
}

bool hasLayoutsOf(const CopyInstruction& instruction, const CopyAtom& atom) {
    if (size(instruction.inBits.threadIds).value() == 1) {
        return true;
    }
    try {
        const CopyLayouts layouts = copyAtomFor(instruction, {.bits = atom.valueBits}).layouts;
        return std::ranges::all_of(
            copySides, [&](Side side) { return FlatLayout(layouts.of(side)) == FlatLayout(atom.layouts.of(side)); });
    } catch (const InputError&) {
        return false; // The instruction would split elements of this type.
    }
}

CopyInstruction instructionOf(const CatalogueEntry& entry) {
    if (const std::optional<CopyInstruction> instruction = copyAtomOf(entry).instruction) {
        return *instruction;
    }
    throw std::logic_error("an atom of the catalogue has no instruction");
}

} // namespace

CopyInstruction instructionOf(const CopyAtom& atom, std::string_view chosen, const Catalogue& catalogue) {
    if (!chosen.empty()) {
        const CatalogueEntry& entry = catalogue.require(chosen);
        if (entry.kind != AtomKind::Copy || !hasSizesOf(instructionOf(entry), atom)) {
            throw InputError(entry.name + " is not a copy with this atom's numbers of threads and values");
        }
        return instructionOf(entry);
    }
    if (atom.instruction) {
        return *atom.instruction;
    }
    std::vector<Setting> closest;
    for (const CatalogueEntry& entry : catalogue.entries()) {
        if (entry.kind != AtomKind::Copy || entry.record.number("sm") >= 100) {
            continue;
        }
        if (const CopyInstruction instruction = instructionOf(entry); hasSizesOf(instruction, atom)) {
            if (hasLayoutsOf(instruction, atom)) {
                return instruction;
            }
            closest.resize(1, {Setting::Kind::Atom, {entry.name}});
        }
    }
    throw InputError(
        "no copy atom up to SM90 has these layouts, so the instruction to check them against must be named",
        closest.empty() ? "" : "name one of the same sizes", closest);
}

} // namespace warplens
