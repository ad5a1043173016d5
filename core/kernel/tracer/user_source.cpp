#include "core/kernel/tracer/user_source.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/overrides.hpp"
#include "core/kernel/compiler/prelude.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

using compiler::Lookup;
using compiler::SourceFile;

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

} // namespace

std::vector<std::string> compilerDefinitions(const EvaluationOptions& options) {
    const auto nameOf = [](std::string_view definition) { return definition.substr(0, definition.find('=')); };
    std::vector<std::string> all = options.macros;
    std::erase_if(all, [&](std::string_view macro) {
        return std::ranges::count(options.definitions, nameOf(macro), nameOf) > 0;
    });
    all.insert(all.end(), options.definitions.begin(), options.definitions.end());
    return all;
}

UserSource::UserSource(const std::string& text, const std::vector<std::string>& definitions, const TracePlan& plan,
                       ReadText readText)
    : m_files(projectOf(plan, std::move(readText))), m_source{.files = {{std::string(compiler::mainName), text}},
                                                              .access = plan.access,
                                                              .architecture = plan.architecture} {
    m_source.includeFolders = m_files.includeFolders();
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
            // A library for devices has no host code to take out, but a user's own "mma.h" may.
            for (const std::string& place :
                 m_files.placesOf(include, files[file].name, compiler::isForDevice(include.name))) {
                name = name ? name : m_files.nameOf(place);
            }
            if (name) {
                files[file].headers.emplace(include.name, *name);
            }
            if (name && std::ranges::count(files, *name, &SourceFile::name) == 0) {
                if (const std::optional<std::string>& text = m_files.textOf(*name)) {
                    const bool isOfLibrary =
                        files[file].isOfLibrary || (name->starts_with('/') && compiler::isOfSystem(include.name));
                    files.push_back({.name = *name, .text = *text, .isOfLibrary = isOfLibrary});
                }
            } else if (!name && !compiler::isForDevice(include.name) && !include.name.starts_with('/') &&
                       std::ranges::count(m_source.missing, include.name) == 0) {
                m_source.missing.push_back(include.name);
            }
        }
    }
}

std::vector<std::string> UserSource::account(const compiler::Answer& answer) {
    std::set<std::string> read;
    std::vector<std::pair<const Lookup*, std::string>> found;
    for (const Lookup& lookup : answer.lookups) {
        const bool isOwn = lookup.outcome != Lookup::Outcome::Absent && !lookup.isOfToolkit;
        if (const std::optional<std::string> name = isOwn ? m_files.nameOf(lookup.name) : std::nullopt) {
            found.emplace_back(&lookup, *name);
            read.insert(lookup.outcome == Lookup::Outcome::Read ? *name : "");
        }
    }
    for (const auto& [lookup, name] : found) {
        if (lookup->outcome == Lookup::Outcome::Read) {
            m_files.noteUsed(lookup->name, m_files.textOf(name).value_or(""), true);
        } else {
            // `#pragma once` skips a second path to a file that was read. Any other file that was not read was only
            // tested for.
            m_files.noteUsed(lookup->name,
                             read.contains(name) ? "" : "#error The document does not carry this header.\n", false);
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

void UserSource::complete(TracePlan& plan) const {
    addUsedFiles(plan, m_files, m_source.files.front().text);
}

} // namespace warplens
