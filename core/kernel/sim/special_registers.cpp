#include "core/kernel/sim/special_registers.hpp"

#include "core/kernel/sim/addresses.hpp"
#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {
namespace {

using In = const Execution&;
using Axis = std::size_t;

/// Time is counted in instructions.
Bits clock(In in, int /*lane*/, Axis /*axis*/) {
    return in.launch.steps;
}

Bits reservedShared(In in, int /*lane*/, Axis /*axis*/) {
    const std::vector<Array>& arrays = in.launch.trace.arrays;
    return addresses::toShared(addresses::of(arrays.size() - 1, arrays.back()));
}

constexpr Bits below(int lane) {
    return maskOf(lane) - 1;
}

// A name that ends in a dot is followed by x, y or z.
constexpr auto registers = std::to_array<std::pair<std::string_view, SpecialRegister>>({
    {"%tid.", {[](In in, int lane, Axis axis) -> Bits { return in.warp.threadIndices[axis][lane]; }, false}},
    {"%ntid.", {[](In in, int, Axis axis) -> Bits { return in.launch.trace.block.sides[axis]; }}},
    {"%ctaid.", {[](In in, int, Axis axis) -> Bits { return in.block.place[axis]; }}},
    {"%nctaid.", {[](In in, int, Axis axis) -> Bits { return in.launch.trace.grid.sides[axis]; }}},
    {"%laneid", {[](In, int lane, Axis) -> Bits { return lane; }, false}},
    {"%lanemask_eq", {[](In, int lane, Axis) -> Bits { return maskOf(lane); }, false}},
    {"%lanemask_lt", {[](In, int lane, Axis) { return below(lane); }, false}},
    {"%lanemask_le", {[](In, int lane, Axis) { return below(lane) | maskOf(lane); }, false}},
    {"%lanemask_gt", {[](In, int lane, Axis) { return allLanes ^ below(lane) ^ maskOf(lane); }, false}},
    {"%lanemask_ge", {[](In, int lane, Axis) { return allLanes ^ below(lane); }, false}},
    {"WARP_SZ", {[](In, int, Axis) -> Bits { return warpSize; }}},
    {"%warpid", {[](In in, int, Axis) -> Bits { return in.warp.number; }}},
    {"%smid", {[](In, int, Axis) -> Bits { return 0; }}},
    {"%nsmid", {[](In, int, Axis) -> Bits { return 1; }}},
    {"%clock", {clock}},
    {"%clock64", {clock}},
    {"%globaltimer", {clock}},
    {"%dynamic_smem_size", {[](In in, int, Axis) -> Bits { return in.launch.setup.launch.sharedBytes; }}},
    {"%reserved_smem_offset_1", {reservedShared}},
});

} // namespace

SpecialRegister specialRegisterNamed(std::string_view name) {
    const std::size_t axis = name.size() > 2 && name[name.size() - 2] == '.' ? std::string_view("xyz").find(name.back())
                                                                             : std::string_view::npos;
    const bool hasAxis = axis != std::string_view::npos;
    name.remove_suffix(hasAxis ? 1 : 0);
    for (const auto& [known, special] : registers) {
        if (name == known) {
            return {special.read, special.isUniform, hasAxis ? axis : 0};
        }
    }
    return {};
}

} // namespace warplens::trace
