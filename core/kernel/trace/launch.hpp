#pragma once

#include "core/kernel/trace/data_files.hpp"
#include "core/kernel/trace/trace.hpp"
#include "core/kernel/trace/trace_plan.hpp"

namespace warplens::trace {

/// This instruction is put before each `return` of the kernel, which would otherwise look like a skipped barrier. The
/// simulator reads it as Marker::Return.
inline constexpr std::string_view returnMarker = "pmevent 15;";

/// The symbol of the array in which cooperative groups keep the barrier of the whole grid. Only a kernel that asks for
/// it has one.
inline constexpr std::string_view gridWorkspace = "%workspace";

/// A launch as the user gives it.
struct Launch {
    Dim3 grid;
    Dim3 block;
    std::int64_t sharedBytes = 0;
    std::vector<std::string> arguments; ///< The arguments, each written as `[NAME=]VALUE`.
    /// The instructions that one block's warps may execute together. By default they go on while they make progress.
    std::int64_t maxSteps = TracePlan::defaultMaxSteps;
    Wording wording;
    std::vector<std::string> discarded; ///< The buffers that start with undefined contents, as under SYCL's `no_init`.
    Architecture architecture;          ///< It decides how much shared memory a block may have.
    BlockChoice blocks;
    std::optional<Dim3> cluster; ///< The size of a cluster, if the launch gives one and not the kernel.
    DataFiles files;

    [[nodiscard]] bool isSycl() const { return wording.syclRank > 0; }
};

/// Parses the size of a grid or a block, such as "4,2" or "4x2". Throws InputError.
[[nodiscard]] Dim3 parseDim3(std::string_view text);

/// The bytes of one of a kernel's parameters.
struct Parameter {
    struct Pointer {
        std::int64_t offset = 0;
        std::size_t array = 0;
    };

    std::vector<std::uint8_t> bytes;
    std::vector<Pointer> pointers; ///< The places in `bytes` where the address of a buffer belongs.

    /// The bytes with the simulator's addresses in those places.
    [[nodiscard]] std::vector<std::uint8_t> withAddresses(std::span<const Array> arrays) const;
};

/// What a buffer should hold after its launch.
struct Expectation {
    std::size_t array = 0;
    std::string file;
    std::shared_ptr<const NpyArray> values;
    std::optional<double> tolerance;
};

/// A launch, checked against its kernel.
struct Setup {
    Launch launch;
    std::size_t kernel = 0; ///< The kernel's index in ptx::Module::functions.
    std::vector<Parameter> parameters;
    std::vector<Array> arrays; ///< The same arrays as in a Trace, with their contents before the run.
    /// For each of the module's variables that the kernel uses, its index in `arrays`.
    std::vector<std::size_t> arrayOfVariable;
    std::int64_t sharedBytes = 0;           ///< The static and the dynamic shared memory together.
    std::vector<std::string> notes;         ///< Remarks on things that are legal, but may not be intended.
    std::vector<ptx::LocalVariable> locals; ///< The local variables of all functions. It is empty without debug data.
    Dim3 cluster;                           ///< The size of a cluster, in blocks.
    std::vector<Expectation> expectations;
    ptx::SourceLines lines; ///< Those of the module.

    [[nodiscard]] Dim3 gridOfClusters() const;
    /// The number of a block's cluster. Clusters are numbered as blocks are, with x running fastest.
    [[nodiscard]] std::uint32_t clusterOf(std::uint32_t block) const;
    /// The number of the block that has `rank` within a cluster.
    [[nodiscard]] std::uint32_t blockOf(std::uint32_t clusterNumber, std::int64_t rank) const;
};

/// The parameters' names and types. Without debug data they are called `arg0` and so on, and have no fields.
[[nodiscard]] std::vector<ptx::SourceName> parametersOf(const ptx::Function& kernel, const ptx::DebugInfo& info);

/// The shared, global and constant variables that the kernel reaches, without contents.
[[nodiscard]] std::vector<Array> variablesOf(const ptx::Module& module, std::size_t kernel, const ptx::DebugInfo& info);

/// The index of a kernel in ptx::Module::functions. Throws InputError if `symbol` is not a kernel.
[[nodiscard]] std::size_t kernelNamed(const ptx::Module& module, std::string_view symbol);

/// Checks a launch against its kernel, and prepares its memory. `earlier` has the buffers and variables as the launches
/// before this one left them. Throws InputError for arguments that do not fit, and for a launch past the limits.
[[nodiscard]] Setup setUp(const ptx::Module& module, std::size_t kernel, const ptx::DebugInfo& info,
                          const Launch& launch, std::span<const Array> earlier = {});

struct CapturedLaunch;

/// The same for a launch whose parameters and memory are given as bytes. All its blocks run, unless `blocks` chooses.
[[nodiscard]] Setup setUp(const ptx::Module& module, const ptx::DebugInfo& info, const CapturedLaunch& captured,
                          const BlockChoice& blocks);

/// Adapts `setup` to another compilation of the same source. `info` is the debug data of the first compilation.
[[nodiscard]] Setup carriedOver(const Setup& setup, const ptx::Module& module, std::size_t kernel,
                                const ptx::DebugInfo& info);

} // namespace warplens::trace
