#include "core/lang/blocks.hpp"

#include "core/layout/flat_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

using Evaluate = std::function<Value(const Node&)>;

/// Evaluates the line `key` and passes it through `read`, whose errors point at that line's value.
template <class Read>
auto readField(const Node& block, std::string_view key, const Evaluate& evaluate, const Read& read) {
    const auto field = std::ranges::find(block.children, key, &Node::text);
    if (field == block.children.end()) {
        throw InputError(block.span, fmt::format("the {} block has no {} line", block.text, key),
                         "paste all that CuTe printed");
    }
    const Node& value = field->children.front();
    return at(value.span, [&] { return read(evaluate(value)); });
}

PerAxis<std::int64_t> shapeOf(const Value& value) {
    const IntTuple& shape = asIntTuple(value);
    if (shape.rank() != 3) {
        throw InputError("Shape_MNK has three modes: M, N and K");
    }
    requireExtents(shape);
    static_cast<void>(size(shape).value());
    return {{size(shape[0]).value(), size(shape[1]).value(), size(shape[2]).value()}};
}

Layout threadIdsOf(const Value& value) {
    constexpr std::int64_t maxThreads = 1024;
    const FlatLayout ids(asLayout(value));
    if (ids.size() > maxThreads || ids.lowest() < 0 || ids.highest() >= maxThreads) {
        throw InputError(fmt::format("ThrID must name threads from 0 to {}", maxThreads - 1));
    }
    std::vector<std::int64_t> sorted = ids.offsets();
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
        throw InputError(fmt::format("ThrID names thread {} twice", *twice));
    }
    return asLayout(value);
}

Layout threadValueLayoutOf(const Value& value, std::int64_t threads) {
    const Layout& layout = asLayout(value);
    if (layout.rank() != 2) {
        throw InputError(fmt::format("a TV layout has two modes, thread and value, but this has {}", layout.rank()));
    }
    const std::int64_t found = FlatLayout(layout).size() / FlatLayout(layout[1]).size();
    if (found != threads) {
        throw InputError(fmt::format("this layout has {} threads, but ThrID has {}", found, threads));
    }
    return layout;
}

} // namespace

Value valueOfBlock(const Node& block, const Evaluate& evaluate) {
    const Layout threadIds = readField(block, "ThrID", evaluate, threadIdsOf);
    const auto tv = [&](std::string_view key) {
        return readField(block, key, evaluate,
                         [&](const Value& value) { return threadValueLayoutOf(value, size(threadIds).value()); });
    };
    const PerAxis<std::int64_t> shape = readField(block, "Shape_MNK", evaluate, shapeOf);
    Layout a = tv("LayoutA_TV");
    Layout b = tv("LayoutB_TV");
    Layout c = tv("LayoutC_TV");
    return MmaAtom{{shape, threadIds, {{std::move(a), std::move(b), std::move(c)}}}, std::nullopt};
}

} // namespace warplens
