#include "core/atoms/catalogue.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/spelling.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// The parts of a mnemonic in a fixed order, without those that every `mma` has.
std::vector<std::string_view> qualifiersOf(std::string_view mnemonic) {
    std::vector<std::string_view> parts = split(mnemonic, ".");
    std::erase_if(parts, [](std::string_view part) { return part == "sync" || part == "aligned"; });
    if (std::erase(parts, "satfinite") > 0) {
        parts.emplace_back("satfinite");
    }
    return parts;
}

ElementType typeOf(const Record& record, Operand operand) {
    const std::string name = record.text(toString(operand));
    if (const auto type = findElementType(name)) {
        return *type;
    }
    throw std::logic_error("the atom catalogue names the unknown type " + name);
}

std::optional<Erratum> erratumOf(const Record& record) {
    for (const Operand operand : mmaOperands) {
        const std::string field = "cute " + lowercase(toString(operand));
        if (record.has(field)) {
            return Erratum{operand, record.text(field), record.text("cause")};
        }
    }
    return std::nullopt;
}

} // namespace

Catalogue::Catalogue(std::span<const Resource> files) {
    for (Record& record : expandFamilies(files)) {
        CatalogueEntry entry{record.text("name"), record.text("kind"), record.text("group"), record.text("ptx")};
        entry.record = std::move(record);
        m_entries.push_back(std::move(entry));
    }
}

std::vector<std::string_view> Catalogue::names() const {
    std::vector<std::string_view> all;
    all.reserve(m_entries.size());
    for (const CatalogueEntry& entry : m_entries) {
        all.emplace_back(entry.name);
    }
    return all;
}

const CatalogueEntry* Catalogue::find(std::string_view name) const {
    const auto found = std::ranges::find(m_entries, name, &CatalogueEntry::name);
    return found == m_entries.end() ? nullptr : &*found;
}

const CatalogueEntry* Catalogue::findInstruction(std::string_view mnemonic) const {
    const std::vector<std::string_view> wanted = qualifiersOf(mnemonic);
    const auto found =
        std::ranges::find_if(m_entries, [&](const CatalogueEntry& entry) { return qualifiersOf(entry.ptx) == wanted; });
    return found == m_entries.end() ? nullptr : &*found;
}

MmaAtom Catalogue::mma(std::string_view nameOrMnemonic) const {
    const bool isMnemonic = nameOrMnemonic.find('.') != std::string_view::npos;
    if (const CatalogueEntry* entry = isMnemonic ? findInstruction(nameOrMnemonic) : find(nameOrMnemonic)) {
        return mmaAtomOf(*entry);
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

MmaAtom mmaAtomOf(const CatalogueEntry& entry) {
    const Record& record = entry.record;
    return {
        MmaLayouts{.shape = {{record.number("M"), record.number("N"), record.number("K")}},
                   .threadIds = record.layout("threads"),
                   .tv = {{record.layout("a"), record.layout("b"), record.layout("c")}}},
        MmaInstruction{.name = entry.name,
                       .ptx = entry.ptx,
                       .ptxVersion = record.text("version"),
                       .minimumSm = static_cast<int>(record.number("sm")),
                       .types = {{typeOf(record, Operand::A), typeOf(record, Operand::B), typeOf(record, Operand::C)}},
                       .issues = record.text("issues"),
                       .erratum = erratumOf(record)}};
}

bool matchesQuery(const CatalogueEntry& entry, std::string_view query) {
    const std::string words = lowercase(query);
    const std::string text = lowercase(entry.name + ' ' + entry.ptx + ' ' + entry.kind + ' ' + entry.group);
    return std::ranges::all_of(split(words, " \t"),
                               [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

} // namespace warplens
