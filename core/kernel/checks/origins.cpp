#include "core/kernel/checks/origins.hpp"

namespace warplens::trace {

/// The sum has an end-around carry, so that squaring a value again and again does not shift its origin out.
Tag OriginTracker::joined(Tag one, Tag other) {
    const Tag sum = one + other;
    return sum + (sum < one ? 1 : 0);
}

void OriginTracker::blockStarted(const Block& block) {
    TaintTracker::blockStarted(block);
    m_shared.resize(std::max(m_shared.size(), block.slot + 1));
    m_shared[block.slot] = {};
}

void OriginTracker::accessed(const ArrayAccess& access) {
    forEachLane(access.lanes, [&](int lane) {
        const Taint stored = access.request.op == Op::Write ? payloadTaint(lane, 0, access.request.bytes) : Taint();
        m_stored[lane] = stored ? static_cast<std::uint32_t>(hashed(stored.tag, 0) >> 32U) : 0;
        moveOrigins(access, lane);
    });
}

/// Shared memory passes on the origin of what was stored in it. A value without an origin, such as a count, may still
/// depend on the branches that its block took, so it gets an origin made from its cell and its block.
void OriginTracker::moveOrigins(const ArrayAccess& access, int lane) {
    const Execution& execution = access.execution;
    const Array& array = execution.launch.trace.arrays[access.array];
    const bool isShared = array.space == Space::Shared;
    ByteTaints& shared = m_shared[access.owner.slot];
    const Op op = access.request.op;
    const Bits ofArray = hashed(access.array, isShared ? execution.block.number : 0);
    // What an atomic reads and leaves depends on all that came before it.
    const Taint unique{0xFF, op == Op::Atomic ? hashed(~Bits{0}, ++m_atomics) : 0};
    for (int byte = 0; byte < access.request.bytes; ++byte) {
        const std::int64_t offset = static_cast<std::int64_t>(access.offsets[lane]) + byte;
        if (op == Op::Atomic) {
            setPayloadTaint(lane, byte, unique);
        }
        if (op == Op::Read) {
            const Taint held = isShared ? shared.at(array.sharedOffset + offset) : Taint();
            setPayloadTaint(lane, byte, held ? held : Taint{0xFF, hashed(ofArray, offset / array.type.elementBytes)});
        } else if (isShared) {
            shared.set(array.sharedOffset + offset, payloadTaint(lane, byte));
        }
    }
}

} // namespace warplens::trace
