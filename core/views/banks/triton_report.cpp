#include "core/views/banks/triton_report.hpp"

#include "core/base/text.hpp"
#include "core/linear/translation.hpp"
#include "core/views/triton/common_shape.hpp"
#include "core/views/triton/triton_figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace warplens {
namespace {

using linear::AccessRequest;
using linear::MemoryUse;
using linear::TritonType;

constexpr std::size_t maxTritonFixes = 3;

Traffic trafficOf(const linear::SharedAccess& access, Extent extent) {
    const int valueBits = access.elements.inputs().front().bits;
    const std::int64_t values = std::int64_t{1} << valueBits;
    const std::int64_t pairs = std::int64_t{1} << access.elements.bases().size();
    requireWithinLimit(pairs / values, pairs);
    CellTable table{{extent}, pairs / values, values};
    table.cells.reserve(pairs);
    for (std::int64_t value = 0; value < values; ++value) {
        for (std::int64_t thread = 0; thread < table.threads; ++thread) {
            const auto element = static_cast<std::int64_t>(access.elements(thread << valueBits | value));
            table.cells.emplace_back(element / extent.cols, element % extent.cols);
        }
    }
    return {std::move(table), access.kind, access.elementBits, 8 * access.kind.bytes / access.elementBits, nvidia};
}

TritonBuffer tablesOf(const TritonType& type, std::span<const AccessRequest> requests) {
    const Extent extent = extentOf(type.shape());
    requireWithinLimit({extent});
    const Grid grid = tritonGrid(type);
    std::vector<std::int64_t> offsets(extent.rows * extent.cols);
    for (std::int64_t index = 0; index < std::ssize(offsets); ++index) {
        offsets[index] = grid.offsets()->offsetOf(extent.cellAt(index));
    }
    TritonBuffer buffer{type, {extent, std::move(offsets)}};
    for (const AccessRequest& request : requests) {
        const linear::SharedAccess access = accessOf(request, type);
        buffer.traffics.push_back(trafficOf(access, extent));
        buffer.instructions.push_back(instructionOf(access));
    }
    return buffer;
}

void assignUses(std::span<TritonType> tensors) {
    const auto writes = [](const TritonType& tensor) {
        return tensor.facts.use.value_or(MemoryUse()).kind != MemoryUse::Kind::Load;
    };
    for (TritonType& tensor : tensors) {
        const bool isWriter =
            tensor.encoding().kind != linear::Encoding::Kind::DotOperand && std::ranges::none_of(tensors, writes);
        tensor.facts.use =
            tensor.facts.use.value_or(MemoryUse{isWriter ? MemoryUse::Kind::Store : MemoryUse::Kind::Load});
    }
}

void addTritonFixes(MemoryReport& report, std::span<const AccessRequest> requests) {
    const TritonType given = report.buffers.front().type;
    FixSearch& search = report.search.emplace();
    for (const TritonType& type : betterSwizzles(given, requests)) {
        const std::optional<ComposedLayout> layout = offsetLayoutOf(type);
        if (!layout || search.fixes.size() == maxTritonFixes) {
            continue;
        }
        const TritonBuffer& buffer = report.buffers.emplace_back(tablesOf(type, requests));
        const std::int64_t extra = buffer.offsets.highest() - report.buffers.front().offsets.highest();
        Fix& fix = search.fixes.emplace_back(
            Fix{*layout, swizzleText(type.encoding()), extra * requests.front().elementBits / 8});
        for (const Traffic& traffic : buffer.traffics) {
            fix.costs.push_back(summarizeCosts(traffic, buffer.offsets, costOf));
        }
    }
    const auto isClear = [](const CopyReport& copy) { return copy.shared && copy.shared->costs.excessive == 0; };
    if (search.fixes.empty() ? !std::ranges::all_of(report.copies, isClear) : !search.fixes.front().isConflictFree()) {
        search.obstacle = given.layout().basesOf(linear::blockInput).empty()
                              ? "No swizzle with this order of the dimensions is conflict-free for all these accesses."
                              : "No swizzle is sought for a buffer that a cluster shares.";
    }
    if (!search.fixes.empty() && given.encoding().kind == linear::Encoding::Kind::NvmmaShared) {
        report.warnings.push_back(
            {"the fixes were checked only against these accesses", "wgmma and TMA accept only nvmma_shared"});
    }
}

} // namespace

AccessRequest requestFor(const TritonType& tensor, const TritonType& buffer, int elementBits, int sm) {
    for (const TritonType* type : {&tensor, &buffer}) {
        if (!type->amdName().empty()) {
            refuseBanksOf(type->amdName());
        }
    }
    const MemoryUse use = tensor.facts.use.value_or(MemoryUse());
    // The tensor of an asynchronous copy holds pointers.
    const int ofTensor = use.kind == MemoryUse::Kind::AsyncCopy ? 0 : tensor.elementBits();
    if (ofTensor > 0 && buffer.elementBits() > 0 && ofTensor != buffer.elementBits()) {
        throw InputError(fmt::format("the tensor has {}-bit elements, but the buffer has {}-bit ones", ofTensor,
                                     buffer.elementBits()));
    }
    const int known = std::max(ofTensor, buffer.elementBits());
    const int bits = known > 0 ? std::max(known, 8) : elementBits;
    if (bits < 8 || bits > 64 || !std::has_single_bit(static_cast<unsigned>(bits))) {
        throw InputError("the width of the elements must be known, and be 8, 16, 32 or 64 bits", "give it",
                         {{Setting::Kind::Definition, {std::string(elementBitsName) + "=…"}}});
    }
    return {tensor.layout(), use, bits, tensor.facts.target.sm > 0 ? tensor.facts.target.sm : sm};
}

std::string swizzleText(const linear::Encoding& swizzle) {
    if (swizzle.kind == linear::Encoding::Kind::NvmmaShared) {
        return fmt::format("swizzlingByteWidth {}", swizzle.number("swizzlingByteWidth"));
    }
    return swizzle.number("maxPhase") == 1 ? "no swizzle"
                                           : fmt::format("vec {}, perPhase {}, maxPhase {}", swizzle.number("vec"),
                                                         swizzle.number("perPhase"), swizzle.number("maxPhase"));
}

MemoryReport reportOn(const TritonQuestion& question) {
    std::vector<TritonType> types = withCommonShape(question.layouts);
    assignUses(std::span(types).subspan(1));
    const auto givenBits =
        static_cast<int>(std::clamp<std::int64_t>(parseNumber(question.elementBits).value_or(0), 0, 128));
    std::vector<AccessRequest> requests;
    for (const TritonType& tensor : std::span(types).subspan(1)) {
        requests.push_back(requestFor(tensor, types.front(),
                                      requests.empty() ? givenBits : requests.front().elementBits, question.sm));
        if (requests.back().elementBits != requests.front().elementBits) {
            throw InputError(
                "the tensors have elements of different widths, but all elements of a buffer have one type");
        }
    }
    std::vector<std::string> names = question.names;
    std::ranges::replace(names, "", "the tensor");
    for (std::size_t i = 0; i < question.names.size(); ++i) {
        AccessRequest plain = requests[i];
        plain.isPlain = true;
        const auto waysOf = [&](const AccessRequest& request) {
            return costOf(accessOf(request, types.front()), types.front()).ways;
        };
        if (!question.layouts[i + 1].as<TritonType>().facts.use && waysOf(plain) != waysOf(requests[i])) {
            requests.push_back(std::exchange(requests[i], plain));
            names.push_back(names[i]);
            names[i] += " with plain instructions";
        }
    }
    MemoryReport report;
    const TritonBuffer& given = report.buffers.emplace_back(tablesOf(types.front(), requests));
    for (std::size_t i = 0; i < requests.size(); ++i) {
        const Traffic& traffic = given.traffics[i];
        const std::int64_t bits = std::int64_t{8} * traffic.kind().bytes;
        AccessPattern pattern{
            traffic,
            {traffic.width(), bits,
             bits < 8 * nvidia.maxVectorBytes ? "no more of a thread's values are side by side and aligned" : ""},
            summarizeCosts(traffic, given.offsets, costOf)};
        report.copies.push_back({.name = names[i],
                                 .instruction = given.instructions[i],
                                 .isWriter = traffic.kind().isStore,
                                 .shared = std::move(pattern)});
    }
    if (question.seeksFixes) {
        addTritonFixes(report, requests);
    }
    return report;
}

} // namespace warplens
