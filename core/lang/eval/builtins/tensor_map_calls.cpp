#include "core/lang/eval/builtins/tensor_map_calls.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Returns true for the function's name, for that of a pointer to it, and for a macro that wraps either.
bool namesEncoder(const Node& callee) {
    return callee.kind == NodeKind::Call ? callee.children.size() == 2 && namesEncoder(callee.children.back())
                                         : callee.text.starts_with("cuTensorMapEncodeTiled");
}

/// Reads the arguments of one call. The pointers to the map and to the tensor need no value.
class EncodeArguments {
public:
    EncodeArguments(Interpreter& interpreter, const Node& call, Environment env)
        : m_interpreter(interpreter), m_call(call), m_env(env) {}

    [[nodiscard]] Term map() {
        return attempt(m_call.span, [&]() -> Term {
            try {
                return read();
            } catch (const InputError&) {
                if (m_failure) {
                    return *m_failure;
                }
                throw;
            }
        });
    }

private:
    enum Position : std::uint8_t {
        Callee,
        Map,
        Type,
        Rank,
        Address,
        Dims,
        Strides,
        Box,
        Steps,
        Interleave,
        Swizzled,
        Promotion,
        Fill
    };

    TensorMap read() {
        if (m_call.children.size() != 13) {
            throw InputError(
                fmt::format("cuTensorMapEncodeTiled takes 12 arguments, but was given {}", m_call.children.size() - 1));
        }
        constexpr std::string_view typeNames =
            "UINT8 UINT16 UINT32 INT32 UINT64 INT64 FLOAT16 FLOAT32 FLOAT64 BFLOAT16 "
            "FLOAT32_FTZ TFLOAT32 TFLOAT32_FTZ";
        TensorMap map{
            .type = findElementType(tensorMapTypes.at(choice(Type, "DATA_TYPE", typeNames))).value_or(ElementType())};
        const std::int64_t rank = number(m_call.children[Rank]);
        if (rank < 1 || rank > 5) {
            throw InputError(
                m_call.children[Rank].span,
                fmt::format("the driver refuses this tensor map: its rank is {}, but must be from 1 to 5", rank));
        }
        map.dims = array(m_call.children[Dims], rank);
        map.strideBytes = array(m_call.children[Strides], rank - 1);
        map.box = array(m_call.children[Box], rank);
        map.elementStrides = array(m_call.children[Steps], rank);
        static_cast<void>(choice(Interleave, "INTERLEAVE", "NONE"));
        const std::size_t swizzle = choice(Swizzled, "SWIZZLE", "NONE 32B 64B 128B");
        map.swizzleBytes = swizzle > 0 ? 16 << swizzle : 0;
        map.fillsWithNan = choice(Fill, "FLOAT_OOB_FILL", "NONE NAN_REQUEST_ZERO_FMA") == 1;
        map.coords.assign(map.dims.size(), 0);
        requireLoadable(map);
        return map;
    }

    /// A failure is kept whole, since it knows what the user could supply.
    Term evaluated(const Node& node) {
        Term term = m_interpreter.evaluate(node, m_env);
        m_failure = failureAmong({&term, 1});
        if (m_failure) {
            throw InputError("an argument has no value");
        }
        return term;
    }

    std::int64_t number(const Node& node) {
        return at(node.span, [&] { return asInteger(asValue(evaluated(node))).value(); });
    }

    /// Returns the number of an enumerator. `modelled` has the endings of the names, in the order of cuda.h.
    std::size_t choice(Position position, std::string_view family, std::string_view modelled) {
        const Node& node = m_call.children[position];
        const Term term = evaluated(node);
        const std::vector<std::string_view> endings = split(modelled, " ");
        for (std::size_t i = 0; i < endings.size(); ++i) {
            if (toString(term) == std::to_string(i) ||
                toString(term) == fmt::format("CU_TENSOR_MAP_{}_{}", family, endings[i])) {
                return i;
            }
        }
        throw InputError(node.span, fmt::format("warplens does not model a tensor map with {} here", toString(term)),
                         fmt::format("it knows CU_TENSOR_MAP_{}_ with one of {}", family, modelled));
    }

    /// Returns `count` numbers from `a`, `a.data()`, `a + 1` or `&a[1]`, after `skipped` others.
    std::vector<std::int64_t> array(const Node& node, std::int64_t count, std::int64_t skipped = 0) {
        if (count == 0) {
            return {};
        }
        if (node.kind == NodeKind::Binary && node.op == Operator::Add) {
            return array(node.children[0], count, checkedSum(skipped, number(node.children[1])));
        }
        if (node.kind == NodeKind::Call && node.children[0].kind == NodeKind::Member &&
            node.children[0].text == "data") {
            return array(node.children[0].children[0], count, skipped);
        }
        const Term whole = evaluated(node);
        const auto* const tuple = whole.get<IntTuple>();
        const std::vector<Integer> items = tuple != nullptr ? tuple->leaves() : std::vector<Integer>();
        if (skipped < 0 || skipped > std::ssize(items) - count) {
            throw InputError(node.span, fmt::format("{} must be known here", counted(count, "number")),
                             "give the array all its values where it is declared");
        }
        std::vector<std::int64_t> numbers(count);
        for (std::int64_t i = 0; i < count; ++i) {
            numbers[i] = at(node.span, [&] { return items[skipped + i].value(); });
        }
        return numbers;
    }

    Interpreter& m_interpreter;
    const Node& m_call;
    Environment m_env;
    std::optional<Term> m_failure;
};

} // namespace

std::optional<Term> encodedTensorMap(Interpreter& interpreter, const Node& node, Environment env) {
    if (node.kind != NodeKind::Call || node.children.size() < 2) {
        return std::nullopt;
    }
    if (namesEncoder(node.children.front())) {
        return EncodeArguments(interpreter, node, env).map();
    }
    // A macro that checks the status may stand around it.
    return node.children.size() == 2 ? encodedTensorMap(interpreter, node.children.back(), env) : std::nullopt;
}

} // namespace warplens
