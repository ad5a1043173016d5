#include "gpu/probes/tiled_copy_probe.hpp"

#include "core/base/diagnostic.hpp"
#include "gpu/kernels/no_probe.hpp"
#include "gpu/probes/elements.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

constexpr std::int64_t maxGlobalBytes = std::int64_t{64} << 20;

DigitPlanes namesOf(const TiledCopyEmitter& emitter) {
    return {emitter.tile().rows * emitter.tile().cols, emitter.elementBits()};
}

} // namespace

TiledCopyProbe::TiledCopyProbe(TiledCopyEmitter emitter, MemoryTile memory)
    : m_emitter(std::move(emitter)), m_memory(std::move(memory)) {
    const Extent tile = m_emitter.tile();
    if (!m_memory.extent().contains({tile.rows - 1, tile.cols - 1})) {
        throw InputError(fmt::format("the layout is {}×{}, which is too small for the copy's tile of {}×{}",
                                     m_memory.extent().rows, m_memory.extent().cols, tile.rows, tile.cols));
    }
    if (sharedBytes() > maxProbeSharedBytes || m_memory.bytes() > maxGlobalBytes) {
        throw NoProbe(fmt::format("its tile takes {} KiB, which is too much for one block", m_memory.bytes() / 1024));
    }
    for (const Side side : copySides) {
        if (m_emitter.operation().isAddressed(side)) {
            m_emitter.requireAligned(side, m_memory, m_memory.extent());
        }
    }
}

std::int64_t TiledCopyProbe::sharedBytes() const {
    const CopyOperation& operation = m_emitter.operation();
    const bool holdsTile =
        operation.threads() > 1 && (operation.needsShared(Side::Source) || operation.needsShared(Side::Destination));
    return holdsTile ? m_memory.bytes() : nvidia.maxVectorBytes * m_emitter.threads();
}

std::string TiledCopyProbe::ptx() const {
    using Kind = CopyOperation::Kind;
    const CopyOperation& operation = m_emitter.operation();
    Kernel kernel;
    const Word thread = kernel.variable("%tid.x");
    const Word plane = kernel.variable("%ctaid.x");
    const auto planeOfNextBuffer = [&](std::int64_t bytes) {
        const Pointer buffer = kernel.nextBuffer();
        return buffer + plane * bytes;
    };
    const auto reportOf = [&](Side side) {
        const Pointer all = planeOfNextBuffer(reportBytes(side));
        return all + thread * (reportBytes(side) / m_emitter.threads());
    };
    const Pointer tile = planeOfNextBuffer(m_memory.bytes());
    const Pointer sources = reportOf(Side::Source);
    const Pointer destinations = reportOf(Side::Destination);
    const Pointer shared = kernel.sharedMemory();
    const auto eachCall = [&](Side addressed,
                              const std::function<void(const Word&, const Pointer&, const Pointer&)>& body) {
        kernel.repeat(m_emitter.calls(), [&](const Word& call) {
            const Pointer source = sources + call * operation.bytes(Side::Source);
            const Pointer destination = destinations + call * operation.bytes(Side::Destination);
            body(m_emitter.addressOf(addressed, m_memory, thread, call, {0, 0}), source, destination);
        });
    };

    if (!operation.isAddressed(Side::Source)) {
        kernel.repeat(m_emitter.values(Side::Source), [&](const Word& value) {
            const Position at = m_emitter.positionOf(Side::Source, thread, value);
            copyElement({tile, offsetIn(m_memory, at.row, at.col)}, {sources, value}, m_emitter.elementBits());
        });
    }
    if (operation.kind() == Kind::MatrixLoad || operation.kind() == Kind::MatrixStore) {
        kernel.repeat(thread, m_memory.bytes() / 4, m_emitter.threads(), [&](const Word& word) {
            shared.store(word, operation.kind() == Kind::MatrixLoad ? tile.load(word) : Word(0));
        });
        kernel.barrier();
    }
    if (operation.kind() == Kind::MatrixStore) {
        eachCall(Side::Destination, [&](const Word& address, const Pointer& source, const Pointer&) {
            operation.issue(source, shared + address);
        });
        kernel.barrier();
        eachCall(Side::Destination, [&](const Word& address, const Pointer&, const Pointer& destination) {
            copyBytes(shared + address, destination, operation.bytes(Side::Destination));
        });
        return kernel.finish(target(), m_emitter.threads());
    }
    eachCall(Side::Source, [&](const Word& address, const Pointer& source, const Pointer& destination) {
        if (operation.kind() == Kind::Transpose) {
            operation.issue(source, destination);
            return;
        }
        const Pointer from = (operation.needsShared(Side::Source) ? shared : tile) + address;
        copyBytes(from, source, operation.bytes(Side::Source));
        if (operation.kind() == Kind::Async) {
            const Pointer own = shared + thread * nvidia.maxVectorBytes;
            operation.issue(from, own);
            copyBytes(own, destination, operation.bytes(Side::Destination));
        } else {
            operation.issue(from, destination);
        }
    });
    return kernel.finish(target(), m_emitter.threads());
}

Job TiledCopyProbe::job() const {
    const DigitPlanes names = namesOf(m_emitter);
    const Extent tile = m_emitter.tile();
    Bytes named(names.planes() * m_memory.bytes());
    for (std::int64_t index = 0; index < tile.rows * tile.cols; ++index) {
        names.put(named, 8 * m_memory.bytes() / m_emitter.elementBits(), m_memory.offsetOf(tile.cellAt(index)), index);
    }
    Job job{ptx()};
    job.buffers = {Buffer::holding(std::move(named)), Buffer::returned(names.planes() * reportBytes(Side::Source)),
                   Buffer::returned(names.planes() * reportBytes(Side::Destination))};
    job.launchOnAllBuffers(names.planes(), m_emitter.threads(), sharedBytes() + Kernel::sharedAlignment);
    return job;
}

Measurement TiledCopyProbe::decode(const std::vector<Bytes>& buffers) const {
    Measurement found;
    for (const Side side : copySides) {
        found[toString(side)] =
            namesOf(m_emitter).read(buffers[static_cast<std::size_t>(side)], m_emitter.tv(side).size());
    }
    return found;
}

} // namespace warplens
