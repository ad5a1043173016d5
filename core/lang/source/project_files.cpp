#include "core/lang/source/project_files.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

namespace warplens {
namespace {

namespace fs = std::filesystem;

/// An include folder that supplies more headers than this counts as a library. A picture names it, but does not carry
/// its headers.
constexpr std::int64_t maxCarriedOfFolder = 16;

/// The name without `..`, unless a link makes that another file.
std::string simplified(const std::string& name, const FileAccess& access) {
    const std::string normal = normalPath(name);
    const std::string path = access.pathOf(name).value_or("");
    std::error_code error;
    return !fs::exists(path, error) || fs::equivalent(path, access.pathOf(normal).value_or(""), error) ? normal : name;
}

} // namespace

ProjectFiles::ProjectFiles(const std::map<std::string, std::string>& carried,
                           std::span<const std::string> includeFolders, FileAccess access, ReadText readText)
    : m_access(std::move(access)), m_readText(std::move(readText)) {
    for (const auto& [name, text] : carried) {
        m_texts[name] = text;
        m_carried.insert(name);
    }
    for (const std::string& folder : includeFolders) {
        // A relative folder is one among the carried files, or else it starts at the current one.
        const auto isInIt = [&](const std::string& name) { return isBelow(name, folder); };
        if (!folder.empty()) {
            m_includeFolders.push_back(std::ranges::any_of(m_carried, isInIt) ? folder : fs::absolute(folder).string());
        }
    }
}

std::optional<ProjectFile> ProjectFiles::useFirstOf(std::span<const std::string> paths) {
    for (const std::string& path : paths) {
        const std::optional<std::string> name = nameOf(path);
        if (!name) {
            continue;
        }
        const std::optional<std::string>& text = textOf(*name);
        if (!text) {
            throw InputError(fmt::format("{} cannot be read as text, or is too large", shortened(*name, 200)));
        }
        if (!m_used.contains(*name)) {
            noteUsed(*name, *text, true);
        }
        if (path != *name) {
            noteUsed(path, "", false); // A second path to the same file must be found too.
        }
        return ProjectFile{m_texts.find(*name)->first, *text};
    }
    return std::nullopt;
}

void ProjectFiles::noteMissing(const std::string& path) {
    std::error_code error;
    if (const std::optional<std::string> onDisk = m_access.pathOf(path);
        m_readText && onDisk && !fs::exists(*onDisk, error)) {
        static_cast<void>(textOf(path));
    }
}

std::vector<std::string> ProjectFiles::placesOf(const Include& include, std::string_view from, bool isOfLibrary) const {
    std::vector<std::string> places;
    if (include.isQuoted && !(isOfLibrary && holds(include.name, "/"))) {
        places.push_back(fs::path(from).parent_path() / include.name);
    }
    if (!isOfLibrary) {
        for (const std::string& folder : m_includeFolders) {
            places.push_back(fs::path(folder) / include.name);
        }
        places.push_back(include.name);
    }
    return places;
}

void ProjectFiles::noteUsed(const std::string& path, std::string text, bool replaces) {
    const bool isAsSpelt = m_carried.contains(path) || folderOf(path) != nullptr;
    const std::string name = isAsSpelt ? path : simplified(path, m_access);
    if (replaces || !m_used.contains(name)) {
        m_used[name] = std::move(text);
    }
}

std::map<std::string, std::string> ProjectFiles::usedBeside() const {
    std::map<std::string, std::string> files = m_used;
    std::erase_if(files, [&](const auto& file) { return folderOf(file.first) != nullptr; });
    return files;
}

std::optional<std::string> ProjectFiles::nameOf(const std::string& path) {
    std::string name = m_carried.contains(path) ? path : simplified(path, m_access);
    if (m_carried.contains(name)) {
        return name;
    }
    const std::string onDisk = m_access.pathOf(name).value_or("");
    std::error_code error;
    if (!m_readText || !fs::is_regular_file(onDisk, error)) {
        return std::nullopt;
    }
    // Below an include folder it keeps that folder's spelling, by which it is known to be from there.
    return m_namesByRealPath.try_emplace(fs::canonical(onDisk, error), folderOf(path) != nullptr ? path : name)
        .first->second;
}

const std::optional<std::string>& ProjectFiles::textOf(const std::string& name) {
    const auto [place, isNew] = m_texts.try_emplace(name);
    try {
        if (isNew) {
            place->second = m_readText(m_access.pathOf(name).value_or(""));
        }
    } catch (const InputError&) {
        place->second.reset();
    }
    return place->second;
}

const std::string* ProjectFiles::folderOf(const std::string& name) const {
    const auto found = std::ranges::find_if(
        m_includeFolders, [&](const std::string& folder) { return name.starts_with('/') && isBelow(name, folder); });
    return found != m_includeFolders.end() ? &*found : nullptr;
}

IncludedHeaders ProjectFiles::portable(std::string_view source) const {
    IncludedHeaders included{m_used};
    for (const std::string& folder : m_includeFolders) {
        // A header that is included by its whole path keeps that. Only a text with the folder in it can do so.
        std::vector<std::string_view> texts{source};
        std::ranges::copy(std::views::values(m_used), std::back_inserter(texts));
        std::erase_if(texts, [&](std::string_view text) { return !folder.starts_with('/') || !holds(text, folder); });
        const auto isInIt = [&](const auto& header) {
            const auto spells = [&](std::string_view text) { return holds(text, header.first); };
            return isBelow(header.first, folder) && std::ranges::none_of(texts, spells);
        };
        std::vector<std::pair<std::string, std::string>> inIt;
        std::ranges::copy_if(included.headers, std::back_inserter(inIt), isInIt);
        if (inIt.empty()) {
            continue;
        }
        included.includeFolders.push_back(folder);
        if (folder.starts_with('/')) {
            std::erase_if(included.headers, isInIt);
        }
        if (folder.starts_with('/') && std::ssize(inIt) <= maxCarriedOfFolder) {
            std::string& inner = included.includeFolders.back();
            for (std::size_t number = 1; inner == folder || std::ranges::count(m_includeFolders, inner) > 0 ||
                                         std::ranges::count(included.includeFolders, inner) > 1;
                 ++number) {
                inner = fmt::format("include-{}", number);
            }
            for (auto& [path, text] : inIt) {
                const std::string spelt = inner + '/' + path.substr(path.find_first_not_of('/', folder.size()));
                included.headers[isBelow(normalPath(spelt), inner) ? normalPath(spelt) : spelt] = std::move(text);
            }
        }
    }
    return included;
}

} // namespace warplens
