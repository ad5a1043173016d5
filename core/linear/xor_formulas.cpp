#include "core/linear/xor_formulas.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <map>

namespace warplens::linear {
namespace {

/// The bits of one output, from variables that are named as the layout's inputs are in `names`.
std::string expressionOf(const LinearLayout& layout, std::span<const std::string> names, std::size_t output) {
    int lowest = 0;
    for (const Dimension& earlier : std::span(layout.outputs()).first(output)) {
        lowest += earlier.bits;
    }
    std::vector<std::string> terms;
    for (std::size_t input = 0; input < names.size(); ++input) {
        const std::span<const std::uint64_t> bases = layout.basesOf(layout.inputs()[input].name);
        std::map<int, std::uint64_t> masks; // The bits of the input that move left by the same distance.
        for (int from = 0; from < std::ssize(bases); ++from) {
            for (int to = 0; to < layout.outputs()[output].bits; ++to) {
                masks[to - from] |= (bases[from] >> (lowest + to) & 1U) << from;
            }
        }
        std::erase_if(masks, [](const auto& entry) { return entry.second == 0; });
        for (const auto& [shift, mask] : masks) {
            const bool isWhole = mask + 1 == std::uint64_t{1} << bases.size();
            const std::string bits = isWhole ? names[input] : fmt::format("({} & {})", names[input], mask);
            terms.push_back(shift == 0 ? bits
                                       : fmt::format("({} {} {})", bits, shift > 0 ? "<<" : ">>", std::abs(shift)));
        }
    }
    return terms.empty() ? "0" : join(terms, " ^ ");
}

Formulas tensorFormulas(const TritonType& tensor) {
    const LinearLayout& layout = tensor.layout();
    const bool hasCluster = !layout.basesOf(blockInput).empty();
    Formulas formulas{.parameters = {"thread", "i"},
                      .explanation =
                          fmt::format("thread is threadIdx.x, {}and i is the number of the value, from 0 to {}.",
                                      hasCluster ? "cta is the rank in the cluster, " : "",
                                      (std::int64_t{1} << layout.inputs().front().bits) - 1),
                      .steps = {{"lane", fmt::format("thread % {}", tensor.lanes())},
                                {"warp", fmt::format("thread / {}", tensor.lanes())}}};
    if (hasCluster) {
        formulas.parameters.emplace_back("cta");
    }
    const std::vector<std::string> names{"i", "lane", "warp", "cta"};
    const std::size_t rank = tensor.shape().size();
    for (std::size_t dim = 0; dim < rank; ++dim) {
        formulas.steps.push_back({axisNameOf(dim, rank), expressionOf(layout, names, rank - 1 - dim), true});
    }
    return formulas;
}

Formulas bufferFormulas(const TritonType& buffer) {
    const LinearLayout placement = buffer.placement();
    Formulas formulas{.explanation = "The offset is in elements."};
    for (std::size_t dim = 0; dim < buffer.shape().size(); ++dim) {
        formulas.parameters.push_back(axisNameOf(dim, buffer.shape().size()));
    }
    const std::vector<std::string> names(formulas.parameters.rbegin(), formulas.parameters.rend());
    std::string offset = expressionOf(placement, names, 0);
    if (const std::vector<Padding> padding = paddingOf(buffer.encoding()); !padding.empty()) {
        formulas.steps.push_back({"unpadded", std::exchange(offset, "unpadded")});
        for (const auto& [interval, elements] : padding) {
            offset += fmt::format(" + unpadded / {} * {}", interval, elements);
        }
    }
    formulas.steps.push_back({"offset", offset, true});
    if (placement.outputs().back().bits > 0) {
        formulas.steps.push_back({"cta", expressionOf(placement, names, 1), true});
    }
    return formulas;
}

} // namespace

std::string axisNameOf(std::size_t dim, std::size_t rank) {
    if (rank == 2) {
        return dim == 0 ? "row" : "col";
    }
    return "dim" + std::to_string(dim);
}

Formulas formulasOf(const TritonType& type) {
    return type.encoding().isDistributed() ? tensorFormulas(type) : bufferFormulas(type);
}

} // namespace warplens::linear
