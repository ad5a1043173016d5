#pragma once

#include "app/cli/arguments.hpp"

namespace warplens {

struct Invocation;
struct Verification;

/// The whole program: parses the arguments, runs the command, and turns errors into messages and exit codes.
[[nodiscard]] ExitCode runCommandLine(int argc, char** argv);

// Each command throws InputError for bad input and GpuError for a missing GPU.
[[nodiscard]] ExitCode runWindow(const Invocation& invocation);
[[nodiscard]] ExitCode runEval(const Invocation& invocation);
[[nodiscard]] ExitCode runShow(const Invocation& invocation);
[[nodiscard]] ExitCode runExport(const Invocation& invocation);
[[nodiscard]] ExitCode runAtoms(const Invocation& invocation);
[[nodiscard]] ExitCode runVerify(const Invocation& invocation);
[[nodiscard]] ExitCode runDoctor(const Invocation& invocation);

/// Measures the input's claim or, with `--recorded`, checks it against the recordings.
[[nodiscard]] Verification judgeSubject(const Invocation& invocation, const Value& subject);

} // namespace warplens
