#include "gpu/verify/trace_claim.hpp"

#include "core/base/text.hpp"
#include "core/kernel/trace/captured_launch.hpp"
#include "core/kernel/trace/report.hpp"
#include "gpu/probes/instrumented_ptx.hpp"
#include "gpu/probes/plain_launch.hpp"
#include "gpu/verify/deterministic_parts.hpp"
#include "gpu/verify/tainted.hpp"

#include <fmt/core.h>

#include <cstring>
#include <numeric>

namespace warplens {
namespace {

constexpr std::int64_t maxThreadsListed = 8;

/// Each thread's entries, one thread after the other.
struct Log {
    Table starts;
    Table entries;

    Log(const trace::Trace& trace, const InstrumentedPtx& instrumented)
        : starts(trace.grid.count() * trace.block.count() + 1) {
        const auto isLogged = [&](const trace::Access& access) { return instrumented.logs(access); };
        forEachChange(trace, isLogged,
                      [&](std::int64_t thread, const trace::Access&, std::uint32_t) { ++starts[thread + 1]; });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        entries.resize(starts.back());
        Table next = starts;
        forEachChange(trace, isLogged, [&](std::int64_t thread, const trace::Access& access, std::uint32_t offset) {
            entries[next[thread]++] = instrumented.encoded({access.array, access.op, offset});
        });
    }
};

template <class Word>
Bytes bytesOf(const std::vector<Word>& words) {
    const auto* const first = reinterpret_cast<const char*>(words.data());
    return {first, first + words.size() * sizeof(Word)};
}

/// True if a launch runs as it is, so that only its buffers are compared. Logging cannot follow the engines, and has to
/// know the parameters.
bool runsPlainly(const trace::Report& report) {
    return report.isCaptured || report.trace.hasPipelines || report.setup.cluster.count() > 1;
}

/// Its tables are the buffers, and with logging the counts and the log, each by its number and as words.
class LaunchProbe : public Probe {
public:
    LaunchProbe(std::shared_ptr<const trace::Sequence> sequence, std::size_t number, const Catalogue& catalogue)
        : m_catalogue(catalogue), m_sequence(std::move(sequence)), m_number(number),
          m_report(m_sequence->launches[number]), m_deterministic(m_report, catalogue) {
        if (!runsPlainly(m_report)) {
            m_instrumented =
                std::make_unique<InstrumentedPtx>(m_report.module, m_report.setup, m_deterministic.addresses);
            m_log = std::make_unique<Log>(m_report.trace, *m_instrumented);
        }
    }

    [[nodiscard]] std::string key() const override { return fmt::format("launch {}", m_number); }
    [[nodiscard]] bool isRecorded() const override { return false; }
    [[nodiscard]] Target target() const override { return {.sm = m_sequence->plan.architecture.sm}; }

    [[nodiscard]] Job job() const override {
        if (!m_log) {
            return plainJobOf(m_report);
        }
        Job job{m_instrumented->ptx()};
        for (const trace::Array& array : m_report.setup.arrays) {
            if (array.symbol.empty()) {
                job.buffers.push_back({static_cast<std::size_t>(array.bytes), bytesOf(array.contents.bytes()), true});
            }
        }
        job.buffers.push_back(Buffer::holding(bytesOf(m_log->starts)));
        job.buffers.push_back(Buffer::returned(4 * m_log->starts.size()));
        job.buffers.push_back(Buffer::returned(4 * m_log->entries.size() + 4));
        job.launchOnAllBuffers(1, 1, 0);
        sizeLike(job.launches.back(), m_report.setup.launch);
        return job;
    }

    [[nodiscard]] Measurement decode(const std::vector<Bytes>& buffers) const override {
        Measurement tables;
        for (std::size_t i = 0; i < buffers.size(); ++i) {
            Table& table = tables[std::to_string(i)];
            table.resize((buffers[i].size() + 3) / 4);
            std::memcpy(table.data(), buffers[i].data(), buffers[i].size());
        }
        return tables;
    }

    void judge(const Measurement& tables, Evidence& evidence) const {
        Evidence::OfTrace& result =
            evidence.ofTrace ? *evidence.ofTrace : evidence.ofTrace.emplace(Evidence::OfTrace());
        if (const std::size_t buffers = tables.size() - 2; m_log) {
            compareLogs(tables.at(std::to_string(buffers)), tables.at(std::to_string(buffers + 1)), result);
        }
        std::vector<std::vector<bool>> isTainted;
        for (std::size_t i = 0, buffer = 0; i < m_report.trace.arrays.size(); ++i) {
            const trace::Array& array = m_report.trace.arrays[i];
            if (array.symbol.empty() && !array.isInternal) {
                compareBuffer(i, tables.at(std::to_string(buffer++)), isTainted, result);
            }
            if (m_log && !m_deterministic.addresses[i] && !array.isInternal) {
                result.orderDependent.push_back("the accesses to " + array.name);
            }
        }
        evidence.matches = result.mismatches.empty();
    }

private:
    void addMismatch(Evidence::OfTrace& result, const std::string& text) const {
        result.mismatches.push_back(
            m_sequence->launches.size() > 1 ? fmt::format("in launch {}, {}", m_number + 1, text) : text);
    }

    [[nodiscard]] std::string textOf(std::int32_t word) const {
        const auto [array, op, offset] = m_instrumented->decoded(word);
        return fmt::format("{} {}", trace::opNames[op], m_report.trace.arrays[array].nameAt(offset));
    }

    void compareLogs(const Table& counts, const Table& entries, Evidence::OfTrace& result) const {
        const std::int64_t perBlock = m_report.trace.block.count();
        result.accesses += std::ssize(m_log->entries);
        std::int64_t differing = 0;
        for (std::int64_t thread = 0; thread + 1 < std::ssize(m_log->starts); ++thread) {
            const auto first = m_log->entries.begin() + m_log->starts[thread];
            const std::int32_t expected = m_log->starts[thread + 1] - m_log->starts[thread];
            const auto end = first + std::clamp(counts[thread], 0, expected);
            const auto [mine, theirs] = std::mismatch(first, end, entries.begin() + m_log->starts[thread]);
            if ((mine == end && counts[thread] == expected) || ++differing > maxThreadsListed) {
                continue;
            }
            const std::string who = m_report.trace.nameOf(
                {static_cast<std::uint32_t>(thread / perBlock), static_cast<std::uint32_t>(thread % perBlock)});
            addMismatch(result, mine != end ? fmt::format("access {} of {}: traced {}, measured {}", mine - first + 1,
                                                          who, textOf(*mine), textOf(*theirs))
                                            : fmt::format("the number of accesses of {}: traced {}, measured {}", who,
                                                          expected, counts[thread]));
        }
        if (differing > maxThreadsListed) {
            addMismatch(result, fmt::format("the accesses of {} differ too",
                                            counted(differing - maxThreadsListed, "more thread")));
        }
    }

    /// `isTainted` is worked out when a value first differs.
    void compareBuffer(std::size_t array, const Table& words, std::vector<std::vector<bool>>& isTainted,
                       Evidence::OfTrace& result) const {
        const trace::Array& traced = m_report.trace.arrays[array];
        trace::Array measured = traced;
        measured.contents.write(0, std::span(reinterpret_cast<const std::uint8_t*>(words.data()), traced.bytes));
        std::vector<std::size_t> differing = Tolerance(m_report.module).differingNumbers(traced, measured);
        // An address or a tensor map is another one on the GPU.
        std::erase_if(differing, [&](std::size_t number) {
            return m_report.isCaptured &&
                   trace::isPartOfAddress(traced, traced.offsetOf(number), m_report.trace.arrays);
        });
        std::int64_t open = std::ranges::count(m_deterministic.values[array], false);
        std::erase_if(differing, [&](std::size_t number) { return !m_deterministic.values[array][number]; });
        if (!differing.empty() && isTainted.empty()) {
            isTainted = taintedElementsOf(m_sequence, m_number, m_catalogue);
        }
        open += static_cast<std::int64_t>(std::erase_if(
            differing, [&](std::size_t number) { return isTainted[array][number / traced.type.fields.size()]; }));

        const auto all = static_cast<std::int64_t>(traced.numbers());
        result.numbers += all - open;
        if (open > 0) {
            result.orderDependent.push_back(open == all
                                                ? "the values of " + traced.name
                                                : fmt::format("{} of the {} values of {}", open, all, traced.name));
        }
        if (!differing.empty()) {
            const std::size_t first = differing.front();
            addMismatch(result, fmt::format("{}: traced {}, measured {} ({} of {} values differ)",
                                            traced.nameAt(traced.offsetOf(first)), numberText(traced, first),
                                            numberText(measured, first), differing.size(), traced.numbers()));
        }
    }

    const Catalogue& m_catalogue;
    std::shared_ptr<const trace::Sequence> m_sequence;
    std::size_t m_number;
    const trace::Report& m_report;
    DeterministicParts m_deterministic;
    std::unique_ptr<const InstrumentedPtx> m_instrumented; ///< These two are null if it runs plainly.
    std::unique_ptr<const Log> m_log;
};

std::string whyNotToLaunch(const trace::Sequence& sequence) {
    for (const trace::Report& report : sequence.launches) {
        for (const trace::Finding& finding : report.trace.findings) {
            if (finding.couldHangOrFault) {
                return fmt::format("the kernel is not launched, since it could hang or fault ({} on {})",
                                   trace::findingNames[finding.kind], report.trace.lines.nameOf(finding.line));
            }
        }
        std::int64_t bytes = 0;
        std::ranges::for_each(report.trace.arrays, [&](const trace::Array& array) { bytes += array.bytes; });
        if (constexpr std::int64_t maxBytes = std::int64_t{1} << 28, maxThreads = std::int64_t{1} << 24;
            !report.trace.isLogged || bytes > maxBytes ||
            report.trace.grid.count() * report.trace.block.count() > maxThreads) {
            return "the launch is too large for its accesses to be compared; verify a smaller problem";
        }
        if (report.trace.skipsBlocks) {
            return "a GPU runs all blocks, and only some were traced";
        }
        if (std::ranges::count(report.trace.arrays, trace::gridWorkspace, &trace::Array::symbol) > 0 &&
            report.trace.hasSignals) {
            return "the kernel is not launched, since a barrier of the whole grid needs a cooperative launch";
        }
        // Even the smallest GPUs have this many multiprocessors.
        if (constexpr std::int64_t surelyResident = 8; report.trace.blocksAtOnce > surelyResident) {
            return fmt::format("the kernel is not launched, since it could hang unless {} blocks run at once",
                               report.trace.blocksAtOnce);
        }
    }
    return {};
}

/// Describes the widest tolerance of any launch, which is the one with the longest text.
std::string toleranceOf(const trace::Sequence& sequence) {
    std::string widest;
    for (const trace::Report& report : sequence.launches) {
        const std::string text = Tolerance(report.module).text();
        widest = text.size() > widest.size() ? text : widest;
    }
    return widest;
}

bool haveSameAccesses(const trace::Report& one, const trace::Report& other) {
    return digestsOf(one.trace) == digestsOf(other.trace);
}

/// A GPU can run the PTX of its own architecture, and the portable PTX of an earlier one. Otherwise the source is
/// traced again.
Claim claimOn(const Device& device, std::shared_ptr<const trace::Sequence> sequence, const Tracer& tracer,
              Claim claim) {
    const Architecture traced = sequence->plan.architecture;
    const bool isOther =
        traced.features == Architecture::Features::Portable ? device.sm < traced.sm : device.sm != traced.sm;
    if (isOther && sequence->launches.front().isCaptured) {
        claim.whyNot = fmt::format("a captured launch is compiled for Hopper, and {} is not one", device.name);
    } else if (isOther) {
        TracePlan plan = sequence->plan;
        plan.architecture = Architecture::portable(device.sm);
        try {
            const std::shared_ptr<const trace::Sequence> shown =
                std::exchange(sequence, tracer.trace(sequence->source, sequence->definitions, plan));
            claim.whyNot = std::ranges::equal(shown->launches, sequence->launches, haveSameAccesses)
                               ? whyNotToLaunch(*sequence)
                               : fmt::format("compiled for {}, the kernel makes other accesses; trace it for sm_{}",
                                             device.name, device.sm);
        } catch (const InputError& error) {
            claim.whyNot = fmt::format("for {}, {}", device.name, error.what());
        }
    }
    for (std::size_t number = 0; claim.whyNot.empty() && number < sequence->launches.size(); ++number) {
        const auto probe = std::make_shared<const LaunchProbe>(sequence, number, tracer.catalogue);
        claim.checks.push_back(
            {probe, [probe](const Measurement& tables, Evidence& evidence) { probe->judge(tables, evidence); }});
    }
    return claim;
}

} // namespace

Claim traceClaim(const std::shared_ptr<const trace::Sequence>& sequence, const Tracer& tracer) {
    Claim claim{.atom = sequence->launches.size() > 1 ? fmt::format("{} launches", sequence->launches.size())
                                                      : sequence->launches.front().kernel,
                .scope = (std::ranges::any_of(sequence->launches, runsPlainly)
                              ? "The same PTX ran, and only the buffers were compared. "
                              : "The same PTX ran with logging added. ") +
                         toleranceOf(*sequence),
                .whyNot = whyNotToLaunch(*sequence)};
    for (const trace::Report& report : sequence->launches) {
        if (!runsPlainly(report) && std::ranges::any_of(report.trace.accesses, &trace::Access::isWarpWide) &&
            !claim.scope.ends_with("not logged.")) {
            claim.scope += " The accesses of wmma are not logged.";
        }
    }
    claim.scope += sequence->hasFindings() ? " The findings still stand, even if the GPU agrees with the trace." : "";
    if (claim.whyNot.empty()) {
        claim.forDevice = [sequence, tracer, bare = claim](const Device& device) {
            return claimOn(device, sequence, tracer, bare);
        };
    }
    return claim;
}

} // namespace warplens
