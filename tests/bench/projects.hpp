#pragma once

#include <map>
#include <string>

namespace warplens {

/// The files of a made-up project. The source has `tileRows = 64 * 1`, the rows of its last statement's figure.
struct BenchProject {
    std::string sourceName;
    std::map<std::string, std::string> files; ///< By their paths, the source included.
};

// Each is as large as an attention kernel for Hopper or Blackwell with all that it includes or imports.
[[nodiscard]] BenchProject cppProject();
[[nodiscard]] BenchProject pythonProject();

/// A Triton module of about so many lines. It repeats the example's function, in nine different sizes.
[[nodiscard]] std::string tritonModule(int lines);

} // namespace warplens
