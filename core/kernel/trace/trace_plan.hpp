#pragma once

// What to trace, and which part of it to draw, as the user gives it. `docs/tracing.md` has the notation.

#include "core/base/file_access.hpp"
#include "core/base/names.hpp"
#include "core/hardware/architecture.hpp"
#include "core/lang/source/project_files.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

namespace trace {
struct CapturedLaunch;
}

/// The window guesses what is left blank.
struct LaunchText {
    std::string kernel;
    std::string grid;
    std::string block;
    std::string global; ///< SYCL's ND-range, in its order, in place of those two.
    std::string local;
    std::optional<std::int64_t> sharedBytes;
    std::vector<std::string> arguments; ///< Each `[NAME=]VALUE`.
    std::string unknownMembers;         ///< As Document::unknownMembers.
    /// Which of the above were guessed: "grid", "block", "shared_bytes", and "arg NAME" for an argument.
    std::vector<std::string> guessed;
    std::string cluster; ///< The size of a cluster, if the kernel does not give it.
    /// If this is set, it is the launch, and the texts above only describe it.
    std::shared_ptr<const trace::CapturedLaunch> captured;

    bool operator==(const LaunchText&) const = default;
};

struct TracePlace {
    /// How much around the step is drawn: one pass over a line, all between two barriers, every pass over that line,
    /// or all that the block does.
    enum class Reach : std::uint8_t { Line, Barrier, EveryPass, Block };
    enum class Labels : std::uint8_t { Threads, Values, Reads };
    enum class Subject : std::uint8_t { Arrays, Launch, Graph, Banks, Pipeline };

    std::size_t launch = 0;
    std::int64_t block = 0;
    std::size_t step = 0;
    Reach reach = Reach::Line;
    Labels labels = Labels::Threads;
    Subject subject = Subject::Arrays;
    bool showsWhole = false; ///< Otherwise a large array is cut down to what the block touches.
    /// If true, a flat array takes the rows that its index suggests, and a large one is cut down further, to the step.
    bool isFitted = true;
    std::int32_t banksLine = 0; ///< The line whose banks are drawn, or 0 for the most wasteful one.
    /// The shapes in which the user wants to see arrays, such as "16x128", by the arrays' names.
    std::map<std::string, std::string> shapes;

    bool operator==(const TracePlace&) const = default;
};

inline constexpr Names<TracePlace::Reach, 4> traceReachNames{"a reach", {"line", "barrier", "every-pass", "block"}};
inline constexpr Names<TracePlace::Labels, 3> labelsNames{"a kind of label", {"threads", "values", "reads"}};
inline constexpr Names<TracePlace::Subject, 5> subjectNames{"a picture of a trace",
                                                            {"arrays", "launch", "graph", "banks", "pipeline"}};

struct TracePlan {
    static constexpr std::int64_t defaultMaxSteps = std::int64_t{1} << 24;
    static constexpr std::size_t maxLaunches = 32;

    std::vector<LaunchText> launches; ///< In order, over the same buffers.
    std::vector<std::string> includeFolders;
    /// The user's own, by their paths from the source's folder. They come before those on disk.
    std::map<std::string, std::string> headers;
    std::map<std::string, std::string> unknownOfHeaders; ///< For some of them, as Document::unknownMembers.
    FileAccess access;                                   ///< It is not saved.
    std::shared_ptr<const IncludedHeaders> included;     ///< The files that were used, once known. It is not saved.
    std::int64_t maxSteps = defaultMaxSteps;
    Architecture architecture;
    std::string blocks; ///< Which blocks of each launch are traced, as parseBlockChoice() reads it.
    TracePlace place;
    /// False for a document whose steps were counted with a header's accesses on the line that calls it.
    bool showsHeaderLines = true;

    bool operator==(const TracePlan&) const = default;
};

/// The files that a source with this plan can include or import.
[[nodiscard]] ProjectFiles projectOf(const TracePlan& plan, ReadText readText);
/// Adds the files that `source` has used to `plan`, so that a saved document does not need those beside the source.
void addUsedFiles(TracePlan& plan, const ProjectFiles& files, std::string_view source);

/// Sets the include folders to those that the user has typed. A new one is thereby allowed, unlike one that a document
/// brought along.
void setTypedFolders(TracePlan& plan, std::vector<std::string> folders);

} // namespace warplens
