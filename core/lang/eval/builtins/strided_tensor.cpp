#include "core/lang/eval/builtins/strided_tensor.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace warplens {

StridedTensor StridedTensor::rowMajor(const ElementType& type, std::vector<std::int64_t> sizes) {
    if (sizes.empty() || std::ranges::min(sizes) < 1) {
        throw InputError("a tensor needs at least one size, and each must be positive");
    }
    std::vector<std::int64_t> strides(sizes.size(), 1);
    for (std::size_t mode = sizes.size(); mode-- > 1;) {
        strides[mode - 1] = checkedProduct(strides[mode], sizes[mode]);
    }
    return {type, std::move(sizes), std::move(strides)};
}

StridedTensor StridedTensor::of(const Tensor& tensor) {
    const Layout& layout = tensor.layout.layout;
    if (tensor.layout.swizzling || layout.shape().leaves().size() != layout.rank()) {
        throw InputError("this applies only to a tensor without nested modes or a swizzle");
    }
    return {elementTypeOf(tensor.iterator), numbersIn(layout.shape()), numbersIn(layout.stride())};
}

std::size_t StridedTensor::dimension(std::int64_t number) const {
    const std::int64_t counted = number < 0 ? number + std::ssize(sizes) : number;
    if (counted < 0 || counted >= std::ssize(sizes)) {
        throw InputError(fmt::format("a tensor of rank {} has no dimension {}", sizes.size(), number));
    }
    return static_cast<std::size_t>(counted);
}

StridedTensor StridedTensor::permuted(const std::vector<std::int64_t>& order) const {
    StridedTensor result{type};
    std::set<std::size_t> taken;
    for (const std::int64_t number : order) {
        const std::size_t from = *taken.insert(dimension(number)).first;
        result.sizes.push_back(sizes[from]);
        result.strides.push_back(strides[from]);
    }
    if (taken.size() != sizes.size() || order.size() != sizes.size()) {
        throw InputError(fmt::format("the order must name each of the {} dimensions once", sizes.size()));
    }
    return result;
}

std::vector<std::int64_t> StridedTensor::dimensionOrder() const {
    if (std::ranges::count(sizes, 1) > 0 && sizes.size() > 1) {
        throw InputError("the strides do not show where a dimension of size 1 stands in the order",
                         "write the order out");
    }
    std::vector<std::int64_t> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](std::int64_t one) { return strides[dimension(one)]; });
    return order;
}

Tensor StridedTensor::asTensor() const {
    return globalTensor(type, Layout(staticTuple(sizes), staticTuple(strides)));
}

Tensor globalTensor(const ElementType& type, Layout layout) {
    Iterator pointer = pointerTo(type);
    pointer.kind = Iterator::Kind::Global;
    return {pointer, {std::move(layout)}};
}

IntTuple staticTuple(std::span<const std::int64_t> numbers) {
    IntTuple::Modes modes;
    std::ranges::transform(numbers, std::back_inserter(modes), &Integer::fixed);
    return IntTuple(std::move(modes));
}

std::vector<std::int64_t> numbersIn(const Term& term) {
    std::vector<std::int64_t> numbers;
    const Value value = asValue(term);
    std::ranges::transform(value.as<IntTuple>().leaves(), std::back_inserter(numbers), &Integer::value);
    return numbers;
}

std::vector<std::int64_t> positionalNumbers(const CallSite& site) {
    std::vector<std::int64_t> numbers;
    for (std::size_t i = 0; i < site.arguments.size() && site.arguments.keywords[i].empty(); ++i) {
        std::ranges::copy(numbersIn(site[i]), std::back_inserter(numbers));
    }
    return numbers;
}

std::optional<Term> callHostFunction(std::span<const HostFunction> table, std::string_view name, const CallSite& site) {
    const auto function =
        std::ranges::find_if(table, [&](const HostFunction& one) { return isAmong(name, one.names); });
    if (function == table.end()) {
        return std::nullopt;
    }
    // A parameter that begins with `*` takes all further positional arguments, so those after it are keywords.
    const std::vector<std::string_view> parameters = split(function->parameters, " ");
    const auto rest = std::ranges::find_if(parameters, [](std::string_view one) { return one.starts_with('*'); });
    std::vector<Term> needed;
    for (std::size_t i = 0; i < site.arguments.size(); ++i) {
        const std::string_view keyword = site.arguments.keywords[i];
        const auto positional =
            std::min(parameters.begin() + static_cast<std::ptrdiff_t>(std::min(i, parameters.size())), rest);
        if (keyword.empty() ? positional != parameters.end() && *positional != "_"
                            : isAmong(keyword, function->parameters)) {
            needed.push_back(site[i]);
        }
    }
    const std::optional<Term> failure = failureAmong(needed);
    return failure ? *failure : attempt(site.span, [&] { return function->apply(site); });
}

} // namespace warplens
