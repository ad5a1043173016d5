#include "core/kernel/compiler/kernel_program.hpp"

#include "core/base/resources.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/cuda_program.hpp"
#include "core/kernel/frontend/outline.hpp"
#include "core/kernel/sycl/sycl_launch.hpp"
#include "core/kernel/trace/template_arguments.hpp"

#include <fmt/core.h>

namespace warplens::compiler {
namespace {

/// The request for a SYCL source, whose main `text` already has the kernel written as CUDA.
Request syclRequestFor(Source source, std::string text, const std::string& kernel) {
    constexpr std::string_view headerName = "warplens-sycl.h";
    source.files.front().text = std::move(text);
    const frontend::TranslationUnit unit(source.files, frontend::withMacrosOfSycl(source.definitions),
                                         source.architecture, frontend::TranslationUnit::Pass::Device);
    // The user's macros come after the header, which has names such as T and N.
    std::string header(headerResources().front().text);
    for (const std::string& definition : source.definitions) {
        const std::size_t equals = definition.find('=');
        header += fmt::format("\n#define {} {}\n", definition.substr(0, equals),
                              equals == std::string::npos ? "1" : definition.substr(equals + 1));
    }
    // A definition with a line break is kept, so that it is refused later.
    std::erase_if(source.definitions, [](const std::string& definition) { return !holds(definition, "\n"); });
    for (const auto& [macro, words] :
         {std::pair("WARPLENS_USES_HALF", "half"),
          {"WARPLENS_USES_VECTORS", "float2 float3 float4 double2 double4 int2 int3 int4 uint2 uint4 uchar4"}}) {
        if (frontend::hasAny(unit.tokens(), words)) {
            source.definitions.emplace_back(macro);
        }
    }
    Request request = requestFor(source, unit, {.kernel = kernel, .isSingleSource = true});
    request.files.push_back({std::string(headerName), std::move(header)});
    request.options.push_back("--pre-include=" + std::string(headerName));
    for (SourceFile& file : request.files) {
        file.isStub = false; // nvcc could not do better.
    }
    return request;
}

/// True if device code calls the algorithms of CuTe or CUTLASS. Unoptimized, each of those is thousands of calls.
bool usesCuteAlgorithms(const Request& request) {
    const auto includesCute = [](const SourceFile& file) {
        return holds(file.text, "cute/") || holds(file.text, "cutlass/");
    };
    const auto callsOne = [](const SourceFile& file) {
        return frontend::hasAny(frontend::LexedFile(file.text).tokens(),
                                "gemm copy copy_if axpby cooperative_gemm cooperative_copy");
    };
    return std::ranges::any_of(request.files, includesCute) && std::ranges::any_of(request.files, callsOne);
}

} // namespace

KernelProgram::KernelProgram(const Source& source, const Catalogue& catalogue) : m_source(source) {
    if (frontend::isSycl(source.files.front().text)) {
        m_sycl =
            std::make_unique<frontend::SyclProgram>(source.files, source.definitions, source.architecture, catalogue);
    } else {
        m_cuda =
            std::make_unique<frontend::CudaProgram>(source.files, source.definitions, source.architecture, catalogue);
    }
}

KernelProgram::~KernelProgram() = default;

bool KernelProgram::hasRangesOf(const std::string& kernel) {
    const frontend::SyclKernel read = m_sycl->kernel(kernel);
    return !read.global.empty() && (!read.hasGroups || !read.local.empty());
}

std::vector<std::string> KernelProgram::kernels() {
    return m_sycl ? m_sycl->kernels() : m_cuda->kernels();
}

std::vector<std::vector<std::int64_t>> KernelProgram::configurationOf(const std::string& kernel) {
    return m_cuda ? m_cuda->configurationOf(kernel) : std::vector<std::vector<std::int64_t>>();
}

trace::KernelChoice KernelProgram::choiceOf(const std::string& kernel) {
    if (!m_cuda) {
        return {kernel};
    }
    const std::string launched =
        m_cuda->choose(std::string(trace::withoutTemplateArguments(kernel)), hintOnMissingHeaders(m_source));
    if (trace::templateArgumentsOf(kernel).empty() && !m_cuda->instanceNamed(launched).addition.empty()) {
        return {launched};
    }
    return trace::choiceFor(kernel, launched, m_cuda->templateParametersOf(trace::withoutTemplateArguments(launched)));
}

trace::SourceOutline KernelProgram::outline(const ptx::SourceLines& lines) const {
    return frontend::outlineOf(m_cuda ? m_cuda->unit() : m_sycl->unit(), lines);
}

PreparedLaunch KernelProgram::prepare(LaunchText& text, std::span<const trace::Array> earlier,
                                      std::vector<trace::LaunchForm>* forms) {
    if (m_cuda) {
        text.kernel = m_cuda->choose(text.kernel, hintOnMissingHeaders(m_source));
        frontend::Wanted wanted = m_cuda->instanceNamed(text.kernel);
        PreparedLaunch prepared{requestFor(m_source, m_cuda->unit(), wanted)};
        if (usesCuteAlgorithms(prepared.request)) {
            wanted.isForTypes = true;
            prepared.forTypes = requestFor(m_source, m_cuda->unit(), wanted);
        }
        return prepared;
    }
    const frontend::SyclKernel kernel = m_sycl->kernel(text.kernel);
    text.kernel = kernel.name;
    if (forms != nullptr) {
        text = forms->emplace_back(syclFormFor(text, kernel, earlier)).filled;
    }
    frontend::SyclLaunch made = syclLaunchOf(kernel, m_source.files.front().text, text, earlier);
    return {syclRequestFor(m_source, std::move(made.source), made.kernel), std::move(made.launch),
            std::move(made.declared)};
}

} // namespace warplens::compiler
