#pragma once

#include "core/kernel/trace/launch.hpp"

namespace warplens {

/// Rewrites the PTX of one launch so that it logs its accesses, as a kernel named `probe`. The kernel is told where the
/// arrays are, but nothing about what the trace did with them.
///
/// Its parameters are the setup's buffers, followed by three arrays of words. The first says where each thread's part
/// of the log starts, and has one more entry for the end. The second counts each thread's entries, and the third is the
/// log. Entries that do not fit are only counted. An entry that repeats the thread's previous one is left out, because
/// how often a thread polls depends on timing.
class InstrumentedPtx {
public:
    /// Logs the accesses to those arrays for which `isLogged` is true.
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
    std::vector<std::int64_t> m_starts; ///< Where each array would start if all of them were laid end to end.
    std::size_t m_buffers = 0;
};

/// Removes debug data, which would name things that are no longer there, and would make the driver compile slow code.
[[nodiscard]] std::string withoutDebugData(std::string_view text);

} // namespace warplens
