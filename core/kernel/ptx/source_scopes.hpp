#pragma once

// Where unoptimized code keeps the variables of the user's own functions.

#include "core/kernel/ptx/debug_info.hpp"

namespace warplens::ptx {

/// Some consecutive instructions of a function, by their indices, with the end excluded.
struct InstructionRange {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    [[nodiscard]] bool contains(std::uint32_t at) const { return at >= begin && at < end; }
};

/// A parameter or a local variable of the source.
struct ScopedVariable {
    enum class Home : std::uint8_t { Constant, Frame, Registers };
    /// The compiler says that the variable is in a register during these instructions. It goes by their order in the
    /// text, which is not always the order in which they run.
    struct Stay {
        InstructionRange range;
        std::uint32_t reg = 0;
    };

    SourceName source;
    std::int32_t line = 0; ///< The line of its declaration.
    bool isParameter = false;
    InstructionRange scope;
    std::optional<Home> home; ///< Nothing if the debug data does not say where it is.
    Bits value = 0;           ///< A constant's value, or the variable's offset in the frame.
    std::vector<Stay> stays;
};

/// The code of one function of the user's files, which may have been inlined into another.
struct FunctionScope {
    std::string name; ///< With its template arguments, as in "load<128, 16>".
    std::int32_t line = 0;
    std::uint32_t function = 0; ///< The index in Module::functions of the function that has its instructions.
    InstructionRange range;
    std::vector<ScopedVariable> variables; ///< Those of an inner block come after those of the blocks around it.
};

/// An inlined function comes after the one that it was inlined into. Without debug data there are none.
[[nodiscard]] std::vector<FunctionScope> functionScopesOf(const Module& module);

} // namespace warplens::ptx
