#include "gpu/probes/plain_launch.hpp"

#include "core/kernel/trace/captured_launch.hpp"
#include "core/kernel/trace/tensor_map_bytes.hpp"
#include "gpu/probes/instrumented_ptx.hpp"

#include <fmt/ranges.h>

#include <cstring>

namespace warplens {
namespace {

/// The PTX as it is, except that the kernel asks for its clusters itself.
std::string plainPtxOf(const trace::Report& report) {
    const ptx::Function& kernel = report.module.functions[report.setup.kernel];
    std::string text = report.module.text;
    if (report.setup.launch.cluster && trace::Dim3{kernel.clusterSides}.count() == 1 &&
        text.find(".reqnctapercluster", kernel.head.begin) > kernel.head.end) {
        text.insert(kernel.head.end,
                    fmt::format(" .reqnctapercluster {}\n", fmt::join(report.setup.cluster.sides, ", ")));
    }
    return withoutDebugData(text);
}

class PlainJob {
public:
    explicit PlainJob(const trace::Report& report)
        : m_report(report), m_arrays(report.setup.arrays), m_job{plainPtxOf(report)} {
        for (std::size_t i = 0; i < m_arrays.size(); ++i) {
            if (const trace::Array& array = m_arrays[i]; array.space != trace::Space::Shared && !array.isInternal) {
                // A variable that the kernel does not name is reached only through pointers.
                const bool isVariable =
                    std::ranges::count(report.setup.arrayOfVariable, i) > 0 && !array.symbol.empty();
                m_bufferOf[i] = add(array.contents.bytes(), array.symbol.empty(), isVariable ? array.symbol : "");
            }
        }
        const std::set<std::pair<std::size_t, trace::Offset>> wide = widelyRead();
        for (const auto& entry : m_bufferOf) {
            const trace::Array& array = m_arrays[entry.first];
            translate(entry.second, [&](std::size_t offset) {
                const auto isPointer = [&](const ptx::Field& field) {
                    return field.isPointer && std::cmp_equal(field.offset, offset % array.type.elementBytes);
                };
                return std::ranges::any_of(array.type.fields, isPointer) || wide.contains({entry.first, offset});
            });
        }
        addLaunch();
    }

    [[nodiscard]] Job take() { return std::move(m_job); }

private:
    std::size_t add(const std::vector<std::uint8_t>& bytes, bool isReturned = false, std::string variable = {}) {
        m_job.buffers.push_back({bytes.size(), {bytes.begin(), bytes.end()}, isReturned, std::move(variable)});
        return m_job.buffers.size() - 1;
    }

    /// Where no type tells a pointer from two numbers, a word counts as one if a thread has read just those 8 bytes.
    [[nodiscard]] std::set<std::pair<std::size_t, trace::Offset>> widelyRead() const {
        std::set<std::pair<std::size_t, trace::Offset>> places;
        for (const trace::Access& access : m_report.trace.accesses) {
            if (access.bytes == sizeof(ptx::Bits) && access.op == trace::Op::Read &&
                m_arrays[access.array].type.spelling == trace::untypedWord) {
                m_report.trace.forEachLaneOf(
                    access, [&](std::uint32_t, std::int64_t offset) { places.emplace(access.array, offset); });
            }
        }
        return places;
    }

    /// Has the worker replace the simulator's addresses and tensor maps in a buffer by real ones.
    template <class Test>
    void translate(std::size_t buffer, const Test& mayBePointer) {
        const Bytes& bytes = m_job.buffers[buffer].contents;
        for (std::size_t at = 0; at + sizeof(ptx::Bits) <= bytes.size(); at += sizeof(ptx::Bits)) {
            ptx::Bits address = 0;
            std::memcpy(&address, &bytes[at], sizeof address);
            const auto found = m_bufferOf.find(trace::allocationAt(address, m_arrays).value_or(m_arrays.size()));
            if (found == m_bufferOf.end()) {
                continue;
            }
            const BufferPlace target{found->second, address - trace::addressOfAllocation(found->first)};
            trace::TensorMapBytes encoded{};
            std::memcpy(encoded.data(), &bytes[at], std::min(encoded.size(), bytes.size() - at));
            if (const std::optional<trace::BoundTensorMap> bound = trace::tensorMapIn(encoded)) {
                m_job.maps.push_back(encodingOf(bound->map, {buffer, at}, target));
            } else if (mayBePointer(at)) {
                m_job.relocations.push_back({{buffer, at}, target});
            }
        }
    }

    void addLaunch() {
        const trace::Setup& setup = m_report.setup;
        Launch launch{.kernel = m_report.module.functions[setup.kernel].name, .passesContents = true};
        sizeLike(launch, setup.launch);
        for (const trace::Parameter& parameter : setup.parameters) {
            launch.arguments.push_back(add(parameter.withAddresses(m_arrays)));
            translate(launch.arguments.back(), [](std::size_t) { return true; });
        }
        m_job.launches.push_back(std::move(launch));
    }

    const trace::Report& m_report;
    std::span<const trace::Array> m_arrays;
    Job m_job;
    std::map<std::size_t, std::size_t> m_bufferOf; ///< By array.
};

} // namespace

MapEncoding encodingOf(const TensorMap& map, BufferPlace place, BufferPlace tensor) {
    const auto* type = std::ranges::find(tensorMapTypes, map.type.name);
    type = type != tensorMapTypes.end() ? type : std::ranges::find(tensorMapTypes, fmt::format("u{}", map.type.bits));
    return {place,
            tensor,
            static_cast<int>(type - tensorMapTypes.begin()),
            {map.dims.begin(), map.dims.end()},
            {map.strideBytes.begin(), map.strideBytes.end()},
            {map.box.begin(), map.box.end()},
            {map.elementStrides.begin(), map.elementStrides.end()},
            static_cast<std::uint32_t>(map.swizzleBytes),
            map.fillsWithNan};
}

void sizeLike(Launch& launch, const trace::Launch& traced) {
    const auto narrowed = [](std::int64_t side) { return static_cast<std::uint32_t>(side); };
    std::ranges::transform(traced.grid.sides, launch.grid.begin(), narrowed);
    std::ranges::transform(traced.block.sides, launch.block.begin(), narrowed);
    launch.sharedBytes = narrowed(traced.sharedBytes);
}

Job plainJobOf(const trace::Report& report) {
    return PlainJob(report).take();
}

} // namespace warplens
