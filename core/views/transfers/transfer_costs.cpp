#include "core/views/transfers/transfer_costs.hpp"

#include "core/base/cancellation.hpp"
#include "core/views/banks/triton_choices.hpp"
#include "core/views/banks/triton_report.hpp"

#include <algorithm>
#include <map>

namespace warplens {
namespace {

using linear::LinearLayout;
using linear::TritonType;

/// True if every owner of `to` finds its element among those that `from` reaches through the first `inputs` inputs.
bool staysWithin(const LinearLayout& from, const LinearLayout& to, std::size_t inputs) {
    linear::Subspace reached;
    for (const linear::Dimension& input : std::span(from.inputs()).first(inputs)) {
        reached.add(from.basesOf(input.name));
    }
    for (std::size_t input = 0; input < to.inputs().size(); ++input) {
        const std::span<const std::uint64_t> wanted = to.basesOf(to.inputs()[input].name);
        const std::span<const std::uint64_t> held = from.basesOf(to.inputs()[input].name);
        for (std::size_t bit = 0; bit < wanted.size(); ++bit) {
            if (!reached.contains(wanted[bit] ^ (input < inputs ? 0 : held[bit]))) {
                return false;
            }
        }
    }
    return true;
}

class TransferCounter {
public:
    TransferCounter(const Outline& outline, const Architecture& architecture)
        : m_outline(outline), m_architecture(architecture) {}

    TransferCost costOf(const Transfer& transfer) {
        if (!transfer.from.value || !transfer.to.value) {
            return {.whyNot = transfer.whyNot};
        }
        try {
            const auto& from = transfer.from.value->as<TritonType>();
            const auto& to = transfer.to.value->as<TritonType>();
            if (transfer.kind == Transfer::Kind::Conversion) {
                return {.movement = movementBetween(from.layout(), to.layout())};
            }
            const bool isLoad = transfer.kind == Transfer::Kind::Load;
            const TritonType& tensor = isLoad ? to : from;
            const Key key = keyOf(tensor, isLoad ? from : to, transfer.kind);
            if (const auto known = m_accesses.find(key); known != m_accesses.end()) {
                return known->second;
            }
            return m_accesses[key] = costOfAccess(tensor, isLoad ? *transfer.from.value : *transfer.to.value);
        } catch (const InputError& error) {
            return {.whyNot = error.diagnostic()};
        }
    }

private:
    using Key = std::pair<const TritonType*, std::vector<std::uint64_t>>;

    /// All that the cost of an access depends on. A module has each type of buffer once.
    static Key keyOf(const TritonType& tensor, const TritonType& buffer, Transfer::Kind kind) {
        const LinearLayout& layout = tensor.layout();
        std::vector<std::uint64_t> numbers{static_cast<std::uint64_t>(kind), tensor.amdName().size()};
        numbers.push_back(tensor.facts.use.value_or(linear::MemoryUse()).contiguity);
        numbers.push_back(tensor.elementBits());
        numbers.push_back(layout.outputs().size());
        std::ranges::transform(layout.outputs(), std::back_inserter(numbers), &linear::Dimension::bits);
        std::ranges::transform(layout.inputs(), std::back_inserter(numbers), &linear::Dimension::bits);
        std::ranges::copy(layout.bases(), std::back_inserter(numbers));
        return {&buffer, std::move(numbers)};
    }

    TransferCost costOfAccess(const TritonType& tensor, const Value& memory) {
        const auto& buffer = memory.as<TritonType>();
        const linear::AccessRequest request = requestOf(tensor, buffer);
        if (request.use.kind == linear::MemoryUse::Kind::AsyncCopy && request.use.contiguity == 0) {
            throw InputError("the width of this copy follows from its pointers, which warplens does not work out");
        }
        const linear::SharedAccess access = accessOf(request, buffer);
        TransferCost result{.instruction = instructionOf(access), .cost = linear::costOf(access, buffer)};
        if (const std::optional<TritonType> fix = result.cost.ways > 1 ? fixFor(memory) : std::nullopt) {
            result.waysWithFix = linear::costOf(accessOf(request, *fix), *fix).ways;
            result.fix = result.waysWithFix < result.cost.ways ? std::optional(fix->encoding()) : std::nullopt;
        }
        return result;
    }

    [[nodiscard]] linear::AccessRequest requestOf(const TritonType& tensor, const TritonType& buffer) const {
        if (!tensor.encoding().isDistributed() || !buffer.encoding().isShared()) {
            throw InputError("this does not move a tensor between registers and shared memory");
        }
        if (m_architecture.amd != AmdFamily::None) {
            refuseBanksOf("AMD's " + toString(m_architecture));
        }
        return requestFor(tensor, buffer, 0, m_architecture.sm);
    }

    std::optional<TritonType> fixFor(const Value& memory) {
        const auto& buffer = memory.as<TritonType>();
        const auto [known, isNew] = m_fixes.try_emplace(toString(buffer) + std::to_string(buffer.facts.target.sm));
        if (!isNew || m_fixes.size() > maxSearches) {
            return known->second;
        }
        try {
            std::vector<linear::AccessRequest> requests;
            for (const Transfer* transfer : transfersOn(memory, m_outline)) {
                requests.push_back(requestOf(transfer->tensor().value.value_or(memory).as<TritonType>(), buffer));
            }
            const std::vector<TritonType> better = betterSwizzles(buffer, requests);
            return known->second = better.empty() ? std::nullopt : std::optional(better.front());
        } catch (const InputError&) {
            return std::nullopt; // Another access cannot be counted, so no swizzle is known to suit it.
        }
    }

    static constexpr std::size_t maxSearches = 256;

    const Outline& m_outline;
    Architecture m_architecture;
    std::map<Key, TransferCost> m_accesses;
    std::map<std::string, std::optional<TritonType>> m_fixes;
};

} // namespace

Movement movementBetween(const LinearLayout& from, const LinearLayout& to) {
    if (from.outputs() != to.outputs() || from.inputs().front().name != linear::registerInput ||
        !std::ranges::equal(std::span(from.inputs()).subspan(1), std::span(to.inputs()).subspan(1))) {
        throw InputError("the two layouts differ in their shape, or in their numbers of lanes, warps or CTAs");
    }
    if (staysWithin(from, to, 1)) {
        return Movement::SameThread;
    }
    return staysWithin(from, to, 2) ? Movement::Shuffle : Movement::SharedMemory;
}

std::vector<TransferCost> costsOfTransfers(const Outline& outline, const Architecture& architecture) {
    TransferCounter counter(outline, architecture);
    std::vector<TransferCost> costs;
    for (const Transfer& transfer : outline.transfers) {
        throwIfCancelled();
        costs.push_back(counter.costOf(transfer));
    }
    return costs;
}

} // namespace warplens
