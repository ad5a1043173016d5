#include "core/views/banks/layout_source.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <bit>

namespace warplens {
namespace {

std::string cppOf(const IntTuple& tuple, std::string_view name) {
    if (tuple.isLeaf()) {
        // CuTe has short names for the powers of two, and for few other numbers.
        const std::int64_t number = tuple.leaf().value();
        const bool hasName = number <= 8 || (number <= 4096 && std::has_single_bit(static_cast<std::uint64_t>(number)));
        return hasName && number >= 0 ? fmt::format("_{}", number) : fmt::format("Int<{}>", number);
    }
    std::vector<std::string> modes;
    for (const IntTuple& mode : tuple.modes()) {
        modes.push_back(cppOf(mode, name));
    }
    return fmt::format("{}<{}>", name, join(modes, ","));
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

std::string toCpp(const ComposedLayout& composed) {
    std::string layout = fmt::format("Layout<{}, {}>{{}}", cppOf(composed.layout.shape(), "Shape"),
                                     cppOf(composed.layout.stride(), "Stride"));
    if (!composed.swizzling) {
        return layout;
    }
    const Swizzle& swizzle = composed.swizzling->swizzle;
    return fmt::format("composition(Swizzle<{},{},{}>{{}}, {})", swizzle.bits(), swizzle.base(), swizzle.shift(),
                       layout);
}

std::string toPython(const ComposedLayout& composed) {
    std::string layout = fmt::format("cute.make_layout({}, stride={})", pythonOf(composed.layout.shape()),
                                     pythonOf(composed.layout.stride()));
    if (!composed.swizzling) {
        return layout;
    }
    const Swizzle& swizzle = composed.swizzling->swizzle;
    return fmt::format("cute.make_composed_layout(cute.make_swizzle({}, {}, {}), 0, {})", swizzle.bits(),
                       swizzle.base(), swizzle.shift(), layout);
}

} // namespace warplens
