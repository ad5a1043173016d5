#pragma once

// What a SYCL kernel's lambda takes from the host code around it.

#include "core/kernel/frontend/host_code.hpp"

namespace warplens::frontend {

/// A name from outside a kernel's lambda.
struct Capture {
    enum class Kind : std::uint8_t {
        Type,     ///< A type, whose declaration is copied into the kernel.
        Constant, ///< A constant, whose declaration is copied unless the user gives it a value.
        Scalar,
        Pointer,
        Accessor,
        LocalAccessor
    };

    Kind kind = Kind::Scalar;
    std::string name;
    std::int64_t line = 0;
    std::string declaration;
    std::string type;                ///< Its type without qualifiers. It is empty if the source does not tell.
    std::string lengths;             ///< The lengths of an array, such as "[3]".
    std::string value;               ///< The value of a scalar, if the source tells.
    std::string element;             ///< The element type of a buffer, if the source tells.
    std::vector<std::int64_t> sizes; ///< The sizes of a buffer, if the source tells.
    std::string storage;             ///< The name of an accessor's buffer, or else the capture's own name.
    bool hasHostData = false;        ///< True if that buffer was made over data of the host.
    bool reads = true;
    bool writes = true;
    bool isUninitialised = false;
    bool isUsed = true; ///< False if the kernel does not use it. It then needs no argument, but may have one.
    /// True for an accessor of the command group, which informs the scheduler even if it is not used.
    bool isInGroup = false;

    [[nodiscard]] bool needsArgument() const { return isUsed && kind != Kind::Type && kind != Kind::Constant; }
};

/// The host code around one launch.
class LaunchSite {
public:
    LaunchSite(const TranslationUnit& unit, HostCode& host, std::size_t position);

    /// If `node` names a variable, the value that the variable was declared with. Otherwise it is `node` itself.
    [[nodiscard]] const Node& definitionOf(const Node& node) const;
    /// True if `node`, or the declaration of the variable that it names, has one of the words.
    [[nodiscard]] bool says(const Node& node, std::string_view words) const;
    /// Evaluates `4 * n`, `{n, n}`, `range<2>(n, n)`, or the name of a range or a vector, to its sizes. The list is
    /// empty unless all of them are known.
    [[nodiscard]] std::vector<std::int64_t> sizesOf(const Node& node) const;

    /// The signature of a lambda, or of the `operator()` of an object that `kernel` makes or names. Otherwise null.
    [[nodiscard]] const Signature* signatureOf(const Node& kernel) const;

    struct Captured {
        std::vector<Capture> captures;   ///< In the order of their declarations.
        std::set<std::string> openTypes; ///< The type parameters of the enclosing templates that the kernel uses.
        std::string whyNot;              ///< Says what the lambda uses that is not supported. It is empty if all is.
    };
    [[nodiscard]] Captured capturedBy(const Node& lambda) const;

private:
    [[nodiscard]] const Local* localOf(const Node& node) const;
    /// The expressions for the extents of a range, a vector or an array. For anything else it gives `node` alone.
    [[nodiscard]] std::span<const Node> extentsOf(const Node& node) const;
    /// The signature of a class's `operator()`, or null.
    [[nodiscard]] const Signature* callOperatorOf(const Node& type) const;
    [[nodiscard]] const Signature* callOperatorOf(const Local& local) const;
    [[nodiscard]] bool says(const Local& local, std::string_view words) const;
    /// The locals that the names in `span` refer to, except those that are declared inside it.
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
    std::vector<Capture::Kind> m_kinds; ///< The kind of each of m_locals.
};

/// The arguments of `T(…)`, `T{…}` or `{…}`. The list is empty for any other node.
[[nodiscard]] std::span<const Node> argumentsOf(const Node& construction);
/// The first template argument of a name, or null if it has none.
[[nodiscard]] const Node* firstTemplateArgumentOf(const Node& name);

} // namespace warplens::frontend
