#include "tests/support/data.hpp"

#include <nlohmann/json.hpp>

#include <libdeflate.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace warplens {
std::string textOfData(const std::string& dataFile) {
    const std::string path = sourcePath("tests/data/" + dataFile);
    const std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw std::runtime_error("cannot open " + path);
    }
    std::ostringstream stream;
    stream << file.rdbuf();
    std::string bytes = std::move(stream).str();
    if (!path.ends_with(".gz")) {
        return bytes;
    }
    std::uint32_t size = 0; // A gzip file ends with the size of its contents.
    std::memcpy(&size, &bytes.at(bytes.size() - sizeof size), sizeof size);
    std::string text(size, '\0');
    libdeflate_decompressor* const decompressor = libdeflate_alloc_decompressor();
    const libdeflate_result result =
        libdeflate_gzip_decompress(decompressor, bytes.data(), bytes.size(), text.data(), size, nullptr);
    libdeflate_free_decompressor(decompressor);
    if (result != LIBDEFLATE_SUCCESS) {
        throw std::runtime_error("cannot unpack " + path);
    }
    return text;
}

namespace {

std::vector<std::string> linesOf(const std::string& dataFile) {
    std::istringstream text(textOfData(dataFile));
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) {
        lines.push_back(line);
    }
    return lines;
}

constexpr const char* meetingsFile = "mma-meetings.jsonl.gz";

MeasuredForm measuredFormIn(const std::string& line) {
    const nlohmann::json json = nlohmann::json::parse(line);
    const nlohmann::json& values = json.at("values_per_lane");
    return {json.at("name"), json.at("ptx"), values.at("a"), values.at("b"),
            values.at("d"),  json.at("a"),   json.at("b"),   json.at("d")};
}

} // namespace

std::string sourcePath(const std::string& relative) {
    const char* const overridden = std::getenv("WARPLENS_SOURCE_DIR");
    return std::string(overridden != nullptr ? overridden : WARPLENS_SOURCE_DIR) + "/" + relative;
}

Row flattened(const std::string& json) {
    Row row;
    const nlohmann::json flat = nlohmann::json::parse(json).flatten();
    for (const auto& [pointer, value] : flat.items()) {
        if (!value.is_null()) {
            row[pointer.substr(1)] = value.is_string() ? value.get<std::string>() : value.dump();
        }
    }
    return row;
}

std::vector<Row> rowsOf(const std::string& dataFile) {
    std::vector<Row> rows;
    for (const std::string& line : linesOf(dataFile)) {
        rows.push_back(flattened(line));
    }
    return rows;
}

std::vector<MeasuredForm> measuredForms() {
    std::vector<MeasuredForm> forms;
    for (const std::string& line : linesOf(meetingsFile)) {
        forms.push_back(measuredFormIn(line));
    }
    return forms;
}

std::optional<MeasuredForm> measuredFormOf(std::string_view kernel) {
    // Parsing every row would take most of a short test's time.
    constexpr std::string_view key = R"("ptx":")";
    static const std::vector<std::string> lines = linesOf(meetingsFile);
    for (const std::string& line : lines) {
        const std::size_t start = line.find(key) + key.size();
        if (kernel.find(line.substr(start, line.find('"', start) - start) + ' ') != std::string_view::npos) {
            return measuredFormIn(line);
        }
    }
    return std::nullopt;
}

} // namespace warplens
