#pragma once

#include "core/cute/atoms/mma_atom.hpp"
#include "core/cute/atoms/record.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

enum class AtomKind : std::uint8_t { Mma, Copy, Layout };

/// Returns "mma", "copy" or "layout".
[[nodiscard]] std::string toString(AtomKind kind);

struct CatalogueEntry {
    std::string name; ///< CuTe's name, without template arguments.
    AtomKind kind = AtomKind::Mma;
    std::string group; ///< The architecture under which lists show the atom.
    std::string ptx;
    Record record;
};

/// Every atom that warplens knows. Entries are cheap; an atom's layouts are built when it is asked for.
class Catalogue {
public:
    Catalogue();

    [[nodiscard]] std::span<const CatalogueEntry> entries() const { return m_entries; }
    /// Returns the names of all atoms, without their namespaces.
    [[nodiscard]] std::vector<std::string_view> names() const;

    /// Returns the entry of this name, or null. Namespaces are ignored.
    [[nodiscard]] const CatalogueEntry* find(std::string_view name) const;

    /// Returns the first atom that is this PTX instruction. Qualifiers other than the types and layouts may be in any
    /// order.
    [[nodiscard]] const CatalogueEntry* findInstruction(std::string_view mnemonic) const;

    /// Returns the MMA atom of that name or mnemonic. Throws InputError, with suggestions, if there is none.
    [[nodiscard]] MmaAtom mma(std::string_view nameOrMnemonic) const;
    /// Returns the entry of that name or mnemonic, of any kind. Throws InputError, with suggestions, if there is none.
    [[nodiscard]] const CatalogueEntry& require(std::string_view nameOrMnemonic) const;

private:
    std::vector<CatalogueEntry> m_entries;
    /// Pairs of a name's hash and the index of its entry, sorted by the hash.
    std::vector<std::pair<std::size_t, std::size_t>> m_byName;
};

/// Returns true if each word of `query` occurs in the entry's name, instruction, kind or group, in any case.
[[nodiscard]] bool matchesQuery(const CatalogueEntry& entry, std::string_view query);

} // namespace warplens
