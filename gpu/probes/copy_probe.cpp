#include "gpu/probes/copy_probe.hpp"

#include "gpu/probes/elements.hpp"

namespace warplens {

Job CopyProbe::job() const {
    constexpr std::int64_t rowBytes = 16;
    constexpr std::int64_t rows = 32;
    Kernel kernel;
    const Word lane = kernel.variable("%tid.x");
    const Word slot = kernel.variable("%ctaid.x") * m_operation.threads() + lane;
    const Pointer sources = kernel.nextBuffer();
    const Pointer in = sources + slot * m_operation.bytes(Side::Source);
    const Pointer destinations = kernel.nextBuffer();
    const Pointer out = destinations + slot * m_operation.bytes(Side::Destination);
    const Pointer shared = kernel.sharedMemory();
    const Pointer row = shared + (lane * 13 + 5) % rows * rowBytes;

    const bool readsShared = m_operation.needsShared(Side::Source);
    const bool writesShared = m_operation.needsShared(Side::Destination);
    if (readsShared || writesShared) {
        // `out` is still zero.
        copyBytes(readsShared ? in : out, row, m_operation.bytes(readsShared ? Side::Source : Side::Destination));
    }
    kernel.barrier();
    m_operation.issue(readsShared ? row : in, writesShared ? row : out);
    kernel.barrier();
    if (writesShared) {
        copyBytes(row, out, m_operation.bytes(Side::Destination));
    }

    const DigitPlanes names(bytes(Side::Source), 8);
    Bytes named(names.planes() * bytes(Side::Source));
    for (std::int64_t byte = 0; byte < bytes(Side::Source); ++byte) {
        names.put(named, bytes(Side::Source), byte, byte);
    }
    Job job{kernel.finish(target(), m_operation.threads())};
    job.buffers = {Buffer::holding(std::move(named)), Buffer::returned(names.planes() * bytes(Side::Destination))};
    job.launchOnAllBuffers(names.planes(), m_operation.threads(), rows * rowBytes + Kernel::sharedAlignment);
    return job;
}

Measurement CopyProbe::decode(const std::vector<Bytes>& buffers) const {
    return {{"source", DigitPlanes(bytes(Side::Source), 8).read(buffers.front(), bytes(Side::Destination))}};
}

} // namespace warplens
