// Bulk copies, with a tensor map or without (PTX ISA, "Data Movement and Conversion Instructions: Bulk copy"). As with
// `cp.async`, the simulator moves the bytes when the copy is issued, and the observers allow for any time until the
// wait.

#include "core/kernel/sim/array_access.hpp"
#include "core/kernel/sim/clusters.hpp"
#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/mbarriers.hpp"
#include "core/kernel/sim/transfer.hpp"
#include "core/kernel/trace/addresses.hpp"
#include "core/kernel/trace/tensor_map_bytes.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

/// 16 bytes on their way. Only the first `bytes` lie inside the tensor.
struct Piece {
    Bits source = 0;
    Bits target = 0;
    int bytes = tmaChunkBytes;
};

/// What one thread's instruction copies.
struct BulkPlan {
    std::vector<Piece> pieces;
    int swizzleBytes = 0;
    Bits fill = 0;                ///< Eight bytes of what a load writes outside the tensor.
    std::string_view elementType; ///< Its name in PTX, if there is a tensor map.
};

/// Makes a request once for each size that the pieces have.
void transferBySize(const Execution& execution, MemoryRequest& request, std::span<const Piece> pieces,
                    const Lanes& addresses, Payload& payload, const Update& update = {}) {
    for (Mask left = execution.lanes; left != 0;) {
        request.bytes = pieces[std::countr_zero(left)].bytes;
        const Mask alike = lanesWhere(left, [&](int lane) { return pieces[lane].bytes == request.bytes; });
        if (request.bytes > 0) {
            transfer(execution.only(alike), request, addresses, payload, update);
            request.continues = true;
        }
        left &= ~alike;
    }
}

class BulkCopy {
public:
    explicit BulkCopy(const Decoding& decoding)
        : m_signals(decoding.opcode.has("mbarrier::complete_tx::bytes")), m_hasMap(decoding.opcode.has("tensor")),
          m_isMulticast(decoding.opcode.has("multicast::cluster")), m_target(decoding.opcode.space()),
          m_source(m_target == Space::Shared && decoding.opcode.has("global") ? Space::Global : Space::Shared),
          m_rank(decoding.opcode.choice({"1d", "2d", "3d", "4d", "5d"}).value_or(0) + 1),
          m_barrierArgument(m_hasMap ? 2 : 3) {
        constexpr auto reductions =
            std::to_array<std::string_view>({"add", "min", "max", "inc", "dec", "and", "or", "xor"});
        if (const auto* const name = std::ranges::find_first_of(reductions, decoding.opcode.words());
            name != reductions.end()) {
            m_reduction = *name;
            m_reducedType = m_hasMap ? "" : decoding.opcode.words().back();
        }
        if (m_hasMap && decoding.terms(m_signals ? 1 : 0).size() != 1 + m_rank) {
            throw ptx::Unsupported("the number of its coordinates is not that of its dimensions");
        }
    }

    void operator()(const Execution& execution) const {
        execution.launch.trace.hasPipelines = true;
        // CUTLASS has a whole warp start each store. Stores of the same bytes to the same place count as one.
        const bool isOne = !m_signals && m_reduction.empty() && hasUniformOperands(execution);
        forEachTurn(execution.launch, isOne ? maskOf(execution.firstLane()) : execution.lanes, [&](int lane) {
            const Execution issuer = execution.only(maskOf(lane));
            BulkPlan plan = m_hasMap ? boxOf(issuer) : bytesOf(issuer);
            if (m_signals) {
                load(issuer, plan);
                return;
            }
            std::erase_if(plan.pieces, [](const Piece& piece) { return piece.bytes == 0; });
            const auto agentOf = [&](SyncPoint::Kind kind) {
                return Agent{
                    Engine::BulkStore, {kind, &issuer.block, issuer.threadOf(lane).thread}, lane, plan.swizzleBytes};
            };
            move(issuer, plan, agentOf(SyncPoint::Kind::BulkReads), agentOf(SyncPoint::Kind::BulkWrites));
        });
    }

private:
    /// A tensor map in the parameters has an address of its own in each thread's stack.
    [[nodiscard]] static bool hasUniformOperands(const Execution& execution) {
        const auto isUniform = [&](const ptx::Term& term) {
            Lanes values = execution.read(term);
            std::ranges::for_each(values, [](Bits& value) {
                value = addresses::isLocal(value) ? addresses::offsetInStack(value) : value;
            });
            return lanesWhere(execution.lanes,
                              [&](int lane) { return values[lane] != values[execution.firstLane()]; }) == 0;
        };
        return std::ranges::all_of(execution.instruction.arguments, [&](const ptx::Argument& argument) {
            return std::ranges::all_of(argument.terms, isUniform);
        });
    }
    [[nodiscard]] static Bits operandOf(const Execution& issuer, std::size_t place, std::size_t part = 0) {
        Lanes scratch;
        return issuer.view(issuer.term(place, part), scratch)[issuer.firstLane()];
    }
    [[nodiscard]] static Bits addressOf(const Execution& issuer, std::size_t place, Space space) {
        return space == Space::Shared ? addresses::fromShared(operandOf(issuer, place)) : operandOf(issuer, place);
    }

    [[nodiscard]] BulkPlan bytesOf(const Execution& issuer) const {
        const Bits target = addressOf(issuer, 0, m_target);
        const Bits source = addressOf(issuer, 1, m_source);
        const Bits bytes = operandOf(issuer, 2) & 0xFFFFFFFF;
        if ((target | source | bytes) % tmaChunkBytes != 0) {
            issuer.halt(
                Finding::Kind::Misaligned,
                fmt::format(
                    "starts a bulk copy of {} bytes, but its size and both its addresses must be multiples of 16",
                    bytes));
        }
        if (std::cmp_greater(bytes, issuer.block.shared.size())) {
            issuer.halt(Finding::Kind::OutOfBounds,
                        fmt::format("starts a bulk copy of {} bytes, which is more than its shared memory", bytes));
        }
        BulkPlan plan;
        for (Bits at = 0; at < bytes; at += tmaChunkBytes) {
            plan.pieces.push_back({source + at, target + at});
        }
        return plan;
    }

    [[nodiscard]] BoundTensorMap mapOf(const Execution& issuer, std::size_t place) const {
        const Bits address = operandOf(issuer, place);
        const std::vector<ptx::Slot>& parameters = issuer.launch.program.kernel().function().parameters;
        if (addresses::isLocal(address) &&
            (parameters.empty() ||
             addresses::offsetInStack(address) >= parameters.back().offset + parameters.back().bytes)) {
            issuer.halt(Finding::Kind::OutOfBounds, "gives TMA a copy of a tensor map in its local memory, which TMA "
                                                    "cannot read; declare the parameter const __grid_constant__");
        }
        TensorMapBytes bytes;
        peek(issuer, issuer.firstLane(), address, bytes);
        std::optional<BoundTensorMap> bound = tensorMapIn(bytes);
        if (!bound) {
            issuer.halt(Finding::Kind::Undefined, "gives TMA an address that holds no tensor map");
        }
        if (bound->map.dims.size() != m_rank) {
            issuer.halt(Finding::Kind::Undefined,
                        fmt::format("gives {} coordinates to a tensor map of rank {}", m_rank, bound->map.dims.size()));
        }
        if (bound->map.elementStrides.front() != 1) {
            throw ptx::Unsupported("its tensor map has an element stride along the innermost dimension");
        }
        return std::move(*bound);
    }

    [[nodiscard]] BulkPlan boxOf(const Execution& issuer) const {
        const std::size_t ofMap = m_signals ? 1 : 0;
        auto [map, tensor] = mapOf(issuer, ofMap);
        for (std::size_t dim = 0; dim < m_rank; ++dim) {
            map.coords[dim] = static_cast<std::int32_t>(operandOf(issuer, ofMap, 1 + dim));
        }
        const Bits tile = addressOf(issuer, 1 - ofMap, Space::Shared);
        map.sharedOffset = addresses::offsetOf(ownerOf(issuer, tile).second);
        try {
            requireLoadable(map);
        } catch (const InputError& error) {
            issuer.halt(Finding::Kind::Misaligned,
                        fmt::format("starts a tensor copy that cannot run: {}", error.what()));
        }
        BulkPlan plan{.swizzleBytes = static_cast<int>(std::max(map.swizzleBytes, tmaChunkBytes)),
                      .elementType = map.type.name};
        for (int bit = 0; map.fillsWithNan && bit < 64; bit += map.type.bits) {
            plan.fill |= ~Bits{0} >> (65 - map.type.bits) << bit;
        }
        for (std::int64_t row = 0, rows = map.rows(); row < rows; ++row) {
            for (std::int64_t column = 0; column < map.rowBytes() / tmaChunkBytes; ++column) {
                const BoxChunk chunk = chunkOf(map, row, column);
                const Bits inShared = tile + (chunk.sharedByte - map.sharedOffset);
                const Bits inGlobal = tensor + chunk.globalByte;
                plan.pieces.push_back({m_signals ? inGlobal : inShared, m_signals ? inShared : inGlobal,
                                       static_cast<int>(chunk.bytesRead)});
            }
        }
        return plan;
    }

    /// A multicast writes to the same places in each block of its mask, and signals each one's own barrier.
    void load(const Execution& issuer, BulkPlan& plan) const {
        const Bits barrier = addressOf(issuer, m_barrierArgument, Space::Shared);
        const auto deliver = [&](Bits address) {
            const Agent agent{Engine::BulkLoad, mbarrierAt(issuer, address), issuer.firstLane(), plan.swizzleBytes};
            move(issuer, plan, agent, agent);
            completeBytes(issuer, agent.point, std::ssize(plan.pieces) * tmaChunkBytes);
        };
        if (!m_isMulticast) {
            deliver(barrier);
            return;
        }
        forEachLane(operandOf(issuer, m_barrierArgument + 1) & 0xFFFFU, [&](int rank) {
            std::ranges::for_each(plan.pieces,
                                  [&](Piece& piece) { piece.target = addressInBlock(issuer, piece.target, rank); });
            deliver(addressInBlock(issuer, barrier, rank));
        });
    }

    void move(const Execution& issuer, const BulkPlan& plan, const Agent& reader, const Agent& writer) const {
        MemoryRequest read{
            .space = m_source, .bytes = tmaChunkBytes, .isAsync = true, .isWarpWide = true, .agent = &reader};
        MemoryRequest write{.op = m_reduction.empty() ? Op::Write : Op::Atomic,
                            .space = m_target,
                            .bytes = tmaChunkBytes,
                            .semantics = {.isStrong = !m_reduction.empty(), .isReduction = true},
                            .isAsync = true,
                            .isWarpWide = true,
                            .agent = &writer};
        const std::string text = fmt::format("red.{}.{}", m_reduction, m_hasMap ? plan.elementType : m_reducedType);
        const ptx::Scalar combine = m_reduction.empty() ? ptx::Scalar() : ptx::combinerOf(ptx::Opcode(text));
        const int size = combine ? ptx::Opcode(text).type().bits / 8 : 0;
        for (std::size_t first = 0; first < plan.pieces.size(); first += warpSize) {
            const auto pieces =
                std::span(plan.pieces).subspan(first, std::min<std::size_t>(warpSize, plan.pieces.size() - first));
            const Execution execution = issuer.only(allLanes >> (warpSize - pieces.size()));
            Lanes sources{};
            Lanes targets{};
            Payload payload;
            for (std::size_t lane = 0; lane < pieces.size(); ++lane) {
                sources[lane] = pieces[lane].source;
                targets[lane] = pieces[lane].target;
                std::memcpy(payload[lane].data(), std::array{plan.fill, plan.fill}.data(), tmaChunkBytes);
            }
            pack(execution, {.units = 0}, payload);
            transferBySize(execution, read, pieces, sources, payload);
            const Payload given = payload;
            const auto reduce = [&](int lane, std::uint8_t* memory, Space /*space*/) {
                for (int at = 0; at < write.bytes; at += size) {
                    const Bits result = combine({numberIn(memory + at, size), numberIn(&given[lane][at], size)});
                    copyBytes(memory + at, &result, size);
                }
            };
            write.continues = read.continues;
            if (m_signals) {
                transfer(execution, write, targets, payload, std::cref(reduce));
            } else {
                transferBySize(execution, write, pieces, targets, payload, std::cref(reduce));
            }
            read.continues = true;
        }
    }

    bool m_signals; ///< True if it completes on an mbarrier, and false if with its bulk group.
    bool m_hasMap;
    bool m_isMulticast;
    Space m_target;
    Space m_source;
    std::size_t m_rank;
    std::size_t m_barrierArgument;
    std::string_view m_reduction;
    std::string m_reducedType;
};

} // namespace

Operation decoders::bulkCopy(const Decoding& decoding) {
    Operation operation{Operation::Kind::PerLane, BulkCopy(decoding)};
    const std::vector<ptx::Argument>& arguments = decoding.instruction.arguments;
    for (std::size_t place = 0; place + (decoding.opcode.has("L2::cache_hint") ? 1 : 0) < arguments.size(); ++place) {
        std::ranges::copy(arguments[place].terms, std::back_inserter(operation.uses));
    }
    return operation;
}

Operation decoders::bulkGroup(const Decoding& decoding) {
    const bool commits = decoding.opcode.has("commit_group");
    const std::size_t groupsLeft = commits ? 0 : decoding.terms(0).front().value;
    return {Operation::Kind::PerLane, [=, onlyReads = decoding.opcode.has("read")](const Execution& execution) {
                forEachLane(execution.lanes, [&](int lane) {
                    const Execution own = execution.only(maskOf(lane));
                    for (const SyncPoint::Kind kind : {SyncPoint::Kind::BulkReads, SyncPoint::Kind::BulkWrites}) {
                        const SyncPoint groups{kind, &own.block, own.threadOf(lane).thread};
                        if (commits) {
                            own.launch.notify(&Observer::phaseCompleted, own, groups);
                        } else if (kind == SyncPoint::Kind::BulkReads || !onlyReads) {
                            own.launch.notify(&Observer::phaseAwaited, own, groups, groupsLeft);
                        }
                    }
                });
            }};
}

Operation decoders::asyncStore(const Decoding& decoding) {
    const Packing packing{.argument = 1,
                          .unitBytes = decoding.opcode.type().bits / 8,
                          .units = 1 << decoding.opcode.choice({"v1", "v2", "v4"}).value_or(0)};
    const auto run = [=, space = decoding.opcode.space()](const Execution& execution) {
        const Lanes targets = execution.addressesOf(0, space);
        const Lanes barriers = execution.addressesOf(2, space);
        forEachTurn(execution.launch, execution.lanes, [&](int lane) {
            const Execution own = execution.only(maskOf(lane));
            const Agent agent{Engine::AsyncCopy, mbarrierAt(own, barriers[lane]), lane};
            const int bytes = packing.units * packing.unitBytes;
            Payload payload;
            pack(own, packing, payload);
            transfer(own, {.op = Op::Write, .space = Space::Shared, .bytes = bytes, .isAsync = true, .agent = &agent},
                     targets, payload);
            completeBytes(own, agent.point, bytes);
        });
    };
    return {
        .kind = Operation::Kind::PerLane, .run = run, .uses = {decoding.terms(0).front(), decoding.terms(2).front()}};
}

/// Only shared memory is checked for missing fences, so a fence of global memory alone does nothing.
Operation decoders::proxyFence(const Decoding& decoding) {
    return {Operation::Kind::PerLane, [coversShared = !decoding.opcode.has("global")](const Execution& execution) {
                if (coversShared) {
                    execution.launch.notify(&Observer::proxyFenced, execution);
                }
            }};
}

} // namespace warplens::trace
