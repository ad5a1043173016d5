#include "core/views/banks/copy_kind.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/atoms/copy_recognition.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace warplens {
namespace {

CopyKind copyKindOf(const std::string& name, const CopyAtom& atom, const Catalogue& catalogue) {
    const bool isOneThread = size(atom.layouts.threadIds).value() == 1;
    const auto bitsOf = [&](Side side) {
        return checkedProduct(size(atom.layouts.of(side).shape()[1]).value(), atom.valueBits);
    };
    if (!std::has_single_bit(static_cast<unsigned>(atom.valueBits)) || atom.valueBits > 8 * nvidia.maxVectorBytes) {
        throw InputError(fmt::format("{} moves elements of {} bits, which have no byte addresses of their own", name,
                                     atom.valueBits));
    }
    std::string ptx = atom.instruction ? atom.instruction->ptx : "ld, st";
    if (!isOneThread) {
        ptx = instructionOf(atom, {}, catalogue).ptx;
    }
    if (const bool isStore = ptx.starts_with("stmatrix");
        (isStore || ptx.starts_with("ldmatrix")) && ptx.ends_with(".b16")) {
        const auto matrices = static_cast<int>(bitsOf(isStore ? Side::Source : Side::Destination) / 32);
        return {.access = {isStore, static_cast<int>(nvidia.maxVectorBytes), matrices},
                .transposes = ptx.find(".trans") != std::string::npos};
    }
    const std::int64_t bits = bitsOf(Side::Source);
    if (!isOneThread || bits > 8 * nvidia.maxVectorBytes || !std::has_single_bit(static_cast<std::uint64_t>(bits)) ||
        bits != bitsOf(Side::Destination)) {
        throw InputError(fmt::format("the bank model does not cover the instruction of {}", name),
                         "it covers loads and stores of 1 to 16 bytes, cp.async, and ldmatrix and stmatrix on b16");
    }
    const bool isAsync = ptx.starts_with("cp.async");
    return {{isAsync, static_cast<int>(std::max<std::int64_t>(1, bits / 8))},
            isAsync,
            !isAsync,
            atom.instruction ? atom.instruction->autoVectorBits : 0};
}

/// Decides which plain copies write shared memory. One writes if it was made for C, and reads if it was made for A or B
/// or takes an element twice. The first of the others writes, unless there is a writer already.
void assignRoles(std::span<const NamedCopy> copies, std::span<CopyKind> kinds) {
    std::vector<CopyKind*> open;
    for (std::size_t i = 0; i < copies.size(); ++i) {
        const TiledCopy& copy = copies[i].second;
        if (kinds[i].isPlain && copy.purpose) {
            kinds[i].access.isStore = copy.purpose->operand == Operand::C;
        } else if (kinds[i].isPlain && size(copy.tv).value() <= size(shapeOf(copy.tiler)).value()) {
            open.push_back(&kinds[i]);
        }
    }
    if (!open.empty() &&
        std::ranges::none_of(kinds, [](const CopyKind& copyKind) { return copyKind.access.isStore; })) {
        open.front()->access.isStore = true;
    }
}

} // namespace

std::vector<CopyKind> copyKindsOf(std::span<const NamedCopy> copies, const Catalogue& catalogue) {
    std::vector<CopyKind> kinds;
    kinds.reserve(copies.size());
    for (const auto& [name, copy] : copies) {
        kinds.push_back(copyKindOf(name, copy.atom, catalogue));
    }
    assignRoles(copies, kinds);
    return kinds;
}

} // namespace warplens
