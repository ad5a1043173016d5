#include "gpu/verify/claim.hpp"

#include "core/cute/atoms/copy_recognition.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/atoms/recognition.hpp"
#include "core/views/copy/tensor_map_figure.hpp"
#include "gpu/kernels/no_probe.hpp"
#include "gpu/verify/claims.hpp"

namespace warplens {
namespace {

template <class Make>
Claim claimOrReason(const std::string& atom, const Make& make) {
    try {
        Claim claim = make();
        claim.atom = atom;
        return claim;
    } catch (const NoProbe& error) {
        return {.atom = atom, .whyNot = error.what()};
    }
}

/// The catalogue's atom that `claimed` is about.
MmaAtom requireInstruction(const MmaAtom& claimed, std::string_view chosen, const Catalogue& catalogue) {
    if (const std::optional<MmaAtom> behind = instructionBehind(claimed, chosen, catalogue)) {
        return *behind;
    }
    const std::vector<std::string> candidates = recognise(claimed.layouts, catalogue).candidates;
    if (candidates.empty()) {
        throw InputError("no instruction in the catalogue has this block's shape and fragment sizes");
    }
    throw InputError("no atom has these layouts, so the instruction to check them against must be named",
                     "name the closest", {{Setting::Kind::Atom, {candidates.front()}}});
}

template <class Instruction>
std::string nameOf(const std::optional<Instruction>& instruction) {
    return instruction ? instruction->name : "";
}

} // namespace

Claim claimOf(const Value& value, std::string_view chosen, const Catalogue& catalogue, const Route& route) {
    if (value.get<TiledMma>() != nullptr || value.get<ThreadMma>() != nullptr) {
        const TiledMma& mma = asTiledMma(value);
        const MmaAtom behind = requireInstruction(mma.atom, chosen, catalogue);
        return claimOrReason(nameOf(behind.instruction), [&] { return matmulClaim(mma, behind, route, catalogue); });
    }
    const bool isTiledCopy = value.get<TiledCopy>() != nullptr || value.get<ThreadCopy>() != nullptr;
    if (!route.copies.empty() || route.layouts.size() > (isTiledCopy ? 1 : 0)) {
        throw InputError("only a tiled MMA can be verified through copies and shared-memory layouts; a tiled copy "
                         "takes just one layout");
    }
    if (const auto* const type = value.get<linear::TritonType>()) {
        return tritonClaim(*type, catalogue);
    }
    if (const TensorMap* const map = tensorMapOf(value)) {
        return claimOrReason("cp.async.bulk.tensor", [&] { return tensorMapClaim(*map); });
    }
    if (const CopyAtom* const atom = isTiledCopy ? &asTiledCopy(value).atom : value.get<CopyAtom>();
        atom != nullptr && atom->tma) {
        return {.atom = nameOf(atom->instruction),
                .whyNot = "TMA is measured by its tensor map, or by an atom whose tensor is known in full"};
    }
    if (isTiledCopy) {
        const TiledCopy& copy = asTiledCopy(value);
        const CopyInstruction behind = instructionOf(copy.atom, chosen, catalogue);
        return claimOrReason(behind.name, [&] { return tiledCopyClaim(copy, behind, route); });
    }
    if (const auto* atom = value.get<CopyAtom>()) {
        const CopyInstruction behind = instructionOf(*atom, chosen, catalogue);
        return claimOrReason(behind.name, [&] { return copyClaim(*atom, behind); });
    }
    if (const auto* atom = value.get<MmaAtom>()) {
        const MmaAtom behind = requireInstruction(*atom, chosen, catalogue);
        return claimOrReason(nameOf(behind.instruction),
                             [&] { return mmaClaim(atom->layouts, behind, SwizzleCoverage::Swizzles, catalogue); });
    }
    if (const std::optional<WgmmaTile> tile = hasLayout(value) ? asWgmmaTile(asTensor(value)) : std::nullopt) {
        return sharedLayoutClaim(value, *tile, catalogue);
    }
    throw InputError("only an MMA, a copy, a tensor map or a swizzled layout for wgmma can be verified, and this is " +
                     kindOf(value));
}

Claim claimOf(const CatalogueEntry& entry, const Catalogue& catalogue) {
    return claimOrReason(entry.name, [&] {
        if (entry.kind == AtomKind::Mma) {
            const MmaAtom atom = mmaAtomOf(entry);
            return mmaClaim(atom.layouts, atom,
                            atom.layouts.shape[Axis::N] == 64 ? SwizzleCoverage::All : SwizzleCoverage::Plain,
                            catalogue);
        }
        if (entry.kind == AtomKind::Layout && entry.record.number("sm") != 90) {
            throw NoProbe("it is for tcgen05, which has no probe");
        }
        return claimOf(entry.kind == AtomKind::Copy ? Value(copyAtomOf(entry)) : Value(layoutAtomOf(entry)), {},
                       catalogue);
    });
}

} // namespace warplens
