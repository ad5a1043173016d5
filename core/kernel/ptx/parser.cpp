#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/ptx/declaration.hpp"
#include "core/kernel/ptx/inlined_calls.hpp"
#include "core/kernel/ptx/merged_loads.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace warplens::ptx {
namespace {

constexpr std::int64_t maxRegisters = std::int64_t{1} << 20;
constexpr std::int64_t maxFrameBytes = std::int64_t{1} << 40;

using Scope = std::unordered_map<std::string, Term>;

std::optional<Space> variableSpaceOf(std::string_view word) {
    for (const auto& [name, space] :
         {std::pair(".global", Space::Global), {".const", Space::Constant}, {".shared", Space::Shared}}) {
        if (word == name) {
            return space;
        }
    }
    return std::nullopt;
}

void append(std::vector<std::uint8_t>& bytes, Bits value, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
        bytes.push_back(static_cast<std::uint8_t>(i < 8 ? value >> 8 * i : 0));
    }
}

/// LLVM names the calls that inlined some code only in the comment on its `.loc`, as in
/// `// library.py:9:4 @[ kernel.py:17:39 ]`. Returns the innermost of the user's lines there, or 0.
std::int32_t callerInComment(const Module& module, std::size_t start) {
    const std::string_view comment =
        module.textOf({start, std::min(module.text.find('\n', start), module.text.size())});
    for (std::size_t at = comment.find("@[ "); at != std::string_view::npos; at = comment.find("@[ ", at + 1)) {
        const std::vector<std::string_view> parts = split(comment.substr(at + 3, 400), ":@]");
        for (std::size_t file = 1; parts.size() > 1 && file < module.lines.files().size(); ++file) {
            if (('/' + module.lines.files()[file].name).ends_with('/' + std::string(parts[0]))) {
                return module.lines.numberOf(file, parseNumber(parts[1]).value_or(0));
            }
        }
    }
    return 0;
}

class Parser {
public:
    explicit Parser(Module& module) : m_module(module), m_tokens(module.text), m_scopes(1) {}

    void parse() {
        for (std::size_t start = m_tokens.position(); !m_tokens.peek().empty();) {
            throwIfCancelled();
            const std::string_view word = m_tokens.take();
            if (word == ".visible" || word == ".extern" || word == ".weak" || word == ".common") {
                continue;
            }
            if (word == ".entry" || word == ".func") {
                readFunction(start, word == ".entry");
            } else if (const std::optional<Space> space = variableSpaceOf(word)) {
                readVariables(start, *space);
            } else if (word == ".section") {
                readSection();
            } else {
                while (m_tokens.isOnSameLine()) {
                    m_tokens.take();
                }
                m_module.headerEnd = word == ".address_size" ? m_tokens.takenEnd() : m_module.headerEnd;
            }
            start = m_tokens.position();
        }
    }

private:
    /// A name that is not known yet, which may be a label further on in its scope.
    struct Pending {
        std::size_t instruction;
        std::size_t argument;
    };

    void readSection() {
        const std::string_view name = m_tokens.take();
        std::vector<std::uint8_t> bytes;
        m_tokens.expect("{");
        for (std::int64_t width = 1; !m_tokens.accept("}");) {
            const std::string_view word = m_tokens.take();
            if (word.starts_with(".b")) {
                width = std::min<std::int64_t>(parseNumber(word.substr(2)).value_or(8) / 8, sizeof(Bits));
            } else if (word == "+") {
                m_tokens.take();
            } else if (word == ".debug_loc") {
                append(bytes, m_tokens.accept("+") ? m_tokens.takeInteger() : 0, width);
            } else if (const auto symbol =
                           word.empty() || isDigit(word.front()) ? m_addresses.end() : m_addresses.find(word);
                       symbol != m_addresses.end()) {
                append(bytes, symbol->second, width);
            } else if (word != ",") {
                append(bytes, constantOf(word, false).value_or(Term()).value, width);
            }
        }
        if (name == ".debug_info" || name == ".debug_abbrev") {
            (name == ".debug_info" ? m_module.debugInfo : m_module.debugAbbreviations) = std::move(bytes);
        } else if (name == ".debug_loc") {
            m_module.debugLocations = std::move(bytes);
        }
    }

    /// Notes how debug data is to write the address of a symbol in the present function.
    void noteAddress(std::string_view symbol, Bits within) {
        m_addresses[symbol] = (Bits{m_functionIndex} + 1) << 32U | within;
    }

    void readInitialiser(Variable& variable, std::int64_t elementBytes) {
        for (int depth = 0; depth > 0 || (m_tokens.peek() != ";" && m_tokens.peek() != ",");) {
            const std::string_view word = m_tokens.peek();
            if (word == "{" || word == "}" || word == "," || word == "generic" || word == "(" || word == ")") {
                depth += static_cast<int>(word == "{") - static_cast<int>(word == "}");
                m_tokens.take();
                continue;
            }
            Term term = readTerm();
            if (term.kind == Term::Kind::Variable || term.kind == Term::Kind::Function) {
                m_tokens.accept(")");
                term.value += m_tokens.accept("+") ? m_tokens.takeInteger() : 0;
                variable.pointers.push_back({std::ssize(variable.contents), term});
            }
            // `0xFF00(name)` is a byte of an address, in a packed structure.
            if (m_tokens.peek() == "(") {
                m_tokens.fail("a packed pointer is not supported");
            }
            append(variable.contents, term.value, elementBytes);
        }
    }

    void readVariables(std::size_t start, Space space) {
        Declaration declaration(m_tokens);
        do {
            declaration.readName(m_tokens);
            Variable variable{std::string(declaration.name), space, declaration.bytes, declaration.alignment};
            m_scopes.back()[variable.name] = {.kind = Term::Kind::Variable,
                                              .index = static_cast<std::uint32_t>(m_module.variables.size())};
            if (m_tokens.accept("=")) {
                readInitialiser(variable, declaration.elementBytes);
            }
            variable.bytes = std::max(variable.bytes, std::ssize(variable.contents));
            variable.text = {start, m_tokens.position() + 1};
            variable.isInFunction = m_scopes.size() > 1;
            m_module.variables.push_back(std::move(variable));
        } while (m_tokens.accept(","));
        m_tokens.expect(";");
    }

    Slot readSlot(Declaration& declaration, std::size_t start) {
        declaration.readName(m_tokens);
        const std::int64_t offset =
            (m_frameTop + declaration.alignment - 1) / declaration.alignment * declaration.alignment;
        m_frameTop = offset + std::min(declaration.bytes, maxFrameBytes);
        m_function.frameBytes = std::max(m_function.frameBytes, m_frameTop);
        m_scopes.back()[std::string(declaration.name)] = {.kind = Term::Kind::InFrame,
                                                          .value = static_cast<Bits>(offset)};
        return {offset, declaration.bytes, {start, m_tokens.takenEnd()}};
    }

    std::vector<Slot> readParameters() {
        std::vector<Slot> slots;
        for (const bool isOpen = m_tokens.accept("("); isOpen && !m_tokens.accept(")"); m_tokens.accept(",")) {
            const std::size_t start = m_tokens.position();
            m_tokens.expect(".param");
            Declaration declaration(m_tokens);
            slots.push_back(readSlot(declaration, start));
            m_parameters.emplace_back(declaration.name, slots.back().offset);
        }
        return slots;
    }

    void readRegisters() {
        const Declaration declaration(m_tokens);
        const auto add = [&](std::string name) {
            m_function.stackPointer = name == "%SP" ? m_registerTop : m_function.stackPointer;
            m_scopes.back()[std::move(name)] = {
                .kind = Term::Kind::Register,
                .bits = static_cast<std::uint8_t>(std::min<std::int64_t>(64, 8 * declaration.elementBytes)),
                .index = m_registerTop++};
            m_function.registers = std::max(m_function.registers, m_registerTop);
        };
        do {
            const std::string name(m_tokens.take());
            if (!m_tokens.accept("<")) {
                add(name);
                continue;
            }
            const std::int64_t count = m_tokens.takeInteger();
            if (count > maxRegisters - m_registerTop) {
                m_tokens.fail("there are too many registers");
            }
            if (m_scopes.size() == 3) { // The module's, the parameters' and the function's outermost block.
                m_function.registerRanges.push_back({name, m_registerTop, count});
            }
            for (std::int64_t number = 0; number < count; ++number) {
                add(name + std::to_string(number));
            }
            m_tokens.expect(">");
        } while (m_tokens.accept(","));
        m_tokens.expect(";");
    }

    void readLaunchDirectives() {
        while (m_tokens.peek() != "{" && m_tokens.peek() != ";") {
            const std::string_view word = m_tokens.take();
            if (word == ".maxntid" || word == ".reqntid") {
                const std::array sides = readSides();
                m_function.maxThreads = sides[0] * sides[1] * sides[2];
                m_function.requiredBlock = word == ".reqntid" ? std::optional(sides) : m_function.requiredBlock;
            } else if (word == ".reqnctapercluster") {
                m_function.clusterSides = readSides();
            }
        }
    }

    std::array<std::int64_t, 3> readSides() {
        std::array<std::int64_t, 3> sides{1, 1, 1};
        for (std::size_t axis = 0; axis < sides.size() && (axis == 0 || m_tokens.accept(",")); ++axis) {
            sides[axis] = std::clamp<std::int64_t>(m_tokens.takeInteger(), 1, 1 << 16);
        }
        return sides;
    }

    void readFrameVariables(std::size_t start) {
        Declaration declaration(m_tokens);
        do {
            const Slot slot = readSlot(declaration, start);
            if (declaration.name.starts_with("__local_depot")) {
                m_function.depot = {slot.offset, std::min(slot.bytes, maxFrameBytes)};
                noteAddress(declaration.name, 0);
            }
        } while (m_tokens.accept(","));
    }

    void readFunction(std::size_t start, bool isKernel) {
        m_function = {.isKernel = isKernel};
        m_frameTop = 0;
        m_registerTop = 1;
        m_line = 0;
        m_inlined = {};
        m_merged = {};
        m_scopes.emplace_back();
        m_function.results = readParameters();
        m_function.name = m_tokens.take();
        m_function.parameters = readParameters();
        const auto [known, isNew] = m_scopes.front().try_emplace(
            m_function.name,
            Term{.kind = Term::Kind::Function, .index = static_cast<std::uint32_t>(m_module.functions.size())});
        const std::uint32_t index = known->second.index;
        if (isNew) {
            m_module.functions.emplace_back();
        }
        m_functionIndex = index;
        for (const auto& [name, offset] : std::exchange(m_parameters, {})) {
            noteAddress(name, Module::parameterBit | static_cast<std::uint32_t>(offset));
        }
        readLaunchDirectives();
        m_function.head = {start, m_tokens.position()};
        m_function.hasBody = m_tokens.take() == "{";
        if (m_function.hasBody) {
            readBlock();
            m_merged.relocate(m_function.instructions);
            m_function.instructions.push_back({"ret"});
        }
        m_scopes.pop_back();
        if (!m_module.functions.at(index).hasBody) {
            m_module.functions[index] = std::move(m_function);
        }
    }

    /// Reads a block whose opening brace has been taken.
    void readBlock() {
        constexpr std::size_t deepest = 64;
        if (m_scopes.size() > deepest) {
            m_tokens.fail("blocks are nested too deeply");
        }
        const std::pair outer(m_frameTop, m_registerTop);
        const std::size_t firstPending = m_pending.size();
        m_scopes.emplace_back();
        while (!m_tokens.accept("}")) {
            readStatement();
        }
        const auto isResolved = [&](Pending pending) {
            Term& term = m_function.instructions[pending.instruction].arguments[pending.argument].terms.front();
            const auto label = m_scopes.back().find(m_function.names[term.index]);
            term = label != m_scopes.back().end() ? label->second : term;
            return label != m_scopes.back().end();
        };
        m_pending.erase(
            std::remove_if(m_pending.begin() + static_cast<std::ptrdiff_t>(firstPending), m_pending.end(), isResolved),
            m_pending.end());
        m_scopes.pop_back();
        if (m_scopes.size() == 2) {
            m_pending.clear();
        }
        std::tie(m_frameTop, m_registerTop) = outer;
    }

    void readLocation() {
        const auto readPlace = [&] {
            const std::int64_t file = m_tokens.takeInteger();
            const std::int64_t line = m_tokens.takeInteger();
            return std::array{file, line, m_tokens.takeInteger()};
        };
        const std::array place = readPlace();
        std::int32_t line = 0;
        bool isInlined = false;
        for (std::string_view callee; m_tokens.isOnSameLine();) {
            const std::string_view word = m_tokens.take();
            callee = word == "function_name" ? m_tokens.peek() : callee;
            isInlined = isInlined || word == "inlined_at";
            line = word == "inlined_at" ? m_inlined.callerOf(readPlace(), callee) : line;
        }
        const std::int32_t own = m_module.lineOf(place[0], place[1]);
        line = own > 0 ? own : line;
        line = line > 0 ? line : callerInComment(m_module, m_tokens.takenEnd());
        m_inlined.notePlace(place, line, own > 0 || !isInlined);
        m_merged.noteLocation(m_function.instructions.size(), own > 0, isInlined);
        m_line = line > 0 ? line : m_line; // Unoptimized code does not say where a function was inlined.
    }

    void readStatement() {
        const std::size_t start = m_tokens.position();
        const std::string_view word = m_tokens.take();
        if (word == "{") {
            readBlock();
        } else if (word == ".reg" || word.starts_with(".reg.")) {
            m_tokens.resumeAt(start + std::string_view(".reg").size());
            readRegisters();
        } else if (word == ".local" || word == ".param") {
            readFrameVariables(start);
        } else if (const std::optional<Space> space = variableSpaceOf(word)) {
            readVariables(start, *space);
        } else if (word == ".loc") {
            readLocation();
        } else if (word.starts_with('.')) {
            m_tokens.skipPast(";");
        } else if (m_tokens.accept(":")) {
            noteAddress(word, m_function.instructions.size());
            if (holds(word, "BB")) {
                m_inlined.noteLabel();
                m_merged.noteLabel();
            }
            m_scopes.back()[std::string(word)] = {.kind = Term::Kind::Label,
                                                  .index = static_cast<std::uint32_t>(m_function.instructions.size())};
        } else if (word != ";") {
            readInstruction(start, word);
        }
    }

    void readInstruction(std::size_t start, std::string_view word) {
        Instruction instruction{.line = m_line};
        if (word == "@") {
            instruction.guard = readTerm();
            word = m_tokens.take();
        }
        instruction.opcode = word;
        while (m_tokens.peek().starts_with('.')) {
            instruction.opcode += m_tokens.take();
        }
        for (; !m_tokens.accept(";"); m_tokens.accept(",")) {
            const Argument& argument = instruction.arguments.emplace_back(readArgument());
            if (argument.terms.size() == 1 && argument.terms.front().kind == Term::Kind::Name) {
                m_pending.push_back({m_function.instructions.size(), instruction.arguments.size() - 1});
            }
        }
        instruction.text = {start, m_tokens.takenEnd()};
        if (instruction.opcode == "bar.sync") {
            m_merged.noteBarrier(m_function.instructions.size());
        }
        m_function.instructions.push_back(std::move(instruction));
        if (m_hasInlinedCalls) {
            m_inlined.settle(m_function.instructions);
        }
    }

    Argument readArgument() {
        const std::size_t bracket = std::string_view("[({").find(m_tokens.peek());
        Argument argument{.isAddress = bracket == 0, .isList = bracket == 1};
        if (bracket == std::string_view::npos) {
            argument.text.begin = m_tokens.position();
            do {
                argument.terms.push_back(readTerm());
            } while (m_tokens.accept("|"));
            argument.text.end = m_tokens.takenEnd();
            return argument;
        }
        m_tokens.take();
        argument.text.begin = m_tokens.position();
        for (; m_tokens.peek() != std::string_view("])}").substr(bracket, 1); m_tokens.accept(",")) {
            // A tensor's or a texture's address has a vector in it.
            if (!m_tokens.accept("{") && !m_tokens.accept("}")) {
                argument.terms.push_back(readTerm());
            }
        }
        argument.text.end = m_tokens.takenEnd();
        m_tokens.take();
        return argument;
    }

    Term readTerm() {
        const bool isNegated = m_tokens.accept("!");
        const bool isNegative = m_tokens.accept("-");
        const std::string_view word = m_tokens.take();
        Term term = constantOf(word, isNegative).value_or(Term());
        if (term.kind == Term::Kind::Nothing && word != "_") {
            term = lookUp(std::string(word));
        }
        term.isNegated = isNegated;
        while (m_tokens.accept("+") || m_tokens.peek() == "-") {
            term.value += m_tokens.takeInteger();
        }
        return term;
    }

    Term lookUp(std::string name) {
        for (std::size_t scope = m_scopes.size(); scope-- > 0;) {
            if (const auto found = m_scopes[scope].find(name); found != m_scopes[scope].end()) {
                return found->second;
            }
        }
        m_function.names.push_back(std::move(name));
        return {.kind = Term::Kind::Name, .index = static_cast<std::uint32_t>(m_function.names.size() - 1)};
    }

    Module& m_module;
    Tokens m_tokens;
    std::vector<Scope> m_scopes;
    bool m_hasInlinedCalls = holds(m_module.text, "inlined_at");
    std::unordered_map<std::string_view, Bits> m_addresses; ///< Of symbols, as Module::debugInfo writes them.

    Function m_function;
    InlinedCalls m_inlined;
    MergedLoads m_merged;
    std::uint32_t m_functionIndex = 0;
    std::vector<std::pair<std::string_view, std::int64_t>> m_parameters; ///< Their names and offsets in the frame.
    std::vector<Pending> m_pending;
    std::int64_t m_frameTop = 0;
    std::uint32_t m_registerTop = 1;
    std::int32_t m_line = 0;
};

} // namespace

Module parseModule(std::string text, SourceLines lines) {
    Module module{.text = std::move(text), .lines = std::move(lines)};
    for (const FileDirective& directive : fileDirectivesIn(module.text)) {
        if (const std::optional<std::size_t> file = module.lines.fileNamed(directive.path)) {
            module.files.emplace(directive.number, *file);
        }
    }
    Parser(module).parse();
    return module;
}

} // namespace warplens::ptx
