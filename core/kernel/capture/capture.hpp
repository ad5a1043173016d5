#pragma once

#include "core/kernel/capture/stand_in_device.hpp"

namespace warplens::trace {

/// The program that is to be captured.
struct CaptureRequest {
    std::vector<std::string> files; ///< Absolute. The first one's lines are those that a document shows.
    std::vector<std::string> definitions;
    std::vector<std::string> includeFolders; ///< Absolute.
    std::vector<std::string> arguments;
    std::string folder;           ///< Where it runs. If it is empty, that is the current one.
    double maxQuietSeconds = 120; ///< How long its host code may run without a call of the runtime.
};

/// What a program did.
struct Capture {
    std::optional<int> exitCode; ///< Nothing if it was ended, or has crashed.
    std::string ending;          ///< Why there is no exit code.
    std::string printed;
    std::string printedErrors;
    std::deque<TracedLaunch> launches;
    bool isOptimized = false;
    double buildSeconds = 0;
    double traceSeconds = 0;

    [[nodiscard]] bool hasFindings() const {
        return std::ranges::any_of(launches,
                                   [](const TracedLaunch& launch) { return !launch.report.trace.findings.empty(); });
    }
    /// The first launch with a finding, or else the last one that was kept.
    [[nodiscard]] std::optional<std::size_t> launchOfInterest() const;
};

/// True if the program is built on a library, such as CuTe or CUB, whose unoptimized code would be far too large.
[[nodiscard]] bool needsOptimizing(const CaptureRequest& request, const ReadText& readText);

/// nvcc's arguments for compiling one file to `object`. Throws InputError for a name that nvcc would hand to its shell.
[[nodiscard]] std::vector<std::string> compilerArgumentsFor(const CaptureRequest& request, const std::string& file,
                                                            bool optimizes, const std::string& object);

/// The source of functions that end the capture by name, one for each of NVIDIA's that a linker has missed. It is empty
/// if it has missed none.
[[nodiscard]] std::string refusalsFor(std::string_view linkerErrors);

} // namespace warplens::trace
