#include "gpu/verify/verification.hpp"

#include "core/base/text.hpp"
#include "gpu/kernels/emulation.hpp"
#include "gpu/verify/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

namespace warplens {
namespace {

/// Jobs go out ahead, so that the worker compiles the next ones while this side decodes the last.
constexpr std::size_t maxJobsAhead = 32;

/// `unrecorded` has the measurements that no recording takes.
template <class WhyNot>
Verdict verdictOf(const Claim& claim, const Recording& recording, Evidence::Source source, const WhyNot& whyNot,
                  std::map<std::string, Measurement> unrecorded = {}) {
    if (claim.checks.empty()) {
        return {claim.atom, std::nullopt, claim.whyNot};
    }
    Evidence evidence{
        .source = source, .device = recording.device, .atom = claim.atom, .scope = claim.scope, .matches = true};
    for (const auto& [probe, judge] : claim.checks) {
        auto kept = unrecorded.extract(probe->key());
        const std::optional<Measurement> measurement = kept ? std::move(kept.mapped()) : recording.find(probe->key());
        if (!measurement && claim.fallback && source == Evidence::Source::RecordedEarlier) {
            Claim fallback = *claim.fallback;
            fallback.atom = claim.atom;
            return verdictOf(fallback, recording, source, whyNot);
        }
        if (!measurement) {
            return {claim.atom, std::nullopt, whyNot(*probe)};
        }
        judge(*measurement, evidence);
    }
    if (std::string why = claim.whyInconclusive ? claim.whyInconclusive(evidence) : ""; !why.empty()) {
        return {claim.atom, std::nullopt, std::move(why)};
    }
    if (const std::string_view by = emulationOf(claim.mnemonic, recording.sm); !by.empty()) {
        evidence.emulation =
            fmt::format("sm_{} has no such instruction, and ptxas emulates it with {}. So this measured "
                        "what the PTX does here, and not the hardware that it was made for.",
                        recording.sm, by);
    }
    sortDifferences(evidence);
    return {claim.atom, std::move(evidence)};
}

std::string untriedRemark(const Target& target) {
    return target.sm >= 100 ? "; its probe assembles, but has never been run" : "";
}

/// Sends each distinct probe once, and records the results in that order.
class ProbeRun {
public:
    ProbeRun(std::span<const Claim> claims, Connection& worker, int device)
        : m_wire(worker.wire), m_deviceNumber(device), m_device(worker.greeting.devices[device]),
          m_recording{m_device.name, worker.greeting.cudaVersion, {}, m_device.sm} {
        std::set<std::string> keys;
        for (const Claim& claim : claims) {
            for (const Check& check : claim.checks) {
                if (check.probe->target().runsOn(m_device.sm) && keys.insert(check.probe->key()).second) {
                    m_waiting.push_back(check.probe.get());
                }
            }
        }
    }

    [[nodiscard]] Verdict verdictOn(const Claim& claim) {
        for (const Check& check : claim.checks) {
            const std::string key = check.probe->key();
            while (check.probe->target().runsOn(m_device.sm) && !m_recording.entries.contains(key) &&
                   !m_refusals.contains(key) && !m_unrecorded.contains(key)) {
                advance(claim.atom);
            }
        }
        return verdictOf(
            claim, m_recording, Evidence::Source::MeasuredNow,
            [&](const Probe& probe) {
                const Target target = probe.target();
                return target.runsOn(m_device.sm) ? m_refusals.at(probe.key())
                                                  : fmt::format("it needs {}, and {} is sm_{}{}", target.name(),
                                                                m_device.name, m_device.sm, untriedRemark(target));
            },
            std::exchange(m_unrecorded, {}));
    }

    [[nodiscard]] Recording& recording() { return m_recording; }
    [[nodiscard]] const HostMilliseconds& times() const { return m_times; }

private:
    struct Sent {
        const Probe* probe;
        std::vector<std::size_t> returnedBytes;
    };

    void advance(const std::string& atom) {
        for (; !m_waiting.empty() && m_sent.size() < maxJobsAhead; m_waiting.pop_front()) {
            Job job = m_waiting.front()->job();
            job.device = m_deviceNumber;
            job.ptx = m_waiting.front()->target().retargeted(std::move(job.ptx), m_device.sm);
            if (const std::int64_t bytes = job.sharedBytes();
                m_device.sharedBytes > 0 && bytes > m_device.sharedBytes) {
                m_refusals[m_waiting.front()->key()] =
                    fmt::format("it needs {} KiB of shared memory, and a block of {} has {}", (bytes + 1023) / 1024,
                                m_device.name, m_device.sharedBytes / 1024);
                continue;
            }
            m_wire.send(job);
            m_sent.push_back({m_waiting.front(), job.returnedBytes()});
        }
        if (m_sent.empty()) {
            return;
        }
        const Sent sent = std::move(m_sent.front());
        m_sent.pop_front();
        const JobResult result = m_wire.receiveResult();
        if (result.status == JobResult::Status::Failed) {
            throw GpuError(atom + ": " + result.message);
        }
        m_times.resize(std::max(m_times.size(), result.times.size()));
        std::ranges::transform(result.times, m_times, m_times.begin(), std::plus());
        if (result.status == JobResult::Status::Unsupported) {
            m_refusals[sent.probe->key()] = result.message;
        } else if (!std::ranges::equal(result.buffers, sent.returnedBytes, {}, &Bytes::size)) {
            throw GpuError("the worker returned buffers of the wrong size");
        } else if (sent.probe->isRecorded()) {
            m_recording.add(sent.probe->key(), decoded(*sent.probe, result, atom));
        } else {
            m_unrecorded[sent.probe->key()] = decoded(*sent.probe, result, atom);
        }
    }

    static Measurement decoded(const Probe& probe, const JobResult& result, const std::string& atom) {
        try {
            return probe.decode(result.buffers);
        } catch (const ToolError& error) {
            throw GpuError(atom + ": " + error.what());
        }
    }

    Wire& m_wire;
    int m_deviceNumber;
    Device m_device;
    Recording m_recording;
    HostMilliseconds m_times;
    std::map<std::string, Measurement> m_unrecorded;
    std::map<std::string, std::string> m_refusals;
    std::deque<const Probe*> m_waiting;
    std::deque<Sent> m_sent;
};

} // namespace

std::vector<Claim> allClaims(const Catalogue& catalogue) {
    std::vector<Claim> claims;
    for (const CatalogueEntry& entry : catalogue.entries()) {
        claims.push_back(claimOf(entry, catalogue));
    }
    return claims;
}

Verification verifyOnGpu(std::span<const Claim> claims, Connection& worker, int device, const Progress& progress) {
    const Greeting& greeting = worker.greeting;
    if (!greeting.problem.empty() || greeting.devices.empty()) {
        throw GpuError(greeting.problem.empty() ? "the worker sees no GPU" : greeting.problem);
    }
    if (device < 0 || device >= std::ssize(greeting.devices)) {
        throw GpuError(fmt::format("there is no GPU {}: the worker sees {}, numbered from 0", device,
                                   counted(std::ssize(greeting.devices), "GPU")));
    }
    if (claims.size() == 1 && claims.front().forDevice) {
        const Claim made = claims.front().forDevice(greeting.devices[device]);
        return verifyOnGpu({&made, 1}, worker, device, progress);
    }
    ProbeRun run(claims, worker, device);
    Verification verification;
    for (const Claim& claim : claims) {
        verification.verdicts.push_back(run.verdictOn(claim));
        if (progress) {
            progress(verification.verdicts.back());
        }
    }
    verification.recording = std::move(run.recording());
    verification.times = run.times();
    return verification;
}

Verification verifyByRecordings(std::span<const Claim> claims, std::span<const Recording> recordings) {
    const auto best = std::ranges::max_element(recordings, {}, [&](const Recording& recording) {
        return std::ranges::count_if(claims, [&](const Claim& claim) {
            return !claim.checks.empty() && recording.entries.contains(claim.checks.front().probe->key());
        });
    });
    Verification verification{best == recordings.end() ? Recording() : *best, {}, Evidence::Source::RecordedEarlier};
    for (const Claim& claim : claims) {
        verification.verdicts.push_back(
            verdictOf(claim, verification.recording, verification.source, [](const Probe& probe) {
                return "there is no recording of it" + untriedRemark(probe.target());
            }));
    }
    return verification;
}

} // namespace warplens
