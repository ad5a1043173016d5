#pragma once

// A PTX file with its names resolved. What an instruction means is not looked at until it is executed.

#include "core/base/diagnostic.hpp"
#include "core/kernel/ptx/source_lines.hpp"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens::ptx {

/// A register's contents, or a number in any of its types.
using Bits = std::uint64_t;

enum class Space : std::uint8_t { Generic, Global, Constant, Shared, Local, Parameter };

/// One operand, or one part of an operand that has several.
struct Term {
    enum class Kind : std::uint8_t {
        Integer,
        Float32,
        Float64,
        Register,
        Variable, ///< The address of one of the module's variables.
        InFrame,  ///< The address of a local variable or a parameter. `value` is its offset in the frame.
        Function,
        Label,   ///< A label. `index` is that of the instruction which follows it.
        Name,    ///< Any other name, such as `%tid.x`. `index` is an index into Function::names.
        Nothing, ///< The placeholder `_`.
    };

    Kind kind = Kind::Nothing;
    bool isNegated = false;
    std::uint8_t bits = 64; ///< The width of a register.
    std::uint32_t index = 0;
    Bits value = 0; ///< The value of a constant, or the offset that is added to an address.
};

/// One term, or several as in `{a, b}`, `(a, b)` and `p|q`.
struct Argument {
    std::vector<Term> terms;
    bool isAddress = false;
    bool isList = false; ///< True if the terms are in parentheses.
    Span text;           ///< Where the argument is in the module's text, without its brackets.
};

struct Instruction {
    std::string opcode; ///< The opcode with its modifiers, such as "ld.shared.f32".
    std::optional<Term> guard;
    std::vector<Argument> arguments;
    /// Its line among Module::lines, or 0 for code from elsewhere. A library's inlined code has the line of its call.
    std::int32_t line = 0;
    Span text;
};

/// A range of bytes in a function's frame.
struct Slot {
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
    Span text; ///< Where it is declared in the module's text.
};

/// Registers that are declared together, as by `.reg .b32 %r<40>`.
struct RegisterRange {
    std::string prefix;
    std::uint32_t first = 0; ///< The index of the register whose number is 0.
    std::int64_t count = 0;
};

struct Function {
    std::string name;
    bool isKernel = false;
    bool hasBody = false;
    std::vector<Slot> parameters;
    std::vector<Slot> results;
    std::optional<std::int64_t> maxThreads; ///< The most threads that a block may have, from `__launch_bounds__`.
    /// The only block that it may be launched with, from `.reqntid`.
    std::optional<std::array<std::int64_t, 3>> requiredBlock;
    std::array<std::int64_t, 3> clusterSides{1, 1, 1}; ///< The size of a cluster in blocks, from `__cluster_dims__`.
    std::int64_t frameBytes = 0;
    std::uint32_t stackPointer = 0; ///< The register `%SP`, or 0 if there is none.
    Slot depot;                     ///< The array that holds all the function's local variables. `%SP` points at it.
    std::uint32_t registers = 1;    ///< How many registers the function has. The first is the carry flag.
    std::vector<Instruction> instructions;
    std::vector<std::string> names;
    Span head; ///< The text from the function's first directive up to its opening brace.
    std::vector<RegisterRange> registerRanges; ///< Those of its outermost block, by which debug data names registers.
};

struct Variable {
    /// A place in the variable's initial value that holds the address of a variable or a function.
    struct Pointer {
        std::int64_t offset = 0;
        Term target;
    };

    std::string name;
    Space space = Space::Global;
    std::int64_t bytes = 0; ///< Its size, which is 0 for `extern __shared__`.
    std::int64_t alignment = 1;
    std::vector<std::uint8_t> contents; ///< Its initial value. Any bytes past these are zero.
    std::vector<Pointer> pointers;
    Span text;
    bool isInFunction = false;
};

struct Module {
    static constexpr Bits parameterBit = Bits{1} << 63U;

    std::string text;
    std::size_t headerEnd = 0; ///< The position in the text just after the `.address_size` directive.
    std::vector<Variable> variables;
    std::vector<Function> functions;
    std::vector<std::uint8_t> debugAbbreviations;
    /// The DWARF section `.debug_info`. In it, an address in a function is written as (1 + the function's index) << 32.
    /// A label adds the index of its instruction, a parameter adds `parameterBit` and its offset in the frame, and the
    /// function's local variables add nothing. Any other address is 0.
    std::vector<std::uint8_t> debugInfo;
    std::vector<std::uint8_t> debugLocations; ///< The section `.debug_loc`, with addresses as in `debugInfo`.
    SourceLines lines;
    /// The index in `lines` of each of the user's files, by the number that the PTX gives it.
    std::map<std::int64_t, std::size_t> files;

    /// The number in `lines` of a line of the file that the PTX calls `file`, or 0 if that is not the user's.
    [[nodiscard]] std::int32_t lineOf(std::int64_t file, std::int64_t line) const {
        const auto found = files.find(file);
        return found != files.end() ? lines.numberOf(found->second, line) : 0;
    }

    [[nodiscard]] std::string_view textOf(Span span) const {
        return std::string_view(text).substr(span.begin, span.end - span.begin);
    }
};

/// Parses PTX. Only the lines of the files in `lines` are kept. Throws InputError.
[[nodiscard]] Module parseModule(std::string text, SourceLines lines);
/// The same for a single file, whose path ends in `mainFile`.
[[nodiscard]] inline Module parseModule(std::string text, std::string_view mainFile) {
    return parseModule(std::move(text), SourceLines(mainFile));
}

/// Demangles a C++ name, as in "demo::reverse<double, 16>(double*)". Any other name is returned as it is.
[[nodiscard]] std::string demangled(const std::string& name);
/// The name of a variable without its namespace or its function, even if the whole is too long to be demangled.
[[nodiscard]] std::string ownNameOf(const std::string& symbol);

} // namespace warplens::ptx
