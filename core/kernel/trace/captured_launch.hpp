#pragma once

#include "core/kernel/trace/addresses.hpp"
#include "core/kernel/trace/launch.hpp"

namespace warplens::trace {

/// The device code of one source file of a program.
struct CapturedCode {
    std::string ptx;
    ptx::SourceLines lines;
    std::string mainSource; ///< The text of the program's first file, whose lines those are.
    bool isOptimized = false;
};

/// A piece of device memory. Its place in a list is its slot, and so gives its address.
struct Allocation {
    Contents contents;  ///< It is empty if the slot is free, or if the launch does not touch it.
    std::string symbol; ///< For a variable of the kernel's module, its name in the PTX.
};

/// All that a launch of a program needs in order to be traced without that program.
struct CapturedLaunch {
    std::shared_ptr<const CapturedCode> code;
    std::string symbol;
    Dim3 grid;
    Dim3 block;
    std::optional<Dim3> cluster;
    std::int64_t sharedBytes = 0;
    std::vector<std::vector<std::uint8_t>> parameters;
    std::vector<Allocation> memory;
};

/// The name of the type of an array whose real type is not known.
inline constexpr std::string_view untypedWord = "4-byte word";

/// The address of the allocation in a slot, which the simulator and the captured program share.
[[nodiscard]] constexpr Bits addressOfAllocation(std::size_t slot) {
    return addresses::inSlot(addresses::firstArraySlot + slot, 0);
}

/// The slot of the allocation that an address leads into or to the end of.
[[nodiscard]] std::optional<std::size_t> allocationAt(Bits address, std::span<const Array> arrays);

/// The arrays of a captured launch, in the order of their slots. They take their names and types from the parameters
/// and the tensor maps that point at them, as far as those tell.
[[nodiscard]] std::vector<Array> arraysOf(const CapturedLaunch& launch, std::span<const ptx::SourceName> parameters);

/// True if a byte of an array belongs to the address of one of `arrays`, or to a tensor map.
[[nodiscard]] bool isPartOfAddress(const Array& array, std::int64_t offset, std::span<const Array> arrays);

} // namespace warplens::trace
