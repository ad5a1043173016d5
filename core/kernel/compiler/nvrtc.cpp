#include "core/kernel/compiler/nvrtc.hpp"

#include "core/base/text.hpp"
#include "core/kernel/compiler/file_calls.hpp"
#include "core/kernel/compiler/served_files.hpp"

#include <fmt/core.h>

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

namespace warplens::compiler {
namespace {

/// NVRTC's functions take only pointers and numbers, so its header is not needed.
class Nvrtc {
public:
    explicit Nvrtc(const std::string& path) : m_library(dlopen(path.c_str(), RTLD_NOW)) {
        call("nvrtcVersion", &m_version.first, &m_version.second);
        // NVRTC opens this by its bare name, which fails for a toolkit that is not on the loader's path.
        const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", m_version.first, m_version.second);
        dlopen(std::filesystem::path(path).replace_filename(name).c_str(), RTLD_NOW);
    }

    [[nodiscard]] void* handle() const { return m_library; }

    /// True if this NVRTC has a cache. To use it, NVRTC starts the GPU's driver, on which a trace must not depend.
    [[nodiscard]] bool hasCache() const { return m_version >= std::pair(12, 9); }

    template <class... Arguments>
    bool call(const char* name, Arguments... arguments) const {
        void* const function = m_library != nullptr ? dlsym(m_library, name) : nullptr;
        if (function == nullptr) {
            throw InputError(std::string("NVRTC cannot be loaded, or has no ") + name);
        }
        return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
    }

    [[nodiscard]] std::string bytes(void* program, const std::string& getter) const {
        std::size_t size = 0;
        call((getter + "Size").c_str(), program, &size);
        std::string characters(size, '\0');
        if (size > 0) {
            call(getter.c_str(), program, characters.data());
        }
        return characters;
    }

private:
    void* m_library;
    std::pair<int, int> m_version;
};

/// Joins strings into one. Each is preceded by its length and a colon.
std::string packed(const std::vector<std::string>& strings) {
    std::string bytes;
    for (const std::string& each : strings) {
        bytes.append(std::to_string(each.size())).append(":").append(each);
    }
    return bytes;
}

/// The inverse of packed(). Throws InputError if there are fewer than `fewest` strings.
std::vector<std::string> unpacked(std::string_view bytes, std::size_t fewest = 0) {
    std::vector<std::string> strings;
    while (!bytes.empty() || strings.size() < fewest) {
        const std::size_t colon = bytes.find(':');
        const auto length = static_cast<std::size_t>(parseNumber(bytes.substr(0, colon)).value_or(-1));
        if (colon == std::string_view::npos || length >= bytes.size() - colon) {
            throw InputError("the message from the compiler's process is cut off");
        }
        strings.emplace_back(bytes.substr(colon + 1, length));
        bytes.remove_prefix(colon + 1 + length);
    }
    return strings;
}

} // namespace

Answer compileHere(const std::string& library, const Request& request) {
    const Nvrtc nvrtc(library);
    ServedFiles files(request);
    const RedirectedFileCalls redirected(nvrtc.handle(), files);
    std::vector<const char*> options(request.options.size());
    std::ranges::transform(request.options, options.begin(), [](const std::string& option) { return option.c_str(); });
    if (nvrtc.hasCache()) {
        options.push_back("--no-cache");
    }
    void* program = nullptr;
    const std::string source = files.mainText();
    nvrtc.call("nvrtcCreateProgram", &program, source.c_str(), request.files.front().name.c_str(), 0, nullptr, nullptr);
    if (!request.kernel.empty()) {
        nvrtc.call("nvrtcAddNameExpression", program, request.kernel.c_str());
    }
    const char* symbol = nullptr;
    const bool succeeds =
        nvrtc.call("nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data()) &&
        nvrtc.call("nvrtcGetLoweredName", program, request.kernel.c_str(), &symbol) && symbol != nullptr;
    const auto textOf = [&](const char* getter) {
        const std::string text = nvrtc.bytes(program, getter);
        return text.substr(0, text.find('\0'));
    };
    const auto nameOf = [&](const std::string& path) { return files.ownNameOf(path); };
    return {succeeds ? withNamesOfRequest(textOf("nvrtcGetPTX"), nameOf) : "",
            ServedFiles::withoutCurrentFolder(textOf("nvrtcGetProgramLog")), succeeds ? symbol : "",
            succeeds ? nvrtc.bytes(program, "nvrtcGetCUBIN") : "", files.lookups()};
}

std::string encoded(const Request& request) {
    const FileAccess& access = request.access;
    std::vector<std::string> strings{request.kernel, packed(request.options), access.folder,
                                     access.isConfined ? "confined" : "", packed(access.allowedFolders)};
    for (const SourceFile& file : request.files) {
        strings.push_back(packed({file.name, file.text}));
    }
    return packed(strings);
}

Request decodeRequest(std::string_view bytes) {
    constexpr std::size_t firstFile = 5;
    const std::vector<std::string> strings = unpacked(bytes, firstFile + 1);
    Request request{{}, unpacked(strings[1]), strings[0], {strings[2], !strings[3].empty(), unpacked(strings[4])}};
    for (const std::string& file : std::span(strings).subspan(firstFile)) {
        std::vector<std::string> parts = unpacked(file, 2);
        request.files.push_back({std::move(parts[0]), std::move(parts[1])});
    }
    return request;
}

std::string encoded(const Answer& answer) {
    std::vector<std::string> strings{answer.ptx, answer.log, answer.symbol, answer.cubin};
    for (const auto& [name, outcome, path, digest, isOfToolkit] : answer.lookups) {
        strings.push_back(
            packed({name, std::to_string(static_cast<int>(outcome)), path, digest, isOfToolkit ? "toolkit" : ""}));
    }
    return packed(strings);
}

Answer decodeAnswer(std::string_view bytes) {
    constexpr std::size_t firstLookup = 4;
    std::vector<std::string> strings = unpacked(bytes, firstLookup);
    Answer answer{std::move(strings[0]), std::move(strings[1]), std::move(strings[2]), std::move(strings[3])};
    for (const std::string& lookup : std::span(strings).subspan(firstLookup)) {
        const std::vector<std::string> parts = unpacked(lookup, 5);
        answer.lookups.push_back({parts[0], static_cast<Lookup::Outcome>(parseNumber(parts[1]).value_or(0)), parts[2],
                                  parts[3], !parts[4].empty()});
    }
    return answer;
}

} // namespace warplens::compiler
