#pragma once

#include "core/kernel/frontend/host_code.hpp"

namespace warplens::frontend {

/// Throws the InputError for a source whose kernels the preprocessor has all removed.
[[noreturn]] void throwForDeadKernel(const std::string& message);

/// The InputError for a `wanted` that is empty or none of `kernels`.
[[noreturn]] void throwForKernelChoice(std::string_view wanted, std::span<const std::string> kernels);

/// The kernels of a CUDA source, and how its host code launches them. Its arguments must outlive it.
class CudaProgram {
public:
    /// Throws InputError for input past a limit.
    CudaProgram(std::span<const SourceFile> files, std::span<const std::string> definitions,
                const Architecture& architecture, const Catalogue& catalogue);

    /// With their namespaces. A template has the arguments of its first launch, if those are known.
    [[nodiscard]] std::vector<std::string> kernels();
    /// The full name of the kernel that is `wanted`, or of the only one. Throws InputError if that is not clear,
    /// with the hint of `ifNone` if there is no kernel at all.
    [[nodiscard]] std::string choose(const std::string& wanted, Diagnostic ifNone = {});
    /// The sides of each argument in the `<<<…>>>` of the kernel's first launch. None for one without a known value.
    [[nodiscard]] std::vector<std::vector<std::int64_t>> configurationOf(const std::string& kernel);

    /// The source as the compiler's device pass reads it.
    [[nodiscard]] const TranslationUnit& unit() const { return m_device; }

private:
    struct Launch {
        std::string kernel;
        TokenSpan callee;        ///< The kernel's last name, with its template arguments.
        TokenSpan configuration; ///< Without its brackets.
    };

    void findLaunches();
    [[nodiscard]] const TranslationUnit& hostUnit() const { return m_hostPass ? *m_hostPass : m_device; }
    [[nodiscard]] HostCode& host();
    /// Empty if the launch is never compiled, and nothing if its template arguments are not known.
    [[nodiscard]] std::optional<std::string> instanceOf(const Launch& launch);
    [[nodiscard]] std::string withArguments(const std::string& kernel);

    std::span<const SourceFile> m_files;
    const Catalogue& m_catalogue;
    TranslationUnit m_device;
    std::optional<TranslationUnit> m_hostPass; ///< If it may differ.
    std::optional<HostCode> m_host;
    std::vector<std::string> m_kernels;
    std::vector<Launch> m_launches;
};

} // namespace warplens::frontend
