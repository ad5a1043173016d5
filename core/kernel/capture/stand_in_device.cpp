#include "core/kernel/capture/stand_in_device.hpp"

// Everything but launches: modules, memory and tensor maps.

#include "core/base/text.hpp"
#include "core/kernel/trace/tensor_map_bytes.hpp"
#include "core/kernel/tracer/captured_code.hpp"

#include <fmt/core.h>

#include <cstring>

namespace warplens::trace {
namespace {

StandInDevice::Reply failedReply(std::string why = {}) {
    return {{.code = 1}, std::move(why)};
}

std::span<const std::uint8_t> asBytes(std::string_view data) {
    return {reinterpret_cast<const std::uint8_t*>(data.data()), data.size()};
}

StandInDevice::Reply encodedMap(const CaptureHeader& request, std::string_view data) {
    std::array<std::array<std::int64_t, 5>, 4> lists{};
    const std::uint64_t rank = request.numbers[1];
    const std::uint64_t address = request.numbers[2];
    const std::uint64_t swizzle = request.numbers[3];
    const std::optional<ElementType> type =
        request.numbers[0] < tensorMapTypes.size() ? findElementType(tensorMapTypes[request.numbers[0]]) : std::nullopt;
    if (!type || swizzle > 3 || data.size() != sizeof lists) {
        throw InputError("the program encodes a tensor map of a packed type or with a swizzle of Blackwell's, which is "
                         "not modelled");
    }
    if (rank < 1 || rank > lists[0].size() || address % tmaChunkBytes != 0) {
        return failedReply(
            "the driver refuses this tensor map: it must have 1 to 5 dimensions, and start on a multiple of 16 bytes");
    }
    std::memcpy(lists.data(), data.data(), sizeof lists);
    const auto listOf = [&](std::size_t which, std::size_t count) {
        return std::vector(lists[which].data(), lists[which].data() + count);
    };
    try {
        const TensorMapBytes bytes = bytesOf({{.type = *type,
                                               .dims = listOf(0, rank),
                                               .strideBytes = listOf(1, rank - 1),
                                               .box = listOf(2, rank),
                                               .elementStrides = listOf(3, rank),
                                               .swizzleBytes = swizzle > 0 ? tmaChunkBytes << swizzle : 0,
                                               .fillsWithNan = request.numbers[4] != 0},
                                              address});
        return {{}, {bytes.begin(), bytes.end()}};
    } catch (const InputError& error) {
        return failedReply(error.what());
    }
}

} // namespace

StandInDevice::StandInDevice(const Catalogue& catalogue, ProgramSources sources,
                             std::function<void(std::size_t, double)> progress)
    : m_catalogue(catalogue), m_sources(std::move(sources)), m_progress(std::move(progress)) {}

StandInDevice::Reply StandInDevice::answer(const CaptureHeader& request, std::string_view data) {
    switch (static_cast<CaptureCall>(request.code)) {
    case CaptureCall::Module:
        return load(data);
    case CaptureCall::Variable:
        if (const std::optional<std::size_t> slot = slotOfVariable(request.numbers[0], data)) {
            return {
                {.numbers = {addressOfAllocation(*slot), static_cast<std::uint64_t>(m_slots[*slot].contents.size())}}};
        }
        return failedReply();
    case CaptureCall::Kernel:
        return describeKernel(moduleNumbered(request.numbers[0]), data);
    case CaptureCall::Allocate:
        if (const std::optional<std::size_t> slot =
                allocate(Contents(static_cast<std::int64_t>(request.numbers[0]), std::vector<std::uint8_t>()))) {
            return {{.numbers = {addressOfAllocation(*slot)}}};
        }
        return failedReply();
    case CaptureCall::Free:
    case CaptureCall::Write:
    case CaptureCall::Read:
    case CaptureCall::Fill:
        return access(request, data);
    case CaptureCall::EncodeMap:
        return encodedMap(request, data);
    case CaptureCall::Launch:
        return launch(request, data);
    case CaptureCall::Refuse:
        break;
    }
    throw InputError(fmt::format("the program calls {}, which capturing does not model", shortened(data, 80)),
                     "textures, graphs and closed libraries such as cuBLAS cannot be captured");
}

StandInDevice::Reply StandInDevice::load(std::string_view fatBinary) {
    const std::size_t start = fatBinary.find(".version ");
    if (start == std::string_view::npos) {
        throw InputError("the program has device code without PTX");
    }
    const std::string_view text = fatBinary.substr(start, fatBinary.find('\0', start) - start);
    const auto code = std::make_shared<CapturedCode>(capturedCodeOf(text, m_sources.mainPath, m_sources.readText));
    code->mainSource = m_sources.mainText;
    code->isOptimized = m_sources.isOptimized;
    LoadedModule& loaded = m_modules.emplace_back(LoadedModule{code, moduleOf(*code)});
    loaded.info = debugInfoOf(loaded.module);
    return {{.numbers = {m_modules.size() - 1}}};
}

const StandInDevice::LoadedModule& StandInDevice::moduleNumbered(std::uint64_t number) const {
    if (number >= m_modules.size()) {
        throw InputError("the program has overwritten the memory of the stand-in runtime");
    }
    return m_modules[number];
}

StandInDevice::Reply StandInDevice::describeKernel(const LoadedModule& loaded, std::string_view name) {
    const std::size_t kernel = kernelNamed(loaded.module, name);
    const ptx::Function& function = loaded.module.functions[kernel];
    Reply reply{{.numbers = {0, static_cast<std::uint64_t>(function.maxThreads.value_or(nvidia.maxThreadsPerBlock))}}};
    for (const Array& variable : variablesOf(loaded.module, kernel, loaded.info)) {
        reply.header.numbers[0] += variable.space == Space::Shared ? variable.bytes : 0;
    }
    for (const ptx::Slot& parameter : function.parameters) {
        reply.data.append(reinterpret_cast<const char*>(&parameter.bytes), sizeof parameter.bytes);
    }
    return reply;
}

std::optional<std::size_t> StandInDevice::allocate(Contents contents) {
    // From the next slot on, an address could be one that the host program uses itself.
    constexpr std::size_t maxSlots = 80;
    constexpr std::int64_t deviceBytes = std::int64_t{80} << 30;
    std::int64_t room = deviceBytes;
    std::ranges::for_each(m_slots, [&](const Slot& slot) { room -= slot.contents.size(); });
    if (contents.size() <= 0 || contents.size() > room) {
        return std::nullopt;
    }
    // A freed slot is used again as late as can be, so that a stale pointer is noticed.
    auto slot = m_slots.size() < maxSlots
                    ? m_slots.emplace(m_slots.end())
                    : std::ranges::min_element(
                          m_slots, {}, [](const Slot& one) { return std::pair(!one.contents.isEmpty(), one.version); });
    if (!slot->contents.isEmpty()) {
        throw InputError(fmt::format("the program has more than {} allocations and variables at once", maxSlots));
    }
    *slot = {std::move(contents), ++m_changes};
    return slot - m_slots.begin();
}

std::optional<std::size_t> StandInDevice::slotOfVariable(std::size_t module, std::string_view symbol) {
    const auto known =
        std::ranges::find_if(m_slots, [&](const Slot& slot) { return slot.module == module && slot.symbol == symbol; });
    if (known != m_slots.end()) {
        return known - m_slots.begin();
    }
    const std::vector<ptx::Variable>& variables = moduleNumbered(module).module.variables;
    const auto variable = std::ranges::find(variables, symbol, &ptx::Variable::name);
    if (variable == variables.end()) {
        return std::nullopt;
    }
    Contents contents(variable->bytes, std::vector<std::uint8_t>());
    contents.write(0, variable->contents);
    const std::optional<std::size_t> slot = allocate(std::move(contents));
    if (slot) {
        m_slots[*slot].module = module;
        m_slots[*slot].symbol = symbol;
    }
    return slot;
}

StandInDevice::Slot* StandInDevice::slotHolding(Bits address, std::uint64_t bytes) {
    const Bits slot = addresses::slotOf(address) - addresses::firstArraySlot;
    const std::uint64_t size = slot < m_slots.size() ? m_slots[slot].contents.size() : 0;
    return size > 0 && bytes <= size && address - addressOfAllocation(slot) <= size - bytes ? &m_slots[slot] : nullptr;
}

StandInDevice::Reply StandInDevice::access(const CaptureHeader& request, std::string_view data) {
    const auto call = static_cast<CaptureCall>(request.code);
    const std::uint64_t bytes = call == CaptureCall::Write ? data.size() : request.numbers[1];
    const Offset offset = addresses::offsetOf(request.numbers[0]);
    Slot* const slot = slotHolding(request.numbers[0], bytes);
    if (slot == nullptr || (call == CaptureCall::Free && (offset != 0 || !slot->symbol.empty()))) {
        return failedReply();
    }
    Contents& contents = slot->contents;
    const auto value = static_cast<std::uint8_t>(request.numbers[2]);
    if (call == CaptureCall::Free) {
        *slot = {.version = ++m_changes};
    } else if (call == CaptureCall::Fill && std::cmp_equal(bytes, contents.size())) {
        contents = Contents(contents.size(), std::vector{value});
        slot->version = ++m_changes;
    } else {
        std::string held(bytes, '\0');
        contents.read(offset, {reinterpret_cast<std::uint8_t*>(held.data()), held.size()});
        if (call == CaptureCall::Read) {
            return {{}, std::move(held)};
        }
        const std::string filled(call == CaptureCall::Fill ? bytes : 0, static_cast<char>(value));
        if (const std::string_view wanted = call == CaptureCall::Fill ? filled : data; wanted != held) {
            contents.write(offset, asBytes(wanted));
            slot->version = ++m_changes;
        }
    }
    return {};
}

} // namespace warplens::trace
