#include "core/lang/syntax/syntax.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

bool isEffect(std::string_view function) {
    constexpr WordList words = "sync syncthreads syncwarp synchronize fence wait barrier arrive commit prefetch "
                               "acquire release launch assert";
    constexpr WordList functions = "copy copy_if autovec_copy basic_copy gemm clear fill axpby store set "
                                   "cooperative_copy cooperative_gemm advance init cudaDeviceSynchronize free";
    return isAmong(function, functions) ||
           std::ranges::any_of(split(function, "_"), [&](std::string_view word) { return isAmong(word, words); });
}

/// Adds what `node` prints, apart from text.
void collectPrinted(const Node& node, std::vector<const Node*>& printed) {
    if (node.kind == NodeKind::String || node.op == Operator::ShiftLeft) {
        for (const Node& child : node.children) {
            collectPrinted(child, printed);
        }
    } else if (node.kind != NodeKind::Keyword && !isAmong(node.text, "cout cerr endl flush")) {
        printed.push_back(&node);
    }
}

bool writesToStream(const Node& node) {
    return node.op == Operator::ShiftLeft &&
           (isAmong(node.children.front().text, "cout cerr") || writesToStream(node.children.front()));
}

} // namespace

Qualifiers operator|(const Qualifiers& left, const Qualifiers& right) {
    return {left.isConst || right.isConst, left.isVolatile || right.isVolatile, left.isReference || right.isReference,
            left.isArray || right.isArray, left.areUncertain || right.areUncertain};
}

Node numberNode(Integer number, Span span) {
    return {.kind = NodeKind::Number, .span = span, .number = number};
}

Node brokenNode(const Diagnostic& why, Span otherwise) {
    return {NodeKind::Broken, why.span.value_or(otherwise), why.message, {}, {{NodeKind::String, {}, why.hint}}};
}

Node binaryNode(Operator op, Language language, Node left, Node right) {
    Node node = nodeOf(NodeKind::Binary, language, std::move(left), std::move(right));
    node.op = op;
    return node;
}

std::string pathOf(const Node& node) {
    if (node.kind != NodeKind::Member) {
        return node.kind == NodeKind::Name ? node.text : "";
    }
    const std::string owner = pathOf(node.children.front());
    return owner.empty() ? "" : owner + (node.isScoped ? "::" : ".") + node.text;
}

const Node& rootOf(const Node& node) {
    const Node* root = &node;
    while (root->kind == NodeKind::Member || root->kind == NodeKind::Call || root->kind == NodeKind::Index) {
        root = &root->children.front();
    }
    return *root;
}

Statement changeOf(const Node& target, Span cause, bool reachesParts) {
    const Node why = brokenNode({"this may change '" + pathOf(target) + "' in a way that is not followed"}, cause);
    return {.kind = StatementKind::Change,
            .span = cause,
            .target = target,
            .value = why,
            .isAuxiliary = true,
            .reachesParts = reachesParts};
}

Statement expressionStatement(Node value) {
    const std::string function = value.kind == NodeKind::Call ? value.children.front().text : "";
    const bool draws = isAmong(function, "print_latex print_layout print_svg print_tensor print_latex_tv");
    Statement statement{.span = value.span};
    std::vector<const Node*> printed;
    if (draws || isAmong(function, "print printf")) {
        for (std::size_t argument = 1; argument < value.children.size(); ++argument) {
            collectPrinted(value.children[argument], printed);
        }
    } else if (writesToStream(value)) {
        collectPrinted(value, printed);
    } else {
        statement.isAuxiliary = isEffect(function) || value.kind == NodeKind::String;
        statement.value = std::move(value);
        return statement;
    }
    statement.isAuxiliary = printed.empty();
    if (!printed.empty()) {
        // The value is wrapped in a Group, so that the evaluator knows that the program asked to print it.
        statement.value = nodeOf(NodeKind::Group, value.language, draws ? *printed.front() : *printed.back());
    }
    return statement;
}

Diagnostic locatedInSource(Diagnostic diagnostic, const Program& program) {
    if (const Span span = diagnostic.span.value_or(Span()); isIncluded(span)) {
        const IncludedFile& file = program.files[span.begin / spansPerFile - 1];
        diagnostic.message = fmt::format("in {}, line {}: {}", printable(file.name.substr(file.name.rfind('/') + 1)),
                                         lineAt(file.text, span.begin % spansPerFile), diagnostic.message);
        diagnostic.span = file.via;
    } else if (diagnostic.span && span.end >= spansPerFile) {
        diagnostic.span = {span.begin, span.begin + 1}; // It starts in the source, and ends in a header.
    }
    return diagnostic;
}

Node lastNameOf(const Node& qualified) {
    const std::size_t length = std::min(qualified.text.size(), qualified.span.end - qualified.span.begin);
    const std::size_t begin = qualified.kind == NodeKind::Name ? qualified.span.begin : qualified.span.end - length;
    Node name = qualified;
    name.span = {begin, begin + length};
    if (name.kind == NodeKind::Member) {
        name.kind = NodeKind::Name;
        name.children.erase(name.children.begin());
    }
    return name;
}

const std::string& decoratorName(const Node& decorator) {
    return (decorator.kind == NodeKind::Call ? decorator.children.front() : decorator).text;
}

bool hasDecorator(const Statement& definition, std::string_view names) {
    return definition.signature && std::ranges::any_of(definition.signature->decorators, [&](const Node& decorator) {
               return isAmong(decoratorName(decorator), names);
           });
}

} // namespace warplens
