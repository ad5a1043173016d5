// Verdicts on GPUs that are not the one that the recordings came from.

#include "gpu/probes/timing_probe.hpp"
#include "gpu/verify/report.hpp"
#include "gpu/verify/timing_claim.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/loopback.hpp"

#include <bit>

namespace warplens {
namespace {

/// A load whose lanes ask one bank for so many words, from that byte on.
WarpAccess conflictOf(int ways, std::int64_t start = 0) {
    WarpAccess access;
    for (int lane = 0; lane < warpSize; ++lane) {
        access.addresses[lane] = start + std::int64_t{128} * (lane % ways);
    }
    return access;
}

/// On a GPU whose clock gives these cycles for each instruction, the yardstick's last.
Verdict timedOn(const Device& device, const std::vector<WarpAccess>& accesses, const std::vector<double>& cycles) {
    JobResult result{.buffers = {{}}};
    for (const double each : cycles) {
        const auto word = std::bit_cast<std::array<char, 4>>(static_cast<std::int32_t>(each * TimingProbe::repeats));
        result.buffers.front().insert(result.buffers.front().end(), word.begin(), word.end());
    }
    Loopback worker;
    Wire wire(worker);
    wire.announce();
    wire.send(Greeting{"13.0", {device}});
    wire.send(result);
    worker.dropsWrites = true;
    Connection connection(worker);
    const Claim claim = timingClaim(accesses);
    return verifyOnGpu({&claim, 1}, connection).verdicts.front();
}

} // namespace

TEST_CASE("timing goes by the GPU's own cycles per wavefront") {
    const Device device{"G", 86};
    CHECK(statusOf(timedOn(device, {conflictOf(8)}, {16.3, 2.3, 32.3, 64.3})) == "match");
    CHECK(statusOf(timedOn(device, {conflictOf(8)}, {8.3, 2.3, 32.3, 64.3})) == "mismatch");
    // It issues one load in two cycles, which hides a conflict of two ways.
    CHECK(statusOf(timedOn(device, {conflictOf(1)}, {2, 2, 16, 32})) == "unsupported");
    CHECK(statusOf(timedOn(device, {conflictOf(1)}, {8, 2, 16, 32})) == "mismatch");
    CHECK_CONTAINS(timedOn(device, {conflictOf(2), conflictOf(8)}, {2, 8, 2, 16, 32}).evidence.value().scope,
                   "1 instruction could not be timed");
}

TEST_CASE("a probe takes no more shared memory than the GPU has") {
    const Device small{"G", 86, 99 * std::int64_t{1024}};
    const Verdict partial = timedOn(small, {conflictOf(4), conflictOf(4, 128'000)}, {4, 1, 16, 32});
    CHECK_CONTAINS(partial.evidence.value().scope,
                   "1 of 2 instructions were not timed: an address lies past the 98 KB");

    Loopback worker;
    Wire(worker).announce();
    Wire(worker).send(Greeting{"13.0", {small}});
    Connection connection(worker);
    const Claim claim{.checks = {{std::make_shared<TimingProbe>(std::vector{conflictOf(4, 128'000)})}}};
    CHECK_CONTAINS(verifyOnGpu({&claim, 1}, connection).verdicts.front().whyNot, "a block of G has 99");
}

TEST_CASE("a verdict says when ptxas emulates the instruction") {
    const auto [atom, isEmulated] = GENERATE(table<std::string, bool>({
        {"SM70_8x8x4_F16F16F16F16_TN", true},
        {"SM80_16x8x64_S32U4S4S32_TN", true},
        {"SM89_16x8x32_F32E4M3E5M2F32_TN", true},
        {"SM80_16x8x256_S32U1U1S32_TN_XORPOPC", true},
        {"SM80_16x8x256_S32U1U1S32_TN_ANDPOPC", false},
        {"SM80_8x8x4_F64F64F64F64_TN", false},
        {"SM90_64x8x32_F32E4M3E4M3_SS_TN", false},
    }));
    const Claim claim = claimOf(catalogue().require(atom), catalogue());
    const Verification verification = verifyByRecordings({&claim, 1}, builtInRecordings());
    CAPTURE(atom);
    CHECK(contains(summary(verification.verdicts.front().evidence.value()), "emulates") == isEmulated);
    CHECK(contains(textReport(verification, nullptr, 0), "emulated") == isEmulated);
    CHECK(contains(jsonReport(verification, nullptr), "emulated") == isEmulated);
}

} // namespace warplens
