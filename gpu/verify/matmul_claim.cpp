// The claim of a TiledMMA, and the way of its operands through shared memory.

#include "core/base/text.hpp"
#include "core/cute/atoms/copy_recognition.hpp"
#include "gpu/kernels/no_probe.hpp"
#include "gpu/probes/matmul_probe.hpp"
#include "gpu/verify/claims.hpp"
#include "gpu/verify/judge.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

using enum Operand;

/// The copies of a route, sorted by what they are for.
struct Roles {
    std::vector<TiledCopyEmitter> writers;
    PerOperand<std::optional<TiledCopyEmitter>> readers;
};

/// The operand that a copy loads into registers, if it was not made for one: the operand whose layout it has. A matrix
/// load always gets some operand, and the GPU will show if it is wrong for it.
std::optional<Operand> operandReadBy(const TiledCopyEmitter& copy, const TiledMma& mma, const MmaOperation& operation,
                                     const Roles& roles) {
    std::optional<Operand> ofSameTile;
    for (const Operand operand : {A, B}) {
        const Extent tile{periodAlong(mma, rowAxis(operand)), periodAlong(mma, Axis::K)};
        if (copy.operation().kind() == CopyOperation::Kind::Async || operation.isShared(operand) ||
            roles.readers[operand] || copy.tile() != tile) {
            continue;
        }
        const bool isSame = copy.tv(Side::Destination) == FlatLayout(cuteThreadValueLayout(mma, operand));
        if (isSame) {
            return operand;
        }
        ofSameTile = ofSameTile.value_or(operand);
    }
    if (copy.operation().threads() > 1 && !ofSameTile) {
        throw InputError("this copy into registers has the tile of neither A nor B",
                         "make it with make_tiled_copy_A or make_tiled_copy_B");
    }
    return copy.operation().threads() > 1 ? ofSameTile : std::nullopt;
}

Operand requireReadable(Operand operand, const MmaOperation& operation, const Roles& roles) {
    if (operand == C) {
        throw InputError("a copy that was made for C cannot be used to load A or B");
    }
    if (operation.isShared(operand)) {
        throw InputError(fmt::format("wgmma reads {} through descriptors, so it cannot be copied into registers",
                                     toString(operand)));
    }
    if (roles.readers[operand]) {
        throw InputError(fmt::format("two of the copies load {} into registers", toString(operand)));
    }
    return operand;
}

Roles rolesOf(const Route& route, const TiledMma& mma, const MmaOperation& operation, const Catalogue& catalogue) {
    Roles roles;
    for (const Value& value : route.copies) {
        const TiledCopy& copy = asTiledCopy(value);
        const TiledCopyEmitter emitter(copy, CopyOperation(instructionOf(copy.atom, {}, catalogue), copy.atom));
        if (!emitter.operation().isAddressed(Side::Source) || emitter.elementBits() != operation.type(A).bits) {
            throw InputError(fmt::format(
                "each copy must load the MMA's {}-bit elements from memory, but one is {} on {}-bit elements",
                operation.type(A).bits, emitter.operation().description(), emitter.elementBits()));
        }
        if (toString(copy.tiler) != toString(shapeOf(copy.tiler))) {
            throw NoProbe("a copy whose tiler has strides cannot be verified as part of a matrix product");
        }
        if (copy.purpose && emitter.operation().kind() != CopyOperation::Kind::Async) {
            roles.readers[requireReadable(copy.purpose->operand, operation, roles)] = emitter;
        } else if (const std::optional<Operand> operand = operandReadBy(emitter, mma, operation, roles)) {
            roles.readers[*operand] = emitter;
        } else {
            roles.writers.push_back(emitter);
        }
    }
    return roles;
}

/// If there are two layouts or two writers, the first is for A. A single one serves both operands. With one layout and
/// one reader, only that reader's operand goes through shared memory.
PerOperand<std::optional<Staging>> stagingsOf(const Route& route, const TiledMma& mma, const MmaOperation& operation,
                                              const Catalogue& catalogue) {
    const Roles roles = rolesOf(route, mma, operation, catalogue);
    if (route.layouts.size() > 2 || roles.writers.size() > 2) {
        throw InputError("A and B each take one shared-memory layout, one copy into it and one out of it");
    }
    if (route.layouts.empty() && !route.copies.empty()) {
        throw InputError("a copy needs a shared-memory layout to go through");
    }
    PerOperand<std::optional<Staging>> stagings;
    for (const Operand operand : {A, B}) {
        const bool isLeftOut =
            route.layouts.size() == 1 && !roles.readers[operand] && roles.readers[operand == A ? B : A];
        if (route.layouts.empty() || isLeftOut) {
            continue;
        }
        const auto own = [operand](const auto& list) { return operand == A ? list.front() : list.back(); };
        const MemoryTile shared(asTensor(own(route.layouts)), operation.type(operand).bits);
        stagings[operand] = {shared, roles.writers.empty() ? std::nullopt : std::optional(own(roles.writers)),
                             roles.readers[operand]};
    }
    if (roles.writers.size() == 2 && !(stagings[A] && stagings[B])) {
        throw InputError("two of the copies fill shared memory, but only one operand goes through it");
    }
    return stagings;
}

/// Describes an operand's way, in words that follow its name. It is empty if the operand went straight into registers.
std::string wayOf(const MatmulPlan& plan, Operand operand) {
    const std::optional<Staging>& staging = plan.operands[operand].staging;
    const bool isShared = plan.operation.isShared(operand);
    if (!staging) {
        return isShared ? "went into shared memory one atom at a time, and not through a layout of yours" : "";
    }
    const auto by = [](const std::optional<TiledCopyEmitter>& copy, std::string_view otherwise) {
        return copy ? copy->operation().name() : otherwise;
    };
    return fmt::format("went into {}your shared-memory layout by {}, and out by {}",
                       staging->shared.stages().size() > 1 ? "the first stage of " : "",
                       by(staging->writer, "single stores"),
                       by(staging->reader, isShared ? "descriptors" : "single loads"));
}

std::string scopeOf(const MatmulPlan& plan) {
    const auto [m, n] = plan.operands[C].whole;
    std::string scope = fmt::format(
        "A {}×{}×{} product of random integers equals the CPU's exactly. Together with the atom's own probe, which is "
        "told no layout, that shows that the warps, permutations and repeats add every term exactly once. This kernel "
        "was given the layouts, so it shows that they work, and not that no others would.",
        m, n, plan.operands[A].whole.cols);
    if (wayOf(plan, A) == wayOf(plan, B) && !wayOf(plan, A).empty()) {
        return fmt::format("{} A and B {}.", scope, wayOf(plan, A));
    }
    for (const Operand operand : {A, B}) {
        scope += wayOf(plan, operand).empty() ? "" : fmt::format(" {} {}.", toString(operand), wayOf(plan, operand));
    }
    return scope;
}

void judgeProduct(const MatmulProbe& probe, const Table& excess, Evidence& evidence) {
    if (std::ranges::all_of(excess, [](std::int32_t entry) { return entry == 0; })) {
        return;
    }
    const OperandPlan& c = probe.plan().operands[C];
    const Table right = probe.product();
    for (std::int64_t index = 0; index < std::ssize(right); ++index) {
        if (const Cell cell = c.whole.cellAt(index); excess.at(index) != 0) {
            const Numbers numbers{Numbers::Kind::Product, right[index], std::int64_t{right[index]} + excess[index]};
            addDifference(evidence,
                          {.where = {static_cast<std::size_t>(C), {cell.row % c.tile.rows, cell.col % c.tile.cols}},
                           .numbers = numbers});
        }
    }
}

} // namespace

Claim matmulClaim(const TiledMma& mma, const MmaAtom& behind, const Route& route, const Catalogue& catalogue) {
    const MmaOperation operation = operationOf(behind, catalogue);
    const auto probe =
        std::make_shared<const MatmulProbe>(MatmulPlan(mma, operation, stagingsOf(route, mma, operation, catalogue)));
    const auto judge = [probe, mma](const Measurement& measurement, Evidence& evidence) {
        for (const Operand operand : mmaOperands) {
            if (!probe->plan().operation.isShared(operand)) {
                const Ownership claimed(probe->plan().operands[operand].tile,
                                        partitionedThreadValueLayout(mma, operand), mma.threads);
                judgeOwners(claimed, measurement.at(toString(operand)), static_cast<std::size_t>(operand), evidence);
            }
        }
        judgeProduct(*probe, measurement.at("excess"), evidence);
    };
    Claim claim{
        .checks = {Check{probe, judge}}, .scope = scopeOf(probe->plan()), .mnemonic = operation.instruction().ptx};
    if (operation.threads() > 1 && !sameOwnership(mma.atom.layouts, behind.layouts)) {
        // A product cannot tell that the atom's layouts are a renaming of the catalogue's.
        const Check blind = mmaClaim(mma.atom.layouts, behind, SwizzleCoverage::Plain, catalogue).checks.front();
        claim.checks.push_back({blind.probe, [blind](const Measurement& measurement, Evidence& evidence) {
                                    Evidence ofAtom{.matches = true};
                                    blind.judge(measurement, ofAtom);
                                    evidence.renamed = ofAtom.renamed;
                                }});
    }
    return claim;
}

} // namespace warplens
