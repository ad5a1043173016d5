#include "core/linear/shared_access.hpp"

#include "core/base/diagnostic.hpp"
#include "core/linear/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace warplens::linear {
namespace {

constexpr int vectorBits = 128;

/// One bit of a thread's or a value's number, with the element and the offset that it leads to.
struct Step {
    std::uint64_t element = 0;
    std::uint64_t offset = 0;
};

using Steps = std::vector<Step>;

/// The bases of a tensor, from which those of one lane's vector are taken out one by one.
struct Sharing {
    Steps vector;
    Steps registers;
    Steps lanes;
    Steps warps;

    /// Makes the vector twice as long with one of `steps[first…last)`. That must lead to the next offset, and no
    /// other basis may lead into the vector.
    bool extendFrom(Steps& steps, std::size_t first, std::size_t last) {
        const std::uint64_t next = std::uint64_t{1} << vector.size();
        const auto touches = [&](const Step& step) { return (step.offset & next) != 0; };
        const auto end = steps.begin() + static_cast<std::ptrdiff_t>(last);
        const auto found =
            std::ranges::find(steps.begin() + static_cast<std::ptrdiff_t>(first), end, next, &Step::offset);
        if (found == end || std::ranges::count_if(registers, touches) + std::ranges::count_if(lanes, touches) +
                                    std::ranges::count_if(warps, touches) >
                                1) {
            return false;
        }
        vector.push_back(*found);
        steps.erase(found);
        return true;
    }

    bool extendByRegister() { return extendFrom(registers, 0, registers.size()); }
    bool extendByFirstRegister() { return extendFrom(registers, 0, std::min<std::size_t>(1, registers.size())); }

    /// A swizzle that only reorders a thread's own vector is undone in its registers, when LLVM joins the accesses.
    bool extendByAnyRegisters() {
        const std::uint64_t next = std::uint64_t{1} << vector.size();
        if (const auto found = std::ranges::find(registers, next, &Step::offset); found != registers.end()) {
            for (Step& step : registers) {
                step = step.offset > next && (step.offset & next) != 0
                           ? Step{step.element ^ found->element, step.offset ^ next}
                           : step;
            }
        }
        return extendByRegister();
    }

    bool extendByLane(std::size_t bit) { return extendFrom(lanes, bit, bit + 1); }

    /// Moves the first register, if there is one, to `place` among the lanes.
    bool giveRegisterToLanes(std::size_t place) {
        const bool hasOne = !registers.empty();
        lanes.insert(lanes.begin() + static_cast<std::ptrdiff_t>(place), hasOne ? registers.front() : Step());
        registers.erase(registers.begin(), registers.begin() + (hasOne ? 1 : 0));
        return hasOne;
    }

    [[nodiscard]] LinearLayout elements(const std::vector<Dimension>& outputs) const {
        std::vector<std::uint64_t> bases;
        for (const Steps* steps : {&vector, &registers, &lanes, &warps}) {
            std::ranges::transform(*steps, std::back_inserter(bases), &Step::element);
        }
        return {{{registerInput, static_cast<int>(vector.size() + registers.size())},
                 {laneInput, static_cast<int>(lanes.size())},
                 {warpInput, static_cast<int>(warps.size())}},
                outputs,
                std::move(bases)};
    }
};

Sharing sharingOf(const LinearLayout& tensor, const TritonType& buffer) {
    if (shapeOf(tensor) != buffer.shape()) {
        throw InputError(fmt::format("a tensor of {} cannot be moved to or from a buffer of {}",
                                     shapeText(shapeOf(tensor)), shapeText(buffer.shape())));
    }
    if (tensor.basesOf(laneInput).size() != static_cast<std::size_t>(log2Of(warpSize))) {
        throw InputError("the tensor's layout is not for warps of 32 lanes");
    }
    const LinearLayout placement = buffer.placement();
    const auto stepsOf = [&](const char* input) {
        Steps steps;
        for (const std::uint64_t element : tensor.basesOf(input)) {
            if (placement(element) >> placement.outputs().front().bits != 0) {
                throw InputError(
                    "some threads reach into the shared memory of another CTA, which the bank model does not cover");
            }
            steps.push_back({element, placement(element)});
        }
        return steps;
    };
    Sharing sharing{{}, stepsOf(registerInput), stepsOf(laneInput), stepsOf(warpInput)};
    std::erase_if(sharing.registers, [](const Step& step) { return step.element == 0; });
    return sharing;
}

/// A matrix has 8 rows of 16 bytes. Four neighbouring lanes hold a row, each in one register.
bool takeRows(Sharing& sharing, int elementBits) {
    for (int bits = elementBits; bits < 32; bits *= 2) {
        if (!sharing.extendByRegister()) {
            return false;
        }
    }
    return elementBits <= 32 && sharing.extendByLane(0) && sharing.extendByLane(0);
}

/// In a transposed matrix, every fourth lane holds an element of a row.
bool takeColumns(Sharing& sharing) {
    return sharing.extendByLane(2) && sharing.extendByLane(2) && sharing.extendByLane(2);
}

std::optional<SharedAccess> matrixAccessOf(const AccessRequest& request, const Sharing& given) {
    const bool isStore = request.use.kind == MemoryUse::Kind::Store;
    if (request.isPlain || request.use.kind == MemoryUse::Kind::AsyncCopy || request.sm < (isStore ? 90 : 75)) {
        return std::nullopt;
    }
    Sharing sharing = given;
    const bool transposes = !takeRows(sharing, request.elementBits);
    if (transposes) {
        sharing = given;
        const bool hasColumns = takeColumns(sharing);
        if (hasColumns && request.elementBits == 8 && request.sm >= 100 && sharing.extendByRegister()) {
            throw InputError("Triton may transpose these bytes with an ldmatrix or stmatrix on b8, which the bank "
                             "model does not cover");
        }
        if (!hasColumns || request.elementBits != 16 || !sharing.giveRegisterToLanes(0)) {
            return std::nullopt;
        }
    }
    int matrices = 1;
    for (const std::size_t place : {3, 4}) {
        matrices *= sharing.giveRegisterToLanes(place) ? 2 : 1;
    }
    return SharedAccess{{isStore, vectorBits / 8, matrices},
                        false,
                        transposes,
                        request.elementBits,
                        sharing.elements(request.tensor.outputs())};
}

/// Returns how many values one plain instruction moves.
std::int64_t takeVector(Sharing& sharing, const AccessRequest& request, const TritonType& buffer) {
    const std::vector<Padding> padding = paddingOf(buffer.encoding());
    std::int64_t widest = vectorBits / request.elementBits;
    widest = request.use.contiguity > 0 ? std::min(widest, request.use.contiguity) : widest;
    for (const Padding& one : padding) {
        widest = std::min(widest, one.interval);
    }
    // Where something limits the vector, Triton takes the registers in their order.
    const bool isInOrder = !padding.empty() || request.use.kind == MemoryUse::Kind::AsyncCopy;
    const auto inAnyOrder = request.isPlain ? &Sharing::extendByRegister : &Sharing::extendByAnyRegisters;
    std::int64_t values = 1;
    while (2 * values <= widest && (sharing.*(isInOrder ? &Sharing::extendByFirstRegister : inAnyOrder))()) {
        values *= 2;
    }
    for (const auto& [interval, elements] : padding) {
        if (elements < values && interval < std::int64_t{1} << buffer.layout().basesOf(offsetInput).size()) {
            throw InputError(fmt::format("Triton moves {} elements at a time here, and a padding of {} misaligns them",
                                         values, elements),
                             fmt::format("pad with {} elements", values));
        }
    }
    if (!padding.empty() && request.use.kind == MemoryUse::Kind::Load && 2 * values <= widest &&
        Sharing(sharing).extendByRegister()) {
        throw InputError("the instructions are not known, since LLVM joins some of these loads and not others");
    }
    return values;
}

struct Rank {
    std::int64_t wavefronts = 0;
    std::int64_t instructions = 0;
    std::int64_t asyncInstructions = 0;
    std::int64_t excess = 0;
};

Rank rankOf(const TritonType& buffer, std::span<const AccessRequest> requests) {
    Rank rank;
    for (const AccessRequest& request : requests) {
        const SharedAccess access = accessOf(request, buffer);
        const AccessCost cost = costOf(access, buffer);
        rank = {rank.wavefronts + cost.wavefronts.actual, rank.instructions + cost.instructions,
                rank.asyncInstructions + (access.isAsync ? cost.instructions : 0),
                rank.excess + cost.wavefronts.excess()};
    }
    return rank;
}

/// The dimensions, by the first bit of an offset that moves along each.
std::vector<std::int64_t> orderInMemory(const LinearLayout& layout) {
    const Shape shape = shapeOf(layout);
    std::vector<std::int64_t> order;
    const auto add = [&](std::int64_t dim) {
        if (std::ranges::count(order, dim) == 0) {
            order.push_back(dim);
        }
    };
    for (const std::uint64_t basis : layout.basesOf(offsetInput)) {
        const Coordinate coordinate = coordinateOf(basis, shape);
        for (const std::int64_t dim : rowMajorOrder(shape.size())) {
            if (coordinate[dim] != 0) {
                add(dim);
            }
        }
    }
    std::ranges::for_each(rowMajorOrder(shape.size()), add);
    return order;
}

/// The simpler ones come first.
std::vector<Encoding> swizzlesFor(const TritonType& buffer, int elementBits) {
    const Encoding& given = buffer.encoding();
    std::vector<Encoding> all;
    if (!buffer.layout().basesOf(blockInput).empty()) {
        return all;
    }
    for (const std::int64_t bytes : {128, 64, 32}) {
        if (given.kind == Encoding::Kind::NvmmaShared) {
            all.emplace_back(given).parameters.insert_or_assign("swizzlingByteWidth", bytes);
        }
    }
    const Shape shape = shapeOf(buffer.layout());
    const std::vector<std::int64_t> order = orderInMemory(buffer.layout());
    if (order.size() < 2 || given.flag("fp4Padded")) {
        return all;
    }
    Encoding swizzled{Encoding::Kind::SwizzledShared};
    swizzled.parameters.emplace("order", listOf(order));
    const std::int64_t line = std::min(shape[order[0]], 8 * nvidia.bytesPerLine() / elementBits);
    for (std::int64_t maxPhase = 1; maxPhase <= warpSize; maxPhase *= 2) {
        const std::int64_t narrowest = maxPhase == 1 ? line : std::max(1, 32 / elementBits);
        for (std::int64_t vec = line / maxPhase; vec >= narrowest; vec /= 2) {
            for (std::int64_t perPhase = 1;
                 perPhase * maxPhase <= (maxPhase == 1 ? 1 : shape[order[1]]) && perPhase <= warpSize; perPhase *= 2) {
                all.emplace_back(swizzled).parameters.insert(
                    {{"vec", maxPhase == 1 ? 1 : vec}, {"perPhase", perPhase}, {"maxPhase", maxPhase}});
            }
        }
    }
    return all;
}

} // namespace

SharedAccess accessOf(const AccessRequest& request, const TritonType& buffer) {
    Sharing sharing = sharingOf(request.tensor, buffer);
    if (std::optional<SharedAccess> access =
            paddingOf(buffer.encoding()).empty() ? matrixAccessOf(request, sharing) : std::nullopt) {
        return std::move(*access);
    }
    const std::int64_t values = takeVector(sharing, request, buffer);
    return {{request.use.kind != MemoryUse::Kind::Load, static_cast<int>(values * request.elementBits / 8)},
            request.use.kind == MemoryUse::Kind::AsyncCopy,
            false,
            request.elementBits,
            sharing.elements(request.tensor.outputs())};
}

std::string instructionOf(const SharedAccess& access) {
    return access.isAsync ? fmt::format("cp.async of {} bytes", access.kind.bytes)
                          : toString(access.kind) + (access.transposes ? ".trans" : "");
}

AccessCost costOf(const SharedAccess& access, const TritonType& buffer) {
    const LinearLayout offsets = compose(buffer.placement(), access.elements);
    const std::vector<Padding> padding = paddingOf(buffer.encoding());
    const int registerBits = offsets.inputs()[0].bits;
    const int vector = log2Of(8 * access.kind.bytes / access.elementBits);
    const std::int64_t perWarp = std::int64_t{1} << (registerBits - vector);
    AccessCost cost{.instructions = perWarp << offsets.inputs()[2].bits};
    if (cost.instructions > std::int64_t{1} << 20) {
        throw InputError(fmt::format("{} instructions are past the limit of {}", cost.instructions, 1 << 20));
    }
    // Without padding, two instructions differ by an XOR of all their addresses, and so cost the same.
    const std::int64_t distinct = padding.empty() ? 1 : cost.instructions;
    for (std::int64_t instruction = 0; instruction < distinct; ++instruction) {
        WarpAccess one{access.kind};
        for (std::int64_t lane = 0; lane < warpSize; ++lane) {
            const std::int64_t thread = instruction / perWarp * warpSize + lane;
            const std::uint64_t offset = offsets(thread << registerBits | instruction % perWarp << vector);
            one.addresses[lane] = padded(static_cast<std::int64_t>(offset), padding) * access.elementBits / 8;
        }
        const Schedule schedule = scheduleOf(one);
        cost.wavefronts.actual += schedule.cost().actual * (cost.instructions / distinct);
        cost.wavefronts.ideal += schedule.cost().ideal * (cost.instructions / distinct);
        cost.ways = std::max(cost.ways, schedule.ways());
    }
    return cost;
}

std::vector<TritonType> betterSwizzles(const TritonType& buffer, std::span<const AccessRequest> requests) {
    const Rank present = rankOf(buffer, requests);
    std::multimap<std::pair<std::int64_t, std::int64_t>, TritonType> found;
    for (Encoding& encoding :
         present.excess > 0 ? swizzlesFor(buffer, requests.front().elementBits) : std::vector<Encoding>()) {
        try {
            TritonType other(std::move(encoding), buffer.shape(), buffer.facts);
            const Rank rank = rankOf(other, requests);
            // A narrower copy from global memory would cost more there than it could save here.
            if (rank.wavefronts < present.wavefronts && rank.excess < present.excess &&
                rank.asyncInstructions <= present.asyncInstructions) {
                found.emplace(std::pair(rank.wavefronts, rank.instructions), std::move(other));
            }
        } catch (const InputError&) {
            continue; // The buffer is too small for this swizzle.
        }
    }
    std::vector<TritonType> best;
    for (auto& [rank, type] : found) {
        best.push_back(std::move(type));
    }
    return best;
}

} // namespace warplens::linear
