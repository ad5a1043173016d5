#include "core/linear/atom_operand.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/hardware/hardware.hpp"
#include "core/linear/translation.hpp"

#include <algorithm>
#include <map>

namespace warplens::linear {
namespace {

/// The atoms worth trying. All wgmma atoms have the layouts of a few.
bool isCandidate(const CatalogueEntry& entry, const TritonType& tensor) {
    const Encoding& root = tensor.encoding().root();
    if (entry.kind != AtomKind::Mma || entry.isAmd() == tensor.amdName().empty()) {
        return false;
    }
    if (entry.isAmd()) {
        const bool isOfVersion = root.kind != Encoding::Kind::AmdWmma || root.number("version") < 3;
        return isOfVersion && entry.record.number("BLOCKS") == 1 && entry.record.number("lanes") == tensor.lanes();
    }
    if (root.kind == Encoding::Kind::NvidiaMma && root.number("versionMajor") == 3) {
        const std::string start = "SM90_64x" + std::to_string(root.list("instrShape")[1]) + 'x';
        return entry.name.starts_with(start) && holds(entry.name, "_RS");
    }
    return (entry.name.starts_with("SM80_") || entry.name.starts_with("SM89_")) && !holds(entry.name, "C64") &&
           !holds(entry.name, "SPARSE");
}

/// The tensor's layout over one tile of `rows` × `cols`, if it is `wanted` there.
std::optional<Layout> layoutOfTile(const LinearLayout& tensor, const Layout& wanted, std::int64_t rows,
                                   std::int64_t cols, bool isTransposed) {
    const Shape shape = shapeOf(tensor);
    const std::size_t down = shape.size() - (isTransposed ? 1 : 2);
    const std::size_t across = shape.size() - (isTransposed ? 2 : 1);
    const std::size_t registers = tensor.basesOf(registerInput).size();
    const auto values = static_cast<std::size_t>(log2Of(size(wanted[1]).value()));
    const auto threads = static_cast<std::size_t>(log2Of(size(wanted[0]).value()));
    if (shape[down] < rows || shape[across] < cols || registers < values ||
        tensor.bases().size() < registers + threads) {
        return std::nullopt;
    }
    std::vector<std::uint64_t> inTile;
    for (std::size_t bit = 0; bit < tensor.bases().size(); ++bit) {
        const Coordinate basis = coordinateOf(tensor.bases()[bit], shape);
        Coordinate own(shape.size());
        own[down] = basis[down] % rows;
        own[across] = basis[across] % cols;
        const bool isOfAtom = bit < values || (bit >= registers && bit < registers + threads);
        if (own != (isOfAtom ? basis : Coordinate(shape.size()))) {
            return std::nullopt;
        }
        if (isOfAtom) {
            inTile.push_back(own[down] * cols + own[across]);
        }
    }
    std::optional<Layout> tv =
        threadValueLayoutOf({{{registerInput, static_cast<int>(values)}, {laneInput, static_cast<int>(threads)}},
                             dimensionsOf({rows, cols}),
                             inTile});
    return tv && basesOf(*tv) == basesOf(wanted) ? tv : std::nullopt;
}

/// The operands that the tensor may be, and whether each is then transposed.
std::vector<std::pair<Operand, bool>> rolesOf(const Encoding& encoding) {
    if (encoding.kind == Encoding::Kind::DotOperand) {
        return {encoding.number("opIdx") == 0 ? std::pair(Operand::A, false) : std::pair(Operand::B, true)};
    }
    if (encoding.kind >= Encoding::Kind::NvidiaMma && encoding.kind <= Encoding::Kind::AmdWmma) {
        return {{Operand::C, encoding.flag("isTransposed") || encoding.flag("isTranspose")}};
    }
    return {{Operand::C, false}, {Operand::A, false}, {Operand::B, true}};
}

/// The architecture that an AMD encoding is written for.
std::string amdFamilyOf(const Encoding& root) {
    if (root.kind == Encoding::Kind::AmdMfma) {
        return "cdna" + std::to_string(std::min<std::int64_t>(3, root.number("version")));
    }
    return root.kind == Encoding::Kind::AmdWmma ? "rdna" + std::to_string(root.number("version") + 2) : "";
}

} // namespace

std::optional<AtomOperand> atomOperandOf(const TritonType& tensor, const Catalogue& catalogue) {
    if (!tensor.encoding().isDistributed() || tensor.shape().size() < 2 ||
        (tensor.amdName().empty() && tensor.lanes() != warpSize)) {
        return std::nullopt;
    }
    const std::string element = catalogueNameOf(tensor.facts.element);
    const std::string family = amdFamilyOf(tensor.encoding().root());
    const Encoding& root = tensor.encoding().root();
    const Shape instruction = root.has("instrShape") ? root.list("instrShape") : Shape();
    const std::int64_t depth = instruction.size() == 3 ? instruction.back() : 0;
    std::optional<AtomOperand> best;
    std::tuple<bool, bool, bool, std::int64_t, bool> highest;
    std::map<std::string, std::optional<Layout>> tried;
    for (const CatalogueEntry& entry : catalogue.entries()) {
        if (!isCandidate(entry, tensor)) {
            continue;
        }
        for (const auto& [operand, isTransposed] : rolesOf(tensor.encoding())) {
            const Record& record = entry.record;
            const std::string field = lowercase(toString(operand));
            const std::int64_t rows = record.number(uppercase(toString(rowAxis(operand))));
            const std::int64_t cols = record.number(uppercase(toString(columnAxis(operand))));
            const auto [known, isNew] = tried.try_emplace(field + std::to_string(rows) + record.text(field));
            if (isNew) {
                known->second = layoutOfTile(tensor.layout(), record.layout(field), rows, cols, isTransposed);
            }
            const std::optional<Layout>& tv = known->second;
            if (!tv) {
                continue;
            }
            // An accumulator keeps its layout when it is converted, but an input must have the instruction's width.
            const ElementType type = operandTypeOf(record, operand);
            const bool fits = operand == Operand::C || element.empty() || type.bits == tensor.elementBits();
            const std::tuple merit(entry.name.starts_with(family), type.name == element, record.number("K") == depth,
                                   rows * cols, lowercase(record.text("C")) == "f32");
            if (fits && (!best || merit > highest)) {
                best = {mmaAtomOf(entry), operand, isTransposed, *tv};
                highest = merit;
            }
        }
    }
    return best;
}

} // namespace warplens::linear
