#include "gpu/verify/timing_claim.hpp"

#include "core/base/cancellation.hpp"
#include "gpu/probes/timing_probe.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t mostPatterns = 2048;

/// The distinct accesses that are to be timed, and the instructions that make each.
class Plan {
public:
    void add(const InstructionRef& which, const WarpAccess& access) {
        ++m_offered;
        if (!access.isFullWarp()) {
            m_whyNot = "timing cannot count the wavefronts of a warp with inactive lanes";
        } else if (std::ranges::max(access.addresses) > mostSharedBytes - widestVectorBytes) {
            m_whyNot = fmt::format("an address lies past the {} KB of a block's shared memory", mostSharedBytes / 1024);
        } else if (m_patterns.size() >= mostPatterns && !m_patterns.contains(access)) {
            m_whyNot = fmt::format("one run times {} different ones", mostPatterns);
        } else {
            m_patterns[access].push_back(which);
            ++m_taken;
        }
    }

    /// So that it is among those that are timed.
    void reserve(const WarpAccess& access) {
        if (access.isFullWarp() && std::ranges::max(access.addresses) <= mostSharedBytes - widestVectorBytes) {
            m_patterns[access];
        }
    }

    [[nodiscard]] Claim claim() const {
        Claim claim{.scope = "The GPU repeated each with the same addresses, and a wavefront takes one clock cycle. A "
                             "cp.async is timed as a store of its width."};

        for (auto first = m_patterns.begin(); first != m_patterns.end();) {
            const AccessKind kind = first->first.kind;
            const auto end =
                std::find_if(first, m_patterns.end(), [&](const auto& other) { return other.first.kind != kind; });
            claim.checks.push_back(checkOf({first, end}));
            claim.atom += (claim.atom.empty() ? "" : " and ") + toString(kind);
            first = end;
        }
        if (claim.checks.empty()) {
            claim.whyNot = m_whyNot;
        } else if (m_taken < m_offered) {
            claim.scope +=
                fmt::format(" {} of {} instructions were not timed: {}.", m_offered - m_taken, m_offered, m_whyNot);
        }
        return claim;
    }

private:
    using Patterns = std::map<WarpAccess, std::vector<InstructionRef>>;

    static Check checkOf(Patterns patterns) {
        std::vector<WarpAccess> accesses;
        accesses.reserve(patterns.size());
        for (const auto& [access, instructions] : patterns) {
            accesses.push_back(access);
        }
        return {std::make_shared<const TimingProbe>(std::move(accesses)),
                [patterns = std::move(patterns)](const Measurement& measurement, Evidence& evidence) {
                    std::size_t next = 0;
                    for (const auto& [access, instructions] : patterns) {
                        const double cycles = measurement.at("cycles").at(next++) / double{TimingProbe::repeats};
                        for (const InstructionRef& which : instructions) {
                            evidence.timings.push_back({which, static_cast<int>(costOf(access).actual), cycles});
                            evidence.matches = evidence.matches && evidence.timings.back().agrees();
                        }
                    }
                }};
    }

    Patterns m_patterns;
    std::size_t m_offered = 0;
    std::size_t m_taken = 0;
    std::string m_whyNot = "there is no instruction on shared memory to time";
};

} // namespace

Claim timingClaim(std::span<const WarpAccess> accesses) {
    Plan plan;
    for (std::size_t i = 0; i < accesses.size(); ++i) {
        plan.add({0, 0, i}, accesses[i]);
    }
    return plan.claim();
}

Claim timingClaim(const MemoryReport& report) {
    Plan plan;
    const auto forEachCopy = [&](const auto& visit) {
        // A layout that tears a vector would make the GPU fault.
        for (std::size_t layout = report.misfit(false).empty() ? 0 : 1; report.shared && layout < report.layouts();
             ++layout) {
            for (std::size_t copy = 0; copy < report.copies.size(); ++copy) {
                throwIfCancelled();
                visit(layout, copy);
            }
        }
    };
    forEachCopy([&](std::size_t layout, std::size_t copy) {
        plan.reserve(report.accessOf({layout, copy, report.tallyOf(layout, copy).worstInstruction}));
    });
    forEachCopy([&](std::size_t layout, std::size_t copy) {
        const Traffic& traffic = report.trafficOf(layout, copy);
        const Offsets offsets(report.tileOf(layout), traffic.window());
        for (std::size_t instruction = 0; instruction < traffic.instructions(); ++instruction) {
            plan.add({layout, copy, instruction}, traffic.accessOf(instruction, offsets));
        }
    });
    return plan.claim();
}

} // namespace warplens
