#include "core/document/plan_json.hpp"

#include "core/document/captured_json.hpp"

namespace warplens {
namespace {

constexpr auto launchTexts =
    std::to_array<std::pair<const char*, std::string LaunchText::*>>({{"kernel", &LaunchText::kernel},
                                                                      {"grid", &LaunchText::grid},
                                                                      {"block", &LaunchText::block},
                                                                      {"global", &LaunchText::global},
                                                                      {"local", &LaunchText::local},
                                                                      {"cluster", &LaunchText::cluster}});

Json launchJsonOf(const LaunchText& launch) {
    Json json = launch.unknownMembers.empty() ? Json::object() : parsedJson(launch.unknownMembers);
    for (const auto& [key, member] : launchTexts) {
        if (!(launch.*member).empty()) {
            json[key] = launch.*member;
        }
    }
    if (launch.sharedBytes) {
        json["shared_bytes"] = *launch.sharedBytes;
    }
    json["args"] = launch.arguments;
    if (!launch.guessed.empty()) {
        json["guessed"] = launch.guessed;
    }
    if (launch.captured) {
        json["captured"] = capturedJsonOf(*launch.captured);
    }
    return json;
}

LaunchText launchOf(const Member& json) {
    LaunchText launch{.arguments = json.textsOf("args"), .guessed = json.textsOf("guessed")};
    for (const auto& [key, member] : launchTexts) {
        launch.*member = json.textOr(key);
    }
    if (const std::optional<Member> bytes = json.find("shared_bytes")) {
        launch.sharedBytes = bytes->count();
    }
    if (const std::optional<Member> captured = json.find("captured")) {
        launch.captured = capturedLaunchOf(*captured, launch);
    }
    if (const Json unknown = json.unknownMembers(); !unknown.empty()) {
        launch.unknownMembers = dumped(unknown);
    }
    return launch;
}

TracePlace placeOf(const Member& json) {
    TracePlace place{static_cast<std::size_t>(json.countOr("launch", 0)), json.countOr("block", 0),
                     static_cast<std::size_t>(json.countOr("step", 0))};
    place.reach = traceReachNames.parse(json.textOr("reach", traceReachNames[place.reach]));
    place.labels = labelsNames.parse(json.textOr("labels", labelsNames[place.labels]));
    place.subject = subjectNames.parse(json.textOr("subject", subjectNames[place.subject]));
    if (const std::optional<Member> whole = json.find("whole")) {
        place.showsWhole = whole->flag();
    }
    const std::optional<Member> fitted = json.find("fitted");
    place.isFitted = fitted && fitted->flag();
    place.banksLine = static_cast<std::int32_t>(json.countOr("banks_line", 0));
    for (const std::string& shape : json.textsOf("shapes")) {
        const std::size_t equals = std::min(shape.find('='), shape.size());
        place.shapes[shape.substr(0, equals)] = shape.substr(std::min(equals + 1, shape.size()));
    }
    return place;
}

} // namespace

Json planJsonOf(const TracePlan& plan) {
    Json json{{"launches", Json::array()}, {"arch", toString(plan.architecture)}, {"max_steps", plan.maxSteps}};
    for (const LaunchText& launch : plan.launches) {
        json["launches"].push_back(launchJsonOf(launch));
    }
    if (!plan.blocks.empty()) {
        json["blocks"] = plan.blocks;
    }
    if (!plan.includeFolders.empty()) {
        json["include"] = plan.includeFolders;
    }
    for (const auto& [name, text] : plan.headers) {
        json["headers"].push_back({{"name", name}, {"text", text}});
        if (const auto unknown = plan.unknownOfHeaders.find(name); unknown != plan.unknownOfHeaders.end()) {
            json["headers"].back().update(parsedJson(unknown->second));
        }
    }
    if (plan.showsHeaderLines && (!plan.headers.empty() || !plan.includeFolders.empty())) {
        json["header_lines"] = true;
    }
    const TracePlace& place = plan.place;
    json["place"] = {{"launch", place.launch},
                     {"block", place.block},
                     {"step", place.step},
                     {"reach", traceReachNames[place.reach]},
                     {"labels", labelsNames[place.labels]},
                     {"subject", subjectNames[place.subject]},
                     {"whole", place.showsWhole}};
    if (place.isFitted) {
        json["place"]["fitted"] = true;
    }
    if (place.banksLine > 0) {
        json["place"]["banks_line"] = place.banksLine;
    }
    for (const auto& [array, shape] : place.shapes) {
        json["place"]["shapes"].push_back(fmt::format("{}={}", array, shape));
    }
    return json;
}

TracePlan planOf(const Member& json) {
    constexpr std::int64_t maxSteps = 1'000'000'000'000;
    TracePlan plan{.includeFolders = json.textsOf("include"),
                   .maxSteps =
                       std::max<std::int64_t>(1, json.countOr("max_steps", TracePlan::defaultMaxSteps, maxSteps)),
                   .architecture = json.architectureOr("arch", {}),
                   .blocks = json.textOr("blocks")};
    for (const Member& launch : json.itemsOf("launches")) {
        plan.launches.push_back(launchOf(launch));
    }
    for (const Member& header : json.itemsOf("headers")) {
        const std::string name = header["name"].text();
        plan.headers[name] = header["text"].text();
        if (const Json unknown = header.unknownMembers(); !unknown.empty()) {
            plan.unknownOfHeaders[name] = dumped(unknown);
        }
    }
    const std::optional<Member> headerLines = json.find("header_lines");
    plan.showsHeaderLines = headerLines ? headerLines->flag() : plan.headers.empty() && plan.includeFolders.empty();
    if (const std::optional<Member> place = json.find("place")) {
        plan.place = placeOf(*place);
    }
    return plan;
}

} // namespace warplens
