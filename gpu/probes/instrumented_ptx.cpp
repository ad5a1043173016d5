#include "gpu/probes/instrumented_ptx.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/ptx/opcode.hpp"

#include <fmt/ranges.h>

#include <atomic>
#include <map>

namespace warplens {
namespace {

using ptx::Space;
using ptx::Term;

constexpr int log2Offsets = 28;
constexpr std::string_view logHead = ".func warplens_log(.param .b64 warplens_address, .param .b32 warplens_op)";

/// What a kernel prints would come out amid the worker's answers.
constexpr std::string_view silentPrintf =
    ".func (.param .b32 warplens_count) warplens_printf(.param .b64 warplens_format, .param .b64 warplens_values) { "
    "st.param.b32 [warplens_count], 0; ret; }";

std::string_view suffixOf(Space space) {
    return std::array{"", ".global", ".const", ".shared", ".local", ".param"}[static_cast<std::size_t>(space)];
}

/// Replacements of pieces of a text, which do not overlap.
class Edits {
public:
    void replace(Span span, const std::string& text) {
        Edit& edit = m_edits[span.begin];
        edit = {std::max(edit.end, span.end), edit.text + text};
    }
    void insert(std::size_t at, const std::string& text) { replace({at, at}, text); }

    [[nodiscard]] std::string appliedTo(std::string_view source) const {
        std::string text;
        std::size_t done = 0;
        for (const auto& [begin, edit] : m_edits) {
            text.append(source.substr(done, begin - std::min(begin, done))).append(edit.text);
            done = std::max(done, edit.end);
        }
        return text.append(source.substr(done));
    }

private:
    struct Edit {
        std::size_t end = 0;
        std::string text;
    };
    std::map<std::size_t, Edit> m_edits;
};

/// The register or the variable in an argument such as `[%r4+8]`.
std::string_view baseOf(const ptx::Module& module, const ptx::Argument& argument) {
    const std::string_view text = module.textOf(argument.text);
    return trimmed(text.substr(0, text.find_first_of("+-")));
}

/// One access of an instruction.
struct Logged {
    std::size_t argument = 0;
    trace::Op op = trace::Op::Read;
    Space space = Space::Generic;
    std::string skipsIf; ///< Code that sets `warplens_skips`.
};

std::vector<Logged> accessesOfCopy(const ptx::Module& module, const ptx::Instruction& instruction,
                                   const ptx::Opcode& opcode) {
    Logged read{1, trace::Op::Read, Space::Global};
    if (instruction.arguments.size() > (opcode.has("L2::cache_hint") ? 4U : 3U)) {
        const ptx::Argument& size = instruction.arguments[3];
        const bool isPredicate = size.terms.front().kind == Term::Kind::Register && size.terms.front().bits == 8;
        read.skipsIf = fmt::format(
            fmt::runtime(isPredicate ? "mov.pred warplens_skips, {};"
                                     : "mov.b32 warplens_word, {}; setp.eq.u32 warplens_skips, warplens_word, 0;"),
            module.textOf(size.text));
    }
    return {read, {0, trace::Op::Write, Space::Shared}};
}

std::vector<Logged> accessesOf(const ptx::Module& module, const ptx::Instruction& instruction) {
    const ptx::Opcode opcode(instruction.opcode);
    const std::string_view name = opcode.name();
    if (name == "cp" && opcode.choice({"ca", "cg"})) {
        return accessesOfCopy(module, instruction, opcode);
    }
    if (!isAmong(name, "ld ldu st atom red ldmatrix stmatrix") || opcode.space() == Space::Local ||
        opcode.space() == Space::Parameter) {
        return {};
    }
    Logged access{isAmong(name, "st red stmatrix") ? 0U : 1U,
                  name.starts_with("st") ? trace::Op::Write : trace::Op::Read, opcode.space()};
    access.op = isAmong(name, "atom red") ? trace::Op::Atomic : access.op;
    if (name.ends_with("matrix")) {
        access.skipsIf = fmt::format("mov.u32 warplens_word, %laneid; setp.ge.u32 warplens_skips, warplens_word, {};",
                                     8 << opcode.choice({"x1", "x2", "x4"}).value_or(0));
    }
    return {access};
}

/// The call is made by every lane, so that they stay together. One that takes no part passes a null address.
std::string callFor(const ptx::Module& module, const ptx::Instruction& instruction, const Logged& access) {
    if (access.argument >= instruction.arguments.size() || instruction.arguments[access.argument].terms.empty()) {
        return {};
    }
    const ptx::Argument& argument = instruction.arguments[access.argument];
    const Term& term = argument.terms.front();
    if (term.kind != Term::Kind::Register && term.kind != Term::Kind::Variable) {
        return {};
    }
    const Space space = term.kind == Term::Kind::Variable ? module.variables[term.index].space : access.space;
    std::string code = fmt::format("{{ .reg .b64 warplens_at; .reg .b32 warplens_word; .reg .pred warplens_skips; {} "
                                   "warplens_at, {}; add.s64 warplens_at, warplens_at, {}; ",
                                   term.kind == Term::Kind::Register && term.bits == 32 ? "cvt.u64.u32" : "mov.u64",
                                   baseOf(module, argument), static_cast<std::int64_t>(term.value));
    code += space == Space::Shared ? "and.b64 warplens_at, warplens_at, 0xFFFFFFFF; " : "";
    code += space != Space::Generic ? fmt::format("cvta{}.u64 warplens_at, warplens_at; ", suffixOf(space)) : "";
    code += access.skipsIf.empty() ? "" : access.skipsIf + " @warplens_skips mov.u64 warplens_at, 0; ";
    if (instruction.guard) {
        const std::string_view guard = split(module.textOf(instruction.text), "@! \t\n").front();
        code += fmt::format("@{}{} mov.u64 warplens_at, 0; ", instruction.guard->isNegated ? "" : "!", guard);
    }
    return code +
           fmt::format(
               ".param .b64 warplens_first; .param .b32 warplens_second; st.param.b64 [warplens_first], warplens_at; "
               "st.param.b32 [warplens_second], {}; call warplens_log, (warplens_first, warplens_second); }}\n",
               static_cast<int>(access.op) << log2Offsets);
}

std::string_view nameOf(const ptx::Module& module, const ptx::Slot& parameter) {
    const std::string_view text = module.textOf(parameter.text);
    return split(text.substr(0, text.find('[')), " \t\n,").back();
}

/// The kernel's parameters have become local variables. Sums and products are kept from being fused, as in the trace.
std::string opcodeFor(const ptx::Module& module, const ptx::Function& function, const ptx::Instruction& instruction) {
    std::string opcode = instruction.opcode;
    const bool isFromParameter = function.isKernel && instruction.arguments.size() > 1 &&
                                 !instruction.arguments[1].terms.empty() &&
                                 (instruction.arguments[1].terms.front().kind == Term::Kind::Register ||
                                  std::ranges::any_of(function.parameters, [&](const ptx::Slot& slot) {
                                      return nameOf(module, slot) == baseOf(module, instruction.arguments[1]);
                                  }));
    if (const std::size_t at = opcode.find(".param");
        isFromParameter && at != std::string::npos && !opcode.starts_with("st.")) {
        return opcode.replace(at, opcode.find('.', at + 1) - at, ".local");
    }
    return isAmong(
               opcode,
               "mul.f32 add.f32 sub.f32 mul.f64 add.f64 sub.f64 mul.f16 add.f16 sub.f16 mul.f16x2 add.f16x2 sub.f16x2")
               ? opcode.insert(3, ".rn")
               : opcode;
}

void addLogging(Edits& edits, const ptx::Module& module, const ptx::Function& function) {
    for (const ptx::Instruction& instruction : function.instructions) {
        if (instruction.text.begin == instruction.text.end) {
            continue;
        }
        for (const Logged& access : accessesOf(module, instruction)) {
            edits.insert(instruction.text.begin, callFor(module, instruction, access));
        }
        const std::size_t at = module.text.find(instruction.opcode, instruction.text.begin);
        for (const ptx::Argument& argument : instruction.arguments) {
            if (module.textOf(argument.text) == "vprintf") {
                edits.replace(argument.text, "warplens_printf");
            }
        }
        if (const std::string opcode = opcodeFor(module, function, instruction); opcode != instruction.opcode) {
            edits.replace({at, at + instruction.opcode.size()}, opcode);
        }
    }
}

} // namespace

InstrumentedPtx::InstrumentedPtx(const ptx::Module& module, const trace::Setup& setup, std::vector<bool> isLogged)
    : m_module(module), m_setup(setup), m_isLogged(std::move(isLogged)), m_starts{0} {
    for (const trace::Array& array : setup.arrays) {
        m_starts.push_back(m_starts.back() + array.bytes);
        m_buffers += array.symbol.empty() ? 1 : 0;
    }
}

std::int32_t InstrumentedPtx::encoded(const Entry& entry) const {
    return static_cast<std::int32_t>(m_starts[entry.array] + entry.offset) | static_cast<int>(entry.op) << log2Offsets;
}

InstrumentedPtx::Entry InstrumentedPtx::decoded(std::int32_t word) const {
    const std::int64_t place = word & ((1 << log2Offsets) - 1);
    const auto start = std::upper_bound(m_starts.begin(), m_starts.end() - 1, place) - 1;
    return {static_cast<std::size_t>(start - m_starts.begin()),
            static_cast<trace::Op>(std::clamp(word >> log2Offsets, 0, 2)), place - *start};
}

/// The PTX of the function that logs one access. It has no branch, so that it makes no lanes diverge.
std::string InstrumentedPtx::logFunction() const {
    std::string code =
        fmt::format("{} {{\n.reg .b64 at, base, log; .reg .b32 word, op, id, part, side, count, first, end; .reg .pred "
                    "inside, found;\n"
                    "ld.param.b64 at, [warplens_address]; ld.param.b32 op, [warplens_op]; mov.b32 word, -1;\n",
                    logHead);
    for (std::size_t i = 0; i < m_setup.arrays.size(); ++i) {
        if (const trace::Array& array = m_setup.arrays[i]; m_isLogged[i]) {
            code += array.symbol.empty() ? fmt::format("ld.global.u64 base, [warplens_buffers+{}];", 8 * i)
                                         : fmt::format("cvta{}.u64 base, {};", suffixOf(array.space), array.symbol);
            code += fmt::format(" sub.u64 base, at, base; setp.lt.u64 inside, base, {}; cvt.u32.u64 part, base; "
                                "@inside add.u32 word, part, {};\n",
                                array.bytes, m_starts[i]);
        }
    }
    code += "setp.ne.s32 found, word, -1; or.b32 word, word, op; mov.u32 id, 0;\n";
    for (const std::string_view special : {"ctaid.z", "ctaid.y", "ctaid.x", "tid.z", "tid.y", "tid.x"}) {
        code += fmt::format("mov.u32 part, %{0}; mov.u32 side, %n{0}; mad.lo.u32 id, id, side, part;\n", special);
    }
    return code + fmt::format("ld.global.u64 base, [warplens_buffers+{}]; mad.wide.u32 base, id, 4, base;\n"
                              "ld.global.u32 first, [base]; ld.global.u32 end, [base+4];\n"
                              "ld.global.u64 base, [warplens_buffers+{}]; mad.wide.u32 base, id, 4, base;\n"
                              "ld.global.u32 count, [base]; add.u32 first, first, count;\n"
                              "ld.global.u64 log, [warplens_buffers+{}]; mad.wide.u32 log, first, 4, log;\n"
                              "setp.gt.and.u32 inside, count, 0, found; setp.le.and.u32 inside, first, end, inside;\n"
                              "mov.b32 part, -1; @inside ld.global.u32 part, [log+-4];\n"
                              "setp.ne.and.b32 found, word, part, found;\n"
                              "add.u32 count, count, 1; @found st.global.u32 [base], count;\n"
                              "setp.lt.and.u32 found, first, end, found; @found st.global.u32 [log], word;\nret;\n}}\n",
                              8 * m_buffers, 8 * m_buffers + 8, 8 * m_buffers + 16);
}

/// Every thread notes where the buffers are, and makes the kernel's parameters.
std::string InstrumentedPtx::kernelStart() const {
    const trace::Launch& launch = m_setup.launch;
    std::vector<std::string> parameters;
    std::string code = ".reg .b64 warplens_pointer;\n";
    for (std::size_t i = 0; i < m_buffers + 3; ++i) {
        parameters.push_back(fmt::format(".param .u64 warplens_buffer{}", i));
        code += fmt::format("ld.param.u64 warplens_pointer, [warplens_buffer{}]; st.global.u64 [warplens_buffers+{}], "
                            "warplens_pointer;\n",
                            i, 8 * i);
    }
    for (std::size_t i = 0; i < m_setup.parameters.size(); ++i) {
        const auto& [bytes, pointers] = m_setup.parameters[i];
        const std::string_view name = nameOf(m_module, m_module.functions[m_setup.kernel].parameters[i]);
        code += fmt::format(".local .align 16 .b8 {}[{}];\n", name, bytes.size());
        for (std::size_t at = 0; at < bytes.size(); ++at) {
            code += fmt::format("st.local.b8 [{}+{}], {};\n", name, at, bytes[at]);
        }
        for (const auto& [offset, array] : pointers) {
            code += fmt::format(
                "ld.param.u64 warplens_pointer, [warplens_buffer{}]; st.local.u64 [{}+{}], warplens_pointer;\n", array,
                name, offset);
        }
    }
    return fmt::format(".visible .entry probe({}) .maxntid {} {{\n{}", join(parameters, ", "),
                       fmt::join(launch.block.sides, ", "), code);
}

/// The PTX declaration of a variable, with the contents that the setup gives it.
std::string InstrumentedPtx::declarationOf(std::size_t variable) const {
    const ptx::Variable& declared = m_module.variables[variable];
    const auto array = std::ranges::find(m_setup.arrays, declared.name, &trace::Array::symbol);
    std::vector<std::uint8_t> own = declared.contents;
    own.resize(array != m_setup.arrays.end() ? array->contents.size() : 0);
    if (array == m_setup.arrays.end() || array->contents.bytes() == own || !declared.pointers.empty()) {
        return std::string(m_module.textOf(declared.text));
    }
    return fmt::format("{} .align {} .b8 {}[{}] = {{{}}};", suffixOf(declared.space), declared.alignment, declared.name,
                       declared.bytes, fmt::join(array->contents.bytes(), ","));
}

std::string withoutDebugData(std::string_view text) {
    std::string kept;
    for (const std::string_view line : ptx::linesOfCode(text)) {
        kept.append(trimmed(line).starts_with(".target") ? line.substr(0, line.find(',')) : line).push_back('\n');
    }
    return kept;
}

std::string InstrumentedPtx::ptx() const {
    // A worker keeps the modules that it has compiled, and with them what their variables were left holding.
    static std::atomic<std::int64_t> made = 0;
    Edits edits;
    edits.insert(m_module.headerEnd, fmt::format("\n// {}\n.global .align 8 .b64 warplens_buffers[{}];\n{};\n{}\n",
                                                 ++made, m_buffers + 3, logHead, silentPrintf));
    for (std::size_t i = 0; i < m_module.variables.size(); ++i) {
        // The log's function has to see the variables of the others.
        const ptx::Variable& variable = m_module.variables[i];
        edits.replace(variable.text, variable.isInFunction ? "" : declarationOf(i));
        edits.insert(m_module.headerEnd, variable.isInFunction ? declarationOf(i) + '\n' : "");
    }
    for (const ptx::Function& function : m_module.functions) {
        if (&function == &m_module.functions[m_setup.kernel]) {
            edits.replace({function.head.begin, function.head.end + 1}, kernelStart());
        }
        if (!function.isKernel || &function == &m_module.functions[m_setup.kernel]) {
            addLogging(edits, m_module, function);
        }
    }
    return withoutDebugData(edits.appliedTo(m_module.text)) + logFunction();
}

} // namespace warplens
