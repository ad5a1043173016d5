#include "core/kernel/sim/transfer.hpp"

namespace warplens::trace {
namespace {

/// Calls `visit(route, register)` for the routes of the executing lanes.
template <class Visit>
void forEachMapping(const Execution& execution, const Packing& packing, const Visit& visit) {
    for (const ElementMapping& mapping : packing.mappings) {
        if ((execution.lanes & maskOf(mapping.lane)) != 0) {
            visit(mapping, execution.term(packing.argument, mapping.part));
        }
    }
}

} // namespace

void pack(const Execution& execution, const Packing& packing, Payload& payload) {
    const int size = packing.unitBytes;
    Lanes scratch;
    forEachMapping(execution, packing, [&](const ElementMapping& mapping, const ptx::Term& source) {
        const Bits value = execution.view(source, scratch)[mapping.lane] >> 8U * mapping.byte;
        copyBytes(&payload[mapping.payloadLane][mapping.payloadByte], &value, size);
    });
    for (int unit = 0; packing.mappings.empty() && unit < packing.units; ++unit) {
        const Lanes& values = execution.view(execution.term(packing.argument, unit), scratch);
        forEachLane(execution.lanes,
                    [&, at = unit * size](int lane) { copyBytes(&payload[lane][at], &values[lane], size); });
    }
    execution.launch.notify(&ValueObserver::packed, execution, packing);
}

void unpack(const Execution& execution, const Packing& packing, const Payload& payload) {
    const int size = packing.unitBytes;
    const ptx::Type type{packing.isSigned ? ptx::Type::Kind::Signed : ptx::Type::Kind::Unsigned, 8 * size};
    forEachMapping(execution, packing, [&](const ElementMapping& mapping, const ptx::Term& target) {
        if (target.kind != ptx::Term::Kind::Register) {
            throw ptx::Unsupported("its destination is not a register");
        }
        Bits& held = execution.warp.registers.toChange(execution.rowOf(target))[mapping.lane];
        const unsigned shift = 8U * mapping.byte;
        held ^= type.extended(held >> shift ^ numberIn(&payload[mapping.payloadLane][mapping.payloadByte], size))
                << shift;
    });
    for (int unit = 0; packing.mappings.empty() && unit < packing.units; ++unit) {
        Lanes values;
        forEachLane(execution.lanes, [&, at = unit * size](int lane) {
            values[lane] = type.extended(numberIn(&payload[lane][at], size));
        });
        execution.write(execution.term(packing.argument, unit), values);
    }
    execution.launch.notify(&ValueObserver::unpacked, execution, packing);
}

} // namespace warplens::trace
