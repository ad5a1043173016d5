#include "core/cute/atoms/copy_atom.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/recast.hpp"

#include <fmt/core.h>

namespace warplens {

CopyAtom copyAtomFor(const CopyInstruction& instruction, const ElementType& type) {
    const CopyLayouts& bits = instruction.inBits;
    const CopyLayouts layouts{bits.threadIds, upcast(bits.source, type.bits), upcast(bits.destination, type.bits),
                              upcast(bits.reference, type.bits)};
    for (const Side side : copySides) {
        if (size(layouts.of(side).shape()[0]) != size(bits.threadIds)) {
            throw InputError(fmt::format("{} cannot move {}: it would split each {}-bit element between threads",
                                         instruction.name, type.cppName, type.bits));
        }
    }
    return {layouts, type.bits, type, instruction};
}

std::string toString(Side side) {
    return side == Side::Source ? "S" : "D";
}

std::string toString(const CopyAtom& atom) {
    const auto& [threadIds, source, destination, reference] = atom.layouts;
    return fmt::format("Copy_Atom\n  ThrID:        {}\n  ValLayoutSrc: {}\n  ValLayoutDst: {}\n  ValLayoutRef: {}\n"
                       "  ValueType:    {}b",
                       toString(threadIds), toString(source), toString(destination), toString(reference),
                       atom.valueBits);
}

} // namespace warplens
