#include "core/kernel/ptx/debug_info.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

namespace warplens::ptx {
namespace {

// The numbers are those of the DWARF 2 standard, section 7.5.
enum class Tag : std::uint8_t {
    None = 0x00,
    Array = 0x01,
    Class = 0x02,
    Enumeration = 0x04,
    Parameter = 0x05,
    Member = 0x0D,
    Pointer = 0x0F,
    Reference = 0x10,
    Structure = 0x13,
    Union = 0x17,
    Inheritance = 0x1C,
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
    UpperBound = 0x2F,
    AbstractOrigin = 0x31,
    Count = 0x37,
    MemberLocation = 0x38,
    Encoding = 0x3E,
    Type = 0x49,
    LinkageName = 0x2007,
};

constexpr std::size_t maxFields = 256;

class Reader {
public:
    explicit Reader(std::span<const std::uint8_t> bytes) : m_bytes(bytes) {}

    [[nodiscard]] bool isAtEnd() const { return m_at >= m_bytes.size(); }
    [[nodiscard]] std::size_t position() const { return m_at; }

    Bits fixed(std::size_t count) {
        if (count > m_bytes.size() - m_at) {
            throw std::out_of_range("DWARF");
        }
        Bits value = 0;
        for (std::size_t i = 0; i < std::min<std::size_t>(count, 8); ++i) {
            value |= Bits{m_bytes[m_at + i]} << 8 * i;
        }
        m_at += count;
        return value;
    }

    Bits leb128() {
        Bits value = 0;
        for (Bits byte = 0x80, shift = 0; byte >= 0x80; shift += 7) {
            byte = fixed(1);
            value |= shift < 64 ? (byte & 0x7F) << shift : 0;
        }
        return value;
    }

    std::string text() {
        std::string characters;
        while (const Bits character = fixed(1)) {
            characters += static_cast<char>(character);
        }
        return characters;
    }

    /// Reads a DWARF expression that is an address, a constant to add, or both, and returns their sum. Any other gives
    /// 0.
    Bits block(std::size_t length) {
        constexpr Bits address = 0x03;
        constexpr Bits plusConstant = 0x23;
        const std::size_t start = m_at;
        fixed(length);
        Bits sum = 0;
        for (Reader expression(m_bytes.subspan(start, length)); !expression.isAtEnd();) {
            const Bits operation = expression.fixed(1);
            if (operation != address && operation != plusConstant) {
                return 0;
            }
            sum += operation == address ? expression.fixed(8) : expression.leb128();
        }
        return sum;
    }

    Bits number(Bits form) {
        switch (form) {
        case 0x0B:
        case 0x0C:
        case 0x11:
            return fixed(1);
        case 0x05:
        case 0x12:
            return fixed(2);
        case 0x06:
        case 0x0E:
        case 0x10:
        case 0x13:
        case 0x17:
            return fixed(4);
        case 0x01:
        case 0x07:
        case 0x14:
            return fixed(8);
        case 0x0D:
        case 0x0F:
        case 0x15:
            return leb128();
        case 0x0A:
            return block(fixed(1));
        case 0x03:
            return block(fixed(2));
        case 0x04:
            return block(fixed(4));
        case 0x09:
        case 0x18:
            return block(leb128());
        case 0x19:
            return 1;
        default:
            throw std::out_of_range("DWARF");
        }
    }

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

    [[nodiscard]] std::int64_t operator[](Attribute attribute) const {
        const auto found = numbers.find(attribute);
        return found != numbers.end() ? static_cast<std::int64_t>(found->second) : 0;
    }
};

/// The entries, by their offsets in the section.
using Entries = std::map<std::size_t, Entry>;

struct Abbreviation {
    Tag tag{};
    bool hasChildren = false;
    std::vector<std::pair<Attribute, Bits>> forms;
};

std::map<Bits, Abbreviation> abbreviationsIn(Reader reader) {
    std::map<Bits, Abbreviation> all;
    while (const Bits code = reader.leb128()) {
        Abbreviation& abbreviation = all[code];
        abbreviation.tag = static_cast<Tag>(std::min<Bits>(reader.leb128(), 0xFF));
        abbreviation.hasChildren = reader.fixed(1) != 0;
        while (const Bits attribute = reader.leb128()) {
            abbreviation.forms.emplace_back(static_cast<Attribute>(attribute), reader.leb128());
        }
        reader.leb128();
    }
    return all;
}

void readEntries(Entries& entries, const Module& module) {
    constexpr std::size_t headerBytes = 11;
    constexpr Bits stringForm = 0x08;
    const std::map<Bits, Abbreviation> abbreviations = abbreviationsIn(Reader(module.debugAbbreviations));
    Reader reader(module.debugInfo);
    reader.fixed(headerBytes);
    for (std::vector<Entry*> open; !reader.isAtEnd();) {
        const std::size_t offset = reader.position();
        const Bits code = reader.leb128();
        if (code == 0) {
            open.resize(open.empty() ? 0 : open.size() - 1);
            continue;
        }
        const Abbreviation& abbreviation = abbreviations.at(code);
        Entry& entry = entries[offset] = {abbreviation.tag};
        for (const auto& [attribute, form] : abbreviation.forms) {
            if (form != stringForm) {
                entry.numbers[attribute] = reader.number(form);
            } else if (std::string text = reader.text();
                       attribute == Attribute::Name || attribute == Attribute::LinkageName) {
                (attribute == Attribute::Name ? entry.name : entry.linkageName) = std::move(text);
            }
        }
        if (!open.empty()) {
            open.back()->children.push_back(offset);
        }
        if (abbreviation.hasChildren) {
            open.push_back(&entry);
        }
    }
}

/// The size of a type, or 0 if that is unknown or absurdly large.
std::int64_t bytesOf(const SourceType& type) {
    constexpr std::int64_t maxBytes = std::int64_t{1} << 31;
    std::int64_t bytes = std::clamp<std::int64_t>(type.elementBytes, 0, maxBytes);
    for (const std::int64_t length : type.shape) {
        bytes = std::min(bytes * length, maxBytes);
    }
    return bytes < maxBytes ? bytes : 0;
}

class Types {
public:
    explicit Types(const Entries& entries) : m_entries(entries) {}

    /// The type of `entry`, after skipping qualifiers and aliases.
    [[nodiscard]] const Entry& of(const Entry& entry) const {
        static const Entry unknown{.name = "void"};
        constexpr std::array ownTags{Tag::Array,     Tag::Class,     Tag::Enumeration, Tag::Pointer,
                                     Tag::Reference, Tag::Structure, Tag::Union,       Tag::Base};
        auto found = m_entries.find(entry[Attribute::Type]);
        for (int steps = 0; found != m_entries.end() && steps < deepest; ++steps) {
            if (std::ranges::count(ownTags, found->second.tag) > 0) {
                return found->second;
            }
            found = m_entries.find(found->second[Attribute::Type]);
        }
        return unknown;
    }

    /// Describes a type, but leaves out its fields.
    [[nodiscard]] SourceType outline(const Entry& type, int depth = 0) const {
        if (type.tag != Tag::Array || depth > deepest) {
            const bool isPointer = type.tag == Tag::Pointer || type.tag == Tag::Reference;
            return {type.name, {}, isPointer ? 8 : type[Attribute::ByteSize]};
        }
        return arrayOf(outline(of(type), depth + 1), type);
    }

    [[nodiscard]] SourceType describe(const Entry& type, int depth = 0) const {
        SourceType described{type.name, {}, type[Attribute::ByteSize]};
        if (depth > deepest) {
            return described;
        }
        if (type.tag == Tag::Array) {
            described = arrayOf(describe(of(type), depth + 1), type);
        } else if (type.tag == Tag::Pointer || type.tag == Tag::Reference) {
            const std::string target = of(type).name;
            described = {target + '*', {}, 8, {Field{0, {Type::Kind::Unsigned, 64}, true, target}}};
            if (depth < behindPointer) {
                described.fields.front().target = std::make_shared<const SourceType>(describe(of(type), behindPointer));
            }
        } else if (const std::optional<Type> number = numberTypeOf(type)) {
            described.fields = {Field{0, *number, false, type.name}};
        } else {
            addMembers(described, type, depth);
        }
        return described;
    }

private:
    static constexpr int deepest = 16;
    static constexpr int behindPointer = 8; ///< From this depth on, pointers are not followed.

    static std::optional<Type> numberTypeOf(const Entry& type) {
        for (const auto& [name, ptxName] : {std::pair("__half", "f16"),
                                            {"__nv_bfloat16", "bf16"},
                                            {"__nv_fp8_e4m3", "e4m3"},
                                            {"__nv_fp8_e5m2", "e5m2"}}) {
            if (type.name == name) {
                return typeNamed(ptxName);
            }
        }
        if (type.tag != Tag::Base && type.tag != Tag::Enumeration) {
            return std::nullopt;
        }
        const std::int64_t encoding = type[Attribute::Encoding];
        const char* const integer = encoding == 5 || encoding == 6 || type.tag == Tag::Enumeration ? "s" : "u";
        return typeNamed((encoding == 4 ? "f" : integer) + std::to_string(8 * type[Attribute::ByteSize]));
    }

    [[nodiscard]] SourceType arrayOf(SourceType element, const Entry& array) const {
        std::vector<std::int64_t> shape;
        for (const std::size_t child : array.children) {
            const Entry& range = m_entries.at(child);
            const std::int64_t count = range.numbers.contains(Attribute::UpperBound) ? range[Attribute::UpperBound] + 1
                                                                                     : range[Attribute::Count];
            shape.push_back(count > 0 && count < 0x7FFFFFFF ? count : 0);
        }
        element.shape.insert(element.shape.begin(), shape.begin(), shape.end());
        return element;
    }

    /// DWARF 2 counts a bit-field's offset from the most significant bit.
    static Bits valueBitsOf(const Entry& member) {
        const Bits width = member[Attribute::BitSize];
        const Bits low = 8 * static_cast<Bits>(member[Attribute::ByteSize]) - member[Attribute::BitOffset] - width;
        return width > 0 && width < 64 && low < 64 ? ((Bits{1} << width) - 1) << low : ~Bits{0};
    }

    /// A union is described by its first member, but may have been written through a smaller one.
    void narrowToMember(SourceType& whole, const Entry& member) const {
        const std::int64_t bytes = bytesOf(outline(of(member)));
        for (Field& field : whole.fields) {
            const std::int64_t covered = std::clamp<std::int64_t>(bytes - field.offset, 0, 8);
            field.valueBits &= covered < 8 ? (Bits{1} << 8 * covered) - 1 : ~Bits{0};
        }
    }

    void addMembers(SourceType& whole, const Entry& type, int depth) const {
        for (const std::size_t child : type.children) {
            const Entry& member = m_entries.at(child);
            if ((member.tag != Tag::Member && member.tag != Tag::Inheritance) ||
                !member.numbers.contains(Attribute::MemberLocation)) {
                continue;
            }
            if (type.tag == Tag::Union && !whole.fields.empty()) {
                narrowToMember(whole, member);
                continue;
            }
            const SourceType part = describe(of(member), depth + 1);
            std::size_t count = 1;
            for (const std::int64_t length : part.shape) {
                count = std::min(count * length, maxFields);
            }
            for (std::size_t i = 0; i < count * part.fields.size() && whole.fields.size() < maxFields; ++i) {
                Field& field = whole.fields.emplace_back(part.fields[i % part.fields.size()]);
                field.path = member.name + (field.path.empty() || member.name.empty() ? "" : ".") + field.path;
                field.valueBits &= valueBitsOf(member);
                field.offset += member[Attribute::MemberLocation] +
                                static_cast<std::int64_t>(i / part.fields.size()) * part.elementBytes;
            }
        }
    }

    const Entries& m_entries;
};

/// A variable of an inlined function has its name and its type in the entry of that function.
std::vector<LocalVariable> localsOf(const Entries& entries, const Types& types) {
    std::vector<LocalVariable> locals;
    for (const auto& [offset, entry] : entries) {
        const Bits location = entry[Attribute::Location];
        if ((entry.tag != Tag::Variable && entry.tag != Tag::Parameter) || location >> 32U == 0) {
            continue;
        }
        const auto origin = entries.find(entry[Attribute::AbstractOrigin]);
        const Entry& declared = origin != entries.end() ? origin->second : entry;
        const SourceType type = types.outline(types.of(declared));
        if (const std::int64_t bytes = bytesOf(type); bytes > 0) {
            locals.push_back({static_cast<std::uint32_t>((location >> 32U) - 1),
                              static_cast<std::int64_t>(location & 0xFFFFFFFF),
                              bytes,
                              {declared.name, type}});
        }
    }
    // Of several names for one place, the largest comes last.
    std::ranges::sort(locals, {}, [](const LocalVariable& local) {
        return std::tie(local.function, local.offset, local.bytes, local.source.name);
    });
    return locals;
}

} // namespace

std::vector<std::uint8_t> SourceType::padding() const {
    constexpr std::int64_t maxElementBytes = 1 << 16;
    if (fields.empty() || elementBytes < 1 || elementBytes > maxElementBytes) {
        return {};
    }
    std::vector<std::uint8_t> unused(elementBytes, 0xFF);
    for (const Field& field : fields) {
        for (std::int64_t byte = 0; byte < field.type.bits / 8; ++byte) {
            if (const Bits at = static_cast<Bits>(field.offset) + byte; at < unused.size()) {
                unused[at] &= static_cast<std::uint8_t>(~(field.valueBits >> 8 * byte));
            }
        }
    }
    if (fields.size() >= maxFields) {
        std::fill(unused.begin() + std::clamp<std::int64_t>(fields.back().offset, 0, elementBytes), unused.end(), 0);
    }
    return unused;
}

std::vector<std::string_view> linesOfCode(std::string_view text) {
    std::vector<std::string_view> lines;
    bool isInSection = false;
    for (const std::string_view line : split(text, "\n")) {
        const std::string_view start = trimmed(line);
        const std::string_view word = start.substr(0, start.find_first_of(" \t"));
        isInSection = isInSection || word == ".section";
        if (!isInSection && !word.empty() && word != ".loc" && word != ".file") {
            lines.push_back(line);
        }
        isInSection = isInSection && !start.ends_with('}');
    }
    return lines;
}

DebugInfo debugInfoOf(const Module& module) {
    Entries entries;
    try {
        readEntries(entries, module);
    } catch (const std::out_of_range&) {
        entries.erase(entries.empty() ? entries.end() : std::prev(entries.end()), entries.end());
        for (auto& [offset, entry] : entries) {
            std::erase_if(entry.children, [&](std::size_t child) { return !entries.contains(child); });
        }
    }
    const Types types(entries);
    DebugInfo info{.locals = localsOf(entries, types)};
    for (const auto& [offset, entry] : entries) {
        if (entry.tag == Tag::Variable && entry.name.starts_with(shapePrefix)) {
            info.variables.push_back(
                {entry.name.substr(shapePrefix.size()), types.describe(types.of(types.of(entry)))});
        } else if (entry.tag == Tag::Variable && !entry.linkageName.empty()) {
            info.variables.push_back({entry.name, types.describe(types.of(entry))});
        }
        for (const std::size_t child : entry.children) {
            if (const Entry& parameter = entries.at(child);
                entry.tag == Tag::Subprogram && parameter.tag == Tag::Parameter) {
                info.parameters[entry.linkageName].push_back({parameter.name, types.describe(types.of(parameter))});
            }
        }
    }
    return info;
}

} // namespace warplens::ptx
