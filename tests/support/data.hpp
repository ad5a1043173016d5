#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

/// The path of a file in the checkout. WARPLENS_SOURCE_DIR in the environment overrides where that is.
[[nodiscard]] std::string sourcePath(const std::string& relative);

/// The contents of a file in tests/data, which may be gzipped.
[[nodiscard]] std::string textOfData(const std::string& dataFile);

/// A line of a `.jsonl` file. Nested members are named like `bits/a` and `shape/0`, and numbers become text.
using Row = std::map<std::string, std::string>;

[[nodiscard]] std::vector<Row> rowsOf(const std::string& dataFile);
[[nodiscard]] Row flattened(const std::string& json);

/// A row of `mma-meetings.jsonl.gz`.
struct MeasuredForm {
    std::string name;
    std::string ptx;
    std::int32_t valuesOfA = 0;
    std::int32_t valuesOfB = 0;
    std::int32_t valuesOfD = 0;
    std::vector<std::int32_t> a;
    std::vector<std::int32_t> b;
    std::vector<std::int32_t> d;
};

[[nodiscard]] std::vector<MeasuredForm> measuredForms();
/// The form of the instruction that a kernel's PTX has, if that was measured.
[[nodiscard]] std::optional<MeasuredForm> measuredFormOf(std::string_view kernel);

} // namespace warplens
