#include "core/kernel/ptx/arithmetic.hpp"
#include "core/kernel/sim/operations.hpp"
#include "core/kernel/sim/tracker.hpp"
#include "core/kernel/sim/transfer.hpp"

#include <cstring>

namespace warplens::trace {
namespace {

Bits numberIn(const std::uint8_t* bytes, int count) {
    if (std::uint32_t word = 0; count == sizeof word) {
        std::memcpy(&word, bytes, sizeof word);
        return word;
    }
    Bits value = 0;
    std::memcpy(&value, bytes, count);
    return value;
}

/// One number of a vector, or a pair such as `f16x2`, as it goes between memory and a register.
ptx::Type unitOf(const ptx::Opcode& opcode) {
    const ptx::Type type = opcode.type();
    if (type.totalBits() < 8 || opcode.has("async")) {
        throw ptx::Unsupported();
    }
    return {type.isSigned() && type.count == 1 ? type.kind : ptx::Type::Kind::Unsigned, type.totalBits()};
}

Request requestOf(const ptx::Opcode& opcode, Op op) {
    const int count = 1 << opcode.choice({"v1", "v2", "v4", "v8"}).value_or(0);
    Request request{op, opcode.space(), count * unitOf(opcode).bits / 8};
    if (request.bytes > std::ssize(Bytes32())) {
        throw ptx::Unsupported();
    }
    request.isStrong = op == Op::Atomic || opcode.choice({"relaxed", "acquire", "release"});
    request.isOfBlock = opcode.has("cta");
    request.isVolatile = opcode.has("volatile");
    return request;
}

void fence(const Execution& execution, bool isOfBlock) {
    if (execution.machine.races) {
        execution.machine.ordering.fence(execution.warp.number, execution.lanes, execution.machine.now(), isOfBlock);
    }
}

void unpack(const Execution& execution, const Payload& payload, ptx::Type unit, int bytes) {
    for (int at = 0; at < bytes; at += unit.bits / 8) {
        Lanes values;
        forEachLane(execution.lanes,
                    [&](int lane) { values[lane] = unit.extended(numberIn(&payload[lane][at], unit.bits / 8)); });
        execution.write(execution.term(0, 8 * at / unit.bits), values);
    }
    if (Tracker* const tracker = execution.machine.tracker) {
        tracker->unpack(execution, unit.bits / 8);
    }
}

Handler load(const ptx::Opcode& opcode) {
    return [request = requestOf(opcode, Op::Read), unit = unitOf(opcode)](const Execution& execution) {
        Payload payload;
        transfer(execution, request, execution.addressesOf(1, request.space), execution.lanes, payload);
        unpack(execution, payload, unit, request.bytes);
        execution.warp.hasPolled = execution.warp.hasPolled || request.isStrong || request.isVolatile;
    };
}

Handler store(const ptx::Opcode& opcode) {
    return [request = requestOf(opcode, Op::Write), size = unitOf(opcode).bits / 8,
            releases = opcode.has("release")](const Execution& execution) {
        Payload payload;
        for (int at = 0; at < request.bytes; at += size) {
            const Lanes values = execution.read(execution.term(1, at / size));
            forEachLane(execution.lanes, [&](int lane) { std::memcpy(&payload[lane][at], &values[lane], size); });
        }
        if (releases) {
            fence(execution, request.isOfBlock);
        }
        if (Tracker* const tracker = execution.machine.tracker) {
            tracker->pack(execution, 1, size);
        }
        transfer(execution, request, execution.addressesOf(0, request.space), execution.lanes, payload);
    };
}

/// In global memory, an atomic addition of `f32` flushes subnormal numbers.
ptx::Scalar globalCombinerOf(const ptx::Opcode& opcode) {
    return ptx::combinerOf(opcode.has("add") && opcode.type() == ptx::f32 ? ptx::Opcode("atom.add.ftz.f32") : opcode);
}

/// `atom` has a destination before its address, and `red` has none.
Handler atomic(const ptx::Opcode& opcode) {
    return [given = requestOf(opcode, Op::Atomic), unit = unitOf(opcode), inShared = ptx::combinerOf(opcode),
            inGlobal = globalCombinerOf(opcode), address = std::size_t{opcode.name() == "atom" ? 1U : 0U},
            compares = opcode.has("cas"),
            releases = opcode.choice({"release", "acq_rel"}).has_value()](const Execution& execution) {
        const int size = unit.bits / 8;
        std::vector<Lanes> sources(given.bytes / size);
        for (std::size_t part = 0; part < sources.size(); ++part) {
            sources[part] = execution.read(execution.term(address + 1, part));
        }
        const Lanes replacements = compares ? execution.read(execution.term(address + 2)) : Lanes();
        Request request = given;
        request.update = [&](int lane, std::uint8_t* memory, Space space) {
            const ptx::Scalar& combine = space == Space::Global ? inGlobal : inShared;
            for (const Lanes& source : sources) {
                const Bits old = numberIn(memory, size);
                const Bits result = combine({old, source[lane], replacements[lane]});
                std::memcpy(memory, &result, size);
                memory += size;
                execution.warp.hasPolled = execution.warp.hasPolled || unit.extended(old) == unit.extended(result);
            }
        };
        if (releases) {
            fence(execution, request.isOfBlock);
        }
        if (Tracker* const tracker = execution.machine.tracker) {
            tracker->pack(execution, address + 1, size);
        }
        Payload payload;
        transfer(execution, request, execution.addressesOf(address, request.space), execution.lanes, payload);
        if (address > 0) {
            unpack(execution, payload, unit, request.bytes);
        }
    };
}

/// The bytes arrive at once, but count as being written until they are waited for.
void copyAsync(const Execution& execution, bool hasPolicy) {
    const Bits bytes = execution.term(2).value;
    if (bytes != 4 && bytes != 8 && bytes != 16) {
        throw ptx::Unsupported();
    }
    Lanes sizes;
    sizes.fill(bytes);
    if (execution.instruction.arguments.size() > (hasPolicy ? 4U : 3U)) {
        const bool isIgnoring = execution.term(3).kind == ptx::Term::Kind::Register && execution.term(3).bits == 8;
        std::ranges::transform(execution.read(execution.term(3)), sizes.begin(), [&](Bits given) {
            return isIgnoring ? (~given & 1) * bytes : std::min(given & 0xFFFFFFFF, bytes);
        });
    }
    const Lanes sources = execution.addressesOf(1, Space::Global);
    // A whole copy is checked as any read is.
    if (const Mask askew = lanesWhere(execution.lanes, [&](int lane) {
            return sizes[lane] > 0 && sizes[lane] < bytes && sources[lane] % bytes != 0;
        })) {
        Execution{execution.machine, execution.warp, execution.context, execution.instruction, askew}.halt(
            Finding::Kind::Misaligned, "copies from an address that is not aligned to the copy's whole size");
    }
    Payload payload{};
    if (Tracker* const tracker = execution.machine.tracker) {
        tracker->carried = {};
    }
    for (Bits size = 1; size <= bytes; ++size) {
        if (const Mask lanes = lanesWhere(execution.lanes, [&](int lane) { return sizes[lane] == size; })) {
            transfer(execution, {Op::Read, Space::Global, static_cast<int>(size)}, sources, lanes, payload);
        }
    }
    transfer(execution, {.op = Op::Write, .space = Space::Shared, .bytes = static_cast<int>(bytes), .isAsync = true},
             execution.addressesOf(0, Space::Shared), execution.lanes, payload);
}

Handler asyncOperation(const ptx::Opcode& opcode) {
    if (opcode.has("bulk") || opcode.has("mbarrier") || opcode.has("reduce")) {
        throw ptx::Unsupported();
    }
    if (opcode.has("ca") || opcode.has("cg")) {
        return
            [hasPolicy = opcode.has("L2::cache_hint")](const Execution& execution) { copyAsync(execution, hasPolicy); };
    }
    return [commits = !opcode.has("wait_group"), waits = !opcode.has("commit_group")](const Execution& execution) {
        Ordering& ordering = execution.machine.ordering;
        forEachLane(execution.lanes, [&](int lane) {
            if (commits) {
                ordering.commitCopies(execution.threadOf(lane));
            }
            if (waits) {
                ordering.awaitCopies(execution.threadOf(lane),
                                     commits ? 0 : static_cast<std::uint32_t>(execution.term(0).value),
                                     execution.machine.now());
            }
        });
    };
}

} // namespace

Handler memoryOperation(const ptx::Opcode& opcode) {
    const std::string_view name = opcode.name();
    if (name == "ld" || name == "ldu") {
        return load(opcode);
    }
    if (name == "st") {
        return store(opcode);
    }
    if (name == "atom" || name == "red") {
        return atomic(opcode);
    }
    if (name == "membar" || name == "fence") {
        return [isOfBlock = opcode.has("cta")](const Execution& execution) { fence(execution, isOfBlock); };
    }
    return name == "cp" ? asyncOperation(opcode) : Handler();
}

} // namespace warplens::trace
