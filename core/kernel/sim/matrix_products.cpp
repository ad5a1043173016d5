#include "core/kernel/sim/matrix_products.hpp"

#include "core/cute/atoms/catalogue.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/layout/flat_layout.hpp"
#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {
namespace {

using ptx::Type;
using Registers = std::vector<Lanes>;

/// For each argument, the operand that has its shape.
constexpr std::array operandOf{Operand::C, Operand::A, Operand::B, Operand::C};

/// The value of each half-precision number, since converting one takes as long as dozens of products.
const std::vector<double>& valuesOfHalves() {
    static const std::vector<double> values = [] {
        const Type half = ptx::typeNamed("f16").value_or(Type());
        std::vector<double> all(std::size_t{1} << 16U);
        for (std::size_t bits = 0; bits < all.size(); ++bits) {
            all[bits] = half.toDouble(bits);
        }
        return all;
    }();
    return values;
}

void runProduct(const Execution& execution, const MatrixProduct& product) {
    std::vector<std::vector<double>> sums;
    sums.reserve(product.laneOffsets.size());
    for (const int offset : product.laneOffsets) {
        sums.push_back(multiply(product, numbersOf(execution, product, MatrixProduct::a, offset),
                                numbersOf(execution, product, MatrixProduct::b, offset),
                                numbersOf(execution, product, MatrixProduct::c, offset)));
    }
    writeSums(execution, product, sums);
}

Operation operationOf(const Decoding& decoding, MatrixProduct given) {
    const auto product = std::make_shared<const MatrixProduct>(std::move(given));
    DataFlow flow{.targets = decoding.terms(MatrixProduct::d), .product = product};
    for (std::size_t argument = 0; argument < product->registerSlots.size(); ++argument) {
        const std::vector<ptx::Term>& terms = decoding.terms(argument);
        if (std::ranges::max(product->registerSlots[argument], {}, &RegisterSlot::part).part >= terms.size()) {
            throw ptx::Unsupported("an operand has too few registers");
        }
        flow.sources.insert(flow.sources.end(), terms.begin(), argument > 0 ? terms.end() : terms.begin());
    }
    return {Operation::Kind::WholeWarp, [product](const Execution& execution) { runProduct(execution, *product); },
            flow};
}

} // namespace

std::vector<double> numbersOf(std::span<const Bits> bits, Type type) {
    std::vector<double> numbers(bits.size());
    if (type.isFloat() && type.exponentBits == 8) {
        // These are all the upper bits of a float.
        const Bits kept = ~Bits{0} << (ptx::f32.fractionBits - type.fractionBits);
        std::ranges::transform(bits, numbers.begin(), [&](Bits one) {
            return std::bit_cast<float>(static_cast<std::uint32_t>(one << (32 - type.bits) & kept));
        });
    } else if (type.isFloat() && type.bits == 16) {
        std::ranges::transform(bits, numbers.begin(),
                               [&halves = valuesOfHalves()](Bits one) { return halves[one & 0xFFFFU]; });
    } else {
        std::ranges::transform(bits, numbers.begin(), [&](Bits one) {
            return type.toDouble(Type{Type::Kind::Unsigned, type.bits}.extended(one));
        });
    }
    return numbers;
}

std::vector<double> numbersOf(const Execution& execution, const MatrixProduct& product, std::size_t argument,
                              int laneOffset) {
    const std::vector<ptx::Term>& terms = execution.argument(product.places[argument]).terms;
    Registers registers(terms.size());
    std::ranges::transform(terms, registers.begin(), [&](const ptx::Term& term) { return execution.read(term); });
    std::vector<Bits> bits(product.registerSlots[argument].size());
    std::ranges::transform(product.registerSlots[argument], bits.begin(), [&](const RegisterSlot& at) {
        return registers[at.part][at.lane + laneOffset] >> at.shift;
    });
    return numbersOf(bits, product.types[argument]);
}

std::vector<double> multiply(const MatrixProduct& product, const std::vector<double>& a, const std::vector<double>& b,
                             std::vector<double> c) {
    const auto [rows, cols, depth] = product.shape.items;
    for (std::int64_t col = 0; col < cols; ++col) {
        double* const sums = &c[col * rows];
        for (std::int64_t k = 0; k < depth; ++k) {
            const double* const left = &a[k * rows];
            const double right = b[col + k * cols];
            for (std::int64_t row = 0; row < rows; ++row) {
                sums[row] += product.isXor ? std::abs(left[row] - right) : left[row] * right;
            }
        }
    }
    return c;
}

void writeSums(const Execution& execution, const MatrixProduct& product, std::span<const std::vector<double>> sums) {
    const Type type = product.types[MatrixProduct::d];
    const Type raw{Type::Kind::Unsigned, type.bits};
    execution.launch.trace.work.products += product.shape[Axis::M] * product.shape[Axis::N] * product.shape[Axis::K];
    Registers results(execution.argument(MatrixProduct::d).terms.size());
    for (std::size_t which = 0; which < sums.size(); ++which) {
        for (std::size_t index = 0; const RegisterSlot& at : product.registerSlots[MatrixProduct::d]) {
            // An integer wraps around unless it saturates.
            const double sum = sums[which][index++];
            const Bits bits = type.isFloat() || product.saturates ? type.fromDouble(sum)
                                                                  : static_cast<Bits>(static_cast<std::int64_t>(sum));
            results[at.part][at.lane + product.laneOffsets[which]] |= raw.extended(bits) << at.shift;
        }
    }
    for (std::size_t part = 0; part < results.size(); ++part) {
        execution.write(execution.term(MatrixProduct::d, part), results[part]);
    }
}

PerAxis<std::int64_t> wmmaShapeOf(const ptx::Opcode& opcode) {
    constexpr auto shapes = std::to_array<PerAxis<std::int64_t>>(
        {{{16, 16, 16}}, {{32, 8, 16}}, {{8, 32, 16}}, {{16, 16, 8}}, {{8, 8, 4}}});
    return shapes[opcode.choice({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4"}).value_or(0)];
}

RegisterSlot registerSlotOf(std::int64_t lane, std::int64_t value, Type type) {
    const int perRegister = std::max(1, 32 / type.bits);
    return {static_cast<int>(lane), static_cast<std::size_t>(value / perRegister),
            static_cast<int>(value % perRegister) * type.bits};
}

Operation decoders::mma(const Decoding& decoding) {
    const ptx::Opcode& opcode = decoding.opcode;
    std::string mnemonic(opcode.text());
    if (const std::size_t at = mnemonic.find(".rn"); at != std::string::npos) {
        mnemonic.erase(at, 3);
    }
    const CatalogueEntry* const entry = decoding.catalogue.findInstruction(mnemonic);
    if (entry == nullptr || entry->kind != AtomKind::Mma) {
        throw ptx::Unsupported("no atom in the catalogue has this instruction");
    }
    const MmaLayouts layouts = mmaAtomOf(*entry).layouts;
    const FlatLayout laneOf(layouts.threadIds);
    MatrixProduct product{.shape = layouts.shape,
                          .types = {opcode.type(0), opcode.type(1), opcode.type(2), opcode.type(3)},
                          .saturates = opcode.has("satfinite"),
                          .isXor = opcode.has("xor")};
    for (std::size_t argument = 0; argument < operandOf.size(); ++argument) {
        const FlatLayout indexOf(layouts.tv[operandOf[argument]]);
        product.registerSlots[argument].resize(indexOf.size());
        for (std::int64_t slot = 0; slot < indexOf.size(); ++slot) {
            product.registerSlots[argument].at(indexOf(slot)) =
                registerSlotOf(laneOf(slot % laneOf.size()), slot / laneOf.size(), product.types[argument]);
        }
    }
    if (laneOf.size() < warpSize) {
        product.laneOffsets = {0, 4, 8, 12};
    }
    return operationOf(decoding, std::move(product));
}

/// PTX does not say which lane holds which element of a wmma fragment. Here element i is value i / 32 of lane i % 32.
Operation decoders::wmmaProduct(const Decoding& decoding) {
    const ptx::Opcode& opcode = decoding.opcode;
    const Type half = ptx::typeNamed("f16").value_or(Type());
    MatrixProduct product{.shape = wmmaShapeOf(opcode), .saturates = opcode.has("satfinite")};
    product.types = opcode.typeCount() == 2
                        ? std::array{opcode.type(0), half, half, opcode.type(1)}
                        : std::array{opcode.type(0), opcode.type(1), opcode.type(2), opcode.type(3)};
    for (std::size_t argument = 0; argument < operandOf.size(); ++argument) {
        const Operand operand = operandOf[argument];
        const std::int64_t elements = product.shape[rowAxis(operand)] * product.shape[columnAxis(operand)];
        for (std::int64_t index = 0; index < elements; ++index) {
            product.registerSlots[argument].push_back(
                registerSlotOf(index % warpSize, index / warpSize, product.types[argument]));
        }
    }
    return operationOf(decoding, std::move(product));
}

} // namespace warplens::trace
