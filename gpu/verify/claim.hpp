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

/// A probe, together with what its measurement must show. The probe of an instruction is never told what is expected.
struct Check {
    std::shared_ptr<const Probe> probe;
    /// Compares the measurement with the claim, and adds whatever disagrees to the evidence.
    std::function<void(const Measurement&, Evidence&)> judge;
};

/// The statement that a figure shows what the hardware does, with the checks that would prove it.
struct Claim {
    std::string atom;
    std::vector<Check> checks;
    std::string scope;  ///< Says what it proves if all the checks pass.
    std::string whyNot; ///< If there are no checks, this says why.
    /// A claim with fewer checks that proves less. It is used when a recording has only those checks.
    std::shared_ptr<const Claim> fallback;
    /// Makes the claim for one device, if the checks depend on the device. It may take long, and can throw Cancelled.
    std::function<Claim(const Device&)> forDevice;
    std::string mnemonic; ///< The mnemonic of the MMA instruction that the checks run, if there is one.
    /// Says why the evidence from the checks proves nothing, or gives an empty text if it is sound. It may be null.
    std::function<std::string(const Evidence&)> whyInconclusive;

    [[nodiscard]] bool canRun() const { return !checks.empty() || forDevice; }
};

/// Makes the claim for a value. If that is a block that CuTe printed, `chosen` may name its atom. Throws InputError if
/// `value` is nothing that a GPU does, if it is not clear which instruction it is about, or if the route does not fit
/// it.
[[nodiscard]] Claim claimOf(const Value& value, std::string_view chosen, const Catalogue& catalogue,
                            const Route& route = {});

/// The catalogue's own claim for an entry, as `verify --all` checks it. Of each wgmma family, the instruction with
/// N = 64 is checked under every swizzle and major, and the others without a swizzle and K-major.
[[nodiscard]] Claim claimOf(const CatalogueEntry& entry, const Catalogue& catalogue);

} // namespace warplens
