// The collectives that move a matrix fragment: `ldmatrix`, `stmatrix`, `movmatrix`, `wmma.load` and `wmma.store`.

#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/matrix_products.hpp"
#include "core/kernel/sim/transfer.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/core.h>

namespace warplens::trace::decoders {
namespace {

using Kind = Operation::Kind;

ElementMapping mappingOf(const RegisterSlot& holder, std::int64_t payloadLane, std::int64_t payloadByte) {
    const auto byte = [](auto number) { return static_cast<std::uint8_t>(number); };
    return {byte(holder.lane), byte(holder.part), byte(holder.shift / 8), byte(payloadLane), byte(payloadByte)};
}

/// Each 8×8 matrix has one register in every lane. In the payload, each of its rows has a lane.
Packing packingOf8x8(std::size_t argument, int matrices, bool isTransposed) {
    Packing packing{.argument = argument, .unitBytes = 2};
    for (int value = 0; value < 2 * matrices; ++value) {
        for (int lane = 0; lane < warpSize; ++lane) {
            const int across = lane % 4 * 2 + value % 2;
            const auto [row, col] = isTransposed ? std::pair(across, lane / 4) : std::pair(lane / 4, across);
            packing.mappings.push_back(
                mappingOf(registerSlotOf(lane, value, {.bits = 16}), value / 2 * 8 + row, std::int64_t{2} * col));
        }
    }
    return packing;
}

/// Element i of the matrix is value i / 32 of lane i % 32, so each value is one transfer of the whole warp.
struct WmmaCopy {
    Extent extent;          ///< The extent of the matrix, in CuTe's coordinates.
    bool runsAcross = true; ///< The elements of a row are neighbours in memory.
    MemoryRequest request;
    std::vector<Packing> values;
    Bits alignment = 32; ///< The alignment in bytes that the matrix's start must have.

    /// The CUDA Programming Guide's rules for `load_matrix_sync` and `store_matrix_sync`.
    void checkOperands(const Execution& execution, const Lanes& starts, const Lanes& pitches) const {
        constexpr Bits pitchAlignment = 16;
        const int first = execution.firstLane();
        const Bits start = starts[first];
        if (addresses::isLocal(start)) {
            execution.report(Finding::Kind::Undefined,
                             "gives wmma a local variable, but the matrix must be in shared or global memory");
            return;
        }
        if (const Mask differing = lanesWhere(execution.lanes, [&](int lane) {
                return starts[lane] != start || static_cast<std::uint32_t>(pitches[lane] ^ pitches[first]) != 0;
            })) {
            execution.only(differing).report(Finding::Kind::Undefined,
                                             "gives wmma a pointer or a leading dimension that differs from that of "
                                             "its warp's first lane, but all lanes must give the same");
        }
        // The compiler may place a shared array elsewhere than the simulator does, so the array's own start is assumed
        // to be aligned.
        const std::vector<Array>& arrays = execution.launch.trace.arrays;
        const Bits index = addresses::slotOf(start) - addresses::firstArraySlot;
        const Bits inArray = index < arrays.size() ? start - addresses::of(index, arrays[index]) : start;
        if (start % pitchAlignment != 0 || (start % alignment != 0 && inArray % alignment != 0)) {
            execution.report(
                Finding::Kind::Misaligned,
                fmt::format("gives wmma a matrix that does not start on a multiple of {} bytes", alignment));
        }
        if (execution.instruction.arguments.size() > 2 && pitches[first] * request.bytes % pitchAlignment != 0) {
            execution.report(
                Finding::Kind::Misaligned,
                fmt::format("gives wmma a leading dimension of {}, but it must be a multiple of {}, which is "
                            "{} bytes",
                            static_cast<std::int32_t>(pitches[first]), pitchAlignment / request.bytes, pitchAlignment));
        }
    }

    void operator()(const Execution& execution) const {
        const Lanes starts = execution.addressesOf(request.addressArgument, request.space);
        Lanes pitches;
        pitches.fill(runsAcross ? extent.cols : extent.rows);
        pitches = execution.instruction.arguments.size() > 2 ? execution.read(execution.term(2)) : pitches;
        checkOperands(execution, starts, pitches);
        const std::int64_t pitch = static_cast<std::int32_t>(pitches[execution.firstLane()]);
        execution.launch.notify(&Observer::warpSynchronized, execution, execution.lanes);
        MemoryRequest part = request;
        for (std::int64_t index = 0; const Packing& packing : values) {
            Lanes addresses = starts;
            for (Bits& address : addresses) {
                const auto [row, col] = extent.cellAt(index++);
                address += (runsAcross ? row * pitch + col : row + col * pitch) * request.bytes;
            }
            Payload payload{};
            if (request.op == Op::Write) {
                pack(execution, packing, payload);
            }
            transfer(execution, part, addresses, payload);
            if (request.op == Op::Read) {
                unpack(execution, packing, payload);
            }
            part.continues = true;
        }
        execution.launch.notify(&Observer::warpSynchronized, execution, execution.lanes);
    }
};

} // namespace

Operation matrixCopy(const Decoding& decoding) {
    const ptx::Opcode& opcode = decoding.opcode;
    const bool isStore = opcode.name() == "stmatrix";
    const int matrices = 1 << opcode.choice({"x1", "x2", "x4"}).value_or(0);
    const MemoryRequest request{.op = isStore ? Op::Write : Op::Read,
                                .space = opcode.space(),
                                .bytes = 16,
                                .addressArgument = isStore ? 0U : 1U,
                                .matrices = matrices};
    const Packing packing = packingOf8x8(isStore ? 1 : 0, matrices, opcode.has("trans"));
    return {Kind::WholeWarp, [=](const Execution& execution) {
                Payload payload{};
                if (isStore) {
                    pack(execution, packing, payload);
                }
                const Mask rows = execution.lanes & allLanes >> (warpSize - 8 * matrices);
                transfer(execution.only(rows), request, execution.addressesOf(request.addressArgument, request.space),
                         payload);
                if (!isStore) {
                    unpack(execution, packing, payload);
                }
            }};
}

Operation matrixTranspose(const Decoding& /*decoding*/) {
    return {Kind::WholeWarp,
            [from = packingOf8x8(1, 1, false), to = packingOf8x8(0, 1, true)](const Execution& execution) {
                Payload payload{};
                pack(execution, from, payload);
                unpack(execution, to, payload);
            }};
}

Operation wmmaCopy(const Decoding& decoding) {
    const ptx::Opcode& opcode = decoding.opcode;
    const PerAxis<std::int64_t> shape = wmmaShapeOf(opcode);
    const auto operand = static_cast<Operand>(opcode.choice({"a", "b"}).value_or(2));
    const ptx::Type type = opcode.type();
    const bool isStore = opcode.has("store");
    const std::size_t argument = isStore ? 1 : 0;
    const std::int64_t fragmentBytes =
        std::min<std::int64_t>(std::ssize(decoding.terms(argument)), 8) * std::max(4, type.bits / 8);
    // PTX takes B as K×N. CUDA's guide asks that every matrix start on 32 bytes, but for 8-bit integers PTX asks for
    // less, and NVIDIA's own sample relies on that.
    WmmaCopy copy{.extent = {shape[rowAxis(operand)], shape[columnAxis(operand)]},
                  .runsAcross = opcode.has("row") != (operand == Operand::B),
                  .request = {.op = isStore ? Op::Write : Op::Read,
                              .space = opcode.space(),
                              .bytes = type.bits / 8,
                              .addressArgument = 1 - argument,
                              .isWarpWide = true},
                  .alignment = type.bits == 8 ? 16U : 32U};
    const std::int64_t distinct = copy.extent.rows * copy.extent.cols / warpSize;
    // A fragment of halves has room for each element more than once.
    const std::int64_t held = isStore ? distinct : std::max(distinct, fragmentBytes / copy.request.bytes);
    for (std::int64_t value = 0; value < distinct; ++value) {
        copy.values.push_back({.argument = argument, .unitBytes = copy.request.bytes, .continues = value > 0});
    }
    for (std::int64_t slot = 0; slot < held * warpSize; ++slot) {
        const std::int64_t lane = slot % warpSize;
        copy.values[slot / warpSize % distinct].mappings.push_back(
            mappingOf(registerSlotOf(lane, slot / warpSize, type), lane, 0));
    }
    return {Kind::WholeWarp, std::move(copy)};
}

} // namespace warplens::trace::decoders
