#pragma once

#include "core/kernel/ptx/liveness.hpp"
#include "core/kernel/ptx/source_scopes.hpp"
#include "core/kernel/sim/observer.hpp"
#include "core/kernel/trace/source_outline.hpp"
#include "core/kernel/trace/variable_log.hpp"

namespace warplens::trace {

/// Fills a VariableLog from the run of one block.
///
/// The debug data alone would give stale values. It assigns registers by the order of the text and not by the path that
/// a thread took, and the compiler drops an increment whose result is never used. So the register of a variable that
/// changes is believed only while it is live, and that of any variable only where every path has assigned it.
class VariableRecorder : public ValueObserver {
public:
    VariableRecorder(VariableLog& log, const ptx::Module& module, const SourceOutline& outline);

    void accessed(const ArrayAccess& access) override;
    void frameEntered(const Execution& entry) override;
    void stackAccessed(const StackAccess& access) override;
    void stackCopied(const Execution& execution, std::int64_t to, std::int64_t from, std::int64_t bytes) override;
    void stackFilled(const Execution& execution, std::int64_t offset, std::int64_t bytes) override;

private:
    /// Where one of a site's names has its value.
    struct Source {
        ptx::ScopedVariable::Home home{};
        Bits place = 0; ///< The constant, the offset in the stack, or the index in Warp::registers.
        int bytes = 0;
        std::array<std::uint32_t, warpSize>* lastRows = nullptr; ///< For each warp, the row that it last had.
    };

    [[nodiscard]] std::uint32_t siteOf(const Execution& execution);
    [[nodiscard]] const ptx::FunctionScope* scopeAt(ProgramCounter counter) const;
    /// What Source::place is for a variable at an instruction of that line, or nothing if its value is not certain
    /// there.
    [[nodiscard]] std::optional<Bits> placeOf(const ptx::ScopedVariable& variable, ProgramCounter counter,
                                              std::int32_t line);
    void addVariable(const ptx::ScopedVariable& variable, ProgramCounter counter, std::int32_t line);
    [[nodiscard]] std::optional<std::uint32_t> registerOf(const ptx::ScopedVariable& variable, bool mayChange,
                                                          ProgramCounter counter);
    [[nodiscard]] VariableLog::Row rowOf(const Source& source, const Warp& warp) const;
    void markWritten(const Execution& execution, std::int64_t offset, std::int64_t bytes, Mask lanes);

    VariableLog& m_log;
    const ptx::Module& m_module;
    const SourceOutline& m_outline;
    std::vector<ptx::FunctionScope> m_scopes;
    std::map<const ptx::Function*, ptx::Liveness> m_liveness;
    std::unordered_map<Bits, std::uint32_t> m_sites; ///< The indices in the log's sites, by Execution::site().
    std::vector<std::vector<Source>> m_sources;      ///< For each of those sites.
    std::map<const ptx::Field*, std::array<std::uint32_t, warpSize>> m_lastRows;
    /// For each warp and each byte of its stacks, the lanes that have written that byte.
    std::array<std::vector<Mask>, warpSize> m_written;
};

} // namespace warplens::trace
