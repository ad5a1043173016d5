#include "core/views/banks/access_grids.hpp"

#include <fmt/core.h>

namespace warplens {

Grid lanesGridOf(const WarpAccess& access) {
    const Schedule schedule = scheduleOf(access);
    const std::vector<Phase>& phases = schedule.phases;
    const Extent extent = phases.empty() ? Extent{1, warpSize} : Extent{std::ssize(phases), phases.front().lanes};
    const auto cellOf = [&](std::int32_t lane, std::int64_t) {
        return Cell{static_cast<std::int64_t>(schedule.phaseOf(lane)), lane % extent.cols};
    };
    Grid grid =
        footprint({.name = "Lanes", .extent = extent, .rowAxis = "phase", .colAxis = "lane"}, access, 1, cellOf);
    grid.cellScale = {extent.cols <= 16 ? 1.6 : 1, 1.5}; // The frames of collisions need room around the numbers.
    grid.marks.resize(extent.rows * extent.cols);
    for (const Collision& collision : collisionsOf(access)) {
        for (const std::int32_t lane : collision.lanes) {
            grid.marks[extent.indexOf(cellOf(lane, 0))] = Mark::Severe;
        }
    }
    return grid;
}

Grid banksGridOf(const WarpAccess& access) {
    const Schedule schedule = scheduleOf(access);
    Grid grid = footprint({.name = "Banks",
                           .extent = {std::max<std::int64_t>(1, schedule.cost().actual), nvidia.banks},
                           .rowAxis = "wavefront",
                           .colAxis = "bank"},
                          access, std::max<std::int64_t>(1, access.kind.bytes / nvidia.bytesPerBank),
                          [&](std::int32_t lane, std::int64_t word) {
                              return Cell{schedule.wavefront[lane], banksOf(access, lane)[word]};
                          });
    for (std::size_t phase = 1; schedule.ways() > 1 && phase < schedule.phases.size(); ++phase) {
        grid.blocks.rows.push_back({schedule.phases[phase].firstWavefront, Border::Warp});
    }
    for (std::size_t phase = 0; !grid.blocks.rows.empty() && phase < schedule.phases.size(); ++phase) {
        const bool isLast = phase + 1 == schedule.phases.size();
        grid.rowGroups.push_back({schedule.phases[phase].firstWavefront,
                                  isLast ? grid.extent.rows : schedule.phases[phase + 1].firstWavefront,
                                  fmt::format("phase {}", phase)});
    }
    return grid;
}

std::string collisionsKey(const WarpAccess& access, std::optional<std::size_t> phase) {
    std::vector<Collision> collisions = collisionsOf(access);
    std::erase_if(collisions, [&](const Collision& one) { return phase.value_or(one.phase) != one.phase; });
    if (collisions.empty()) {
        return "Each row of Banks is one wavefront.";
    }
    return fmt::format("Orange frames the lanes that collide: in phase {}, {}{}.", collisions.front().phase,
                       toString(collisions.front()),
                       collisions.size() > 1 ? fmt::format(" (1 of {} collisions)", collisions.size()) : "");
}

} // namespace warplens
