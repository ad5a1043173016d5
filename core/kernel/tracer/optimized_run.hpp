#pragma once

#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/trace/report.hpp"

#include <future>
#include <thread>

namespace warplens {

class Catalogue;

/// Adds the architecture and a kind of debug data. NVRTC runs ptxas only if the request `assembles`.
[[nodiscard]] compiler::Request withTarget(compiler::Request request, const Architecture& architecture,
                                           const char* debugData, bool assembles = false);

/// The optimized code, which is what nvcc would build. A second thread compiles it, has ptxas check it if that might
/// refuse it, and runs it to get its costs. The thread ends with this object, and needs only the catalogue to outlive
/// it.
class OptimizedRun {
public:
    OptimizedRun(compiler::Compile compile, const Catalogue& catalogue, compiler::Request request,
                 const compiler::Source& source, ptx::SourceLines lines);
    OptimizedRun(const OptimizedRun&) = delete;
    OptimizedRun& operator=(const OptimizedRun&) = delete;
    ~OptimizedRun() { m_start = {}; }

    /// Waits for the code. Throws what its compilation threw.
    [[nodiscard]] const compiler::Compiled& code() const;

    /// Has the code run, once it is compiled. `info` is the debug data of the unoptimized code.
    void start(const trace::Setup& setup, const ptx::DebugInfo& info) { m_start.set_value({setup, info}); }
    /// Waits for the compiler for a moment that no user would notice, and returns true if it has finished.
    [[nodiscard]] bool isCompiledSoon() const;
    /// True if addTo() would not have to wait, for a report whose own run is complete or is not.
    [[nodiscard]] bool isDone(bool isComplete) const;
    /// Waits for the run, and adds its costs if the report's own run was complete. Throws InputError if ptxas does not
    /// accept the code.
    void addTo(trace::Report& report) const;

private:
    using Start = std::pair<trace::Setup, ptx::DebugInfo>;

    [[nodiscard]] compiler::Compiled compiled(bool assembles);

    compiler::Compile m_compile;
    compiler::Request m_request;
    Architecture m_architecture;
    std::string m_source;
    ptx::SourceLines m_lines;
    bool m_isRefused = false; ///< Set before `m_code` is, if it was ptxas that failed.
    std::promise<compiler::Compiled> m_compiled;
    std::shared_future<compiler::Compiled> m_code = m_compiled.get_future();
    std::promise<Start> m_start;
    std::promise<trace::Trace> m_ran;
    std::shared_future<trace::Trace> m_trace = m_ran.get_future();
    std::jthread m_thread;
};

} // namespace warplens
