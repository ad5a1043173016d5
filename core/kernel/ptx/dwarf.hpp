#pragma once

// Reads the DWARF that `-G` leaves in a module into a tree of entries.

#include "core/kernel/ptx/debug_info.hpp"

#include <span>

namespace warplens::ptx::dwarf {

// The numbers are those of the DWARF 2 standard, section 7.5.
enum class Tag : std::uint8_t {
    None = 0x00,
    Array = 0x01,
    Class = 0x02,
    Enumeration = 0x04,
    Parameter = 0x05,
    LexicalBlock = 0x0B,
    Member = 0x0D,
    Pointer = 0x0F,
    Reference = 0x10,
    Structure = 0x13,
    Union = 0x17,
    Inheritance = 0x1C,
    InlinedSubroutine = 0x1D,
    Subrange = 0x21,
    Base = 0x24,
    Subprogram = 0x2E,
    Variable = 0x34,
};

enum class Attribute : std::uint16_t {
    Location = 0x02,
    Name = 0x03,
    ByteSize = 0x0B,
    BitOffset = 0x0C,
    BitSize = 0x0D,
    LowPc = 0x11,
    HighPc = 0x12,
    ConstValue = 0x1C,
    UpperBound = 0x2F,
    AbstractOrigin = 0x31,
    Count = 0x37,
    MemberLocation = 0x38,
    DeclFile = 0x3A,
    DeclLine = 0x3B,
    Encoding = 0x3E,
    Specification = 0x47,
    Type = 0x49,
    LinkageName = 0x2007,
};

/// Reads DWARF's encodings in turn. Reading past the end throws std::out_of_range.
class Reader {
public:
    explicit Reader(std::span<const std::uint8_t> bytes) : m_bytes(bytes) {}

    [[nodiscard]] bool isAtEnd() const { return m_at >= m_bytes.size(); }
    [[nodiscard]] std::size_t position() const { return m_at; }

    std::span<const std::uint8_t> take(std::size_t count);
    /// A little-endian number of `count` bytes.
    Bits fixed(std::size_t count);
    Bits leb128(bool isSigned = false);
    std::string text();

private:
    std::span<const std::uint8_t> m_bytes;
    std::size_t m_at = 0;
};

struct Entry {
    Tag tag{};
    std::string name;
    std::string linkageName;
    std::map<Attribute, Bits> numbers;
    std::vector<std::size_t> children;
    /// The expression of its location, within the module's debug data. It is empty for a location list.
    std::span<const std::uint8_t> location;

    [[nodiscard]] std::int64_t operator[](Attribute attribute) const {
        const auto found = numbers.find(attribute);
        return found != numbers.end() ? static_cast<std::int64_t>(found->second) : 0;
    }
};

/// The entries, by their offsets in the section.
using Entries = std::map<std::size_t, Entry>;

/// Reads as many entries as it can. They refer to `module`, which must outlive them.
[[nodiscard]] Entries entriesOf(const Module& module);

/// Evaluates an expression that is an address, a constant to add, or both. Any other gives 0.
[[nodiscard]] Bits addressIn(std::span<const std::uint8_t> expression);

/// Describes the type of a variable or a parameter.
[[nodiscard]] SourceType typeOf(const Entries& entries, const Entry& variable);

} // namespace warplens::ptx::dwarf
