// The sizes and alignments of types.

#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace warplens {
namespace {

Footprint unknownFootprint(const std::string& what, Span span) {
    return {.failure = Failure{{fmt::format("the size of {} is not known", what), {}, span}}};
}

std::int64_t roundedUp(std::int64_t bytes, std::int64_t alignment) {
    return checkedSum(bytes, alignment - 1) / alignment * alignment;
}

/// Adds `part` to a struct behind what it has so far, or to a union over that.
void append(Footprint& whole, const Footprint& part, bool isUnion) {
    whole.failure = whole.failure ? whole.failure : part.failure;
    whole.alignment = std::max(whole.alignment, part.alignment);
    whole.bytes =
        isUnion ? std::max(whole.bytes, part.bytes) : checkedSum(roundedUp(whole.bytes, part.alignment), part.bytes);
    whole.isEmpty = false;
}

} // namespace

Footprint CppObjects::footprintOf(const Term& type, Span span) {
    const auto depth = m_interpreter.budget().deeper();
    m_interpreter.budget().step(span);
    if (type.failure() != nullptr) {
        return {.failure = failureAmong({&type, 1})};
    }
    if (Scope* const scope = type.scope()) {
        const bool isObject = scope->kind == Scope::Kind::Object && scope->bases.size() == 1;
        return isObject ? footprintOf(scope->bases.front(), span) : footprintOfRecord(*scope, span);
    }
    if (type.details().bytes > 0) {
        return {type.details().bytes, type.details().alignment};
    }
    if (type.get<Iterator>() != nullptr && type.get<Iterator>()->kind == Iterator::Kind::Pointer &&
        !type.qualifiers().isArray) {
        return {8, 8};
    }
    // A vector such as `float3` or `uint128_t` has an alignment of its own.
    const std::optional<ElementType> element = arithmeticTypeOf(type);
    if (element && type.numberType() != NumberType::EitherSign && element->bits <= 64 &&
        std::has_single_bit(static_cast<unsigned>(element->bits))) {
        const std::int64_t bytes = (element->bits + 7) / 8;
        return {bytes, bytes};
    }
    return unknownFootprint(type.qualifiers().isArray ? "this array" : kindOf(type), span);
}

/// Multiplies by the lengths of an array, and raises the alignment to that of each `alignas`.
void CppObjects::applyStorage(Footprint& footprint, const MemoryPlacement& storage, Scope& record) {
    for (const std::vector<Node>* nodes : {&storage.extents, &storage.alignments}) {
        for (const Node& node : *nodes) {
            const Term term = m_interpreter.evaluate(node, {&record});
            const std::int64_t number =
                term.integer() != nullptr && term.integer()->isKnown() ? term.integer()->number() : 0;
            if (number <= 0) {
                footprint.failure =
                    failureAmong({&term, 1}).value_or(Failure{{"this is not a positive number", {}, node.span}});
            } else if (nodes == &storage.extents) {
                footprint.bytes = checkedProduct(footprint.bytes, number);
            } else {
                footprint.alignment = std::max(footprint.alignment, number);
            }
        }
    }
}

Footprint CppObjects::footprintOfMember(const Statement& member, Scope& record, Span span) {
    if (member.kind == StatementKind::Record) {
        const auto own = std::ranges::find_if(record.bases, [&](const Term& base) {
            return base.scope() != nullptr && base.scope()->definition == &member;
        });
        return own != record.bases.end() ? footprintOf(*own, span) : unknownFootprint(record.description, span);
    }
    if (member.storage->isIrregular) {
        return unknownFootprint("the member " + member.target.text, member.target.span);
    }
    Footprint footprint =
        member.qualifiers.isReference
            ? Footprint{8, 8}
            : footprintOf(m_interpreter.evaluate(member.storage->annotation, {&record}), member.target.span);
    if (member.type.kind == NodeKind::Broken) {
        footprint.failure = m_interpreter.evaluate(member.type, {&record});
    }
    applyStorage(footprint, *member.storage, record);
    return footprint;
}

Footprint CppObjects::footprintOfRecord(Scope& record, Span span) {
    const Statement* const definition = record.definition;
    const MemoryPlacement storage =
        definition != nullptr && definition->storage ? *definition->storage : MemoryPlacement();
    if (definition == nullptr || storage.isIrregular || m_interpreter.program().hasPacking ||
        (record.kind == Scope::Kind::Class && !record.isStorage)) {
        return unknownFootprint(record.description, span);
    }
    Footprint whole{.isEmpty = true};
    const std::size_t bases = definition->signature->bases.size();
    for (const Term& base : std::span(record.bases).first(bases)) {
        const Footprint part = footprintOf(base, span);
        // Members may go into the padding of a base with data, and two empty bases may not share an address.
        if (part.failure || !part.isEmpty || bases > 1) {
            return part.failure
                       ? part
                       : unknownFootprint(record.description + ", which has a base with data or several bases,", span);
        }
        whole.alignment = part.alignment;
    }
    for (const Statement& member : definition->body) {
        if (isDataMember(member) || (member.kind == StatementKind::Record && member.target.text.empty())) {
            const Footprint part = footprintOfMember(member, record, span);
            if (bases > 0 && whole.isEmpty &&
                member.storage->annotation.text == definition->signature->bases.front().text) {
                return unknownFootprint(record.description, span);
            }
            append(whole, part, storage.isUnion || record.isUnion);
        } else if (isUnreadMember(member)) {
            whole.failure = m_interpreter.evaluate(member.value, {&record});
        }
    }
    applyStorage(whole, storage, record);
    whole.bytes = roundedUp(std::max<std::int64_t>(whole.bytes, record.isStorage ? 0 : 1), whole.alignment);
    return whole;
}

} // namespace warplens
