#pragma once

#include "core/lang/ttgir/transfer.hpp"
#include "core/lang/ttgir/type_reader.hpp"

namespace warplens::ttgir {

/// A value that is a tensor or a buffer, or an alias of a layout.
struct Definition {
    /// As in `%acc`, `%loop#1` or `#blocked`. Each of several definitions with one name ends in its line, as `%0@17`
    /// does.
    std::string name;
    Span span;
    std::int32_t line = 0;
    std::shared_ptr<const Typed> type;
    bool isProduct = false; ///< It is the result of a dot.
};

/// What a TritonGPU IR text holds: a whole module, some of its lines, or types by themselves.
struct Module {
    std::vector<Definition> definitions;
    std::vector<Transfer> transfers;
    TypeReader types; ///< It has the aliases as they stand at the end.

    /// The type or layout with which the text ends, if that stands by itself.
    std::shared_ptr<const Typed> lastType;
    Span lastTypeSpan;
};

/// True if the text starts as Triton's IR does.
[[nodiscard]] bool isTtgir(std::string_view source);

/// Reads as much as it can, so that a fault affects only the values that it concerns. `source` must outlive the result.
/// Throws InputError only past the limits.
[[nodiscard]] Module readModule(std::string_view source);

/// The tensor `value` as an operation moves it.
[[nodiscard]] Value withUse(const Value& value, linear::MemoryUse use);

} // namespace warplens::ttgir
