#include "core/kernel/sycl/captures.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/deduction.hpp"
#include "core/kernel/frontend/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace warplens::frontend {
namespace {

using Kind = Capture::Kind;

/// The element type in a declaration's tokens, such as "unsigned int" for `const unsigned int*`.
std::string elementIn(TokenSpan tokens) {
    std::vector<std::string> words;
    for (const Token& token : tokens) {
        if (isAny(token, "* &")) {
            break;
        }
        if (token.kind == TokenKind::Name && !isAny(token, "const static auto sycl std cl")) {
            words.emplace_back(token.text);
        }
    }
    return join(words, " ");
}

/// The callee of a constructor or a function that has the element's type as its first template argument; or null.
const Node* makerOf(const Local& local) {
    const Node* const callee =
        local.value != nullptr && local.value->kind == NodeKind::Call ? local.value->children.data() : nullptr;
    return callee != nullptr &&
                   (isAmong(callee->text, "buffer accessor local_accessor") || callee->text.starts_with("malloc"))
               ? callee
               : nullptr;
}

} // namespace

std::span<const Node> argumentsOf(const Node& construction) {
    if (construction.kind == NodeKind::Call) {
        return std::span(construction.children).subspan(1);
    }
    return construction.kind == NodeKind::List ? std::span(construction.children) : std::span<const Node>();
}

const Node* firstTemplateArgumentOf(const Node& name) {
    const std::size_t first = name.kind == NodeKind::Member ? 1 : 0;
    return name.hasAngles && name.children.size() > first ? &name.children[first] : nullptr;
}

LaunchSite::LaunchSite(const TranslationUnit& unit, HostCode& host, std::size_t position)
    : m_unit(unit), m_host(host), m_position(position), m_locals(host.localsAround(position)) {
    for (const Local& local : m_locals) {
        m_kinds.push_back(kindOf(local));
    }
}

const Local* LaunchSite::localOf(const Node& node) const {
    return node.kind == NodeKind::Name ? lookUp(m_locals, node.text, node.span.begin) : nullptr;
}

const Node& LaunchSite::definitionOf(const Node& node) const {
    const Node* definition = &node;
    for (const Local* local = localOf(node);
         local != nullptr && local->value != nullptr && local->value->span.end <= definition->span.begin;
         local = localOf(*definition)) {
        definition = local->value;
    }
    return *definition;
}

const Signature* LaunchSite::callOperatorOf(const Node& type) const {
    const Local* const local = localOf(type);
    for (const Statement* record : local != nullptr ? std::vector{local->statement} : m_host.named(type.text)) {
        for (const Statement& member : record != nullptr && record->kind == StatementKind::Record
                                           ? std::span(record->body)
                                           : std::span<const Statement>()) {
            if (member.kind == StatementKind::Function && member.target.text == "operator()") {
                return member.signature.get();
            }
        }
    }
    return nullptr;
}

const Signature* LaunchSite::callOperatorOf(const Local& local) const {
    if (local.statement == nullptr || local.isPointer || local.typeNode == nullptr) {
        return nullptr;
    }
    const bool isMade = local.value != nullptr && local.value->kind == NodeKind::Call;
    return callOperatorOf(isMade ? local.value->children.front() : *local.typeNode);
}

const Signature* LaunchSite::signatureOf(const Node& kernel) const {
    if (kernel.lambda) {
        return kernel.lambda->signature.get();
    }
    if (const Local* local = localOf(kernel)) {
        return callOperatorOf(*local);
    }
    return kernel.kind == NodeKind::Call ? callOperatorOf(kernel.children.front()) : nullptr;
}

bool LaunchSite::says(const Local& local, std::string_view words) const {
    return hasAny(m_unit.tokensIn(local.type), words) ||
           hasAny(m_unit.tokensIn({local.span.end, local.declarator.end}), words);
}

bool LaunchSite::says(const Node& node, std::string_view words) const {
    const Local* const local = localOf(node);
    return local != nullptr ? says(*local, words) : hasAny(m_unit.tokensIn(node.span), words);
}

std::span<const Node> LaunchSite::extentsOf(const Node& node) const {
    const Node& made = definitionOf(node);
    const Local* const local = localOf(node);
    const Node& maker = made.kind == NodeKind::Call ? made.children.front() : made;
    const Node& type =
        local != nullptr && local->typeNode != nullptr && local->typeNode->hasAngles ? *local->typeNode : maker;
    if (type.text == "array" && type.hasAngles && !type.children.empty()) {
        return std::span(type.children).last(1);
    }
    if (type.text == "vector" && made.text == "(" && made.children.size() > 1) {
        return argumentsOf(made).first(1);
    }
    return type.text == "range" || node.kind == NodeKind::List ? argumentsOf(made) : std::span(&node, 1);
}

std::vector<std::int64_t> LaunchSite::sizesOf(const Node& node) const {
    const Node& made = definitionOf(node);
    if (made.kind == NodeKind::Call && made.children.front().kind == NodeKind::Member &&
        made.children.front().text == "size") {
        const std::vector<std::int64_t> sizes = sizesOf(made.children.front().children.front());
        return sizes.size() == 1 ? sizes : std::vector<std::int64_t>();
    }
    const std::span<const Node> parts = extentsOf(node);
    std::vector<std::int64_t> sizes;
    for (const Node& part : parts) {
        const std::optional<std::int64_t> size = m_host.sizeOf(part, part.span.begin);
        const std::vector<std::int64_t> inner = size || &part == &node ? std::vector<std::int64_t>() : sizesOf(part);
        if (!size && inner.size() != 1) {
            return parts.size() == 1 ? inner : std::vector<std::int64_t>();
        }
        sizes.push_back(size ? *size : inner.front());
    }
    return sizes;
}

std::vector<const Local*> LaunchSite::namedIn(Span span) const {
    return localsNamedIn(span, m_locals, m_unit);
}

Kind LaunchSite::kindOf(const Local& local) const {
    if (local.kind == Local::Kind::Type) {
        return Kind::Type;
    }
    if (local.isGlobal || (local.value != nullptr && local.value->lambda) || callOperatorOf(local) != nullptr) {
        return Kind::Constant;
    }
    if (says(local, "local_accessor") || (says(local, "accessor") && says(local, "target") && says(local, "local"))) {
        return Kind::LocalAccessor;
    }
    if (says(local, "accessor get_access")) {
        return Kind::Accessor;
    }
    const TokenSpan type = m_unit.tokensIn(local.type);
    if (local.isPointer ||
        (hasAny(type, "auto") && says(local, "data malloc malloc_device malloc_shared malloc_host"))) {
        return Kind::Pointer;
    }
    const auto varies = [&](const Local* other) {
        const auto index = static_cast<std::size_t>(other - m_locals.data());
        return index >= m_kinds.size() || m_kinds[index] > Kind::Constant ||
               (other->isGlobal && !hasAny(m_unit.tokensIn(other->type), "const constexpr"));
    };
    const bool isFixed = hasAny(type, "const constexpr") || (hasAny(type, "range") && local.lastChange == 0);
    const bool isDeclared = local.statement != nullptr && local.statement->target.kind == NodeKind::Name &&
                            local.statement->kind == StatementKind::Declaration && !local.statement->value.isAbsent();
    return isFixed && isDeclared && std::ranges::none_of(namedIn(local.declarator), varies) ? Kind::Constant
                                                                                            : Kind::Scalar;
}

std::string LaunchSite::elementOf(const Node* type) const {
    const Node* const argument = type != nullptr ? firstTemplateArgumentOf(*type) : nullptr;
    return argument != nullptr ? elementIn(m_unit.tokensIn(argument->span)) : "";
}

void LaunchSite::describeAccessor(Capture& capture, const Local& local) const {
    const std::vector<const Local*> named = namedIn(local.declarator);
    const auto first = std::ranges::find_if(named, [&](const Local* other) { return says(*other, "buffer"); });
    if (first == named.end()) {
        const Node* const source = local.value != nullptr && local.value->kind == NodeKind::Call &&
                                           local.value->children.front().text != "get_access" &&
                                           local.value->children.size() > 1
                                       ? &local.value->children[1]
                                       : local.value;
        capture.storage = source != nullptr && !rootOf(*source).text.empty() ? rootOf(*source).text : capture.storage;
        return;
    }
    const Local& buffer = **first;
    capture.storage = buffer.name;
    const std::span<const Node> arguments =
        buffer.value != nullptr ? argumentsOf(*buffer.value) : std::span<const Node>();
    const Local* const data = arguments.empty() ? nullptr : localOf(rootOf(arguments.front()));
    const bool isData = data != nullptr && (says(*data, "vector array [") || data->isPointer);
    capture.hasHostData = isData || (arguments.size() > 1 && !says(arguments[1], "property"));
    if (!arguments.empty()) {
        capture.sizes = sizesOf(arguments[std::min<std::size_t>(1, arguments.size() - 1)]);
    }
    for (const Node* type : {buffer.typeNode, makerOf(buffer), data != nullptr ? data->typeNode : nullptr}) {
        capture.element = capture.element.empty() ? elementOf(type) : capture.element;
    }
}

Capture LaunchSite::captureOf(const Local& local) const {
    Capture capture{.kind = m_kinds[&local - m_locals.data()], .name = local.name, .storage = local.name};
    capture.line = m_unit.lineOf(local.span);
    if (capture.kind == Kind::Type) {
        capture.declaration = m_unit.relocatableText(local.declarator);
        return capture;
    }
    if (capture.kind == Kind::Constant || capture.kind == Kind::Scalar) {
        capture.declaration =
            fmt::format("{} {}", m_unit.relocatableText(local.type), m_unit.relocatableText(local.declarator));
        capture.type = typeOf(local, m_locals, m_unit, m_host).value_or("");
        const TokenSpan rest = m_unit.tokensIn({local.span.end, local.declarator.end});
        for (std::size_t at = 0; at < rest.size() && rest[at].is("["); at = closing(rest, at) + 1) {
            capture.lengths += m_unit.relocatableText(spanOf(rest.subspan(at, closing(rest, at) + 1 - at)));
        }
        return capture;
    }
    const Node* const maker = makerOf(local);
    capture.type = m_unit.written(local.type);
    capture.element =
        capture.kind == Kind::Pointer ? elementIn(m_unit.tokensIn(local.type)) : elementOf(local.typeNode);
    capture.element = capture.element.empty() ? elementOf(maker) : capture.element;
    const Node* const element = local.typeNode != nullptr ? firstTemplateArgumentOf(*local.typeNode) : nullptr;
    capture.reads = !says(local, "write_only write discard_write");
    capture.writes = !says(local, "read_only read") && (element == nullptr || !element->qualifiers.isConst);
    capture.isUninitialised = says(local, "no_init discard_write discard_read_write");
    if (capture.kind == Kind::Accessor) {
        describeAccessor(capture, local);
    } else if (maker != nullptr && local.value->children.size() > 1) {
        capture.sizes = sizesOf(local.value->children[1]);
    }
    return capture;
}

std::set<const Local*> LaunchSite::usedBy(const Node& lambda) const {
    std::vector<const Local*> waiting = namedIn(lambda.span);
    std::set<const Local*> used;
    while (!waiting.empty()) {
        const Local& local = *waiting.back();
        waiting.pop_back();
        if (local.isGlobal || !used.insert(&local).second) {
            continue;
        }
        // A copied declaration needs everything that it names. Any other needs only the types.
        const bool isCopied = m_kinds[&local - m_locals.data()] <= Kind::Constant;
        const TokenSpan rest = m_unit.tokensIn({local.span.end, local.declarator.end});
        const auto value = std::ranges::find_if(rest, [](const Token& token) { return isAny(token, "= {"); });
        const std::size_t unreadEnd = value != rest.end() ? value->span.begin : local.declarator.end;
        const std::size_t lengthsEnd = local.value != nullptr ? local.value->span.begin : unreadEnd;
        std::ranges::copy(namedIn(local.type), std::back_inserter(waiting));
        std::ranges::copy(namedIn({local.declarator.begin, isCopied ? local.declarator.end : lengthsEnd}),
                          std::back_inserter(waiting));
        std::ranges::copy_if(namedIn(local.declarator), std::back_inserter(waiting),
                             [](const Local* other) { return other->kind == Local::Kind::Type; });
    }
    return used;
}

std::string LaunchSite::whyNotOf(const Local& local) const {
    for (const Token& token : m_unit.tokensIn(local.type)) {
        if (isAny(token, "stream sampled_image_accessor unsampled_image_accessor kernel_handler")) {
            return fmt::format("sycl::{} is not supported", token.text);
        }
    }
    if (local.kind == Local::Kind::Method) {
        return fmt::format("a call of a member function, such as {}, is not supported", local.name);
    }
    const bool isObject = callOperatorOf(local) != nullptr;
    if (isObject && local.lastChange > 0 && local.lastChange < m_host.pathTo(m_position).back()->span.begin) {
        return fmt::format("{} may change after it was made, which is not supported", local.name);
    }
    for (const Local* copied : isObject || (local.value != nullptr && local.value->lambda)
                                   ? namedIn(local.declarator)
                                   : std::vector<const Local*>()) {
        if (copied->lastChange > local.span.begin) {
            return fmt::format("{} may change after {} {} has captured it, which is not supported", copied->name,
                               isObject ? "the object" : "the lambda", local.name);
        }
    }
    // After its buffer or its handler may come a range, and then an offset.
    const std::span<const Node> arguments =
        local.value != nullptr ? argumentsOf(*local.value) : std::span<const Node>();
    const auto isRange = [&](const Node& argument) { return says(argument, "range id"); };
    if (m_kinds[&local - m_locals.data()] == Kind::Accessor &&
        std::ranges::any_of(std::views::drop(arguments, 1), isRange)) {
        return fmt::format("a ranged accessor, such as {}, is not supported", local.name);
    }
    const TokenSpan declaration = m_unit.tokensIn(local.declarator);
    const std::string doubt = declaration.empty() ? "" : m_unit.whyUncertain(declaration.front());
    return doubt.empty() ? "" : fmt::format("it is not known how {} is declared: {}", local.name, doubt);
}

LaunchSite::Captured LaunchSite::capturedBy(const Node& lambda) const {
    const std::set<const Local*> used = usedBy(lambda);
    const std::vector<const Statement*> path = m_host.pathTo(m_position);
    const auto group = std::ranges::find_if(path.rbegin(), path.rend(),
                                            [](const Statement* one) { return one->target.text == "lambda"; });
    Captured captured;
    for (const Local& local : m_locals) {
        const bool isUsed = used.contains(&local) || (local.name.empty() && local.kind == Local::Kind::Type &&
                                                      isIn(m_position, local.visibleIn));
        const bool isVisible =
            local.kind == Local::Kind::Variable && lookUp(m_locals, local.name, m_position) == &local;
        const bool isParameter = local.kind == Local::Kind::TemplateParameter;
        if ((!isUsed && !isVisible) || (isParameter && m_unit.isGiven(local.name))) {
            continue;
        }
        captured.whyNot = captured.whyNot.empty() && isUsed ? whyNotOf(local) : captured.whyNot;
        if (isParameter && local.type == Span()) {
            captured.openTypes.insert(local.name);
            continue;
        }
        Capture capture = captureOf(local);
        capture.isUsed = isUsed;
        capture.isInGroup =
            capture.kind == Kind::Accessor && group != path.rend() && isIn(local.span.begin, (*group)->span);
        if (capture.kind == Kind::Scalar && isUsed) {
            capture.value =
                spellingOf(m_host.valueOf({NodeKind::Name, local.span, local.name}, m_position)).value_or("");
        }
        // The names of one enumeration share its declaration.
        if (captured.captures.empty() || capture.kind != Kind::Type ||
            captured.captures.back().declaration != capture.declaration) {
            captured.captures.push_back(std::move(capture));
        }
    }
    return captured;
}

} // namespace warplens::frontend
