#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/lang/source/dialect.hpp"
#include "core/lang/value/value.hpp"

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace warplens {

struct Failure;

/// What a function may depend on besides its arguments.
struct LibraryContext {
    const Catalogue& catalogue;
    Architecture architecture;
    bool hasExtendedShapes = false; ///< CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED is defined.
    int elementBits = 0; ///< The element width that the user has given, for a swizzle on bytes that lacks it.
    /// Is told of each run-time integer that a function takes as `?`. Without it such a call has no value.
    std::function<void(const Failure&)> noteUnknown;
};

/// One call of a library function. `x.f(y)` and `X::f` are passed as `f(x, y)` and `f(X)`. The methods that read an
/// argument throw an InputError that points at it.
struct Call {
    std::string_view name;
    std::vector<Value> templateArguments;
    std::vector<Value> arguments;
    std::vector<Span> spans; ///< Where each argument stands in the source.
    /// The keyword of each argument, which is empty for a positional one. The list may be empty if all are positional.
    std::vector<std::string_view> keywords;
    const LibraryContext* context = nullptr;
    std::vector<Diagnostic> warnings;
    std::string_view path;             ///< The function's name with the modules that it was reached through.
    std::vector<Value> furtherResults; ///< For a function that returns a tuple of tensors or atoms: all but the first.

    [[nodiscard]] bool has(std::size_t index) const { return index < arguments.size(); }
    /// Returns true if the call has this argument and it is not Python's None.
    [[nodiscard]] bool isGiven(std::size_t index) const;
    [[nodiscard]] const Value& operator[](std::size_t index) const { return arguments.at(index); }

    template <class Read>
    [[nodiscard]] decltype(auto) read(std::size_t index, const Read& reader) const {
        return at(spans.at(index), [&]() -> decltype(auto) { return reader(arguments[index]); });
    }
    template <Held T>
    [[nodiscard]] const T& as(std::size_t index) const {
        return read(index, [](const Value& value) -> const T& { return value.as<T>(); });
    }
    [[nodiscard]] Integer integer(std::size_t index) const;
    [[nodiscard]] const IntTuple& tuple(std::size_t index) const;
    [[nodiscard]] Tiler tiler(std::size_t index) const;
    [[nodiscard]] const Layout& layout(std::size_t index) const;
    /// Returns the layout inside any swizzle and tensor.
    [[nodiscard]] const Layout& inner(std::size_t index) const;
    [[nodiscard]] Tensor tensor(std::size_t index) const;
    /// Returns the one argument at `first`, or the tuple of all from there on.
    [[nodiscard]] Value restFrom(std::size_t first) const;

    /// Returns a template argument. Throws InputError if there are too few.
    [[nodiscard]] const Value& templateArgument(std::size_t index) const;
    [[nodiscard]] std::int64_t templateNumber(std::size_t index) const;
    /// Returns a template argument that is a mode or a rank, from 0 to maxLeaves. If `ifMinusOne` is given, it replaces
    /// -1.
    [[nodiscard]] std::size_t templateMode(std::size_t index, std::optional<std::size_t> ifMinusOne = {}) const;

    void warn(const std::optional<Diagnostic>& warning);
    /// Calls C++'s `function<inAngles…>(with…)` on this call's behalf.
    [[nodiscard]] Value forward(std::string_view function, std::vector<Value> with, std::vector<Value> inAngles = {});
};

struct Function {
    /// The function's spellings, separated by spaces. One that starts with a capital is a type, and takes its arguments
    /// in `<>`.
    std::string_view names;
    /// The parameters, written as `a, b|alias, [optional], more...`. They set the number of arguments and their
    /// keywords.
    std::string_view parameters;
    Value (*apply)(Call& call);
    /// Tells apart two functions of one name that take as many arguments.
    bool (*fits)(const Call& call) = nullptr;
};

// Together these make the table of functions, by topic.
[[nodiscard]] std::span<const Function> numberFunctions();
[[nodiscard]] std::span<const Function> tupleFunctions();
[[nodiscard]] std::span<const Function> profileFunctions();
[[nodiscard]] std::span<const Function> comparisonFunctions();
[[nodiscard]] std::span<const Function> tmemFunctions();
[[nodiscard]] std::span<const Function> scaleFunctions();
[[nodiscard]] std::span<const Function> cutlassTypes();
[[nodiscard]] std::span<const Function> layoutFunctions();
[[nodiscard]] std::span<const Function> algebraFunctions();
[[nodiscard]] std::span<const Function> tensorFunctions();
[[nodiscard]] std::span<const Function> mmaFunctions();
[[nodiscard]] std::span<const Function> copyFunctions();
[[nodiscard]] std::span<const Function> tmaFunctions();
[[nodiscard]] std::span<const Function> selectorFunctions();
[[nodiscard]] std::span<const Function> translationFunctions();
// In Python, these topics take precedence over the others.
[[nodiscard]] std::span<const Function> dslProfileFunctions();
[[nodiscard]] std::span<const Function> dslTmemFunctions();
[[nodiscard]] std::span<const Function> dslScaleFunctions();
[[nodiscard]] std::span<const Function> dslFunctions();
[[nodiscard]] std::span<const Function> dslOperations();
[[nodiscard]] std::span<const Function> dslSharedLayouts();
[[nodiscard]] std::span<const Function> dslTmaFunctions();
[[nodiscard]] std::span<const Function> gluonFunctions();

[[nodiscard]] const Function* findFunction(std::string_view name, Language language);
/// True for the functions that the DSL has in its `utils` or beside its operations.
[[nodiscard]] bool isDslHelper(std::string_view name);
/// The table's name for a function of Gluon's, or an empty string if it has none such.
[[nodiscard]] std::string_view gluonFunctionName(std::string_view name);
[[nodiscard]] std::vector<std::string_view> functionNames();

/// Applies the function that the call names, which must exist, after checking its arguments' number and keywords.
[[nodiscard]] Value invoke(Call& call, Language language);

/// Evaluates `Type(values…)` for a tuple or layout type, which is the call's first argument. The values fill in its
/// unknown integers.
[[nodiscard]] Value construct(Call& call);

/// Evaluates `x(coordinate…)` for a layout, a tensor or a swizzle, which is the call's first argument.
[[nodiscard]] Value subscript(Call& call);

} // namespace warplens
