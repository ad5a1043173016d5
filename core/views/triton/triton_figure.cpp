#include "core/views/triton/triton_figure.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/guide.hpp"
#include "core/linear/atom_operand.hpp"
#include "core/linear/shape.hpp"
#include "core/linear/translation.hpp"
#include "core/linear/xor_formulas.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

namespace warplens {
namespace {

using linear::LinearLayout;
using linear::TritonType;

constexpr int maxDrawnOwnerBits = 22;

std::string coordinateText(std::uint64_t index, const linear::Shape& shape) {
    std::vector<std::string> parts;
    for (const std::int64_t part : linear::coordinateOf(index, shape)) {
        parts.push_back(std::to_string(part));
    }
    return '(' + join(parts, ", ") + ')';
}

/// Leads from an owner to its element, or from an element to its offset, and shows the bases that make it up.
class TritonGuide : public Guide {
public:
    explicit TritonGuide(TritonType type) : m_type(std::move(type)) {}

    [[nodiscard]] Inspection explain(const Figure& figure, const CellRef& ref) const override {
        constexpr std::size_t maxChains = 64;
        const Grid& grid = figure.grids[ref.grid];
        const std::uint64_t index = ref.cell.row * grid.extent.cols + ref.cell.col;
        Inspection inspection{"Element " + coordinateText(index, m_type.shape())};
        if (const OffsetTable* const table = grid.offsets()) {
            inspection.chains.push_back(chainOf(index, table->offsetOf(ref.cell)));
            return inspection;
        }
        const std::span<const Owner> owners = grid.ownership()->ownersOf(ref.cell);
        for (const Owner& owner : owners.first(std::min(owners.size(), maxChains))) {
            inspection.chains.push_back(chainOf(owner));
        }
        inspection.remarks.push_back(derivationOf(owners.front()));
        if (owners.size() > 1) {
            inspection.remarks.push_back(
                fmt::format("It has {} owners, since some bases add nothing new.", owners.size()));
        }
        return inspection;
    }

private:
    [[nodiscard]] std::uint64_t inputOf(Owner owner) const {
        return static_cast<std::uint64_t>(owner.thread) << m_type.layout().inputs().front().bits | owner.value;
    }

    [[nodiscard]] Chain chainOf(std::uint64_t index, std::int64_t offset) const {
        const int bits = std::max(m_type.elementBits(), 8);
        Chain chain{{"coordinate", coordinateText(index, m_type.shape())},
                    {"offset", std::to_string(offset),
                     m_type.elementBits() > 0 ? fmt::format("byte {}", offset * bits / 8) : ""}};
        if (const LinearLayout placement = m_type.placement(); placement.outputs().back().bits > 0) {
            chain.push_back({"CTA", std::to_string(placement(index) >> placement.outputs().front().bits)});
        }
        return chain;
    }

    [[nodiscard]] Chain chainOf(Owner owner) const {
        const LinearLayout& layout = m_type.layout();
        const std::int32_t warps = 1 << layout.basesOf(linear::warpInput).size();
        const std::int32_t warp = owner.thread / m_type.lanes();
        const std::string cta = layout.basesOf(linear::blockInput).empty() ? "" : fmt::format("CTA {}, ", warp / warps);
        return {{"thread", fmt::format("T{}", owner.thread),
                 fmt::format("{}warp {}, lane {}", cta, warp % warps, owner.thread % m_type.lanes())},
                {"value", fmt::format("V{}", owner.value)},
                {"coordinate", coordinateText(layout(inputOf(owner)), m_type.shape())}};
    }

    [[nodiscard]] std::string derivationOf(Owner owner) const {
        std::vector<std::string> terms;
        std::uint64_t rest = inputOf(owner);
        for (const linear::Dimension& input : m_type.layout().inputs()) {
            for (std::int64_t value = 1; const std::uint64_t basis : m_type.layout().basesOf(input.name)) {
                if (rest % 2 == 1) {
                    terms.push_back(
                        fmt::format("{} for {} {}", coordinateText(basis, m_type.shape()), input.name, value));
                }
                rest /= 2;
                value *= 2;
            }
        }
        return terms.empty() ? "No basis is used, so this is the origin."
                             : fmt::format("It is the XOR of the bases {}.", join(terms, ", "));
    }

    TritonType m_type;
};

Ownership ownersOf(const TritonType& tensor, Extent extent) {
    const LinearLayout& layout = tensor.layout();
    if (layout.bases().size() > maxDrawnOwnerBits) {
        throw InputError(
            fmt::format("the layout has {} thread/value pairs, which is past the limit of {} for a picture",
                        std::int64_t{1} << layout.bases().size(), 1 << maxDrawnOwnerBits));
    }
    // A column-major index only reorders the bits of a row-major one, so it is linear too.
    std::vector<std::int64_t> indices{0};
    indices.reserve(std::size_t{1} << layout.bases().size());
    for (const std::uint64_t basis : layout.bases()) {
        const auto element = static_cast<std::int64_t>(basis);
        const std::int64_t step = extent.indexOf({element / extent.cols, element % extent.cols});
        for (std::size_t i = 0, count = indices.size(); i < count; ++i) {
            indices.push_back(indices[i] ^ step);
        }
    }
    std::vector<std::int32_t> threads(indices.size() >> layout.inputs().front().bits);
    std::iota(threads.begin(), threads.end(), 0);
    return {extent, std::move(threads), indices, tensor.lanes()};
}

OffsetTable offsetsOf(const TritonType& buffer, Extent extent) {
    const LinearLayout placement = buffer.placement();
    const std::uint64_t last = (std::uint64_t{1} << placement.outputs().front().bits) - 1;
    const std::vector<linear::Padding> padding = paddingOf(buffer.encoding());
    const auto offsetOf = [=](std::int64_t index) {
        return padded(static_cast<std::int64_t>(placement(index) & last), padding);
    };
    return {extent, offsetOf, padded(static_cast<std::int64_t>(last), padding), buffer.elementBits()};
}

/// The most cells, up to 16 bytes, that always lie side by side and aligned in memory. A swizzle moves them whole.
Extent chunkOf(const TritonType& buffer, Extent extent) {
    const LinearLayout placement = buffer.placement();
    const std::span<const std::uint64_t> bases = placement.bases();
    const auto first = std::ranges::find(bases, 1U);
    const bool isAcross = first == bases.begin();
    std::int64_t widest = std::min<std::int64_t>(
        isAcross ? extent.cols : extent.rows, 128 / std::max(8, buffer.elementBits() > 0 ? buffer.elementBits() : 16));
    widest = isAcross || first - bases.begin() == linear::log2Of(extent.cols) ? widest : 1;
    for (const auto& [interval, elements] : paddingOf(buffer.encoding())) {
        widest = std::min({widest, interval, elements});
    }
    std::int64_t cells = 1;
    for (auto basis = first; 2 * cells <= widest && basis != bases.end() && std::cmp_equal(*basis, cells); ++basis) {
        if (std::ranges::count_if(bases, [&](std::uint64_t other) { return (other & *basis) != 0; }) > 1) {
            break;
        }
        cells *= 2;
    }
    return isAcross ? Extent{1, cells} : Extent{cells, 1};
}

void nameAxes(Grid& grid, const linear::Shape& shape) {
    const std::size_t rank = shape.size();
    if (rank == 1) {
        grid.rowAxis = grid.extent.rows > 1 ? fmt::format("dim0/{}", grid.extent.cols) : "row";
        grid.colAxis = grid.extent.rows > 1 ? fmt::format("dim0%{}", grid.extent.cols) : "dim0";
    } else if (rank > 2) {
        constexpr std::int64_t maxGroups = 64;
        const std::int64_t rows = shape[rank - 2];
        const linear::Shape batch(shape.begin(), shape.end() - 2);
        grid.colAxis = linear::axisNameOf(rank - 1, rank);
        for (std::int64_t first = 0; first < grid.extent.rows && grid.extent.rows <= maxGroups * rows; first += rows) {
            std::string name = coordinateText(first / rows, batch);
            grid.rowGroups.push_back({first, first + rows, name.replace(name.size() - 1, 1, ", :, :)")});
        }
        grid.periods.rows = {rows};
    }
}

std::string basesText(const LinearLayout& layout) {
    std::vector<std::string> lines;
    for (const linear::Dimension& input : layout.inputs()) {
        std::vector<std::string> bases;
        for (const std::uint64_t basis : layout.basesOf(input.name)) {
            bases.push_back(coordinateText(basis, shapeOf(layout)));
        }
        if (!bases.empty()) {
            lines.push_back(input.name + ": " + join(bases, " "));
        }
    }
    lines.emplace_back("These are the elements for the values 1, 2, 4 and so on. Any other element is an XOR of them.");
    return join(lines, "\n");
}

void describeTensor(Figure& figure, const TritonType& tensor, const Catalogue& catalogue) {
    const LinearLayout& layout = tensor.layout();
    const Ownership& owners = *figure.grids.front().ownership();
    const std::int64_t ctas = std::int64_t{1} << layout.basesOf(linear::blockInput).size();
    figure.threads = std::ssize(owners.threads());
    figure.key.push_back(
        fmt::format("In {} of {} lanes, each thread has {}{}.", counted(figure.threads / tensor.lanes(), "warp"),
                    tensor.lanes(), counted(owners.valuesPerThread(), "value"),
                    owners.maxOwners() > 1 ? fmt::format(", and each element {} owners", owners.maxOwners()) : ""));
    if (ctas > 1) {
        figure.key.push_back(
            fmt::format("Threads and warps are numbered on through the {} CTAs, each of which has {} threads.", ctas,
                        figure.threads / ctas));
    }
    if (const std::optional<linear::AtomOperand> known = atomOperandOf(tensor, catalogue)) {
        const std::string name = known->atom.instruction.value_or(MmaInstruction()).name;
        const bool isTurned = known->isTransposed != (known->operand == Operand::B);
        figure.subtitle = fmt::format("{}{} of {}", isTurned ? "the transposed " : "", toString(known->operand), name);
        figure.notes.push_back(
            {"A known atom's operand",
             fmt::format("This layout repeats {}, whose thread/value layout in CuTe is {}.{}", figure.subtitle,
                         toString(known->tv),
                         known->operand == Operand::B ? " Triton takes B as (K, N), and CuTe as (N, K)." : "")});
    }
    if (const std::optional<Layout> tv = threadValueLayoutOf(layout)) {
        figure.notes.push_back(
            {"In CuTe", fmt::format("{}\nThis maps (thread, value) to the column-major index in a tile of {}.",
                                    toString(*tv), linear::shapeText(tensor.shape()))});
    }
}

void describeBuffer(Figure& figure, const TritonType& buffer) {
    figure.key.emplace_back(buffer.layout().basesOf(linear::blockInput).empty()
                                ? "Offsets count elements from the start of the buffer."
                                : "Offsets count elements from the start of each CTA's part.");
    if (buffer.buffers() > 1) {
        figure.key.push_back(fmt::format("This is one of {} buffers that follow each other.", buffer.buffers()));
    }
    if (!buffer.facts.allocation.empty()) {
        figure.key.push_back(
            fmt::format("It is a part of a buffer of {}. Its type does not say which, so the first is drawn.",
                        linear::shapeText(buffer.facts.allocation)));
    }
    for (const auto& [interval, elements] : paddingOf(buffer.encoding())) {
        figure.padding.push_back({interval, elements});
    }
    if (const std::optional<ComposedLayout> offsets = offsetLayoutOf(buffer)) {
        figure.notes.push_back({"In CuTe", toString(*offsets)});
    }
}

} // namespace

Extent extentOf(const linear::Shape& shape) {
    constexpr std::int64_t line = 32;
    const std::int64_t elements = std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
    const std::int64_t cols =
        shape.size() > 1 ? shape.back()
                         : std::min(elements, std::max(line, std::int64_t{1} << (linear::log2Of(elements) + 1) / 2));
    return {elements / cols, cols};
}

Grid tritonGrid(const TritonType& type) {
    const linear::Encoding& encoding = type.encoding();
    Grid grid{.name = encoding.isDistributed() ? "Tensor" : "Buffer",
              .extent = extentOf(type.shape()),
              .content = Storage::Tensor,
              .caption = type.facts.element};
    if (encoding.isDistributed()) {
        grid.content = ownersOf(type, grid.extent);
        grid.blocks = findBlocks(*grid.ownership(), {});
    } else if (encoding.isShared()) {
        grid.content = offsetsOf(type, grid.extent);
        grid.run = chunkOf(type, grid.extent);
    }
    nameAxes(grid, type.shape());
    if (!grid.memory()) {
        grid.formulas = formulasOf(type);
    }
    if (grid.ownership() != nullptr && type.shape().size() == 2) {
        groupRowsByWarp(grid);
    }
    return grid;
}

Figure tritonFigure(const TritonType& type, const Catalogue& catalogue) {
    const TritonType shaped(type.encoding(), type.shape(), type.facts);
    Figure figure{.title = summaryOf(type.hasOwnShape() ? type : shaped),
                  .subtitle = toString(type.encoding()),
                  .grids = {tritonGrid(type)}};
    figure.notes.push_back({"In Triton", toString(type)});
    if (figure.grids.front().memory()) {
        figure.notes.push_back(
            {"Tensor memory", "warplens does not model where Triton puts each element in tensor memory."});
        return figure;
    }
    figure.linearLayout = std::make_shared<const LinearLayout>(type.layout());
    figure.guide = std::make_shared<const TritonGuide>(type);
    figure.style.prompt = "Click a cell to see where it is, and which bases lead there.";
    figure.notes.push_back({"Bases", basesText(type.layout())});
    type.encoding().isDistributed() ? describeTensor(figure, type, catalogue) : describeBuffer(figure, type);
    if (!type.hasOwnShape()) {
        figure.key.emplace_back("No shape was given, so this is one tile of the layout.");
    }
    return figure;
}

} // namespace warplens
