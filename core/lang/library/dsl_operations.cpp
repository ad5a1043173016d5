// The Python DSL's operations, which stand for atoms of the catalogue.

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/library/atom_values.hpp"
#include "core/lang/library/dsl_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

/// The types of an operation that takes one for both operands, or one for each. Its further arguments follow `count`.
struct Types {
    PerOperand<ElementType> types;
    std::size_t count = 0;
};

Types typesOf(const Call& call) {
    const std::size_t count = call[2].get<ElementType>() != nullptr ? 3 : 2;
    return {{{call.as<ElementType>(0), call.as<ElementType>(count - 2), call.as<ElementType>(count - 1)}}, count};
}

Value requireShape(Value atom, const Call& call, std::size_t index) {
    const PerAxis<std::int64_t> wanted{{extentAt(call, index, 0), extentAt(call, index, 1), extentAt(call, index, 2)}};
    if (atom.as<MmaAtom>().layouts.shape != wanted) {
        throw InputError(call.spans[index],
                         fmt::format("there is no such instruction with the shape {}, only one with {}",
                                     shapeText(wanted), shapeText(atom.as<MmaAtom>().layouts.shape)));
    }
    return atom;
}

Value warpMma(Call& call) {
    const auto [types, count] = typesOf(call);
    const std::string_view c = types[Operand::C].name;
    return atomNamed(
        fmt::format("SM{}_{}x{}x{}_{}_TN", types[Operand::A].bits == 8 ? 89 : 80, extentAt(call, count, 0),
                    extentAt(call, count, 1), extentAt(call, count, 2),
                    uppercase(fmt::format("{0}{1}{2}{0}", c, types[Operand::A].name, types[Operand::B].name))),
        {}, call);
}

Value warpgroupMma(Call& call) {
    const auto [types, count] = typesOf(call);
    return requireShape(wgmmaAtom(types, extentAt(call, count, 1),
                                  enumeratorAt(call, count + 1, "OperandSource") == "RMEM", call[count + 2],
                                  call[count + 3], false, call),
                        call, count);
}

Value tcgen05Atom(Call& call, const PerOperand<ElementType>& types, std::size_t shapeAt, std::size_t groupAt,
                  std::size_t sourceAt, std::size_t majorsAt) {
    const ElementType& a = types[Operand::A];
    const std::string_view narrow = a.one == 1 ? "S8" : "F8F6F4";
    const std::string_view wide = a.bits == 16 ? "F16BF16" : "TF32";
    const bool readsTensorMemory = call.isGiven(sourceAt) && enumeratorAt(call, sourceAt, "OperandSource") == "TMEM";
    return atomNamed(fmt::format("SM100_MMA_{}{}_{}S", a.bits <= 8 ? narrow : wide,
                                 enumeratorAt(call, groupAt, "CtaGroup") == "TWO" ? "_2x1SM" : "",
                                 readsTensorMemory ? "T" : "S"),
                     {a, types[Operand::B], types[Operand::C], staticNumber(extentAt(call, shapeAt, 0)),
                      staticNumber(extentAt(call, shapeAt, 1)), call[majorsAt], call[majorsAt + 1]},
                     call);
}

Value tcgen05Mma(Call& call) {
    return requireShape(tcgen05Atom(call, typesOf(call).types, 2, 3, 4, 5), call, 2);
}

Value hopperTiledMma(Call& call) {
    const PerOperand<ElementType> types{{call.as<ElementType>(0), call.as<ElementType>(1), call.as<ElementType>(4)}};
    if (extentAt(call, 6, 0) != 64) {
        throw InputError(call.spans[6], "the M of a wgmma instruction is always 64");
    }
    const bool isInRegisters = call.isGiven(7) && enumeratorAt(call, 7, "OperandSource") == "RMEM";
    return call.forward(
        "make_tiled_mma",
        {wgmmaAtom(types, extentAt(call, 6, 1), isInRegisters, call[2], call[3], false, call), call[5]});
}

bool takesTwoTypes(const Call& call) {
    return call[1].get<ElementType>() != nullptr;
}

Value blackwellTiledMma(Call& call) {
    const std::size_t b = takesTwoTypes(call) ? 1 : 0;
    const PerOperand<ElementType> types{
        {call.as<ElementType>(0), call.as<ElementType>(b), call.as<ElementType>(b + 3)}};
    return call.forward("make_tiled_mma", {tcgen05Atom(call, types, b + 5, b + 4, b + 6, b + 1)});
}

/// An operation whose name settles the types that it does not take.
Value typedTcgen05Mma(Call& call) {
    const bool isTf32 = call.name == "MmaTF32Op";
    const ElementType a = isTf32 ? elementNamed("tf32") : call.as<ElementType>(0);
    const ElementType c = elementNamed(isTf32 ? "f32" : "s32");
    const std::size_t shapeAt = isTf32 ? 0 : 1;
    return requireShape(tcgen05Atom(call, {{a, a, c}}, shapeAt, shapeAt + 1, shapeAt + 2, shapeAt + 3), call, shapeAt);
}

/// The arguments of a block-scaled tcgen05 MMA, with the places in the call of those that every spelling takes.
struct BlockScaled {
    ElementType a;
    ElementType b;
    Value scale;
    Value vectorSize;
    std::size_t shapeAt = 0;
    std::size_t groupAt = 0;
    std::size_t sourceAt = 0;
    std::size_t majorsAt = 0; ///< Operands of four bits are always K-major.
};

Value blockScaledAtom(Call& call, const BlockScaled& mma) {
    const bool isFourBit = mma.a.bits == 4 && mma.b.bits == 4;
    if (call.isGiven(mma.sourceAt) && enumeratorAt(call, mma.sourceAt, "OperandSource") != "SMEM") {
        throw InputError(call.spans[mma.sourceAt], "a block-scaled MMA is understood only with A in shared memory");
    }
    std::vector<Value> arguments{mma.a,
                                 mma.b,
                                 elementNamed("f32"),
                                 mma.scale,
                                 staticNumber(extentAt(call, mma.shapeAt, 0)),
                                 staticNumber(extentAt(call, mma.shapeAt, 1))};
    if (isFourBit) {
        arguments.insert(arguments.end(), {mma.vectorSize, majorTag(false), majorTag(false)});
    } else {
        arguments.insert(arguments.end(), {call[mma.majorsAt], call[mma.majorsAt + 1]});
    }
    return atomNamed(fmt::format("SM100_MMA_{}{}_SS", isFourBit ? "MXF4" : "MXF8F6F4",
                                 enumeratorAt(call, mma.groupAt, "CtaGroup") == "TWO" ? "_2x1SM" : ""),
                     std::move(arguments), call);
}

Value blockScaledTiledMma(Call& call) {
    const std::size_t b = takesTwoTypes(call) ? 1 : 0;
    return call.forward("make_tiled_mma",
                        {blockScaledAtom(call, {call.as<ElementType>(0), call.as<ElementType>(b), call[b + 3],
                                                call[b + 4], b + 6, b + 5, b + 7, b + 1})});
}

/// Only NVF4 has a choice of its scale factors' type, and one of them for every 16 elements.
Value blockScaledOperation(Call& call) {
    const bool isNvf4 = call.name == "MmaMXF4NVF4Op";
    const ElementType type = call.name == "MmaMXF8Op" ? call.as<ElementType>(0) : elementNamed("e2m1");
    const std::size_t shapeAt = call.name == "MmaMXF4Op" ? 0 : 1;
    const Value atom =
        blockScaledAtom(call, {type, type, isNvf4 ? call[0] : elementNamed("ue8m0"), staticNumber(isNvf4 ? 16 : 32),
                               shapeAt, shapeAt + 1, shapeAt + 2, shapeAt + 3});
    return call.tuple(shapeAt).rank() == 2 ? atom : requireShape(atom, call, shapeAt);
}

Value matrixCopy(Call& call, bool isLoad, bool isTransposed, std::int64_t matrices) {
    return atomNamed(fmt::format("SM{}_U{}x{}_{}SM_{}", isLoad ? 75 : 90, isTransposed ? 16 : 32,
                                 isTransposed ? checkedProduct(matrices, 2) : matrices, isLoad ? "LD" : "ST",
                                 isTransposed ? "T" : "N"),
                     {}, call);
}

Value matrixOperation(Call& call) {
    return matrixCopy(call, call.name.starts_with("Ld"), call.isGiven(0) && call.integer(0).value() != 0,
                      call.isGiven(1) ? call.integer(1).value() : 1);
}

/// The operations that move any number of bits are tags until that number is known.
Value copyAtom(Call& call) {
    const auto type = call.as<ElementType>(1);
    const auto* const operation = call[0].get<Symbol>();
    if (operation == nullptr) {
        return call.forward("Copy_Atom", {call[0], type});
    }
    const std::int64_t bits = call.isGiven(2) ? call.integer(2).value() : 0;
    const Value moved = call.forward("uint_bit_t", {}, {staticNumber(bits > 0 ? bits : type.bits)});
    CopyAtom atom = call.forward("Copy_Atom", {atomNamed(operation->name, {moved}, call), type}).as<CopyAtom>();
    if (bits <= 0 && operation->name == "UniversalCopy" && atom.instruction) {
        atom.instruction->autoVectorBits = 128; // Without a width, the DSL vectorizes as far as it can.
    }
    return atom;
}

Value storeOperation(Call& call) {
    const auto type = call.as<ElementType>(1);
    const Value operation =
        type.bits == 16 ? matrixCopy(call, false, isColumnMajorAt(call, 0), 4) : Symbol{"UniversalCopy"};
    call.arguments = {operation, type};
    return copyAtom(call);
}

constexpr auto dslOperationTable = std::to_array<Function>({
    {"MmaF16BF16Op MmaFP8Op", "ab_dtype, acc_dtype, shape_mnk", warpMma},
    {"MmaF16BF16Op", "ab_dtype, acc_dtype, instruction_shape, a_src, a_major_mode, b_major_mode", warpgroupMma},
    {"MmaF8Op MmaI8Op", "a_dtype, b_dtype, acc_dtype, instruction_shape, a_src, a_major_mode, b_major_mode",
     warpgroupMma},
    {"MmaF16BF16Op MmaFP8Op", "ab_dtype, acc_dtype, instruction_shape, cta_group, a_src, a_major_mode, b_major_mode",
     tcgen05Mma},
    {"MmaUniversalOp", "abacc_dtype", [](Call& call) { return atomNamed("UniversalFMA", {call[0]}, call); }},
    {"MmaTF32Op", "instruction_shape, cta_group, a_src, a_major_mode, b_major_mode", typedTcgen05Mma},
    {"MmaI8Op", "ab_dtype, instruction_shape, cta_group, a_src, a_major_mode, b_major_mode", typedTcgen05Mma},
    {"MmaF8F6F4Op", "a_dtype, b_dtype, acc_dtype, instruction_shape, cta_group, a_src, a_major_mode, b_major_mode",
     [](Call& call) { return requireShape(tcgen05Atom(call, typesOf(call).types, 3, 4, 5, 6), call, 3); }},
    {"MmaMXF8Op", "ab_dtype, instruction_shape, cta_group, a_src, a_major_mode, b_major_mode", blockScaledOperation},
    {"MmaMXF4Op", "instruction_shape, cta_group, a_src", blockScaledOperation,
     [](const Call& call) { return call[0].get<IntTuple>() != nullptr; }},
    {"MmaMXF4NVF4Op", "sf_dtype, instruction_shape, cta_group, a_src", blockScaledOperation},
    {"make_blockscaled_trivial_tiled_mma",
     "a_dtype, b_dtype, a_leading_mode, b_leading_mode, sf_dtype, sf_vec_size, cta_group, mma_tiler_mn, [a_source]",
     blockScaledTiledMma, takesTwoTypes},
    {"make_blockscaled_trivial_tiled_mma",
     "ab_dtype, a_leading_mode, b_leading_mode, sf_dtype, sf_vec_size, cta_group, mma_tiler_mn, [a_source]",
     blockScaledTiledMma},
    {"make_trivial_tiled_mma",
     "a_dtype, b_dtype, a_leading_mode, b_leading_mode, acc_dtype, cta_group, mma_tiler_mn, [a_source]",
     blackwellTiledMma, [](const Call& call) { return takesTwoTypes(call) && call[5].get<Symbol>() != nullptr; }},
    {"make_trivial_tiled_mma",
     "a_dtype, b_dtype, a_leading_mode, b_leading_mode, acc_dtype, atom_layout_mnk, tiler_mn, [a_source]",
     hopperTiledMma, takesTwoTypes},
    {"make_trivial_tiled_mma",
     "ab_dtype, a_leading_mode, b_leading_mode, acc_dtype, cta_group, mma_tiler_mn, [a_source]", blackwellTiledMma},

    {"CopyUniversalOp", "", [](Call&) -> Value { return Symbol{"UniversalCopy"}; }},
    {"CopyG2SOp", "[cache_mode]",
     [](Call& call) -> Value {
         return Symbol{call.isGiven(0) && enumeratorAt(call, 0, "LoadCacheMode") == "GLOBAL"
                           ? "SM80_CP_ASYNC_CACHEGLOBAL"
                           : "SM80_CP_ASYNC_CACHEALWAYS"};
     }},
    {"LdMatrix8x8x16bOp StMatrix8x8x16bOp", "[transpose], [num_matrices]", matrixOperation},
    {"StMatrix16x8x8bOp", "transpose, [num_matrices]",
     [](Call& call) {
         if (call.integer(0).value() == 0) {
             throw InputError(call.spans[0], "this stmatrix always transposes");
         }
         return atomNamed(
             fmt::format("SM100_U8x{}_STSM_T", checkedProduct(4, call.isGiven(1) ? call.integer(1).value() : 1)), {},
             call);
     }},
    {"make_copy_atom", "op, copy_internal_type, [num_bits_per_copy]", copyAtom},
    {"get_smem_store_op sm90_get_smem_store_op", "layout_d, elem_ty_d, elem_ty_acc", storeOperation},
});

} // namespace

std::span<const Function> dslOperations() {
    return dslOperationTable;
}

} // namespace warplens
