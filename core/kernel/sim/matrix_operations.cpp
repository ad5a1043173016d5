#include "core/atoms/catalogue.hpp"
#include "core/atoms/instantiate.hpp"
#include "core/base/text.hpp"
#include "core/layout/flat_layout.hpp"
#include "core/kernel/sim/operations.hpp"
#include "core/kernel/sim/tracker.hpp"
#include "core/kernel/sim/transfer.hpp"

#include <cstring>

namespace warplens::trace {
namespace {

using ptx::Type;

/// The values in the registers of one argument, packed from the low bits up.
class Fragment {
public:
    Fragment(const Execution& execution, std::size_t place, Type type)
        : m_execution(execution), m_tracker(execution.machine.tracker), m_terms(execution.argument(place).terms),
          m_type(type), m_perRegister(std::max(1, 32 / type.bits)) {
        m_registers.reserve(m_terms.size());
        for (const ptx::Term& term : m_terms) {
            m_registers.push_back(execution.read(term));
            if (m_tracker != nullptr) {
                m_origins.push_back(place > 0 ? m_tracker->originsOf(execution, term) : Lanes());
            }
        }
        if (m_terms.empty()) {
            throw ptx::Unsupported();
        }
    }

    [[nodiscard]] std::int64_t values() const { return std::ssize(m_registers) * m_perRegister; }
    [[nodiscard]] Bits get(std::int64_t lane, std::int64_t value) const {
        return unsignedType().extended(m_registers.at(value / m_perRegister)[lane] >>
                                       value % m_perRegister * m_type.bits);
    }
    void set(std::int64_t lane, std::int64_t value, Bits bits) {
        const std::int64_t shift = value % m_perRegister * m_type.bits;
        Bits& held = m_registers.at(value / m_perRegister)[lane];
        held ^= (get(lane, value) ^ unsignedType().extended(bits)) << shift;
    }
    [[nodiscard]] double number(std::int64_t lane, std::int64_t value) const {
        return m_type.toDouble(get(lane, value));
    }
    /// An integer wraps around unless it saturates.
    void setNumber(std::int64_t lane, std::int64_t value, double number, bool saturates) {
        set(lane, value,
            m_type.isFloat() || saturates ? m_type.fromDouble(number)
                                          : static_cast<Bits>(static_cast<std::int64_t>(number)));
    }

    // These two need a tracker.
    [[nodiscard]] Origin originOf(std::int64_t lane, std::int64_t value) const {
        return m_origins.at(value / m_perRegister)[lane];
    }
    void addOrigin(std::int64_t lane, std::int64_t value, Origin origin) {
        m_origins.at(value / m_perRegister)[lane] = m_tracker->joined(originOf(lane, value), origin);
    }

    void store() const {
        for (std::size_t i = 0; i < m_terms.size(); ++i) {
            m_execution.write(m_terms[i], m_registers[i]);
            if (m_tracker != nullptr) {
                m_tracker->assign(m_execution, m_terms[i], m_origins[i]);
            }
        }
    }

private:
    [[nodiscard]] Type unsignedType() const { return {Type::Kind::Unsigned, m_type.bits}; }

    const Execution& m_execution;
    Tracker* m_tracker;
    const std::vector<ptx::Term>& m_terms;
    Type m_type;
    int m_perRegister;
    std::vector<Lanes> m_registers;
    std::vector<Lanes> m_origins; ///< Only with a tracker.
};

constexpr Type b16{Type::Kind::Unsigned, 16};

/// Row and column of a lane's half of an 8×8 matrix.
std::pair<int, int> placeIn8x8(int lane, int half, bool isTransposed) {
    const int across = lane % 4 * 2 + half;
    return isTransposed ? std::pair(across, lane / 4) : std::pair(lane / 4, across);
}

/// `ldmatrix` and `stmatrix`.
Handler matrixCopy(const ptx::Opcode& opcode) {
    if (!opcode.has("m8n8") || opcode.type() != b16) {
        throw ptx::Unsupported();
    }
    const bool isStore = opcode.name() == "stmatrix";
    const int matrices = 1 << opcode.choice({"x1", "x2", "x4"}).value_or(0);
    return [=, request = Request{isStore ? Op::Write : Op::Read, opcode.space(), 16, matrices},
            isTransposed = opcode.has("trans")](const Execution& execution) {
        Fragment fragment(execution, isStore ? 1 : 0, b16);
        const Lanes addresses = execution.addressesOf(isStore ? 0 : 1, request.space);
        const Mask rows = execution.lanes & ~Mask{0} >> (warpSize - 8 * matrices);
        Payload payload{};
        if (!isStore) {
            transfer(execution, request, addresses, rows, payload);
        }
        for (int slot = 0; slot < 2 * matrices * warpSize; ++slot) {
            const auto [value, lane] = std::div(slot, warpSize);
            const auto [row, col] = placeIn8x8(lane, value % 2, isTransposed);
            std::uint8_t* const bytes = &payload[value / 2 * 8 + row][std::size_t{2} * col];
            Bits bits = fragment.get(lane, value);
            isStore ? std::memcpy(bytes, &bits, 2) : std::memcpy(&bits, bytes, 2);
            fragment.set(lane, value, bits);
            if (Tracker* const tracker = execution.machine.tracker) {
                Origin* const carried = &tracker->carried[value / 2 * 8 + row][std::size_t{2} * col];
                if (isStore) {
                    std::fill_n(carried, 2, fragment.originOf(lane, value));
                } else {
                    fragment.addOrigin(lane, value, *carried);
                }
            }
        }
        isStore ? transfer(execution, request, addresses, rows, payload) : fragment.store();
    };
}

void transposeMatrix(const Execution& execution) {
    const Fragment from(execution, 1, b16);
    Fragment to(execution, 0, b16);
    for (int slot = 0; slot < 2 * warpSize; ++slot) {
        const auto [row, col] = placeIn8x8(slot / 2, slot % 2, true);
        to.set(slot / 2, slot % 2, from.get(4 * row + col / 2, col % 2));
    }
    to.store();
}

struct Place {
    std::int64_t lane;
    std::int64_t value;
};

/// D = A·B + C. Each operand has a holder for every element, by its column-major index in CuTe's coordinates.
struct Product {
    PerAxis<std::int64_t> shape{};
    PerOperand<std::vector<Place>> holders;
    std::array<Type, 4> types;                ///< Of D, A, B and C.
    std::vector<std::int64_t> laneOffsets{0}; ///< An SM70 instruction does four products.
    bool saturates = false;
    bool isXor = false;

    void operator()(const Execution& execution) const {
        Fragment d(execution, 0, types[0]);
        for (const std::int64_t offset : laneOffsets) {
            const auto numbersOf = [&](Operand operand) {
                const std::size_t place = static_cast<std::size_t>(operand) + 1;
                const Fragment fragment(execution, place, types[place]);
                std::vector<double> numbers(holders[operand].size());
                std::ranges::transform(holders[operand], numbers.begin(),
                                       [&](Place at) { return fragment.number(at.lane + offset, at.value); });
                return numbers;
            };
            const std::vector<double> sums =
                multiply(numbersOf(Operand::A), numbersOf(Operand::B), numbersOf(Operand::C));
            for (std::size_t index = 0; index < sums.size(); ++index) {
                d.setNumber(holders[Operand::C][index].lane + offset, holders[Operand::C][index].value, sums[index],
                            saturates);
            }
            if (execution.machine.tracker != nullptr) {
                track(execution, d, offset);
            }
        }
        d.store();
    }

    /// An element of D comes from a row of A, a row of B as CuTe has it, and an element of C.
    void track(const Execution& execution, Fragment& d, std::int64_t offset) const {
        const auto joinedRows = [&](Operand operand, std::int64_t rows) {
            const std::size_t place = static_cast<std::size_t>(operand) + 1;
            const Fragment fragment(execution, place, types[place]);
            std::vector<Origin> origins(rows);
            for (std::int64_t index = 0; const Place at : holders[operand]) {
                Origin& ofRow = origins[index++ % rows];
                ofRow = execution.machine.tracker->joined(ofRow, fragment.originOf(at.lane + offset, at.value));
            }
            return origins;
        };
        const std::vector<Origin> a = joinedRows(Operand::A, shape[Axis::M]);
        const std::vector<Origin> b = joinedRows(Operand::B, shape[Axis::N]);
        const std::vector<Origin> c = joinedRows(Operand::C, std::ssize(holders[Operand::C]));
        for (std::size_t index = 0; index < c.size(); ++index) {
            for (const Origin origin : {c[index], a[index % a.size()], b[index / a.size()]}) {
                d.addOrigin(holders[Operand::C][index].lane + offset, holders[Operand::C][index].value, origin);
            }
        }
    }

    [[nodiscard]] std::vector<double> multiply(const std::vector<double>& a, const std::vector<double>& b,
                                               std::vector<double> c) const {
        const auto [rows, cols, depth] = shape.items;
        for (std::int64_t index = 0; index < rows * cols; ++index) {
            for (std::int64_t k = 0; k < depth; ++k) {
                const double left = a[index % rows + k * rows];
                const double right = b[index / rows + k * cols];
                c[index] += isXor ? std::abs(left - right) : left * right;
            }
        }
        return c;
    }
};

Handler mma(const ptx::Opcode& opcode, const Catalogue& catalogue) {
    std::string mnemonic(opcode.text());
    if (const std::size_t at = mnemonic.find(".rn"); at != std::string::npos) {
        mnemonic.erase(at, 3);
    }
    const CatalogueEntry* const entry = catalogue.findInstruction(mnemonic);
    if (entry == nullptr || entry->kind != AtomKind::Mma ||
        opcode.choice({"sp", "sp::ordered_metadata", "block_scale", "kind::f8f6f4"})) {
        throw ptx::Unsupported();
    }
    const MmaLayouts layouts = mmaAtomOf(*entry).layouts;
    const FlatLayout laneOf(layouts.threadIds);
    Product product{.shape = layouts.shape,
                    .types = {opcode.type(0), opcode.type(1), opcode.type(2), opcode.type(3)},
                    .saturates = opcode.has("satfinite"),
                    .isXor = opcode.has("xor")};
    for (const Operand operand : mmaOperands) {
        const FlatLayout indexOf(layouts.tv[operand]);
        product.holders[operand].resize(indexOf.size());
        for (std::int64_t slot = 0; slot < indexOf.size(); ++slot) {
            product.holders[operand].at(indexOf(slot)) = {laneOf(slot % laneOf.size()), slot / laneOf.size()};
        }
    }
    if (laneOf.size() < warpSize) {
        product.laneOffsets = {0, 4, 8, 12};
    }
    return product;
}

// PTX does not say which lane holds which element of a wmma fragment. Here element i is value i / 32 of lane i % 32.

PerAxis<std::int64_t> wmmaShapeOf(const ptx::Opcode& opcode) {
    constexpr auto shapes = std::to_array<PerAxis<std::int64_t>>(
        {{{16, 16, 16}}, {{32, 8, 16}}, {{8, 32, 16}}, {{16, 16, 8}}, {{8, 8, 4}}});
    const std::optional<std::size_t> place = opcode.choice({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4"});
    if (!place) {
        throw ptx::Unsupported();
    }
    return shapes[*place];
}

Handler wmmaProduct(const ptx::Opcode& opcode) {
    const Type half = ptx::typeNamed("f16").value_or(Type());
    Product product{.shape = wmmaShapeOf(opcode), .saturates = opcode.has("satfinite")};
    product.types = opcode.typeCount() == 2
                        ? std::array{opcode.type(0), half, half, opcode.type(1)}
                        : std::array{opcode.type(0), opcode.type(1), opcode.type(2), opcode.type(3)};
    for (const Operand operand : mmaOperands) {
        for (std::int64_t index = 0; index < product.shape[rowAxis(operand)] * product.shape[columnAxis(operand)];
             ++index) {
            product.holders[operand].push_back({index % warpSize, index / warpSize});
        }
    }
    return product;
}

struct WmmaCopy {
    Extent extent;          ///< In CuTe's coordinates.
    bool runsAcross = true; ///< The elements of a row are neighbours in memory.
    Type type;
    Request request;

    static void take(const Execution& execution, Fragment& fragment, std::int64_t value, const Payload& payload) {
        forEachLane(execution.lanes, [&](int lane) {
            Bits bits = 0;
            std::memcpy(&bits, payload[lane].data(), sizeof bits);
            fragment.set(lane, value, bits);
            if (const Tracker* const tracker = execution.machine.tracker) {
                fragment.addOrigin(lane, value, tracker->carried[lane].front());
            }
        });
    }

    void operator()(const Execution& execution) const {
        const bool isStore = request.op == Op::Write;
        Machine& machine = execution.machine;
        Fragment fragment(execution, isStore ? 1 : 0, type);
        const Lanes starts = execution.addressesOf(isStore ? 0 : 1, request.space);
        const std::int64_t tight = runsAcross ? extent.cols : extent.rows;
        const std::int64_t pitch = execution.instruction.arguments.size() > 2
                                       ? static_cast<std::int32_t>(execution.read(execution.term(2))[0])
                                       : tight;
        const std::int64_t distinct = extent.rows * extent.cols / warpSize;
        machine.ordering.syncLanes(execution.warp.number, execution.lanes, machine.now());
        for (std::int64_t value = 0; value < distinct; ++value) {
            Lanes addresses;
            Payload payload{};
            for (int lane = 0; lane < warpSize; ++lane) {
                const auto [row, col] = extent.cellAt(value * warpSize + lane);
                addresses[lane] = starts[lane] + (runsAcross ? row * pitch + col : row + col * pitch) * request.bytes;
                const Bits bits = fragment.get(lane, value);
                std::memcpy(payload[lane].data(), &bits, sizeof bits);
                if (machine.tracker != nullptr) {
                    machine.tracker->carried[lane].fill(fragment.originOf(lane, value));
                }
            }
            Request part = request;
            part.continues = value > 0;
            transfer(execution, part, addresses, execution.lanes, payload);
            // A fragment of halves has room for each element more than once.
            for (std::int64_t again = value; !isStore && again < fragment.values(); again += distinct) {
                take(execution, fragment, again, payload);
            }
        }
        machine.ordering.syncLanes(execution.warp.number, execution.lanes, machine.now());
        if (!isStore) {
            fragment.store();
        }
    }
};

Handler wmmaCopy(const ptx::Opcode& opcode) {
    const PerAxis<std::int64_t> shape = wmmaShapeOf(opcode);
    const auto operand = static_cast<Operand>(opcode.choice({"a", "b"}).value_or(2));
    const Type type = opcode.type();
    // PTX takes B as K×N.
    return WmmaCopy{{shape[rowAxis(operand)], shape[columnAxis(operand)]},
                    opcode.has("row") != (operand == Operand::B),
                    type,
                    Request{.op = opcode.has("store") ? Op::Write : Op::Read,
                            .space = opcode.space(),
                            .bytes = type.bits / 8,
                            .isWarpWide = true}};
}

} // namespace

Handler matrixOperation(const ptx::Opcode& opcode, const Catalogue& catalogue) {
    const std::string_view name = opcode.name();
    if (name == "ldmatrix" || name == "stmatrix") {
        return matrixCopy(opcode);
    }
    if (name == "wmma") {
        return opcode.has("mma") ? wmmaProduct(opcode) : wmmaCopy(opcode);
    }
    if (name == "movmatrix") {
        return transposeMatrix;
    }
    return name == "mma" ? mma(opcode, catalogue) : Handler();
}

} // namespace warplens::trace
