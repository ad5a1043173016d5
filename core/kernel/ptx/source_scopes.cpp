#include "core/kernel/ptx/source_scopes.hpp"

#include "core/base/text.hpp"
#include "core/kernel/ptx/dwarf.hpp"

#include <algorithm>
#include <stdexcept>

namespace warplens::ptx {
namespace {

/// The register that a DWARF expression names. NVIDIA's number for a register is its name, read as bytes.
std::optional<std::uint32_t> registerIn(std::span<const std::uint8_t> expression, const Function& function) {
    constexpr Bits extendedRegister = 0x90;
    dwarf::Reader reader(expression);
    if (expression.empty() || reader.fixed(1) != extendedRegister) {
        return std::nullopt;
    }
    std::string name;
    for (Bits number = reader.leb128(); number != 0; number >>= 8U) {
        name.insert(name.begin(), static_cast<char>(number & 0xFF));
    }
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    const auto range = std::ranges::find(function.registerRanges, name.substr(0, digits), &RegisterRange::prefix);
    const std::int64_t number = parseNumber(name.substr(digits)).value_or(-1);
    return reader.isAtEnd() && range != function.registerRanges.end() && number >= 0 && number < range->count
               ? std::optional(range->first + static_cast<std::uint32_t>(number))
               : std::nullopt;
}

class ScopeReader {
public:
    explicit ScopeReader(const Module& module) : m_module(module), m_entries(dwarf::entriesOf(module)) {}

    [[nodiscard]] std::vector<FunctionScope> scopes() const {
        std::vector<FunctionScope> all;
        for (const auto& [offset, entry] : m_entries) {
            const Bits function = (static_cast<Bits>(entry[dwarf::Attribute::LowPc]) >> 32U) - 1;
            if ((entry.tag != dwarf::Tag::Subprogram && entry.tag != dwarf::Tag::InlinedSubroutine) ||
                function >= m_module.functions.size()) {
                continue;
            }
            if (const dwarf::Entry& declared = declarationOf(entry); lineOf(declared) > 0) {
                FunctionScope& scope = all.emplace_back(FunctionScope{
                    declared.name, lineOf(declared), static_cast<std::uint32_t>(function), rangeOf(entry)});
                addVariables(scope, entry);
            }
        }
        return all;
    }

private:
    [[nodiscard]] static InstructionRange rangeOf(const dwarf::Entry& entry) {
        return {static_cast<std::uint32_t>(entry[dwarf::Attribute::LowPc]),
                static_cast<std::uint32_t>(entry[dwarf::Attribute::HighPc])};
    }

    [[nodiscard]] std::int32_t lineOf(const dwarf::Entry& declared) const {
        return m_module.lineOf(declared[dwarf::Attribute::DeclFile], declared[dwarf::Attribute::DeclLine]);
    }

    /// What is inlined or defined outside its class has its name and its type in another entry.
    [[nodiscard]] const dwarf::Entry& declarationOf(const dwarf::Entry& entry) const {
        const dwarf::Entry* declared = &entry;
        for (const auto link : {dwarf::Attribute::AbstractOrigin, dwarf::Attribute::Specification}) {
            const auto other = m_entries.find((*declared)[link]);
            declared = other != m_entries.end() ? &other->second : declared;
        }
        return *declared;
    }

    void addVariables(FunctionScope& scope, const dwarf::Entry& outermost) const {
        std::vector blocks{&outermost};
        for (std::size_t next = 0; next < blocks.size(); ++next) {
            const dwarf::Entry& block = *blocks[next];
            for (const std::size_t offset : block.children) {
                const dwarf::Entry& child = m_entries.at(offset);
                if (child.tag == dwarf::Tag::LexicalBlock) {
                    blocks.push_back(&child);
                } else if (child.tag == dwarf::Tag::Variable || child.tag == dwarf::Tag::Parameter) {
                    scope.variables.push_back(variableOf(child, rangeOf(block), m_module.functions[scope.function]));
                }
            }
        }
        std::erase_if(scope.variables, [](const ScopedVariable& variable) {
            const std::string& name = variable.source.name;
            return name.empty() || name.starts_with(shapePrefix) || name.starts_with("__");
        });
    }

    [[nodiscard]] ScopedVariable variableOf(const dwarf::Entry& entry, InstructionRange scope,
                                            const Function& function) const {
        const dwarf::Entry& declared = declarationOf(entry);
        ScopedVariable variable{{declared.name, dwarf::typeOf(m_entries, declared)},
                                lineOf(declared),
                                entry.tag == dwarf::Tag::Parameter,
                                scope};
        try {
            locate(variable, entry, function);
        } catch (const std::out_of_range&) {
            variable.home.reset();
        }
        return variable;
    }

    void locate(ScopedVariable& variable, const dwarf::Entry& entry, const Function& function) const {
        const Bits location = entry[dwarf::Attribute::Location];
        if (entry.numbers.contains(dwarf::Attribute::ConstValue)) {
            variable.home = ScopedVariable::Home::Constant;
            variable.value = entry[dwarf::Attribute::ConstValue];
        } else if (location >> 32U != 0) {
            variable.home = ScopedVariable::Home::Frame;
            variable.value =
                (location & 0xFFFFFFFF) + ((location & Module::parameterBit) != 0 ? 0 : function.depot.offset);
        } else if (const std::optional<std::uint32_t> reg = registerIn(entry.location, function)) {
            variable.home = ScopedVariable::Home::Registers;
            variable.stays = {{variable.scope, *reg}};
        } else if (entry.location.empty() && entry.numbers.contains(dwarf::Attribute::Location)) {
            readStays(variable, location, function);
        }
    }

    /// Reads a location list. One that has anything but whole registers leaves the variable without a home.
    void readStays(ScopedVariable& variable, Bits offset, const Function& function) const {
        dwarf::Reader reader(m_module.debugLocations);
        reader.take(offset);
        while (const Bits begin = reader.fixed(8)) {
            const InstructionRange range{static_cast<std::uint32_t>(begin),
                                         static_cast<std::uint32_t>(reader.fixed(8))};
            const std::optional<std::uint32_t> reg = registerIn(reader.take(reader.fixed(2)), function);
            if (!reg) {
                return;
            }
            variable.stays.push_back({range, *reg});
        }
        variable.home = ScopedVariable::Home::Registers;
    }

    const Module& m_module;
    dwarf::Entries m_entries;
};

} // namespace

std::vector<FunctionScope> functionScopesOf(const Module& module) {
    return ScopeReader(module).scopes();
}

} // namespace warplens::ptx
