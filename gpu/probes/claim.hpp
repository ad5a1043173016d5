#pragma once

#include "core/atoms/catalogue.hpp"
#include "core/lang/value.hpp"
#include "gpu/probes/mma_probe.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// "These are the layouts of that atom's instruction."
struct Claim {
    std::string atom;
    MmaLayouts claimed;
    MmaLayouts catalogued; ///< Used only to give names to measured rows and columns, never to judge.
    MmaProbe probe;
};

/// The atom is known, but nothing can measure it.
class NoProbe : public GpuError {
public:
    explicit NoProbe(const std::string& atom)
        : GpuError("there is no probe for " + atom + "; the mma.sync atoms of SM70 to SM90 have one"), m_atom(atom) {}

    [[nodiscard]] const std::string& atom() const { return m_atom; }

private:
    std::string m_atom;
};

/// `chosen` names the atom behind a printed block, and may be empty.
/// Throws InputError if `value` cannot be verified, or if it is not clear against which atom,
/// and NoProbe.
[[nodiscard]] Claim claimOf(const Value& value, std::string_view chosen, const Catalogue& catalogue);

/// The catalogue's own claim for each atom that has a probe.
[[nodiscard]] std::vector<Claim> allClaims(const Catalogue& catalogue);

/// The lane of each of the atom's threads, for each product that one instruction computes. The first product is the
/// atom itself; an SM70 atom is one of four. Throws InputError if copies of `threadIds` cannot fill a warp.
[[nodiscard]] std::vector<std::vector<std::int32_t>> lanesOfProducts(const Layout& threadIds);

} // namespace warplens
