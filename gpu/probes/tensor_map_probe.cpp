#include "gpu/probes/tensor_map_probe.hpp"

#include "gpu/kernels/no_probe.hpp"
#include "gpu/probes/elements.hpp"
#include "gpu/probes/plain_launch.hpp"

#include <fmt/ranges.h>

namespace warplens {
namespace {

// A byte's offset, plus one, is written in digits of seven bits, with one load for each digit. So a fill reads as 0,
// and no load writes the 0xFF that shared memory starts with.
constexpr std::int32_t offsetDigits = 4;
constexpr std::int32_t offsetDigitBits = 7;
constexpr std::int64_t maxTensorBytes = (std::int64_t{1} << (offsetDigits * offsetDigitBits)) - 1;

/// What the kernel `load` reports, in the second of its two words.
enum class LoadOutcome : std::uint8_t { NoMap, Completed, Pending };

// `load` sleeps for far longer than a load takes, and counts the bytes that have changed. It then tells the barrier to
// expect as many, which completes the phase only if the TMA unit has reported just that number.
constexpr std::string_view tensorMapKernels = R"(.version 8.3
.target sm_90
.address_size 64
.extern .shared .align 16 .b8 memory[];

.visible .entry number(.param .u64 tensor, .param .u64 digit) {{
    .reg .pred %p; .reg .b32 %at, %shift, %x; .reg .b64 %base, %a;
    ld.param.u64 %base, [tensor];
    ld.param.u64 %a, [digit];
    ld.global.u32 %shift, [%a];
    mov.u32 %at, %ctaid.x;
    mov.u32 %x, %tid.x;
    mad.lo.u32 %at, %at, 256, %x;
    setp.ge.u32 %p, %at, {tensor};
    @%p ret;
    add.u32 %x, %at, 1;
    bfe.u32 %x, %x, %shift, {digitBits};
    cvt.u64.u32 %a, %at;
    add.u64 %a, %a, %base;
    st.global.u8 [%a], %x;
    ret;
}}

.visible .entry load(.param .u64 map, .param .u64 out) {{
    .reg .pred %p; .reg .b32 %window, %bar, %at, %a, %x, %count, %c<5>; .reg .b64 %map, %out, %w, %any, %start;
    ld.param.u64 %map, [map];
    ld.param.u64 %out, [out];
    ld.global.v2.u64 {{%any, %w}}, [%map];
    or.b64 %any, %any, %w;
    setp.eq.u64 %p, %any, 0;
    @%p ret;
    fence.proxy.tensormap::generic.acquire.sys [%map], 128;
    mov.u32 %bar, memory;
    add.u32 %window, %bar, 1031;
    and.b32 %window, %window, 0xFFFFFC00;
    add.u32 %window, %window, {offset};
    mov.u32 %at, 0;
CLEAR:
    add.u32 %a, %window, %at;
    st.shared.u32 [%a], 0xFFFFFFFF;
    add.u32 %at, %at, 4;
    setp.lt.u32 %p, %at, {window};
    @%p bra CLEAR;
    mbarrier.init.shared.b64 [%bar], 1;
    fence.proxy.async;
    {setCoords}
    add.u32 %a, %window, {guard};
    cp.async.bulk.tensor.{rank}d.shared::cluster.global.mbarrier::complete_tx::bytes [%a], [%map, {{{coords}}}], [%bar];
    mov.u64 %start, %clock64;
SLEEP:
    mov.u64 %w, %clock64;
    sub.u64 %w, %w, %start;
    setp.lt.u64 %p, %w, 2000000;
    @%p bra SLEEP;
    fence.proxy.async;
    mov.u32 %at, 0;
    mov.u32 %count, 0;
READ:
    add.u32 %a, %window, %at;
    ld.volatile.shared.u8 %x, [%a];
    setp.ne.u32 %p, %x, 255;
    @%p add.u32 %count, %count, 1;
    cvt.u64.u32 %w, %at;
    add.u64 %w, %w, %out;
    st.global.u8 [%w+8], %x;
    add.u32 %at, %at, 1;
    setp.lt.u32 %p, %at, {window};
    @%p bra READ;
    mbarrier.arrive.expect_tx.shared.b64 _, [%bar], %count;
    mbarrier.test_wait.parity.shared.b64 %p, [%bar], 0;
    selp.u32 %x, 1, 2, %p;
    st.global.v2.u32 [%out], {{%count, %x}};
    ret;
}}
)";

/// The number of the barrier's bytes and the outcome come before the bytes of shared memory.
constexpr std::int64_t loadHeaderBytes = 8;

} // namespace

TensorMapProbe::TensorMapProbe(TensorMap map) : m_map(std::move(map)) {
    requireLoadable(m_map);
    m_map.fillsWithNan = false;
    if (tensorBytes() > maxTensorBytes) {
        throw NoProbe("the probe numbers every byte of the tensor, so that must be smaller than 256 MiB");
    }
    if (sharedBytes() > nvidia.maxSharedBytes) {
        throw NoProbe("the probe watches the bytes around the box too, and has no room for them in shared memory");
    }
}

std::int64_t TensorMapProbe::tensorBytes() const {
    std::int64_t bytes = m_map.dims.front() * m_map.elementBytes();
    for (std::size_t dim = 1; dim < m_map.dims.size(); ++dim) {
        // The cap keeps the product from overflowing, and is past the limit itself.
        bytes += std::min(m_map.dims[dim] - 1, maxTensorBytes) * std::min(m_map.strideBytes[dim - 1], maxTensorBytes);
    }
    return (bytes + tmaChunkBytes - 1) / tmaChunkBytes * tmaChunkBytes;
}

std::int64_t TensorMapProbe::windowBytes() const {
    return m_map.rows() * m_map.pitchBytes() + 2 * guardBytes;
}

std::int64_t TensorMapProbe::sharedBytes() const {
    return 1024 + m_map.sharedOffset + windowBytes(); // The barrier stands in the room that aligning takes.
}

std::string TensorMapProbe::ptx() const {
    std::string setCoords;
    std::vector<std::string> coords;
    for (const std::int64_t at : m_map.coords) {
        coords.push_back(fmt::format("%c{}", coords.size()));
        setCoords += fmt::format("mov.s32 {}, {}; ", coords.back(), at);
    }
    return fmt::format(fmt::runtime(tensorMapKernels), fmt::arg("tensor", tensorBytes()),
                       fmt::arg("digitBits", offsetDigitBits), fmt::arg("offset", m_map.sharedOffset),
                       fmt::arg("window", windowBytes()), fmt::arg("guard", guardBytes),
                       fmt::arg("rank", coords.size()), fmt::arg("setCoords", setCoords),
                       fmt::arg("coords", fmt::format("{}", fmt::join(coords, ", "))));
}

Job TensorMapProbe::job() const {
    constexpr std::size_t tensor = 0;
    constexpr std::size_t map = 1;
    Job job{ptx(), {{static_cast<std::size_t>(tensorBytes())}, {MapEncoding::sizeBytes}}};
    // As unsigned integers, the numbers that the probe writes arrive unchanged, and fill is zero.
    TensorMap raw = m_map;
    raw.type.name = "";
    raw.fillsWithNan = false;
    job.maps.push_back(encodingOf(raw, {map}, {tensor}));
    const auto blocks = static_cast<std::uint32_t>((tensorBytes() + 255) / 256);
    for (std::int32_t digit = 0; digit < offsetDigits; ++digit) {
        job.buffers.push_back(Buffer::holding(bytesOf({digit * offsetDigitBits})));
        job.launches.push_back({"number", {blocks, 1, 1}, {256, 1, 1}, {tensor, job.buffers.size() - 1}});
        job.buffers.push_back(Buffer::returned(loadHeaderBytes + windowBytes()));
        job.launches.push_back({.kernel = "load",
                                .arguments = {map, job.buffers.size() - 1},
                                .sharedBytes = static_cast<std::uint32_t>(sharedBytes())});
    }
    return job;
}

Measurement TensorMapProbe::decode(const std::vector<Bytes>& buffers) const {
    std::int32_t barrier = wordsIn(buffers.front()).front();
    for (const Bytes& buffer : buffers) {
        const Table words = wordsIn(buffer);
        if (words[1] == static_cast<std::int32_t>(LoadOutcome::NoMap)) {
            throw GpuError("the worker encoded no tensor map; use the warplens-probe that was built with this program");
        }
        barrier =
            words[1] == static_cast<std::int32_t>(LoadOutcome::Completed) && words[0] == barrier ? barrier : nowhere;
    }
    Table source(windowBytes());
    for (std::int64_t byte = 0; byte < windowBytes(); ++byte) {
        std::int32_t number = 0;
        bool isWritten = true;
        for (std::int32_t digit = 0; digit < offsetDigits; ++digit) {
            const auto value = static_cast<unsigned char>(buffers[digit][loadHeaderBytes + byte]);
            isWritten = isWritten && value != 0xFF;
            number |= value << (digit * offsetDigitBits);
        }
        source[byte] = isWritten ? number - 1 : untouched;
    }
    return {{"source", std::move(source)}, {"barrier", {barrier}}};
}

} // namespace warplens
