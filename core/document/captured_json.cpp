#include "core/document/captured_json.hpp"

#include "core/kernel/trace/buffers.hpp"
#include "core/kernel/trace/captured_launch.hpp"

#include <fmt/ranges.h>

#include <charconv>

namespace warplens {
namespace {

std::string hexOfBytes(std::span<const std::uint8_t> bytes) {
    return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::vector<std::uint8_t> bytesOfHex(std::string_view hex) {
    std::vector<std::uint8_t> bytes(hex.size() / 2);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const char* const digits = &hex[2 * i];
        if (std::from_chars(digits, digits + 2, bytes[i], 16).ptr != digits + 2) {
            throw InputError("the bytes of the document's captured launch are damaged");
        }
    }
    return bytes;
}

} // namespace

Json capturedJsonOf(const trace::CapturedLaunch& launch) {
    constexpr std::int64_t maxBytes = std::int64_t{20} << 20;
    const trace::CapturedCode& code = *launch.code;
    Json json{
        {"symbol", launch.symbol}, {"optimized", code.isOptimized}, {"source", code.mainSource}, {"ptx", code.ptx}};
    for (const ptx::SourceLines::File& file : code.lines.files()) {
        json["files"].push_back({{"name", file.name}, {"text", file.text}});
    }
    json["parameters"] = Json::array();
    for (const std::vector<std::uint8_t>& bytes : launch.parameters) {
        json["parameters"].push_back(hexOfBytes(bytes));
    }
    std::int64_t room = maxBytes - std::ssize(code.ptx) / 2;
    for (const auto& [contents, symbol] : launch.memory) {
        if (room -= contents.size(); room < 0) {
            throw InputError(
                fmt::format("the captured launch has more than the {} MiB of memory that a document can hold",
                            maxBytes >> 20),
                "capture a smaller problem");
        }
        json["memory"].push_back({{"symbol", symbol}, {"bytes", hexOfBytes(contents.bytes())}});
    }
    return json;
}

std::shared_ptr<const trace::CapturedLaunch> capturedLaunchOf(const Member& json, const LaunchText& text) {
    std::vector<ptx::SourceLines::File> files;
    for (const Member& file : json.itemsOf("files")) {
        const std::string own = file.textOr("text");
        files.push_back({file["name"].text(), own, std::ranges::count(own, '\n') + 1});
    }
    files.resize(std::max<std::size_t>(1, files.size()));
    trace::CapturedLaunch launch{
        std::make_shared<const trace::CapturedCode>(trace::CapturedCode{
            json["ptx"].text(), ptx::SourceLines(std::move(files)), json["source"].text(), json["optimized"].flag()}),
        json["symbol"].text(), trace::parseDim3(text.grid), trace::parseDim3(text.block)};
    if (!text.cluster.empty()) {
        launch.cluster = trace::parseDim3(text.cluster);
    }
    launch.sharedBytes = text.sharedBytes.value_or(0);
    std::ranges::transform(json.textsOf("parameters"), std::back_inserter(launch.parameters), bytesOfHex);
    for (const Member& allocation : json.itemsOf("memory")) {
        launch.memory.push_back({trace::Contents(bytesOfHex(allocation["bytes"].text())), allocation.textOr("symbol")});
    }
    return std::make_shared<const trace::CapturedLaunch>(std::move(launch));
}

} // namespace warplens
