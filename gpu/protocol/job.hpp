#pragma once

#include "core/base/tool_error.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

namespace warplens {

/// Thrown when something that a measurement needs is missing, or has stopped answering.
class GpuError : public ToolError {
public:
    using ToolError::ToolError;
};

using Bytes = std::vector<char>;

struct Buffer {
    std::size_t sizeBytes = 0;
    Bytes contents; ///< Empty for a buffer that starts as zeros.
    bool isReturned = false;
    std::string variable; ///< If it is not empty, the buffer is this variable of the PTX.

    [[nodiscard]] static Buffer holding(Bytes contents) { return {contents.size(), std::move(contents)}; }
    [[nodiscard]] static Buffer returned(std::size_t sizeBytes) { return {sizeBytes, {}, true}; }

    bool operator==(const Buffer&) const = default;
};

struct Launch {
    std::string kernel;
    std::array<std::uint32_t, 3> grid{1, 1, 1};
    std::array<std::uint32_t, 3> block{1, 1, 1};
    std::vector<std::size_t> arguments; ///< The buffers that the kernel gets, as indices into Job::buffers.
    std::uint32_t sharedBytes = 0;
    bool passesContents = false; ///< If true, the kernel gets the bytes of those buffers, and not their addresses.

    bool operator==(const Launch&) const = default;
};

/// A byte of one of a job's buffers.
struct BufferPlace {
    std::size_t buffer = 0;
    std::size_t offset = 0;

    bool operator==(const BufferPlace&) const = default;
};

/// An address, which only the worker knows. It writes it into a buffer before the launches.
struct Relocation {
    BufferPlace place;
    BufferPlace target;

    bool operator==(const Relocation&) const = default;
};

/// A tensor map, which only the driver can encode. The worker writes it into a buffer before the launches.
struct MapEncoding {
    static constexpr std::size_t sizeBytes = 128;

    BufferPlace place;
    BufferPlace tensor;
    int type = 0; ///< A CUtensorMapDataType.
    std::vector<std::uint64_t> dims;
    std::vector<std::uint64_t> strideBytes;
    std::vector<std::uint32_t> box;
    std::vector<std::uint32_t> elementStrides;
    std::uint32_t swizzleBytes = 0;
    bool fillsWithNan = false;

    bool operator==(const MapEncoding&) const = default;
};

/// All that the worker is told. It knows nothing of layouts or of what the buffers mean.
struct Job {
    std::string ptx;
    std::vector<Buffer> buffers;
    std::vector<Launch> launches;
    int device = 0; ///< The GPU to run on, as an index into Greeting::devices.
    std::vector<MapEncoding> maps;
    std::vector<Relocation> relocations;

    /// Adds a one-dimensional launch of the kernel `probe`, which gets every buffer as an argument.
    void launchOnAllBuffers(std::int64_t blocks, std::int64_t threads, std::int64_t sharedBytes) {
        Launch& launch = launches.emplace_back(
            Launch{"probe", {static_cast<std::uint32_t>(blocks), 1, 1}, {static_cast<std::uint32_t>(threads), 1, 1}});
        launch.arguments.resize(buffers.size());
        std::iota(launch.arguments.begin(), launch.arguments.end(), 0);
        launch.sharedBytes = static_cast<std::uint32_t>(sharedBytes);
    }

    /// The most dynamic shared memory that a launch asks for.
    [[nodiscard]] std::int64_t sharedBytes() const {
        return launches.empty() ? 0 : std::ranges::max_element(launches, {}, &Launch::sharedBytes)->sharedBytes;
    }

    [[nodiscard]] std::vector<std::size_t> returnedBytes() const {
        std::vector<std::size_t> sizes;
        for (const Buffer& buffer : buffers) {
            if (buffer.isReturned) {
                sizes.push_back(buffer.sizeBytes);
            }
        }
        return sizes;
    }

    bool operator==(const Job&) const = default;
};

/// How long a worker took to compile, to copy in, to launch and wait, and to copy back. It is empty if the worker did
/// not say.
using HostMilliseconds = std::vector<double>;

struct JobResult {
    enum class Status : std::uint8_t { Done, Unsupported, Failed };

    Status status = Status::Done;
    std::string message;
    std::vector<Bytes> buffers; ///< The contents of the buffers that the job asked to have returned, in order.
    HostMilliseconds times;

    bool operator==(const JobResult&) const = default;
};

struct Device {
    std::string name;
    int sm = 0;                   ///< The compute capability times ten, such as 90.
    std::int64_t sharedBytes = 0; ///< The most shared memory that a block may ask for, or 0 if the worker did not say.

    bool operator==(const Device&) const = default;
};

/// The worker's first message, which says what driver and GPUs it found.
struct Greeting {
    std::string cudaVersion; ///< The newest CUDA version that the driver supports. It is empty if there is no driver.
    std::vector<Device> devices;
    std::string problem; ///< Why no job can run. It is empty if jobs can run.

    bool operator==(const Greeting&) const = default;
};

} // namespace warplens
