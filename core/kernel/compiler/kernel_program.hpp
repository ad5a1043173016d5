#pragma once

#include "core/cute/atoms/catalogue.hpp"
#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/trace/form.hpp"
#include "core/kernel/trace/report.hpp"

namespace warplens::frontend {
class CudaProgram;
class SyclProgram;
} // namespace warplens::frontend

namespace warplens::compiler {

struct PreparedLaunch {
    Request request;
    trace::Launch launch; ///< The launch of a SYCL kernel, translated to CUDA. It is not set for a CUDA kernel.
    std::vector<trace::Declared> declared; ///< What the source declares about a SYCL kernel's buffers.
    /// Set for a kernel whose unoptimized code would be too large. It compiles just enough for the debug data.
    std::optional<Request> forTypes;
};

/// A CUDA or SYCL source, which can make the requests that compile its kernels. Any of its functions may throw
/// InputError.
class KernelProgram {
public:
    /// `source` and `catalogue` must outlive this object.
    KernelProgram(const Source& source, const Catalogue& catalogue);
    KernelProgram(const KernelProgram&) = delete;
    KernelProgram& operator=(const KernelProgram&) = delete;
    ~KernelProgram();

    [[nodiscard]] bool isSycl() const { return m_sycl != nullptr; }
    /// It is null for a SYCL program.
    [[nodiscard]] frontend::CudaProgram* cuda() const { return m_cuda.get(); }
    /// True if a SYCL source has constants for the ranges of that kernel.
    [[nodiscard]] bool hasRangesOf(const std::string& kernel);
    [[nodiscard]] std::vector<std::string> kernels();
    /// The same as CudaProgram::configurationOf(). It is empty for a SYCL program.
    [[nodiscard]] std::vector<std::vector<std::int64_t>> configurationOf(const std::string& kernel);

    /// The fields for the template parameters of a kernel, whose name has the arguments that the user has given.
    [[nodiscard]] trace::KernelChoice choiceOf(const std::string& kernel);
    [[nodiscard]] trace::SourceOutline outline(const ptx::SourceLines& lines) const;

    /// Makes the request for a launch, and writes the kernel's full name into `text`. For SYCL, if `forms` is not null,
    /// it also fills the blanks of `text` with guesses and appends the launch's form.
    [[nodiscard]] PreparedLaunch prepare(LaunchText& text, std::span<const trace::Array> earlier,
                                         std::vector<trace::LaunchForm>* forms);

private:
    const Source& m_source;
    std::unique_ptr<frontend::CudaProgram> m_cuda;
    std::unique_ptr<frontend::SyclProgram> m_sycl;
};

} // namespace warplens::compiler
