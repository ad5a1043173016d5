#include "app/platform/process/warm_worker.hpp"
#include "gpu/verify/report.hpp"
#include "tests/bench/bench.hpp"

#include <fmt/core.h>

namespace warplens {

void reportVerification() {
    const Catalogue catalogue;
    WarmWorker worker;
    const auto verify = [&](const std::string& source) {
        const Claim claim = claimOf(evaluate(source, catalogue).subject, {}, catalogue);
        return std::string(statusOf(worker.verify({&claim, 1}, {}).verdicts.front()));
    };
    try {
        std::string status;
        const double start = millisecondsOf([&] { status = verify("SM75_U32x1_LDSM_N"); });
        fmt::print("Text to verdict on {}, whose worker took {:.0f} ms to start and answer\n\n{:>10} {:>10} {:>10}\n",
                   worker.greeting({}).devices.front().name, start, "first, ms", "again, ms", "worst, ms");
        for (const std::string& source :
             {std::string("SM80_16x8x16_F32F16F16F32_TN"), std::string("SM80_16x8x256_S32U1U1S32_TN_XORPOPC"),
              std::string("SM75_U16x8_LDSM_T"), std::string("SM90_64x256x16_F32F16F16_SS"),
              std::string("GMMA_64x256x64_F32E4M3E4M3_SS_TN"), tiledMma(128)}) {
            std::vector<double> times(12);
            std::ranges::generate(times, [&] { return millisecondsOf([&] { status = verify(source); }); });
            const std::vector<double> again(times.begin() + 1, times.end());
            fmt::print("{:>10.0f} {:>10.1f} {:>10.1f}  {} {}\n", times.front(), quantile(again), quantile(again, 1),
                       status, source);
        }
    } catch (const GpuError& error) {
        fmt::print("Verification is skipped: {}\n", error.what());
    }
}

} // namespace warplens
