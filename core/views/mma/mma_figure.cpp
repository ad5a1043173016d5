#include "core/views/mma/mma_figure.hpp"

#include "core/base/text.hpp"
#include "core/cute/analysis/tiling_checks.hpp"
#include "core/cute/atoms/recognition.hpp"
#include "core/figure/model/links.hpp"
#include "core/views/layout/thread_value_figure.hpp"
#include "core/views/mma/amd_figure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxNamesListed = 12;

/// Shares an operand of one tcgen05 instruction out among its CTAs.
void assignCtas(Grid& grid, const MmaAtom& atom, Operand operand) {
    const auto ctas = static_cast<std::int32_t>(size(atom.layouts.threadIds).value());
    const std::int64_t rows = grid.extent.rows / ctas;
    const bool isInLanes = grid.memory() == Storage::Tensor;
    // With 64 rows each, a pair keeps the second half of N in the upper lanes, and a single CTA half fills each warp's.
    const bool isFolded = operand == Operand::C && ctas == 2 && rows == 64;
    const std::int64_t cols = grid.extent.cols / (isFolded ? 2 : 1);
    const std::string whole = ctas == 1 && rows == 64 ? "the first 16 of every 32 lanes" : "lanes 0–127";
    for (std::int32_t cta = 0; cta < ctas; ++cta) {
        if (isFolded) {
            grid.parts.push_back({{cta * rows, 0}, {rows, cols}, cta, "lanes 0–63"});
            grid.parts.push_back({{cta * rows, cols}, {rows, cols}, cta, "lanes 64–127"});
        } else {
            grid.parts.push_back({{cta * rows, 0}, {rows, cols}, cta, isInLanes ? whole : ""});
        }
    }
    grid.periods.cols = {cols};
}

/// `atom` gives the types and the storage; `tv` and `threadIds` give the owners.
Grid operandGrid(const MmaAtom& atom, Operand operand, Extent extent, const Layout& tv, const Layout& threadIds,
                 const AtomMap& atoms = {}) {
    Grid grid{.name = toString(operand),
              .extent = extent,
              .content = storageOf(atom, operand),
              .rowAxis = toString(rowAxis(operand)),
              .colAxis = toString(columnAxis(operand)),
              .isTransposed = operand == Operand::B};
    if (grid.memory() == Storage::Registers) {
        // An atom of one element would be parted from every neighbour.
        assignOwners(grid, tv, threadIds, atoms.values > 1 ? atoms : AtomMap(), warpSizeOf(atom));
        grid.atoms = atoms;
        grid.expectedOwners = 1;
    } else {
        requireListable(extent);
        // Where a pair of CTAs runs the instruction, each has half of the rows.
        const std::int64_t ctas =
            storageOf(atom, Operand::C) == Storage::Tensor ? size(atom.layouts.threadIds).value() : 1;
        grid.periods = {{atom.layouts.shape[rowAxis(operand)] / ctas}, {atom.layouts.shape[columnAxis(operand)]}};
        const Extent ofAtom{atom.layouts.shape[rowAxis(operand)], atom.layouts.shape[columnAxis(operand)]};
        if (storageOf(atom, Operand::C) == Storage::Tensor && extent == ofAtom) {
            assignCtas(grid, atom, operand);
        }
    }
    if (const std::optional<MmaInstruction>& instruction = atom.instruction) {
        const bool isSparse = instruction->isSparse && operand == Operand::A;
        grid.caption = std::string(instruction->types[operand].name) + (isSparse ? ", sparse" : "");
        grid.type = isSparse ? std::nullopt : std::optional(instruction->types[operand]);
    }
    return grid;
}

/// The block's layouts with the types and storage of the instruction behind it.
MmaAtom identified(const MmaAtom& atom, const std::optional<MmaAtom>& behind) {
    return {atom.layouts, behind ? behind->instruction : std::nullopt};
}

void noteMemory(Figure& figure, const MmaAtom& atom) {
    if (storageOf(atom, Operand::C) == Storage::Tensor) {
        figure.notes.push_back({"No thread owns these operands",
                                "One thread issues the instruction, which works on shared and tensor "
                                "memory. CuTe's \"threads\" for this atom are CTAs."});
        figure.subtitle += ", not measured";
        if (size(atom.layouts.threadIds).number() == 2) {
            figure.key.emplace_back(
                "Each CTA of the pair has half of an atom's A, B and C. Its half of C uses all of B.");
        }
    } else if (storageOf(atom, Operand::B) == Storage::Shared) {
        figure.notes.push_back({"Operands in shared memory",
                                "The warpgroup reads them through a descriptor, so no thread owns "
                                "their elements. CuTe writes that as a thread stride of 0."});
    }
}

AtomMap atomMapOf(const TiledMma& mma, Operand operand) {
    const FlatLayout ids(mma.threads);
    const std::int64_t threadsPerAtom = size(mma.atom.layouts.threadIds).value();
    AtomMap atoms;
    if (ids.lowest() < 0 || std::max(ids.highest(), ids.size()) >= maxGridOwners) {
        return atoms; // Ownership refuses these.
    }
    atoms.count = static_cast<std::int32_t>(ids.size() / threadsPerAtom);
    atoms.values = static_cast<std::int32_t>(valuesPerThread(mma.atom.layouts, operand));
    atoms.ofThread.resize(ids.highest() + 1);
    for (std::int64_t thread = 0; thread < ids.size(); ++thread) {
        atoms.ofThread[ids(thread)] = static_cast<std::int32_t>(thread / threadsPerAtom);
    }
    return atoms;
}

/// The `.row.col` of an instruction.
struct Packing {
    explicit Packing(std::string_view ptx)
        : aByRow(contains(ptx, ".row.col") || contains(ptx, ".row.row")),
          bByColumn(contains(ptx, ".row.col") || contains(ptx, ".col.col")),
          order(fmt::format(".{}.{}", aByRow ? "row" : "col", bByColumn ? "col" : "row")) {}

    bool aByRow;
    bool bByColumn;
    std::string order;

private:
    static bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string::npos; }
};

/// Why `.row.col` does not contradict a column-major index.
Note packingNote(const MmaInstruction& instruction) {
    const auto [aByRow, bByColumn, order] = Packing(instruction.ptx);
    return {order + " is about register packing",
            fmt::format("It says that a thread's registers pack A along a {} and B, seen as K×N, along a {}. It says "
                        "nothing about the index or about memory.",
                        aByRow ? "row (k)" : "column (m)", bByColumn ? "column (k)" : "row (n)")};
}

void noteRecognition(Figure& figure, const MmaAtom& atom, const Catalogue& catalogue) {
    Recognition found = recognise(atom.layouts, catalogue);
    if (atom.instruction) {
        std::erase(found.exact, atom.instruction->name);
    }
    if (found.exact.size() > maxNamesListed) {
        const std::size_t more = found.exact.size() - maxNamesListed;
        found.exact.resize(maxNamesListed);
        found.exact.push_back(fmt::format("and {} more", more));
    }
    if (!found.exact.empty()) {
        figure.notes.push_back({atom.instruction ? "Other atoms with these layouts" : "Atoms with these layouts",
                                join(found.exact, "\n")});
    } else if (!found.misprinted.empty()) {
        const MmaAtom right = catalogue.mma(found.misprinted.front());
        const Erratum erratum = right.instruction.value_or(MmaInstruction{}).erratum.value_or(Erratum{});
        figure.warnings.push_back({fmt::format("CuTe 4.3.5 prints this for {}, but its layout of {} is wrong: {}",
                                               found.misprinted.front(), toString(erratum.operand), erratum.cause),
                                   "the right one is " + toString(right.layouts.tv[erratum.operand])});
    } else if (!atom.instruction) {
        figure.notes.push_back({"Not in the catalogue", "No atom has these layouts. A GPU can check them against the "
                                                        "instruction that they are meant for."});
    }
}

std::string subtitleOfBlock(const MmaAtom& block, const std::optional<MmaAtom>& behind) {
    if (!behind || !behind->instruction) {
        return "not in the catalogue";
    }
    return (sameOwnership(block.layouts, behind->layouts) ? "same as " : "claimed for ") + behind->instruction->name;
}

/// A is left of C, and B above it.
Placement productPlacement() {
    return {.positions = {{1, 0}, {0, 1}, {1, 1}}, .isTable = true};
}

/// A cell of C is the product of a row of A and a column of B.
class ProductLinks : public Links {
public:
    [[nodiscard]] std::vector<Region> inputsOf(const Figure& figure, const CellRef& ref) const override {
        if (ref.grid != gridOfC) {
            return {};
        }
        const std::int64_t lastK = figure.grids[0].extent.cols - 1;
        return {{0, {ref.cell.row, 0}, {ref.cell.row, lastK}}, {1, {ref.cell.col, 0}, {ref.cell.col, lastK}}};
    }

    [[nodiscard]] std::string remarkOn(const Figure& figure, const CellRef& ref) const override {
        return ref.grid != gridOfC ? ""
                                   : fmt::format("It adds up row m = {} of A times column n = {} of B, over k = 0…{}.",
                                                 ref.cell.row, ref.cell.col, figure.grids[0].extent.cols - 1);
    }

private:
    static constexpr std::size_t gridOfC = 2;
};

} // namespace

std::string packingRemarkOf(const MmaAtom& atom) {
    if (!atom.instruction || !atom.instruction->ptx.starts_with("mma")) {
        return {};
    }
    const Packing packing(atom.instruction->ptx);
    return fmt::format("The instruction's {} is about registers: they hold A along its {} and B along its {}. It says "
                       "nothing about the index or memory.",
                       packing.order, packing.aByRow ? "rows" : "columns", packing.bByColumn ? "columns" : "rows");
}

Figure mmaFigure(const MmaAtom& atom, std::string_view chosen, const Catalogue& catalogue, std::int64_t block) {
    const MmaLayouts& layouts = atom.layouts;
    const std::optional<MmaAtom> behind = instructionBehind(atom, chosen, catalogue);
    const MmaAtom known = identified(atom, behind);
    Figure figure{.title = atom.instruction ? atom.instruction->name : "MMA atom " + shapeText(layouts.shape),
                  .subtitle = atom.instruction ? atom.instruction->ptx : subtitleOfBlock(atom, behind),
                  .placement = productPlacement(),
                  .threads = size(layouts.threadIds).value()};
    figure.links = std::make_shared<const ProductLinks>();
    for (const Operand operand : mmaOperands) {
        const Extent extent{layouts.shape[rowAxis(operand)], layouts.shape[columnAxis(operand)]};
        figure.grids.push_back(operandGrid(known, operand, extent, layouts.tv[operand], layouts.threadIds));
    }
    figure.explainsIndex = true;
    figure.packingRemark = packingRemarkOf(known);
    noteRecognition(figure, atom, catalogue);
    noteMemory(figure, known);
    adaptToAmd(figure, known, block);
    if (const auto owned = std::ranges::find_if(figure.grids, &Grid::ownership); owned != figure.grids.end()) {
        figure.notes.push_back(indexNote(*owned));
    }
    if (const std::optional<MmaInstruction>& instruction = known.instruction;
        instruction && instruction->ptx.starts_with("mma")) {
        figure.notes.push_back(packingNote(*instruction));
        if (!instruction->issues.empty()) {
            figure.notes.push_back({"Several instructions", "This atom multiplies complex numbers by issuing " +
                                                                instruction->issues + " on their parts."});
        }
    }
    return figure;
}

Figure mmaFigure(const TiledMma& mma, std::string_view chosen, const Catalogue& catalogue, std::int64_t block) {
    const MmaAtom atom = identified(mma.atom, instructionBehind(mma.atom, chosen, catalogue));
    const auto perAxis = [](const auto& of) { return PerAxis<std::int64_t>{{of(Axis::M), of(Axis::N), of(Axis::K)}}; };
    const auto tile = perAxis([&](Axis axis) { return periodAlong(mma, axis); });
    const auto atoms = perAxis([&](Axis axis) { return atomsAlong(mma, axis); });
    Figure figure{.title = "Tiled MMA " + shapeText(tile),
                  .subtitle = fmt::format("{} of {}", shapeText(atoms),
                                          atom.instruction ? atom.instruction->name : "an unknown atom"),
                  .placement = productPlacement(),
                  .threads = size(mma.threads).value(),
                  .reasons = reasonsFor(mma),
                  .warnings = checkTiling(mma),
                  .lineKey = "Thick lines separate repeats."};
    figure.links = std::make_shared<const ProductLinks>();
    for (const Operand operand : mmaOperands) {
        const Axis down = rowAxis(operand);
        const Axis across = columnAxis(operand);
        const Layout tv = partitionedThreadValueLayout(mma, operand);
        Grid& grid = figure.grids.emplace_back(
            operandGrid(atom, operand, {tile[down], tile[across]}, tv, mma.threads, atomMapOf(mma, operand)));
        if (grid.ownership() != nullptr) {
            const IntTuple values = tv.shape()[1];
            const auto name = [](Axis axis) { return std::string("MMA_") + "MNK"[static_cast<std::size_t>(axis)]; };
            grid.valueModes = {{"MMA", size(values[0]).value()},
                               {name(down), size(values[1][0]).value()},
                               {name(across), size(values[1][1]).value()}};

            grid.expectedOwners = atoms[Axis::M] * atoms[Axis::N] * atoms[Axis::K] / (atoms[down] * atoms[across]);
        }
    }
    if (const std::optional<Diagnostic> warning = checkLayoutOfC(mma)) {
        figure.warnings.push_back(*warning);
    }
    noteMemory(figure, atom);
    if (const std::optional<std::string> gaps = describeGaps(mma)) {
        figure.notes.push_back({"A permutation with gaps", *gaps + ". The picture covers all of that."});
    }
    if (FlatLayout(mma.threads).highest() >= figure.threads) {
        figure.notes.push_back({"Not every lane takes part",
                                "The picture has only the lanes that do. CuTe's TV layouts span the others "
                                "too, and repeat another lane's elements there."});
    }
    const bool hasCopies = std::ranges::any_of(figure.grids, [](const Grid& grid) { return grid.expectedOwners > 1; });
    adaptToAmd(figure, atom, block);
    if (hasCopies) {
        figure.notes.push_back({"Cells with several owners",
                                "Atoms that differ only along N need the same A, and along M the same B. "
                                "Those that differ only along K each hold a partial sum of the same C."});
    }
    return figure;
}

} // namespace warplens
