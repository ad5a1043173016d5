// `wgmma` (PTX ISA, "Asynchronous Warpgroup Level Matrix Multiply-Accumulate Instructions"). Each of the four warps
// computes its 16 rows when it issues the instruction. Only the wait brings them together.

#include "core/cute/analysis/descriptor.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/layout/flat_layout.hpp"
#include "core/kernel/sim/array_access.hpp"
#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/matrix_products.hpp"
#include "core/kernel/sim/transfer.hpp"
#include "core/kernel/trace/addresses.hpp"

namespace warplens::trace {
namespace {

constexpr std::uint32_t warpsInGroup = 4;
constexpr int rowsOfWarp = 16;
constexpr int pieceBytes = 16;

/// The registers of the first warp. The others have the same ones, for their own rows.
std::vector<RegisterSlot> slotsOfWarp(const Layout& tv, std::int64_t columns, ptx::Type type) {
    constexpr std::int64_t threads = std::int64_t{warpsInGroup} * warpSize;
    constexpr std::int64_t rows = std::int64_t{warpsInGroup} * rowsOfWarp;
    const FlatLayout indexOf(tv);
    std::vector<RegisterSlot> slots(rowsOfWarp * columns);
    for (std::int64_t value = 0; value < indexOf.size() / threads; ++value) {
        for (std::int64_t lane = 0; lane < warpSize; ++lane) {
            const std::int64_t index = indexOf(lane + threads * value);
            slots.at(index % rows + index / rows * rowsOfWarp) = registerSlotOf(lane, value, type);
        }
    }
    return slots;
}

/// The generic address of shared memory's byte 0, by way of the array in which a descriptor starts.
Bits originFor(const Execution& execution, std::int64_t start) {
    const std::vector<Array>& arrays = execution.launch.trace.arrays;
    const auto array = std::ranges::find_if(arrays, [&](const Array& one) {
        return one.space == Space::Shared && !one.isInternal && start >= one.sharedOffset &&
               start < one.sharedOffset + one.bytes;
    });
    if (array == arrays.end()) {
        execution.halt(Finding::Kind::OutOfBounds, "gives wgmma a descriptor that starts outside its shared memory");
    }
    return addresses::inSlot(addresses::firstArraySlot + (array - arrays.begin()), 0);
}

struct WarpgroupProduct {
    DataFlow flow;
    std::array<bool, 3> isMnMajor{}; ///< By argument.
    bool isNegated = false;

    /// Reads the rows of A or B that this warp needs, in pieces of 16 bytes.
    [[nodiscard]] std::vector<double> readOperand(const Execution& execution, std::size_t argument) const {
        const MatrixProduct& product = *flow.product;
        const Bits given = execution.read(execution.term(argument))[execution.firstLane()];
        if ((given >> 49U & 7U) != 0) {
            throw ptx::Unsupported("its descriptor has a base offset");
        }
        const Descriptor descriptor = Descriptor::fromBits(given, isMnMajor[argument]);
        const Bits origin = originFor(execution, descriptor.startBytes);
        const bool isA = argument == MatrixProduct::a;
        const Extent extent{product.shape[isA ? Axis::M : Axis::N], product.shape[Axis::K]};
        const std::int64_t firstRow = isA ? execution.warp.number % warpsInGroup * rowsOfWarp : 0;
        const int size = product.types[argument].bits / 8;
        const int perPiece = pieceBytes / size;
        const Extent piece = descriptor.isMnMajor ? Extent{perPiece, 1} : Extent{1, perPiece};
        const Extent pieces{extent.rows / piece.rows, extent.cols / piece.cols};
        const Agent agent{Engine::Wgmma,
                          {SyncPoint::Kind::Products, &execution.block, execution.warp.number},
                          execution.firstLane(),
                          static_cast<int>(descriptor.lineBytes)};
        MemoryRequest request{
            .space = Space::Shared, .bytes = pieceBytes, .isAsync = true, .isWarpWide = true, .agent = &agent};
        std::vector<Bits> bits(extent.rows * extent.cols);
        for (std::int64_t first = 0, count = pieces.rows * pieces.cols; first < count; first += warpSize) {
            const Execution part = execution.only(allLanes >> std::max<std::int64_t>(0, first + warpSize - count));
            std::array<int, warpSize> rows{};
            std::array<std::int64_t, warpSize> starts{};
            Lanes addresses{};
            forEachLane(part.lanes, [&](int lane) {
                const Cell at = pieces.cellAt(first + lane);
                rows[lane] = static_cast<int>(at.row * piece.rows);
                starts[lane] = extent.indexOf({rows[lane], at.col * piece.cols});
                addresses[lane] = origin + descriptor.addressOf({firstRow + rows[lane], at.col * piece.cols}, size);
            });
            Payload payload;
            pack(part, {.units = 0}, payload);
            transfer(part, request, addresses, payload);
            request.continues = true;
            execution.launch.notify(&ValueObserver::operandRead, part, argument, rows, static_cast<int>(piece.rows));
            forEachLane(part.lanes, [&, step = descriptor.isMnMajor ? 1 : extent.rows](int lane) {
                for (std::int64_t i = 0; i < perPiece; ++i) {
                    bits[starts[lane] + i * step] = numberIn(&payload[lane][i * size], size);
                }
            });
        }
        return numbersOf(bits, product.types[argument]);
    }

    void operator()(const Execution& execution) const {
        if (std::cmp_greater((execution.warp.number / warpsInGroup + 1) * warpsInGroup, execution.block.warps.size())) {
            execution.halt(Finding::Kind::Undefined, "runs wgmma, but its warp is not in a whole group of four");
        }
        execution.launch.trace.hasPipelines = true;
        const MatrixProduct& product = *flow.product;
        std::vector<double> a = product.registerSlots[MatrixProduct::a].empty()
                                    ? readOperand(execution, MatrixProduct::a)
                                    : numbersOf(execution, product, MatrixProduct::a);
        if (isNegated) {
            std::ranges::transform(a, a.begin(), std::negate());
        }
        const std::vector<double> b = readOperand(execution, MatrixProduct::b);
        const bool accumulates = (execution.read(execution.term(3))[execution.firstLane()] & 1U) != 0;
        const std::array sums{multiply(product, a, b,
                                       accumulates
                                           ? numbersOf(execution, product, MatrixProduct::c)
                                           : std::vector<double>(product.registerSlots[MatrixProduct::d].size()))};
        writeSums(execution, product, sums);
        execution.launch.notify(&ValueObserver::multiplied, execution, flow, accumulates);
    }
};

/// A group is that of the whole warpgroup, so one thread may release a stage for all four warps.
bool waitForProducts(const Execution& execution, std::uint32_t groupsLeft) {
    Warp& own = execution.warp;
    const std::uint32_t needed = own.productGroups - std::min(own.productGroups, groupsLeft);
    const std::size_t first = std::size_t{own.number / warpsInGroup} * warpsInGroup;
    const auto group = std::span(execution.block.warps)
                           .subspan(first, std::min<std::size_t>(warpsInGroup, execution.block.warps.size() - first));
    if (const auto behind = std::ranges::find_if(group, [&](const Warp& warp) { return warp.productGroups < needed; });
        behind != group.end()) {
        own.awaited = SyncPoint{SyncPoint::Kind::Products, &execution.block, behind->number};
        return false;
    }
    for (const Warp& warp : group.first(needed > own.productGroupsDone ? group.size() : 0)) {
        execution.launch.notify(&Observer::phaseAwaited, execution,
                                SyncPoint{SyncPoint::Kind::Products, &execution.block, warp.number},
                                std::size_t{warp.productGroups - needed});
    }
    own.productGroupsDone = std::max(own.productGroupsDone, needed);
    own.awaited.reset();
    return true;
}

} // namespace

/// Its arguments are D, A, B, whether D is added to, the signs of A and B, and whether those in memory are MN-major.
Operation decoders::wgmma(const Decoding& decoding) {
    const ptx::Opcode& opcode = decoding.opcode;
    const bool hasFragment = decoding.terms(MatrixProduct::a).size() > 1;
    const CatalogueEntry* entry = decoding.catalogue.findInstruction(opcode.text());
    if (entry != nullptr && hasFragment) {
        std::string name = entry->name;
        entry = decoding.catalogue.find(name.replace(name.rfind("_SS"), 3, "_RS"));
    }
    if (entry == nullptr) {
        throw ptx::Unsupported("no atom in the catalogue has this instruction");
    }
    const MmaLayouts layouts = mmaAtomOf(*entry).layouts;
    MatrixProduct product{.shape = layouts.shape,
                          .types = {opcode.type(0), opcode.type(1), opcode.type(2), opcode.type(0)},
                          .places = {0, 1, 2, 0},
                          .saturates = opcode.has("satfinite")};
    product.shape[Axis::M] = rowsOfWarp;
    product.registerSlots[MatrixProduct::d] =
        slotsOfWarp(layouts.tv[Operand::C], product.shape[Axis::N], opcode.type(0));
    product.registerSlots[MatrixProduct::c] = product.registerSlots[MatrixProduct::d];
    if (hasFragment) {
        product.registerSlots[MatrixProduct::a] =
            slotsOfWarp(layouts.tv[Operand::A], product.shape[Axis::K], opcode.type(1));
    }
    for (const std::size_t argument : {MatrixProduct::d, MatrixProduct::a}) {
        if (std::ranges::any_of(product.registerSlots[argument],
                                [&](const RegisterSlot& at) { return at.part >= decoding.terms(argument).size(); })) {
            throw ptx::Unsupported("an operand has too few registers");
        }
    }
    const std::size_t arguments = decoding.instruction.arguments.size();
    const auto immediate = [&](std::size_t place) {
        return place < arguments ? static_cast<std::int32_t>(decoding.terms(place).front().value) : 0;
    };
    const WarpgroupProduct run{
        .flow = {.targets = decoding.terms(MatrixProduct::d),
                 .product = std::make_shared<const MatrixProduct>(std::move(product))},
        .isMnMajor = {false, !hasFragment && immediate(6) != 0, immediate(hasFragment ? 6 : 7) != 0},
        .isNegated = (immediate(4) < 0) != (immediate(5) < 0)};
    Operation operation{
        .kind = Operation::Kind::WholeWarp, .run = run, .uses = {decoding.terms(2).front(), decoding.terms(3).front()}};
    if (!hasFragment) {
        operation.uses.push_back(decoding.terms(1).front());
    }
    return operation;
}

Operation decoders::wgmmaGroup(const Decoding& decoding) {
    if (decoding.opcode.has("wait_group")) {
        return {.kind = Operation::Kind::WholeWarp,
                .attempt = [left = static_cast<std::uint32_t>(decoding.terms(0).front().value)](
                               const Execution& execution) { return waitForProducts(execution, left); }};
    }
    return {Operation::Kind::WholeWarp, [](const Execution& execution) {
                const SyncPoint groups{SyncPoint::Kind::Products, &execution.block, execution.warp.number};
                ++execution.warp.productGroups;
                noteChange(execution);
                execution.launch.notify(&Observer::arrived, execution, groups, true);
                execution.launch.notify(&Observer::phaseCompleted, execution, groups);
            }};
}

} // namespace warplens::trace
