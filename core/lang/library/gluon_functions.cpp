// Gluon's layouts, the functions that give them a shape, and the translations between them and CuTe's.

#include "core/base/text.hpp"
#include "core/hardware/hardware.hpp"
#include "core/lang/library/function.hpp"
#include "core/linear/shape.hpp"
#include "core/linear/translation.hpp"

#include <fmt/core.h>

#include <array>

namespace warplens {
namespace {

using linear::Encoding;
using linear::Numbers;
using linear::TritonType;

Numbers parameterFrom(const Value& value) {
    return value.as<IntTuple>().map<std::int64_t>([](const Integer& number) { return number.value(); });
}

linear::Shape shapeAt(const Call& call, std::size_t index) {
    linear::Shape shape;
    for (const IntTuple& extent : call.tuple(index).modes()) {
        shape.push_back(size(extent).value());
    }
    if (shape.empty()) {
        throw InputError(call.spans[index], "a shape needs at least one extent");
    }
    return shape;
}

/// Gives the arguments, in order, to the parameters `keys`. Those that are None or empty lists are left out, unless
/// they are bases. A key of `-` passes over its argument.
Encoding encodingOf(const Call& call, Encoding::Kind kind, std::string_view keys) {
    Encoding encoding{kind};
    for (std::size_t index = 0; const std::string_view key : split(keys, " ")) {
        if (key == "parent") {
            encoding.parent = std::make_shared<const Encoding>(call.as<TritonType>(index).encoding());
        } else if (key != "-" && call.isGiven(index) && (key != "CGALayout" || call.tuple(index).rank() > 0)) {
            encoding.parameters.emplace(key, call.read(index, parameterFrom));
        }
        ++index;
    }
    return encoding;
}

Value bareLayout(const Call& call, Encoding::Kind kind, std::string_view keys) {
    return TritonType(encodingOf(call, kind, keys));
}

/// A layout that lists its bases is written for one shape.
Value listedLayout(const Call& call, Encoding::Kind kind, std::string_view keys, std::size_t shape) {
    const TritonType bare(encodingOf(call, kind, keys));
    if (bare.shape() != shapeAt(call, shape)) {
        throw InputError(call.spans[shape],
                         fmt::format("the bases cover {}, which is not this shape", linear::shapeText(bare.shape())));
    }
    return bare;
}

Value nvidiaMmaLayout(Call& call) {
    Encoding encoding = encodingOf(call, Encoding::Kind::NvidiaMma, "- warpsPerCTA instrShape CGALayout");
    const Numbers version = call.read(0, parameterFrom);
    encoding.parameters.insert({{"versionMajor", version[0]}, {"versionMinor", version[1]}});
    return TritonType(std::move(encoding));
}

Value dotOperandLayout(Call& call) {
    Encoding encoding = encodingOf(call, Encoding::Kind::DotOperand, "opIdx parent kWidth");
    if (encoding.number("kWidth", 0) == 0) {
        encoding.parameters.erase("kWidth");
    }
    return TritonType(std::move(encoding));
}

Value nvmmaSharedLayout(Call& call) {
    Encoding encoding = encodingOf(call, Encoding::Kind::NvmmaShared,
                                   "swizzlingByteWidth elementBitWidth rank transposed fp4Padded CGALayout");
    encoding.parameters.try_emplace("transposed", 0);
    if (encoding.number("rank", 0) == 2) {
        encoding.parameters.erase("rank");
    }
    return TritonType(std::move(encoding));
}

/// The widest swizzle that a CTA's part of the shape allows.
Value defaultNvmmaLayout(Call& call) {
    const linear::Shape shape = shapeAt(call, 0);
    Encoding encoding = encodingOf(call, Encoding::Kind::NvmmaShared, "- - transposed fp4Padded CGALayout");
    encoding.parameters.insert({{"transposed", 0}, {"elementBitWidth", call.as<ElementType>(1).bits}});
    if (shape.size() != 2) {
        encoding.parameters.emplace("rank", std::ssize(shape));
    }
    linear::requireShape(shape, linear::LinearLayout::maxBits);
    for (const std::int64_t bytes : {128, 64, 32}) {
        try {
            encoding.parameters.insert_or_assign("swizzlingByteWidth", bytes);
            static_cast<void>(TritonType(encoding, shape));
            return TritonType(encoding);
        } catch (const InputError&) {
            continue; // The shape is too narrow for it.
        }
    }
    encoding.parameters.insert_or_assign("swizzlingByteWidth", 0);
    return TritonType(std::move(encoding));
}

Value shaped(const Call& call, std::size_t layout, std::size_t shape, std::size_t type) {
    return TritonType(call.as<TritonType>(layout).encoding(), shapeAt(call, shape),
                      {linear::tritonNameOf(call.as<ElementType>(type))});
}

Value toLinearLayout(Call& call) {
    if (const auto* const type = call[0].get<TritonType>()) {
        return call.isGiven(1) ? TritonType(type->encoding(), shapeAt(call, 1), type->facts) : *type;
    }
    if (!call.isGiven(1)) {
        return linear::fromOffsetLayout(call.tensor(0));
    }
    const std::int64_t lanes = call.isGiven(2) ? call.integer(2).value() : warpSize;
    if (lanes != warpSize && lanes != maxLanesPerWarp) {
        throw InputError(call.spans[2], "a warp has 32 or 64 lanes");
    }
    return linear::fromThreadValueLayout(call.layout(0), shapeAt(call, 1), static_cast<std::int32_t>(lanes));
}

Value toCuteLayout(Call& call) {
    const auto& type = call.as<TritonType>(0);
    if (type.encoding().isDistributed()) {
        if (std::optional<Layout> tv =
                linear::threadValueLayoutOf(TritonType(type.encoding(), type.shape()).layout())) {
            return std::move(*tv);
        }
    } else if (std::optional<ComposedLayout> offsets = linear::offsetLayoutOf(type)) {
        return std::move(*offsets);
    }
    throw InputError("CuTe has no layout for this, since its XORs are not those of one swizzle or a cluster shares it");
}

constexpr auto gluonTable = std::to_array<Function>({
    {"BlockedLayout", "size_per_thread, threads_per_warp, warps_per_cta, order, [cga_layout]",
     [](Call& call) {
         return bareLayout(call, Encoding::Kind::Blocked, "sizePerThread threadsPerWarp warpsPerCTA order CGALayout");
     }},
    {"SliceLayout", "dim, parent", [](Call& call) { return bareLayout(call, Encoding::Kind::Slice, "dim parent"); }},
    {"DistributedLinearLayout", "reg_bases, lane_bases, warp_bases, block_bases, shape",
     [](Call& call) { return listedLayout(call, Encoding::Kind::Linear, "register lane warp block", 4); }},
    {"DotOperandLayout", "operand_index, parent, k_width", dotOperandLayout},
    {"NVMMADistributedLayout", "version, warps_per_cta, instr_shape, [cga_layout]", nvidiaMmaLayout},
    {"AMDMFMALayout",
     "version, instr_shape, transposed, warps_per_cta, [element_bitwidth], [tiles_per_warp], [cga_layout]",
     [](Call& call) {
         return bareLayout(call, Encoding::Kind::AmdMfma,
                           "version instrShape isTransposed warpsPerCTA elementBitWidth tilesPerWarp CGALayout");
     }},
    {"AMDWMMALayout", "version, transposed, warps_per_cta, [instr_shape], [tiles_per_warp], [cga_layout]",
     [](Call& call) {
         return bareLayout(call, Encoding::Kind::AmdWmma,
                           "version isTranspose warpsPerCTA instrShape tilesPerWarp CGALayout");
     }},
    {"NVMMASharedLayout", "swizzle_byte_width, element_bitwidth, [rank], [transposed], [fp4_padded], [cga_layout]",
     nvmmaSharedLayout},
    {"get_default_for", "block_shape, dtype, [transposed], [fp4_padded], [cga_layout]", defaultNvmmaLayout},
    {"SwizzledSharedLayout", "vec, per_phase, max_phase, order, [cga_layout]",
     [](Call& call) {
         return bareLayout(call, Encoding::Kind::SwizzledShared, "vec perPhase maxPhase order CGALayout");
     }},
    {"PaddedSharedLayout", "interval_padding_pairs, offset_bases, block_bases, shape",
     [](Call& call) { return listedLayout(call, Encoding::Kind::PaddedShared, "padding offset block", 3); }},
    {"with_identity_for", "interval_padding_pairs, shape, order",
     [](Call& call) { return bareLayout(call, Encoding::Kind::PaddedShared, "padding shape order"); }},
    {"SharedLinearLayout", "offset_bases, [block_bases], [alignment]",
     [](Call& call) { return bareLayout(call, Encoding::Kind::SharedLinear, "offset block alignment"); }},
    {"MBarrierLayout", "",
     [](Call&) -> Value {
         const Numbers order = linear::listOf(linear::Shape{0});
         return TritonType(
             {Encoding::Kind::SwizzledShared, {{"vec", 1}, {"perPhase", 1}, {"maxPhase", 1}, {"order", order}}});
     }},
    // Other packages have functions of these names too.
    {"gl.constexpr", "value", [](Call& call) { return call[0]; }},
    {"gl.zeros", "shape, dtype, layout", [](Call& call) { return shaped(call, 2, 0, 1); }},
    {"gl.full", "shape, value, dtype, layout", [](Call& call) { return shaped(call, 3, 0, 2); }},
    {"gl.allocate_shared_memory", "element_ty, shape, layout, [value]",
     [](Call& call) { return shaped(call, 2, 1, 0); }},
    {"gl.arange", "start, end, layout",
     [](Call& call) -> Value {
         return TritonType(call.as<TritonType>(2).encoding(), {(call.integer(1) - call.integer(0)).value()}, {"i32"});
     }},
    {"gl.convert_layout", "value, layout, [assert_trivial]",
     [](Call& call) -> Value {
         const auto& tensor = call.as<TritonType>(0);
         return TritonType(call.as<TritonType>(1).encoding(), tensor.shape(), tensor.facts);
     }},
});

constexpr auto translationTable = std::to_array<Function>({
    {"to_linear_layout", "layout, [shape], [lanes]", toLinearLayout},
    {"to_cute_layout", "layout", toCuteLayout},
});

} // namespace

std::span<const Function> gluonFunctions() {
    return gluonTable;
}

std::span<const Function> translationFunctions() {
    return translationTable;
}

} // namespace warplens
