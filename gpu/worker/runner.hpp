#pragma once

#include "gpu/protocol/job.hpp"
#include "gpu/worker/driver.hpp"

#include <deque>
#include <map>

namespace warplens {

/// Runs jobs on any of the machine's GPUs. It throws nothing, and reports every problem in its answers instead.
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
    /// Returns null if the driver is too old for the job's PTX.
    [[nodiscard]] CUmodule compile(const Job& job);

    Driver m_driver{};
    Greeting m_greeting;
    std::map<int, CUcontext> m_contexts;
    std::deque<Compiled> m_compiled; ///< The most recent modules, so that running a probe again needs no compilation.
};

} // namespace warplens
