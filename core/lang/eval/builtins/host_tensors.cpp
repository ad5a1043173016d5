#include "core/lang/eval/builtins/host_tensors.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace warplens {
namespace {

/// A strided tensor, as PyTorch and DLPack describe one.
struct Strided {
    ElementType type;
    std::vector<std::int64_t> sizes;
    std::vector<std::int64_t> strides;

    void makeRowMajor() {
        strides.assign(sizes.size(), 1);
        for (std::size_t mode = sizes.size(); mode-- > 1;) {
            strides[mode - 1] = checkedProduct(strides[mode], sizes[mode]);
        }
    }
};

IntTuple staticTuple(const std::vector<std::int64_t>& numbers) {
    std::vector<IntTuple> modes;
    modes.reserve(numbers.size());
    for (const std::int64_t number : numbers) {
        modes.emplace_back(Integer::fixed(number));
    }
    return IntTuple(std::move(modes));
}

Term termOf(const Strided& tensor, TypeFamily family) {
    if (tensor.sizes.empty() || std::ranges::min(tensor.sizes) < 1) {
        throw InputError("a tensor needs at least one size, and each must be positive");
    }
    Iterator pointer = pointerTo(tensor.type);
    pointer.kind = Iterator::Kind::Global;
    const Term term = Tensor{pointer, {Layout(staticTuple(tensor.sizes), staticTuple(tensor.strides))}};
    return family == TypeFamily::Plain ? term : inFamily(term, family);
}

Strided stridedOf(const Tensor& tensor) {
    const Layout& layout = tensor.layout.layout;
    if (tensor.layout.swizzling || layout.shape().leaves().size() != layout.rank()) {
        throw InputError("this applies only to a tensor without nested modes or a swizzle");
    }
    Strided strided{elementTypeOf(tensor.iterator)};
    std::ranges::transform(layout.shape().leaves(), std::back_inserter(strided.sizes), &Integer::value);
    std::ranges::transform(layout.stride().leaves(), std::back_inserter(strided.strides), &Integer::value);
    return strided;
}

const Term* keywordOf(const CallSite& site, std::string_view keyword) {
    const auto found = std::ranges::find(site.arguments.keywords, keyword);
    return found != site.arguments.keywords.end() ? &site[found - site.arguments.keywords.begin()] : nullptr;
}

/// The positional arguments as numbers, whether they are given one by one or as one tuple.
std::vector<std::int64_t> numbersOf(const CallSite& site) {
    std::vector<std::int64_t> numbers;
    for (std::size_t i = 0; i < site.arguments.size() && site.arguments.keywords[i].empty(); ++i) {
        for (const Integer& leaf : asValue(site[i]).as<IntTuple>().leaves()) {
            numbers.push_back(leaf.value());
        }
    }
    return numbers;
}

std::size_t dimensionOf(std::int64_t number, std::size_t rank) {
    const std::int64_t dimension = number < 0 ? number + static_cast<std::int64_t>(rank) : number;
    if (dimension < 0 || std::cmp_greater_equal(dimension, rank)) {
        throw InputError(fmt::format("a tensor of rank {} has no dimension {}", rank, number));
    }
    return static_cast<std::size_t>(dimension);
}

Strided permuted(const Strided& tensor, const CallSite& site) {
    const std::size_t rank = tensor.sizes.size();
    std::vector<std::size_t> identity(rank);
    std::iota(identity.begin(), identity.end(), 0);
    std::vector<std::size_t> given;
    std::ranges::transform(numbersOf(site), std::back_inserter(given),
                           [&](std::int64_t one) { return dimensionOf(one, rank); });
    std::vector<std::size_t> order = site.name == "permute" ? given : identity;
    if (site.name == "transpose" && given.size() == 2) {
        std::swap(order[given[0]], order[given[1]]);
    } else if (isAmong(site.name, "t T") && rank <= 2 && given.empty()) {
        std::ranges::reverse(order);
    } else if (site.name != "permute" || !std::ranges::is_permutation(order, identity)) {
        throw InputError(fmt::format("{} does not apply like this to a tensor of rank {}", site.name, rank));
    }
    Strided result{tensor.type};
    for (const std::size_t dimension : order) {
        result.sizes.push_back(tensor.sizes[dimension]);
        result.strides.push_back(tensor.strides[dimension]);
    }
    return result;
}

Term torchMember(const Tensor& owner, const CallSite& site) {
    Strided tensor = stridedOf(owner);
    if (isAmong(site.name, "shape size stride")) {
        const std::vector<std::int64_t>& all = site.name == "stride" ? tensor.strides : tensor.sizes;
        return site.arguments.size() == 0
                   ? staticTuple(all)
                   : Integer::fixed(all[dimensionOf(asInteger(asValue(site[0])).value(), all.size())]);
    }
    if (site.name == "dtype") {
        return tensor.type;
    }
    if (isAmong(site.name, "permute transpose t T")) {
        return termOf(permuted(tensor, site), TypeFamily::Torch);
    }
    // PyTorch leaves the strides of a dimension of size 1 as they are, if the tensor is contiguous apart from those.
    if (site.name == "contiguous" && site.arguments.size() == 0 && std::ranges::count(tensor.sizes, 1) == 0) {
        tensor.makeRowMajor();
    } else if (site.name == "to" && keywordOf(site, "memory_format") == nullptr) {
        for (const Term& argument : site.arguments.terms) {
            if (argument.get<ElementType>() == nullptr && argument.text() == nullptr) {
                throw InputError("'to' is understood only with a type or the name of a device");
            }
            tensor.type = argument.get<ElementType>() != nullptr ? *argument.get<ElementType>() : tensor.type;
        }
    } else if (!isAmong(site.name, "cuda cpu detach random_ uniform_ normal_ zero_ fill_")) {
        throw InputError(site.nameSpan,
                         fmt::format("'{}' of a PyTorch tensor is not followed", shortened(site.name, 80)),
                         "from_dlpack makes a CuTe tensor of it");
    }
    return termOf(tensor, TypeFamily::Torch);
}

/// Evaluates `mark_layout_dynamic`, after which only the stride of 1, and strides of 0, are static.
Term withDynamicLayout(const Tensor& tensor, const CallSite& site) {
    const Strided strided = stridedOf(tensor);
    const bool isNamed = site.arguments.size() > 0 && !site[0].isNone();
    if (!isNamed && std::ranges::count(strided.strides, 1) > 1) {
        throw InputError("several dimensions have a stride of 1, so leading_dim must say which is meant");
    }
    const std::size_t leading =
        isNamed ? dimensionOf(asInteger(asValue(site[0])).value(), strided.sizes.size())
                : static_cast<std::size_t>(std::ranges::find(strided.strides, 1) - strided.strides.begin());
    if (isNamed && strided.strides[leading] != 1) {
        throw InputError(fmt::format("the leading dimension has the stride {}, and not 1", strided.strides[leading]));
    }
    std::vector<IntTuple> sizes;
    std::vector<IntTuple> strides;
    for (std::size_t mode = 0; mode < strided.sizes.size(); ++mode) {
        const std::int64_t stride = strided.strides[mode];
        sizes.emplace_back(Integer::dynamic(strided.sizes[mode]));
        strides.emplace_back(mode == leading || stride == 0 ? Integer::fixed(stride) : Integer::dynamic(stride));
    }
    return tensor.with(Layout(IntTuple(std::move(sizes)), IntTuple(std::move(strides))));
}

} // namespace

std::optional<Term> hostTensorCall(const CallSite& site) {
    if (site.language != Language::Python || !site.isCalled || site.arguments.size() == 0) {
        return std::nullopt;
    }
    if (site.name == "from_dlpack" && !holds(site.path, "torch")) {
        if (site[0].get<Tensor>() == nullptr) {
            return failureAmong({&site[0], 1});
        }
        return Term(*site[0].get<Tensor>());
    }
    const std::string_view path = std::string_view(site.path).substr(site.path.starts_with('.') ? 1 : 0);
    if (!isAmong(path, "torch.empty torch.zeros torch.ones torch.rand torch.randn") ||
        keywordOf(site, "memory_format") != nullptr) {
        return std::nullopt;
    }
    std::vector<Term> needed;
    for (std::size_t i = 0; i < site.arguments.size(); ++i) {
        if (isAmong(site.arguments.keywords[i], "dtype") || site.arguments.keywords[i].empty()) {
            needed.push_back(site[i]);
        }
    }
    if (std::optional<Term> failure = failureAmong(needed)) {
        return failure;
    }
    return attempt(site.span, [&] {
        const Term* const type = keywordOf(site, "dtype");
        Strided tensor{type != nullptr ? asValue(*type).as<ElementType>()
                                       : findElementType("f32").value_or(ElementType()),
                       numbersOf(site)};
        tensor.makeRowMajor();
        return termOf(tensor, TypeFamily::Torch);
    });
}

std::optional<Term> hostTensorMember(const Term& owner, const CallSite& site) {
    const auto* const tensor = owner.get<Tensor>();
    const bool isOfTorch = owner.details().family == TypeFamily::Torch;
    if (tensor == nullptr || (!isOfTorch && !isAmong(site.name, "mark_layout_dynamic permute"))) {
        return std::nullopt;
    }
    const std::optional<Term> failure = site.name.ends_with('_') ? std::nullopt : failureAmong(site.arguments.terms);
    return failure ? *failure : attempt(site.span, [&] {
        if (isOfTorch) {
            return torchMember(*tensor, site);
        }
        return site.name == "permute" ? termOf(permuted(stridedOf(*tensor), site), TypeFamily::Plain)
                                      : withDynamicLayout(*tensor, site);
    });
}

std::optional<Term> suppliedTensor(Interpreter& interpreter, const Node& node, Environment env) {
    if (node.kind != NodeKind::Index || node.span.begin <= interpreter.source().size() || isIncluded(node.span)) {
        return std::nullopt;
    }
    const std::string& name = node.children[0].text;
    const std::optional<ElementType> type =
        node.children[0].kind == NodeKind::Name ? findElementType(name) : std::nullopt;
    if (!type || lookUp(name, env) != nullptr) {
        return std::nullopt;
    }
    CallSite site;
    site.arguments.add(interpreter.evaluate(node.children[1], env), node.span);
    if (std::optional<Term> failure = failureAmong(site.arguments.terms)) {
        return failure;
    }
    return attempt(node.span, [&] {
        Strided tensor{*type, numbersOf(site)};
        tensor.makeRowMajor();
        return termOf(tensor, TypeFamily::Plain);
    });
}

} // namespace warplens
