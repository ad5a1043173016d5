#pragma once

#include <span>
#include <string_view>

namespace warplens {

/// A text file from `resources/`, compiled into the program by `resources/CMakeLists.txt`.
struct Resource {
    std::string_view path;
    std::string_view text;
};

/// The atom catalogue's files, oldest architecture first.
[[nodiscard]] std::span<const Resource> atomResources();

/// Measurements kept from real GPUs, one file a device.
[[nodiscard]] std::span<const Resource> recordingResources();

/// The inputs offered under "Examples", in the order shown.
[[nodiscard]] std::span<const Resource> exampleResources();

/// The lessons, in the order in which they are shown.
[[nodiscard]] std::span<const Resource> lessonResources();

/// The SYCL header that kernels are compiled with.
[[nodiscard]] std::span<const Resource> headerResources();

/// The stand-in for the CUDA runtime, which is compiled with each captured program.
[[nodiscard]] std::span<const Resource> captureResources();

} // namespace warplens
