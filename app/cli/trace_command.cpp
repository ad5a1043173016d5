#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/files/files.hpp"
#include "app/process/kernel_compiler.hpp"
#include "core/base/text.hpp"
#include "core/trace/interpreter.hpp"
#include "core/trace/report.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <iostream>

namespace warplens {
namespace {

namespace fs = std::filesystem;

compiler::Source sourceOf(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const std::string path = arguments.input.value_or("");
    std::vector<fs::path> folders{namesFile(path) ? fs::path(path).parent_path() : fs::path()};
    folders.insert(folders.end(), arguments.includeFolders.begin(), arguments.includeFolders.end());
    const auto readHeader = [folders](const std::string& name, const std::string& from) -> std::optional<std::string> {
        for (const fs::path& folder : folders) {
            for (const fs::path& file : {folder / fs::path(from).parent_path() / name, folder / name}) {
                if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
                    return decodeText(readBytes(fs::absolute(file)));
                }
            }
        }
        return std::nullopt;
    };
    return {invocation.recipe().source, arguments.kernel, invocation.recipe().options.definitions,
            arguments.includeFolders, readHeader};
}

/// On a terminal, once a second has passed.
std::function<void(std::int64_t)> progressOver(std::int64_t blocks) {
    using Clock = std::chrono::steady_clock;
    return [blocks, next = Clock::now() + std::chrono::seconds(1),
            isTerminal = isatty(STDERR_FILENO) != 0](std::int64_t done) mutable {
        if (isTerminal && (done == blocks || Clock::now() > next)) {
            next = Clock::now() + std::chrono::milliseconds(200);
            std::cerr << (done < blocks ? fmt::format("{} of {} blocks\r", done, blocks) : "\033[K");
        }
    };
}

} // namespace

ExitCode runTrace(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const trace::Launch launch{trace::parseDim3(arguments.grid), trace::parseDim3(arguments.block),
                               arguments.sharedBytes, arguments.kernelArguments,
                               arguments.maxSteps.value_or(trace::defaultMaxSteps)};
    const compiler::Source source = sourceOf(invocation);
    const compiler::Request request = requestFor(source);
    KernelCompiler asWritten(request, KernelCompiler::Mode::Debug);
    KernelCompiler optimizer(request, KernelCompiler::Mode::Optimized);

    const compiler::Compiled compiled = asWritten.finish(source.text);
    const ptx::DebugInfo info = debugInfoOf(compiled.module);
    trace::Report report{compiled.kernel, run(compiled.module, setUp(compiled.module, compiled.symbol, info, launch),
                                              invocation.catalogue, {.progress = progressOver(launch.grid.count())})};
    try {
        if (report.trace.isComplete) {
            const compiler::Compiled optimized = optimizer.finish(source.text);
            addOptimized(report, run(optimized.module, setUp(optimized.module, optimized.symbol, info, launch),
                                     invocation.catalogue, {.checksRaces = false}));
        }
    } catch (const InputError& error) {
        report.trace.note(fmt::format("There are no costs, since in the optimized code {}.", error.what()));
    }
    (arguments.json ? trace::writeJson : trace::writeText)(std::cout, report, arguments.listsAccesses);
    return report.trace.findings.empty() ? ExitCode::Done : ExitCode::CheckFailed;
}

} // namespace warplens
