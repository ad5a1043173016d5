#include "core/kernel/compiler/served_files.hpp"

#include "core/kernel/compiler/prelude.hpp"

#include <fmt/core.h>

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace warplens::compiler {
namespace {

/// The path with all links resolved. It is empty unless it names an ordinary file, because reading a pipe or a device
/// may never end.
std::string realPathOf(const std::string& path) {
    std::error_code error;
    return std::filesystem::is_regular_file(path, error) ? std::filesystem::canonical(path, error).string() : "";
}

std::string bytesOf(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return std::move(bytes).str();
}

} // namespace

std::string digestOfFile(const std::string& path) {
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
        return {};
    }
    const std::string bytes = bytesOf(path);
    return fmt::format("{} {:x}", bytes.size(), std::hash<std::string>()(bytes));
}

ServedFiles::ServedFiles(const Request& request) : m_request(request) {
    for (const SourceFile& file : request.files) {
        m_byName.emplace(file.name, &file);
        if (const std::string real = realPathOf(request.access.pathOf(file.name).value_or("")); !real.empty()) {
            m_byRealPath.emplace(real, &file);
        }
    }
}

ServedFiles::~ServedFiles() {
    for (const auto& [key, descriptor] : m_descriptors) {
        close(descriptor);
    }
}

std::string ServedFiles::withoutCurrentFolder(std::string text) {
    const std::string prefix = std::string(currentFolder) + '/';
    for (std::size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at)) {
        text.erase(at, prefix.size());
    }
    return text;
}

ServedFiles::Entry& ServedFiles::find(const std::string& path) {
    const std::string name = withoutCurrentFolder(path);
    const auto found = m_entries.find(name);
    return found != m_entries.end() ? found->second : m_entries.emplace(name, entryFor(name)).first->second;
}

const SourceFile* ServedFiles::ownFile(const std::string& name, const std::string& realPath) const {
    const auto& own = realPath.empty() ? m_byName : m_byRealPath;
    for (const std::string& key : realPath.empty() ? std::vector{name, normalPath(name)} : std::vector{realPath}) {
        if (const auto found = own.find(key); found != own.end()) {
            return found->second;
        }
    }
    return nullptr;
}

std::string ServedFiles::ownNameOf(const std::string& path) const {
    const std::string name = withoutCurrentFolder(path);
    const SourceFile* const file = ownFile(name, realPathOf(m_request.access.pathOf(name).value_or("")));
    return file != nullptr ? file->name : "";
}

ServedFiles::Entry ServedFiles::entryFor(const std::string& name) {
    const bool isStub = isBelow(name, stubFolder);
    const std::string path = isStub ? "" : m_request.access.pathOf(name).value_or("");
    const std::string real = realPathOf(path);
    if (const SourceFile* const file = ownFile(name, real)) {
        return {{name, Lookup::Outcome::Found}, inMemory(file->name, withMacrosOfNvcc(file->text))};
    }
    if (real.empty()) {
        return {{name, Lookup::Outcome::Absent, path}};
    }
    // The digest is taken first, so that a change while the compiler reads makes it stale.
    Lookup lookup{name, Lookup::Outcome::Found, path, digestOfFile(path)};
    return {std::move(lookup), definesInt64(real) ? inMemory(real, withInt64OfNvcc(bytesOf(real))) : path};
}

std::string ServedFiles::inMemory(const std::string& key, std::string_view text) {
    const auto [place, isNew] = m_descriptors.try_emplace(key);
    if (isNew) {
        place->second = memfd_create("header", MFD_CLOEXEC);
    }
    const bool isWhole = !isNew || write(place->second, text.data(), text.size()) == std::ssize(text);
    return isWhole ? fmt::format("/proc/self/fd/{}", place->second) : "";
}

std::string ServedFiles::mainText() const {
    return withMacrosOfNvcc(m_request.files.front().text);
}

std::vector<Lookup> ServedFiles::lookups() const {
    std::vector<Lookup> lookups;
    lookups.reserve(m_entries.size());
    for (const auto& [name, entry] : m_entries) {
        lookups.push_back(entry.lookup);
    }
    return lookups;
}

} // namespace warplens::compiler
