#include "core/lang/library/printed_forms.hpp"

#include "core/lang/library/atom_values.hpp"

#include <algorithm>
#include <map>

namespace warplens {
namespace {

using Evaluate = std::function<Value(const Node&)>;

/// Returns the value of a printed pointer. It keeps only the low bits of the address, which a swizzle on the pointer
/// depends on.
Value valueOfAddress(const Node& address, const Evaluate& evaluate) {
    using Kind = Iterator::Kind;
    const std::map<std::string_view, Kind> kinds{{"gmem_ptr", Kind::Global},      {"gmem_subptr", Kind::Global},
                                                 {"smem_ptr", Kind::Shared},      {"smem_subptr", Kind::Shared},
                                                 {"rmem_subptr", Kind::Register}, {"rmem_ptr", Kind::Register},
                                                 {"tmem_", Kind::TensorMemory}};
    const std::int64_t bits = address.children.front().number.value();
    Iterator iterator{kinds.contains(address.text) ? kinds.at(address.text) : Kind::Pointer,
                      static_cast<int>(std::clamp<std::int64_t>(bits, 1, 4096))};
    iterator.isPacked = address.text.ends_with("subptr");
    iterator.elementName = findElementType(address.children.front().text).value_or(ElementType()).name;
    if (address.children.size() > 1) {
        const auto swizzle = evaluate(address.children.back()).as<Swizzle>();
        const std::int64_t periodBytes = std::int64_t{1}
                                         << (swizzle.bits() + swizzle.base() + std::abs(swizzle.shift()));
        iterator.swizzle = swizzle;
        iterator.position = Integer::dynamic(address.number.value() % periodBytes * 8 / iterator.elementBits);
    }
    return iterator;
}

/// The DSL prints a swizzle that is meant for bytes as it prints one on elements. Those of TMA and the descriptors
/// are meant for bytes.
Swizzling printedByDsl(const Swizzle& swizzle, std::int64_t offset, int elementBits) {
    const bool isOnBytes = offset == 0 && ((swizzle.base() == 4 && swizzle.shift() == 3 && swizzle.bits() > 0) ||
                                           (swizzle.base() == 5 && swizzle.shift() == 2 && swizzle.bits() == 2));
    return {swizzle, {offset}, isOnBytes ? elementBits : 0, isOnBytes && elementBits == 0};
}

/// Returns the value of `[pointer o] [swizzle o offset o] layout`.
Value valueOfComposition(const Node& chain, const Evaluate& evaluate, int elementBits) {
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
        } else if (links.size() == 2 && links.front().text == "S") {
            composed.swizzling = printedByDsl(swizzle, read(offset, asInteger).value(), elementBits);
        } else {
            composed.swizzling = Swizzling{swizzle, {read(offset, asInteger).value()}};
        }
        links = links.first(links.size() - 2);
    }
    if (links.empty()) {
        return composed;
    }
    Value first = evaluate(links.front());
    if (links.front().kind == NodeKind::Tuple && first.get<IntTuple>() != nullptr) {
        first =
            // The DSL prints a coordinate iterator as a bare tuple.
            Iterator{.kind = Iterator::Kind::Coordinate, .position = first.as<IntTuple>()};
    }
    if (const auto* swizzle = first.get<Swizzle>(); swizzle != nullptr && !composed.swizzling) {
        return ComposedLayout{composed.layout, Swizzling{*swizzle}};
    }
    if (links.size() > 1 || first.get<Iterator>() == nullptr) {
        throw InputError(links.front().span, "'o' follows a pointer, or a swizzle and its offset",
                         "for two layouts, write composition(a, b)");
    }
    return Value(Tensor{first.as<Iterator>(), composed}).from({.isPrinted = true});
}

/// Returns the value of `a o b`, which is how CuTe's manual writes `composition(a, b)`.
Value composedByHand(const Node& chain, PrintedReader& reader) {
    Call call{.spans = {chain.span}, .context = &reader.context};
    Value result = reader.evaluate(chain.children.front());
    for (const Node& link : std::span(chain.children).subspan(1)) {
        result = call.forward("composition", {result, reader.evaluate(link)});
    }
    for (const Diagnostic& warning : call.warnings) {
        reader.warnings.emplace_back(warning).span = chain.span;
    }
    return result;
}

} // namespace

Value valueOfPrinted(const Node& node, PrintedReader& reader) {
    if (node.kind == NodeKind::Mnemonic) {
        Call call{.context = &reader.context};
        Value atom = valueOfEntry(reader.context.catalogue.require(node.text), call);
        for (const Diagnostic& warning : call.warnings) {
            reader.warnings.emplace_back(warning).span = node.span;
        }
        return atom;
    }
    const auto isLayout = [](const Node& link) { return link.kind == NodeKind::Layout; };
    if (node.kind == NodeKind::Composition && std::ranges::all_of(node.children, isLayout)) {
        return composedByHand(node, reader);
    }
    if (node.kind == NodeKind::Block) {
        return valueOfBlock(node, reader);
    }
    return node.kind == NodeKind::Composition ? valueOfComposition(node, reader.evaluate, reader.context.elementBits)
                                              : valueOfAddress(node, reader.evaluate);
}

} // namespace warplens
