#include "core/views/copy/tensor_map_figure.hpp"

#include "core/base/text.hpp"
#include "core/cute/analysis/descriptor.hpp"
#include "core/cute/atoms/tma.hpp"
#include "core/figure/model/guide.hpp"
#include "core/views/copy/box_surroundings.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t boxGrid = 0;
constexpr std::size_t sharedGrid = 1;
constexpr std::size_t tensorGrid = 2;
/// Shared memory is drawn in lines that span all banks once.
constexpr std::int64_t chunksPerLine = 8;

Extent boxInChunks(const TensorMap& map) {
    return {map.rows(), map.rowBytes() / tmaChunkBytes};
}

/// Returns the cell of the box that a cell of either grid shows, or nothing where the load writes nothing.
std::optional<Cell> cellOfBox(const TensorMap& map, const CellRef& ref) {
    if (ref.grid == boxGrid) {
        return ref.cell;
    }
    const std::int64_t address = map.sharedOffset + (ref.cell.row * chunksPerLine + ref.cell.col) * tmaChunkBytes;
    const std::int64_t unswizzled = map.swizzle()(address) - map.sharedOffset;
    const Cell cell{unswizzled / map.pitchBytes(), unswizzled % map.pitchBytes() / tmaChunkBytes};
    return boxInChunks(map).contains(cell) ? std::optional(cell) : std::nullopt;
}

std::string chunkLabel(const TensorMap& map, const CellRef& ref) {
    const std::optional<Cell> cell = cellOfBox(map, ref);
    if (!cell) {
        return "";
    }
    const BoxChunk chunk = chunkOf(map, cell->row, cell->col);
    return chunk.bytesRead == 0 ? "fill" : fmt::format("{}", fmt::join(chunk.coords, ","));
}

std::string_view fillName(const TensorMap& map) {
    return map.fillsWithNan ? "NaN" : "zeros";
}

class TensorMapGuide : public Guide {
public:
    explicit TensorMapGuide(std::shared_ptr<const TensorMap> map) : m_map(std::move(map)), m_around(*m_map) {}

    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& /*figure*/, const CellRef& ref) const override {
        const std::optional<Cell> cell = loadedAt(ref);
        if (!cell) {
            return {};
        }
        std::vector<CellRef> links{
            {boxGrid, *cell}, cellOfSharedByte(chunkOf(*m_map, cell->row, cell->col).sharedByte - m_map->sharedOffset)};
        if (const std::optional<Cell> place = m_around.placeOf(*cell)) {
            links.push_back({tensorGrid, *place});
        }
        std::erase_if(links, [&](const CellRef& link) { return link.grid == ref.grid; });
        return links;
    }

    [[nodiscard]] Inspection explain(const Figure& /*figure*/, const CellRef& ref) const override {
        const std::optional<Cell> cell = loadedAt(ref);
        if (!cell && ref.grid == tensorGrid) {
            return {.remarks = {fmt::format("The load does not read the chunk at ({}).",
                                            fmt::join(m_around.coordinateOf(ref.cell), ","))}};
        }
        if (!cell) {
            return {.remarks = {"The load leaves these bytes as they were, and the barrier does not count them."}};
        }
        const BoxChunk chunk = chunkOf(*m_map, cell->row, cell->col);
        Chain chain{{"coordinate", fmt::format("({})", fmt::join(chunk.coords, ",")),
                     counted(tmaChunkBytes / m_map->elementBytes(), "element") + " from there"}};
        if (chunk.bytesRead > 0) {
            chain.push_back({"global byte", std::to_string(chunk.globalByte)});
        }
        if (m_map->swizzleBytes > 0) {
            chain.push_back({"unswizzled", std::to_string(m_map->sharedOffset + cell->row * m_map->pitchBytes() +
                                                          cell->col * tmaChunkBytes)});
        }
        chain.push_back({"shared byte", std::to_string(chunk.sharedByte)});
        Inspection inspection{.chains = {std::move(chain)}};
        if (chunk.bytesRead < tmaChunkBytes) {
            inspection.remarks.push_back(
                fmt::format("{} of its 16 bytes lie outside the tensor. They are filled with {}, and the barrier "
                            "counts them.",
                            tmaChunkBytes - chunk.bytesRead, fillName(*m_map)));
        }
        return inspection;
    }

private:
    [[nodiscard]] std::optional<Cell> loadedAt(const CellRef& ref) const {
        return ref.grid == tensorGrid ? m_around.cellOfBox(ref.cell) : cellOfBox(*m_map, ref);
    }

    std::shared_ptr<const TensorMap> m_map;
    BoxSurroundings m_around;
};

/// Makes either grid. Its offsets are the addresses of its chunks in shared memory.
Grid chunkGrid(const std::shared_ptr<const TensorMap>& map, std::size_t number, Extent extent) {
    const bool isBox = number == boxGrid;
    const auto pair = [](std::int64_t down, std::int64_t across) {
        return IntTuple::of(Integer::fixed(down), Integer::fixed(across));
    };
    const Layout addresses(pair(extent.rows, extent.cols),
                           pair(isBox ? map->pitchBytes() : chunksPerLine * tmaChunkBytes, tmaChunkBytes));
    const Swizzling swizzling{isBox ? map->swizzle() : Swizzle(0, 4, 3), {map->sharedOffset}};
    Grid grid{.name = isBox ? "Box" : "Shared",
              .extent = extent,
              .content = OffsetTable(Tensor{{}, {addresses, swizzling}}),
              .rowAxis = isBox ? "row" : "line",
              .colAxis = "chunk"};
    Labelling labelling{[map, number](Cell cell) { return chunkLabel(*map, {number, cell}); }};
    grid.tiles = {.count = static_cast<std::int32_t>(boxInChunks(*map).cols), .noun = "chunk of the row"};
    for (std::int64_t index = 0; index < extent.rows * extent.cols; ++index) {
        const CellRef ref{number, extent.cellAt(index)};
        const std::optional<Cell> cell = cellOfBox(*map, ref);
        const std::int64_t bytesRead = cell ? chunkOf(*map, cell->row, cell->col).bytesRead : 0;
        const Mark ofWritten = bytesRead % tmaChunkBytes != 0 ? Mark::Mild : Mark::None;
        grid.marks.push_back(cell ? ofWritten : Mark::Absent);
        grid.tiles.ofIndex.push_back(cell && bytesRead > 0 ? static_cast<std::int32_t>(cell->col) : -1);
        if (std::string label = chunkLabel(*map, ref); label.size() > labelling.widest.size()) {
            labelling.widest = std::move(label);
        }
    }
    grid.labelling = std::move(labelling);
    return grid;
}

/// wgmma reads blocks of 8 lines, each as wide as the swizzle, or 16 bytes without one.
std::string wgmmaVerdict(const TensorMap& map) {
    const std::int64_t width = map.swizzleBytes;
    if (map.type.bits > 32) {
        return "wgmma cannot read it: it has no 64-bit operands.";
    }
    if (width == 0 && map.rowBytes() != tmaChunkBytes) {
        return fmt::format("wgmma cannot read its rows: without a swizzle they must be 16 bytes apart, not {}.",
                           map.rowBytes());
    }
    if (width > 0 && map.sharedOffset % (8 * width) != 0) {
        return fmt::format("wgmma cannot read it by the usual descriptor: it starts within the swizzle's pattern, "
                           "which repeats every {} bytes.",
                           8 * width);
    }
    if (map.rows() % 8 != 0) {
        return fmt::format("wgmma cannot read it alone: it takes rows in eights, and the box has {}.", map.rows());
    }
    if (width > 0 && map.rowBytes() % wgmmaDepthBytes != 0) {
        return fmt::format("wgmma cannot read it alone: it takes 32 bytes of a row at a time, and a row has {}.",
                           map.rowBytes());
    }
    const bool mayBeMnMajor = map.type.bits == 16 && map.rowBytes() == map.pitchBytes();
    return fmt::format("wgmma can read it, {}, {}.", mayBeMnMajor ? "K-major or MN-major" : "K-major",
                       width > 0 ? fmt::format("with the {}-byte swizzle", width)
                                 : "without a swizzle, as a column of core matrices");
}

std::string bytesNote(const TensorMap& map) {
    std::int64_t filled = 0;
    for (const ByteRun& run : runsOf(map)) {
        filled += run.globalByte == ByteRun::fill ? run.length : 0;
    }
    std::string text = fmt::format("The barrier must expect {} bytes: {} of {}.", map.transactionBytes(),
                                   counted(map.rows(), "row"), map.rowBytes());
    if (filled > 0) {
        text += fmt::format(" That includes {} outside the tensor, which are filled with {}.", filled, fillName(map));
    }
    if (map.pitchBytes() > map.rowBytes()) {
        text += fmt::format(" Each row takes the swizzle's whole width, so the box spans {} bytes.",
                            map.rows() * map.pitchBytes());
    }
    return text;
}

const CopyAtom* copyAtomWithin(const Value& value) {
    const bool isTiled = value.get<TiledCopy>() != nullptr || value.get<ThreadCopy>() != nullptr;
    return isTiled ? &asTiledCopy(value).atom : value.get<CopyAtom>();
}

} // namespace

const TensorMap* tensorMapOf(const Value& value) {
    const CopyAtom* const atom = copyAtomWithin(value);
    if (atom == nullptr || !atom->tma) {
        return value.get<TensorMap>();
    }
    const std::optional<TensorMap>& map = atom->tma->map;
    return map ? &*map : nullptr;
}

CellRef cellOfSharedByte(std::int64_t byte) {
    return {sharedGrid, {byte / tmaChunkBytes / chunksPerLine, byte / tmaChunkBytes % chunksPerLine}};
}

Figure tensorMapFigure(const TensorMap& map, const Value& value) {
    requireLoadable(map);
    const auto shared = std::make_shared<const TensorMap>(map);
    const std::int64_t lines = cellOfSharedByte(map.rows() * map.pitchBytes() - 1).cell.row + 1;
    const std::string verdict = wgmmaVerdict(map);
    Figure figure{
        .title = fmt::format("TMA box {} of {}, {}", fmt::join(map.box, "×"), map.type.cppName,
                             map.swizzleBytes > 0 ? fmt::format("{}-byte swizzle", map.swizzleBytes) : "no swizzle"),
        .subtitle = fmt::format("The barrier expects {} bytes. {}", map.transactionBytes(), verdict),
        .grids = {chunkGrid(shared, boxGrid, boxInChunks(map)), chunkGrid(shared, sharedGrid, {lines, chunksPerLine}),
                  BoxSurroundings(map).grid()},
        .key = {"A cell is 16 bytes, labelled with its coordinate in the tensor, innermost first."},
        .notes = {{"Bytes", bytesNote(map)}, {"wgmma", verdict}, {"Tensor map", toString(map)}},
        .guide = std::make_shared<const TensorMapGuide>(shared),
        .tensorMap = shared};
    figure.grids[boxGrid].caption = fmt::format("at ({})", fmt::join(map.coords, ","));
    figure.grids[sharedGrid].caption = fmt::format("memory, in 128-byte lines from byte {}", map.sharedOffset);
    if (std::ranges::count(figure.grids[boxGrid].marks, Mark::Mild) > 0) {
        figure.key.emplace_back("A dot marks a chunk that ends in fill.");
    }
    for (Grid& grid : figure.grids) {
        grid.heading = grid.name + " " + grid.caption;
    }
    if (const CopyAtom* const atom = copyAtomWithin(value); atom != nullptr && atom->instruction) {
        // An atom may be a store, or one of several loads that complete the same barrier.
        figure.subtitle =
            fmt::format("One {} moves {} bytes. {}", atom->instruction->name, map.transactionBytes(), verdict);
        figure.notes.front().text =
            "The barrier of a load must expect all the boxes of a tile, with every CTA's share of a multicast.";
    }
    figure.placement = {.positions = {{0, 1}, {0, 2}, {0, 0}}};
    figure.mainGrid = boxGrid;
    figure.style.prompt = "Click a chunk to follow it from the tensor into shared memory.";
    return figure;
}

} // namespace warplens
