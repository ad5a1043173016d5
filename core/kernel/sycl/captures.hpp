#pragma once

// What a SYCL kernel's lambda takes from the host code around it.

#include "core/kernel/frontend/host_code.hpp"

namespace warplens::frontend {

/// A name from outside a kernel's lambda.
struct Capture {
    enum class Kind : std::uint8_t {
        Type,     ///< Its declaration is copied.
        Constant, ///< Likewise, unless it is given a value.
        Scalar,
        Pointer,
        Accessor,
        LocalAccessor
    };

    Kind kind = Kind::Scalar;
    std::string name;
    std::int64_t line = 0;
    std::string declaration;
    std::string type;                ///< Without qualifiers. Empty if the source does not tell.
    std::string lengths;             ///< "[3]" for an array.
    std::string value;               ///< Of a scalar, as far as the source tells.
    std::string element;             ///< Of a buffer, likewise.
    std::vector<std::int64_t> sizes; ///< Likewise.
    std::string storage;             ///< An accessor's buffer, or else its own name.
    bool hasHostData = false;        ///< That buffer was made over the host's.
    bool reads = true;
    bool writes = true;
    bool isUninitialised = false;
    bool isUsed = true;     ///< One that is not needs no argument, but may have one.
    bool isInGroup = false; ///< An accessor of the command group tells the scheduler, even if it is not used.

    [[nodiscard]] bool needsArgument() const { return isUsed && kind != Kind::Type && kind != Kind::Constant; }
};

/// The host code around one launch.
class LaunchSite {
public:
    LaunchSite(const TranslationUnit& unit, HostCode& host, std::size_t position);

    /// The value that a variable was declared with if `node` names one, or else `node`.
    [[nodiscard]] const Node& definitionOf(const Node& node) const;
    /// True if `node`, or the declaration of the variable that it names, has one of the words.
    [[nodiscard]] bool says(const Node& node, std::string_view words) const;
    /// The numbers that `4 * n`, `{n, n}`, `range<2>(n, n)`, or the name of a range or a vector comes to. None unless
    /// all are known.
    [[nodiscard]] std::vector<std::int64_t> sizesOf(const Node& node) const;

    struct Captured {
        std::vector<Capture> captures;   ///< In the order of their declarations.
        std::set<std::string> openTypes; ///< The parameters of the templates around it that are types, and are used.
        std::string whyNot;              ///< What of it is not supported.
    };
    [[nodiscard]] Captured capturedBy(const Node& lambda) const;

private:
    [[nodiscard]] const Local* localOf(const Node& node) const;
    /// The expressions for the extents of a range, a vector or an array; or else `node` alone.
    [[nodiscard]] std::span<const Node> extentsOf(const Node& node) const;
    [[nodiscard]] bool says(const Local& local, std::string_view words) const;
    /// The locals that the names in `span` stand for, less those that are declared in it.
    [[nodiscard]] std::vector<const Local*> namedIn(Span span) const;
    [[nodiscard]] std::set<const Local*> usedBy(const Node& lambda) const;
    [[nodiscard]] Capture::Kind kindOf(const Local& local) const;
    [[nodiscard]] Capture captureOf(const Local& local) const;
    void describeAccessor(Capture& capture, const Local& local) const;
    [[nodiscard]] std::string elementOf(const Node* type) const;
    [[nodiscard]] std::string whyNotOf(const Local& local) const;

    const TranslationUnit& m_unit;
    HostCode& m_host;
    std::size_t m_position;
    std::vector<Local> m_locals;
    std::vector<Capture::Kind> m_kinds; ///< For each of those.
};

/// The arguments of `T(…)`, `T{…}` or `{…}`. None for anything else.
[[nodiscard]] std::span<const Node> argumentsOf(const Node& construction);
/// Null if there is none.
[[nodiscard]] const Node* firstTemplateArgumentOf(const Node& name);

} // namespace warplens::frontend
