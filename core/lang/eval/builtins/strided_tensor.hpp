#pragma once

#include "core/lang/eval/terms/call_site.hpp"

namespace warplens {

/// A tensor as PyTorch and DLPack describe one: a size and a stride for each dimension.
struct StridedTensor {
    ElementType type;
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> strides;

    [[nodiscard]] static StridedTensor rowMajor(const ElementType& type, std::vector<std::int64_t> sizes);
    /// Throws InputError for a tensor with nested modes, a swizzle or a `?`.
    [[nodiscard]] static StridedTensor of(const Tensor& tensor);

    /// Returns the dimension that Python means by `number`, which counts from the end if it is negative.
    [[nodiscard]] std::size_t dimension(std::int64_t number) const;
    /// Returns the tensor whose dimension `i` is this one's `order[i]`.
    [[nodiscard]] StridedTensor permuted(const std::vector<std::int64_t>& order) const;
    /// Returns the dimensions from the outermost to the innermost.
    [[nodiscard]] std::vector<std::int64_t> dimensionOrder() const;
    /// Returns it as a tensor in global memory whose layout is static.
    [[nodiscard]] Tensor asTensor() const;
};

/// Returns a tensor in global memory.
[[nodiscard]] Tensor globalTensor(const ElementType& type, Layout layout);
[[nodiscard]] IntTuple staticTuple(std::span<const std::int64_t> numbers);
/// Returns the integers of a number, a tuple or a list.
[[nodiscard]] std::vector<std::int64_t> numbersIn(const Term& term);
/// Returns the positional arguments as numbers, whether they are given one by one or as one tuple.
[[nodiscard]] std::vector<std::int64_t> positionalNumbers(const CallSite& site);

/// A function or a method that makes a tensor on the host.
struct HostFunction {
    std::string_view names;
    /// Its first parameters, in order. One that is `_` does not affect the result, and so needs no value. The same goes
    /// for any further one.
    std::string_view parameters;
    Term (*apply)(const CallSite& site);
};

/// Applies the function in `table` that has this name. Returns nothing if there is none.
[[nodiscard]] std::optional<Term> callHostFunction(std::span<const HostFunction> table, std::string_view name,
                                                   const CallSite& site);

} // namespace warplens
