#include "gpu/kernels/emulation.hpp"

#include "core/base/words.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace warplens {
namespace {

constexpr int anyLater = std::numeric_limits<int>::max();

struct Emulation {
    std::string_view shape; ///< A part of the mnemonic, as `type` is.
    std::string_view type;
    int firstSm = 0;
    int lastSm = anyLater;
    std::string_view by;
};

constexpr auto emulations = std::to_array<Emulation>({
    {".m8n8k4.", ".f16.", 80, anyLater, "shuffles and ordinary FMAs, without the tensor cores"},
    {"", "4.s32", 90, anyLater, "two 8-bit MMAs on unpacked values"},
    {".m16n8k32.row", ".e4m3.", 90, 119, "two f16 MMAs on converted values"},
    {".m16n8k32.row", ".e5m2.", 90, 119, "two f16 MMAs on converted values"},
    {"", ".xor.popc", 90, 99, "two and.popc MMAs"},
    {"", ".popc", 100, anyLater, "8-bit MMAs on unpacked values"},
    {".m16n8k", ".f64.", 100, anyLater, "several 8x8x4 MMAs"},
    {".m8n8k16.", "8.s32", 100, anyLater, "a 16x8x16 MMA"},
});

} // namespace

std::string_view emulationOf(std::string_view mnemonic, int sm) {
    const auto* const found = std::ranges::find_if(emulations, [&](const Emulation& one) {
        return sm >= one.firstSm && sm <= one.lastSm && holds(mnemonic, one.shape) && holds(mnemonic, one.type);
    });
    return mnemonic.starts_with("mma.sync") && found != emulations.end() ? found->by : "";
}

} // namespace warplens
