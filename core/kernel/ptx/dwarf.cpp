#include "core/kernel/ptx/dwarf.hpp"

#include <algorithm>
#include <stdexcept>

namespace warplens::ptx::dwarf {
namespace {

/// Reads an attribute whose form is a block of bytes. For any other form it reads nothing.
std::optional<std::span<const std::uint8_t>> blockIn(Reader& reader, Bits form) {
    switch (form) {
    case 0x0A:
        return reader.take(reader.fixed(1));
    case 0x03:
        return reader.take(reader.fixed(2));
    case 0x04:
        return reader.take(reader.fixed(4));
    case 0x09:
    case 0x18:
        return reader.take(reader.leb128());
    default:
        return std::nullopt;
    }
}

Bits numberIn(Reader& reader, Bits form) {
    switch (form) {
    case 0x0B:
    case 0x0C:
    case 0x11:
        return reader.fixed(1);
    case 0x05:
    case 0x12:
        return reader.fixed(2);
    case 0x06:
    case 0x0E:
    case 0x10:
    case 0x13:
    case 0x17:
        return reader.fixed(4);
    case 0x01:
    case 0x07:
    case 0x14:
        return reader.fixed(8);
    case 0x0D:
        return reader.leb128(true);
    case 0x0F:
    case 0x15:
        return reader.leb128();
    case 0x19:
        return 1;
    default:
        throw std::out_of_range("DWARF");
    }
}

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

void readAttributes(Entry& entry, Reader& reader, const Abbreviation& abbreviation) {
    constexpr Bits stringForm = 0x08;
    for (const auto& [attribute, form] : abbreviation.forms) {
        if (const auto block = blockIn(reader, form)) {
            entry.location = attribute == Attribute::Location ? *block : entry.location;
            if (attribute != Attribute::ConstValue) {
                entry.numbers[attribute] = addressIn(*block);
            }
        } else if (form != stringForm) {
            entry.numbers[attribute] = numberIn(reader, form);
        } else if (std::string text = reader.text();
                   attribute == Attribute::Name || attribute == Attribute::LinkageName) {
            (attribute == Attribute::Name ? entry.name : entry.linkageName) = std::move(text);
        }
    }
}

void readEntries(Entries& entries, const Module& module) {
    constexpr std::size_t headerBytes = 11;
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
        readAttributes(entry, reader, abbreviation);
        if (!open.empty()) {
            open.back()->children.push_back(offset);
        }
        if (abbreviation.hasChildren) {
            open.push_back(&entry);
        }
    }
}

} // namespace

std::span<const std::uint8_t> Reader::take(std::size_t count) {
    if (count > m_bytes.size() - m_at) {
        throw std::out_of_range("DWARF");
    }
    m_at += count;
    return m_bytes.subspan(m_at - count, count);
}

Bits Reader::fixed(std::size_t count) {
    const std::span<const std::uint8_t> bytes = take(count);
    Bits value = 0;
    for (std::size_t i = 0; i < std::min<std::size_t>(count, 8); ++i) {
        value |= Bits{bytes[i]} << 8 * i;
    }
    return value;
}

Bits Reader::leb128(bool isSigned) {
    Bits value = 0;
    Bits byte = 0x80;
    Bits shift = 0;
    for (; byte >= 0x80; shift += 7) {
        byte = fixed(1);
        value |= shift < 64 ? (byte & 0x7F) << shift : 0;
    }
    return isSigned && byte >= 0x40 && shift < 64 ? value | ~Bits{0} << shift : value;
}

std::string Reader::text() {
    std::string characters;
    while (const Bits character = fixed(1)) {
        characters += static_cast<char>(character);
    }
    return characters;
}

Bits addressIn(std::span<const std::uint8_t> expression) {
    constexpr Bits address = 0x03;
    constexpr Bits plusConstant = 0x23;
    Bits sum = 0;
    for (Reader reader(expression); !reader.isAtEnd();) {
        const Bits operation = reader.fixed(1);
        if (operation != address && operation != plusConstant) {
            return 0;
        }
        sum += operation == address ? reader.fixed(8) : reader.leb128();
    }
    return sum;
}

Entries entriesOf(const Module& module) {
    Entries entries;
    try {
        readEntries(entries, module);
    } catch (const std::out_of_range&) {
        entries.erase(entries.empty() ? entries.end() : std::prev(entries.end()), entries.end());
        for (auto& [offset, entry] : entries) {
            std::erase_if(entry.children, [&](std::size_t child) { return !entries.contains(child); });
        }
    }
    return entries;
}

} // namespace warplens::ptx::dwarf
