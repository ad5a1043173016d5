#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace warplens {

struct ToolCall {
    std::string program;
    std::vector<std::string> arguments;
    std::string input;
    std::map<std::string, std::string> files; ///< With any, it runs in a temporary folder, and under a Janitor.
    std::string result;                       ///< A file that it writes there.
    std::chrono::seconds maxWait{180};
};

struct ToolOutput {
    bool succeeded = false;
    std::string out;
    std::string err; ///< Never empty after a failure.
    std::string result;
};

/// Waits for a compiler or the like. Throws Cancelled, or ToolError after the longest wait, having ended all that it
/// started.
[[nodiscard]] ToolOutput runTool(const ToolCall& call);

} // namespace warplens
