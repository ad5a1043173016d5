#pragma once

#include "core/kernel/sim/observer.hpp"

namespace warplens::trace {

/// Finds overruns of local arrays by a constant index. The compiler folds `near[4]` into an offset from `%SP`, so the
/// simulator only sees an ordinary access to the next variable. But the compiler also warns about the subscript, and
/// the warning together with the access shows that the overrun was executed.
class SubscriptCheck : public ValueObserver {
public:
    /// Reads the warnings "subscript out of range" about the user's files in a compiler's log.
    SubscriptCheck(std::string_view log, const ptx::SourceLines& files);

    [[nodiscard]] bool hasSuspects() const { return !m_suspects.empty(); }

    void stackAccessed(const StackAccess& access) override;

private:
    struct Suspect {
        std::int64_t line = 0;
        std::string array;
    };

    std::vector<Suspect> m_suspects;
};

} // namespace warplens::trace
