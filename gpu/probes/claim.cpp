#include "gpu/probes/claim.hpp"

#include "core/atoms/instantiate.hpp"
#include "core/atoms/recognition.hpp"
#include "core/base/diagnostic.hpp"
#include "core/layout/flat_layout.hpp"

#include <fmt/core.h>

#include <bitset>

namespace warplens {
namespace {

Claim claimAgainst(const MmaLayouts& claimed, const MmaAtom& atom, const Catalogue& catalogue) {
    MmaInstruction instruction = atom.instruction.value_or(MmaInstruction{});
    const std::string name = instruction.name;
    if (instruction.ptxVersion.empty()) {
        throw NoProbe(name);
    }
    if (!instruction.issues.empty()) {
        instruction = catalogue.mma(instruction.issues).instruction.value_or(MmaInstruction{});
    }
    PerOperand<std::int32_t> values{};
    for (const Operand operand : mmaOperands) {
        values[operand] = static_cast<std::int32_t>(valuesPerThread(atom.layouts, operand));
    }
    return {name, claimed, atom.layouts, MmaProbe(std::move(instruction), values)};
}

} // namespace

Claim claimOf(const Value& value, std::string_view chosen, const Catalogue& catalogue) {
    const auto* const atom = value.get<MmaAtom>();
    if (atom == nullptr) {
        throw InputError("only an MMA atom can be verified, and this is " + kindOf(value));
    }
    const std::optional<MmaAtom> behind = instructionBehind(*atom, chosen, catalogue);
    if (!behind) {
        const std::vector<std::string> candidates = recognise(atom->layouts, catalogue).candidates;
        if (candidates.empty()) {
            throw InputError("no instruction in the catalogue has this block's shape and fragment sizes");
        }
        throw InputError("no atom has these layouts, so the instruction to check them against must be named",
                         "the closest is --atom " + candidates.front());
    }
    Claim claim = claimAgainst(atom->layouts, *behind, catalogue);
    static_cast<void>(lanesOfProducts(atom->layouts.threadIds));
    return claim;
}

std::vector<Claim> allClaims(const Catalogue& catalogue) {
    std::vector<Claim> claims;
    for (const CatalogueEntry& entry : catalogue.entries()) {
        if (entry.kind == AtomKind::Mma && entry.record.has("version")) {
            const MmaAtom atom = mmaAtomOf(entry);
            claims.push_back(claimAgainst(atom.layouts, atom, catalogue));
        }
    }
    return claims;
}

std::vector<std::vector<std::int32_t>> lanesOfProducts(const Layout& threadIds) {
    const std::vector<std::int64_t> ids = FlatLayout(threadIds).offsets();
    std::vector<std::vector<std::int32_t>> products;
    std::bitset<lanesPerWarp> taken;
    for (std::int32_t first = 0; first < lanesPerWarp; ++first) {
        if (taken[first]) {
            continue;
        }
        std::vector<std::int32_t>& lanes = products.emplace_back();
        for (const std::int64_t id : ids) {
            if (first + id >= lanesPerWarp || taken[first + id]) {
                throw InputError(fmt::format("ThrID {} does not divide a warp of 32 lanes", toString(threadIds)));
            }
            taken.set(first + id);
            lanes.push_back(static_cast<std::int32_t>(first + id));
        }
    }
    return products;
}

} // namespace warplens
