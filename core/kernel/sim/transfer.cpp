#include "core/kernel/sim/transfer.hpp"

#include "core/base/text.hpp"
#include "core/kernel/sim/addresses.hpp"
#include "core/kernel/sim/tracker.hpp"

#include <fmt/core.h>

#include <cstring>

namespace warplens::trace {
namespace {

/// With a constant size, a copy is one instruction.
void copyBytes(void* to, const void* from, int bytes) {
    if (bytes == 4) {
        std::memcpy(to, from, 4);
    } else {
        std::memcpy(to, from, bytes);
    }
}

bool allows(Space named, Space actual) {
    const auto family = [](Space space) { return space == Space::Parameter ? Space::Local : space; };
    return named == Space::Generic || family(named) == actual;
}

std::string extentOf(const Array& array) {
    if (array.bytes == 0) {
        return "it is dynamic, and the launch has no shared bytes";
    }
    std::vector<std::string> lengths(array.type.shape.size());
    std::ranges::transform(array.type.shape, lengths.begin(),
                           [](std::int64_t length) { return std::to_string(length); });
    return fmt::format("{} has {}", array.name,
                       lengths.size() > 1 ? join(lengths, "×") + " elements" : counted(array.elements(), "element"));
}

class Transfer {
public:
    Transfer(const Execution& execution, const Request& request, const Lanes& all, Payload& payload)
        : m_execution(execution), m_machine(execution.machine), m_trace(m_machine.trace), m_request(request),
          m_addresses(all), m_payload(payload) {}

    /// `lanes` all have an address in `slot`.
    void run(Bits slot, Mask lanes) {
        const std::size_t index = slot - addresses::firstArraySlot;
        if (slot == addresses::stackSlot && allows(m_request.space, Space::Local)) {
            onStack(lanes);
        } else if (index < m_trace.arrays.size() && allows(m_request.space, m_trace.arrays[index].space)) {
            onArray(index, lanes);
        } else {
            forEachLane(lanes, [&](int lane) {
                refuse(lane, {Finding::Kind::OutOfBounds}, [&] {
                    return slot == 0 ? "through a null pointer"
                                     : "at an address that is in none of the arrays it can reach";
                });
            });
        }
    }

private:
    template <class Describe>
    void refuse(int lane, Finding finding, const Describe& describe) {
        finding.line = m_execution.line();
        finding.thread = {m_machine.block, m_execution.threadOf(lane)};
        finding.access = m_machine.now();
        m_trace.report(finding, [&] {
            return fmt::format("{} {} {}", m_trace.nameOf(finding.thread),
                               m_request.op == Op::Read ? "reads" : "writes", describe());
        });
        m_payload[lane] = {};
        if (m_machine.tracker != nullptr) {
            m_machine.tracker->carried[lane] = {};
        }
    }

    /// True if a write left the memory as it was.
    bool move(int lane, std::uint8_t* memory, Space space) {
        std::uint8_t* const own = m_payload[lane].data();
        if (m_request.op == Op::Write) {
            const bool isSame = std::memcmp(memory, own, m_request.bytes) == 0;
            copyBytes(memory, own, m_request.bytes);
            return isSame;
        }
        copyBytes(own, memory, m_request.bytes);
        if (m_request.op == Op::Atomic) {
            m_request.update(lane, memory, space);
        }
        return false;
    }

    void onStack(Mask lanes) {
        forEachLane(lanes, [&](int lane) {
            const std::int64_t offset = addresses::offsetOf(m_addresses[lane]);
            if (offset >= 0 && offset + m_request.bytes <= m_execution.context.frameEnd) {
                move(lane, m_execution.warp.stacks[lane].data() + offset, Space::Local);
                if (m_machine.tracker != nullptr) {
                    m_machine.tracker->moveOnStack(m_execution, m_request, lane, offset);
                }
            } else {
                refuse(lane, {Finding::Kind::OutOfBounds}, [] { return "outside its local variables"; });
            }
        });
    }

    /// Reports the others.
    Mask lanesInside(std::size_t index, Mask lanes) {
        const Array& array = m_trace.arrays[index];
        const auto alignment = static_cast<Bits>(m_request.isWarpWide ? 1 : m_request.bytes & -m_request.bytes);
        const Bits start = addresses::of(index, array);
        const auto room = static_cast<Bits>(std::max<std::int64_t>(0, array.bytes - m_request.bytes + 1));
        const Mask suspect = lanesWhere(lanes, [&](int lane) {
            return m_addresses[lane] - start >= room || (m_addresses[lane] & (alignment - 1)) != 0;
        });
        forEachLane(suspect, [&](int lane) {
            const std::int64_t offset = addresses::offsetOf(m_addresses[lane]) - array.sharedOffset;
            const bool isInside = offset >= 0 && offset + m_request.bytes <= array.bytes;

            const std::int64_t at = isInside || offset < 0 ? offset : std::max(offset, array.bytes);
            refuse(lane,
                   {.kind = isInside ? Finding::Kind::Misaligned : Finding::Kind::OutOfBounds,
                    .array = index,
                    .index = at / array.type.elementBytes},
                   [&] {
                       return isInside ? fmt::format("{} bytes at {}, which is not aligned to as many", m_request.bytes,
                                                     array.nameAt(at))
                                       : fmt::format("{}, but {}", array.nameAt(at), extentOf(array));
                   });
        });
        return lanes & ~suspect;
    }

    void check(int lane, std::int64_t offset, bool changesNothing) {
        const std::uint32_t thread = m_execution.threadOf(lane);
        Ordering& ordering = m_machine.ordering;
        Stamp stamp = ordering.stampOf(thread, m_machine.now());
        // Without a fence before it, a volatile write is no signal to anyone.
        stamp.isStrong =
            m_request.isStrong || (m_request.isVolatile && (m_request.op == Op::Read || ordering.hasFenced(thread)));
        stamp.isOfBlock = m_request.isOfBlock;
        stamp.isAsync = m_request.isAsync;
        if (stamp.isStrong) {
            ordering.meet(thread, m_addresses[lane], m_request.op);
        }
        if (stamp.isAsync) {
            ordering.startCopy(thread, stamp.time);
        }
        if (m_machine.races) {
            m_machine.races->check(stamp, offset, changesNothing);
        }
    }

    void onArray(std::size_t index, Mask lanes) {
        lanes = lanesInside(index, lanes);
        Array& array = m_trace.arrays[index];
        std::uint8_t* const memory =
            array.space == Space::Shared ? m_machine.shared.data() + array.sharedOffset : array.contents.data();
        const auto offsetOf = [&all = m_addresses, start = addresses::of(index, array)](int lane) {
            return static_cast<std::int64_t>(all[lane] - start);
        };
        const bool isLogged = lanes != 0 && !array.isInternal;
        if (isLogged) {
            const auto byte = [](auto number) { return static_cast<std::uint8_t>(number); };
            m_trace.accesses.push_back({m_machine.block, static_cast<std::uint32_t>(m_trace.offsets.size()), lanes,
                                        m_execution.line(), m_machine.barriers, m_execution.site(),
                                        static_cast<std::uint32_t>(m_trace.written.size()),
                                        byte(m_execution.warp.number), byte(index), m_request.op, byte(m_request.bytes),
                                        byte(m_request.matrices), m_request.isWarpWide, m_request.continues});
            std::array<std::uint32_t, warpSize> offsets;
            auto* end = offsets.data();
            forEachLane(lanes, [&](int lane) { *end++ = static_cast<std::uint32_t>(offsetOf(lane)); });
            m_trace.offsets.insert(m_trace.offsets.end(), offsets.data(), end);
        }
        for (Mask left = lanes; left != 0;) {
            const int lane = m_machine.isReversed ? warpSize - 1 - std::countl_zero(left) : std::countr_zero(left);
            left &= ~(Mask{1} << lane);
            const bool changesNothing = move(lane, memory + offsetOf(lane), array.space);
            if (isLogged && m_machine.races) {
                check(lane, offsetOf(lane), changesNothing);
            }
            if (isLogged && m_request.op != Op::Read && !m_machine.isReversed) {
                m_trace.written.insert(m_trace.written.end(), memory + offsetOf(lane),
                                       memory + offsetOf(lane) + m_request.bytes);
            }
            if (m_machine.tracker != nullptr) {
                m_machine.tracker->moveOnArray(m_machine, m_request, lane, index, offsetOf(lane));
            }
        }
    }

    const Execution& m_execution;
    Machine& m_machine;
    Trace& m_trace;
    const Request& m_request;
    const Lanes& m_addresses;
    Payload& m_payload;
};

} // namespace

void transfer(const Execution& execution, const Request& request, const Lanes& addresses, Mask lanes,
              Payload& payload) {
    Transfer one(execution, request, addresses, payload);
    while (lanes != 0) {
        const Bits slot = addresses::slotOf(addresses[std::countr_zero(lanes)]);
        const Mask alike = lanesWhere(lanes, [&](int lane) { return addresses::slotOf(addresses[lane]) == slot; });
        one.run(slot, alike);
        lanes &= ~alike;
    }
}

} // namespace warplens::trace
