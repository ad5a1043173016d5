#pragma once

#include "gpu/protocol/wire.hpp"
#include "gpu/verify/claim.hpp"
#include "gpu/verify/recording.hpp"

#include <span>

namespace warplens {

/// The answer to one claim: evidence, or the reason that there is none.
struct Verdict {
    std::string atom;
    std::optional<Evidence> evidence;
    std::string whyNot;
};

struct Verification {
    Recording recording;
    std::vector<Verdict> verdicts; ///< One for each claim, in order.
    Evidence::Source source = Evidence::Source::MeasuredNow;
    HostMilliseconds times; ///< The times of all its jobs, added up.
};

/// A connection to a worker that has sent its Greeting. After a GpuError it cannot be used any more.
struct Connection {
    explicit Connection(Channel& channel) : wire(channel), greeting(wire.receiveGreeting()) {}

    Wire wire;
    Greeting greeting;
};

/// A callback that gets each verdict as soon as it is reached.
using Progress = std::function<void(const Verdict&)>;

[[nodiscard]] std::vector<Claim> allClaims(const Catalogue& catalogue);

/// Runs the claims' probes on the worker's GPU number `device`. Throws GpuError if there is none, or the worker fails.
[[nodiscard]] Verification verifyOnGpu(std::span<const Claim> claims, Connection& worker, int device = 0,
                                       const Progress& progress = {});

/// Judges the claims without a GPU, by the recording that has the most of their probes.
[[nodiscard]] Verification verifyByRecordings(std::span<const Claim> claims, std::span<const Recording> recordings);

} // namespace warplens
