#include "gpu/verify/timing_claim.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "gpu/kernels/kernel.hpp"
#include "gpu/probes/timing_probe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace warplens {
namespace {

constexpr std::size_t maxPatterns = 2048;

/// The distinct accesses that are to be timed, and the instructions that make each.
class TimingPlan {
public:
    void add(const InstructionRef& which, const WarpAccess& access) {
        ++m_offered;
        if (!access.isFullWarp()) {
            m_reasons.insert("timing cannot count the wavefronts of a warp with inactive lanes");
        } else if (m_patterns.size() >= maxPatterns && !m_patterns.contains(access)) {
            m_reasons.insert(fmt::format("one run can time only {} different sets of addresses", maxPatterns));
        } else {
            m_patterns[access].push_back(which);
        }
    }

    /// Makes sure that this access is among those that are timed.
    void reserve(const WarpAccess& access) {
        if (access.isFullWarp()) {
            m_patterns[access];
        }
    }

    /// The claim for a GPU on which a block has `deviceBytes` of shared memory, or for any GPU if that is 0.
    [[nodiscard]] Claim claim(std::int64_t deviceBytes) const {
        const std::int64_t room = deviceBytes > 0 ? deviceBytes - Kernel::sharedAlignment : maxProbeSharedBytes;
        std::set<std::string> reasons = m_reasons;
        std::map<AccessKind, Patterns> byKind;
        std::size_t taken = 0;
        for (const auto& [access, instructions] : m_patterns) {
            if (std::ranges::max(access.addresses) > room - nvidia.maxVectorBytes) {
                reasons.insert(fmt::format("an address lies past the {} KB of a block's shared memory", room / 1024));
            } else {
                byKind[access.kind].emplace(access, instructions);
                taken += instructions.size();
            }
        }
        Claim claim{
            .scope = "The GPU repeated each instruction with the same addresses. The time of a wavefront was measured "
                     "in the same run, on loads with known conflicts. A cp.async is timed as a store of its width.",
            .whyInconclusive = [](const Evidence& evidence) {
                return evidence.timings.empty() ? std::string(tooFast) : std::string();
            }};
        for (auto& [kind, patterns] : byKind) {
            claim.checks.push_back(checkOf(std::move(patterns)));
            claim.atom += (claim.atom.empty() ? "" : " and ") + toString(kind);
        }
        const std::string why = join(std::vector(reasons.begin(), reasons.end()), ", and ");
        if (claim.checks.empty()) {
            claim.whyNot = why.empty() ? "there is no instruction on shared memory to time" : why;
        } else if (taken < m_offered) {
            claim.scope += fmt::format(" {} of {} instructions were not timed: {}.", m_offered - taken, m_offered, why);
        }
        return claim;
    }

private:
    using Patterns = std::map<WarpAccess, std::vector<InstructionRef>>;

    static constexpr std::string_view tooFast =
        "with so few wavefronts, this GPU's banks are faster than it can issue instructions";

    static void judge(const Patterns& patterns, const Measurement& measurement, Evidence& evidence) {
        const Calibration calibration(measurement);
        const double leastResolved = calibration.floor() < 1.5 ? 0 : calibration.floor() + 0.5;
        std::int64_t unresolved = 0;
        std::size_t next = 0;
        for (const auto& [access, instructions] : patterns) {
            Timing timing{{},
                          static_cast<int>(costOf(access).actual),
                          calibration.wavefrontsIn(measurement.at("cycles").at(next++))};
            if (timing.predicted < leastResolved && timing.measured < leastResolved) {
                unresolved += std::ssize(instructions);
                continue;
            }
            for (const InstructionRef& which : instructions) {
                timing.which = which;
                evidence.timings.push_back(timing);
                evidence.matches = evidence.matches && timing.agrees();
            }
        }
        if (unresolved > 0) {
            evidence.scope += fmt::format(" {} could not be timed: {}.", counted(unresolved, "instruction"), tooFast);
        }
    }

    static Check checkOf(Patterns patterns) {
        std::vector<WarpAccess> accesses;
        accesses.reserve(patterns.size());
        for (const auto& [access, instructions] : patterns) {
            accesses.push_back(access);
        }
        return {std::make_shared<const TimingProbe>(std::move(accesses)),
                [patterns = std::move(patterns)](const Measurement& measurement, Evidence& evidence) {
                    judge(patterns, measurement, evidence);
                }};
    }

    Patterns m_patterns;
    std::size_t m_offered = 0;
    std::set<std::string> m_reasons; ///< Why some instructions were left out.
};

Claim claimOf(TimingPlan plan) {
    Claim claim = plan.claim(0);
    if (claim.canRun()) {
        claim.forDevice = [shared = std::make_shared<const TimingPlan>(std::move(plan))](const Device& device) {
            return shared->claim(device.sharedBytes);
        };
    }
    return claim;
}

} // namespace

Claim timingClaim(std::span<const WarpAccess> accesses) {
    TimingPlan plan;
    for (std::size_t i = 0; i < accesses.size(); ++i) {
        plan.add({0, 0, i}, accesses[i]);
    }
    return claimOf(std::move(plan));
}

Claim timingClaim(const MemoryReport& report) {
    TimingPlan plan;
    const auto forEachCopy = [&](const auto& visit) {
        // A layout that tears a vector would make the GPU fault.
        for (std::size_t layout = report.misfit(false).empty() ? 0 : 1; report.hasShared() && layout < report.layouts();
             ++layout) {
            for (std::size_t copy = 0; copy < report.copies.size(); ++copy) {
                throwIfCancelled();
                visit(layout, copy);
            }
        }
    };
    forEachCopy([&](std::size_t layout, std::size_t copy) {
        plan.reserve(report.accessOf({layout, copy, report.costsOf(layout, copy).worstInstruction}));
    });
    forEachCopy([&](std::size_t layout, std::size_t copy) {
        const Traffic& traffic = report.trafficOf(layout, copy);
        const Offsets offsets = report.offsetsOf(layout, traffic.region());
        for (std::size_t instruction = 0; instruction < traffic.instructions(); ++instruction) {
            plan.add({layout, copy, instruction}, traffic.accessOf(instruction, offsets));
        }
    });
    return claimOf(std::move(plan));
}

} // namespace warplens
