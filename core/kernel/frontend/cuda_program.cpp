#include "core/kernel/frontend/cuda_program.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/outline.hpp"
#include "core/kernel/frontend/spelling.hpp"
#include "core/kernel/frontend/top_level.hpp"
#include "core/kernel/trace/template_arguments.hpp"
#include "core/lang/syntax/cpp_parser.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::frontend {
namespace {

/// At most this many of a kernel's launches are tried in order to find its template arguments.
constexpr std::size_t maxLaunchesTried = 32;

void addKernels(std::span<const Declaration> declarations, std::vector<std::string>& kernels) {
    for (const Declaration& declaration : declarations) {
        const std::string name = declaration.scope + std::string(declaration.function);
        const bool hasBody = declaration.tokens.size() >= declaration.head.size() + 2;
        if (!declaration.function.empty() && hasBody && declaration.has("__global__") &&
            std::ranges::count(kernels, name) == 0) {
            kernels.push_back(name);
        }
    }
}

/// How many tokens at the start make a `<<<`, which an editor may have turned into `<< <`. It is 0 if they make none.
std::size_t lengthOfChevrons(TokenSpan tokens) {
    if (tokens.size() > 1 && tokens[0].is("<<") && tokens[1].is("<")) {
        return 2;
    }
    return tokens.front().is("<<<") ? 1 : 0;
}

/// The tokens up to the `>>>` that comes before the kernel's arguments.
TokenSpan configurationIn(TokenSpan tokens) {
    for (std::size_t at = 0; at + 3 < tokens.size() && !tokens[at].is(";"); at = closing(tokens, at) + 1) {
        if (tokens[at].is(">") && tokens[at + 1].is(">") && tokens[at + 2].is(">") && tokens[at + 3].is("(")) {
            return tokens.first(at);
        }
    }
    return {};
}

/// Finds which of `kernels` is meant by the name at the end of `tokens`, when it is looked up from inside `scope`.
std::string kernelNamed(TokenSpan tokens, std::string scope, std::span<const std::string> kernels) {
    std::string name(tokens.back().text);
    for (; tokens.size() > 2 && tokens[tokens.size() - 2].is("::") && tokens[tokens.size() - 3].kind == TokenKind::Name;
         tokens = tokens.first(tokens.size() - 2)) {
        name = fmt::format("{}::{}", tokens[tokens.size() - 3].text, name);
    }
    while (!scope.empty() && std::ranges::count(kernels, scope + name) == 0) {
        scope.resize(scope.size() - 2);
        scope.resize(scope.rfind(':') + 1);
    }
    if (std::ranges::count(kernels, scope + name) > 0) {
        return scope + name;
    }
    const auto isIt = [&](const std::string& kernel) { return kernel.ends_with("::" + name); };
    return std::ranges::count_if(kernels, isIt) == 1 ? *std::ranges::find_if(kernels, isIt) : "";
}

/// Parses the expressions of a list whose brackets are not among its tokens. The result is empty if they are not
/// understood.
std::vector<Node> itemsOf(TokenSpan list) {
    std::vector<Token> tokens{{TokenKind::Symbol, "{"}};
    tokens.insert(tokens.end(), list.begin(), list.end());
    tokens.insert(tokens.end(), {Token{TokenKind::Symbol, "}"}, Token{.startsLine = true}});
    try {
        return parseCppExpression(tokens).children;
    } catch (const InputError&) {
        return {};
    }
}

/// The x, y and z of a number or a `dim3`, without any trailing 1s.
std::vector<std::int64_t> sidesOf(const Term& term) {
    std::vector<std::int64_t> sides;
    for (const std::string_view name : {"x", "y", "z"}) {
        const Binding* const member = term.scope() != nullptr ? term.scope()->member(name) : nullptr;
        const Integer* const side = (member != nullptr && member->term ? *member->term : term).integer();
        if (side == nullptr || !side->isKnown() || side->number() < 1) {
            return {};
        }
        sides.push_back(member != nullptr || sides.empty() ? side->number() : 1);
    }
    while (sides.size() > 1 && sides.back() == 1) {
        sides.pop_back();
    }
    return sides;
}

} // namespace

void throwForKernelChoice(std::string_view wanted, std::span<const std::string> kernels) {
    throw InputError(wanted.empty() ? "the source has several kernels"
                                    : fmt::format("there is no kernel '{}'", shortened(wanted, 60)),
                     "choose among " + shortened(join(kernels, ", "), 300), {{Setting::Kind::Kernel}});
}

void throwForDeadKernel(const std::string& message) {
    throw InputError(message, "an #if may leave it out; give the macros that it needs", {{Setting::Kind::Macro}});
}

CudaProgram::CudaProgram(std::span<const SourceFile> files, std::span<const std::string> definitions,
                         const Architecture& architecture, const Catalogue& catalogue)
    : m_files(files), m_catalogue(catalogue),
      m_device(files, definitions, architecture, TranslationUnit::Pass::Device) {
    std::vector<Declaration> declarations = declarationsIn(m_device.tokens());
    // The source's own declarations come before those of its headers.
    std::ranges::sort(declarations, {}, [&](const Declaration& one) {
        return std::pair(!m_device.originOf(one.tokens.back().span), one.tokens.data());
    });
    addKernels(declarations, m_kernels);
    // Where only the compiler can decide an `#if`, a kernel may be in any branch.
    const auto isInDoubt = [](const Assumption& assumption) { return !assumption.doubt.empty(); };
    const bool mayHaveMore = m_kernels.empty() && std::ranges::any_of(m_device.program().assumptions, isInDoubt);
    for (std::size_t file = 0; mayHaveMore && file < files.size(); ++file) {
        addKernels(declarationsIn(allCodeOf(m_device.file(file))), m_kernels);
    }
    const auto hasText = [&](std::string_view text) {
        return std::ranges::any_of(files, [&](const SourceFile& file) { return holds(file.text, text); });
    };
    if (hasText("__CUDA_ARCH__") && hasText("<<")) {
        m_hostPass.emplace(files, definitions, architecture, TranslationUnit::Pass::Host);
    }
    findLaunches();
}

void CudaProgram::findLaunches() {
    for (const Declaration& caller : declarationsIn(hostUnit().tokens())) {
        const TokenSpan tokens = caller.tokens;
        for (std::size_t at = 1; at < tokens.size(); ++at) {
            const std::size_t chevrons = lengthOfChevrons(tokens.subspan(at));
            if (const std::size_t end = chevrons > 0 ? beforeTemplateArguments(tokens, at) : 0; end > 0) {
                m_launches.push_back({kernelNamed(tokens.first(end), caller.scope, m_kernels),
                                      tokens.subspan(end - 1, at - end + 1),
                                      configurationIn(tokens.subspan(at + chevrons))});
            }
        }
    }
}

HostCode& CudaProgram::host() {
    return m_host ? *m_host : m_host.emplace(hostUnit(), m_catalogue);
}

std::optional<std::string> CudaProgram::instanceOf(const Launch& launch) {
    const Token& name = launch.callee.front();
    if (launch.callee.size() == 1) {
        return launch.kernel;
    }
    if (!hostUnit().whyUncertain(name).empty()) {
        return std::nullopt;
    }
    if (!host().placeOf(name.span.begin)) {
        return "";
    }
    const std::optional<std::string> arguments = templateArgumentsAtFileScope(launch.callee, hostUnit(), host());
    return arguments ? std::optional(launch.kernel + *arguments) : std::nullopt;
}

std::string CudaProgram::withArguments(const std::string& kernel) {
    for (std::size_t tried = 0; const Launch& launch : m_launches) {
        if (launch.kernel == kernel && ++tried <= maxLaunchesTried) {
            if (const std::optional<std::string> instance = instanceOf(launch); instance != "") {
                return instance.value_or(kernel);
            }
        }
    }
    return kernel;
}

std::vector<std::string> CudaProgram::kernels() {
    std::vector<std::string> names;
    std::ranges::transform(m_kernels, std::back_inserter(names),
                           [&](const std::string& kernel) { return withArguments(kernel); });
    return names;
}

std::string CudaProgram::choose(const std::string& wanted, Diagnostic ifNone) {
    const std::string asked(trace::withoutTemplateArguments(wanted));
    auto found = std::ranges::find(m_kernels, asked);
    if (found == m_kernels.end()) {
        found = std::ranges::find_if(m_kernels, [&](const std::string& kernel) {
            return kernel.ends_with("::" + asked) || (wanted.empty() && m_kernels.size() == 1);
        });
    }
    if (found != m_kernels.end()) {
        return asked.size() < wanted.size() ? *found + wanted.substr(asked.size()) : withArguments(*found);
    }
    // It may be in a library's header, or under an `#if` that the compiler decides otherwise.
    if (!wanted.empty() &&
        std::ranges::any_of(m_files, [&](const SourceFile& file) { return holds(file.text, unqualified(asked)); })) {
        return wanted;
    }
    if (m_kernels.empty()) {
        ifNone.message = "the source has no __global__ function";
        for (const Token& token : m_device.file(0).tokens()) {
            if (token.is("__global__void")) {
                throw InputError(token.span, ifNone.message, "did you mean __global__ void, with a space?");
            }
        }
        if (m_device.file(0).mentions("__global__")) {
            throwForDeadKernel(ifNone.message);
        }
        throw InputError(std::move(ifNone));
    }
    throwForKernelChoice(wanted, kernels());
}

std::vector<trace::TemplateParameter> CudaProgram::templateParametersOf(std::string_view kernel) const {
    for (const Declaration& declaration : declarationsIn(m_device.tokens())) {
        if (declaration.has("__global__") && declaration.scope + std::string(declaration.function) == kernel) {
            return frontend::templateParametersOf(declaration, m_device);
        }
    }
    return {};
}

std::vector<std::vector<std::int64_t>> CudaProgram::configurationOf(const std::string& kernel) {
    const Launch* chosen = nullptr;
    for (std::size_t tried = 0; const Launch& launch : m_launches) {
        if (launch.kernel == trace::withoutTemplateArguments(kernel) && ++tried <= maxLaunchesTried &&
            host().placeOf(launch.callee.front().span.begin)) {
            const bool isExact = instanceOf(launch) == kernel;
            chosen = chosen == nullptr || isExact ? &launch : chosen;
            if (isExact) {
                break;
            }
        }
    }
    std::vector<std::vector<std::int64_t>> sides;
    if (chosen == nullptr) {
        return sides;
    }
    for (const Node& argument : itemsOf(chosen->configuration)) {
        sides.push_back(sidesOf(host().valueOf(argument, chosen->callee.front().span.begin)));
    }
    return sides;
}

} // namespace warplens::frontend
