#include "core/kernel/sim/special_registers.hpp"

#include "core/kernel/sim/execution.hpp"
#include "core/kernel/trace/addresses.hpp"

namespace warplens::trace {
namespace {

using In = const Execution&;

/// Time is counted in the instructions of the block, so it does not depend on which other blocks run.
Bits clock(In in, int /*lane*/, std::size_t /*axis*/) {
    return in.block.steps;
}

Bits reservedShared(In in, int /*lane*/, std::size_t /*axis*/) {
    const std::vector<Array>& arrays = in.launch.trace.arrays;
    return addresses::toShared(addresses::of(arrays.size() - 1, arrays.back()));
}

/// The driver passes this address in `%envreg1` and `%envreg2`.
Bits workspaceAddress(In in) {
    const std::vector<Array>& arrays = in.launch.trace.arrays;
    const auto array = std::ranges::find(arrays, gridWorkspace, &Array::symbol);
    return array != arrays.end() ? addresses::of(array - arrays.begin(), *array) : 0;
}

constexpr Bits below(int lane) {
    return maskOf(lane) - 1;
}

// A name that ends in a dot is followed by x, y or z.
constexpr auto registers = std::to_array<std::pair<std::string_view, SpecialRegister>>({
    {"%tid.",
     {[](In in, int lane, std::size_t axis) -> Bits {
          return in.warp.registers.lanes(RegisterFile::threadIndexRows + axis)[lane];
      },
      false, RegisterFile::threadIndexRows}},
    {"%ntid.", {[](In in, int, std::size_t axis) -> Bits { return in.launch.trace.block.sides[axis]; }}},
    {"%ctaid.",
     {[](In in, int, std::size_t axis) -> Bits { return in.block.place[axis]; }, true, RegisterFile::blockIndexRows}},
    {"%nctaid.", {[](In in, int, std::size_t axis) -> Bits { return in.launch.trace.grid.sides[axis]; }}},
    {"%laneid", {[](In, int lane, std::size_t) -> Bits { return lane; }, false}},
    {"%lanemask_eq", {[](In, int lane, std::size_t) -> Bits { return maskOf(lane); }, false}},
    {"%lanemask_lt", {[](In, int lane, std::size_t) { return below(lane); }, false}},
    {"%lanemask_le", {[](In, int lane, std::size_t) { return below(lane) | maskOf(lane); }, false}},
    {"%lanemask_gt", {[](In, int lane, std::size_t) { return allLanes ^ below(lane) ^ maskOf(lane); }, false}},
    {"%lanemask_ge", {[](In, int lane, std::size_t) { return allLanes ^ below(lane); }, false}},
    {"WARP_SZ", {[](In, int, std::size_t) -> Bits { return warpSize; }}},
    {"%warpid", {[](In in, int, std::size_t) -> Bits { return in.warp.number; }}},
    {"%smid", {[](In, int, std::size_t) -> Bits { return 0; }}},
    {"%nsmid", {[](In, int, std::size_t) -> Bits { return 1; }}},
    {"%clock", {clock}},
    {"%clock64", {clock}},
    {"%globaltimer", {clock}},
    {"%dynamic_smem_size", {[](In in, int, std::size_t) -> Bits { return in.launch.setup.launch.sharedBytes; }}},
    {"%cluster_ctarank", {[](In in, int, std::size_t) -> Bits { return in.block.rank; }}},
    {"%cluster_nctarank", {[](In in, int, std::size_t) -> Bits { return in.launch.setup.cluster.count(); }}},
    {"%cluster_ctaid.",
     {[](In in, int, std::size_t axis) -> Bits { return in.block.place[axis] % in.launch.setup.cluster.sides[axis]; }}},
    {"%cluster_nctaid.", {[](In in, int, std::size_t axis) -> Bits { return in.launch.setup.cluster.sides[axis]; }}},
    {"%clusterid.",
     {[](In in, int, std::size_t axis) -> Bits { return in.block.place[axis] / in.launch.setup.cluster.sides[axis]; }}},
    {"%nclusterid.",
     {[](In in, int, std::size_t axis) -> Bits { return in.launch.setup.gridOfClusters().sides[axis]; }}},
    {"%is_explicit_cluster", {[](In in, int, std::size_t) -> Bits {
         return in.launch.setup.launch.cluster || in.launch.setup.cluster.count() > 1 ? 1 : 0;
     }}},
    {"%envreg1", {[](In in, int, std::size_t) { return workspaceAddress(in) >> 32U; }}},
    {"%envreg2", {[](In in, int, std::size_t) { return workspaceAddress(in) & 0xFFFFFFFF; }}},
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
            return {special.read, special.isUniform, special.firstRow, hasAxis ? axis : 0};
        }
    }
    return {};
}

} // namespace warplens::trace
