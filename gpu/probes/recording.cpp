#include "gpu/probes/recording.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace warplens {

using Json = nlohmann::ordered_json;

std::string toJson(const Recording& recording) {
    std::vector<const Wiring*> distinct;
    std::vector<Json> entries;
    for (const auto& [instruction, wiring] : recording.wirings) {
        const auto same =
            std::ranges::find(distinct, wiring, [](const Wiring* known) -> const Wiring& { return *known; });
        const auto index = static_cast<std::size_t>(same - distinct.begin());
        if (index == distinct.size()) {
            distinct.push_back(&wiring);
            Json& entry = entries.emplace_back(Json{{"instructions", Json::array()}});
            for (const Operand operand : mmaOperands) {
                entry[toString(operand)] = {{toString(rowAxis(operand)), wiring[operand].row},
                                            {toString(columnAxis(operand)), wiring[operand].col}};
            }
        }
        entries[index]["instructions"].push_back(instruction);
    }
    std::vector<std::string> lines(entries.size());
    std::ranges::transform(entries, lines.begin(), [](const Json& entry) { return entry.dump(); });
    return fmt::format("{{\"device\":{},\"cuda\":{},\"wirings\":[\n{}\n]}}\n", Json(recording.device).dump(),
                       Json(recording.cudaVersion).dump(), join(lines, ",\n"));
}

Recording recordingFromJson(std::string_view text) {
    const Json json = Json::parse(text);
    Recording recording{json.at("device").get<std::string>(), json.at("cuda").get<std::string>()};
    for (const Json& entry : json.at("wirings")) {
        Wiring wiring;
        for (const Operand operand : mmaOperands) {
            entry.at(toString(operand)).at(toString(rowAxis(operand))).get_to(wiring[operand].row);
            entry.at(toString(operand)).at(toString(columnAxis(operand))).get_to(wiring[operand].col);
        }
        for (const Json& instruction : entry.at("instructions")) {
            recording.wirings[instruction.get<std::string>()] = wiring;
        }
    }
    return recording;
}

std::vector<Recording> builtInRecordings() {
    std::vector<Recording> recordings;
    for (const Resource& resource : recordingResources()) {
        recordings.push_back(recordingFromJson(resource.text));
    }
    return recordings;
}

} // namespace warplens
