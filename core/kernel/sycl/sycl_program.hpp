#pragma once

#include "core/kernel/sycl/captures.hpp"

namespace warplens::frontend {

/// One `parallel_for` or `single_task`.
struct SyclKernel {
    std::string name;
    std::string lambda;
    std::int64_t line = 0;
    std::string scope;         ///< Its namespace, as in "demo::".
    std::size_t afterHost = 0; ///< The place in the source after the function or class that launches it.
    bool hasGroups = false;
    std::size_t rank = 0;             ///< 0 if the source does not tell.
    std::vector<std::int64_t> global; ///< Empty unless they are known.
    std::vector<std::int64_t> local;
    std::vector<Capture> captures;   ///< In the order of their declarations.
    std::set<std::string> openTypes; ///< Of the templates around it.
};

/// With those that the header which stands in for SYCL makes.
[[nodiscard]] std::vector<std::string> withMacrosOfSycl(std::span<const std::string> definitions);

/// Its arguments must outlive it.
class SyclProgram {
public:
    /// Throws InputError for input past a limit.
    SyclProgram(std::span<const SourceFile> files, std::span<const std::string> definitions,
                const Architecture& architecture, const Catalogue& catalogue);

    /// Each is the name in its angle brackets, or else "kernel_1" and so on.
    [[nodiscard]] std::vector<std::string> kernels() const;
    /// By its name or its number from 1, or the only one. Throws InputError, also for one that is not supported.
    [[nodiscard]] SyclKernel kernel(std::string_view name);

private:
    struct Launch {
        std::string name;
        std::size_t number = 0; ///< Those in branches that are not taken count too, so a `-D` changes none.
        const Token* call = nullptr;
    };

    [[nodiscard]] SyclKernel read(const Launch& launch);

    TranslationUnit m_unit;
    HostCode m_host;
    std::vector<Launch> m_launches;
};

} // namespace warplens::frontend
