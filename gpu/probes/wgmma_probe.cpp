#include "gpu/probes/wgmma_probe.hpp"

#include "gpu/probes/elements.hpp"

#include <fmt/core.h>

#include <bit>

namespace warplens {
namespace {

constexpr std::int64_t warpgroup = 128;

/// The kernel's inputs. They are no part of its text, so that one compilation serves every layout of the operands.
enum DescriptorWord : std::uint8_t { LowA, HighA, BytesA, LowB, HighB, BytesB, Patterns };
enum Total : std::uint8_t { Terms, Checksum, Oddities, TotalCount };

/// A slot's weight in the checksum, as a Word or as a std::uint32_t. It is odd, so that a product of three loses no
/// bits.
template <class Number>
Number hashOf(const Number& slot) {
    const Number mixed = (slot + 1U) * 0x9E37'79B1U;
    return (mixed ^ (mixed >> 15U)) | 1U;
}

/// The other two operands, whose slots share terms with a slot of `operand`.
std::array<Operand, 2> othersOf(Operand operand) {
    return {operand == Operand::A ? Operand::B : Operand::A, operand == Operand::C ? Operand::B : Operand::C};
}

[[noreturn]] void throwNoProduct() {
    throw GpuError("what the GPU computed is not a matrix product");
}

/// Zeroes A, and sets the slot that is this block's to 1.
void writeOneHot(const MmaOperation& operation, const Pointer& a, const Word& bytes, const Word& thread,
                 const Word& slot) {
    Kernel& kernel = *a.kernel;
    const ElementType& type = operation.type(Operand::A);
    const auto one = static_cast<std::int64_t>(type.one);
    if (operation.isShared(Operand::A)) {
        kernel.repeat(thread, bytes / 4, warpgroup, [&](const Word& word) { a.store(word, 0); });
        kernel.barrier();
        kernel.when(isSame(thread, 0), [&] { a.store(operation.storedPartOf(Operand::A, slot), one, type.bits); });
        return;
    }
    const std::int64_t values = operation.values(Operand::A);
    kernel.repeat(operation.storedBytes(Operand::A) / 4, [&](const Word& word) { a.store(word, 0); });
    kernel.when(isSame(thread, slot / values),
                [&] { a.store(operation.storedPartOf(Operand::A, slot % values), one, type.bits); });
}

/// Pattern 0 is all ones, and pattern p bit p - 1 of the slot numbers.
void writePattern(const ElementType& type, const Pointer& b, const Word& bytes, const Word& thread,
                  const Word& pattern) {
    const std::int64_t perWord = 32 / type.bits;
    b.kernel->repeat(thread, bytes / 4, warpgroup, [&](const Word& word) {
        Word packed = 0;
        for (std::int64_t part = 0; part < perWord; ++part) {
            const Word isSet = ((word * (2 * perWord) + (2 * part + 1)) >> pattern) & 1;
            packed = packed | isSet * static_cast<std::int64_t>(type.one << (part * type.bits));
        }
        b.store(word, packed);
    });
}

/// For each slot, the highest slots that shared a term with it, as the kernel leaves them.
class Partners {
public:
    explicit Partners(const std::vector<Bytes>& buffers)
        : m_tables{{wordsIn(buffers[0]), wordsIn(buffers[1]), wordsIn(buffers[2])}} {}

    [[nodiscard]] std::int32_t slots(Operand operand) const {
        return static_cast<std::int32_t>(m_tables[operand].size() / 2);
    }

    /// The highest slot of `other` that shared a term with this slot, or `nowhere` if none did.
    [[nodiscard]] std::int32_t of(Operand operand, std::int32_t slot, Operand other) const {
        const std::int32_t stored =
            slot == nowhere ? 0 : m_tables[operand][2 * slot + (other == othersOf(operand)[0] ? 0 : 1)];
        if (stored < 0 || stored > slots(other)) {
            throwNoProduct();
        }
        return stored - 1;
    }

    /// Numbers the lines that `first` and `second` share, and gives their count. A line is known by its highest slot
    /// of `first`.
    std::int32_t numberLines(Operand first, Table& ofFirst, Operand second, Table& ofSecond) const {
        Table numbers(slots(first), nowhere);
        std::int32_t count = 0;
        const auto numberOf = [&](std::int32_t highest) {
            if (highest != nowhere && numbers[highest] == nowhere) {
                numbers[highest] = count++;
            }
            return highest == nowhere ? nowhere : numbers[highest];
        };
        for (std::int32_t slot = 0; slot < slots(first); ++slot) {
            ofFirst.push_back(numberOf(of(second, of(first, slot, second), first)));
        }
        for (std::int32_t slot = 0; slot < slots(second); ++slot) {
            ofSecond.push_back(numberOf(of(second, slot, first)));
        }
        return count;
    }

private:
    PerOperand<Table> m_tables;
};

/// Throws unless each crossing of lines has exactly one slot.
Table slotsAtCrossings(const SlotLines& lines, std::int64_t rows, std::int64_t cols) {
    if (rows * cols > std::ssize(lines.row)) {
        throwNoProduct();
    }
    Table slots(rows * cols, nowhere);
    for (std::int32_t slot = 0; slot < std::ssize(lines.row); ++slot) {
        if (lines.row[slot] != nowhere && lines.col[slot] != nowhere &&
            std::exchange(slots[lines.row[slot] + rows * lines.col[slot]], slot) != nowhere) {
            throwNoProduct();
        }
    }
    if (slots.empty() || std::ranges::count(slots, nowhere) > 0) {
        throwNoProduct();
    }
    return slots;
}

std::uint32_t checksumOfProduct(const Measurement& found, const PerAxis<std::int32_t>& extent) {
    const auto hashed = [&](const char* name) {
        std::vector<std::uint32_t> hashes(found.at(name).begin(), found.at(name).end());
        std::ranges::transform(hashes, hashes.begin(), hashOf<std::uint32_t>);
        return hashes;
    };
    const auto a = hashed("A");
    const auto b = hashed("B");
    const auto d = hashed("C");
    const auto [rows, cols, depth] = extent.items;
    std::uint32_t sum = 0;
    for (std::int32_t k = 0; k < depth; ++k) {
        for (std::int32_t n = 0; n < cols; ++n) {
            for (std::int32_t m = 0; m < rows; ++m) {
                sum += a[m + rows * k] * b[n + cols * k] * d[m + rows * n];
            }
        }
    }
    return sum;
}

} // namespace

WgmmaProbe::WgmmaProbe(MmaOperation operation, const SharedOperand& a, const SharedOperand& b)
    : m_operation(std::move(operation)), m_a(m_operation.isShared(Operand::A) ? a : SharedOperand()), m_b(b) {}

std::string WgmmaProbe::key() const {
    const auto text = [&](Operand operand) {
        const auto& [descriptor, bytes] = shared(operand);
        return m_operation.isShared(operand)
                   ? fmt::format("{} {:x} {}", descriptor.isMnMajor ? "MN" : "K", descriptor.bits(), bytes)
                   : "R";
    };
    return fmt::format("{} {}, {}", m_operation.instruction().ptx, text(Operand::A), text(Operand::B));
}

std::int64_t WgmmaProbe::slots(Operand operand) const {
    return m_operation.isShared(operand)
               ? 8 * shared(operand).regionBytes / m_operation.type(operand).bits * m_operation.halves(operand)
               : warpgroup * m_operation.values(operand);
}

std::string WgmmaProbe::ptx() const {
    Kernel kernel;
    const Pointer settings = kernel.nextBuffer();
    const PerOperand<Pointer> partners{{kernel.nextBuffer(), kernel.nextBuffer(), kernel.nextBuffer()}};
    const Pointer totals = kernel.nextBuffer();
    const std::int64_t valuesOfD = m_operation.values(Operand::C);
    const PerOperand<Pointer> operands{
        {kernel.localArray(16), kernel.localArray(8), kernel.localArray(m_operation.storedBytes(Operand::C))}};
    const Pointer spelt = kernel.localArray(4 * valuesOfD); // For each value of D, the patterns that lit it.
    const Word thread = kernel.variable("%tid.x");
    const Word slotOfA = kernel.variable("%ctaid.x");
    const Word bytesOfA = settings.load(BytesA);
    const Word bytesOfB = settings.load(BytesB);
    const Pointer a = kernel.sharedMemory();
    const Pointer b = a + bytesOfA;

    const auto describe = [&](Operand operand, DescriptorWord low, const Pointer& tile) {
        const Word lowBits = settings.load(low);
        storeDescriptor(operands[operand], lowBits, settings.load(low + 1), tile);
    };
    describe(Operand::B, LowB, b);
    if (m_operation.isShared(Operand::A)) {
        describe(Operand::A, LowA, a);
    }
    writeOneHot(m_operation, m_operation.isShared(Operand::A) ? a : operands[Operand::A], bytesOfA, thread, slotOfA);
    kernel.repeat(valuesOfD, [&](const Word& value) { spelt.store(value, 0); });
    const ElementType& sum = m_operation.type(Operand::C);
    kernel.repeat(settings.load(Patterns), [&](const Word& pattern) {
        writePattern(m_operation.type(Operand::B), b, bytesOfB, thread, pattern);
        kernel.repeat(m_operation.storedBytes(Operand::C) / 4,
                      [&](const Word& word) { operands[Operand::C].store(word, 0); });
        m_operation.issue(operands, m_operation.halfOf(Operand::A, slotOfA));
        kernel.repeat(valuesOfD, [&](const Word& value) {
            const Word result = operands[Operand::C].load(value, sum.bits);
            kernel.when(result, [&] {
                const Word bit = Word(1) << pattern;
                spelt.store(value, spelt.load(value) | bit);
                kernel.when(result ^ static_cast<std::int64_t>(sum.one), [&] { totals.reduce("add", Oddities, 1); });
            });
        });
    });

    const Word slotsOfB = bytesOfB / (m_operation.type(Operand::B).bits / 8);
    const Word terms = kernel.variable("0");
    const Word checksum = kernel.variable("0");
    kernel.repeat(valuesOfD, [&](const Word& value) {
        const Word patterns = spelt.load(value);
        const PerOperand<Word> met{{slotOfA, patterns >> 1, thread * valuesOfD + value}};
        const Word isSlot = isBelow(met[Operand::B], slotsOfB) & patterns;
        kernel.when(isBelow(isSlot, patterns) & (isSlot ^ 1), [&] { totals.reduce("add", Oddities, 1); });
        kernel.when(isSlot, [&] {
            Word hash = 1;
            for (const Operand operand : mmaOperands) {
                for (const std::int64_t which : {0, 1}) {
                    const Word entry = met[operand] * 2 + which;
                    partners[operand].reduce("max", entry, met[othersOf(operand)[which]] + 1);
                }
                hash = hash * hashOf(met[operand]);
            }
            kernel.assign(terms, terms + 1);
            kernel.assign(checksum, checksum + hash);
        });
    });
    kernel.when(terms, [&] {
        totals.reduce("add", Terms, terms);
        totals.reduce("add", Checksum, checksum);
    });
    return kernel.finish(target(), warpgroup);
}

Job WgmmaProbe::job() const {
    Table settings;
    for (const SharedOperand* operand : {&m_a, &m_b}) {
        const std::uint64_t bits = operand->descriptor.bits();
        settings.insert(settings.end(), {static_cast<std::int32_t>(bits), static_cast<std::int32_t>(bits >> 32U),
                                         static_cast<std::int32_t>(operand->regionBytes)});
    }
    settings.push_back(1 +
                       static_cast<std::int32_t>(std::bit_width(static_cast<std::uint64_t>(slots(Operand::B) - 1))));
    Job job{ptx()};
    job.buffers.push_back(Buffer::holding(bytesOf(settings)));
    for (const Operand operand : mmaOperands) {
        job.buffers.push_back(Buffer::returned(8 * slots(operand)));
    }
    job.buffers.push_back(Buffer::returned(std::int64_t{4} * TotalCount));
    job.launchOnAllBuffers(slots(Operand::A), warpgroup, m_a.regionBytes + m_b.regionBytes + Kernel::sharedAlignment);
    return job;
}

Measurement WgmmaProbe::decode(const std::vector<Bytes>& buffers) const {
    using enum Operand;
    const Partners partners(buffers);
    Wiring wiring;
    const PerAxis<std::int32_t> extent{{partners.numberLines(A, wiring[A].row, C, wiring[C].row),
                                        partners.numberLines(B, wiring[B].row, C, wiring[C].col),
                                        partners.numberLines(A, wiring[A].col, B, wiring[B].col)}};
    Measurement found{{"extent", Table(extent.items.begin(), extent.items.end())}};
    for (const Operand operand : mmaOperands) {
        found[toString(operand)] =
            slotsAtCrossings(wiring[operand], extent[rowAxis(operand)], extent[columnAxis(operand)]);
    }
    const Table totals = wordsIn(buffers.back());
    if (totals[Oddities] != 0 || totals[Terms] != std::ssize(found.at("C")) * extent[Axis::K] ||
        static_cast<std::uint32_t>(totals[Checksum]) != checksumOfProduct(found, extent)) {
        throwNoProduct();
    }
    return found;
}

Wiring WgmmaProbe::wiringIn(const Measurement& measurement) const {
    Wiring wiring;
    for (const Operand operand : mmaOperands) {
        const Table& crossings = measurement.at(toString(operand));
        const std::int32_t rows = measurement.at("extent").at(static_cast<std::size_t>(rowAxis(operand)));
        SlotLines& lines = wiring[operand];
        lines.row = lines.col = Table(slots(operand), nowhere);
        for (std::int32_t index = 0; index < std::ssize(crossings); ++index) {
            lines.row.at(crossings[index]) = index % rows;
            lines.col.at(crossings[index]) = index / rows;
        }
    }
    return wiring;
}

} // namespace warplens
