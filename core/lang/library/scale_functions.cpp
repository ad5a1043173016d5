// The layouts of a block-scaled MMA's scale factors, and of a sparse MMA's metadata.

#include "core/base/words.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/atoms/tensor_memory.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/cutlass_types.hpp"
#include "core/lang/library/function.hpp"

#include <fmt/core.h>

#include <array>

namespace warplens {
namespace {

constexpr std::int64_t rowsPerBlock = 128;
constexpr std::int64_t factorsPerRow = 4;
constexpr std::int64_t factorsPerBlock = rowsPerBlock * factorsPerRow;

Layout strided(const Integer& extent, std::int64_t stride) {
    return {extent, Integer::fixed(stride)};
}

Layout strided(std::int64_t extent, std::int64_t stride) {
    return strided(Integer::fixed(extent), stride);
}

const MmaAtom& atomOfScales(const Call& call) {
    const auto* const atom = call[0].get<MmaAtom>();
    return atom != nullptr ? *atom : call.read(0, asTiledMma).atom;
}

/// Reads the catalogue's field that the member stands for: `e`, `sfa` or `sfb`.
Value furtherOperand(Call& call) {
    const std::optional<MmaInstruction>& instruction = atomOfScales(call).instruction;
    const CatalogueEntry* const entry = instruction ? call.context->catalogue.find(instruction->name) : nullptr;
    const std::string_view ofScales = call.name == "SFALayout" ? "sfa" : "sfb";
    const std::string_view field = call.name == "ELayout" ? "e" : ofScales;
    if (entry == nullptr || !entry->record.has(field)) {
        throw InputError(fmt::format("{} has no {}", instruction ? instruction->name : "a printed atom", call.name));
    }
    return entry->record.layout(field);
}

std::int64_t vectorSizeOfConfig(const Call& call) {
    const auto& config = call.as<Symbol>(0);
    if (!config.name.starts_with("Sm1xxBlockScaledConfig<")) {
        throw InputError(fmt::format("{} has no member '{}'", config.name, call.name));
    }
    return templateNumbersOf(config).at(0);
}

/// The blocks follow each other along K first.
Value scalesOver(Call& call, std::int64_t vectorSize, const IntTuple& shape) {
    const IntTuple order = IntTuple::of(Integer::fixed(2), Integer::fixed(1), Integer::fixed(3));
    return call.forward("tile_to_shape", {scaleFactorAtom(vectorSize), shape, take(order, 0, shape.rank())});
}

Value globalScales(Call& call) {
    const IntTuple problem = padded(call.tuple(1), 4, IntTuple(Integer::dynamic(1)));
    return scalesOver(call, vectorSizeOfConfig(call),
                      IntTuple::of(problem[call.name.ends_with('A') ? 0 : 1], problem[2], problem[3]));
}

/// Returns the rows that one CTA has scale factors for. Each CTA of a pair has those of all B.
Integer scaledRows(const TiledMma& mma, const IntTuple& tile, bool isOfA) {
    const Integer block = Integer::fixed(rowsPerBlock);
    return isOfA ? size(tile[0]) / size(mma.atom.layouts.threadIds) : ceilDiv(size(tile[1]), block) * block;
}

Value sharedScales(Call& call) {
    const Integer vector = Integer::fixed(vectorSizeOfConfig(call));
    const TiledMma& mma = call.read(1, asTiledMma);
    const IntTuple& tile = call.tuple(2);
    const Integer blocks = scaledRows(mma, tile, call.name.ends_with('A')) / Integer::fixed(rowsPerBlock);
    const Integer perMma = Integer::fixed(mma.atom.layouts.shape[Axis::K]) / vector;
    const Integer row = Integer::fixed(factorsPerRow);
    const Layout rows = concatenate({scaleFactorAtom(vector.value())[0], strided(blocks, factorsPerBlock)});
    const Layout depth = concatenate({strided(vector, 0), strided(perMma, 1)});
    const Layout alongK = concatenate({strided(row / perMma, perMma.value()),
                                       strided(size(tile[2]) / vector / row, blocks.value() * factorsPerBlock)});
    return concatenate({concatenate({rows, depth}), unitLayout(), alongK});
}

/// Places scale factors of the shape ((rows, (vector, factors)), repeats…) in tensor memory, where each warp's lanes
/// have a copy. With `isSplit`, the upper two warps have the second half of the rows.
Layout tmemScales(const IntTuple& shape, bool isSplit) {
    const Integer rowsPerLane = size(shape[0][0]) / Integer::fixed(isSplit ? 64 : 32);
    // Positions are first counted as lane + 128 × byte.
    std::vector<Layout> rows{concatenate({strided(32, 1), strided(rowsPerLane, tmemLanes * factorsPerRow)})};
    if (isSplit) {
        rows.push_back(strided(2, 64));
    }
    rows.push_back(strided(isSplit ? 2 : 4, 32));
    const Layout depth = concatenate({strided(size(shape[0][1][0]), 0), strided(size(shape[0][1][1]), tmemLanes)});
    const Layout placed = product(concatenate({concatenate(rows), depth}),
                                  tilerOf(Layout(take(shape, 1, shape.rank()))), Grouping::Tiled);
    return composition(concatenate({strided(tmemLanes, tmemLaneStride(8)), strided(16384, 1)}), placed);
}

bool splitsScalesOfB(const MmaAtom& atom) {
    return size(atom.layouts.threadIds).value() == 2 && atom.layouts.shape[Axis::M] == tmemLanes;
}

Value scaleFragmentType(Call& call) {
    const MmaAtom& atom = atomOfScales(call);
    if (!atom.instruction || !atom.instruction->ptx.starts_with("tcgen05") ||
        !holds(atom.instruction->ptx, "block_scale")) {
        throw InputError(fmt::format("only a block-scaled tcgen05 MMA has a {}", call.name));
    }
    return Symbol{call.name.ends_with('B') && splitsScalesOfB(atom) ? "tmem_sf_frg<2x2>" : "tmem_sf_frg<4x1>",
                  "a type"};
}

bool makesScaleFragment(const Call& call) {
    const auto* const type = call.templateArguments.empty() ? nullptr : call.templateArguments.front().get<Symbol>();
    return type != nullptr && type->name.starts_with("tmem_sf_frg<");
}

constexpr auto scaleTable = std::to_array<Function>({
    {"ELayout SFALayout SFBLayout", "atom", furtherOperand},
    {"tile_atom_to_shape_SFA tile_atom_to_shape_SFB", "config, problem_shape, [layout]", globalScales},
    {"deduce_smem_layoutSFA deduce_smem_layoutSFB", "config, mma, tile_shape", sharedScales},
    {"FrgTypeSFA FrgTypeSFB", "mma", scaleFragmentType},
    {"make_tensor", "shape",
     [](Call& call) -> Value {
         return Tensor{{Iterator::Kind::TensorMemory, 8},
                       {tmemScales(call.read(0, asShape), holds(toString(call.templateArgument(0)), "2x2"))}};
     },
     makesScaleFragment},
});

/// The result's modes are (one MMA's factors, MMAs along the rows, MMAs along K, stages).
Value dslSharedScales(Call& call) {
    const TiledMma& mma = call.read(0, asTiledMma);
    const IntTuple& tile = call.tuple(1);
    const bool isOfA = call.name.ends_with('a');
    const auto mmasAlong = [&](Axis axis) {
        return size(tile[static_cast<std::size_t>(axis)]) / Integer::fixed(mma.atom.layouts.shape[axis]);
    };
    const IntTuple extent = IntTuple::of(scaledRows(mma, tile, isOfA), size(tile[2]));
    const Layout whole = asLayout(scalesOver(call, call.integer(2).value(), extent));
    const Value perMma =
        call.forward("shape_div", {extent, IntTuple::of(mmasAlong(isOfA ? Axis::M : Axis::N), mmasAlong(Axis::K))});
    const IntTuple block = IntTuple::of(IntTuple::of(Integer::fixed(rowsPerBlock), call.integer(2)));
    const Layout stage = divide(divide(whole, asTiler(perMma), Grouping::Tiled), tilerOf(block));
    return call.forward("append", {stage, Layout(call.integer(3), cosize(filterZeros(stage)))});
}

constexpr auto dslScaleTable = std::to_array<Function>({
    {"tile_atom_to_shape_SF", "Shape, sf_vec_size",
     [](Call& call) { return scalesOver(call, call.integer(1).value(), call.tuple(0)); }},
    {"make_smem_layout_sfa make_smem_layout_sfb", "tiled_mma, mma_tiler_mnk, sf_vec_size, num_stages", dslSharedScales},
    {"make_tmem_layout_sfa make_tmem_layout_sfb", "tiled_mma, mma_tiler_mnk, sf_vec_size, smem_layout",
     [](Call& call) -> Value {
         return tmemScales(call.read(3, asShape), call.name.ends_with('b') && splitsScalesOfB(atomOfScales(call)));
     }},
});

} // namespace

std::span<const Function> scaleFunctions() {
    return scaleTable;
}

std::span<const Function> dslScaleFunctions() {
    return dslScaleTable;
}

} // namespace warplens
