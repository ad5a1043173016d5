#pragma once

#include "core/cute/atoms/catalogue.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// The atoms of the catalogue that match a set of layouts. CuTe does not print an atom's name, so this is how a printed
/// block gets one.
struct Recognition {
    std::vector<std::string> exact;      ///< The atoms with these very layouts, in catalogue order.
    std::vector<std::string> misprinted; ///< The atoms for which CuTe 4.3.5 prints these layouts, wrongly.
    std::vector<std::string> candidates; ///< All atoms of the same sizes, the most alike first.
};

[[nodiscard]] Recognition recognise(const MmaLayouts& layouts, const Catalogue& catalogue);

struct KnownOperand {
    std::string atom;
    Operand operand = Operand::A;
    std::int64_t rows = 0;
    std::int64_t cols = 0;
};

/// Returns the operands in registers whose thread/value layout gives the same indices as `layout`: the first atom of
/// the catalogue for each operand and tile.
[[nodiscard]] std::vector<KnownOperand> operandsWithLayout(const Layout& layout, const Catalogue& catalogue);

/// Chooses the atom to offer as the instruction behind a block that is being edited. After a typing mistake the block
/// is still compared with `previous`, the atom offered so far. The result is empty if only the user can tell.
[[nodiscard]] std::string atomToOffer(const Recognition& recognition, const std::string& previous);

/// Returns the catalogue atom whose instruction `atom` claims to describe. That is `chosen` unless it is empty, else
/// the atom itself, else the first with the same layouts. Throws InputError if `chosen` is unknown or has other sizes.
[[nodiscard]] std::optional<MmaAtom> instructionBehind(const MmaAtom& atom, std::string_view chosen,
                                                       const Catalogue& catalogue);

} // namespace warplens
