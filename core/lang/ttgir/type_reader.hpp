#pragma once

#include "core/lang/value/value.hpp"
#include "core/linear/triton_type.hpp"

#include <unordered_map>

namespace warplens::ttgir {

/// What a type or an attribute comes to.
struct Typed {
    std::optional<Value> value; ///< It holds a TritonType.
    Diagnostic whyNot;
};

/// Reads Triton's types and layout attributes, with the aliases that have been defined so far. Each different text is
/// read once.
class TypeReader {
public:
    /// Defines `#name` or `!name` as the text at `span`. `source` must outlive the reader.
    void define(std::string_view name, std::string_view source, Span span);

    /// Types that are read from now on are for this GPU, whose warps have `lanes` lanes unless that is 0.
    void setTarget(linear::Target target, std::int64_t lanes);

    /// Reads the type or the attribute at `span`. Returns null for a type that holds no tensor, such as `i32`.
    [[nodiscard]] std::shared_ptr<const Typed> read(std::string_view text, Span span);

private:
    class Parser;

    struct Alias {
        std::string_view source;
        Span span;
    };

    std::unordered_map<std::string_view, Alias> m_aliases;
    std::unordered_map<std::string_view, std::shared_ptr<const Typed>> m_known;
    linear::Target m_target;
    std::int64_t m_lanes = 0;
};

/// True for the name of a layout attribute, such as `#ttg.blocked`.
[[nodiscard]] bool isLayoutAttribute(std::string_view name);

} // namespace warplens::ttgir
