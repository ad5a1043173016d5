#include "gpu/probes/verification.hpp"

#include "gpu/probes/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace warplens {
namespace {

std::vector<Verdict> verdictsOf(std::span<const Claim> claims, const Recording& recording, Evidence::Source source,
                                const std::map<std::string, std::string>& whyNot) {
    std::vector<Verdict> verdicts;
    for (const Claim& claim : claims) {
        const std::string& ptx = claim.probe.instruction().ptx;
        if (recording.wirings.contains(ptx)) {
            verdicts.push_back({claim.atom, judge(claim, recording.wirings.at(ptx), source, recording.device)});
        } else {
            verdicts.push_back({claim.atom, std::nullopt,
                                whyNot.contains(ptx) ? whyNot.at(ptx) : "there is no recording of its instruction"});
        }
    }
    return verdicts;
}

} // namespace

Verification verifyOnGpu(std::span<const Claim> claims, Channel& channel) {
    Wire wire(channel);
    const Greeting greeting = wire.receiveGreeting();
    if (!greeting.problem.empty() || greeting.devices.empty()) {
        throw GpuError(greeting.problem.empty() ? "the worker sees no GPU" : greeting.problem);
    }
    const Device& device = greeting.devices.front();

    // All jobs go out first, so that the worker compiles the next while this side decodes the last.
    std::map<std::string, std::string> whyNot;
    std::vector<const MmaProbe*> sent;
    for (const Claim& claim : claims) {
        const MmaInstruction& instruction = claim.probe.instruction();
        if (instruction.minimumSm > device.sm) {
            whyNot[instruction.ptx] =
                fmt::format("it needs sm_{}, and {} is sm_{}", instruction.minimumSm, device.name, device.sm);
        } else if (whyNot.emplace(instruction.ptx, "").second) {
            wire.send(claim.probe.job());
            sent.push_back(&claim.probe);
        }
    }

    Verification verification{{device.name, greeting.cudaVersion}};
    std::map<std::string, Wiring>& wirings = verification.recording.wirings;
    for (const MmaProbe* probe : sent) {
        const std::string& ptx = probe->instruction().ptx;
        const JobResult result = wire.receiveResult();
        if (result.status == JobResult::Status::Failed) {
            throw GpuError(ptx + ": " + result.message);
        }
        if (result.status == JobResult::Status::Unsupported) {
            whyNot[ptx] = result.message;
        } else {
            wirings[ptx] = wiringOf(probe->decode(result.buffers), probe->slots());
        }
    }

    verification.verdicts = verdictsOf(claims, verification.recording, Evidence::Source::MeasuredNow, whyNot);
    return verification;
}

Verification verifyByRecordings(std::span<const Claim> claims, std::span<const Recording> recordings) {
    const auto found = std::ranges::find_if(recordings, [&](const Recording& recording) {
        return recording.wirings.contains(claims.front().probe.instruction().ptx);
    });
    const Recording recording = found == recordings.end() ? Recording() : *found;
    return {recording, verdictsOf(claims, recording, Evidence::Source::RecordedEarlier, {})};
}

} // namespace warplens
