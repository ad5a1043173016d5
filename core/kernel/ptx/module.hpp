#pragma once

// A PTX file with its names resolved. What an instruction means is not looked at until it is executed.

#include "core/base/diagnostic.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens::ptx {

/// A register's contents, or a number in any of its types.
using Bits = std::uint64_t;

enum class Space : std::uint8_t { Generic, Global, Constant, Shared, Local, Parameter };

struct Term {
    enum class Kind : std::uint8_t {
        Integer,
        Float32,
        Float64,
        Register,
        Variable, ///< The address of one of the module's.
        InFrame,  ///< The address of a local variable or a parameter, which `value` gives from the frame's start.
        Function,
        Label,   ///< `index` is an instruction.
        Name,    ///< Anything else, such as `%tid.x`. `index` is in Function::names.
        Nothing, ///< `_`
    };

    Kind kind = Kind::Nothing;
    bool isNegated = false;
    std::uint8_t bits = 64; ///< Of a register.
    std::uint32_t index = 0;
    Bits value = 0; ///< A constant, or what is added to an address.
};

/// One term, or several as in `{a, b}`, `(a, b)` and `p|q`.
struct Argument {
    std::vector<Term> terms;
    bool isAddress = false;
    bool isList = false; ///< In parentheses.
    Span text;           ///< Without brackets.
};

struct Instruction {
    std::string opcode; ///< With its modifiers: "ld.shared.f32".
    std::optional<Term> guard;
    std::vector<Argument> arguments;
    std::int32_t line = 0; ///< Of the main file, where inlined code counts as its call. 0 for code from elsewhere.
    Span text;
};

/// A place in a frame.
struct Slot {
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
    Span text; ///< Its declaration.
};

struct Function {
    std::string name;
    bool isKernel = false;
    bool hasBody = false;
    std::vector<Slot> parameters;
    std::vector<Slot> results;
    std::optional<std::int64_t> maxThreads;            ///< Of a block, from `__launch_bounds__`.
    std::array<std::int64_t, 3> clusterSides{1, 1, 1}; ///< In blocks, from `__cluster_dims__`.
    std::int64_t frameBytes = 0;
    std::uint32_t stackPointer = 0; ///< The register `%SP`, or 0 if there is none.
    Slot depot;                     ///< The array that holds all its local variables, at which `%SP` points.
    std::uint32_t registers = 1;    ///< The first is the carry flag.
    std::vector<Instruction> instructions;
    std::vector<std::string> names;
    Span head; ///< From its first directive up to the brace.
};

struct Variable {
    /// Where its initial value has the address of a variable or a function.
    struct Pointer {
        std::int64_t offset = 0;
        Term target;
    };

    std::string name;
    Space space = Space::Global;
    std::int64_t bytes = 0; ///< 0 for `extern __shared__`.
    std::int64_t alignment = 1;
    std::vector<std::uint8_t> contents; ///< Zeros follow.
    std::vector<Pointer> pointers;
    Span text;
    bool isInFunction = false;
};

struct Module {
    std::string text;
    std::size_t headerEnd = 0; ///< After `.address_size`.
    std::vector<Variable> variables;
    std::vector<Function> functions;
    std::vector<std::uint8_t> debugAbbreviations;
    /// The address of a function's local variables is given as (1 + the function's place) << 32, and any other as 0.
    std::vector<std::uint8_t> debugInfo;

    [[nodiscard]] std::string_view textOf(Span span) const {
        return std::string_view(text).substr(span.begin, span.end - span.begin);
    }
};

/// Lines count only if they are of a file whose path ends in `mainFile`. Throws InputError.
[[nodiscard]] Module parseModule(std::string text, std::string_view mainFile);

/// "demo::reverse<double, 16>(double*)". Any other name stays as it is.
[[nodiscard]] std::string demangled(const std::string& name);

} // namespace warplens::ptx
