#include "core/kernel/ptx/debug_info.hpp"

#include "core/base/text.hpp"
#include "core/kernel/ptx/dwarf.hpp"

#include <algorithm>
#include <span>

namespace warplens::ptx {
namespace {

using dwarf::Attribute;
using dwarf::Entries;
using dwarf::Entry;
using dwarf::Tag;

constexpr std::size_t maxFields = 256;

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
        m_work = depth == 0 ? 0 : m_work + 1;
        if (depth > deepest || m_work > maxWork) {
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
    static constexpr int deepest = 96; ///< A mode of one of CuTe's tensors lies under dozens of bases and members.
    static constexpr int maxWork = 1 << 16;
    static constexpr int behindPointer = 64; ///< From this depth on, pointers are not followed.

    static std::optional<Type> numberTypeOf(const Entry& type) {
        for (const auto& [name, ptxName] : {std::pair("__half", "f16"),
                                            {"half_t", "f16"},
                                            {"__nv_bfloat16", "bf16"},
                                            {"bfloat16_t", "bf16"},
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
    mutable int m_work = 0; ///< How many types the present description has visited.
};

/// A variable of an inlined function has its name and its type in the entry of that function.
std::vector<LocalVariable> localsOf(const Entries& entries, const Types& types) {
    std::vector<LocalVariable> locals;
    for (const auto& [offset, entry] : entries) {
        const Bits location = entry[Attribute::Location];
        if ((entry.tag != Tag::Variable && entry.tag != Tag::Parameter) || location >> 32U == 0 ||
            (location & Module::parameterBit) != 0) {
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

SourceType dwarf::typeOf(const Entries& entries, const Entry& variable) {
    const Types types(entries);
    return types.describe(types.of(variable));
}

DebugInfo debugInfoOf(const Module& module) {
    const Entries entries = dwarf::entriesOf(module);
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
