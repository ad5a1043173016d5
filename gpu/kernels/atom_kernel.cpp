#include "gpu/kernels/atom_kernel.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"
#include "core/cute/atoms/copy_recognition.hpp"
#include "core/cute/atoms/recognition.hpp"
#include "gpu/kernels/copy_operation.hpp"
#include "gpu/kernels/mma_operation.hpp"
#include "gpu/kernels/no_probe.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// How C++ holds one register, and its letter in a constraint.
struct RegisterType {
    std::string_view type = "unsigned";
    char letter = 'r';
    std::int64_t bytes = 4;
};

RegisterType registerTypeOf(const ElementType& type, bool isScalar) {
    if (type.registerBits == 64) {
        return {"double", 'd', 8};
    }
    if (isScalar && type.name == "f16") {
        return {"unsigned short", 'h', 2};
    }
    return type.name == "f32" ? RegisterType{"float", 'f'} : RegisterType();
}

/// One `asm` statement. Its outputs must be added first.
class Statement {
public:
    /// Adds an operand, and returns its placeholder, such as "%4".
    std::string add(const std::string& constraint, const std::string& expression) {
        (constraint.size() > 1 ? m_outputs : m_inputs).push_back(fmt::format(R"("{}"({}))", constraint, expression));
        return fmt::format("%{}", m_outputs.size() + m_inputs.size() - 1);
    }

    /// Adds an array's elements as operands, and returns their placeholders, such as "{%0, %1}".
    std::string addAll(const std::string& constraint, std::string_view array, std::int64_t count) {
        std::vector<std::string> places(count);
        for (std::int64_t i = 0; i < count; ++i) {
            places[i] = add(constraint, fmt::format("{}[{}]", array, i));
        }
        return '{' + wrapped(places, 12, " \"\n               \"") + '}';
    }

    [[nodiscard]] std::string text(std::string_view instruction, const std::string& operands) const {
        constexpr std::string_view indent = "\n                 ";
        return fmt::format(
            "  asm volatile(\"{} \"\n               \"{};\"\n               : {}\n               : {}{});\n",
            instruction, operands, wrapped(m_outputs, 4, indent), wrapped(m_inputs, 4, indent),
            instruction.starts_with("mma") ? "" : " : \"memory\"");
    }

private:
    static std::string wrapped(std::span<const std::string> items, std::size_t perLine, std::string_view lineBreak) {
        std::string text;
        for (std::size_t i = 0; i < items.size(); ++i) {
            text += i == 0 ? "" : ',' + std::string(i % perLine == 0 ? lineBreak : " ");
            text += items[i];
        }
        return text;
    }

    std::vector<std::string> m_outputs;
    std::vector<std::string> m_inputs;
};

std::string plain(std::string_view instruction) {
    return fmt::format("  asm volatile(\"{};\" ::: \"memory\");\n", instruction);
}

/// The operands of wgmma that follow the accumulator, A and B.
std::string tailOfWgmma(const MmaOperation& operation, Statement& statement) {
    const MmaInstruction& instruction = operation.instruction();
    std::string tail = instruction.isSparse ? ", " + statement.add("r", "metadata") + ", 0" : "";
    tail += operation.type(Operand::C).name == "s32" ? ", 1" : ", 1, 1, 1";
    for (const Operand operand : {Operand::A, Operand::B}) {
        if (operation.isShared(operand) && operation.type(Operand::A).bits == 16) {
            tail += instruction.isMnMajor[operand] ? ", 1" : ", 0";
        }
    }
    return tail;
}

AtomKernel kernelOf(const MmaAtom& atom, const MmaInstruction& instruction) {
    const std::int64_t threads = size(atom.layouts.threadIds.shape()).value();
    const MmaOperation operation(instruction,
                                 {{valuesPerThread(atom.layouts, Operand::A), valuesPerThread(atom.layouts, Operand::B),
                                   valuesPerThread(atom.layouts, Operand::C)}},
                                 threads);
    Statement statement;
    PerOperand<std::string> parameters;
    PerOperand<std::string> places;
    std::string body;
    for (const Operand operand : {Operand::C, Operand::A, Operand::B}) {
        const std::string name = lowercase(toString(operand));
        const RegisterType holder = registerTypeOf(operation.type(operand), threads == 1);
        const std::string constraint = (operand == Operand::C ? "+" : "") + std::string(1, holder.letter);
        const std::int64_t count = std::max<std::int64_t>(1, operation.storedBytes(operand) / holder.bytes);
        if (operation.isShared(operand)) {
            parameters[operand] = "unsigned long long descriptor_" + name;
            places[operand] = statement.add("l", "descriptor_" + name);
            continue;
        }
        parameters[operand] = fmt::format("{}{}* {}", operand == Operand::C ? "" : "const ", holder.type, name);
        places[operand] =
            threads == 1 ? statement.add(constraint, name + "[0]") : statement.addAll(constraint, name, count);
        body += fmt::format("  {} += {} * threadIdx.x;  // {} of {}\n", name, count,
                            counted(operation.values(operand) / operation.halves(operand), "value"),
                            operation.type(operand).name);
    }
    const std::string operands = fmt::format("{}, {}, {}", places[Operand::C], places[Operand::A], places[Operand::B]);
    if (operation.isWgmma()) {
        const std::string tail = tailOfWgmma(operation, statement);
        body += plain("wgmma.fence.sync.aligned") + statement.text(instruction.ptx, operands + tail) +
                plain("wgmma.commit_group.sync.aligned") + plain("wgmma.wait_group.sync.aligned 0");
    } else {
        const std::string sum(operation.type(Operand::C).name);
        const std::string fma = sum == "s32" ? "mad.lo.s32" : "fma.rn." + sum;
        body += statement.text(instruction.ptx == "fma" ? fma : instruction.ptx, operands + ", " + places[Operand::C]);
    }
    return {instruction.name,
            fmt::format("// {}: C += A * B, by {}.\n// Each thread's registers lie side by side, in the order of its "
                        "values.\n__global__ void atom({}{}) {{\n{}}}\n",
                        instruction.name,
                        counted(threads > 1 ? std::max<std::int64_t>(threads, warpSize) : 1, "thread"),
                        join(parameters.items, ", "), instruction.isSparse ? ", unsigned metadata" : "", body),
            operation.target()};
}

std::string bodyOf(const CopyOperation& operation, const CopyInstruction& instruction) {
    using Kind = CopyOperation::Kind;
    const std::int64_t bytes = operation.bytes(operation.kind() == Kind::MatrixLoad ? Side::Destination : Side::Source);
    const std::string tile =
        fmt::format("  __shared__ uint4 rows[32];\n  unsigned row = __cvta_generic_to_shared(rows + threadIdx.x);\n");
    const auto own = [&](std::string_view name) { return fmt::format("  {} += {} * threadIdx.x;\n", name, bytes / 4); };
    Statement statement;
    switch (operation.kind()) {
    case Kind::MatrixLoad: {
        const std::string registers = statement.addAll("=r", "to", bytes / 4);
        const std::string operands = fmt::format("{}, [{}]", registers, statement.add("r", "row"));
        return tile + "  rows[threadIdx.x] = ((const uint4*)from)[threadIdx.x];\n  __syncwarp();\n" + own("to") +
               statement.text(instruction.ptx, operands);
    }
    case Kind::MatrixStore: {
        const std::string row = statement.add("r", "row");
        const std::string operands = fmt::format("[{}], {}", row, statement.addAll("r", "from", bytes / 4));
        return tile + own("from") + statement.text(instruction.ptx, operands) +
               fmt::format("  __syncwarp();\n  if (threadIdx.x < {}) ((uint4*)to)[threadIdx.x] = rows[threadIdx.x];\n",
                           2 * bytes);
    }
    case Kind::Transpose:
        statement.add("=r", "to[threadIdx.x]");
        statement.add("r", "from[threadIdx.x]");
        return statement.text(instruction.ptx, "%0, %1");
    case Kind::Async:
        statement.add("r", "row");
        statement.add("l", "from");
        return tile + own("from") + own("to") + statement.text(instruction.ptx, fmt::format("[%0], [%1], {}", bytes)) +
               plain("cp.async.wait_all") + fmt::format("  memcpy(to, rows + threadIdx.x, {});\n", bytes);
    default:
        return fmt::format("  struct alignas({0}) Vector {{ char bytes[{0}]; }};\n  ((Vector*)to)[threadIdx.x] = "
                           "((const Vector*)from)[threadIdx.x];\n",
                           bytes);
    }
}

AtomKernel kernelOf(const CopyAtom& atom, const CopyInstruction& instruction) {
    const CopyOperation operation(instruction, atom);
    return {instruction.name,
            fmt::format("// {}, by one warp.\n__global__ void atom(const unsigned* from, unsigned* to) {{\n{}}}\n",
                        instruction.name, bodyOf(operation, instruction)),
            operation.target()};
}

} // namespace

AtomKernel atomKernelOf(const Value& value, std::string_view chosen, const Catalogue& catalogue) {
    const bool isTiledMma = value.get<TiledMma>() != nullptr || value.get<ThreadMma>() != nullptr;
    const bool isTiledCopy = value.get<TiledCopy>() != nullptr || value.get<ThreadCopy>() != nullptr;
    try {
        if (const auto* const copy = isTiledCopy ? &asTiledCopy(value).atom : value.get<CopyAtom>()) {
            return kernelOf(*copy, instructionOf(*copy, chosen, catalogue));
        }
        const auto* const mma = isTiledMma ? &asTiledMma(value).atom : value.get<MmaAtom>();
        if (const std::optional<MmaAtom> behind =
                mma != nullptr ? instructionBehind(*mma, chosen, catalogue) : std::nullopt;
            behind && behind->instruction) {
            return kernelOf(*behind, *behind->instruction);
        }
        throw InputError(mma != nullptr
                             ? "no atom has these layouts, so the instruction must be named"
                             : "code can be shown only for an MMA, a copy or a kernel, and this is " + kindOf(value));
    } catch (const NoProbe& error) {
        throw InputError(std::string("no kernel is generated for this atom: ") + error.what());
    }
}

} // namespace warplens
