#pragma once

#include "gpu/compiler/compilation.hpp"

#include <memory>

class QProcess;

namespace warplens {

/// One compilation by NVRTC, in a child process that starts at once and ends with this object.
class KernelCompiler {
public:
    enum class Mode : std::uint8_t { Debug, Optimized };

    /// The child is `warplens` with this flag and NVRTC's path.
    static constexpr std::string_view childFlag = "--compile-as-child";

    /// Throws GpuError if there is no NVRTC.
    KernelCompiler(compiler::Request request, Mode mode);
    KernelCompiler(const KernelCompiler&) = delete;
    KernelCompiler& operator=(const KernelCompiler&) = delete;
    ~KernelCompiler();

    /// Waits for it. Throws InputError for an error in `source`, GpuError if the compiler dies or hangs, and Cancelled.
    [[nodiscard]] compiler::Compiled finish(std::string_view source);

    /// All that the child does.
    [[nodiscard]] static int serve(const std::string& library);

private:
    compiler::Request m_request;
    std::unique_ptr<QProcess> m_process;
};

} // namespace warplens
