#include "core/cute/atoms/catalogue.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/atoms/instantiate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>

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

/// Nine atoms in ten are wgmma's or AMD's.
bool holdsLargeFamilies(const Resource& file) {
    return holds(file.path, "wgmma") || holds(file.path, "wave_");
}

bool isOfLargeFamily(std::string_view nameOrMnemonic) {
    return std::ranges::any_of(std::array{"SM90_64x", "GMMA_64x", "wgmma", "v_mfma", "v_wmma"},
                               [&](const char* start) { return nameOrMnemonic.starts_with(start); });
}

} // namespace

std::string toString(AtomKind kind) {
    return std::array{"mma", "copy", "layout"}[static_cast<std::size_t>(kind)];
}

/// It is filled when it is first used.
struct Catalogue::Table {
    std::once_flag filling;
    std::atomic<bool> isFilled = false;
    std::vector<CatalogueEntry> entries;
    /// Pairs of a name's hash and the index of its entry, sorted by the hash.
    std::vector<std::pair<std::size_t, std::size_t>> byName;
};

Catalogue::Catalogue() : m_common(std::make_shared<Table>()), m_whole(std::make_shared<Table>()) {}

const Catalogue::Table& Catalogue::table(bool isWhole) const {
    Table& table = isWhole || m_whole->isFilled ? *m_whole : *m_common;
    std::call_once(table.filling, [&] {
        std::vector<Resource> files;
        std::ranges::copy_if(atomResources(), std::back_inserter(files),
                             [&](const Resource& file) { return isWhole || !holdsLargeFamilies(file); });
        std::vector<Record> records = expandFamilies(files);
        table.entries.reserve(records.size());
        for (Record& record : records) {
            CatalogueEntry entry{record.text("name"), kindNamed(record.text("kind")), record.text("group"),
                                 record.text("ptx")};
            entry.record = std::move(record);
            table.byName.emplace_back(std::hash<std::string_view>()(unqualified(entry.name)), table.entries.size());
            table.entries.push_back(std::move(entry));
        }
        std::ranges::sort(table.byName);
        table.isFilled = true;
    });
    return table;
}

std::span<const CatalogueEntry> Catalogue::entries() const {
    return table(true).entries;
}

std::span<const CatalogueEntry> Catalogue::entriesNear(const PerAxis<std::int64_t>& shape) const {
    // A wgmma has 64 rows, and the result of one of AMD's instructions is square.
    return table(shape[Axis::M] == 64 || shape[Axis::M] == shape[Axis::N]).entries;
}

std::vector<std::string_view> Catalogue::names() const {
    std::vector<std::string_view> all;
    all.reserve(entries().size());
    for (const CatalogueEntry& entry : entries()) {
        all.push_back(unqualified(entry.name));
    }
    return all;
}

const CatalogueEntry* Catalogue::find(std::string_view name) const {
    const std::string_view whole = name;
    name = unqualified(name);
    if (name.starts_with("MMA_6")) {
        // Inside SM90::GMMA, the atoms of wgmma go by this name.
        const CatalogueEntry* const entry = find("SM90" + std::string(name.substr(3)));
        return entry != nullptr && entry->record.text("alias") == name ? entry : nullptr;
    }
    const Table& atoms = table(isOfLargeFamily(name));
    const std::size_t hash = std::hash<std::string_view>()(name);
    for (auto at = std::ranges::lower_bound(atoms.byName, std::pair(hash, std::size_t{0}));
         at != atoms.byName.end() && at->first == hash; ++at) {
        const CatalogueEntry& entry = atoms.entries[at->second];
        if (unqualified(entry.name) == name && (!entry.isAmd() || whole == name || whole == entry.name)) {
            return &entry;
        }
    }
    return nullptr;
}

const CatalogueEntry* Catalogue::findInstruction(std::string_view mnemonic) const {
    const std::vector<std::string_view> wanted = qualifiersOf(mnemonic);
    const std::vector<CatalogueEntry>& atoms = table(isOfLargeFamily(mnemonic)).entries;
    const auto found = std::ranges::find_if(atoms, [&](const CatalogueEntry& entry) {
        return entry.ptx.starts_with(mnemonic.substr(0, 3)) && qualifiersOf(entry.ptx) == wanted;
    });
    return found == atoms.end() ? nullptr : &*found;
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
        return entry->ptx == nameOrMnemonic && entry->isAmd() ? requireAmd(nameOrMnemonic, AmdFamily::None) : *entry;
    }
    std::vector<std::string_view> spellings;
    spellings.reserve(entries().size());
    for (const CatalogueEntry& entry : entries()) {
        spellings.emplace_back(isMnemonic ? entry.ptx : entry.name);
    }
    const std::string suggestion = didYouMean(nameOrMnemonic, spellings);
    throw InputError(
        fmt::format("no atom {} '{}'", isMnemonic ? "has the instruction" : "is named", shortened(nameOrMnemonic, 100)),
        suggestion.empty() ? "`warplens atoms` lists them all" : suggestion);
}

const CatalogueEntry& Catalogue::requireAmd(std::string_view instruction, AmdFamily family) const {
    std::vector<std::string> names;
    for (const CatalogueEntry& entry : entries()) {
        if (entry.ptx == instruction) {
            if (amdFamilyNamed(entry.record.text("arch")) == family) {
                return entry;
            }
            names.push_back(entry.name);
        }
    }
    // An MFMA has the same layouts in each architecture that has it.
    if (family == AmdFamily::None && instruction.starts_with("v_mfma") && !names.empty()) {
        return *find(names.back());
    }
    throw InputError(
        family == AmdFamily::None
            ? fmt::format("the layouts of {} depend on the architecture and the size of a wave", instruction)
            : fmt::format("{} has no instruction {}", toString(family), instruction),
        "write " + join(names, " or "));
}

bool matchesQuery(const CatalogueEntry& entry, std::string_view query) {
    const std::string words = lowercase(query);
    const std::string text = lowercase(entry.name + ' ' + entry.ptx + ' ' + toString(entry.kind) + ' ' + entry.group);
    return std::ranges::all_of(split(words, " \t"),
                               [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

} // namespace warplens
