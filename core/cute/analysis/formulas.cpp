#include "core/cute/analysis/formulas.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <tuple>

namespace warplens {
namespace {

struct Variable {
    std::string_view name;
    std::int64_t limit = 1; ///< All the values of the variable are below this.
    int order = 0;
};

/// `weight * (variable / divisor % extent)`: one digit of a number in mixed radix.
struct Digit {
    Variable variable;
    std::int64_t divisor = 1;
    std::int64_t extent = 1;
    std::int64_t weight = 0;

    /// Splits this digit into a low digit of `lowExtent`, which must divide the extent, and a high one.
    [[nodiscard]] std::pair<Digit, Digit> splitAt(std::int64_t lowExtent) const {
        return {{variable, divisor, lowExtent, weight},
                {variable, divisor * lowExtent, extent / lowExtent, weight * lowExtent}};
    }
};
using Digits = std::vector<Digit>;

Digits digitsOf(const FlatLayout& layout, std::string_view name, int order) {
    Digits digits;
    std::int64_t divisor = 1;
    for (const auto& [extent, stride] : layout.runs()) {
        digits.push_back({{name, layout.size(), order}, divisor, extent, stride});
        divisor *= extent;
    }
    return digits;
}

/// Sorts the digits, drops those of weight 0, and fuses neighbours that make one digit.
Digits simplified(Digits digits) {
    std::erase_if(digits, [](const Digit& digit) { return digit.weight == 0 || digit.extent == 1; });
    std::ranges::sort(digits, {}, [](const Digit& digit) { return std::pair(digit.variable.order, digit.divisor); });
    Digits fused;
    for (const Digit& digit : digits) {
        Digit* const last = fused.empty() ? nullptr : &fused.back();
        if (last != nullptr && last->variable.name == digit.variable.name &&
            last->divisor * last->extent == digit.divisor && last->weight * last->extent == digit.weight) {
            last->extent *= digit.extent;
        } else {
            fused.push_back(digit);
        }
    }
    return fused;
}

void addTerm(std::string& sum, bool isNegative, std::string_view term) {
    if (sum.empty()) {
        sum = isNegative ? "-" : "";
    } else {
        sum += isNegative ? " - " : " + ";
    }
    sum += term;
}

std::string plus(std::string sum, std::int64_t constant) {
    if (constant != 0 || sum.empty()) {
        addTerm(sum, constant < 0, std::to_string(std::abs(constant)));
    }
    return sum;
}

std::string sumOf(const Digits& digits, std::int64_t constant = 0) {
    std::string sum;
    for (const auto& [variable, divisor, extent, weight] : simplified(digits)) {
        std::string term(variable.name);
        term += divisor > 1 ? fmt::format(" / {}", divisor) : "";
        term += divisor * extent < variable.limit ? fmt::format(" % {}", extent) : "";
        if (std::abs(weight) != 1) {
            term = term == variable.name ? fmt::format("{} * {}", std::abs(weight), term)
                                         : fmt::format("{} * ({})", std::abs(weight), term);
        }
        addTerm(sum, weight < 0, term);
    }
    return plus(std::move(sum), constant);
}

/// Returns the digits of `threadIdx`, each weighted as `indices` weighs it. Returns nothing if `ids` cannot be undone
/// digit by digit.
std::optional<Digits> threadDigits(const FlatLayout& indices, const FlatLayout& ids) {
    Digits digits;
    std::vector<FlatLayout::Run> weights(indices.runs().rbegin(), indices.runs().rend());
    for (FlatLayout::Run id : ids.runs()) {
        while (id.extent > 1 && !weights.empty()) {
            FlatLayout::Run& weight = weights.back();
            const std::int64_t extent = std::min(id.extent, weight.extent);
            if (id.stride <= 0 || id.extent % extent != 0 || weight.extent % extent != 0) {
                return std::nullopt;
            }
            digits.push_back({{"thread", ids.highest() + 1}, id.stride, extent, weight.stride});
            id = {id.extent / extent, id.stride * extent};
            weight = {weight.extent / extent, weight.stride * extent};
            if (weight.extent == 1) {
                weights.pop_back();
            }
        }
    }
    std::ranges::sort(digits, {}, &Digit::divisor);
    const auto overlap = [](const Digit& low, const Digit& high) {
        return high.divisor % (low.divisor * low.extent) != 0;
    };
    return std::ranges::adjacent_find(digits, overlap) == digits.end() ? std::optional(digits) : std::nullopt;
}

/// Rewrites digits of `threadIdx` as digits of `lane` and `warp`, unless one of them straddles the two unevenly.
Digits inLanesAndWarps(const Digits& digits, std::int64_t lanes) {
    Digits result;
    for (Digit digit : digits) {
        const std::int64_t threads = digit.variable.limit;
        const Variable lane{"lane", std::min<std::int64_t>(threads, lanes), 0};
        const Variable warp{"warp", (threads + lanes - 1) / lanes, 1};
        if (threads <= lanes || lanes % (digit.divisor * digit.extent) == 0) {
            result.push_back({lane, digit.divisor, digit.extent, digit.weight});
            continue;
        }
        if (digit.divisor < lanes && lanes % digit.divisor == 0 && digit.divisor * digit.extent % lanes == 0) {
            std::tie(result.emplace_back(), digit) = digit.splitAt(lanes / digit.divisor);
            result.back().variable = lane;
        }
        if (digit.divisor % lanes != 0) {
            return digits;
        }
        result.push_back({warp, digit.divisor / lanes, digit.extent, digit.weight});
    }
    return result;
}

/// Returns the digits of the row and of the column of a column-major index. Returns nothing if the row can carry into
/// the column.
std::optional<std::pair<Digits, Digits>> inRowsAndColumns(const Digits& digits, std::int64_t rows) {
    Digits down;
    Digits across;
    std::int64_t lastRow = 0;
    for (Digit digit : simplified(digits)) {
        if (digit.weight < 0) {
            return std::nullopt;
        }
        if (digit.weight < rows && rows % digit.weight == 0 && digit.extent % (rows / digit.weight) == 0) {
            std::tie(digit, across.emplace_back()) = digit.splitAt(rows / digit.weight);
            across.back().weight = 1;
        }
        down.push_back({digit.variable, digit.divisor, digit.extent, digit.weight % rows});
        across.push_back({digit.variable, digit.divisor, digit.extent, digit.weight / rows});
        lastRow += (digit.extent - 1) * (digit.weight % rows);
    }
    return lastRow < rows ? std::optional(std::pair(down, across)) : std::nullopt;
}

bool isPastInt(std::int64_t lowest, std::int64_t highest) {
    constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max() / 2;
    return lowest < -most || highest > most;
}

std::string swizzled(const Swizzle& swizzle, std::string_view name) {
    return fmt::format("{0} ^ (({0} & {1:#x}) {2} {3})", name, swizzle.readMask(), swizzle.shift() > 0 ? ">>" : "<<",
                       std::abs(swizzle.shift()));
}

} // namespace

Formulas ownerFormulas(Extent extent, const Layout& tv, const Layout& threadIds, bool isTransposed,
                       std::int32_t lanes) {
    const FlatLayout values(tv[1]);
    const std::optional<Digits> ofThread = threadDigits(FlatLayout(tv[0]), FlatLayout(threadIds));
    if (!ofThread) {
        return {.explanation = "The way these threads are numbered has no closed form."};
    }
    const FlatLayout whole(tv);
    Formulas formulas{.parameters = {"thread", "i"},
                      .explanation = fmt::format(
                          "thread is threadIdx.x, and i is the number of the value, from 0 to {}.", values.size() - 1),
                      .needs64Bits = isPastInt(whole.lowest(), whole.highest())};
    Digits digits = simplified(inLanesAndWarps(*ofThread, lanes));
    for (const auto& [name, expression] : {std::pair("lane", "thread % "), std::pair("warp", "thread / ")}) {
        if (std::ranges::count(digits, name, [](const Digit& digit) { return digit.variable.name; }) > 0) {
            formulas.steps.push_back({name, expression + std::to_string(lanes)});
        }
    }
    std::ranges::copy(digitsOf(values, "i", 2), std::back_inserter(digits));

    std::string first = fmt::format("index % {}", extent.rows);
    std::string second = fmt::format("index / {}", extent.rows);
    if (const auto parted = inRowsAndColumns(digits, extent.rows)) {
        first = sumOf(parted->first);
        second = sumOf(parted->second);
    } else {
        formulas.steps.push_back({"index", sumOf(digits)});
    }
    formulas.steps.push_back({"row", isTransposed ? second : first, true});
    formulas.steps.push_back({"col", isTransposed ? first : second, true});
    return formulas;
}

Formula blockFormula(const Layout& blockOf) {
    // The limits are left open, since a tiled atom has further threads and values.
    Digits digits = digitsOf(FlatLayout(blockOf[0]), "thread", 0);
    std::ranges::copy(digitsOf(FlatLayout(blockOf[1]), "i", 1), std::back_inserter(digits));
    for (Digit& digit : digits) {
        digit.variable.limit = std::numeric_limits<std::int64_t>::max();
    }
    return {"block", sumOf(digits), true};
}

Formulas offsetFormulas(const OffsetTable& table, bool isLine) {
    const char* const unit = table.holdsDescriptors()
                                 ? "The offset is added to the descriptor, and counts units of 16 bytes."
                                 : "The offset is in elements.";
    Formulas formulas{.parameters = isLine ? std::vector<std::string>{"i"} : std::vector<std::string>{"row", "col"},
                      .explanation = table.holdsCoordinates()
                                         ? "The results are the parts of the coordinate, from left to right."
                                         : unit,
                      .needs64Bits = isPastInt(0, std::max(table.extent().rows, table.extent().cols) / 2)};
    for (const auto& [down, across, inner, outer] : table.components()) {
        Digits digits = digitsOf(down, isLine ? "i" : "row", 0);
        std::ranges::copy(digitsOf(across, "col", 1), std::back_inserter(digits));
        const std::int64_t shift = std::abs(inner) + std::abs(outer);
        formulas.needs64Bits |=
            isPastInt(down.lowest() + across.lowest() - shift, down.highest() + across.highest() + shift);
        std::string expression = sumOf(digits, inner + outer);
        if (const std::optional<Swizzle>& swizzle = table.layoutSwizzle()) {
            formulas.steps.push_back({"plain", sumOf(digits, inner)});
            expression = outer == 0 ? swizzled(*swizzle, "plain")
                                    : plus(fmt::format("({})", swizzled(*swizzle, "plain")), outer);
        }
        if (const std::optional<Swizzle>& swizzle = table.pointerSwizzle()) {
            formulas.steps.push_back({"unswizzled", expression});
            expression = swizzled(*swizzle, "unswizzled");
        }
        formulas.steps.push_back(
            {table.holdsCoordinates() ? fmt::format("x{}", formulas.steps.size()) : "offset", expression, true});
    }
    formulas.needs64Bits |= isPastInt(table.lowest(), table.highest());
    return formulas;
}

std::string toString(const Formula& formula) {
    return formula.name + " = " + formula.expression;
}

std::string toCuda(const Formulas& formulas, std::string_view grid) {
    const std::string_view type = formulas.needs64Bits ? "long long" : "int";
    std::vector<std::string> parameters;
    parameters.reserve(formulas.parameters.size() + formulas.steps.size());
    for (const std::string& name : formulas.parameters) {
        parameters.push_back(fmt::format("{} {}", type, name));
    }
    std::string body;
    for (const Formula& step : formulas.steps) {
        if (step.isResult) {
            parameters.push_back(fmt::format("{}& {}", type, step.name));
        }
        body += fmt::format("    {}{};{}{}\n", step.isResult ? "" : fmt::format("const {} ", type), toString(step),
                            step.meaning.empty() ? "" : " // ", step.meaning);
    }
    return fmt::format("// {}\n__host__ __device__ inline void locate{}({}) {{\n{}}}\n", formulas.explanation, grid,
                       join(parameters, ", "), body);
}

} // namespace warplens
