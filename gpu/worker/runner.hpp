#pragma once

#include "gpu/protocol/job.hpp"
#include "gpu/worker/driver.hpp"

namespace warplens {

/// Runs jobs on the first GPU. It reports every problem in its answers, and throws none.
class Runner {
public:
    Runner();

    [[nodiscard]] const Greeting& greeting() const { return m_greeting; }
    [[nodiscard]] JobResult run(const Job& job) const;

private:
    void start();

    Driver m_driver{};
    Greeting m_greeting;
};

} // namespace warplens
