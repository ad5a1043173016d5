#pragma once

#include "core/kernel/frontend/device_source.hpp"
#include "core/kernel/frontend/written_launch.hpp"
#include "core/kernel/trace/source_outline.hpp"

namespace warplens::frontend {

/// Throws the InputError for a source whose kernels the preprocessor has all removed.
[[noreturn]] void throwForDeadKernel(const std::string& message);

/// Throws the InputError for a kernel name that is empty, or is not among `kernels`.
[[noreturn]] void throwForKernelChoice(std::string_view wanted, std::span<const std::string> kernels);

/// The kernels of a CUDA source, and how its host code launches them. The constructor's arguments must outlive it.
class CudaProgram {
public:
    /// Throws InputError for input past a limit.
    CudaProgram(std::span<const SourceFile> files, std::span<const std::string> definitions,
                const Architecture& architecture, const Catalogue& catalogue);

    /// The kernels' names, with their namespaces. A template has the arguments of its first launch, if those are known.
    [[nodiscard]] std::vector<std::string> kernels();
    /// The full name of the kernel `wanted`, or if that is empty, of the only kernel that there is or that is launched.
    /// Throws InputError if it is not clear which is meant. If there is no kernel at all, the error has the hint of
    /// `ifNone`.
    [[nodiscard]] std::string choose(const std::string& wanted, Diagnostic ifNone = {});
    /// The x, y and z of each argument in the `<<<…>>>` of the kernel's first launch. An argument whose value is not
    /// known has an empty list.
    [[nodiscard]] std::vector<std::vector<std::int64_t>> configurationOf(const std::string& kernel);

    /// The launch of `given.kernel`, as frontend::writtenLaunchOf() works it out. Nothing if the source has none.
    [[nodiscard]] std::optional<WrittenLaunch> writtenLaunchOf(const LaunchText& given);
    /// From now on, the first launch of `given.kernel` is the first that the host may reach with those arguments.
    void preferLaunchFor(const LaunchText& given);
    /// How to compile a kernel that choose() has named. A template without arguments gets those that the compiler
    /// works out for its first launch.
    [[nodiscard]] Wanted instanceNamed(const std::string& kernel);

    /// The template parameters of the kernel with that full name, which has no template arguments.
    [[nodiscard]] std::vector<trace::TemplateParameter> templateParametersOf(std::string_view kernel) const;

    /// The source as the compiler's device pass reads it.
    [[nodiscard]] const TranslationUnit& unit() const { return m_device; }

private:
    [[nodiscard]] const TranslationUnit& hostUnit() const { return m_hostPass ? *m_hostPass : m_device; }
    [[nodiscard]] HostCode& host();
    [[nodiscard]] const Functions& functions();
    /// The first launch of that instance, or else of any instance of its template. It is null if there is none.
    [[nodiscard]] const KernelLaunch* launchOf(const std::string& kernel);
    /// The full name of the kernel that a launch runs. It is an empty text if the launch is never compiled, and nothing
    /// if its template arguments are not known.
    [[nodiscard]] std::optional<std::string> instanceOf(const KernelLaunch& launch);
    [[nodiscard]] std::string withArguments(const std::string& kernel);

    std::span<const SourceFile> m_files;
    const Catalogue& m_catalogue;
    TranslationUnit m_device;
    /// The source as the host pass reads it, if that may differ from the device pass.
    std::optional<TranslationUnit> m_hostPass;
    std::optional<HostCode> m_host;
    std::optional<Functions> m_functions;
    std::vector<std::string> m_kernels;
    std::vector<KernelLaunch> m_launches;
};

} // namespace warplens::frontend
