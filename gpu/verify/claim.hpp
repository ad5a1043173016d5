#pragma once

#include "core/cute/atoms/catalogue.hpp"
#include "core/figure/model/evidence.hpp"
#include "core/views/common/route.hpp"
#include "gpu/probes/probe.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// A probe, and what its measurement must show. The probe of an instruction is never told that.
struct Check {
    std::shared_ptr<const Probe> probe;
    /// Adds to the evidence whatever disagrees.
    std::function<void(const Measurement&, Evidence&)> judge;
};

/// "This figure is what the hardware does."
struct Claim {
    std::string atom;
    std::vector<Check> checks;
    std::string scope;  ///< What passing them proves.
    std::string whyNot; ///< Why there are none.
    /// Fewer checks that prove less, for where only those were recorded.
    std::shared_ptr<const Claim> fallback;
    /// For one whose checks depend on the device. It may take long, and throws Cancelled.
    std::function<Claim(const Device&)> forDevice;
    std::string mnemonic; ///< Of the MMA that it runs, if any.
    /// Why the evidence that its checks left shows nothing, or empty. It may be null.
    std::function<std::string(const Evidence&)> whyInconclusive;

    [[nodiscard]] bool canRun() const { return !checks.empty() || forDevice; }
};

/// `chosen` names the atom behind a printed block, and may be empty. Throws InputError if `value` is nothing that a GPU
/// does, if it is not clear which instruction it is about, or if the route does not fit it.
[[nodiscard]] Claim claimOf(const Value& value, std::string_view chosen, const Catalogue& catalogue,
                            const Route& route = {});

/// The catalogue's own claim for an entry, as `verify --all` checks it. Of each wgmma family, the instruction with
/// N = 64 is checked under every swizzle and major, and the others without a swizzle and K-major.
[[nodiscard]] Claim claimOf(const CatalogueEntry& entry, const Catalogue& catalogue);

} // namespace warplens
