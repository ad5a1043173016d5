#include "core/kernel/tracer/user_source.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/overrides.hpp"
#include "core/kernel/compiler/prelude.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace warplens {
namespace {

namespace fs = std::filesystem;
using compiler::Lookup;
using compiler::SourceFile;

/// An include folder that supplies more headers than this counts as a library. A picture names it, but does not carry
/// its headers.
constexpr std::int64_t maxCarriedOfFolder = 16;

/// True if the source tests for the header. It must then get no stand-in, which `__has_include` would find.
bool isTestedFor(std::string_view header, std::span<const SourceFile> files) {
    constexpr std::string_view test = "__has_include";
    return std::ranges::any_of(files, [&](const SourceFile& file) {
        const std::string_view text = file.text;
        for (std::size_t at = text.find(test); at != std::string_view::npos; at = text.find(test, at + 1)) {
            const std::vector<std::string_view> words = split(text.substr(at, 40 + header.size()), "()<>\" \t\n");
            if (words.size() > 1 && words[1] == header) {
                return true;
            }
        }
        return false;
    });
}

/// The name without `..`, unless a link makes that another file.
std::string simplified(const std::string& name, const FileAccess& access) {
    const std::string normal = normalPath(name);
    const std::string path = access.pathOf(name).value_or("");
    std::error_code error;
    return !fs::exists(path, error) || fs::equivalent(path, access.pathOf(normal).value_or(""), error) ? normal : name;
}

} // namespace

UserSource::UserSource(const std::string& text, const std::vector<std::string>& definitions, const TracePlan& plan,
                       ReadText readText)
    : m_readText(std::move(readText)), m_source{.files = {{std::string(compiler::mainName), text}},
                                                .access = plan.access,
                                                .architecture = plan.architecture} {
    for (const auto& [name, header] : plan.headers) {
        m_texts[name] = header;
        m_carried.insert(name);
    }
    for (const std::string& folder : plan.includeFolders) {
        // A relative folder is one among the plan's own headers, or else it starts at the current one.
        const auto isInIt = [&](const std::string& name) { return isBelow(name, folder); };
        if (!folder.empty()) {
            m_source.includeFolders.push_back(std::ranges::any_of(m_carried, isInIt) ? folder
                                                                                     : fs::absolute(folder).string());
        }
    }
    // A figure's chosen thread is no macro.
    std::ranges::copy_if(definitions, std::back_inserter(m_source.definitions),
                         [](const std::string& definition) { return !definition.starts_with("threadIdx."); });
    findHeaders();
    if (m_source.files.size() > 1 + maxHeaders && plan.includeFolders.empty()) {
        throw InputError(fmt::format("the kernel includes more than {} headers from beside it", maxHeaders),
                         "give their folder", {{Setting::Kind::IncludeFolder}});
    }
    std::erase_if(m_source.missing, [&](const std::string& name) {
        return !compiler::isOfSystem(name) && isTestedFor(name, m_source.files);
    });
    for (const auto& [name, header] : plan.headers) {
        if (std::ranges::count(m_source.files, name, &SourceFile::name) == 0) {
            m_source.unreferenced.push_back({name, header});
        }
    }
    for (SourceFile& file : m_source.files) {
        file.text = compiler::withPlainRedefinitions(std::move(file.text), m_source.definitions);
    }
}

void UserSource::findHeaders() {
    std::vector<SourceFile>& files = m_source.files;
    for (std::size_t file = 0; file < std::min(files.size(), 1 + maxHeaders); ++file) {
        for (const Include& include : frontend::includesOf(files[file].text)) {
            std::optional<std::string> name;
            for (const std::string& place : placesOf(include, files[file].name)) {
                name = name ? name : nameOf(place);
            }
            if (name) {
                files[file].headers.emplace(include.name, *name);
            }
            if (name && std::ranges::count(files, *name, &SourceFile::name) == 0) {
                if (const std::optional<std::string>& text = textOf(*name)) {
                    files.push_back({*name, *text});
                }
            } else if (!name && !compiler::isForDevice(include.name) && !include.name.starts_with('/') &&
                       std::ranges::count(m_source.missing, include.name) == 0) {
                m_source.missing.push_back(include.name);
            }
        }
    }
}

std::vector<std::string> UserSource::placesOf(const Include& include, const std::string& from) const {
    // A library for devices has no host code to take out, but a user's own "mma.h" may.
    const bool isOfLibrary = compiler::isForDevice(include.name);
    std::vector<std::string> places;
    if (include.isQuoted && !(isOfLibrary && holds(include.name, "/"))) {
        places.push_back(fs::path(from).parent_path() / include.name);
    }
    if (!isOfLibrary) {
        for (const std::string& folder : m_source.includeFolders) {
            places.push_back(fs::path(folder) / include.name);
        }
        places.push_back(include.name);
    }
    return places;
}

std::optional<std::string> UserSource::nameOf(const std::string& path) {
    std::string name = m_carried.contains(path) ? path : simplified(path, m_source.access);
    if (m_carried.contains(name)) {
        return name;
    }
    const std::string onDisk = m_source.access.pathOf(name).value_or("");
    std::error_code error;
    if (!m_readText || !fs::is_regular_file(onDisk, error)) {
        return std::nullopt;
    }
    // Below an include folder it keeps that folder's spelling, by which it is known to be from there.
    return m_namesByRealPath.try_emplace(fs::canonical(onDisk, error), folderOf(path) != nullptr ? path : name)
        .first->second;
}

const std::optional<std::string>& UserSource::textOf(const std::string& name) {
    const auto [place, isNew] = m_texts.try_emplace(name);
    try {
        if (isNew) {
            place->second = m_readText(m_source.access.pathOf(name).value_or(""));
        }
    } catch (const InputError&) {
        place->second.reset();
    }
    return place->second;
}

const std::string* UserSource::folderOf(const std::string& name) const {
    const auto found = std::ranges::find_if(m_source.includeFolders, [&](const std::string& folder) {
        return name.starts_with('/') && isBelow(name, folder);
    });
    return found != m_source.includeFolders.end() ? &*found : nullptr;
}

std::vector<std::string> UserSource::account(const compiler::Answer& answer) {
    std::set<std::string> read;
    std::vector<std::pair<const Lookup*, std::string>> found;
    for (const Lookup& lookup : answer.lookups) {
        const bool isOwn = lookup.outcome != Lookup::Outcome::Absent && !lookup.isOfToolkit;
        if (const std::optional<std::string> name = isOwn ? nameOf(lookup.name) : std::nullopt) {
            found.emplace_back(&lookup, *name);
            read.insert(lookup.outcome == Lookup::Outcome::Read ? *name : "");
        }
    }
    for (const auto& [lookup, name] : found) {
        const bool isAsSpelt = m_carried.contains(lookup->name) || folderOf(lookup->name) != nullptr;
        const std::string path = isAsSpelt ? lookup->name : simplified(lookup->name, m_source.access);
        if (lookup->outcome == Lookup::Outcome::Read) {
            m_included[path] = textOf(name).value_or("");
        } else if (!m_included.contains(path)) {
            // `#pragma once` skips a second path to a file that was read. Any other file that was not read was only
            // tested for.
            m_included[path] = read.contains(name) ? "" : "#error The document does not carry this header.\n";
        }
    }

    std::vector<std::string> notes = compiler::overridesIn(answer.log, m_source.definitions);
    const FileAccess& access = m_source.access;
    const auto withheld = std::ranges::find_if(m_source.includeFolders, [&](const std::string& folder) {
        return folder.starts_with('/') && !access.pathOf(folder);
    });
    for (const std::string& name : missingHeadersIn(answer)) {
        if (withheld != m_source.includeFolders.end()) {
            throw InputError(compiler::forWantOfTrust(
                fmt::format("the header {} was not found, and the document's include folder {} was not read",
                            shortened(name, 80), shortened(*withheld, 200))));
        }
        notes.push_back(fmt::format("The header {} was not found{}, and counts as empty.", shortened(name, 80),
                                    access.isConfined ? " in the document" : ""));
    }
    return notes;
}

IncludedHeaders UserSource::includedHeaders() const {
    IncludedHeaders included{m_included};
    for (const std::string& folder : m_source.includeFolders) {
        const auto isInIt = [&](const auto& header) {
            // One that is included by its whole path keeps that.
            const auto spells = [&](const SourceFile& file) { return holds(file.text, header.first); };
            return isBelow(header.first, folder) &&
                   !(header.first.starts_with('/') && std::ranges::any_of(m_source.files, spells));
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
            for (std::size_t number = 1; inner == folder || std::ranges::count(m_source.includeFolders, inner) > 0 ||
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

void UserSource::complete(TracePlan& plan) const {
    for (const auto& [path, text] : m_included) {
        if (folderOf(path) == nullptr) {
            plan.headers.emplace(path, text);
        }
    }
    plan.included = std::make_shared<const IncludedHeaders>(includedHeaders());
}

} // namespace warplens
