// `cp.async` and its groups (PTX ISA, "Data Movement and Conversion Instructions: Asynchronous copy"). The simulator
// moves the bytes when the copy is issued. It is the observers who allow for their arriving at any time until the wait.

#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/transfer.hpp"

#include <fmt/core.h>

namespace warplens::trace::decoders {
namespace {

struct AsyncCopy {
    Bits bytes = 0;
    std::optional<ptx::Term> limit; ///< `src-size`, or the predicate `ignore-src`.

    /// How many bytes each lane reads. The rest of the copy is zeros.
    [[nodiscard]] Lanes sourceSizes(const Execution& execution) const {
        Lanes sizes;
        sizes.fill(bytes);
        if (!limit) {
            return sizes;
        }
        const bool isPredicate = limit->kind == ptx::Term::Kind::Register && limit->bits == 8;
        const Lanes given = execution.read(*limit);
        forEachLane(execution.lanes, [&](int lane) {
            const Bits size = isPredicate ? (~given[lane] & 1) * bytes : given[lane] & 0xFFFFFFFF;
            if (size > bytes) {
                execution.only(maskOf(lane))
                    .report(
                        Finding::Kind::Undefined,
                        fmt::format("gives cp.async a source size of {}, but it must be from 0 to the copy's {} bytes",
                                    static_cast<std::int32_t>(size), bytes));
            }
            sizes[lane] = std::min(size, bytes);
        });
        return sizes;
    }

    void operator()(const Execution& execution) const {
        const Lanes sizes = sourceSizes(execution);
        const Lanes sources = execution.addressesOf(1, Space::Global);
        // A whole copy is checked as any read is.
        if (const Mask misaligned = lanesWhere(execution.lanes, [&](int lane) {
                return sizes[lane] > 0 && sizes[lane] < bytes && sources[lane] % bytes != 0;
            })) {
            execution.only(misaligned)
                .halt(Finding::Kind::Misaligned, "copies from an address that is not aligned to the copy's whole size");
        }
        Payload payload{};
        pack(execution, {.units = 0}, payload);
        for (Mask left = execution.lanes; left != 0;) {
            const Bits size = sizes[std::countr_zero(left)];
            const Mask alike = lanesWhere(left, [&](int lane) { return sizes[lane] == size; });
            if (size > 0) {
                transfer(
                    execution.only(alike),
                    {.space = Space::Global, .bytes = static_cast<int>(size), .addressArgument = 1, .isAsync = true},
                    sources, payload);
            }
            left &= ~alike;
        }
        transfer(execution,
                 {.op = Op::Write, .space = Space::Shared, .bytes = static_cast<int>(bytes), .isAsync = true},
                 execution.addressesOf(0, Space::Shared), payload);
    }
};

} // namespace

Operation asyncCopy(const Decoding& decoding) {
    const Bits bytes = decoding.terms(2).front().value;
    if (decoding.opcode.has("cg") && bytes != 16) {
        throw ptx::Unsupported("cp.async.cg can only copy 16 bytes");
    }
    if (bytes != 4 && bytes != 8 && bytes != 16) {
        throw ptx::Unsupported("cp.async.ca can only copy 4, 8 or 16 bytes");
    }
    const bool hasLimit = decoding.instruction.arguments.size() > (decoding.opcode.has("L2::cache_hint") ? 4U : 3U);
    const AsyncCopy copy{bytes, hasLimit ? std::optional(decoding.terms(3).front()) : std::nullopt};
    return {Operation::Kind::PerLane, copy};
}

/// `wait_all` is a `commit_group` and a `wait_group 0`.
Operation asyncGroup(const Decoding& decoding) {
    const bool commits = !decoding.opcode.has("wait_group");
    const bool waits = !decoding.opcode.has("commit_group");
    const Bits groupsLeft = commits ? 0 : decoding.terms(0).front().value;
    return {Operation::Kind::PerLane, [=](const Execution& execution) {
                forEachLane(execution.lanes, [&](int lane) {
                    std::uint32_t& committed = execution.warp.copyGroups[lane];
                    committed += commits ? 1 : 0;
                    if (waits && committed > groupsLeft) {
                        execution.launch.notify(&Observer::copiesCompleted, execution, lane,
                                                static_cast<std::uint32_t>(committed - groupsLeft));
                    }
                });
            }};
}

} // namespace warplens::trace::decoders
