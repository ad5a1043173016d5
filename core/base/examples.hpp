#pragma once

#include <string>
#include <vector>

namespace warplens {

struct Example {
    std::string title;
    std::string source;
    std::string view; ///< "banks" for a file called `NAME.banks.txt`, and by default "figure".
};

/// The files of `resources/examples/`, whose first line is a comment with the title. The window opens on the first.
[[nodiscard]] std::vector<Example> builtInExamples();

} // namespace warplens
