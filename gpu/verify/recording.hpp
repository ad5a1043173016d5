#pragma once

#include "gpu/probes/probe.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// The measurements that were made on one device, in the form in which they are saved.
struct Recording {
    /// One measurement: its tables by name, each in the notation of packed().
    using Entry = std::map<std::string, std::string>;

    std::string device;
    std::string cudaVersion;
    std::map<std::string, Entry> entries; ///< The measurements, by Probe::key().
    int sm = 0;                           ///< The device's compute capability times ten.

    void add(const std::string& key, const Measurement& measurement);
    [[nodiscard]] std::optional<Measurement> find(const std::string& key) const;

    bool operator==(const Recording&) const = default;
};

/// These two write and read the format of `resources/recordings/`, which `docs/verification.md` describes.
[[nodiscard]] std::string recordingToJson(const Recording& recording);
[[nodiscard]] Recording recordingFromJson(std::string_view text);

/// The recordings that are compiled into the program.
[[nodiscard]] const std::vector<Recording>& builtInRecordings();

} // namespace warplens
