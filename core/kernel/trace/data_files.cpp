#include "core/kernel/trace/data_files.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens::trace {

std::vector<std::string_view> dataFilesIn(std::string_view argument) {
    constexpr std::string_view suffix = ".npy";
    std::vector<std::string_view> names;
    for (std::size_t dot = argument.find(suffix); dot != std::string_view::npos; dot = argument.find(suffix, dot + 1)) {
        const std::size_t start = argument.find_last_of("=:>{,", dot) + 1;
        const std::string_view rest = trimmed(argument.substr(dot + suffix.size()));
        if (rest.empty() || rest.starts_with("->") || rest.find_first_of(",}~") == 0) {
            names.push_back(trimmed(argument.substr(start, dot + suffix.size() - start)));
        }
    }
    return names;
}

DataFiles readDataFiles(std::span<const std::string> arguments, const FileAccess& access, const ReadData& read) {
    DataFiles files;
    for (const std::string& argument : arguments) {
        for (const std::string_view name : dataFilesIn(argument)) {
            const std::optional<std::string> path = access.pathOf(std::string(name));
            if (!path && access.isConfined) {
                throw InputError(Diagnostic{fmt::format("'{}' was not read", shortened(name, 80)),
                                            "this document is not trusted, so it reads no files; allow it",
                                            {},
                                            {{Setting::Kind::Trust}}});
            }
            if (!path || !read) {
                throw InputError(
                    fmt::format("'{}' cannot be found, since the source is in no folder", shortened(name, 80)),
                    "give its whole path");
            }
            const std::string bytes = read(*path);
            try {
                files[std::string(name)] = std::make_shared<const NpyArray>(parseNpy(bytes));
            } catch (const InputError& error) {
                throw InputError(error.diagnostic().within(fmt::format("cannot read '{}': ", shortened(name, 80))));
            }
        }
    }
    return files;
}

} // namespace warplens::trace
