#include "core/cute/atoms/instantiate.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Checks `field` against the list in "`field` in", if there is one.
void requireAllowed(const CatalogueEntry& entry, const Record& record, const std::string& field) {
    const std::string allowed = record.text(field + " in");
    if (allowed.empty()) {
        return;
    }
    const std::string value = lowercase(record.text(field));
    const std::optional<std::int64_t> number = parseNumber(value);
    if ((number ? std::ranges::count(numbersIn(allowed), *number) : std::ranges::count(split(allowed, " "), value)) >
        0) {
        return;
    }
    std::vector<std::string> choices;
    for (const std::string_view item : split(allowed, " ")) {
        const std::vector<std::string_view> range = split(item, "./");
        choices.push_back(range.size() == 3 ? fmt::format("{} to {} in steps of {}", range[0], range[1], range[2])
                                            : std::string(item));
    }
    throw InputError(fmt::format("{} cannot have {} = {}", entry.name, field, value),
                     "it takes " + join(choices, " or "));
}

Record bound(const CatalogueEntry& entry, std::span<const std::string> arguments) {
    if (arguments.empty()) {
        return entry.record;
    }
    const std::string parameters = entry.record.text("parameters");
    std::vector<std::string_view> names = split(parameters, " ");
    const bool takesMore = std::erase(names, "...") > 0;
    if (!takesMore && arguments.size() > names.size()) {
        throw InputError(fmt::format("{} takes {}", entry.name, counted(std::ssize(names), "template argument")));
    }
    if (takesMore && arguments.size() < names.size()) {
        throw InputError(entry.name + " needs more template arguments", "write it like " + exampleOf(entry));
    }
    Fields fields;
    for (std::size_t i = 0; i < std::min(names.size(), arguments.size()); ++i) {
        const bool wantsNumber = parseNumber(entry.record.text(names[i])).has_value();
        if (wantsNumber ? !parseNumber(arguments[i]) : !findElementType(arguments[i])) {
            throw InputError(fmt::format("template argument {} of {} must be {}", i + 1, entry.name,
                                         wantsNumber ? "a number" : "an element type"),
                             "write it like " + exampleOf(entry));
        }
        fields.emplace(names[i], arguments[i]);
    }
    Record record = entry.record.with(std::make_shared<const Fields>(fields));
    for (const auto& [name, value] : fields) {
        requireAllowed(entry, record, name);
    }
    requireAllowed(entry, record, "width");
    return record;
}

Storage storageOf(const Record& record, const std::string& operand) {
    const std::string place = record.text(operand + " lives");
    if (place.empty()) {
        return Storage::Registers;
    }
    return place == "shared" ? Storage::Shared : Storage::Tensor;
}

std::optional<Erratum> erratumOf(const Record& record) {
    for (const char* layout : {"a", "b", "dst"}) {
        if (const std::string field = std::string("cute ") + layout; record.has(field)) {
            return Erratum{field.back() == 'a' ? Operand::A : Operand::B, record.text(field), record.text("cause")};
        }
    }
    return std::nullopt;
}

void addAmdFields(MmaInstruction& instruction, const Record& record) {
    instruction.amdName = record.text("group");
    instruction.lanesPerWarp = static_cast<std::int32_t>(record.number("lanes"));
    instruction.accumulatorStrideBits = record.has("c stride") ? static_cast<int>(record.number("c stride")) : 0;
    instruction.blocks = record.number("BLOCKS");
    if (record.has("a block")) {
        instruction.blockOf = {record.layout("a block"), record.layout("a block"), record.layout("c block")};
    }
}

} // namespace

ElementType operandTypeOf(const Record& record, Operand operand) {
    const std::optional<ElementType> ofAmd =
        record.has("arch") ? findAmdType(record.text(toString(operand))) : std::nullopt;
    ElementType type = ofAmd ? *ofAmd : record.type(toString(operand));
    if (operand != Operand::C && record.has("stored bits")) {
        type.bits = static_cast<int>(record.number("stored bits"));
    }
    return type;
}

MmaAtom mmaAtomOf(const CatalogueEntry& entry, std::span<const std::string> arguments) {
    const Record record = bound(entry, arguments);
    MmaInstruction instruction{.name = entry.name,
                               .ptx = record.text("ptx"),
                               .ptxVersion = record.text("version"),
                               .minimumSm = entry.isAmd() ? 0 : static_cast<int>(record.number("sm")),
                               .isSparse = record.text("SPARSITY") == "2",
                               .issues = record.text("issues"),
                               .erratum = erratumOf(record)};
    auto* nextMajor = instruction.isMnMajor.items.begin();
    for (const std::string& argument : arguments) {
        if (argument.starts_with("Major::") && nextMajor != instruction.isMnMajor.items.end() - 1) {
            *nextMajor++ = argument == "Major::MN";
        }
    }
    for (const Operand operand : mmaOperands) {
        instruction.types[operand] = operandTypeOf(record, operand);
        instruction.storage[operand] = storageOf(record, toString(operand));
    }
    if (entry.isAmd()) {
        addAmdFields(instruction, record);
    }
    return {MmaLayouts{.shape = {{record.number("M"), record.number("N"), record.number("K")}},
                       .threadIds = record.layout("threads"),
                       .tv = {{record.layout("a"), record.layout("b"), record.layout("c")}}},
            std::move(instruction)};
}

CopyAtom copyAtomOf(const CatalogueEntry& entry, std::span<const std::string> arguments) {
    const Record record = bound(entry, arguments);
    return copyAtomFor({.name = entry.name,
                        .ptx = entry.ptx,
                        .inBits = CopyLayouts{record.layout("threads"), record.layout("src"), record.layout("dst"),
                                              record.layout("ref")},
                        .rowBits = record.has("row") ? record.number("row") : 0,
                        .source = storageOf(record, "S"),
                        .destination = storageOf(record, "D"),
                        .erratum = erratumOf(record),
                        .autoVectorBits = record.has("BITS") ? record.number("BITS") : 0},
                       record.type("type"));
}

ComposedLayout layoutAtomOf(const CatalogueEntry& entry, std::span<const std::string> arguments) {
    const Record record = bound(entry, arguments);
    const Swizzle swizzle(record.number("swizzle bits"), record.number("swizzle base"), record.number("swizzle shift"));
    return recast({record.layout("bits"), Swizzling{swizzle, {}, 1}}, 1, record.type("type").bits);
}

bool needsArguments(const CatalogueEntry& entry) {
    return !entry.record.text("example").empty() && entry.record.text("parameters") != "...";
}

std::string exampleOf(const CatalogueEntry& entry) {
    const Record& record = entry.record;
    const std::string spelling = entry.name + record.text("example");
    return entry.kind == AtomKind::Copy ? fmt::format("Copy_Atom<{}, {}>", spelling, record.type("type").cppName)
                                        : spelling;
}

} // namespace warplens
