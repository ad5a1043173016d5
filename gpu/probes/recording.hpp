#pragma once

#include "gpu/probes/wiring.hpp"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// What was measured on one device.
struct Recording {
    std::string device;
    std::string cudaVersion;
    std::map<std::string, Wiring> wirings; ///< By instruction.

    bool operator==(const Recording&) const = default;
};

/// The format of `resources/recordings/`, described in `docs/verification.md`.
[[nodiscard]] std::string toJson(const Recording& recording);
[[nodiscard]] Recording recordingFromJson(std::string_view text);

/// The recordings that were compiled in.
[[nodiscard]] std::vector<Recording> builtInRecordings();

} // namespace warplens
