#pragma once

#include "core/kernel/run/interpreter.hpp"
#include "core/kernel/sim/scheduler.hpp"

namespace warplens::trace {

/// Runs portions of one launch, each from the launch's initial memory, with its blocks in order on the calling thread.
class Runner {
public:
    /// Is called again and again during a run, and may end it by throwing.
    using Watch = std::function<void(const Trace& soFar)>;

    Runner(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue, const RunOptions& options)
        : m_module(module), m_setup(setup), m_options(options), m_program(module, setup, catalogue) {}

    /// Throws what run() does.
    [[nodiscard]] Trace run(const Portion& portion, bool keepsLog, const Watch& watch = {});

private:
    [[nodiscard]] Trace attempt(const Portion& portion, bool keepsLog, const Watch& watch);

    const ptx::Module& m_module;
    const Setup& m_setup;
    const RunOptions& m_options;
    Program m_program;
    std::set<std::size_t> m_writtenArrays; ///< As in RaceChecker::Options.
};

} // namespace warplens::trace
