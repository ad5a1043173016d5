#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/platform/process/toolkit.hpp"
#include "core/base/text.hpp"
#include "gpu/verify/recording.hpp"

#include <fmt/core.h>

#include <iostream>

namespace warplens {
namespace {

void report(std::string_view what, const std::string& finding) {
    std::cout << fmt::format("{:12}{}\n", what, printable(finding));
}

void reportMissing(std::string_view what, const std::string& finding, const std::string& remedy) {
    report(what, finding);
    report("", remedy);
}

void reportGpus(const Invocation& invocation) {
    const std::string useAnother =
        "To measure on another machine: warplens verify --worker 'ssh HOST warplens-probe' …";
    Greeting greeting;
    try {
        WorkerProcess worker(invocation.workerOptions());
        greeting = Wire(worker).receiveGreeting();
        report("worker", fmt::format("answers, protocol {}", protocolVersion));
    } catch (const ToolError& error) {
        reportMissing("worker", error.what(),
                      "To build it, install the CUDA Toolkit or put a conda client on PATH, and build warplens again.");
        report("driver", "not checked: that takes the worker");
        reportMissing("GPU", "not checked: that takes the worker", useAnother);
        return;
    }
    if (greeting.cudaVersion.empty()) {
        reportMissing("driver", greeting.problem, "Install your distribution's NVIDIA driver (Debian: nvidia-driver).");
    } else {
        report("driver", "supports CUDA " + greeting.cudaVersion);
    }
    for (std::size_t number = 0; number < greeting.devices.size(); ++number) {
        const auto& [name, sm, sharedBytes] = greeting.devices[number];
        report(
            fmt::format("GPU {}", number),
            fmt::format("{} (sm_{}){}", name, sm,
                        sharedBytes > 0 ? fmt::format(", {} KiB of shared memory per block", sharedBytes / 1024) : ""));
    }
    if (!greeting.problem.empty()) {
        reportMissing("GPU", greeting.cudaVersion.empty() ? "none can be used without a driver" : greeting.problem,
                      useAnother);
    }
}

void reportTool(std::string_view name, const std::optional<std::string>& found, const std::string& condaPackage) {
    if (found) {
        report(name, *found);
    } else {
        reportMissing(name, "not found", "It comes with the CUDA Toolkit, or as conda-forge's " + condaPackage + ".");
    }
}

} // namespace

ExitCode runDoctor(const Invocation& invocation) {
    reportGpus(invocation);
    reportTool("NVRTC", describeNvrtc(), "cuda-nvrtc");
    reportTool("nvcc", findToolkitProgram("nvcc"), "cuda-nvcc-impl");
    reportTool("ptxas", findToolkitProgram("ptxas"), "cuda-nvcc-tools");
    reportTool("nvdisasm", findToolkitProgram("nvdisasm"), "cuda-nvdisasm");
    for (const Recording& recording : builtInRecordings()) {
        report("recordings", counted(std::ssize(recording.entries), "probe") + " from " + recording.device);
    }
    return ExitCode::Done;
}

} // namespace warplens
