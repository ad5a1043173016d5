// The short cut for the commonest access of all: a weak load of a whole warp from one array.

#include "core/kernel/sim/array_access.hpp"
#include "core/kernel/sim/transfer.hpp"
#include "core/kernel/trace/addresses.hpp"

namespace warplens::trace {
namespace {

/// What a load has in the place of stored bytes.
constexpr Payload nothingStored{};

template <class Unit>
Bits unitAt(const std::uint8_t* place) {
    Unit unit;
    std::memcpy(&unit, place, sizeof unit);
    return static_cast<Bits>(unit);
}

/// Loads one unit in each lane, from the bytes that `placeOf(offset)` gives.
template <class Unit, class PlaceOf>
void gatherUnits(const Execution& execution, std::size_t row, const LaneOffsets& offsets, bool isUniform,
                 const PlaceOf& placeOf) {
    RegisterFile& registers = execution.warp.registers;
    if (execution.lanes != execution.warp.live) {
        Lanes& held = registers.toChange(row);
        forEachLane(execution.lanes, [&](int lane) { held[lane] = unitAt<Unit>(placeOf(offsets[lane])); });
    } else if (isUniform) {
        registers.setUniform(row, unitAt<Unit>(placeOf(offsets[0])));
    } else {
        Lanes& held = registers.toOverwrite(row);
        WARPLENS_EACH_LANE
        for (int lane = 0; lane < warpSize; ++lane) {
            held[lane] = unitAt<Unit>(placeOf(offsets[lane]));
        }
    }
}

template <class PlaceOf>
void gatherAllUnits(const Execution& execution, const Packing& packing, const LaneOffsets& offsets, bool isUniform,
                    const PlaceOf& placeOf) {
    const std::vector<ptx::Term>& targets = execution.instruction.arguments.front().terms;
    for (int unit = 0; unit < packing.units; ++unit) {
        const std::size_t row = execution.rowOf(targets[unit]);
        const auto placeOfUnit = [&, at = unit * packing.unitBytes](Offset offset) { return placeOf(offset) + at; };
        if (packing.unitBytes == 4) {
            gatherUnits<std::uint32_t>(execution, row, offsets, isUniform, placeOfUnit);
        } else if (packing.unitBytes == 2) {
            gatherUnits<std::uint16_t>(execution, row, offsets, isUniform, placeOfUnit);
        } else if (packing.unitBytes == 8) {
            gatherUnits<std::uint64_t>(execution, row, offsets, isUniform, placeOfUnit);
        } else {
            gatherUnits<std::uint8_t>(execution, row, offsets, isUniform, placeOfUnit);
        }
        if (packing.isSigned) {
            Lanes values = execution.warp.registers.lanes(row);
            extendSigns(values, packing.unitBytes);
            execution.write(targets[unit], values);
        }
    }
}

} // namespace

bool loadPlainly(const Execution& execution, const MemoryRequest& request, const Packing& packing) {
    const ptx::Term& base = execution.instruction.arguments[1].terms.front();
    RegisterFile& registers = execution.warp.registers;
    const bool isRegister = base.kind == ptx::Term::Kind::Register;
    const RegisterFile::Head& head = registers.heads()[isRegister ? execution.rowOf(base) : RegisterFile::zeroRow];
    const Lanes* const pointers = head.isVarying ? &registers.lanes(execution.rowOf(base)) : nullptr;
    Addressing addressing{base.value + (isRegister ? 0 : execution.launch.addressOf(base))};
    const Bits pointer = pointers != nullptr ? (*pointers)[execution.firstLane()] : head.value;
    const Bits address = pointer + addressing.addend;
    const bool isShort = request.space == Space::Shared;
    const std::size_t index =
        addresses::slotOf(isShort ? addresses::fromShared(address) : address) - addresses::firstArraySlot;
    std::vector<Array>& arrays = execution.launch.trace.arrays;
    if (index >= arrays.size() || !canReach(request.space, arrays[index].space)) {
        return false;
    }
    Array& array = arrays[index];
    addressing.bits = isShort ? 0xFFFFFFFF : ~Bits{0};
    addressing.start = isShort ? addresses::toShared(addresses::of(index, array)) : addresses::of(index, array);
    Location location;
    if (!(pointers != nullptr ? locate(*pointers, addressing, execution.lanes, array, request.bytes, location)
                              : locate(pointer, addressing, array, request.bytes, location))) {
        return false;
    }
    const auto& [offsets, pattern] = location;
    execution.launch.notify(&ValueObserver::transferring, execution, request);
    if (array.space == Space::Shared) {
        gatherAllUnits(
            execution, packing, offsets, pattern.isUniform,
            [memory = execution.block.shared.data() + array.sharedOffset](Offset at) { return memory + at; });
    } else {
        Offset page = ~Offset{0};
        const std::uint8_t* bytes = nullptr;
        gatherAllUnits(execution, packing, offsets, pattern.isUniform, [&](Offset at) {
            if (std::exchange(page, at / Contents::pageBytes) != at / Contents::pageBytes) {
                bytes = array.contents.toRead(page * Contents::pageBytes);
            }
            return bytes + at % Contents::pageBytes;
        });
    }
    announce({execution, request, execution.block, index, execution.lanes, offsets, pattern, nothingStored,
              execution.lanes});
    execution.launch.notify(&ValueObserver::unpacked, execution, packing);
    return true;
}

} // namespace warplens::trace
