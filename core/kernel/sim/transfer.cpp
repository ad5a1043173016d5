#include "core/kernel/sim/transfer.hpp"

#include "core/base/text.hpp"
#include "core/kernel/sim/addresses.hpp"

#include <fmt/ranges.h>

namespace warplens::trace {
namespace {

bool allows(Space named, Space actual) {
    return named == Space::Generic || (named == Space::Parameter ? Space::Local : named) == actual;
}

/// Describes an overrun, as in "tile[4][0], but tile has 4×4 elements".
std::string overrunOf(const Array& array, std::int64_t offset) {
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

    /// A fast path. Most accesses of unoptimized code name a parameter, or add a constant to `%SP`. All lanes then have
    /// the same offset, and one check serves them all. Returns false for any other access.
    bool runInFrame() {
        const CallContext& context = m_execution.context;
        const ptx::Function& function = context.function();
        const ptx::Term& base = m_execution.term(m_request.addressArgument);
        const bool isInDepot = base.kind == ptx::Term::Kind::Register && base.index == function.stackPointer;
        if ((!isInDepot && base.kind != ptx::Term::Kind::InFrame) || m_request.isWarpWide ||
            !allows(m_request.space, Space::Local)) {
            return false;
        }
        // A constant index no longer shows its variable, so it can only be checked against all of the function's
        // variables.
        const ptx::Slot bounds = isInDepot ? function.depot : ptx::Slot{0, function.frameBytes};
        if (base.value >= static_cast<Bits>(std::max<std::int64_t>(0, bounds.bytes - m_request.bytes + 1))) {
            forEachLane(m_execution.lanes,
                        [&](int lane) { refuse(lane, [] { return "outside its local variables"; }); });
            return true;
        }
        m_offsets.fill(static_cast<std::uint32_t>(context.frameStart + bounds.offset + base.value));
        onStack(m_execution.lanes);
        return true;
    }

    /// `lanes` all have an address in the same array, or all in local memory.
    void run(Mask lanes) {
        const Bits address = m_addresses[std::countr_zero(lanes)];
        const std::size_t index = addresses::slotOf(address) - addresses::firstArraySlot;
        const std::vector<Array>& arrays = m_launch.trace.arrays;
        if (addresses::isLocal(address) && allows(m_request.space, Space::Local)) {
            onStack(lanesWhere(lanes, [&](int lane) { return isInsideStack(lane); }));
        } else if (index < arrays.size() && allows(m_request.space, arrays[index].space)) {
            onArray(index, lanesInside(index, lanes));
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
        Finding finding = m_execution.findingOf(kind, lane);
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
        const StackVariable* const variable =
            addresses::variableTagOf(address) != 0 ? m_launch.program.variableOf(address) : nullptr;
        if (!addresses::haveSameOwner(address, m_execution.warp.stackAddresses[lane])) {
            refuse(lane, [&] {
                return fmt::format("through a pointer into the local variables of another {}, which it cannot reach",
                                   m_launch.trace.wording.thread());
            });
        } else if (variable != nullptr &&
                   (offset < variable->start || offset + m_request.bytes > variable->start + variable->array.bytes)) {
            refuse(lane,
                   [&] { return overrunOf(variable->array, firstOutside(variable->array, offset - variable->start)); });
        } else if (offset < 0 || offset + m_request.bytes > m_execution.context.frameEnd) {
            refuse(lane, [] { return "outside its local variables"; });
        } else {
            m_offsets[lane] = static_cast<std::uint32_t>(offset);
            return true;
        }
        return false;
    }

    void onStack(Mask lanes) {
        if (lanes == 0) {
            return;
        }
        const std::uint32_t first = m_offsets[std::countr_zero(lanes)];
        const int bytes = m_request.bytes;
        std::uint32_t differences = 0;
        const auto forEachPlace = [&](const auto& visit) {
            forEachLane(lanes, [&](int lane) {
                differences |= m_offsets[lane] ^ first;
                visit(lane, m_execution.warp.stacks[lane].data() + m_offsets[lane]);
            });
        };
        if (m_request.op == Op::Read) {
            forEachPlace(
                [&](int lane, const std::uint8_t* memory) { copyBytes(m_payload[lane].data(), memory, bytes); });
        } else if (m_request.op == Op::Write) {
            forEachPlace([&](int lane, std::uint8_t* memory) { copyBytes(memory, m_payload[lane].data(), bytes); });
        } else {
            forEachPlace([&](int lane, std::uint8_t* memory) { change(lane, memory, Space::Local); });
        }
        m_launch.notify(&ValueObserver::stackAccessed,
                        StackAccess{m_execution, m_request, lanes, m_offsets, differences == 0});
    }

    /// The lanes whose accesses are aligned and inside the array. The other lanes are reported.
    Mask lanesInside(std::size_t index, Mask lanes) {
        const Array& array = m_launch.trace.arrays[index];
        const auto alignment = static_cast<Bits>(m_request.isWarpWide ? 1 : m_request.bytes & -m_request.bytes);
        const Bits start = addresses::of(index, array);
        const auto room = static_cast<Bits>(std::max<std::int64_t>(0, array.bytes - m_request.bytes + 1));
        const Mask faulty = lanesWhere(lanes, [&](int lane) {
            m_offsets[lane] = static_cast<std::uint32_t>(m_addresses[lane] - start);
            return m_addresses[lane] - start >= room || (m_addresses[lane] & (alignment - 1)) != 0;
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
        if (lanes == 0) {
            return;
        }
        Array& array = m_launch.trace.arrays[index];
        std::uint8_t* const memory =
            array.space == Space::Shared ? m_execution.block.shared.data() + array.sharedOffset : array.contents.data();
        Mask unchanged = lanes;
        if (m_request.op == Op::Read) {
            forEachLane(lanes, [&, bytes = m_request.bytes](int lane) {
                copyBytes(m_payload[lane].data(), memory + m_offsets[lane], bytes);
            });
        } else {
            forEachTurn(m_launch, lanes, [&](int lane) {
                unchanged ^= change(lane, memory + m_offsets[lane], array.space) ? maskOf(lane) : 0;
            });
        }
        if (unchanged != lanes) {
            ++m_launch.memoryVersion;
            m_execution.block.polling.hasProgressed = true;
        }
        if (m_request.semantics.isStrong && m_request.op != Op::Write && unchanged != 0) {
            notePoll(memory, array.space, unchanged);
        }
        m_launch.notify(&Observer::accessed,
                        ArrayAccess{m_execution, m_request, index, lanes, m_offsets,
                                    m_request.op == Op::Atomic ? m_updated : m_payload, unchanged});
        m_launch.accesses += array.isInternal ? 0 : 1;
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

    /// A strong read that changes nothing may be part of a loop that waits.
    void notePoll(const std::uint8_t* memory, Space space, Mask lanes) {
        m_execution.warp.hasPolled = true;
        Polling& polling = m_execution.block.polling;
        polling.hasPolledGlobal = polling.hasPolledGlobal || space == Space::Global;
        forEachLane(polling.isWatching ? lanes : 0, [&](int lane) {
            for (const std::uint8_t& byte : std::span(memory + m_offsets[lane], m_request.bytes)) {
                polling.hasWatchedMore = polling.watched.try_emplace(&byte, byte).second || polling.hasWatchedMore;
            }
        });
    }

    const Execution& m_execution;
    LaunchState& m_launch;
    const MemoryRequest& m_request;
    const Lanes& m_addresses;
    Payload& m_payload;
    const Update& m_update;
    LaneOffsets m_offsets;
    Payload m_updated; ///< What each lane of an atomic left in memory.
};

} // namespace

void transfer(const Execution& execution, const MemoryRequest& request, const Lanes& addresses, Payload& payload,
              const Update& update) {
    execution.launch.notify(&ValueObserver::transferring, execution, request);
    const auto regionOf = [&](int lane) {
        return addresses::isLocal(addresses[lane]) ? ~Bits{0} : addresses::slotOf(addresses[lane]);
    };
    Bits differences = 0;
    for (const Bits address : addresses) {
        differences |= address ^ addresses.front();
    }
    Transfer one(execution, request, addresses, payload, update);
    for (Mask left = one.runInFrame() ? 0 : execution.lanes; left != 0;) {
        const Bits region = regionOf(std::countr_zero(left));
        const Mask alike = addresses::slotOf(differences) == 0
                               ? left
                               : lanesWhere(left, [&](int lane) { return regionOf(lane) == region; });
        one.run(alike);
        left &= ~alike;
    }
}

} // namespace warplens::trace
