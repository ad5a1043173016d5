#include "core/cute/atoms/catalogue.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/atoms/instantiate.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Returns the parts of a mnemonic, without those that say nothing. ptxas takes most in any order, so they are sorted;
/// only layouts and types, which go by position, keep theirs.
std::vector<std::string_view> qualifiersOf(std::string_view mnemonic) {
    std::vector<std::string_view> positional;
    std::vector<std::string_view> others;
    for (const std::string_view part : split(mnemonic, ".")) {
        if (part == "row" || part == "col" || std::ranges::count(elementTypes(), part, &ElementType::name) > 0) {
            positional.push_back(part);
        } else if (part != "sync" && part != "aligned" && !part.starts_with("shared")) {
            others.push_back(part);
        }
    }
    std::ranges::sort(others);
    positional.insert(positional.end(), others.begin(), others.end());
    return positional;
}

AtomKind kindNamed(const std::string& name) {
    if (name == toString(AtomKind::Mma)) {
        return AtomKind::Mma;
    }
    return name == toString(AtomKind::Copy) ? AtomKind::Copy : AtomKind::Layout;
}

} // namespace

std::string toString(AtomKind kind) {
    return std::array{"mma", "copy", "layout"}[static_cast<std::size_t>(kind)];
}

Catalogue::Catalogue() {
    std::vector<Record> records = expandFamilies(atomResources());
    m_entries.reserve(records.size());
    for (Record& record : records) {
        CatalogueEntry entry{record.text("name"), kindNamed(record.text("kind")), record.text("group"),
                             record.text("ptx")};
        entry.record = std::move(record);
        m_entries.push_back(std::move(entry));
    }
    m_byName.reserve(m_entries.size());
    for (const CatalogueEntry& entry : m_entries) {
        m_byName.emplace_back(std::hash<std::string_view>()(unqualified(entry.name)), m_byName.size());
    }
    std::ranges::sort(m_byName);
}

std::vector<std::string_view> Catalogue::names() const {
    std::vector<std::string_view> all;
    all.reserve(m_entries.size());
    for (const CatalogueEntry& entry : m_entries) {
        all.push_back(unqualified(entry.name));
    }
    return all;
}

const CatalogueEntry* Catalogue::find(std::string_view name) const {
    name = unqualified(name);
    if (name.starts_with("MMA_6")) {
        // Inside SM90::GMMA, the atoms of wgmma go by this name.
        const CatalogueEntry* const entry = find("SM90" + std::string(name.substr(3)));
        return entry != nullptr && entry->record.text("alias") == name ? entry : nullptr;
    }
    const std::size_t hash = std::hash<std::string_view>()(name);
    for (auto at = std::ranges::lower_bound(m_byName, std::pair(hash, std::size_t{0}));
         at != m_byName.end() && at->first == hash; ++at) {
        if (unqualified(m_entries[at->second].name) == name) {
            return &m_entries[at->second];
        }
    }
    return nullptr;
}

const CatalogueEntry* Catalogue::findInstruction(std::string_view mnemonic) const {
    const std::vector<std::string_view> wanted = qualifiersOf(mnemonic);
    const auto found = std::ranges::find_if(m_entries, [&](const CatalogueEntry& entry) {
        return entry.ptx.starts_with(mnemonic.substr(0, 3)) && qualifiersOf(entry.ptx) == wanted;
    });
    return found == m_entries.end() ? nullptr : &*found;
}

MmaAtom Catalogue::mma(std::string_view nameOrMnemonic) const {
    const CatalogueEntry& entry = require(nameOrMnemonic);
    if (entry.kind != AtomKind::Mma) {
        throw InputError(entry.name + " is not an MMA atom");
    }
    return mmaAtomOf(entry);
}

const CatalogueEntry& Catalogue::require(std::string_view nameOrMnemonic) const {
    const bool isMnemonic = nameOrMnemonic.find('.') != std::string_view::npos;
    if (const CatalogueEntry* entry = isMnemonic ? findInstruction(nameOrMnemonic) : find(nameOrMnemonic)) {
        return *entry;
    }
    std::vector<std::string_view> spellings;
    spellings.reserve(m_entries.size());
    for (const CatalogueEntry& entry : m_entries) {
        spellings.emplace_back(isMnemonic ? entry.ptx : entry.name);
    }
    const std::string suggestion = didYouMean(nameOrMnemonic, spellings);
    throw InputError(
        fmt::format("no atom {} '{}'", isMnemonic ? "has the instruction" : "is named", shortened(nameOrMnemonic, 100)),
        suggestion.empty() ? "`warplens atoms` lists them all" : suggestion);
}

bool matchesQuery(const CatalogueEntry& entry, std::string_view query) {
    const std::string words = lowercase(query);
    const std::string text = lowercase(entry.name + ' ' + entry.ptx + ' ' + toString(entry.kind) + ' ' + entry.group);
    return std::ranges::all_of(split(words, " \t"),
                               [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

} // namespace warplens
