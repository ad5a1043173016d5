#include "core/lang/eval/builtins/storage_types.hpp"

#include "core/base/words.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

namespace warplens {

namespace {

/// Returns the size of a tensor that `maker` has just made with an array of its own, as kernels count a TMA's bytes.
std::optional<Term> sizeOfOwningTensor(const Node& maker, const Term& made) {
    constexpr std::int64_t alignment = 16;
    const auto* const tensor = made.get<Tensor>();
    if (tensor == nullptr || maker.kind != NodeKind::Call || tensor->iterator.elementBits < 8 ||
        !isAmong(pathOf(maker.children.front()),
                 "make_tensor_like make_fragment_like cute::make_tensor_like cute::make_fragment_like")) {
        return std::nullopt;
    }
    return attempt(maker.span, [&] {
        const std::int64_t bytes =
            checkedProduct(cosize(tensor->layout.layout).value(), tensor->iterator.elementBits / 8);
        return Term(Integer::dynamic(checkedSum(bytes, alignment - 1) / alignment * alignment))
            .with(NumberType::UnsignedLong);
    });
}

} // namespace

std::optional<Term> sizeOfStorage(Interpreter& interpreter, const CallSite& site, std::span<const Node> arguments,
                                  Environment env) {
    if (site.name == "sizeof" && site.arguments.size() == 1 && arguments.size() == 1 &&
        site[0].get<Tensor>() != nullptr) {
        return lookUp(rootOf(arguments.front()).text, env) == nullptr ? sizeOfOwningTensor(arguments.front(), site[0])
                                                                      : std::nullopt;
    }
    if (site.language != Language::Cpp || site.arguments.size() != 1 || !isAmong(site.name, "sizeof alignof") ||
        (site.name == "sizeof" && site[0].scope() == nullptr && site[0].details().bytes == 0)) {
        return std::nullopt;
    }
    return attempt(site.span, [&] {
        const Footprint footprint = interpreter.objects().footprintOf(site[0], site.span);
        const Term number = Integer::dynamic(site.name == "sizeof" ? footprint.bytes : footprint.alignment);
        return footprint.failure.value_or(number.with(NumberType::UnsignedLong));
    });
}

std::optional<Term> dslStorageType(Interpreter& interpreter, const Node& node, Environment env) {
    if (node.kind != NodeKind::Index || node.language != Language::Python ||
        !isAmong(node.children[0].text, "MemRange Align") || !holds(pathOf(node.children[0]), "struct.") ||
        node.children[1].kind != NodeKind::Tuple || node.children[1].children.size() != 2) {
        return std::nullopt;
    }
    const std::vector<Term> parts = interpreter.argumentsOf(node.children[1].children, env).terms;
    if (std::optional<Term> failure = failureAmong(parts); failure || parts.size() != 2) {
        return failure;
    }
    return attempt(node.span, [&]() -> Term {
        const std::int64_t number = asInteger(asValue(parts[1])).value();
        const auto* const element = parts[0].get<ElementType>();
        if (node.children[0].text == "MemRange") {
            const ElementType type = asValue(parts[0]).as<ElementType>();
            // An empty range takes no room, which a size of 0 cannot say.
            return Term(pointerTo(type))
                .with(Qualifiers{.isArray = true})
                .with(TypeDetails{.bytes = checkedProduct(number, type.bits) / 8,
                                  .alignment = std::max(1, type.bits / 8)});
        }
        const Footprint inner = interpreter.objects().footprintOf(parts[0], node.span);
        if (parts[0].scope() != nullptr || number <= 0) {
            throw InputError("Align is understood only for a range or a number, and a positive alignment");
        }
        const Term pointer = element != nullptr ? Term(pointerTo(*element)) : parts[0];
        return inner.failure ? pointer : pointer.with(TypeDetails{.bytes = inner.bytes, .alignment = number});
    });
}

std::optional<Term> alignedStruct(Interpreter& interpreter, const CallSite& site) {
    if (site.name != "aligned_struct" || site.templateArguments.size() == 0) {
        return std::nullopt;
    }
    const Integer* const bytes = site.templateArguments.terms.front().integer();
    if (bytes == nullptr) {
        return site.templateArguments.terms.front();
    }
    Statement definition{.kind = StatementKind::Record,
                         .signature = std::make_shared<const Signature>(),
                         .storage = std::make_shared<const MemoryPlacement>(
                             MemoryPlacement{.alignments = {numberNode(*bytes, site.span)}})};
    Scope& type = interpreter.heap().newScope(Scope::Kind::Struct, nullptr);
    type.description = describe("aligned_struct", site.templateArguments.terms);
    type.definition = &interpreter.heap().add(std::move(definition));
    return type;
}

} // namespace warplens
