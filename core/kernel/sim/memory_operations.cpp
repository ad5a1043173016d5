// Loads, stores, atomics and fences.

#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/transfer.hpp"

namespace warplens::trace::decoders {
namespace {

using Kind = Operation::Kind;

Scope scopeOf(const ptx::Opcode& opcode) {
    return std::array{Scope::Block, Scope::Cluster, Scope::Device}[opcode.choice({"cta", "cluster"}).value_or(2)];
}

/// Volatile reads, and `atomicAdd` and its relatives, name no memory order. They count as acquiring, which PTX does not
/// promise, because NVIDIA's own samples put no fence after them. A read that says `.relaxed` does need its fence.
Semantics semanticsOf(const ptx::Opcode& opcode, Op op) {
    const bool namesOrder = opcode.choice({"relaxed", "acquire", "release", "acq_rel"}).has_value();
    const bool isStrong = namesOrder || op == Op::Atomic || opcode.has("volatile");
    return {.isStrong = isStrong,
            .isVolatile = opcode.has("volatile"),
            .isReduction = opcode.name() == "red",
            .acquires = isStrong && op != Op::Write && (!namesOrder || opcode.choice({"acquire", "acq_rel"})),
            .releases = opcode.choice({"release", "acq_rel"}).has_value(),
            .scope = scopeOf(opcode)};
}

/// Applies the Marker with which SYCL asks for a narrower scope than a block's.
Semantics narrowed(Semantics semantics, const Execution& execution) {
    if (semantics.scope == Scope::Block) {
        semantics.scope = execution.warp.takeMark(Marker::WarpScope, execution.lanes) ? Scope::Warp : semantics.scope;
        semantics.scope =
            execution.warp.takeMark(Marker::ThreadScope, execution.lanes) ? Scope::Thread : semantics.scope;
    }
    return semantics;
}

MemoryRequest narrowed(MemoryRequest request, const Execution& execution) {
    request.semantics = narrowed(request.semantics, execution);
    return request;
}

/// A unit is one number of a vector, or a pair such as `f16x2`.
Packing packingOf(const ptx::Opcode& opcode, std::size_t argument) {
    const ptx::Type type = opcode.type();
    return {.argument = argument,
            .unitBytes = type.totalBits() / 8,
            .units = 1 << opcode.choice({"v1", "v2", "v4", "v8"}).value_or(0),
            .isSigned = type.isSigned() && type.count == 1};
}

MemoryRequest requestOf(const ptx::Opcode& opcode, Op op, std::size_t addressArgument) {
    const Packing packing = packingOf(opcode, 0);
    const int bytes = packing.units * packing.unitBytes;
    if (bytes > maxPayloadBytes) {
        throw ptx::Unsupported("it moves more than 32 bytes");
    }
    return {.op = op,
            .space = opcode.space(),
            .bytes = bytes,
            .addressArgument = addressArgument,
            .semantics = semanticsOf(opcode, op),
            .isCompareAndSwap = opcode.has("cas"),
            .isExchange = opcode.has("exch")};
}

void access(const Execution& execution, const MemoryRequest& request, Payload& payload, const Update& update = {}) {
    transfer(execution, narrowed(request, execution), execution.addressesOf(request.addressArgument, request.space),
             payload, update);
}

/// In global memory, an atomic addition of `f32` flushes subnormal numbers.
ptx::Scalar globalCombinerOf(const ptx::Opcode& opcode) {
    return ptx::combinerOf(opcode.has("add") && opcode.type() == ptx::f32 ? ptx::Opcode("atom.add.ftz.f32") : opcode);
}

struct Atomic {
    MemoryRequest request;
    Packing operands; ///< The operands of the atomic. For a compare-and-swap, this is the new value.
    std::optional<Packing> results;
    ptx::Scalar inShared;
    ptx::Scalar inGlobal;

    void operator()(const Execution& execution) const {
        Payload given;
        pack(execution, operands, given);
        const Lanes compared =
            request.isCompareAndSwap ? execution.read(execution.term(request.addressArgument + 1)) : Lanes();
        const int size = operands.unitBytes;
        const auto update = [&](int lane, std::uint8_t* memory, Space space) {
            const ptx::Scalar& combine = space == Space::Global ? inGlobal : inShared;
            for (int at = 0; at < request.bytes; at += size) {
                const Bits operand = numberIn(&given[lane][at], size);
                const Bits result = combine(
                    {numberIn(memory + at, size), request.isCompareAndSwap ? compared[lane] : operand, operand});
                copyBytes(memory + at, &result, size);
            }
        };
        Payload old;
        access(execution, request, old, std::cref(update));
        if (results) {
            unpack(execution, *results, old);
        }
    }
};

} // namespace

Operation load(const Decoding& decoding) {
    const MemoryRequest request = requestOf(decoding.opcode, Op::Read, 1);
    const Packing packing = packingOf(decoding.opcode, 0);
    const auto isRegister = [](const ptx::Term& term) {
        return term.kind == ptx::Term::Kind::Register && !term.isNegated;
    };
    const ptx::Term& base = decoding.terms(1).front();
    const bool isPlain = !request.semantics.isStrong && std::ssize(decoding.terms(0)) == packing.units &&
                         std::ranges::all_of(decoding.terms(0), isRegister) &&
                         (isRegister(base) || base.kind == ptx::Term::Kind::Variable);
    return {Kind::PerLane, [=](const Execution& execution) {
                if (!isPlain || !loadPlainly(execution, request, packing)) {
                    Payload payload;
                    access(execution, request, payload);
                    unpack(execution, packing, payload);
                }
            }};
}

Operation store(const Decoding& decoding) {
    return {Kind::PerLane, [request = requestOf(decoding.opcode, Op::Write, 0),
                            packing = packingOf(decoding.opcode, 1)](const Execution& execution) {
                Payload payload;
                pack(execution, packing, payload);
                access(execution, request, payload);
            }};
}

/// `atom` has a destination before its address, and `red` has none.
Operation atomic(const Decoding& decoding) {
    const ptx::Opcode& opcode = decoding.opcode;
    const bool hasResult = opcode.name() == "atom";
    const MemoryRequest request = requestOf(opcode, Op::Atomic, hasResult ? 1 : 0);
    return {Kind::PerLane,
            Atomic{request, packingOf(opcode, request.addressArgument + (request.isCompareAndSwap ? 2 : 1)),
                   hasResult ? std::optional(packingOf(opcode, 0)) : std::nullopt, ptx::combinerOf(opcode),
                   globalCombinerOf(opcode)}};
}

Operation threadFence(const Decoding& decoding) {
    const Semantics fence{.isStrong = true,
                          .acquires = !decoding.opcode.has("release"),
                          .releases = !decoding.opcode.has("acquire"),
                          .scope = scopeOf(decoding.opcode)};
    return {Kind::PerLane, [fence](const Execution& execution) {
                Semantics meant = narrowed(fence, execution);
                meant.releases = !execution.warp.takeMark(Marker::OnlyAcquires, execution.lanes) && fence.releases;
                meant.acquires = !execution.warp.takeMark(Marker::OnlyReleases, execution.lanes) && fence.acquires;
                execution.launch.notify(&Observer::fenced, execution, meant);
            }};
}

} // namespace warplens::trace::decoders
