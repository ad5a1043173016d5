#include "core/lang/printed_forms.hpp"

#include "core/layout/flat_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace warplens {
namespace {

/// Evaluates the line `key` and passes it through `read`, whose errors point at that line's value.
template <class Read>
auto readField(const Node& block, std::string_view key, const Evaluate& evaluate, const Read& read) {
    const auto field = std::ranges::find(block.children, key, &Node::text);
    if (field == block.children.end()) {
        throw InputError(
            block.span,
            fmt::format("the {} block has no {} {}", block.text, key, key == "atom" ? "block after it" : "line"),
            "paste all that CuTe printed");
    }
    const Node& value = field->children.front();
    return at(value.span, [&] { return read(evaluate(value)); });
}

PerAxis<std::int64_t> shapeOf(const Value& value) {
    const auto& shape = value.as<IntTuple>();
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

MmaAtom mmaAtomOf(const Node& block, const Evaluate& evaluate) {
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

CopyAtom copyAtomOf(const Node& block, const Evaluate& evaluate) {
    const Layout threadIds = readField(block, "ThrID", evaluate, threadIdsOf);
    const auto tv = [&](std::string_view key) {
        return readField(block, key, evaluate,
                         [&](const Value& value) { return threadValueLayoutOf(value, size(threadIds).value()); });
    };
    const auto widthOf = [](const Value& value) {
        const auto* const type = value.get<ElementType>();
        return type != nullptr ? type->bits
                               : static_cast<int>(std::clamp<std::int64_t>(asInteger(value).value(), 1, 4096));
    };
    Layout source = tv("ValLayoutSrc");
    Layout destination = tv("ValLayoutDst");
    Layout reference = tv("ValLayoutRef");
    return {{threadIds, std::move(source), std::move(destination), std::move(reference)},
            readField(block, "ValueType", evaluate, widthOf)};
}

TiledMma tiledMmaOf(const Node& block, const Evaluate& evaluate) {
    MmaAtom atom = readField(block, "atom", evaluate, [](const Value& value) { return value.as<MmaAtom>(); });
    Layout threads = readField(block, "ThrLayoutVMNK", evaluate, [&](const Value& value) {
        const Layout& layout = asLayout(value);
        if (layout.rank() != 4 || size(layout[0]).value() != size(atom.layouts.threadIds).value()) {
            throw InputError("ThrLayoutVMNK has four modes, and the first holds the atom's threads");
        }
        return layout;
    });
    Tiler permutation = readField(block, "PermutationMNK", evaluate, [](const Value& value) {
        if (asTiler(value).rank() != 3) {
            throw InputError("PermutationMNK has three modes: M, N and K");
        }
        return asTiler(value);
    });
    return {std::move(atom), std::move(threads), std::move(permutation)};
}

TiledCopy tiledCopyOf(const Node& block, const Evaluate& evaluate) {
    CopyAtom atom = readField(block, "atom", evaluate, [](const Value& value) { return value.as<CopyAtom>(); });
    Layout tv = readField(block, "TiledLayout_TV", evaluate, asLayout);
    return makeTiledCopy(std::move(atom), std::move(tv), readField(block, "Tiler_MN", evaluate, asTiler));
}

} // namespace

Value valueOfBlock(const Node& block, const Evaluate& evaluate) {
    if (block.text.starts_with("Tiled")) {
        return block.text == "TiledMMA" ? Value(tiledMmaOf(block, evaluate)) : Value(tiledCopyOf(block, evaluate));
    }
    return block.text == "MMA_Atom" ? Value(mmaAtomOf(block, evaluate)) : Value(copyAtomOf(block, evaluate));
}

Value valueOfAddress(const Node& address, const Evaluate& evaluate) {
    using Kind = Iterator::Kind;
    const std::map<std::string_view, Kind> kinds{{"gmem_ptr", Kind::Global},
                                                 {"smem_ptr", Kind::Shared},
                                                 {"rmem_ptr", Kind::Register},
                                                 {"tmem_", Kind::TensorMemory}};
    Iterator iterator{kinds.contains(address.text) ? kinds.at(address.text) : Kind::Pointer,
                      static_cast<int>(std::clamp<std::int64_t>(address.children.front().number.value(), 1, 4096))};
    if (address.children.size() > 1) {
        const auto swizzle = evaluate(address.children.back()).as<Swizzle>();
        const std::int64_t periodBytes = std::int64_t{1}
                                         << (swizzle.bits() + swizzle.base() + std::abs(swizzle.shift()));
        iterator.swizzle = swizzle;
        iterator.position = Integer::dynamic(address.number.value() % periodBytes * 8 / iterator.elementBits);
    }
    return iterator;
}

Value valueOfChain(const Node& chain, const Evaluate& evaluate) {
    std::span<const Node> links = chain.children;
    const auto read = [&](const Node& node, const auto& reader) {
        return at(node.span, [&] { return reader(evaluate(node)); });
    };
    ComposedLayout composed{read(links.back(), asLayout)};
    links = links.first(links.size() - 1);
    if (links.size() >= 2) {
        const Node& offset = links.back();
        const auto swizzle = read(links[links.size() - 2], [](const Value& value) { return value.as<Swizzle>(); });
        if (offset.kind == NodeKind::Mixed) {
            composed.swizzling =
                Swizzling{swizzle, {offset.children[1].number.value(), offset.children[0].number.value()}};
        } else if (offset.kind == NodeKind::Address) {
            composed.swizzling = Swizzling{swizzle, {}, evaluate(offset).as<Iterator>().elementBits};
        } else {
            composed.swizzling = Swizzling{swizzle, {read(offset, asInteger).value()}};
        }
        links = links.first(links.size() - 2);
    }
    if (links.empty()) {
        return composed;
    }
    const Value first = evaluate(links.front());
    if (const auto* swizzle = first.get<Swizzle>(); swizzle != nullptr && !composed.swizzling) {
        return ComposedLayout{composed.layout, Swizzling{*swizzle}};
    }
    if (links.size() > 1 || first.get<Iterator>() == nullptr) {
        throw InputError(links.front().span, "'o' follows a pointer, or a swizzle and its offset",
                         "for two layouts, write composition(a, b)");
    }
    return Value(Tensor{first.as<Iterator>(), composed}).from({.isPrinted = true});
}

} // namespace warplens
