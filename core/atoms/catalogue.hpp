#pragma once

#include "core/atoms/mma_atom.hpp"
#include "core/atoms/record.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

struct CatalogueEntry {
    std::string name;  ///< CuTe's name.
    std::string kind;  ///< "mma".
    std::string group; ///< The architecture, for lists.
    std::string ptx;
    Record record;
};

/// Every atom that warplens knows. Entries are cheap; an atom's layouts are built when it is asked for.
class Catalogue {
public:
    explicit Catalogue(std::span<const Resource> files = atomResources());

    [[nodiscard]] std::span<const CatalogueEntry> entries() const { return m_entries; }
    [[nodiscard]] std::vector<std::string_view> names() const;

    [[nodiscard]] const CatalogueEntry* find(std::string_view name) const;

    /// The first atom that is this PTX instruction. `.satfinite` may stand anywhere, as ptxas allows.
    [[nodiscard]] const CatalogueEntry* findInstruction(std::string_view mnemonic) const;

    /// The atom of that name or mnemonic. Throws InputError, with suggestions, if there is none.
    [[nodiscard]] MmaAtom mma(std::string_view nameOrMnemonic) const;

private:
    std::vector<CatalogueEntry> m_entries;
};

[[nodiscard]] MmaAtom mmaAtomOf(const CatalogueEntry& entry);

/// True if each word of `query` occurs in the entry's name, instruction, kind or group, in any case.
[[nodiscard]] bool matchesQuery(const CatalogueEntry& entry, std::string_view query);

} // namespace warplens
