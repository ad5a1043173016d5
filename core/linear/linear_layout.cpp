#include "core/linear/linear_layout.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <ranges>

namespace warplens::linear {
namespace {

int bitsIn(const std::vector<Dimension>& dimensions) {
    int bits = 0;
    for (const Dimension& dimension : dimensions) {
        bits += dimension.bits;
    }
    return bits;
}

int rankOf(const LinearLayout& layout) {
    Subspace image;
    image.add(layout.bases());
    return image.dimension();
}

} // namespace

LinearLayout::LinearLayout(std::vector<Dimension> inputs, std::vector<Dimension> outputs,
                           std::vector<std::uint64_t> bases)
    : m_inputs(std::move(inputs)), m_outputs(std::move(outputs)), m_bases(std::move(bases)) {
    if (const int bits = std::max(bitsIn(m_inputs), bitsIn(m_outputs)); bits > maxBits) {
        throw InputError(fmt::format("a linear layout of {} bits is past the limit of {}", bits, maxBits));
    }
}

std::span<const std::uint64_t> LinearLayout::basesOf(std::string_view input) const {
    std::size_t first = 0;
    for (const auto& [name, bits] : m_inputs) {
        if (name == input) {
            return bases().subspan(first, bits);
        }
        first += bits;
    }
    return {};
}

std::uint64_t LinearLayout::operator()(std::uint64_t input) const {
    std::uint64_t output = 0;
    for (; input != 0; input &= input - 1) {
        output ^= m_bases[std::countr_zero(input)];
    }
    return output;
}

bool LinearLayout::isInjective() const {
    return rankOf(*this) == bitsIn(m_inputs);
}

bool LinearLayout::isSurjective() const {
    return rankOf(*this) == bitsIn(m_outputs);
}

LinearLayout compose(const LinearLayout& outer, const LinearLayout& inner) {
    if (outer.inputs() != inner.outputs()) {
        throw InputError("these linear layouts cannot be composed, since they are of different shapes");
    }
    std::vector<std::uint64_t> bases;
    for (const std::uint64_t basis : inner.bases()) {
        bases.push_back(outer(basis));
    }
    return {inner.inputs(), outer.outputs(), std::move(bases)};
}

LinearLayout inverse(const LinearLayout& layout) {
    // Gaussian elimination. Row b is an output whose highest bit is b, with the input that gives it.
    struct Row {
        std::uint64_t output = 0;
        std::uint64_t input = 0;
    };
    std::vector<Row> rows(bitsIn(layout.outputs()));
    const auto reduced = [&](Row row) {
        while (row.output != 0 && rows[std::bit_width(row.output) - 1].output != 0) {
            const Row& pivot = rows[std::bit_width(row.output) - 1];
            row = {row.output ^ pivot.output, row.input ^ pivot.input};
        }
        return row;
    };
    for (std::size_t bit = 0; bit < layout.bases().size(); ++bit) {
        if (const Row row = reduced({layout.bases()[bit], std::uint64_t{1} << bit}); row.output != 0) {
            rows[std::bit_width(row.output) - 1] = row;
        }
    }
    std::vector<std::uint64_t> bases;
    for (std::size_t bit = 0; bit < rows.size(); ++bit) {
        const Row row = reduced({std::uint64_t{1} << bit, 0});
        if (row.output != 0) {
            throw InputError("the layout leaves some elements out, so it has no inverse");
        }
        bases.push_back(row.input);
    }
    return {layout.outputs(), layout.inputs(), std::move(bases)};
}

std::uint64_t Subspace::reduced(std::uint64_t vector) const {
    for (const std::uint64_t basis : m_basis) {
        vector = std::min(vector, vector ^ basis);
    }
    return vector;
}

bool Subspace::add(std::uint64_t vector) {
    const std::uint64_t rest = reduced(vector);
    if (rest != 0) {
        m_basis.push_back(rest);
    }
    return rest != 0;
}

void Subspace::add(std::span<const std::uint64_t> vectors) {
    for (const std::uint64_t vector : vectors) {
        add(vector);
    }
}

std::vector<Dimension> dimensionsOf(const Shape& shape) {
    std::vector<Dimension> dimensions;
    for (std::size_t dim = shape.size(); dim-- > 0;) {
        dimensions.push_back({"dim" + std::to_string(dim), log2Of(shape[dim])});
    }
    return dimensions;
}

Shape shapeOf(const LinearLayout& layout) {
    Shape shape;
    for (const Dimension& output : std::views::reverse(layout.outputs())) {
        shape.push_back(std::int64_t{1} << output.bits);
    }
    return shape;
}

std::uint64_t indexOf(const Coordinate& coordinate, const Shape& shape) {
    std::uint64_t index = 0;
    for (std::size_t dim = 0; dim < shape.size(); ++dim) {
        index = index * shape[dim] + coordinate[dim];
    }
    return index;
}

Coordinate coordinateOf(std::uint64_t index, const Shape& shape) {
    Coordinate coordinate(shape.size());
    for (std::size_t dim = shape.size(); dim-- > 0;) {
        coordinate[dim] = static_cast<std::int64_t>(index % shape[dim]);
        index /= shape[dim];
    }
    return coordinate;
}

int log2Of(std::int64_t number) {
    return std::countr_zero(static_cast<std::uint64_t>(number));
}

} // namespace warplens::linear
