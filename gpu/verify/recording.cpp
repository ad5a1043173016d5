#include "gpu/verify/recording.hpp"

#include "core/base/json.hpp"
#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "gpu/verify/packing.hpp"

#include <fmt/core.h>

namespace warplens {

void Recording::add(const std::string& key, const Measurement& measurement) {
    for (const auto& [name, table] : measurement) {
        entries[key][name] = packed(table);
    }
}

std::optional<Measurement> Recording::find(const std::string& key) const {
    const auto found = entries.find(key);
    if (found == entries.end()) {
        return std::nullopt;
    }
    Measurement measurement;
    for (const auto& [name, text] : found->second) {
        measurement[name] = unpacked(text);
    }
    return measurement;
}

std::string recordingToJson(const Recording& recording) {
    std::map<Recording::Entry, std::vector<std::string>> keysByEntry;
    for (const auto& [key, entry] : recording.entries) {
        keysByEntry[entry].push_back(key);
    }
    std::vector<std::string> lines;
    lines.reserve(keysByEntry.size());
    for (const auto& [entry, keys] : keysByEntry) {
        lines.push_back(dumped(Json::object({{"probes", keys}, {"tables", entry}})));
    }
    std::ranges::sort(lines);
    return fmt::format("{{\"device\":{},\"sm\":{},\"cuda\":{},\"measurements\":[\n{}\n]}}\n", dumped(recording.device),
                       recording.sm, dumped(recording.cudaVersion), join(lines, ",\n"));
}

Recording recordingFromJson(std::string_view text) {
    const Json json = parsedJson(text);
    Recording recording{
        json.at("device").get<std::string>(), json.at("cuda").get<std::string>(), {}, json.value("sm", 0)};
    for (const Json& measurement : json.at("measurements")) {
        for (const Json& key : measurement.at("probes")) {
            measurement.at("tables").get_to(recording.entries[key.get<std::string>()]);
        }
    }
    return recording;
}

const std::vector<Recording>& builtInRecordings() {
    static const std::vector<Recording> recordings = [] {
        std::vector<Recording> all;
        for (const Resource& resource : recordingResources()) {
            all.push_back(recordingFromJson(resource.text));
        }
        return all;
    }();
    return recordings;
}

} // namespace warplens
