#include "core/kernel/compiler/nvcc.hpp"

#include "core/base/words.hpp"
#include "core/kernel/compiler/errors.hpp"
#include "core/kernel/compiler/prelude.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::compiler {
namespace {

/// A folder of the request, together with the folder in which nvcc finds the copies of its files.
struct Mirror {
    std::string original;
    std::string top;

    /// The depth leaves room for a header such as "../../common.h".
    [[nodiscard]] std::string folder() const { return top + "/a/b/c/d/e/f"; }
};

std::vector<std::string> absoluteIncludeFoldersOf(const Request& request) {
    std::vector<std::string> folders;
    for (const std::string& option : request.options) {
        if (option.starts_with("-I/")) {
            folders.push_back(option.substr(2));
        }
    }
    return folders;
}

/// The source's folder with a dot appended. The dot tells files that were found through it from those of a toolkit that
/// happens to lie below it.
std::string besideFolderOf(const Request& request) {
    return request.access.folder + "/.";
}

/// True if an argument is safe to give to nvcc, which hands its arguments to a shell.
bool isPlain(const std::string& argument) {
    return argument.find_first_of("$`\"'\\;&|<>(),\n") == std::string::npos;
}

/// Adds a copy of a file to the call. Returns false if the copy would lie outside the mirror.
bool addCopy(NvccCall& call, const Mirror& mirror, const SourceFile& file) {
    const std::string path = normalPath(mirror.folder() + '/' + file.name.substr(mirror.original.size()));
    call.names[path] = file.name;
    call.files[path] = file.isStub ? "" : file.text;
    if (file.name == preludeName) {
        call.files[path] =
            "#include <cassert>\n#include <cfloat>\n#include <climits>\n#include <cstdint>\n#include <cstdio>\n" +
            file.text.substr(0, file.text.find(preludeText()));
    }
    return isBelow(path, mirror.top);
}

std::vector<std::string> prerequisitesOf(std::string_view rule) {
    std::vector<std::string> paths(1);
    for (std::size_t at = rule.find(':') + 1; at < rule.size(); ++at) {
        if (rule.substr(at).starts_with("\\ ")) {
            paths.back() += rule[++at];
        } else if (holds(" \\\n", rule.substr(at, 1))) {
            paths.emplace_back();
        } else {
            paths.back() += rule[at];
        }
    }
    std::erase(paths, "");
    return paths;
}

} // namespace

std::optional<NvccCall> nvccCallFor(const Request& request) {
    if (request.access.isConfined) {
        return std::nullopt;
    }
    const Mirror own{"", "own"};
    const std::string main = fmt::format("{}/{}", own.folder(), mainName);
    std::vector<Mirror> mirrors{{std::string(stubFolder), "stubs"}};
    NvccCall call{.arguments = {"-ptx", "-o", std::string(NvccCall::result), "-MD", "-MF", "/dev/stdout", "-std=c++20",
                                "--expt-relaxed-constexpr", "--extended-lambda", "-Xcompiler",
                                "-idirafter" + mirrors.front().folder(), "-include",
                                fmt::format("{}/{}", own.folder(), preludeName), main}};
    for (const std::string& option : request.options) {
        if (option.starts_with("-I/")) {
            mirrors.push_back({option.substr(2), fmt::format("folder{}", mirrors.size())});
            call.arguments.insert(call.arguments.end(), {"-I" + mirrors.back().folder(), option});
        } else if (option.starts_with("-I")) {
            call.arguments.push_back(fmt::format("-I{}/{}", own.folder(), option.substr(2)));
        } else if (option.starts_with("-D") || option.starts_with("-arch") || option == "-G" || option == "-lineinfo") {
            call.arguments.push_back(option);
        }
    }
    call.arguments.push_back("-I" + own.folder());
    if (const std::string& folder = request.access.folder; !folder.empty() && isPlain(folder)) {
        call.arguments.push_back("-I" + besideFolderOf(request));
    }
    for (const SourceFile& file : request.files) {
        const auto mirror =
            std::ranges::find_if(mirrors, [&](const Mirror& one) { return isBelow(file.name, one.original); });
        // One that is included by its absolute path is read where it lies.
        if (mirror != mirrors.end() ? !addCopy(call, *mirror, file)
                                    : !file.name.starts_with('/') && !addCopy(call, own, file)) {
            return std::nullopt;
        }
    }
    call.files[main] += "\nvoid* warplens_kernel = (void*)" + request.kernel + ";\n";
    return std::ranges::all_of(call.arguments, isPlain) ? std::optional(call) : std::nullopt;
}

std::vector<Lookup> lookupsIn(std::string_view rule, const NvccCall& call, const Request& request) {
    const std::vector<std::string> folders = absoluteIncludeFoldersOf(request);
    const std::string beside = besideFolderOf(request);
    std::vector<Lookup> lookups;
    for (const std::string& path : prerequisitesOf(rule)) {
        if (const auto copy = call.names.find(normalPath(path)); copy != call.names.end()) {
            lookups.push_back({copy->second, Lookup::Outcome::Read});
        } else if (path.starts_with('/')) {
            const bool isBeside = isBelow(path, beside);
            const bool isOwn =
                isBeside || std::ranges::count(request.files, path, &SourceFile::name) > 0 ||
                std::ranges::any_of(folders, [&](const std::string& folder) { return isBelow(path, folder); });
            lookups.push_back({isBeside ? path.substr(beside.size() + 1) : path, Lookup::Outcome::Read, path,
                               digestOfFile(path), !isOwn});
        }
    }
    return lookups;
}

std::string nameOfCopy(const std::string& path, const NvccCall& call) {
    const std::string normal = '/' + normalPath(path);
    const auto copy =
        std::ranges::find_if(call.names, [&](const auto& named) { return normal.ends_with('/' + named.first); });
    return copy != call.names.end() ? copy->second : "";
}

bool mayNeedNvcc(const Request& request, const Answer& failure) {
    const std::string_view error = firstErrorIn(failure.log);
    const auto says = [&](std::string_view words) { return holds(failure.log, words); };
    const bool lacksName = says("is undefined") || says("has no member") || says("must be a class or namespace") ||
                           says("is not a template");
    const bool isInLibrary =
        !error.starts_with(mainName) && !error.starts_with("__nv_name_map") && !error.starts_with("ptxas");
    return isInLibrary || (lacksName && std::ranges::any_of(request.files, &SourceFile::isStub));
}

} // namespace warplens::compiler
