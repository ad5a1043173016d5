#include "core/kernel/frontend/cuda_program.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/instantiation.hpp"
#include "core/kernel/frontend/outline.hpp"
#include "core/kernel/frontend/spelling.hpp"
#include "core/kernel/frontend/top_level.hpp"
#include "core/kernel/trace/template_arguments.hpp"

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
    m_launches = launchesIn(hostUnit(), m_kernels);
}

HostCode& CudaProgram::host() {
    return m_host ? *m_host : m_host.emplace(hostUnit(), m_catalogue);
}

const Functions& CudaProgram::functions() {
    return m_functions ? *m_functions : m_functions.emplace(hostUnit());
}

std::optional<std::string> CudaProgram::instanceOf(const KernelLaunch& launch) {
    const Token& name = launch.call.callee.front();
    const bool isDeduced = needsDeduction(launch, functions(), hostUnit());
    if (launch.call.callee.size() == 1 && !isDeduced) {
        return launch.kernel;
    }
    if (!hostUnit().whyUncertain(name).empty()) {
        return std::nullopt;
    }
    if (!host().placeOf(name.span.begin)) {
        return "";
    }
    const std::optional<std::string> arguments =
        isDeduced ? std::nullopt : templateArgumentsAtFileScope(launch.call.callee, hostUnit(), host());
    return arguments ? std::optional(launch.kernel + *arguments) : std::nullopt;
}

std::string CudaProgram::withArguments(const std::string& kernel) {
    for (std::size_t tried = 0; const KernelLaunch& launch : m_launches) {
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
    const auto isLaunched = [&](const std::string& kernel) {
        return std::ranges::count(m_launches, kernel, &KernelLaunch::kernel) > 0;
    };
    if (wanted.empty() && std::ranges::count_if(m_kernels, isLaunched) == 1) {
        found = std::ranges::find_if(m_kernels, isLaunched);
    }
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

const KernelLaunch* CudaProgram::launchOf(const std::string& kernel) {
    const KernelLaunch* chosen = nullptr;
    for (std::size_t tried = 0; const KernelLaunch& launch : m_launches) {
        if (launch.kernel == trace::withoutTemplateArguments(kernel) && ++tried <= maxLaunchesTried &&
            host().placeOf(launch.call.position)) {
            if (instanceOf(launch) == kernel || launch.kernel == kernel) {
                return &launch;
            }
            chosen = chosen == nullptr ? &launch : chosen;
        }
    }
    return chosen;
}

std::vector<std::vector<std::int64_t>> CudaProgram::configurationOf(const std::string& kernel) {
    const KernelLaunch* const launch = launchOf(kernel);
    return launch != nullptr ? frontend::configurationOf(launch->call, host())
                             : std::vector<std::vector<std::int64_t>>();
}

std::optional<WrittenLaunch> CudaProgram::writtenLaunchOf(const LaunchText& given) {
    const KernelLaunch* const launch = launchOf(given.kernel);
    if (launch == nullptr) {
        return std::nullopt;
    }
    return frontend::writtenLaunchOf(*launch, given, functions(), hostUnit(), host(), m_catalogue);
}

void CudaProgram::preferLaunchFor(const LaunchText& given) {
    const std::string kernel(trace::withoutTemplateArguments(given.kernel));
    if (std::ranges::count(m_launches, kernel, &KernelLaunch::kernel) < 2) {
        return;
    }
    std::size_t tried = 0;
    const auto reached = std::ranges::find_if(m_launches, [&](const KernelLaunch& launch) {
        return launch.kernel == kernel && ++tried <= maxLaunchesTried &&
               frontend::writtenLaunchOf(launch, given, functions(), hostUnit(), host(), m_catalogue).mayBeReached;
    });
    if (reached != m_launches.end()) {
        std::rotate(m_launches.begin(), reached, reached + 1);
    }
}

Wanted CudaProgram::instanceNamed(const std::string& kernel) {
    const Declaration* const declared = functions().kernelNamed(kernel);
    const KernelLaunch* const launch =
        declared != nullptr && afterTemplateHead(declared->tokens) > 0 ? launchOf(kernel) : nullptr;
    const bool isOpen = launch != nullptr && !instanceOf(*launch);
    return (isOpen ? instantiationOf(*launch, functions(), hostUnit(), host()) : std::nullopt).value_or(Wanted{kernel});
}

} // namespace warplens::frontend
