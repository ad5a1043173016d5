#include "core/lang/value/value.hpp"

#include "core/base/diagnostic.hpp"
#include "core/linear/triton_type.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <variant>

namespace warplens {
namespace {

using Variant = std::variant<IntTuple, Tiler, ComposedLayout, Swizzle, Iterator, Tensor, ElementType, Symbol, MmaAtom,
                             TiledMma, ThreadMma, CopyAtom, TiledCopy, ThreadCopy, TensorMap, linear::TritonType>;

constexpr std::array kinds{"an integer or a tuple of integers",
                           "a tiler",
                           "a layout",
                           "a swizzle",
                           "a pointer",
                           "a tensor",
                           "an element type",
                           "a tag",
                           "an MMA atom",
                           "a tiled MMA",
                           "a thread's slice of a tiled MMA",
                           "a copy atom",
                           "a tiled copy",
                           "a thread's slice of a tiled copy",
                           "a tensor map",
                           "a layout of Triton's"};

template <class T, class... Alternatives>
constexpr std::size_t indexIn(const std::variant<Alternatives...>* /*unused*/) {
    std::size_t index = 0;
    static_cast<void>(((std::same_as<T, Alternatives> ? false : (++index, true)) && ...));
    return index;
}

[[noreturn]] void throwWrongKind(std::string_view wanted, const Value& found) {
    throw InputError(fmt::format("expected {}, found {}", wanted, kindOf(found)));
}

std::string toString(const ElementType& type) {
    return type.cppName.empty() ? fmt::format("{}b", type.bits) : std::string(type.cppName);
}

std::string toString(const Symbol& symbol) {
    return symbol.name;
}

} // namespace

struct Value::Content {
    Variant held;
};

template <Held T>
Value::Value(T held)
    : m_content(std::make_shared<const Content>(Content{Variant(std::in_place_type<T>, std::move(held))})) {}

Value::Value(Layout layout) : Value(ComposedLayout{std::move(layout)}) {}

Value::Value(Integer integer) : Value(IntTuple(integer)) {}

template <Held T>
const T* Value::get() const {
    return std::get_if<T>(&m_content->held);
}

template <Held T>
const T& Value::as() const {
    if (const T* const held = get<T>()) {
        return *held;
    }
    throwWrongKind(kinds[indexIn<T>(static_cast<const Variant*>(nullptr))], *this);
}

// Instantiated here alone, so that the rest of the program need not compile the variant.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define WARPLENS_HOLD(T)                                                                                               \
    template Value::Value(T);                                                                                          \
    template const T* Value::get<T>() const;                                                                           \
    template const T& Value::as<T>() const
// NOLINTEND(bugprone-macro-parentheses)
WARPLENS_HOLD(IntTuple);
WARPLENS_HOLD(Tiler);
WARPLENS_HOLD(ComposedLayout);
WARPLENS_HOLD(Swizzle);
WARPLENS_HOLD(Iterator);
WARPLENS_HOLD(Tensor);
WARPLENS_HOLD(ElementType);
WARPLENS_HOLD(Symbol);
WARPLENS_HOLD(MmaAtom);
WARPLENS_HOLD(TiledMma);
WARPLENS_HOLD(ThreadMma);
WARPLENS_HOLD(CopyAtom);
WARPLENS_HOLD(TiledCopy);
WARPLENS_HOLD(ThreadCopy);
WARPLENS_HOLD(TensorMap);
WARPLENS_HOLD(linear::TritonType);

const Origin& Value::origin() const {
    static const Origin none;
    return m_origin ? *m_origin : none;
}

Value Value::from(Origin origin) const {
    Value copy = *this;
    copy.m_origin = std::make_shared<const Origin>(std::move(origin));
    return copy;
}

std::string toString(const Value& value) {
    if (value.origin().isPrinted) {
        return toString(asComposed(value));
    }
    return std::visit([](const auto& held) { return toString(held); }, value.m_content->held);
}

std::string kindOf(const Value& value) {
    if (const auto* tuple = value.get<IntTuple>()) {
        return tuple->isLeaf() ? "an integer" : "a tuple";
    }
    if (const auto* symbol = value.get<Symbol>()) {
        return symbol->kind;
    }
    const auto* const composed = value.get<ComposedLayout>();
    return composed != nullptr && composed->swizzling ? "a swizzled layout" : kinds[value.m_content->held.index()];
}

Integer asInteger(const Value& value) {
    const auto* const tuple = value.get<IntTuple>();
    if (tuple == nullptr || !tuple->isLeaf()) {
        throwWrongKind("an integer", value);
    }
    return tuple->leaf();
}

const Layout& asLayout(const Value& value) {
    const auto& composed = value.as<ComposedLayout>();
    if (composed.swizzling) {
        throwWrongKind("a layout without a swizzle", value);
    }
    return composed.layout;
}

const ComposedLayout& asComposed(const Value& value) {
    const auto* const tensor = value.get<Tensor>();
    return tensor != nullptr ? tensor->layout : value.as<ComposedLayout>();
}

Tensor asTensor(const Value& value) {
    const auto* const composed = value.get<ComposedLayout>();
    return composed != nullptr ? Tensor{{}, *composed} : value.as<Tensor>();
}

Tiler asTiler(const Value& value) {
    if (const auto* tuple = value.get<IntTuple>()) {
        return tilerOf(*tuple);
    }
    if (value.get<ComposedLayout>() != nullptr) {
        return tilerOf(asLayout(value));
    }
    if (const auto* tiler = value.get<Tiler>()) {
        return *tiler;
    }
    throwWrongKind("an integer, '_', a layout or a tuple of those", value);
}

IntTuple asShape(const Value& value) {
    if (const auto* tuple = value.get<IntTuple>()) {
        return *tuple;
    }
    return hasLayout(value) ? asComposed(value).layout.shape() : shapeOf(asTiler(value));
}

const TiledMma& asTiledMma(const Value& value) {
    const auto* const thread = value.get<ThreadMma>();
    return thread != nullptr ? thread->mma : value.as<TiledMma>();
}

const TiledCopy& asTiledCopy(const Value& value) {
    const auto* const thread = value.get<ThreadCopy>();
    return thread != nullptr ? thread->copy : value.as<TiledCopy>();
}

std::int64_t blocksOf(const Value& value) {
    const bool isTiled = value.get<TiledMma>() != nullptr || value.get<ThreadMma>() != nullptr;
    const MmaAtom* const atom = isTiled ? &asTiledMma(value).atom : value.get<MmaAtom>();
    return atom != nullptr && atom->instruction ? atom->instruction->blocks : 1;
}

bool hasLayout(const Value& value) {
    return value.get<ComposedLayout>() != nullptr || value.get<Tensor>() != nullptr;
}

bool isTritonTensor(const Value& value) {
    const auto* const type = value.get<linear::TritonType>();
    return type != nullptr && type->encoding().isDistributed();
}

bool isTritonBuffer(const Value& value) {
    const auto* const type = value.get<linear::TritonType>();
    return type != nullptr && type->encoding().isShared();
}

Iterator pointerTo(const ElementType& type) {
    return {.elementBits = type.bits, .elementName = findCudaType(type.cppName) ? type.cppName : type.name};
}

ElementType elementTypeOf(const Iterator& pointer) {
    if (pointer.elementBits == 0) {
        throw InputError("the type of this tensor's elements is not known",
                         "give its pointer one, as in make_smem_ptr<half_t>(p)");
    }
    return findCudaType(pointer.elementName)
        .value_or(findElementType(pointer.elementName).value_or(ElementType{.bits = pointer.elementBits, .one = 0}));
}

Value withLayout(const Value& value, Layout layout) {
    if (const auto* tensor = value.get<Tensor>()) {
        return tensor->with(std::move(layout));
    }
    return value.as<ComposedLayout>().with(std::move(layout));
}

Value valueOfTiler(const Tiler& tiler) {
    if (std::optional<IntTuple> tuple = intTupleOf(tiler)) {
        return std::move(*tuple);
    }
    return tiler.isLeaf() && !isUnderscore(tiler) ? Value(layoutOf(tiler.leaf())) : Value(tiler);
}

Value tupleOf(const std::vector<Value>& modes) {
    Tiler::Modes parts;
    parts.reserve(modes.size());
    for (const Value& mode : modes) {
        // In a type such as Shape<_8,int>, an integer type stands for a number that is not known.
        const auto* const type = mode.get<ElementType>();
        const bool isIntegerType = type != nullptr && type->bits >= 32 && type->one == 1;
        parts.push_back(isIntegerType ? tilerOf(Integer::unknown()) : asTiler(mode));
    }
    return valueOfTiler(Tiler(std::move(parts)));
}

bool isShape(const Value& value) {
    const auto* const tuple = value.get<IntTuple>();
    return tuple != nullptr && !tuple->isLeaf() && tuple->rank() > 0 &&
           std::ranges::all_of(tuple->leaves(), [](const Integer& leaf) {
               return leaf.isKnown() && leaf.number() > 0 && leaf.basis().empty();
           });
}

bool hasPicture(const Value& value) {
    return isShape(value) ||
           (value.get<IntTuple>() == nullptr && value.get<Tiler>() == nullptr && value.get<Iterator>() == nullptr &&
            value.get<ElementType>() == nullptr && value.get<Symbol>() == nullptr);
}

} // namespace warplens
