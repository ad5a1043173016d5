#pragma once

// What a source's host code says about a launch, as far as that can be worked out without running it.

#include "core/kernel/frontend/calls.hpp"
#include "core/kernel/frontend/host_code.hpp"
#include "core/kernel/trace/trace_plan.hpp"

namespace warplens::frontend {

struct WrittenArgument {
    /// A number, or the run-time integers of one of CuTe's values in their order. Nothing if they are not known.
    std::optional<std::vector<std::string>> numbers;
    std::int64_t bytes = 0;    ///< The size of its allocation, or 0 if that is not known.
    std::int64_t elements = 0; ///< The same for a vector or a tensor, which counts elements.
    bool isNull = false;
    bool isZeroed = false;
    std::optional<std::size_t> sameAs; ///< An earlier argument that is the same pointer.
};

struct WrittenLaunch {
    std::string file; ///< The header that has the launch. It is empty for the main file.
    std::int64_t line = 0;
    bool mayBeReached = true;
    /// The x, y and z of each argument in its `<<<…>>>`, or an empty list for one that is not known.
    std::vector<std::vector<std::int64_t>> configuration;
    std::vector<WrittenArgument> arguments;
    /// The names among the given arguments that are the host's variables, and not the kernel's parameters.
    std::vector<std::string> hostNames;
};

/// The x, y and z of each argument in a launch's `<<<…>>>`, without any trailing 1s.
[[nodiscard]] std::vector<std::vector<std::int64_t>> configurationOf(const Call& launch, HostCode& host);

/// Works out a launch as the program would make it if it were started without arguments. An integer or a block that is
/// `given` takes the place of the host's variables that it would have come from, so that the rest follows from it.
[[nodiscard]] WrittenLaunch writtenLaunchOf(const KernelLaunch& launch, const LaunchText& given,
                                            const Functions& functions, const TranslationUnit& unit,
                                            const HostCode& host, const Catalogue& catalogue);

} // namespace warplens::frontend
