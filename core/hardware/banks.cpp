#include "core/hardware/banks.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/names.hpp"
#include "core/base/ranges.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace warplens {
namespace {

/// The size of a lane's access, rounded up to a word, as a power of two. Accesses are aligned, so two lanes either
/// share all the words of such a piece, or all its banks, or nothing.
int log2PieceOf(const AccessKind& kind) {
    return std::countr_zero(static_cast<unsigned>(std::max<std::int64_t>(kind.bytes, nvidia.bytesPerBank)));
}

bool sharesWithPartners(const WarpAccess& access, int distance) {
    for (int lane = 0; lane < warpSize; ++lane) {
        const int partner = lane ^ distance;
        if (access.isActive(lane) && access.isActive(partner) && access.addresses[lane] != access.addresses[partner]) {
            return false;
        }
    }
    return true;
}

int lanesPerPhase(const WarpAccess& access) {
    const AccessKind& kind = access.kind;
    const auto lanes = static_cast<int>(nvidia.bytesPerLine() >> log2PieceOf(kind));
    const bool isPlainWideLoad = !kind.isStore && kind.matrices == 0 && kind.bytes > nvidia.bytesPerBank;
    return isPlainWideLoad && (sharesWithPartners(access, 1) || sharesWithPartners(access, 2)) ? 2 * lanes : lanes;
}

/// Returns how many wavefronts one phase takes. `turns` gets the wavefront of each active lane, counted from 0.
int serve(const WarpAccess& access, int firstLane, int lanes, std::array<int, warpSize>& turns) {
    const int log2Piece = log2PieceOf(access.kind);
    const std::int64_t piecesPerLine = nvidia.bytesPerLine() >> log2Piece;
    std::array<int, nvidia.banks> queued{};
    int most = 0;
    for (int lane = firstLane; lane < firstLane + lanes; ++lane) {
        if (!access.isActive(lane)) {
            continue;
        }
        const std::int64_t piece = access.addresses[lane] >> log2Piece;
        int& queue = queued[piece & (piecesPerLine - 1)];
        int twin = queue == 0 ? lane : firstLane;
        while (twin < lane && access.addresses[twin] >> log2Piece != piece) {
            ++twin;
        }
        turns[lane] = twin < lane ? turns[twin] : queue++;
        most = std::max(most, queue);
    }
    return most;
}

AccessKind parseKind(std::string_view operation, std::optional<std::int64_t> bytes) {
    constexpr auto names = std::to_array<std::string_view>(
        {"ld", "ldmatrix.x1", "ldmatrix.x2", "ldmatrix.x4", "st", "stmatrix.x1", "stmatrix.x2", "stmatrix.x4"});
    const std::size_t place = indexOfName(operation, names, "an instruction on shared memory");
    const int matrices = (1 << place % 4) / 2;
    if (matrices > 0 && bytes.value_or(nvidia.maxVectorBytes) != nvidia.maxVectorBytes) {
        throw InputError(fmt::format("each address of {} stands for a row of 16 bytes", names[place]));
    }
    const std::int64_t width = matrices > 0 ? nvidia.maxVectorBytes : bytes.value_or(0);
    if (width < 1 || width > nvidia.maxVectorBytes || !std::has_single_bit(static_cast<std::uint64_t>(width))) {
        throw InputError(fmt::format("{} needs the number of bytes per lane, which is 1, 2, 4, 8 or 16", names[place]));
    }
    return {place >= 4, static_cast<int>(width), matrices};
}

} // namespace

void requireBankModel(const Hardware& hardware) {
    if (!hardware.hasBankModel) {
        refuseBanksOf(hardware.name);
    }
}

void refuseBanksOf(std::string_view hardware) {
    throw InputError(fmt::format("bank conflicts cannot be counted for {}", hardware),
                     "the rule by which banks serve a warp has been measured only on NVIDIA's GPUs");
}

std::string toString(const AccessKind& kind) {
    const std::string_view verb = kind.isStore ? "st" : "ld";
    return kind.matrices > 0 ? fmt::format("{}matrix.x{}", verb, kind.matrices)
                             : fmt::format("{} of {}", verb, counted(kind.bytes, "byte"));
}

bool WarpAccess::isFullWarp() const {
    return std::count(addresses.begin(), addresses.begin() + kind.lanes(), inactive) == 0;
}

WarpAccess parseAccess(std::string_view operation, std::optional<std::int64_t> bytes, std::string_view addresses) {
    WarpAccess access{parseKind(operation, bytes)};
    const std::vector<std::string_view> words = split(addresses, ", \t\n[]");
    if (std::ssize(words) != warpSize && std::ssize(words) != access.kind.lanes()) {
        throw InputError(fmt::format("a warp has 32 addresses, and this list has {}", words.size()),
                         "write -1 for a lane that takes no part");
    }
    access.addresses.fill(inactive);
    for (int lane = 0; lane < std::ssize(words); ++lane) {
        const std::int64_t address = parseNumber(words[lane]).value_or(inactive - 1);
        if (address < inactive) {
            throw InputError(fmt::format("lane {} has '{}', which is not an address", lane, shortened(words[lane], 40)),
                             "give bytes in decimal, or -1 for a lane that takes no part");
        }
        access.addresses[lane] = lane < access.kind.lanes() ? address : inactive;
        if (access.isActive(lane) && address % access.kind.bytes != 0) {
            throw InputError(
                fmt::format("lane {} has the address {}, which is not a multiple of {}, so a GPU would fault", lane,
                            address, access.kind.bytes));
        }
    }
    return access;
}

Cost Schedule::cost() const {
    return {phases.empty() ? 0 : phases.back().firstWavefront + phases.back().wavefronts, std::ssize(phases)};
}

int Schedule::ways() const {
    return phases.empty() ? 0 : std::ranges::max(phases, {}, &Phase::wavefronts).wavefronts;
}

std::size_t Schedule::phaseOf(int lane) const {
    return std::ranges::upper_bound(phases, lane, {}, &Phase::firstLane) - phases.begin() - 1;
}

Schedule scheduleOf(const WarpAccess& access) {
    Schedule schedule;
    const int lanes = lanesPerPhase(access);
    for (int first = 0, done = 0; first < warpSize; first += lanes) {
        if (const int wavefronts = serve(access, first, lanes, schedule.wavefront); wavefronts > 0) {
            schedule.phases.push_back({first, lanes, done, wavefronts});
            for (int& turn : std::span(schedule.wavefront).subspan(first, lanes)) {
                turn += done;
            }
            done += wavefronts;
        }
    }
    return schedule;
}

Cost costOf(const WarpAccess& access) {
    Cost cost;
    std::array<int, warpSize> turns{};
    const int lanes = lanesPerPhase(access);
    for (int first = 0; first < warpSize; first += lanes) {
        const int wavefronts = serve(access, first, lanes, turns);
        cost = {cost.actual + wavefronts, cost.ideal + std::min(wavefronts, 1)};
    }
    return cost;
}

std::vector<std::int32_t> banksOf(const WarpAccess& access, int lane) {
    std::vector<std::int32_t> banks(std::max<std::int64_t>(1, access.kind.bytes / nvidia.bytesPerBank));
    std::iota(banks.begin(), banks.end(), static_cast<std::int32_t>(nvidia.bankOf(access.addresses[lane])));
    return banks;
}

std::vector<Collision> collisionsOf(const WarpAccess& access) {
    const Schedule schedule = scheduleOf(access);
    std::map<std::pair<std::size_t, std::int32_t>, Collision> byPhaseAndBank;
    for (int lane = 0; lane < warpSize; ++lane) {
        if (access.isActive(lane)) {
            const std::size_t phase = schedule.phaseOf(lane);
            Collision& collision = byPhaseAndBank[{phase, banksOf(access, lane).front()}];
            collision.phase = phase;
            collision.banks = banksOf(access, lane);
            collision.lanes.push_back(lane);
            collision.words =
                std::max(collision.words, schedule.wavefront[lane] - schedule.phases[phase].firstWavefront + 1);
        }
    }
    std::vector<Collision> collisions;
    for (auto& [key, collision] : byPhaseAndBank) {
        if (collision.words > 1) {
            collisions.push_back(std::move(collision));
        }
    }
    return collisions;
}

std::string toString(const Collision& collision) {
    return fmt::format("lanes {} need {} different words in {} {}", rangesText(collision.lanes), collision.words,
                       collision.banks.size() > 1 ? "each of banks" : "bank", rangesText(collision.banks));
}

Cost sectorsOf(const WarpAccess& access) {
    constexpr std::int64_t sectorBytes = nvidia.sectorBytes;
    std::array<std::int64_t, warpSize> sorted = access.addresses;
    std::ranges::sort(sorted);
    std::int64_t addresses = 0;
    std::int64_t sectors = 0;
    for (std::int64_t before = inactive; const std::int64_t address : sorted) {
        addresses += address != before ? 1 : 0;
        sectors += address != before && (before == inactive || address / sectorBytes != before / sectorBytes) ? 1 : 0;
        before = address;
    }
    return {sectors, (addresses * access.kind.bytes + sectorBytes - 1) / sectorBytes};
}

std::string costText(Cost cost, std::string_view unit) {
    return counted(cost.actual, unit) +
           (cost.excess() > 0 ? fmt::format(" where {} would do", cost.ideal) : ", the ideal");
}

} // namespace warplens
