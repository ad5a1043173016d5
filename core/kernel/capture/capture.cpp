#include "core/kernel/capture/capture.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/source_file.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace warplens::trace {

std::optional<std::size_t> Capture::launchOfInterest() const {
    std::optional<std::size_t> chosen;
    for (std::size_t i = 0; i < launches.size(); ++i) {
        chosen = launches[i].launch ? i : chosen;
        if (!launches[i].report.trace.findings.empty()) {
            break;
        }
    }
    return chosen;
}

bool needsOptimizing(const CaptureRequest& request, const ReadText& readText) {
    constexpr std::size_t maxFiles = 512;
    std::vector<std::filesystem::path> files(request.files.begin(), request.files.end());
    for (std::size_t next = 0; next < std::min(files.size(), maxFiles); ++next) {
        for (const Include& include : frontend::includesOf(readText(files[next]))) {
            if (isAmong(include.name.substr(0, include.name.find('/')), "cute cutlass cub thrust kittens.cuh")) {
                return true;
            }
            std::vector<std::filesystem::path> folders{files[next].parent_path()};
            folders.insert(folders.end(), request.includeFolders.begin(), request.includeFolders.end());
            const auto folder =
                std::ranges::find_if(folders, [&](const auto& one) { return is_regular_file(one / include.name); });
            if (folder != folders.end() &&
                std::ranges::count(files, (*folder / include.name).lexically_normal()) == 0) {
                files.push_back((*folder / include.name).lexically_normal());
            }
        }
    }
    return false;
}

std::vector<std::string> compilerArgumentsFor(const CaptureRequest& request, const std::string& file, bool optimizes,
                                              const std::string& object) {
    std::vector<std::string> arguments{file};
    for (const std::string& definition : request.definitions) {
        arguments.push_back("-D" + definition);
    }
    for (const std::string& folder : request.includeFolders) {
        arguments.push_back("-I" + folder);
    }
    for (const std::string& argument : arguments) {
        if (argument.find_first_of("$`\"\\\n") != std::string::npos) {
            throw InputError(
                fmt::format("'{}' cannot be given to nvcc, which would hand it to a shell", shortened(argument, 80)),
                "leave out $, backticks, double quotes and backslashes");
        }
    }
    // The PTX then stands in the program as text, and ptxas need not run.
    arguments.insert(arguments.end(), {"-c", "-o", object, "-std=c++20", "-arch=compute_90a", "-code=compute_90a",
                                       "-Xfatbin=-compress=false", "--expt-relaxed-constexpr", "--extended-lambda",
                                       "-w", "-O1", optimizes ? "-lineinfo" : "-G"});
    return arguments;
}

std::string refusalsFor(std::string_view linkerErrors) {
    constexpr std::string_view lead = "undefined reference to ";
    std::set<std::string_view> names;
    for (std::size_t at = linkerErrors.find(lead); at != std::string_view::npos; at = linkerErrors.find(lead, at + 1)) {
        const std::string_view rest = linkerErrors.substr(std::min(at + lead.size() + 1, linkerErrors.size()));
        const std::string_view name = rest.substr(0, rest.find('\''));
        if (std::ranges::all_of(name, isNameCharacter) && (name.starts_with("cu") || name.starts_with("__cuda") ||
                                                           name.starts_with("nv") || name.starts_with("nccl"))) {
            names.insert(name);
        }
    }
    std::string source = names.empty() ? "" : "void warplensRefuse(const char*);\n";
    for (const std::string_view name : names) {
        source += fmt::format("void {0}(void) {{ warplensRefuse(\"{0}\"); }}\n", name);
    }
    return source;
}

} // namespace warplens::trace
