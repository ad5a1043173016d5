#include "app/platform/process/code_tools.hpp"

#include "app/platform/files/files.hpp"
#include "app/platform/process/kernel_compiler.hpp"
#include "app/platform/process/run_tool.hpp"
#include "app/platform/process/toolkit.hpp"
#include "core/base/text.hpp"
#include "core/base/tool_error.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// The tool reads the file "in". Its answer is the file "out", if `arguments` name that, and else what it prints.
std::string transformed(const std::string& name, std::string_view package, std::vector<std::string> arguments,
                        const std::string& input) {
    const std::optional<std::string> program = findToolkitProgram(name);
    if (!program) {
        throw ToolError(
            fmt::format("{} was not found; it comes with the CUDA Toolkit, or as conda-forge's {}", name, package));
    }
    const bool writesFile = arguments.back() == "out";
    arguments.emplace_back("in");
    ToolOutput output = runTool(
        {.program = *program, .arguments = arguments, .files = {{"in", input}}, .result = writesFile ? "out" : ""});
    if (!output.succeeded) {
        throw ToolError(fmt::format("{} failed: {}", name, shortened(output.err, 300)));
    }
    return std::move(writesFile ? output.result : output.out);
}

} // namespace

CodeTools installedCodeTools() {
    return {compileKernel,
            [](const std::string& ptx, const std::string& architecture) {
                return transformed("ptxas", "cuda-nvcc-tools", {"-arch=" + architecture, "-lineinfo", "-o", "out"},
                                   ptx);
            },
            [](const std::string& cubin) { return transformed("nvdisasm", "cuda-nvdisasm", {"-c", "-gi"}, cubin); },
            readText};
}

} // namespace warplens
