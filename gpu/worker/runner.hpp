#pragma once

#include "gpu/protocol/job.hpp"
#include "gpu/worker/driver.hpp"

#include <deque>
#include <map>

namespace warplens {

/// Runs jobs on any of the GPUs. It reports every problem in its answers, and throws none.
class Runner {
public:
    Runner();

    [[nodiscard]] const Greeting& greeting() const { return m_greeting; }
    [[nodiscard]] JobResult run(const Job& job);

private:
    struct Compiled {
        int device;
        std::string ptx;
        CUmodule module;
    };

    void start();
    void open(int device);
    /// Null if the driver is older than the PTX.
    [[nodiscard]] CUmodule compile(const Job& job);

    Driver m_driver{};
    Greeting m_greeting;
    std::map<int, CUcontext> m_contexts;
    std::deque<Compiled> m_compiled; ///< The latest, so that a second run of a probe costs no compilation.
};

} // namespace warplens
