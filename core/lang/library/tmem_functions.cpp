// Copies to and from Blackwell's tensor memory, and the DSL's helpers that choose them for an epilogue.

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/atoms/tensor_memory.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/lang/library/dsl_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace warplens {
namespace {

/// A form of `tcgen05.ld` or `tcgen05.st`, as CuTe's names spell it.
struct TmemOperation {
    bool isLoad = true;
    std::int64_t lanes = 32;
    std::int64_t bits = 32;
    std::int64_t repeats = 1;
    bool isPacked = false;

    [[nodiscard]] std::string name() const {
        return fmt::format("SM100_TMEM_{}_{}dp{}b{}x{}", isLoad ? "LOAD" : "STORE", lanes, bits, repeats,
                           isPacked ? "_16b" : "");
    }
    /// The bits of a lane that one repetition moves. The shape 16x32bx2 is two accesses of 32 bits.
    [[nodiscard]] std::int64_t rowBits() const { return lanes == 16 && bits == 32 ? 64 : bits; }
};

/// Returns the runs of digits in a name.
std::vector<std::int64_t> numbersInName(std::string_view name) {
    std::string digits(name);
    std::ranges::replace_if(digits, [](char letter) { return !isDigit(letter); }, ' ');
    return warplens::numbersIn(digits);
}

std::optional<TmemOperation> tmemOperationOf(const CopyAtom& atom) {
    const std::optional<Side> side = registerSideOfTmemCopy(atom);
    if (!side || !atom.instruction) {
        return std::nullopt;
    }
    const std::vector<std::int64_t> numbers = numbersInName(atom.instruction->name);
    return TmemOperation{side == Side::Destination, numbers.at(1), numbers.at(2), numbers.at(3), numbers.size() > 4};
}

TmemOperation requireTmemOperation(const Value& value) {
    if (const std::optional<TmemOperation> operation = tmemOperationOf(value.as<CopyAtom>())) {
        return *operation;
    }
    throw InputError("expected a load from tensor memory, or a store to it");
}

/// Returns the operation, repeated as often as it can be while it still divides a lane's `bits`.
Value repeatedOver(TmemOperation operation, std::int64_t bits, Call& call) {
    const std::int64_t maxRepeats = 128 / std::max<std::int64_t>(1, operation.bits / 64);
    for (operation.repeats = maxRepeats; operation.repeats > 0; operation.repeats /= 2) {
        if (bits % (operation.rowBits() * operation.repeats) == 0) {
            return atomNamed(operation.name(), {}, call);
        }
    }
    throw InputError(fmt::format("{} bits of a lane are no multiple of the {} that this operation moves", bits,
                                 operation.rowBits()));
}

/// A pointer that the source leaves open may be to tensor memory.
const Tensor& tmemTensorAt(const Call& call, std::size_t index) {
    const auto& tensor = call.as<Tensor>(index);
    const Iterator& pointer = tensor.iterator;
    if (pointer.kind != Iterator::Kind::TensorMemory &&
        (pointer.kind != Iterator::Kind::Pointer || pointer.elementBits != 0)) {
        throw InputError(call.spans[index],
                         "expected a tensor in tensor memory, but this one is at " + toString(pointer),
                         "use the MMA's make_fragment_C, or make_tmem_ptr");
    }
    return tensor;
}

/// An operation takes the tensor's type.
Value makeTmemCopy(Call& call) {
    const Tensor& tensor = tmemTensorAt(call, 1);
    const ElementType type = elementTypeOf(tensor.iterator);
    return tmemCopy(call.forward("Copy_Atom", {call[0], type}).as<CopyAtom>(), asLayout(tensor.layout));
}

Value makeDslTmemCopy(Call& call) {
    const auto& atom = call.as<CopyAtom>(0);
    const Tensor& tensor = tmemTensorAt(call, 1);
    if (tensor.iterator.elementBits != 0 && tensor.iterator.elementBits != atom.valueBits) {
        throw InputError(fmt::format("the atom moves elements of {} bits, but the tensor's have {}", atom.valueBits,
                                     tensor.iterator.elementBits));
    }
    const Layout layout = asLayout(tensor.layout);
    return tmemCopy(atom, call.name == "make_s2t_copy" ? filterZeros(layout) : layout);
}

/// The partitioner is held as a copy in which each of four "threads" is a warp, and has one element.
Value warpPartitioner(Call& call) {
    const Tensor& tensor = tmemTensorAt(call, 0);
    const int bits = elementTypeOf(tensor.iterator).bits;
    const Layout warps(Integer::fixed(tmemLanes / tmemLanesPerWarp),
                       Integer::fixed(tmemLanesPerWarp * tmemLaneStride(bits)));
    const auto [tv, tiler] = cotilingOf(warps, asLayout(tensor.layout));
    const Layout one = concatenate({unitLayout(), unitLayout()});
    return makeTiledCopy({{unitLayout(), one, one, one}, bits}, concatenate({tv, unitLayout()}), tiler);
}

Value partitionForWarp(Call& call) {
    const auto& [copy, warp] = call.as<ThreadCopy>(0);
    const Tensor tensor = call.tensor(1);
    const Layout tiles = divide(tensor.layout.layout, copy.tiler, Grouping::Zipped);
    return slice(tensor.with(composition(tiles, Tiler::of(tilerOf(copy.tv[0]), underscore()))),
                 Tiler::of(tilerOf(warp), underscores(tensor.layout.layout.rank())));
}

/// A copy into tensor memory reads shared memory through descriptors, which count in units of 16 bytes.
Value descriptorsAt(const Call& call, std::size_t index) {
    const auto& tensor = call.as<Tensor>(index);
    if (tensor.iterator.kind != Iterator::Kind::Shared) {
        throw InputError(call.spans[index],
                         "expected a tensor in shared memory, but this one is at " + toString(tensor.iterator));
    }
    return Tensor{{Iterator::Kind::UmmaDescriptor}, {asLayout(recast(tensor, 128).layout)}};
}

constexpr auto tmemTable = std::to_array<Function>({
    {"make_tmem_copy make_utccp_copy", "operation, tensor", makeTmemCopy},
    {"get_utccp_smem_desc_tensor", "tensor", [](Call& call) { return descriptorsAt(call, 0); }},
    {"make_cotiled_copy", "atom, atom_layout_tv, data_layout",
     [](Call& call) -> Value { return cotiledCopy(call.as<CopyAtom>(0), call.layout(1), call.layout(2)); }},
    {"make_tmem_warp_partitioner", "tensor", warpPartitioner},
    {"partition", "slice, tensor", partitionForWarp},
    {"ValID", "atom", [](Call& call) -> Value { return tmemAddressesOf(call.as<CopyAtom>(0)); }},
    {"DP", "[type]",
     [](Call& call) -> Value {
         return Integer::fixed(tmemLaneStride(call.has(0) ? call.as<ElementType>(0).bits : 32));
     }},
    {"op_repeater", "",
     [](Call& call) {
         return repeatedOver(requireTmemOperation(call.templateArgument(0)), call.templateNumber(1), call);
     }},
    {"tmem_load_to_store", "operation",
     [](Call& call) {
         TmemOperation operation = call.read(0, requireTmemOperation);
         operation.isLoad = false;
         return atomNamed(operation.name(), {}, call);
     }},
});

/// `Ld16x256bOp(Repetition.x2)` is `SM100_TMEM_LOAD_16dp256b2x`.
Value dslTmemOperation(Call& call) {
    const std::vector<std::int64_t> shape = numbersInName(call.name);
    const std::int64_t repeats = call.isGiven(0) ? numbersInName(enumeratorAt(call, 0, "Repetition")).at(0) : 1;
    const bool isLoad = call.name.starts_with("Ld");
    const bool isPacked = call.isGiven(1) && enumeratorAt(call, 1, isLoad ? "Pack" : "Unpack") != "NONE";
    return atomNamed(TmemOperation{isLoad, shape.at(0), shape.at(1), repeats, isPacked}.name(), {}, call);
}

Value dslBulkOperation(Call& call) {
    constexpr auto forms = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"Cp128x256bOp", "128dp256bit"},
        {"Cp128x128bOp", "128dp128bit"},
        {"Cp4x256bOp", "4dp256bit"},
        {"Cp4x32x128bOp", "4x32dp128bit"},
        {"Cp2x64x128b0213Op", "2x64dp128bitlw0213"},
        {"Cp2x64x128b0123Op", "2x64dp128bitlw0123"},
    });
    const auto* const form = std::ranges::find_if(forms, [&](const auto& pair) { return pair.first == call.name; });
    return atomNamed(
        fmt::format("SM100_UTCCP_{}_{}cta", form->second, enumeratorAt(call, 0, "CtaGroup") == "TWO" ? 2 : 1), {},
        call);
}

std::int64_t positiveSideAt(const Call& call, std::size_t index, std::size_t mode) {
    return call.read(index, [&](const Value& shape) {
        const std::int64_t extent = size(asShape(shape)[mode]).value();
        if (extent < 1 || extent > 1 << 20) {
            throw InputError(fmt::format("a side of a tile cannot be {}", extent));
        }
        return extent;
    });
}

/// Returns how many of the four warps lie along M and along N. The tile of a CTA is the call's first argument.
std::pair<std::int64_t, std::int64_t> warpGridOf(const Call& call, std::size_t pairedAt, std::size_t givenAt) {
    if (call.isGiven(givenAt)) {
        return {positiveSideAt(call, givenAt, 0), positiveSideAt(call, givenAt, 1)};
    }
    // A pair of CTAs with 64 rows each keeps the second half of N in the upper 64 lanes.
    const std::int64_t alongN = positiveSideAt(call, 0, 0) == 64 && call.integer(pairedAt).value() != 0 ? 2 : 1;
    return {4 / alongN, alongN};
}

/// The fewest columns that a warp can store at once.
std::int64_t minColumnsPerWarp(bool isMMajor, int bits) {
    if (isMMajor) {
        return 8;
    }
    return bits == 6 ? 128 : 128 / bits;
}

/// CUTLASS's tuned width of an epilogue's tile, which is narrower when the epilogue also reads C.
std::int64_t tunedColumns(std::int64_t ctaM, std::int64_t ctaN, std::int64_t rows, int bitsOfD, int bitsOfC) {
    if (bitsOfC == 0) {
        return (bitsOfD == 4 ? 8192 : 4096) / rows;
    }
    const int bits = std::max(bitsOfC, bitsOfD);
    if (bits == 32) {
        return ctaM > 64 && ctaN <= 128 ? 16 : 32;
    }
    return bits == 16 && ctaN <= 128 ? 32 : 64;
}

Value blackwellEpilogueTile(Call& call) {
    const std::int64_t ctaM = positiveSideAt(call, 0, 0);
    const std::int64_t ctaN = positiveSideAt(call, 0, 1);
    const auto [warpsM, warpsN] = warpGridOf(call, 1, 6);
    const int bitsOfD = call.as<ElementType>(3).bits;
    const int bitsOfC = call.isGiven(5) ? call.as<ElementType>(5).bits : 0;
    const std::int64_t fewest =
        warpsN * std::max(minColumnsPerWarp(isColumnMajorAt(call, 2), bitsOfD),
                          minColumnsPerWarp(bitsOfC == 0 || !call.isGiven(4) || isColumnMajorAt(call, 4), bitsOfC));
    if (ctaN < fewest) {
        throw InputError(
            fmt::format("this epilogue needs a tile with an N of at least {}, but it is {}", fewest, ctaN));
    }
    const std::int64_t rows = std::min(ctaM, tmemLanesPerWarp * warpsM);
    std::int64_t columns = std::max<std::int64_t>(1, tunedColumns(ctaM, ctaN, rows, bitsOfD, bitsOfC));
    while (ctaN % columns != 0) {
        columns /= 2;
    }
    columns = ctaN % std::max(columns, fewest) == 0 ? std::max(columns, fewest) : ctaN;
    const Layout alongN(IntTuple::of(Integer::fixed(columns / warpsN), Integer::fixed(warpsN)),
                        IntTuple::of(Integer::fixed(1), Integer::fixed(ctaN / warpsN)));
    return tupleOf({Layout(Integer::fixed(rows)), coalesce(alongN)});
}

/// Chooses the shape whose registers suit the store that follows: a plain vector, or `stmatrix`.
TmemOperation loadForEpilogue(std::int64_t lanes, bool isMMajor, int bitsOfSums, int bitsOfD) {
    const bool isPacked = bitsOfSums == 16 && bitsOfD == 16;
    const bool isSubByte = bitsOfD == 4 || bitsOfD == 6;
    const bool hasWidth = isSubByte || bitsOfD == 8 || bitsOfD == 16 || bitsOfD == 32;
    if (!isPacked && (bitsOfSums != 32 || !hasWidth)) {
        throw InputError(fmt::format("no load is chosen for sums of {} bits and results of {}", bitsOfSums, bitsOfD));
    }
    if (lanes != 32 && (lanes != 16 || isSubByte)) {
        throw InputError(
            fmt::format("each warp would load {} rows, but it must be {}", lanes, isSubByte ? "32" : "16 or 32"));
    }
    if (lanes == 32 && (!isMMajor || isSubByte || bitsOfD == 32)) {
        return {.isPacked = isPacked};
    }
    if (isPacked || (!isMMajor && bitsOfD == 32)) {
        return {.lanes = 16, .bits = 128, .isPacked = isPacked};
    }
    return {.lanes = 16, .bits = !isMMajor && bitsOfD == 8 ? 32 : 256};
}

Value epilogueLoad(Call& call) {
    const auto [warpsM, warpsN] = warpGridOf(call, 5, 6);
    const auto sums = call.as<ElementType>(3);
    const IntTuple perWarp = call.forward("shape_div", {sizeOfEach(call.read(4, asShape)),
                                                        IntTuple::of(Integer::fixed(warpsM), Integer::fixed(warpsN))})
                                 .as<IntTuple>();
    const TmemOperation load =
        loadForEpilogue(size(perWarp[0]).value(), isColumnMajorAt(call, 1), sums.bits, call.as<ElementType>(2).bits);
    return call.forward("Copy_Atom",
                        {repeatedOver(load, checkedProduct(size(perWarp[1]).value(), sums.bits), call), sums});
}

/// Returns the `stmatrix` that takes the registers as `load` leaves them, or an empty name if there is none.
std::string matrixStoreAfter(const TmemOperation& load, bool isMMajor, int bitsOfSums, int bitsOfD) {
    if (!load.isLoad || load.lanes != 16 || bitsOfSums != (load.isPacked ? 16 : 32)) {
        return {};
    }
    const bool isWide = !load.isPacked && load.bits == 256;
    if (isWide && bitsOfD == 8 && isMMajor) {
        return fmt::format("SM100_U8x{}_STSM_T", 4 * std::min<std::int64_t>(load.repeats, 4));
    }
    const bool isNarrow = load.bits == 128 && bitsOfD == bitsOfSums && (load.isPacked || !isMMajor);
    if (!isNarrow && (!isWide || bitsOfD != 16)) {
        return {};
    }
    const int matrices = load.repeats == 1 ? 2 : 4;
    return isMMajor ? fmt::format("SM90_U16x{}_STSM_T", 2 * matrices) : fmt::format("SM90_U32x{}_STSM_N", matrices);
}

Value epilogueStore(Call& call) {
    const auto type = call.as<ElementType>(1);
    const auto* const atom = call[3].get<CopyAtom>();
    const std::optional<TmemOperation> load = tmemOperationOf(atom != nullptr ? *atom : call.read(3, asTiledCopy).atom);
    const std::string name =
        load ? matrixStoreAfter(*load, isColumnMajorAt(call, 0), call.as<ElementType>(2).bits, type.bits) : "";
    Call made{.name = "make_copy_atom",
              .arguments = {name.empty() ? Value(Symbol{"UniversalCopy"}) : atomNamed(name, {}, call), type},
              .spans = {call.spans[3], call.spans[1]},
              .context = call.context};
    return invoke(made, Language::Python);
}

std::int64_t columnsOf(const Call& call) {
    return cosize(recast(tmemTensorAt(call, 0), tmemColumnBits).layout.layout).value() & 0xFFFF;
}

Value allocatedColumns(Call& call) {
    const std::int64_t used = columnsOf(call);
    const bool isRounded = !call.isGiven(1) || call.integer(1).value() != 0;
    const auto rounded = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(used)));
    const std::int64_t columns = isRounded ? std::max<std::int64_t>(32, rounded) : used;
    if (columns < 32 || columns > 512) {
        throw InputError(fmt::format("tensor memory is allocated in 32 to 512 columns, but this needs {}", columns));
    }
    return Integer::fixed(columns);
}

/// Regroups ((atom's M, atom's N), atoms along M, atoms along N, rest…) as (all of M, all of N, rest…).
Value byRowAndColumn(Call& call) {
    const Layout& layout = call.inner(0);
    if (layout.rank() < 3 || layout[0].rank() != 2) {
        throw InputError(call.spans[0], "expected a tensor of the shape ((M, N), repeats of M, repeats of N, …)");
    }
    std::vector<Layout> modes = layout.modes();
    modes[1] = concatenate({layout[0][0], layout[1]});
    modes[2] = concatenate({layout[0][1], layout[2]});
    modes.erase(modes.begin());
    return withLayout(call[0], concatenate(modes));
}

constexpr auto dslTmemTable = std::to_array<Function>({
    {"Ld16x64bOp Ld16x128bOp Ld16x256bOp Ld16x32bx2Op Ld32x32bOp", "[repeat], [pack]", dslTmemOperation},
    {"St16x64bOp St16x128bOp St16x256bOp St16x32bx2Op St32x32bOp", "repeat, [unpack]", dslTmemOperation},
    {"Cp128x256bOp Cp128x128bOp Cp4x256bOp Cp4x32x128bOp Cp2x64x128b0213Op Cp2x64x128b0123Op", "cta_group",
     dslBulkOperation},
    {"make_tmem_copy make_s2t_copy", "atom, tmem_tensor", makeDslTmemCopy},
    {"get_s2t_smem_desc_tensor", "atom, smem_tensor", [](Call& call) { return descriptorsAt(call, 1); }},
    {"transform_partitioned_tensor_layout", "tensor", byRowAndColumn},
    {"compute_epilogue_tile_shape",
     "cta_tile_shape, use_2cta_instrs, layout_d, elem_ty_d, [layout_c], [elem_ty_c], [tmem_warp_shape_mn]",
     blackwellEpilogueTile},
    {"get_tmem_load_op",
     "cta_tile_shape, layout_d, elem_ty_d, elem_ty_acc, epi_tile, use_2cta_instrs, [tmem_warp_shape_mn]", epilogueLoad},
    {"get_smem_store_op", "layout_d, elem_ty_d, elem_ty_acc, tiled_tmem_load", epilogueStore},
    {"find_tmem_tensor_col_offset", "tmem_tensor", [](Call& call) -> Value { return Integer::fixed(columnsOf(call)); }},
    {"get_num_tmem_alloc_cols", "tmem_tensors, [rounding]", allocatedColumns},
});

} // namespace

std::span<const Function> tmemFunctions() {
    return tmemTable;
}

std::span<const Function> dslTmemFunctions() {
    return dslTmemTable;
}

} // namespace warplens
