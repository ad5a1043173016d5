#include "core/kernel/tracer/captured_code.hpp"

#include "core/base/words.hpp"
#include "core/kernel/tracer/given_ptx.hpp"

#include <fmt/ranges.h>

#include <filesystem>

namespace warplens::trace {

CapturedCode capturedCodeOf(std::string_view ptx, const std::string& mainPath, const ReadText& readText) {
    constexpr std::size_t maxFiles = 128;
    const std::filesystem::path main = normalPath(mainPath);
    // No name of another file ends like this one.
    std::vector<ptx::SourceLines::File> files{{"./" + main.filename().string() + "/."}};
    CapturedCode code;
    std::size_t copied = 0;
    for (const auto& [number, path, quoted] : ptx::fileDirectivesIn(ptx)) {
        const std::filesystem::path normal = normalPath(path);
        std::string name = fmt::format("library {}", number);
        if (normal == main) {
            name = files.front().name;
        } else if (!isPathOfLibrary(normal) && files.size() <= maxFiles && std::filesystem::is_regular_file(normal)) {
            const std::string text = readText(normal);
            // A header without kernels has wrappers of instructions, whose callers tell more than they do.
            if (holds(text, "__global__")) {
                name = isBelow(normal.string(), main.parent_path().string())
                           ? normal.lexically_relative(main.parent_path())
                           : normal.parent_path().filename() / normal.filename();
                files.push_back({name, text, std::ranges::count(text, '\n') + 1});
            }
        }
        const std::size_t start = quoted.data() - ptx.data();
        code.ptx.append(ptx.substr(copied, start - copied)).append(ptx::quotedPath(name));
        copied = start + quoted.size();
    }
    code.ptx += ptx.substr(copied);
    code.lines = ptx::SourceLines(std::move(files));
    return code;
}

ptx::Module moduleOf(const CapturedCode& code) {
    ptx::Module module = ptx::parseModule(code.ptx, code.lines);
    treatReturnsAsExits(module);
    return module;
}

TracePlan planWith(const std::shared_ptr<const CapturedLaunch>& launch, const std::string& kernel) {
    const auto textOf = [](const Dim3& size) {
        return fmt::format("{}", fmt::join(std::span(size.sides).first(size.rank()), ","));
    };
    return {.launches = {{.kernel = kernel,
                          .grid = textOf(launch->grid),
                          .block = textOf(launch->block),
                          .sharedBytes = launch->sharedBytes,
                          .cluster = launch->cluster ? textOf(*launch->cluster) : "",
                          .captured = launch}}};
}

void traceCaptured(Sequence& sequence, const Catalogue& catalogue, RunOptions options) {
    const LaunchText& text = sequence.plan.launches.front();
    const CapturedCode& code = *text.captured->code;
    if (sequence.source != code.mainSource || sequence.plan.launches.size() > 1) {
        throw InputError("a captured launch cannot be changed",
                         "undo the edit, or change the program and capture it again");
    }
    Report& report =
        sequence.launches.emplace_back(Report{.kernel = text.kernel,
                                              .module = moduleOf(code),
                                              .code = code.isOptimized ? CodeForm::Optimized : CodeForm::Unoptimized,
                                              .isCaptured = true});
    report.setup =
        setUp(report.module, debugInfoOf(report.module), *text.captured, parseBlockChoice(sequence.plan.blocks));
    report.setup.launch.maxSteps = sequence.plan.maxSteps;
    options.countsCosts = code.isOptimized;
    report.trace = run(report.module, report.setup, catalogue, options);
    if (!code.isOptimized) {
        report.trace.note("No costs are shown, because only the unoptimized code was captured.");
    } else if (report.trace.isComplete) {
        report.costs = report.trace.costs;
    }
    std::ranges::copy_if(report.trace.arrays, std::back_inserter(sequence.memory),
                         [](const Array& array) { return array.space != Space::Shared && !array.isInternal; });
}

} // namespace warplens::trace
