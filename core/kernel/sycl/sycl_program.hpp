#pragma once

#include "core/kernel/sycl/captures.hpp"

namespace warplens::frontend {

/// One `parallel_for` or `single_task`.
struct SyclKernel {
    std::string name;
    std::string lambda;
    std::int64_t line = 0;
    std::string scope;         ///< The namespace that it is in, such as "demo::".
    std::size_t afterHost = 0; ///< The position in the source just after the function or class that launches it.
    bool hasGroups = false;
    std::size_t rank = 0;             ///< The number of its dimensions, or 0 if the source does not tell.
    std::vector<std::int64_t> global; ///< The global range. It is empty unless all its sizes are known.
    std::vector<std::int64_t> local;
    std::vector<Capture> captures;   ///< In the order of their declarations.
    std::set<std::string> openTypes; ///< The type parameters of the enclosing templates that it uses.
};

/// Adds to `definitions` the macros that our stand-in for the SYCL header defines.
[[nodiscard]] std::vector<std::string> withMacrosOfSycl(std::span<const std::string> definitions);

/// The kernels of a SYCL source. The constructor's arguments must outlive it.
class SyclProgram {
public:
    /// Throws InputError for input past a limit.
    SyclProgram(std::span<const SourceFile> files, std::span<const std::string> definitions,
                const Architecture& architecture, const Catalogue& catalogue);

    /// The kernels' names. Each is the name in its angle brackets, or else "kernel_1" and so on.
    [[nodiscard]] std::vector<std::string> kernels() const;
    /// Finds a kernel by its name or by its number from 1. An empty name stands for the only kernel. Throws InputError
    /// if there is no such kernel, or if it is not supported.
    [[nodiscard]] SyclKernel kernel(std::string_view name);

    [[nodiscard]] const TranslationUnit& unit() const { return m_unit; }

private:
    struct Launch {
        std::string name;
        /// Its number among the kernels. Those in branches that are not taken count too, so a `-D` does not change it.
        std::size_t number = 0;
        const Token* call = nullptr;
    };

    [[nodiscard]] SyclKernel read(const Launch& launch);

    TranslationUnit m_unit;
    HostCode m_host;
    std::vector<Launch> m_launches;
};

} // namespace warplens::frontend
