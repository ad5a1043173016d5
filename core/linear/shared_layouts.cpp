#include "core/linear/shared_layouts.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/layout/integer.hpp"
#include "core/linear/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace warplens::linear {
namespace {

constexpr std::int64_t coreRows = 8;
constexpr std::int64_t maxBoxExtent = 256;

Pattern startShared(const Encoding& encoding) {
    Pattern pattern(encoding.rank(), offsetInput);
    pattern.cluster = clusterOf(encoding);
    return pattern;
}

/// Each row XORs its columns with a multiple of `vec`. AMD's rotating form changes the phases again after each round.
Pattern swizzledPattern(const Encoding& encoding, const Shape& shape) {
    Pattern pattern = startShared(encoding);
    const std::vector<std::int64_t>& order = pattern.repeatOrder = encoding.order();
    const Shape part = pattern.shapePerCta(shape);
    const std::int64_t vec = encoding.powerOfTwo("vec");
    const std::int64_t perPhase = encoding.powerOfTwo("perPhase");
    const std::int64_t maxPhase = encoding.powerOfTwo("maxPhase");
    pattern.step(offsetInput, order[0], part[order[0]]);
    for (std::int64_t row = 1; order.size() > 1 && row < part[order[1]]; row *= 2) {
        const std::int64_t round = encoding.kind == Encoding::Kind::RotatingShared ? row / perPhase / maxPhase : 0;
        Coordinate basis(order.size());
        basis[order[1]] = row;
        basis[order[0]] = vec * ((row / perPhase ^ round) % maxPhase) % part[order[0]];
        pattern.add(offsetInput, std::move(basis));
    }
    return pattern;
}

/// The geometry of the lines that wgmma and TMA swizzle.
struct NvmmaLines {
    explicit NvmmaLines(const Encoding& encoding)
        : bytes(encoding.number("swizzlingByteWidth")), elementBits(encoding.powerOfTwo("elementBitWidth")),
          isPadded(encoding.flag("fp4Padded")), dim(encoding.flag("transposed") ? 0 : encoding.rank() - 1) {
        if (bytes != 0 && bytes != 32 && bytes != 64 && bytes != 128) {
            encoding.refuse("needs a swizzlingByteWidth of 0, 32, 64 or 128");
        }
        if (elementBits < 8 || elementBits > 64) {
            encoding.refuse("needs an elementBitWidth of 8, 16, 32 or 64");
        }
    }

    /// The offsets in one line.
    [[nodiscard]] std::int64_t slots() const { return 8 * std::max<std::int64_t>(bytes, 16) / elementBits; }
    /// With padding, only the first 8 of every 16 slots hold an element.
    [[nodiscard]] std::int64_t columnOf(std::int64_t slot) const { return isPadded ? slot / 16 * 8 + slot % 8 : slot; }

    std::int64_t bytes;
    std::int64_t elementBits;
    bool isPadded;
    std::size_t dim; ///< The dimension that runs along a line.
};

/// Memory holds one TMA box after the other. A box is one line wide, and at most 256 long in the other dimensions.
Pattern nvmmaPattern(const Encoding& encoding, const Shape& shape) {
    const NvmmaLines lines(encoding);
    Pattern pattern = startShared(encoding);
    Shape box = pattern.shapePerCta(shape);
    const std::int64_t width = box[lines.dim];
    std::ranges::replace_if(box, [](std::int64_t extent) { return extent > maxBoxExtent; }, maxBoxExtent);
    box[lines.dim] = std::min(box[lines.dim], lines.columnOf(maxBoxExtent));
    std::vector<std::int64_t> order = rowMajorOrder(pattern.rank());
    pattern.repeatOrder.assign(order.rbegin(), order.rend());
    if (lines.bytes == 0) {
        for (const std::int64_t dim : order) {
            pattern.step(offsetInput, dim, box[dim]);
        }
        std::ranges::reverse(pattern.repeatOrder);
        return pattern;
    }
    const auto add = [&](std::int64_t slot, std::size_t dim, std::int64_t step) {
        Coordinate basis(pattern.rank());
        basis[dim] = step;
        basis[lines.dim] = lines.columnOf(slot);
        pattern.add(offsetInput, std::move(basis));
    };
    for (std::int64_t slot = 1; slot < lines.slots(); slot *= 2) {
        add(slot, lines.dim, 0);
    }
    std::erase(order, lines.dim);
    std::vector<std::pair<std::int64_t, std::int64_t>> steps;
    for (const std::int64_t dim : order) {
        for (std::int64_t step = 1; step < box[dim]; step *= 2) {
            steps.emplace_back(dim, step);
        }
    }
    // A transposed box has only as many rows as its last dimension is long. Its first steps follow after those.
    const std::int64_t rows = lines.dim + 1 < box.size() ? box.back() : std::int64_t{1} << steps.size();
    std::ranges::rotate(steps, steps.end() - log2Of(rows));
    for (std::int64_t row = 1; const auto& [dim, step] : steps) {
        // Each 128 bytes of memory XOR the number of a chunk of 16 bytes with their own number.
        add(row * lines.bytes / 128 % (lines.bytes / 16) * 128 / lines.elementBits, dim, step);
        row *= 2;
    }
    if (rows < coreRows || width < lines.columnOf(lines.slots())) {
        encoding.refuse(
            fmt::format("needs at least 8 rows of {} elements for its {}-byte swizzle, but a CTA has {} of {}",
                        lines.columnOf(lines.slots()), lines.bytes, rows, width));
    }
    return pattern;
}

/// `shared_linear` and `padded_shared` are written for one shape.
Pattern fixedPattern(const Encoding& encoding) {
    if (encoding.kind == Encoding::Kind::SharedLinear || encoding.has(offsetInput)) {
        return listedPattern(encoding, std::array{offsetInput, blockInput});
    }
    Pattern pattern(encoding.rank(), offsetInput);
    const Shape shape = encoding.powersOfTwo("shape", pattern.rank());
    for (const std::int64_t dim : encoding.order()) {
        pattern.step(offsetInput, dim, shape[dim]);
    }
    return pattern;
}

bool isFixed(const Encoding& encoding) {
    return encoding.kind == Encoding::Kind::PaddedShared || encoding.kind == Encoding::Kind::SharedLinear;
}

void requirePermutation(const Encoding& encoding, const Pattern& pattern) {
    for (const auto& [input, basis] : pattern.bases()) {
        const std::uint64_t index = indexOf(basis, pattern.reach());
        if (std::popcount(index) > 1) {
            encoding.refuse("has a basis that is not a power of two in one dimension",
                            "a padded layout may reorder offsets, but not swizzle them");
        }
    }
}

} // namespace

LinearLayout sharedLayout(const Encoding& encoding, const Shape& shape) {
    if (!isFixed(encoding)) {
        const bool isNvmma = encoding.kind == Encoding::Kind::NvmmaShared;
        return (isNvmma ? nvmmaPattern(encoding, shape) : swizzledPattern(encoding, shape)).fittedTo(shape);
    }
    const Pattern pattern = fixedPattern(encoding);
    if (pattern.reach() != shape) {
        encoding.refuse(
            fmt::format("is written for the shape {}, not for {}", shapeText(pattern.reach()), shapeText(shape)));
    }
    if (!paddingOf(encoding).empty()) {
        requirePermutation(encoding, pattern);
    }
    return pattern.fittedTo(shape);
}

Shape sharedTile(const Encoding& encoding) {
    if (isFixed(encoding)) {
        return fixedPattern(encoding).reach();
    }
    Shape tile = startShared(encoding).parts();
    const auto widen = [&](std::size_t dim, std::int64_t extent) {
        tile[dim] = checkedProduct(tile[dim], std::max(extent, coreRows));
    };
    if (encoding.kind == Encoding::Kind::NvmmaShared) {
        const NvmmaLines lines(encoding);
        widen(lines.dim, lines.columnOf(lines.slots()));
        widen(tile.size() - 1 - lines.dim, coreRows);
        return tile;
    }
    const std::vector<std::int64_t> order = encoding.order();
    const std::int64_t phases = encoding.powerOfTwo("maxPhase");
    widen(order[0], encoding.powerOfTwo("vec") * phases);
    if (order.size() > 1) {
        widen(order[1],
              encoding.powerOfTwo("perPhase") * phases * (encoding.kind == Encoding::Kind::RotatingShared ? 2 : 1));
    }
    return tile;
}

std::vector<Padding> paddingOf(const Encoding& encoding) {
    std::vector<Padding> all;
    for (const Coordinate& pair : encoding.lists("padding", 2)) {
        if (!std::ranges::all_of(
                pair, [](std::int64_t one) { return std::has_single_bit(static_cast<std::uint64_t>(one)); })) {
            encoding.refuse(
                fmt::format("pads every {} elements with {}, but both must be powers of two", pair[0], pair[1]));
        }
        if (std::ranges::count(all, pair[0], &Padding::interval) > 0) {
            encoding.refuse(fmt::format("has the interval {} twice", pair[0]));
        }
        all.push_back({pair[0], pair[1]});
    }
    if (all.empty() && encoding.kind == Encoding::Kind::PaddedShared) {
        encoding.refuse("needs a padding, such as [32:+4]");
    }
    return all;
}

std::int64_t padded(std::int64_t offset, std::span<const Padding> padding) {
    std::int64_t place = offset;
    for (const auto& [interval, elements] : padding) {
        place += offset / interval * elements;
    }
    return place;
}

} // namespace warplens::linear
