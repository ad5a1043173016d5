#include "core/kernel/tracer/optimized_run.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/errors.hpp"
#include "core/kernel/run/interpreter.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// False if ptxas need not check the code. It accepts whatever the compiler writes itself, unless that is too large.
bool mayHaveInlinePtx(const compiler::Source& source) {
    return !source.includeFolders.empty() || !source.unreferenced.empty() ||
           std::ranges::any_of(source.files, [](const compiler::SourceFile& file) {
               return holds(file.text, "asm") || holds(file.text, "cuda_pipeline") || holds(file.text, "cuda/");
           });
}

bool hasLargeVariables(const ptx::Module& module) {
    constexpr std::int64_t alwaysAllowedBytes = 48 * std::int64_t{1024};
    std::int64_t bytes = 0;
    for (const ptx::Variable& variable : module.variables) {
        bytes +=
            variable.space == trace::Space::Shared || variable.space == trace::Space::Constant ? variable.bytes : 0;
    }
    return bytes > alwaysAllowedBytes;
}

template <class Value>
void waitFor(const std::shared_future<Value>& future) {
    while (future.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
        throwIfCancelled();
    }
}

} // namespace

compiler::Request withTarget(compiler::Request request, const Architecture& architecture, const char* debugData,
                             bool assembles) {
    request.options.insert(
        request.options.end(),
        {fmt::format("-arch={}_{}", assembles ? "sm" : "compute", toString(architecture)), debugData});
    if (assembles) {
        request.options.emplace_back("-Xptxas=-O0");
    }
    return request;
}

OptimizedRun::OptimizedRun(compiler::Compile compile, const Catalogue& catalogue, compiler::Request request,
                           const compiler::Source& source, ptx::SourceLines lines)
    : m_compile(std::move(compile)), m_request(std::move(request)), m_architecture(source.architecture),
      m_source(source.files.front().text), m_lines(std::move(lines)),
      m_thread([this, &catalogue, assembles = mayHaveInlinePtx(source),
                start = m_start.get_future()](const std::stop_token& stop) mutable {
          const CancellationScope scope(stop);
          try {
              m_compiled.set_value(compiled(assembles));
          } catch (...) {
              m_compiled.set_exception(std::current_exception());
          }
          try {
              const auto& [module, kernel] = m_code.get();
              const auto [setup, info] = start.get();
              m_ran.set_value(
                  run(module, carriedOver(setup, module, kernel, info), catalogue,
                      {.runsChecks = false, .keepsLog = false, .countsCosts = true, .prefersSample = true}));
          } catch (...) {
              m_ran.set_exception(std::current_exception());
          }
      }) {}

compiler::Compiled OptimizedRun::compiled(bool assembles) {
    compiler::Answer answer = m_compile(withTarget(m_request, m_architecture, "-lineinfo", assembles));
    m_isRefused = answer.ptx.empty() && compiler::firstErrorIn(answer.log).starts_with("ptxas");
    compiler::Compiled result = compiledFrom(std::move(answer), m_request, m_source, m_lines);
    if (!assembles && hasLargeVariables(result.module)) {
        return compiled(true);
    }
    return result;
}

const compiler::Compiled& OptimizedRun::code() const {
    waitFor(m_code);
    return m_code.get();
}

bool OptimizedRun::isCompiledSoon() const {
    return m_code.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
}

bool OptimizedRun::isDone(bool isComplete) const {
    constexpr std::chrono::seconds none(0);
    return (isComplete ? m_trace.wait_for(none) : m_code.wait_for(none)) == std::future_status::ready;
}

void OptimizedRun::addTo(trace::Report& report) const {
    waitFor(m_code);
    if (m_isRefused) {
        static_cast<void>(m_code.get());
    }
    if (!report.trace.isComplete) {
        return;
    }
    waitFor(m_trace);
    try {
        addOptimized(report, m_trace.get());
    } catch (const InputError& error) {
        report.trace.note(
            fmt::format("No costs are shown, because tracing the optimized code failed: {}.", error.what()));
    }
}

} // namespace warplens
