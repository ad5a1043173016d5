#pragma once

#include "app/cli/arguments.hpp"

namespace warplens {

struct Claim;
struct Invocation;

/// The whole program: parses the arguments, runs the command, and turns errors into messages and exit codes.
[[nodiscard]] ExitCode runCommandLine(int argc, char** argv);

// Each command throws InputError for bad input and ToolError for a missing compiler or GPU.
[[nodiscard]] ExitCode runWindow(const Invocation& invocation);
[[nodiscard]] ExitCode runEval(const Invocation& invocation);
[[nodiscard]] ExitCode runShow(const Invocation& invocation);
[[nodiscard]] ExitCode runExport(const Invocation& invocation);
[[nodiscard]] ExitCode runAtoms(const Invocation& invocation);
[[nodiscard]] ExitCode runVerify(const Invocation& invocation);
[[nodiscard]] ExitCode runBanks(const Invocation& invocation);
[[nodiscard]] ExitCode runCompare(const Invocation& invocation);
[[nodiscard]] ExitCode runCosts(const Invocation& invocation);
[[nodiscard]] ExitCode runTrace(const Invocation& invocation);
[[nodiscard]] ExitCode runCapture(const Invocation& invocation);
[[nodiscard]] ExitCode runCode(const Invocation& invocation);
[[nodiscard]] ExitCode runDoctor(const Invocation& invocation);

/// Measures the claim or, with `--recorded`, checks it against the recordings. Throws GpuError if neither can be done.
[[nodiscard]] Evidence evidenceFor(const Invocation& invocation, const Claim& claim);

} // namespace warplens
