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
    trace::Launch launch;                  ///< Of a SYCL kernel.
    std::vector<trace::Declared> declared; ///< Likewise.
};

/// A CUDA or a SYCL source, and the requests that compile its kernels. All of its members throw InputError.
class KernelProgram {
public:
    /// Both must outlive it.
    KernelProgram(const Source& source, const Catalogue& catalogue);
    KernelProgram(const KernelProgram&) = delete;
    KernelProgram& operator=(const KernelProgram&) = delete;
    ~KernelProgram();

    [[nodiscard]] bool isSycl() const { return m_sycl != nullptr; }
    [[nodiscard]] std::vector<std::string> kernels();
    /// As CudaProgram has it. None for SYCL.
    [[nodiscard]] std::vector<std::vector<std::int64_t>> configurationOf(const std::string& kernel);

    /// Gives `text` the kernel's full name. For SYCL, with `forms`, it also fills its blanks and adds the form.
    [[nodiscard]] PreparedLaunch prepare(LaunchText& text, std::span<const trace::Array> earlier,
                                         std::vector<trace::LaunchForm>* forms);

private:
    const Source& m_source;
    std::unique_ptr<frontend::CudaProgram> m_cuda;
    std::unique_ptr<frontend::SyclProgram> m_sycl;
};

} // namespace warplens::compiler
