#pragma once

#include "gpu/verify/claims.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {

/// Claims about every `step`th box of `tma.jsonl.gz` that loads. The first for each box has the `atom` "right". The
/// others keep its probe, and are named by what they get wrong.
[[nodiscard]] inline std::vector<Claim> claimsAboutBoxes(std::size_t step) {
    std::vector<Claim> claims;
    std::size_t count = 0;
    for (const Row& row : rowsOf("tma.jsonl.gz")) {
        if (row.contains("error") || count++ % step != 0) {
            continue;
        }
        const TensorMap map = valueOf(row.at("input")).as<TensorMap>();
        const std::shared_ptr<const Probe> probe = tensorMapClaim(map).checks.front().probe;
        const auto add = [&](const char* name, const auto& change) {
            TensorMap claimed = map;
            change(claimed);
            claims.push_back(tensorMapClaim(claimed));
            claims.back().atom = name;
            claims.back().checks.front().probe = probe;
        };
        add("right", [](TensorMap&) {});
        if (map.rowBytes() > tmaChunkBytes) {
            add("shorter rows", [](TensorMap& wrong) { wrong.box.front() -= tmaChunkBytes / wrong.elementBytes(); });
        }
        const std::vector<ByteRun> runs = runsOf(map);
        if (std::ranges::any_of(runs, [](const ByteRun& run) { return run.globalByte != ByteRun::fill; })) {
            add("another place", [](TensorMap& wrong) { wrong.coords.front() += tmaChunkBytes; });
        }
        if (map.swizzleBytes > 0 && map.rows() >= 8 && runs.size() >= 16) {
            add("no swizzle", [](TensorMap& wrong) { wrong.swizzleBytes = 0; });
        }
    }
    return claims;
}

} // namespace warplens
