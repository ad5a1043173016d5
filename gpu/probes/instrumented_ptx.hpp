#pragma once

#include "core/kernel/trace/launch.hpp"

namespace warplens {

/// One launch's PTX with logging added, as the kernel `probe`. It is told where the arrays are, and nothing of what the
/// trace did with them.
///
/// Its parameters are the setup's buffers, and then three of words: for each thread and one more where its part of the
/// log starts, for each thread how many entries it has made, and the log. Entries that do not fit are only counted.
/// One that repeats the thread's last is left out, since how often a thread polls is a matter of timing.
class InstrumentedPtx {
public:
    /// Only the arrays in `isLogged` are.
    InstrumentedPtx(const ptx::Module& module, const trace::Setup& setup, std::vector<bool> isLogged);

    [[nodiscard]] std::string ptx() const;

    struct Entry {
        std::size_t array = 0;
        trace::Op op = trace::Op::Read;
        std::int64_t offset = 0;
    };
    [[nodiscard]] std::int32_t encoded(const Entry& entry) const;
    [[nodiscard]] Entry decoded(std::int32_t word) const;
    [[nodiscard]] bool logs(const trace::Access& access) const {
        return m_isLogged[access.array] && !access.isWarpWide;
    }

private:
    [[nodiscard]] std::string logFunction() const;
    [[nodiscard]] std::string kernelStart() const;
    [[nodiscard]] std::string declarationOf(std::size_t variable) const;

    const ptx::Module& m_module;
    const trace::Setup& m_setup;
    std::vector<bool> m_isLogged;
    std::vector<std::int64_t> m_starts; ///< Of each array, were they all in a row.
    std::size_t m_buffers = 0;
};

} // namespace warplens
