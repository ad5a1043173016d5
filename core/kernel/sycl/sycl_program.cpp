#include "core/kernel/sycl/sycl_program.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/cuda_program.hpp"
#include "core/kernel/frontend/top_level.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::frontend {
namespace {

constexpr std::size_t maxKernels = 256;
constexpr std::string_view launchers = "parallel_for single_task parallel_for_work_group";

/// The one name in `call<class name>`. Empty if there is none.
std::string_view labelOf(TokenSpan call) {
    const std::size_t name = call.size() > 4 && isAny(call[2], "class struct") ? 3 : 2;
    return call.size() > 4 && call[1].is("<") && call[name].kind == TokenKind::Name && call[name + 1].is(">")
               ? call[name].text
               : "";
}

std::string whyNotOf(const Node& call, const Node& lambda, const LaunchSite& site, const TranslationUnit& unit) {
    if (call.children.front().text == "parallel_for_work_group") {
        return "parallel_for_work_group is not supported; use parallel_for with an nd_range";
    }
    const std::span<const Node> arguments = argumentsOf(call);
    if (std::any_of(arguments.begin(), arguments.end() - 1,
                    [&](const Node& one) { return site.says(one, "reduction"); })) {
        return "sycl::reduction is not supported; use reduce_over_group or atomic_ref";
    }
    if (site.signatureOf(lambda) == nullptr) {
        return "this kernel is neither a lambda nor an object of one of the source's classes with an operator()";
    }
    const TokenSpan tokens = unit.tokensIn(lambda.span);
    const auto size = std::ranges::find(tokens, "reqd_sub_group_size", &Token::text);
    return tokens.end() - size > 2 && size[2].text != "32" ? "reqd_sub_group_size is supported only for 32" : "";
}

void readRanges(SyclKernel& kernel, const Node& range, const Signature& lambda, const LaunchSite& site) {
    const Node* const item = lambda.parameters.empty() ? nullptr : &lambda.parameters.front().type;
    kernel.hasGroups = site.says(range, "nd_range") || (item != nullptr && item->text == "nd_item");
    const std::span<const Node> halves = argumentsOf(site.definitionOf(range));
    if (kernel.hasGroups && halves.size() == 2) {
        kernel.global = site.sizesOf(halves[0]);
        kernel.local = site.sizesOf(halves[1]);
    } else if (!kernel.hasGroups) {
        kernel.global = site.sizesOf(range);
    }
    const Node* const rank = item != nullptr ? firstTemplateArgumentOf(*item) : nullptr;
    kernel.rank =
        rank != nullptr && rank->kind == NodeKind::Number ? std::clamp<std::int64_t>(rank->number.number(), 0, 3) : 0;
}

} // namespace

std::vector<std::string> withMacrosOfSycl(std::span<const std::string> definitions) {
    std::vector<std::string> all{"SYCL_EXTERNAL=", "SYCL_LANGUAGE_VERSION=202012", "__SYCL_DEVICE_ONLY__=1"};
    all.insert(all.end(), definitions.begin(), definitions.end());
    return all;
}

SyclProgram::SyclProgram(std::span<const SourceFile> files, std::span<const std::string> definitions,
                         const Architecture& architecture, const Catalogue& catalogue)
    : m_unit(files, withMacrosOfSycl(definitions), architecture, TranslationUnit::Pass::Device),
      m_host(m_unit, catalogue) {
    std::vector<std::size_t> written;
    for (const TokenSpan part : m_unit.file(0).parts()) {
        for (const Token& token : isCode(part) ? part : TokenSpan()) {
            if (isAny(token, launchers)) {
                written.push_back(token.span.begin);
            }
        }
    }
    const TokenSpan tokens = m_unit.tokens();
    for (std::size_t at = 0; at + 1 < tokens.size() && m_launches.size() < maxKernels; ++at) {
        const bool isCall = isAny(tokens[at], launchers) && isAny(tokens[at + 1], "( <");
        if (const std::optional<Span> origin = isCall ? m_unit.originOf(tokens[at].span) : std::nullopt) {
            const auto number =
                std::max<std::size_t>(std::ranges::upper_bound(written, origin->begin) - written.begin(),
                                      m_launches.empty() ? 1 : m_launches.back().number + 1);
            const std::string_view label = labelOf(tokens.subspan(at));
            m_launches.push_back(
                {label.empty() ? fmt::format("kernel_{}", number) : std::string(label), number, &tokens[at]});
        }
    }
}

std::vector<std::string> SyclProgram::kernels() const {
    std::vector<std::string> names;
    std::ranges::transform(m_launches, std::back_inserter(names), &Launch::name);
    return names;
}

SyclKernel SyclProgram::kernel(std::string_view name) {
    for (const Launch& launch : m_launches) {
        if (name == launch.name || name == std::to_string(launch.number) || (name.empty() && m_launches.size() == 1)) {
            return read(launch);
        }
    }
    if (m_launches.empty()) {
        const std::string message = "the source has no parallel_for or single_task inside a function";
        if (hasAny(m_unit.file(0).tokens(), launchers)) {
            throwForDeadKernel(message);
        }
        throw InputError(message);
    }
    throwForKernelChoice(name, kernels());
}

SyclKernel SyclProgram::read(const Launch& launch) {
    const Span word = launch.call->span;
    const auto refuse = [&](Span where, const std::string& why) {
        const std::size_t begin = m_unit.originOf(where).value_or(Span()).begin;
        return InputError(Span{begin, begin + 1}, why);
    };
    const std::vector<const Statement*> path = m_host.pathTo(word.begin);
    const Node* const call = path.empty() ? nullptr : findNode(*path.back(), [&](const Node& node) {
        const Node* const callee =
            node.kind == NodeKind::Call && node.children.size() > 1 ? node.children.data() : nullptr;
        return callee != nullptr && callee->text == launch.call->text && isIn(word.begin, callee->span) &&
               (callee->kind != NodeKind::Member || !isIn(word.begin, callee->children.front().span));
    });
    if (call == nullptr) {
        const bool isBroken = !path.empty() && path.back()->value.kind == NodeKind::Broken;
        throw refuse(isBroken ? path.back()->value.span : word, "the host code around this kernel is not understood" +
                                                                    (isBroken ? ": " + path.back()->value.text : ""));
    }
    const LaunchSite site(m_unit, m_host, word.begin);
    // A function object that has a name is declared again in the kernel, as a constant is.
    const Node& definition = site.definitionOf(call->children.back());
    const Node& lambda = definition.lambda ? definition : call->children.back();
    if (const std::string why = whyNotOf(*call, lambda, site, m_unit); !why.empty()) {
        throw refuse(lambda.span, why);
    }
    auto [captures, openTypes, whyNot] = site.capturedBy(lambda);
    if (!whyNot.empty()) {
        throw refuse(lambda.span, whyNot);
    }
    SyclKernel kernel{.name = launch.name,
                      .lambda = m_unit.relocatableText(lambda.span),
                      .line = m_unit.lineOf(lambda.span),
                      .captures = std::move(captures),
                      .openTypes = std::move(openTypes)};
    for (const Declaration& declaration : declarationsIn(m_unit.tokens().first(m_unit.tokens().size() - 1))) {
        if (isIn(word.begin, spanOf(declaration.tokens))) {
            kernel.scope = declaration.scope;
            kernel.afterHost = m_unit.originOf(declaration.tokens.back().span).value_or(Span()).end;
        }
    }
    if (launch.call->is("single_task")) {
        kernel.global = {1};
    } else {
        readRanges(kernel, call->children[1], *site.signatureOf(lambda), site);
    }
    return kernel;
}

} // namespace warplens::frontend
