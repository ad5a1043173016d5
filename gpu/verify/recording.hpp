#pragma once

#include "gpu/probes/probe.hpp"

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// What was measured on one device.
struct Recording {
    /// A measurement whose tables are packed.
    using Entry = std::map<std::string, std::string>;

    std::string device;
    std::string cudaVersion;
    std::map<std::string, Entry> entries; ///< By the probe's key.
    int sm = 0;                           ///< The device's compute capability times ten.

    void add(const std::string& key, const Measurement& measurement);
    [[nodiscard]] std::optional<Measurement> find(const std::string& key) const;

    bool operator==(const Recording&) const = default;
};

/// The format of `resources/recordings/`, described in `docs/verification.md`.
[[nodiscard]] std::string recordingToJson(const Recording& recording);
[[nodiscard]] Recording recordingFromJson(std::string_view text);

/// The recordings that were compiled in.
[[nodiscard]] const std::vector<Recording>& builtInRecordings();

} // namespace warplens
