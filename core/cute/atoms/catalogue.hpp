#pragma once

#include "core/cute/atoms/mma_atom.hpp"
#include "core/cute/atoms/record.hpp"
#include "core/hardware/architecture.hpp"

#include <memory>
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

    /// The name of one of AMD's atoms starts with its architecture, as in `cdna3::v_mfma_f32_16x16x16_f16`.
    [[nodiscard]] bool isAmd() const { return ptx.starts_with("v_"); }
};

/// Every atom that warplens knows. Entries are cheap; an atom's layouts are built when it is asked for.
class Catalogue {
public:
    Catalogue();

    [[nodiscard]] std::span<const CatalogueEntry> entries() const;
    /// Returns some of the entries, among which are all MMAs of this shape. That is quicker than to list all.
    [[nodiscard]] std::span<const CatalogueEntry> entriesNear(const PerAxis<std::int64_t>& shape) const;
    /// Returns the names of all atoms, without their namespaces.
    [[nodiscard]] std::vector<std::string_view> names() const;

    /// Returns the entry of this name, or null. Namespaces are ignored, but for the architecture of one of AMD's.
    [[nodiscard]] const CatalogueEntry* find(std::string_view name) const;

    /// Returns the first atom that is this PTX instruction. Qualifiers other than the types and layouts may be in any
    /// order.
    [[nodiscard]] const CatalogueEntry* findInstruction(std::string_view mnemonic) const;

    /// Returns the MMA atom of that name or mnemonic. Throws InputError, with suggestions, if there is none.
    [[nodiscard]] MmaAtom mma(std::string_view nameOrMnemonic) const;
    /// Returns the entry of that name or mnemonic, of any kind. Throws InputError, with suggestions, if there is none.
    [[nodiscard]] const CatalogueEntry& require(std::string_view nameOrMnemonic) const;

    /// Returns AMD's instruction as `family` has it. Without a family, it must have the same layouts wherever it
    /// exists. Throws InputError otherwise.
    [[nodiscard]] const CatalogueEntry& requireAmd(std::string_view instruction, AmdFamily family) const;

private:
    struct Table;

    /// Returns all atoms if `isWhole`. Otherwise the large families, which take most of the time to expand, may be
    /// missing.
    [[nodiscard]] const Table& table(bool isWhole) const;

    std::shared_ptr<Table> m_common;
    std::shared_ptr<Table> m_whole;
};

/// Returns true if each word of `query` occurs in the entry's name, instruction, kind or group, in any case.
[[nodiscard]] bool matchesQuery(const CatalogueEntry& entry, std::string_view query);

} // namespace warplens
