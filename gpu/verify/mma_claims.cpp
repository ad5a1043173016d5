// Claims about one multiplying instruction, and about where wgmma reads shared memory.

#include "core/base/text.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/views/layout/layout_figure.hpp"
#include "gpu/probes/mma_probe.hpp"
#include "gpu/probes/wgmma_probe.hpp"
#include "gpu/verify/claims.hpp"
#include "gpu/verify/judge.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

constexpr std::string_view upToRenaming =
    "The probe sees which registers are multiplied and where their products go. That fixes a layout only up to "
    "renaming rows, columns or k, which makes no difference to the instruction.";
constexpr std::int64_t maxParts = 512;

/// The part of a tile in shared memory that one instruction reads.
struct OperandPart {
    MemoryTile tile;
    Cell first;
    std::int64_t stageOffset = 0;
};

Extent storedExtentOf(const MmaOperation& operation, const MmaLayouts& layouts, Operand operand) {
    return {layouts.shape[rowAxis(operand)], layouts.shape[columnAxis(operand)] / operation.halves(operand)};
}

/// The coordinates that `layouts` give to the slots of an operand in shared memory. Its values count through the part,
/// column-major.
SlotPlacement placementInShared(const MmaOperation& operation, const MmaLayouts& layouts, Operand operand,
                                const OperandPart& part, std::int64_t slots) {
    const Extent stored = storedExtentOf(operation, layouts, operand);
    const FlatLayout values(layouts.tv[operand][1]);
    SlotPlacement placement{.extent = {stored.rows, layouts.shape[columnAxis(operand)]}};
    placement.cells.row = placement.cells.col = Table(slots, nowhere);
    placement.byteOf = [operation, operand](std::int64_t slot) {
        return operation.storedPartOf(operand, slot) * operation.type(operand).bits / 8;
    };
    for (std::int64_t index = 0; index < stored.rows * stored.cols; ++index) {
        const auto [row, col] = stored.cellAt(index);
        const std::int64_t offset = part.tile.swizzled(
            part.stageOffset + part.tile.unswizzledOffsetOf({part.first.row + row, part.first.col + col}));
        for (std::int64_t half = 0; half < operation.halves(operand); ++half) {
            placement.place(operation.valueOf(operand, offset, half),
                            values(row + stored.rows * operation.valueOf(operand, col, half)));
        }
    }
    return placement;
}

/// `a` is ignored if A is in registers.
Check wgmmaCheck(const MmaOperation& anyMajor, const MmaLayouts& claimed, const MmaLayouts& catalogued,
                 const OperandPart& a, const OperandPart& b) {
    PerOperand<bool> isMnMajor{};
    const auto describe = [&](Operand operand, const OperandPart& part) {
        if (!anyMajor.isShared(operand)) {
            return SharedOperand();
        }
        const Descriptor descriptor =
            descriptorOf(part.tile, part.first, storedExtentOf(anyMajor, catalogued, operand), part.stageOffset);
        isMnMajor[operand] = descriptor.isMnMajor;
        return SharedOperand{descriptor, part.tile.bytes(true)};
    };
    const SharedOperand sharedA = describe(Operand::A, a);
    const SharedOperand sharedB = describe(Operand::B, b);
    const MmaOperation operation = anyMajor.with(isMnMajor);
    const auto probe = std::make_shared<const WgmmaProbe>(operation, sharedA, sharedB);
    return {probe, [=](const Measurement& measurement, Evidence& evidence) {
                const auto placementsOf = [&](const MmaLayouts& layouts) {
                    SlotPlacements placements;
                    for (const Operand operand : mmaOperands) {
                        placements[operand] =
                            operation.isShared(operand)
                                ? placementInShared(operation, layouts, operand, operand == Operand::A ? a : b,
                                                    probe->slots(operand))
                                : placementInRegisters(layouts, operand, operation.threads());
                    }
                    return placements;
                };
                const SlotPlacements placed = placementsOf(claimed);
                judgeWiring(placed, claimed == catalogued ? placed : placementsOf(catalogued),
                            probe->wiringIn(measurement), evidence);
            }};
}

/// CuTe's layout atom of that name, repeated over the operand.
OperandPart canonicalPart(const MmaOperation& operation, const MmaLayouts& layouts, Operand operand, bool isMnMajor,
                          std::string_view swizzle, const Catalogue& catalogue) {
    const ElementType& type = operation.type(operand);
    const CatalogueEntry& entry = catalogue.require(fmt::format("Layout_{}_{}_Atom", isMnMajor ? "MN" : "K", swizzle));
    const MemoryTile atom(asTensor(layoutAtomOf(entry, std::array{std::string(type.name)})), type.bits);
    return {atom.repeatedTo(storedExtentOf(operation, layouts, operand))};
}

void requireSharedByAll(const MmaOperation& operation, const MmaLayouts& claimed) {
    for (const Operand operand : {Operand::A, Operand::B}) {
        const FlatLayout threads(claimed.tv[operand][0]);
        if (operation.isShared(operand) && (threads.lowest() != 0 || threads.highest() != 0)) {
            throw InputError(fmt::format("{} reads {} from shared memory, so its layout must have the thread stride 0",
                                         operation.instruction().name, toString(operand)));
        }
    }
}

std::string majorsOf(const MmaOperation& operation) {
    std::vector<std::string> majors;
    for (const Operand operand : {Operand::A, Operand::B}) {
        if (operation.isShared(operand)) {
            majors.push_back(
                fmt::format("{} {}-major", toString(operand), operation.instruction().isMnMajor[operand] ? "MN" : "K"));
        }
    }
    return join(majors, " and ");
}

Claim wgmmaClaim(const MmaOperation& operation, const MmaLayouts& claimed, const MmaLayouts& catalogued,
                 SwizzleCoverage modes, const Catalogue& catalogue) {
    Claim claim{.scope = std::string(upToRenaming)};
    const bool turns = modes == SwizzleCoverage::All && operation.type(Operand::B).bits == 16;
    for (const std::string_view swizzle : {"INTER", "SW32", "SW64", "SW128"}) {
        for (int turned = 0; turned <= (turns ? 1 : 0) && (modes != SwizzleCoverage::Plain || swizzle == "INTER");
             ++turned) {
            const auto partOf = [&](Operand operand) {
                return canonicalPart(operation, catalogued, operand,
                                     operation.instruction().isMnMajor[operand] != (turned == 1), swizzle, catalogue);
            };
            claim.checks.push_back(wgmmaCheck(operation, claimed, catalogued, partOf(Operand::A), partOf(Operand::B)));
        }
    }
    claim.scope += fmt::format(
        " In shared memory each element was read from the byte at which CuTe's layout atoms put it, {}, with {}.",
        modes == SwizzleCoverage::Plain ? "without a swizzle" : "under each swizzle",
        turns ? "both majors" : majorsOf(operation));
    claim.scope += operation.instruction().isSparse ? " Which thread holds which metadata was not measured." : "";
    return claim;
}

} // namespace

MmaOperation operationOf(const MmaAtom& behind, const Catalogue& catalogue) {
    MmaInstruction instruction = behind.instruction.value_or(MmaInstruction());
    if (!instruction.issues.empty()) {
        instruction = catalogue.mma(instruction.issues).instruction.value_or(MmaInstruction());
    }
    PerOperand<std::int64_t> values{};
    for (const Operand operand : mmaOperands) {
        values[operand] = valuesPerThread(behind.layouts, operand);
    }
    return {std::move(instruction), values, size(behind.layouts.threadIds).value()};
}

Claim mmaClaim(const MmaLayouts& claimed, const MmaAtom& behind, SwizzleCoverage modes, const Catalogue& catalogue) {
    const MmaOperation operation = operationOf(behind, catalogue);
    if (operation.threads() == 1) {
        return matmulClaim(makeTiledMma({claimed, behind.instruction}, padded(unitLayout(), 3), underscores(3)), behind,
                           {}, catalogue);
    }
    const std::int64_t lanes = std::max<std::int64_t>(operation.threads(), warpSize);
    static_cast<void>(lanesOfProducts(claimed.threadIds, lanes));
    if (operation.isWgmma()) {
        requireSharedByAll(operation, claimed);
        Claim claim = wgmmaClaim(operation, claimed, behind.layouts, modes, catalogue);
        if (modes == SwizzleCoverage::Swizzles) {
            claim.fallback = std::make_shared<const Claim>(
                wgmmaClaim(operation, claimed, behind.layouts, SwizzleCoverage::Plain, catalogue));
        }
        return claim;
    }
    const auto judge = [claimed, catalogued = behind.layouts](const Measurement& measurement, Evidence& evidence) {
        judgeWiring(placementsInWarp(claimed), placementsInWarp(catalogued), wiringIn(measurement), evidence);
    };
    return {.checks = {Check{std::make_shared<const MmaProbe>(operation), judge}},
            .scope = std::string(upToRenaming),
            .mnemonic = operation.instruction().ptx};
}

Claim sharedLayoutClaim(const Value& layout, const WgmmaTile& operand, const Catalogue& catalogue) {
    const auto& [tile, part] = operand;
    const std::map<int, std::string_view> forms{
        {8, "32_F32E4M3E4M3_RS_TN"}, {16, "16_F32F16F16_RS"}, {32, "8_F32TF32TF32_RS_TN"}};
    Claim claim{.atom = fmt::format("SM90_64x{}x{}", part.rows, forms.at(tile.elementBits())),
                .scope = "wgmma was given only descriptors, and read each element of every stage from the byte that "
                         "this layout gives it."};
    const MmaAtom atom = catalogue.mma(claim.atom);
    const MmaOperation operation = operationOf(atom, catalogue);
    const Extent parts{tile.extent().rows / part.rows, tile.extent().cols / part.cols};
    const std::int64_t perStage = parts.rows * parts.cols;
    if (perStage > maxParts / tile.stages().size() || tile.bytes(true) > maxProbeSharedBytes) {
        return {.atom = claim.atom, .whyNot = "the layout is too large for one block's shared memory"};
    }
    const Figure figure = offsetsFigure(layout, {});
    for (std::int64_t index = 0; index < perStage * tile.stages().size(); ++index) {
        const Cell at = parts.cellAt(index % perStage);
        const OperandPart read{tile, {at.row * part.rows, at.col * part.cols}, tile.stages()(index / perStage)};
        const Check ofAtom = wgmmaCheck(operation, atom.layouts, atom.layouts, read, read);
        // The figure is the layout's, and not the atom's.
        const auto judge = [ofAtom, first = read.first, grid = listedGrids(figure).size() - 1,
                            extent = listedGrids(figure).back().extent](const Measurement& measurement,
                                                                        Evidence& evidence) {
            Evidence found{.matches = true};
            ofAtom.judge(measurement, found);
            evidence.matches = evidence.matches && found.matches;
            for (Difference& difference : found.differences) {
                difference.where = {grid,
                                    {first.row + difference.where.cell.row, first.col + difference.where.cell.col}};
                if (difference.numbers && extent.contains(difference.where.cell)) {
                    addDifference(evidence, std::move(difference));
                }
            }
        };
        claim.checks.push_back({ofAtom.probe, judge});
    }
    return claim;
}

} // namespace warplens
