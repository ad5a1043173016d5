#include "core/kernel/sim/transfer.hpp"

#include "core/base/text.hpp"
#include "core/kernel/sim/array_access.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/ranges.h>

namespace warplens::trace {
namespace {

/// Describes an overrun, as in "tile[4][0], but tile has 4×4 elements".
std::string overrunOf(const Array& array, std::int64_t offset) {
    if (array.bytes == 0 && array.space != Space::Shared) {
        return "memory that has been freed";
    }
    if (array.bytes == 0) {
        return array.nameAt(offset) +
               ", but that array is in dynamic shared memory, and the launch has no shared bytes";
    }
    return fmt::format("{}, but {} has {}", array.nameAt(offset), array.name,
                       array.type.shape.size() > 1 ? fmt::format("{} elements", fmt::join(array.type.shape, "×"))
                                                   : counted(array.elements(), "element"));
}

/// The first byte of an access that is outside an array.
std::int64_t firstOutside(const Array& array, std::int64_t offset) {
    return offset < 0 ? offset : std::max(offset, array.bytes);
}

bool areEqual(const std::uint8_t* one, const std::uint8_t* other, int bytes) {
    return bytes == 4 ? numberIn(one, 4) == numberIn(other, 4) : std::memcmp(one, other, bytes) == 0;
}

class Transfer {
public:
    Transfer(const Execution& execution, const MemoryRequest& request, const Lanes& all, Payload& payload,
             const Update& update)
        : m_execution(execution), m_launch(execution.launch), m_request(request), m_addresses(all), m_payload(payload),
          m_update(update) {}

    /// If an access names a parameter, or adds a constant to `%SP`, all lanes have
    /// the same offset, and one check serves them all. Returns false for any other access.
    bool runInFrame() {
        const CallContext& context = m_execution.context;
        const ptx::Term& base = m_execution.term(m_request.addressArgument);
        const std::optional<ptx::Slot> bounds = frameBoundsOf(context.function(), base);
        if (!bounds || m_request.isWarpWide || !canReach(m_request.space, Space::Local)) {
            return false;
        }
        if (base.value >= roomFor(bounds->bytes, m_request.bytes)) {
            forEachLane(m_execution.lanes,
                        [&](int lane) { refuse(lane, [] { return "outside its local variables"; }); });
            return true;
        }
        m_location.offsets.fill(context.frameStart + bounds->offset + base.value);
        onStack(m_execution.lanes);
        return true;
    }

    /// `lanes` all have an address in the same array, or all in local memory.
    void run(Mask lanes) {
        const Bits address = m_addresses[std::countr_zero(lanes)];
        const std::size_t index = addresses::slotOf(address) - addresses::firstArraySlot;
        const std::vector<Array>& arrays = m_launch.trace.arrays;
        if (addresses::isLocal(address) && canReach(m_request.space, Space::Local)) {
            onStack(lanesWhere(lanes, [&](int lane) { return isInsideStack(lane); }));
        } else if (index < arrays.size() && canReach(m_request.space, arrays[index].space)) {
            const auto [owner, own] = ownerOf(m_execution, address);
            m_owner = owner;
            m_start = addresses::of(index, arrays[index]) + (address - own);
            onArray(index, lanes);
        } else {
            forEachLane(lanes, [&](int lane) {
                refuse(lane, [&] {
                    return addresses::slotOf(address) == 0 ? "through a null pointer"
                                                           : "at an address that is in none of the arrays it can reach";
                });
            });
        }
    }

private:
    template <class Describe>
    void refuse(int lane, const Describe& describe, Finding::Kind kind = Finding::Kind::OutOfBounds,
                std::optional<std::size_t> array = {}, std::int64_t index = 0) {
        Finding finding = m_execution.findingOf(kind, m_request.threadLaneOf(lane));
        finding.array = array;
        finding.index = index;
        m_launch.trace.report(finding, [&] {
            return fmt::format("{} {} {}", m_launch.trace.nameOf(finding.thread),
                               m_request.op == Op::Read ? "reads" : "writes", describe());
        });
        m_payload[lane] = {};
    }

    /// True if a lane's address is inside its stack and its variable. Otherwise the lane is reported.
    bool isInsideStack(int lane) {
        const Bits address = m_addresses[lane];
        const std::int64_t offset = addresses::offsetInStack(address);
        switch (stackFaultOf(m_launch.program, m_execution.context, m_execution.warp.stackAddresses[lane], address,
                             m_request.bytes)) {
        case StackFault::None:
            m_location.offsets[lane] = offset;
            return true;
        case StackFault::OtherThread:
            refuse(lane, [&] {
                return fmt::format("through a pointer into the local variables of another {}, which it cannot reach",
                                   m_launch.trace.wording.thread());
            });
            break;
        case StackFault::OutsideVariable:
            refuse(lane, [&] {
                const StackVariable& variable = *m_launch.program.variableOf(address);
                return overrunOf(variable.array, firstOutside(variable.array, offset - variable.start));
            });
            break;
        case StackFault::OutsideStack:
            refuse(lane, [] { return "outside its local variables"; });
        }
        return false;
    }

    void onStack(Mask lanes) {
        if (lanes == 0) {
            return;
        }
        const Offset first = m_location.offsets[std::countr_zero(lanes)];
        Stacks& stacks = m_execution.warp.stacks;
        Offset differences = 0;
        forEachLane(lanes, [&](int lane) {
            differences |= m_location.offsets[lane] ^ first;
            const std::span bytes =
                std::span(m_request.op == Op::Atomic ? m_updated[lane] : m_payload[lane]).first(m_request.bytes);
            if (m_request.op != Op::Write) {
                stacks.read(lane, m_location.offsets[lane], bytes);
            }
            if (m_request.op == Op::Atomic) {
                m_payload[lane] = m_updated[lane];
                m_update(lane, bytes.data(), Space::Local);
            }
            if (m_request.op != Op::Read) {
                stacks.write(lane, m_location.offsets[lane], bytes);
            }
        });
        m_launch.notify(&ValueObserver::stackAccessed,
                        StackAccess{m_execution, m_request, lanes, m_location.offsets, differences == 0});
    }

    /// The lanes whose accesses are aligned and inside the array. The other lanes are reported.
    Mask lanesInside(std::size_t index, Mask lanes) {
        const Array& array = m_launch.trace.arrays[index];
        const Bits start = m_start;
        const Offset room = roomFor(array.bytes, m_request.bytes);
        const Mask faulty = lanesWhere(lanes, [&](int lane) {
            return m_addresses[lane] - start >= room || (m_addresses[lane] & alignmentBitsOf(m_request.bytes)) != 0;
        });
        forEachLane(faulty, [&](int lane) {
            const auto offset = static_cast<std::int64_t>(m_addresses[lane] - start);
            const bool isInside = m_addresses[lane] - start < room;
            const std::int64_t at = isInside ? offset : firstOutside(array, offset);
            const auto describe = [&] {
                return isInside ? fmt::format("{0} bytes at {1}, which is not aligned to {0} bytes", m_request.bytes,
                                              array.nameAt(at))
                                : overrunOf(array, at);
            };
            refuse(lane, describe, isInside ? Finding::Kind::Misaligned : Finding::Kind::OutOfBounds, index,
                   at / array.type.elementBytes);
        });
        return lanes & ~faulty;
    }

    void onArray(std::size_t index, Mask lanes) {
        Array& array = m_launch.trace.arrays[index];
        const Addressing addressing{.start = m_start};
        if (!locate(m_addresses, addressing, lanes, array, m_request.bytes, m_location)) {
            lanes = lanesInside(index, lanes);
            if (lanes == 0 || !locate(m_addresses, addressing, lanes, array, m_request.bytes, m_location)) {
                return;
            }
        }
        Mask unchanged = lanes;
        if (m_request.op == Op::Read) {
            forEachLane(lanes, [&, bytes = m_request.bytes](int lane) {
                copyBytes(m_payload[lane].data(),
                          array.space == Space::Shared ? placeOf(array, lane)
                                                       : array.contents.toRead(m_location.offsets[lane]),
                          bytes);
            });
        } else {
            unchanged = changeAll(array, lanes);
        }
        if (unchanged != lanes) {
            noteChange(m_execution);
        }
        if (m_request.semantics.isStrong && m_request.op != Op::Write && unchanged != 0) {
            forEachLane(unchanged, [&](int lane) {
                notePoll(m_execution, std::span(placeOf(array, lane), m_request.bytes), array.space == Space::Global);
            });
        }
        announce({m_execution, m_request, *m_owner, index, lanes, m_location.offsets, m_location.pattern,
                  m_request.op == Op::Atomic ? m_updated : m_payload, unchanged});
    }

    /// Carries out a write or an atomic, and returns the lanes that left the memory as it was.
    Mask changeAll(Array& array, Mask lanes) {
        Mask unchanged = lanes;
        const Offset first = m_location.offsets[0];
        if (m_request.op == Op::Write && m_request.bytes == 4 && m_location.pattern.isContiguous &&
            first % Contents::pageBytes <= Contents::pageBytes - std::size_t{4} * warpSize) {
            std::uint8_t* const memory = placeOf(array, 0);
            for (std::size_t lane = 0; lane < warpSize; ++lane) {
                unchanged ^= static_cast<Mask>(numberIn(memory + 4 * lane, 4) != numberIn(m_payload[lane].data(), 4))
                             << lane;
                copyBytes(memory + 4 * lane, m_payload[lane].data(), 4);
            }
            return unchanged;
        }
        forEachTurn(m_launch, lanes,
                    [&](int lane) { unchanged ^= change(lane, placeOf(array, lane), array.space) ? maskOf(lane) : 0; });
        return unchanged;
    }

    /// A lane's bytes, at a place where they stay for the rest of the run.
    [[nodiscard]] std::uint8_t* placeOf(Array& array, int lane) const {
        return array.space == Space::Shared ? m_owner->shared.data() + array.sharedOffset + m_location.offsets[lane]
                                            : array.contents.toWrite(m_location.offsets[lane]);
    }

    /// Carries out one lane's write or atomic. Returns false if it left the memory as it was.
    bool change(int lane, std::uint8_t* memory, Space space) {
        std::uint8_t* const own = m_payload[lane].data();
        const int bytes = m_request.bytes;
        if (m_request.op == Op::Write) {
            const bool isSame = areEqual(memory, own, bytes);
            copyBytes(memory, own, bytes);
            return !isSame;
        }
        copyBytes(own, memory, bytes);
        m_update(lane, memory, space);
        copyBytes(m_updated[lane].data(), memory, bytes);
        return !areEqual(memory, own, bytes);
    }

    const Execution& m_execution;
    LaunchState& m_launch;
    const MemoryRequest& m_request;
    const Lanes& m_addresses;
    Payload& m_payload;
    const Update& m_update;
    Block* m_owner = nullptr;
    Bits m_start = 0; ///< The address of the array, by the way that the lanes take to it.
    Location m_location;
    Payload m_updated; ///< What each lane of an atomic left in memory.
};

} // namespace

std::optional<ptx::Slot> frameBoundsOf(const ptx::Function& function, const ptx::Term& address) {
    if (address.kind == ptx::Term::Kind::Register && address.index == function.stackPointer) {
        return function.depot;
    }
    return address.kind == ptx::Term::Kind::InFrame ? std::optional(ptx::Slot{0, function.frameBytes}) : std::nullopt;
}

StackFault stackFaultOf(const Program& program, const CallContext& context, Bits stack, Bits address, int bytes) {
    if (!addresses::haveSameOwner(address, stack)) {
        return StackFault::OtherThread;
    }
    const std::int64_t offset = addresses::offsetInStack(address);
    if (const StackVariable* const variable = program.variableOf(address);
        variable != nullptr && (offset < variable->start || offset + bytes > variable->start + variable->array.bytes)) {
        return StackFault::OutsideVariable;
    }
    return offset < 0 || offset + bytes > context.frameEnd ? StackFault::OutsideStack : StackFault::None;
}

std::pair<Block*, Bits> ownerOf(const Execution& execution, Bits address) {
    const std::vector<Block*>& blocks = execution.block.cluster->blocks;
    const std::vector<Array>& arrays = execution.launch.trace.arrays;
    const Bits index = addresses::slotOf(address) - addresses::firstArraySlot;
    const std::int64_t field = addresses::remoteRankOf(address, std::ssize(blocks));
    if (field == 0 || index >= arrays.size() || arrays[index].space != Space::Shared) {
        return {&execution.block, address};
    }
    return {blocks[field - 1], address - (field << addresses::rankShift)};
}

void transfer(const Execution& execution, const MemoryRequest& request, const Lanes& addresses, Payload& payload,
              const Update& update) {
    execution.launch.notify(&ValueObserver::transferring, execution, request);
    const auto regionOf = [&](int lane) {
        const Bits address = addresses[lane];
        return std::pair(addresses::isLocal(address) ? ~Bits{0} : addresses::slotOf(address),
                         address - ownerOf(execution, address).second);
    };
    Bits differences = 0;
    for (const Bits address : addresses) {
        differences |= address ^ addresses.front();
    }
    Transfer one(execution, request, addresses, payload, update);
    for (Mask left = one.runInFrame() ? 0 : execution.lanes; left != 0;) {
        const std::pair<Bits, Bits> region = regionOf(std::countr_zero(left));
        const Mask alike = (execution.block.cluster->blocks.size() > 1 ? differences >> addresses::rankShift
                                                                       : addresses::slotOf(differences)) == 0
                               ? left
                               : lanesWhere(left, [&](int lane) { return regionOf(lane) == region; });
        one.run(alike);
        left &= ~alike;
    }
}

} // namespace warplens::trace
