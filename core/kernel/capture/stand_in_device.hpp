#pragma once

#include "core/base/file_access.hpp"
#include "core/kernel/capture/protocol.hpp"
#include "core/kernel/trace/captured_launch.hpp"
#include "core/kernel/trace/report.hpp"

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

/// One launch that a program made.
struct TracedLaunch {
    /// It is null for a repetition, and for a launch past the number that is kept.
    std::shared_ptr<const CapturedLaunch> launch;
    /// Its kernel, its form of code and its trace, which has no log and no contents. The rest is empty.
    Report report;
    std::string error;                  ///< Why a GPU would not have started it.
    std::optional<std::size_t> repeats; ///< An earlier launch with the same inputs, whose result it took.
};

/// The source files of a program.
struct ProgramSources {
    std::string mainPath; ///< Absolute.
    std::string mainText;
    ReadText readText;
    bool isOptimized = false;
};

/// What a captured program has in the place of a GPU. It keeps the device's memory, and traces each launch at once.
class StandInDevice {
public:
    struct Reply {
        CaptureHeader header;
        std::string data;
    };

    StandInDevice(const Catalogue& catalogue, ProgramSources sources,
                  std::function<void(std::size_t launch, double share)> progress);

    /// Throws InputError for what cannot be traced, which ends the capture. It can also throw Cancelled.
    [[nodiscard]] Reply answer(const CaptureHeader& request, std::string_view data);

    /// True once a finding has ended a launch, after which the program must not go on.
    [[nodiscard]] bool hasHalted() const { return !m_launches.empty() && !m_launches.back().report.trace.isComplete; }
    [[nodiscard]] std::deque<TracedLaunch> takeLaunches() { return std::move(m_launches); }

private:
    struct LoadedModule {
        std::shared_ptr<const CapturedCode> code;
        ptx::Module module;
        ptx::DebugInfo info;
    };

    struct Slot {
        Contents contents;
        std::int64_t version = 0; ///< It is equal only for equal contents.
        std::size_t module = 0;
        std::string symbol;
    };

    /// What a launch has done to one slot.
    struct Change {
        std::size_t slot = 0;
        Contents contents;
        ByteSet bytes; ///< Those that it wrote.
        std::int64_t versionBefore = 0;
        std::int64_t versionAfter = 0;
    };

    /// What is needed to tell that a launch repeats an earlier one, and to give it that one's result.
    struct Outcome {
        std::size_t launch = 0;
        std::vector<std::pair<std::size_t, std::int64_t>> versionsRead;
        std::vector<Change> changes;
    };

    [[nodiscard]] Reply load(std::string_view fatBinary);
    [[nodiscard]] const LoadedModule& moduleNumbered(std::uint64_t number) const;
    [[nodiscard]] static Reply describeKernel(const LoadedModule& loaded, std::string_view name);
    [[nodiscard]] std::optional<std::size_t> allocate(Contents contents);
    [[nodiscard]] std::optional<std::size_t> slotOfVariable(std::size_t module, std::string_view symbol);
    /// The slot that holds all those bytes.
    [[nodiscard]] Slot* slotHolding(Bits address, std::uint64_t bytes);
    [[nodiscard]] Reply access(const CaptureHeader& request, std::string_view data);

    [[nodiscard]] Reply launch(const CaptureHeader& request, std::string_view data);
    [[nodiscard]] CapturedLaunch snapshot(const CaptureHeader& request, std::string_view data);
    [[nodiscard]] bool repeat(const Outcome& outcome);
    /// Takes over what a launch has written, and keeps of its trace and its memory only what is needed.
    [[nodiscard]] Outcome commit(CapturedLaunch& captured, Trace& trace);

    const Catalogue& m_catalogue;
    ProgramSources m_sources;
    std::function<void(std::size_t, double)> m_progress;
    std::deque<LoadedModule> m_modules;
    std::vector<Slot> m_slots;
    std::int64_t m_changes = 0;
    std::deque<TracedLaunch> m_launches;
    std::map<std::string, Outcome> m_outcomes; ///< By the bytes of the launch's request.
};

} // namespace warplens::trace
