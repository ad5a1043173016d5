// Claims about one copying instruction, and about a TiledCopy.

#include "core/views/copy/copy_figure.hpp"
#include "gpu/kernels/no_probe.hpp"
#include "gpu/probes/copy_probe.hpp"
#include "gpu/probes/tiled_copy_probe.hpp"
#include "gpu/verify/claims.hpp"
#include "gpu/verify/judge.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// The value of the source that all of a value of the destination came from, as `lane * values + value`.
std::int64_t originOf(std::int64_t slot, int bits, const Table& sourceOfByte) {
    const std::int64_t first = sourceOfByte.at(slot * bits / 8);
    for (std::int64_t byte = 1; byte < bits / 8; ++byte) {
        if (sourceOfByte.at(slot * bits / 8 + byte) != first + byte) {
            return nowhere;
        }
    }
    const std::int64_t bit = 8 * first + slot * bits % 8;
    return first != nowhere && bit % bits == 0 ? bit / bits : nowhere;
}

/// Law: each value arrives where the layouts give the same element as where it left. Cells are named by the side in
/// memory, whose addresses leave no choice, so the differences are those of the side in registers.
void judgeCopy(const CopyAtom& claimed, Side judged, const Table& sourceOfByte, Evidence& evidence) {
    const Figure figure = copyFigure(claimed);
    const Grid& grid = figure.grids[static_cast<std::size_t>(judged)];
    const std::int64_t threads = figure.threads;
    const FlatLayout named(claimed.layouts.of(judged == Side::Source ? Side::Destination : Side::Source));
    Table indices(size(claimed.layouts.of(judged)).value(), nowhere);
    for (std::int64_t slot = 0; slot < size(claimed.layouts.destination).value(); ++slot) {
        const std::int64_t origin = originOf(slot, claimed.valueBits, sourceOfByte);
        const auto [own, other] = judged == Side::Source ? std::pair(origin, slot) : std::pair(slot, origin);
        const std::int64_t values = named.size() / threads;
        const std::int64_t element = origin == nowhere ? nowhere : named(other / values + other % values * threads);
        if (const Cell cell{element / grid.extent.cols, element % grid.extent.cols};
            element >= 0 && grid.extent.contains(cell)) {
            indices.at(own) = static_cast<std::int32_t>(grid.extent.indexOf(cell));
        }
    }
    judgeOwners(*grid.ownership(), indices, static_cast<std::size_t>(judged), evidence);
}

std::string wideningRemark(const CopyInstruction& instruction, const CopyAtom& atom) {
    return instruction.autoVectorBits > atom.valueBits ? " It moved single elements, which CuTe may join into vectors."
                                                       : "";
}

} // namespace

Claim copyClaim(const CopyAtom& claimed, const CopyInstruction& behind) {
    const CopyOperation operation(behind, claimed);
    const Side judged = operation.isAddressed(Side::Destination) && !operation.isAddressed(Side::Source)
                            ? Side::Source
                            : Side::Destination;
    const auto judge = [claimed, judged](const Measurement& measurement, Evidence& evidence) {
        judgeCopy(claimed, judged, measurement.at("source"), evidence);
    };
    Claim claim{.checks = {Check{std::make_shared<const CopyProbe>(operation), judge}},
                .scope = "Every byte carried its own number, and the probe was told no layout. Each element arrived "
                         "where the figure has it." +
                         wideningRemark(behind, claimed)};
    if (operation.threads() > 1 && operation.bytes(Side::Source) != operation.bytes(Side::Destination)) {
        claim.scope += " The instruction ignores the addresses of the higher lanes, so those were not measured, and "
                       "are drawn as CuTe has them.";
    }
    return claim;
}

Claim tiledCopyClaim(const TiledCopy& copy, const CopyInstruction& behind, const Route& route) {
    const TiledCopyEmitter emitter(copy, CopyOperation(behind, copy.atom));
    const std::optional<MemoryTile> memory = route.layouts.empty()
                                                 ? emitter.fittingTile()
                                                 : MemoryTile(asTensor(route.layouts.front()), emitter.elementBits());
    if (!memory) {
        throw NoProbe("no layout was found that keeps its vectors whole, so one must be chosen");
    }
    const auto judge = [copy](const Measurement& measurement, Evidence& evidence) {
        const Figure figure = copyFigure(copy);
        for (std::size_t grid = 0; grid < figure.grids.size(); ++grid) {
            judgeOwners(*figure.grids[grid].ownership(), measurement.at(figure.grids[grid].name), grid, evidence);
        }
    };
    const bool isPart = memory->extent() != emitter.tile() || memory->stages().size() > 1;
    return {.checks = {Check{std::make_shared<const TiledCopyProbe>(emitter, *memory), judge}},
            .scope = fmt::format("Each thread gave the instruction only the first address of each vector, in {} {}, "
                                 "and got the elements that the figure gives it.{}",
                                 isPart ? "the first tile of" : "a tile laid out as", memory->description(),
                                 wideningRemark(behind, copy.atom))};
}

} // namespace warplens
