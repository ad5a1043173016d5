#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace warplens {

/// Something needed for a measurement is not there, or has stopped answering.
class GpuError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

using Bytes = std::vector<char>;

struct Buffer {
    std::size_t sizeBytes = 0;
    Bytes contents; ///< Empty for a buffer that starts as zeros.
    bool isReturned = false;

    bool operator==(const Buffer&) const = default;
};

struct Launch {
    std::string kernel;
    std::array<std::uint32_t, 3> grid{1, 1, 1};
    std::array<std::uint32_t, 3> block{1, 1, 1};
    std::vector<std::size_t> arguments; ///< Buffers, by their place in the job.

    bool operator==(const Launch&) const = default;
};

/// All that the worker is told. It knows nothing of layouts or of what the buffers mean.
struct Job {
    std::string ptx;
    std::vector<Buffer> buffers;
    std::vector<Launch> launches;

    bool operator==(const Job&) const = default;
};

struct JobResult {
    enum class Status : std::uint8_t { Done, Unsupported, Failed };

    Status status = Status::Done;
    std::string message;
    std::vector<Bytes> buffers; ///< The returned ones, in order.

    bool operator==(const JobResult&) const = default;
};

struct Device {
    std::string name;
    int sm = 0; ///< Compute capability times ten.

    bool operator==(const Device&) const = default;
};

/// What the worker found when it started. It runs jobs on the first device.
struct Greeting {
    std::string cudaVersion; ///< The newest that the driver supports; empty without a driver.
    std::vector<Device> devices;
    std::string problem; ///< Why no job can run; empty if they can.

    bool operator==(const Greeting&) const = default;
};

} // namespace warplens
