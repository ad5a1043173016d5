#include "core/lang/eval/builtins/torch_tensors.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace warplens {
namespace {

/// The methods that return a tensor with the same sizes, strides and type.
constexpr std::string_view keepLayout =
    "cuda cpu clone detach pin_memory requires_grad_ random_ uniform_ normal_ zero_ "
    "fill_ copy_ add_ sub_ mul_ div_ clamp_ abs_";

ElementType typeArgument(const CallSite& site, std::optional<ElementType> otherwise) {
    if (argumentOf(site, "memory_format") != nullptr || argumentOf(site, "out") != nullptr) {
        throw InputError(fmt::format("{} is not followed with memory_format or out", site.name));
    }
    const Term* const type = otherwise ? argumentOf(site, "dtype") : &requiredArgument(site, "dtype", SIZE_MAX);
    return type != nullptr ? asValue(*type).as<ElementType>() : otherwise.value_or(ElementType());
}

Term filled(const CallSite& site) {
    const Term* const size = argumentOf(site, "size");
    return torchTensor(StridedTensor::rowMajor(typeArgument(site, findElementType("f32")),
                                               size != nullptr ? numbersIn(*size) : positionalNumbers(site)));
}

/// Without `dtype`, the type would follow that of the value.
Term full(const CallSite& site) {
    return torchTensor(StridedTensor::rowMajor(typeArgument(site, {}), numbersIn(requiredArgument(site, "size", 0))));
}

/// The size is the last positional argument, since the lower bound before it is optional.
Term randomIntegers(const CallSite& site) {
    const auto positional = static_cast<std::size_t>(std::ranges::count(site.arguments.keywords, ""));
    const Term* const size = argumentOf(site, "size");
    return torchTensor(
        StridedTensor::rowMajor(typeArgument(site, findElementType("s64")),
                                numbersIn(size != nullptr ? *size : requiredArgument(site, "size", positional - 1))));
}

Term like(const CallSite& site) {
    StridedTensor tensor = asTorchTensor(requiredArgument(site, "input", 0));
    tensor.type = typeArgument(site, tensor.type);
    return torchTensor(tensor);
}

constexpr auto torchFunctions = std::to_array<HostFunction>({
    {"empty zeros ones rand randn", "*size size dtype", filled},
    {"full", "size _ dtype", full},
    {"randint", "*bounds size dtype", randomIntegers},
    {"empty_like zeros_like ones_like rand_like randn_like", "input _ dtype", like},
});

/// A dimension of size 1 may have any stride.
bool isContiguous(const StridedTensor& tensor) {
    const StridedTensor packed = StridedTensor::rowMajor(tensor.type, tensor.sizes);
    for (std::size_t i = 0; i < tensor.sizes.size(); ++i) {
        if (tensor.sizes[i] > 1 && tensor.strides[i] != packed.strides[i]) {
            return false;
        }
    }
    return true;
}

std::int64_t productOf(const std::vector<std::int64_t>& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, checkedProduct);
}

StridedTensor reshaped(const StridedTensor& tensor, std::vector<std::int64_t> sizes) {
    if (tensor.strides != StridedTensor::rowMajor(tensor.type, tensor.sizes).strides) {
        throw InputError("a new shape is followed only for a row-major tensor");
    }
    if (const auto open = std::ranges::find(sizes, -1); open != sizes.end() && productOf(sizes) < 0) {
        *open = productOf(tensor.sizes) / -productOf(sizes);
    }
    if (productOf(sizes) != productOf(tensor.sizes)) {
        throw InputError(fmt::format("this shape does not fit a tensor of {} elements", productOf(tensor.sizes)));
    }
    return StridedTensor::rowMajor(tensor.type, std::move(sizes));
}

StridedTensor transposed(StridedTensor tensor, const CallSite& site) {
    const bool takesDimensions = site.name.starts_with("transpose");
    const std::vector<std::int64_t> swapped =
        takesDimensions ? positionalNumbers(site) : std::vector<std::int64_t>{0, -1};
    if (swapped.size() != 2 || (!takesDimensions && tensor.sizes.size() > 2)) {
        throw InputError(
            fmt::format("{} does not apply like this to a tensor of rank {}", site.name, tensor.sizes.size()));
    }
    const std::size_t one = tensor.dimension(swapped[0]);
    const std::size_t other = tensor.dimension(swapped[1]);
    std::swap(tensor.sizes[one], tensor.sizes[other]);
    std::swap(tensor.strides[one], tensor.strides[other]);
    return tensor;
}

ElementType typeAfter(const ElementType& before, const CallSite& site) {
    constexpr auto conversions = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"half", "f16"}, {"bfloat16", "bf16"}, {"float", "f32"}, {"double", "f64"}, {"int", "s32"}, {"long", "s64"}});
    for (const auto& [method, name] : conversions) {
        if (site.name == method) {
            return elementNamed(name);
        }
    }
    if (site.name != "to") {
        throw InputError(site.nameSpan,
                         fmt::format("'{}' of a PyTorch tensor is not followed", shortened(site.name, 80)),
                         "from_dlpack makes a CuTe tensor of it");
    }
    ElementType type = typeArgument(site, before);
    for (std::size_t i = 0; i < site.arguments.size() && site.arguments.keywords[i].empty(); ++i) {
        if (site[i].get<ElementType>() == nullptr && site[i].text() == nullptr) {
            throw InputError("'to' is understood only with a type or the name of a device");
        }
        type = site[i].get<ElementType>() != nullptr ? *site[i].get<ElementType>() : type;
    }
    return type;
}

StridedTensor tensorAfter(StridedTensor tensor, const CallSite& site) {
    if (site.name == "permute") {
        return tensor.permuted(positionalNumbers(site));
    }
    if (isAmong(site.name, "transpose transpose_ t t_ T")) {
        return transposed(tensor, site);
    }
    if (isAmong(site.name, "view reshape")) {
        return reshaped(tensor, positionalNumbers(site));
    }
    if (site.name == "contiguous" && site.arguments.size() == 0) {
        return isContiguous(tensor) ? tensor : StridedTensor::rowMajor(tensor.type, tensor.sizes);
    }
    tensor.type = isAmong(site.name, keepLayout) ? typeArgument(site, tensor.type) : typeAfter(tensor.type, site);
    return tensor;
}

Term memberOf(const Term& owner, const CallSite& site) {
    const StridedTensor tensor = asTorchTensor(owner);
    if (isAmong(site.name, "shape size stride")) {
        const std::vector<std::int64_t>& all = site.name == "stride" ? tensor.strides : tensor.sizes;
        return site.arguments.size() == 0 ? staticTuple(all)
                                          : Integer::fixed(all[tensor.dimension(asInteger(asValue(site[0])).value())]);
    }
    if (isAmong(site.name, "numel ndim dim")) {
        return Integer::fixed(site.name == "numel" ? productOf(tensor.sizes) : std::ssize(tensor.sizes));
    }
    if (isAmong(site.name, "dtype dim_order")) {
        return site.name == "dtype" ? Term(tensor.type) : staticTuple(tensor.dimensionOrder());
    }
    return torchTensor(tensorAfter(tensor, site));
}

} // namespace

Term torchTensor(const StridedTensor& tensor) {
    return inFamily(tensor.asTensor(), TypeFamily::Torch);
}

StridedTensor asTorchTensor(const Term& term) {
    if (term.get<Tensor>() == nullptr) {
        throw InputError("expected a PyTorch tensor, found " + kindOf(term));
    }
    return StridedTensor::of(*term.get<Tensor>());
}

std::optional<Term> torchFunction(std::string_view name, const CallSite& site) {
    return callHostFunction(torchFunctions, name, site);
}

Term torchMember(const Term& owner, const CallSite& site) {
    std::vector<Term> needed;
    for (std::size_t i = 0; i < site.arguments.size() && !isAmong(site.name, keepLayout); ++i) {
        if (site.arguments.keywords[i] != "device") {
            needed.push_back(site[i]);
        }
    }
    if (const std::optional<Term> failure = failureAmong(needed)) {
        return *failure;
    }
    const bool returnsItself = site.name.ends_with('_') && isAmong(site.name, keepLayout);
    return returnsItself ? owner : attempt(site.span, [&] { return memberOf(owner, site); });
}

} // namespace warplens
