#include "core/views/banks/layout_source.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <bit>

namespace warplens {
namespace {

std::string cppOf(const IntTuple& tuple, std::string_view name, std::string_view scope) {
    if (tuple.isLeaf()) {
        // CuTe has short names for the powers of two, and for few other numbers.
        const std::int64_t number = tuple.leaf().value();
        const bool hasName = number <= 8 || (number <= 4096 && std::has_single_bit(static_cast<std::uint64_t>(number)));
        return hasName && number >= 0 ? fmt::format("{}_{}", scope, number) : fmt::format("{}Int<{}>", scope, number);
    }
    std::vector<std::string> modes;
    for (const IntTuple& mode : tuple.modes()) {
        modes.push_back(cppOf(mode, name, scope));
    }
    return fmt::format("{}{}<{}>", scope, name, join(modes, ","));
}

std::string pythonOf(const IntTuple& tuple) {
    if (tuple.isLeaf()) {
        return std::to_string(tuple.leaf().value());
    }
    std::vector<std::string> modes;
    for (const IntTuple& mode : tuple.modes()) {
        modes.push_back(pythonOf(mode));
    }
    return fmt::format("({}{})", join(modes, ", "), modes.size() == 1 ? "," : "");
}

} // namespace

std::string swizzledInCpp(const Swizzle& swizzle, std::string_view layout, std::string_view scope) {
    return fmt::format("{0}composition({0}Swizzle<{1},{2},{3}>{{}}, {4})", scope, swizzle.bits(), swizzle.base(),
                       swizzle.shift(), layout);
}

std::string swizzledInPython(const Swizzle& swizzle, std::string_view layout) {
    return fmt::format("cute.make_composed_layout(cute.make_swizzle({}, {}, {}), 0, {})", swizzle.bits(),
                       swizzle.base(), swizzle.shift(), layout);
}

std::string toCpp(const ComposedLayout& composed, std::string_view scope) {
    const std::string layout =
        fmt::format("{}Layout<{}, {}>{{}}", scope, cppOf(composed.layout.shape(), "Shape", scope),
                    cppOf(composed.layout.stride(), "Stride", scope));
    return composed.swizzling ? swizzledInCpp(composed.swizzling->swizzle, layout, scope) : layout;
}

std::string toPython(const ComposedLayout& composed) {
    const std::string layout = fmt::format("cute.make_layout({}, stride={})", pythonOf(composed.layout.shape()),
                                           pythonOf(composed.layout.stride()));
    return composed.swizzling ? swizzledInPython(composed.swizzling->swizzle, layout) : layout;
}

std::string toGluon(const linear::Encoding& swizzle) {
    if (swizzle.kind == linear::Encoding::Kind::NvmmaShared) {
        return fmt::format("gl.NVMMASharedLayout(swizzle_byte_width={}, element_bitwidth={}, rank={}{}{})",
                           swizzle.number("swizzlingByteWidth"), swizzle.number("elementBitWidth"), swizzle.rank(),
                           swizzle.flag("transposed") ? ", transposed=True" : "",
                           swizzle.flag("fp4Padded") ? ", fp4_padded=True" : "");
    }
    std::vector<std::string> order;
    for (const std::int64_t dim : swizzle.order()) {
        order.push_back(std::to_string(dim));
    }
    return fmt::format("gl.SwizzledSharedLayout(vec={}, per_phase={}, max_phase={}, order=[{}])", swizzle.number("vec"),
                       swizzle.number("perPhase"), swizzle.number("maxPhase"), join(order, ", "));
}

} // namespace warplens
