#include "gpu/protocol/wire.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace warplens {
namespace {

using Json = nlohmann::json;

constexpr std::string_view signature = "warplens-probe protocol ";
constexpr std::size_t maxLineLength = std::size_t{16} << 20;
constexpr std::size_t maxBannerLength = std::size_t{64} << 10;
constexpr std::size_t maxBufferSize = std::size_t{1} << 30;
constexpr auto statusNames = std::to_array<std::string_view>({"done", "unsupported", "failed"});

[[noreturn]] void throwCutOff() {
    throw GpuError("the worker's output ends in the middle of a message");
}

std::string lineOf(const Json& json) {
    // A driver's log need not be valid UTF-8.
    return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json placeJson(const BufferPlace& place) {
    return {place.buffer, place.offset};
}

BufferPlace placeIn(const Json& json) {
    return {json.at(0).get<std::size_t>(), json.at(1).get<std::size_t>()};
}

template <class Decode>
auto decoded(const std::string& line, const Decode& decode) {
    try {
        return decode(Json::parse(line));
    } catch (const Json::exception&) {
        throw GpuError("the worker's protocol was broken by the line: " + line.substr(0, 80));
    }
}

} // namespace

void Wire::announce() {
    m_channel.write(std::string(signature) + std::to_string(protocolVersion) + '\n');
}

void Wire::send(const Greeting& greeting) {
    Json devices = Json::array();
    for (const Device& device : greeting.devices) {
        devices.push_back({{"name", device.name}, {"sm", device.sm}, {"shared", device.sharedBytes}});
    }
    m_channel.write(lineOf({{"cuda", greeting.cudaVersion}, {"devices", devices}, {"problem", greeting.problem}}));
}

void Wire::send(const Job& job) {
    Json json{{"ptx", job.ptx}, {"device", job.device}, {"buffers", Json::array()}, {"launches", Json::array()}};
    for (const Buffer& buffer : job.buffers) {
        json["buffers"].push_back(
            {{"bytes", buffer.sizeBytes}, {"sent", !buffer.contents.empty()}, {"returned", buffer.isReturned}});
        if (!buffer.variable.empty()) {
            json["buffers"].back()["variable"] = buffer.variable;
        }
    }
    for (const Launch& launch : job.launches) {
        json["launches"].push_back({{"kernel", launch.kernel},
                                    {"grid", launch.grid},
                                    {"block", launch.block},
                                    {launch.passesContents ? "values" : "arguments", launch.arguments},
                                    {"shared", launch.sharedBytes}});
    }
    for (const MapEncoding& map : job.maps) {
        json["maps"].push_back({{"place", placeJson(map.place)},
                                {"tensor", placeJson(map.tensor)},
                                {"type", map.type},
                                {"nan", map.fillsWithNan},
                                {"dims", map.dims},
                                {"strides", map.strideBytes},
                                {"box", map.box},
                                {"steps", map.elementStrides},
                                {"swizzle", map.swizzleBytes}});
    }
    for (const auto& [place, target] : job.relocations) {
        json["addresses"].push_back({{"place", placeJson(place)}, {"target", placeJson(target)}});
    }
    m_channel.write(lineOf(json));
    for (const Buffer& buffer : job.buffers) {
        m_channel.write(buffer.contents);
    }
}

void Wire::send(const JobResult& result) {
    std::vector<std::size_t> sizes(result.buffers.size());
    std::ranges::transform(result.buffers, sizes.begin(), &Bytes::size);
    m_channel.write(lineOf({{"status", statusNames[static_cast<std::size_t>(result.status)]},
                            {"message", result.message},
                            {"buffers", sizes},
                            {"ms", result.times}}));
    for (const Bytes& buffer : result.buffers) {
        m_channel.write(buffer);
    }
}

Greeting Wire::receiveGreeting() {
    m_channel.expectAnswer();
    std::string line;
    for (std::size_t skipped = 0; line.find(signature) == std::string::npos; skipped += line.size() + 1) {
        const std::optional<std::string> next = skipped < maxBannerLength ? readLine() : std::nullopt;
        if (!next) {
            throw GpuError("the worker command did not introduce itself as warplens-probe");
        }
        line = *next;
    }
    const std::string version = line.substr(line.find(signature) + signature.size());
    if (version.ends_with('\r')) {
        throw GpuError("the worker has a terminal, which would garble its output; leave out ssh's -t or srun's --pty");
    }
    if (version != std::to_string(protocolVersion)) {
        throw GpuError("the worker speaks protocol " + version.substr(0, 20) + " but this program speaks " +
                       std::to_string(protocolVersion) + "; use the warplens-probe that was built with it");
    }
    return decoded(requireLine(), [](const Json& json) {
        Greeting greeting{json.at("cuda").get<std::string>(), {}, json.at("problem").get<std::string>()};
        for (const Json& device : json.at("devices")) {
            greeting.devices.push_back({device.at("name").get<std::string>(), device.at("sm").get<int>(),
                                        device.value("shared", std::int64_t{0})});
        }
        return greeting;
    });
}

std::optional<Job> Wire::receiveJob() {
    const std::optional<std::string> line = readLine();
    if (!line) {
        return std::nullopt;
    }
    return decoded(*line, [&](const Json& json) {
        Job job{.ptx = json.at("ptx").get<std::string>(), .device = json.at("device").get<int>()};
        for (const Json& buffer : json.at("buffers")) {
            const auto bytes = buffer.at("bytes").get<std::size_t>();
            job.buffers.push_back({bytes, readBytes(buffer.at("sent").get<bool>() ? bytes : 0),
                                   buffer.at("returned").get<bool>(), buffer.value("variable", "")});
        }
        for (const Json& entry : json.at("launches")) {
            Launch& launch = job.launches.emplace_back();
            entry.at("kernel").get_to(launch.kernel);
            entry.at("grid").get_to(launch.grid);
            entry.at("block").get_to(launch.block);
            launch.passesContents = entry.contains("values");
            entry.at(launch.passesContents ? "values" : "arguments").get_to(launch.arguments);
            entry.at("shared").get_to(launch.sharedBytes);
        }
        for (const Json& entry : json.value("maps", Json::array())) {
            MapEncoding& map = job.maps.emplace_back();
            map.place = placeIn(entry.at("place"));
            map.tensor = placeIn(entry.at("tensor"));
            entry.at("type").get_to(map.type);
            entry.at("nan").get_to(map.fillsWithNan);
            entry.at("dims").get_to(map.dims);
            entry.at("strides").get_to(map.strideBytes);
            entry.at("box").get_to(map.box);
            entry.at("steps").get_to(map.elementStrides);
            entry.at("swizzle").get_to(map.swizzleBytes);
        }
        for (const Json& entry : json.value("addresses", Json::array())) {
            job.relocations.push_back({placeIn(entry.at("place")), placeIn(entry.at("target"))});
        }
        return job;
    });
}

JobResult Wire::receiveResult() {
    m_channel.expectAnswer();
    return decoded(requireLine(), [&](const Json& json) {
        // An unknown status counts as the last one, a failure.
        const auto status =
            std::find(statusNames.begin(), statusNames.end() - 1, json.at("status").get<std::string>()) -
            statusNames.begin();
        JobResult result{static_cast<JobResult::Status>(status), json.at("message").get<std::string>()};
        result.times = json.value("ms", HostMilliseconds());
        for (const Json& bytes : json.at("buffers")) {
            result.buffers.push_back(readBytes(bytes.get<std::size_t>()));
        }
        return result;
    });
}

std::optional<std::string> Wire::readLine() {
    std::size_t end = m_unread.find('\n');
    while (end == std::string::npos) {
        if (m_unread.size() > maxLineLength) {
            throw GpuError("the worker's protocol was broken by a line without an end");
        }
        std::array<char, 4096> chunk{};
        const std::size_t count = m_channel.read(chunk);
        if (count == 0) {
            return std::nullopt;
        }
        m_unread.append(chunk.data(), count);
        end = m_unread.find('\n', m_unread.size() - count);
    }
    std::string line = m_unread.substr(0, end);
    m_unread.erase(0, end + 1);
    return line;
}

std::string Wire::requireLine() {
    if (std::optional<std::string> line = readLine()) {
        return std::move(*line);
    }
    throwCutOff();
}

Bytes Wire::readBytes(std::size_t count) {
    if (count > maxBufferSize) {
        throw GpuError("the worker's protocol was broken by a buffer of more than 1 GiB");
    }
    // Memory is touched only as the bytes arrive, since they may never do so.
    Bytes bytes;
    bytes.reserve(count);
    bytes.resize(std::min(count, m_unread.size()));
    std::size_t filled = m_unread.copy(bytes.data(), bytes.size());
    m_unread.erase(0, filled);
    while (filled < count) {
        bytes.resize(std::min(count, filled + (std::size_t{1} << 20)));
        const std::size_t more = m_channel.read(std::span(bytes).subspan(filled));
        if (more == 0) {
            throwCutOff();
        }
        filled += more;
    }
    return bytes;
}

} // namespace warplens
