#include "core/lang/eval/builtins/host_tensors.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/builtins/torch_tensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace warplens {
namespace {

ElementType typeArgument(const CallSite& site, std::string_view keyword, std::size_t position) {
    return asValue(requiredArgument(site, keyword, position)).as<ElementType>();
}

/// Only the stride of 1, and strides of 0, stay static.
Tensor withDynamicLayout(const StridedTensor& tensor, std::size_t leading) {
    IntTuple::Modes sizes;
    IntTuple::Modes strides;
    for (std::size_t mode = 0; mode < tensor.sizes.size(); ++mode) {
        const std::int64_t stride = mode == leading ? 1 : tensor.strides[mode];
        sizes.emplace_back(Integer::dynamic(tensor.sizes[mode]));
        strides.emplace_back(mode == leading || stride == 0 ? Integer::fixed(stride) : Integer::dynamic(stride));
    }
    return globalTensor(tensor.type, Layout(IntTuple(std::move(sizes)), IntTuple(std::move(strides))));
}

/// Returns the first dimension with a stride of 1, or the rank if there is none.
std::size_t firstUnitStride(const StridedTensor& tensor) {
    return static_cast<std::size_t>(std::ranges::find(tensor.strides, 1) - tensor.strides.begin());
}

/// Of several dimensions with a stride of 1, this is the one that is longer than 1.
std::size_t leadingDimensionOf(const StridedTensor& tensor) {
    std::vector<std::size_t> longer;
    for (std::size_t mode = 0; mode < tensor.sizes.size(); ++mode) {
        if (tensor.strides[mode] == 1 && tensor.sizes[mode] > 1) {
            longer.push_back(mode);
        }
    }
    if (longer.size() != 1 && std::ranges::count(tensor.strides, 1) > 1) {
        throw InputError("several dimensions have a stride of 1, so leading_dim must say which is meant");
    }
    return longer.empty() ? firstUnitStride(tensor) : longer.front();
}

/// `named` is the leading dimension, if the source gives one.
Tensor markedDynamic(const StridedTensor& tensor, const Term* named) {
    if (named == nullptr) {
        return withDynamicLayout(tensor, leadingDimensionOf(tensor));
    }
    const std::size_t leading = tensor.dimension(asInteger(asValue(*named)).value());
    if (tensor.strides[leading] != 1 && tensor.sizes[leading] != 1) {
        throw InputError(fmt::format("the leading dimension has the stride {}, and not 1", tensor.strides[leading]));
    }
    return withDynamicLayout(tensor, leading);
}

/// One size becomes dynamic, and with it the strides of the modes outside it. A static size of 1 gets the stride 0.
Term markCompactShapeDynamic(const Tensor& owner, const CallSite& site) {
    const StridedTensor tensor = StridedTensor::of(owner);
    const std::size_t marked = tensor.dimension(asInteger(asValue(requiredArgument(site, "mode", 0))).value());
    const Term* const given = argumentOf(site, "stride_order", 1);
    const std::vector<std::int64_t> order = given != nullptr ? numbersIn(*given) : tensor.dimensionOrder();
    static_cast<void>(tensor.permuted(order));
    const Term* const divisibility = argumentOf(site, "divisibility", 2);
    if (const std::int64_t divisor = divisibility != nullptr ? asInteger(asValue(*divisibility)).value() : 1;
        divisor < 1 || tensor.sizes[marked] % divisor != 0) {
        throw InputError(
            fmt::format("the size {} of mode {} is not divisible by {}", tensor.sizes[marked], marked, divisor));
    }
    const std::vector<Integer> before = owner.layout.layout.shape().leaves();
    IntTuple::Modes sizes(before.begin(), before.end());
    IntTuple::Modes strides = sizes;
    sizes[marked] = Integer::dynamic(tensor.sizes[marked]);
    Integer inside = Integer::fixed(1);
    for (const std::int64_t number : std::views::reverse(order)) {
        const std::size_t mode = tensor.dimension(number);
        if (tensor.sizes[mode] > 1 && tensor.strides[mode] != inside.value()) {
            throw InputError("the tensor is not compact in this stride_order");
        }
        strides[mode] =
            sizes[mode] == IntTuple(Integer::fixed(1)) && sizes[mode].leaf().isStatic() ? Integer::fixed(0) : inside;
        inside = inside * sizes[mode].leaf();
    }
    return owner.with(Layout(IntTuple(std::move(sizes)), IntTuple(std::move(strides))));
}

/// Here `stride_order` gives each mode its place, from 0 for the innermost.
Term fakeCompactTensor(const CallSite& site) {
    const IntTuple shape = asValue(requiredArgument(site, "shape", 1)).as<IntTuple>();
    const Term* const given = argumentOf(site, "stride_order");
    const std::vector<std::int64_t> places = given != nullptr ? numbersIn(*given) : std::vector<std::int64_t>();
    const std::vector<Integer> sizes = shape.leaves();
    IntTuple::Modes strides(sizes.begin(), sizes.end());
    Integer inside = Integer::fixed(1);
    for (std::int64_t place = 0; place < std::ssize(sizes); ++place) {
        const auto mode =
            static_cast<std::size_t>(given != nullptr ? std::ranges::find(places, place) - places.begin() : place);
        if (mode >= sizes.size() || (given != nullptr && places.size() != sizes.size())) {
            throw InputError(fmt::format("stride_order must hold each number below {} once", sizes.size()));
        }
        strides[mode] = std::exchange(inside, inside * sizes[mode]);
    }
    return globalTensor(typeArgument(site, "dtype", 0), Layout(shape, IntTuple(std::move(strides))));
}

Term fakeTensor(const CallSite& site) {
    return globalTensor(typeArgument(site, "dtype", 0),
                        Layout(asValue(requiredArgument(site, "shape", 1)).as<IntTuple>(),
                               asValue(requiredArgument(site, "stride", 2)).as<IntTuple>()));
}

Term fromDlpack(const CallSite& site) {
    const Tensor tensor = asValue(requiredArgument(site, "tensor_dlpack", 0)).as<Tensor>();
    const Term* const isTf32 = argumentOf(site, "force_tf32");
    const bool isRetyped = isTf32 != nullptr && isTrue(*isTf32) && elementTypeOf(tensor.iterator).name == "f32";
    return isRetyped ? globalTensor(elementNamed("tf32"), tensor.layout.layout) : tensor;
}

/// The storage keeps its own type, unless PyTorch can hand over none like the one that is asked for.
Term tensorOverStorage(const CallSite& site) {
    StridedTensor tensor = asTorchTensor(requiredArgument(site, "storage_tensor", 0));
    const ElementType type = typeArgument(site, "dtype", 1);
    tensor.type = isAmong(type.name, "e4m3 e5m2 tf32") ? type : tensor.type;
    const Term* const isDynamic = argumentOf(site, "mark_dynamic_layout", 5);
    return isDynamic == nullptr || isTrue(*isDynamic) ? markedDynamic(tensor, argumentOf(site, "leading_dim", 2))
                                                      : tensor.asTensor();
}

/// The functions of `cute.runtime` and `cutlass.utils`.
constexpr auto runtimeFunctions = std::to_array<HostFunction>({
    {"from_dlpack", "tensor_dlpack _ _ force_tf32", fromDlpack},
    {"create_cute_tensor_for_fp8", "storage_tensor dtype leading_dim _ _ mark_dynamic_layout", tensorOverStorage},
    {"sym_int sym_int32 sym_int64", "", [](const CallSite&) -> Term { return Integer::unknown(); }},
    {"make_fake_compact_tensor", "dtype shape stride_order", fakeCompactTensor},
    {"make_fake_tensor", "dtype shape stride", fakeTensor},
});

/// The type in which PyTorch holds one of the DSL's.
ElementType torchTypeOf(const ElementType& type) {
    if (type.bits < 8) {
        throw InputError(fmt::format("PyTorch has no type with one {} to an element", type.name));
    }
    return type.name == "tf32" ? elementNamed("f32") : type;
}

bool isNarrowFloat(const ElementType& type) {
    return type.bits <= 8 && type.cppName.starts_with("float");
}

Term permutedTensor(const CallSite& site) {
    const StridedTensor tensor =
        StridedTensor::rowMajor(typeArgument(site, "dtype", 1), numbersIn(requiredArgument(site, "shape", 0)));
    const Term* const order = argumentOf(site, "permute_order", 2);
    return torchTensor(order != nullptr ? tensor.permuted(numbersIn(*order)) : tensor);
}

/// The modes are (mode0, mode1, batch), and the batch is the outermost.
Term matrix(const CallSite& site) {
    const auto number = [&](std::string_view keyword, std::size_t position) {
        return asInteger(asValue(requiredArgument(site, keyword, position))).value();
    };
    const std::int64_t rows = number("mode0", 1);
    const std::int64_t columns = number("mode1", 2);
    const bool isRowInnermost = isTrue(requiredArgument(site, "is_mode0_major", 3));
    const ElementType type = typeArgument(site, "cutlass_dtype", 4);
    StridedTensor tensor = StridedTensor::rowMajor(isNarrowFloat(type) ? elementNamed("s8") : torchTypeOf(type),
                                                   {number("l", 0), rows, columns});
    if (isRowInnermost) {
        tensor.strides = {tensor.strides[0], 1, rows};
    }
    return torchTensor(tensor.permuted({1, 2, 0}));
}

/// Returns a CuTe tensor, and the PyTorch tensor that holds its memory.
Term cuteTensorLike(const CallSite& site) {
    StridedTensor tensor = asTorchTensor(requiredArgument(site, "data_ref", 0));
    tensor.type = typeArgument(site, "cutlass_dtype", 1);
    const Term storage =
        attempt(site.span, [&] { return torchTensor({torchTypeOf(tensor.type), tensor.sizes, tensor.strides}); });
    return Term::ofItems({isTrue(requiredArgument(site, "is_dynamic_layout", 2))
                              ? withDynamicLayout(tensor, firstUnitStride(tensor))
                              : tensor.asTensor(),
                          storage});
}

/// The functions of `cutlass.torch`.
constexpr auto torchHelpers = std::to_array<HostFunction>({
    {"dtype", "ty", [](const CallSite& site) -> Term { return torchTypeOf(typeArgument(site, "ty", 0)); }},
    {"create_and_permute_torch_tensor", "shape dtype permute_order", permutedTensor},
    {"matrix", "l mode0 mode1 is_mode0_major cutlass_dtype", matrix},
    {"cute_tensor_like", "data_ref cutlass_dtype is_dynamic_layout", cuteTensorLike},
    {"convert_cute_tensor", "_ cute_tensor",
     [](const CallSite& site) { return requiredArgument(site, "cute_tensor", 1); }},
    {"get_leading_dim", "torch_tensor",
     [](const CallSite& site) -> Term {
         const StridedTensor tensor = asTorchTensor(requiredArgument(site, "torch_tensor", 0));
         const std::size_t leading = firstUnitStride(tensor);
         return leading < tensor.sizes.size() ? Integer::fixed(static_cast<std::int64_t>(leading)) : Term::none();
     }},
});

} // namespace

std::optional<Term> hostTensorCall(const CallSite& site) {
    if (site.language != Language::Python || !site.isCalled) {
        return std::nullopt;
    }
    const std::string_view path = std::string_view(site.path).substr(site.path.starts_with('.') ? 1 : 0);
    const std::string_view module = path.substr(0, path.size() - std::min(path.size(), site.name.size()));
    if (module == "torch.") {
        return torchFunction(site.name, site);
    }
    if (isAmong(module, "cutlass.torch. cutlass_torch.") && site.name != "from_dlpack") {
        return callHostFunction(torchHelpers, site.name, site);
    }
    return module.starts_with("torch") ? std::nullopt : callHostFunction(runtimeFunctions, site.name, site);
}

std::optional<Term> hostTensorMember(const Term& owner, const CallSite& site) {
    const auto* const tensor = owner.get<Tensor>();
    if (tensor != nullptr && owner.details().family == TypeFamily::Torch) {
        return torchMember(owner, site);
    }
    if (tensor == nullptr || !isAmong(site.name, "mark_layout_dynamic mark_compact_shape_dynamic permute")) {
        return std::nullopt;
    }
    const std::optional<Term> failure = failureAmong(site.arguments.terms);
    return failure ? *failure : attempt(site.span, [&]() -> Term {
        if (site.name == "permute") {
            return StridedTensor::of(*tensor).permuted(positionalNumbers(site)).asTensor();
        }
        return site.name == "mark_layout_dynamic"
                   ? markedDynamic(StridedTensor::of(*tensor), argumentOf(site, "leading_dim", 0))
                   : markCompactShapeDynamic(*tensor, site);
    });
}

Term withDynamicLayout(const Term& torchTensor) {
    return markedDynamic(asTorchTensor(torchTensor), nullptr);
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
    const Term sizes = interpreter.evaluate(node.children[1], env);
    if (std::optional<Term> failure = failureAmong({&sizes, 1})) {
        return failure;
    }
    return attempt(node.span, [&] { return StridedTensor::rowMajor(*type, numbersIn(sizes)).asTensor(); });
}

} // namespace warplens
