#include "gpu/kernels/matmul_kernel.hpp"

namespace warplens {
namespace {

using enum Operand;

/// One atom of an operand: which of the problem's tiles it is in, and which repeat within that.
struct AtomPosition {
    Position origin;
    Word firstValue;
    Word isFirstTile;
};

class MatmulWriter {
public:
    explicit MatmulWriter(const MatmulPlan& plan)
        : m_plan(plan), m_operation(plan.operation), m_tid(m_kernel.variable("%tid.x")),
          m_plane(m_kernel.variable("%ctaid.x")),
          m_global{{planeOfNextBuffer(A), planeOfNextBuffer(B), m_kernel.nextBuffer()}}, m_sums(m_kernel.nextBuffer()),
          m_reports{{ownPartOfNextBuffer(A), ownPartOfNextBuffer(B), ownPartOfNextBuffer(C)}},
          m_fragments{{fragment(A), fragment(B), fragment(C)}}, m_copied(m_kernel.localArray(copiedBytes())),
          m_shared(m_kernel.sharedMemory()), m_thread(threadInLayout()),
          m_isActive(isSame(offsetIn(plan.threadIds, m_thread), m_tid)) {}

    std::string write() {
        for (const Operand operand : {A, B}) {
            if (const std::optional<Staging>& staging = m_plan.operands[operand].staging) {
                stage(operand, *staging);
            }
        }
        m_kernel.barrier();
        m_kernel.repeat(m_plan.steps(Axis::M), [&](const Word& m) {
            m_kernel.repeat(m_plan.steps(Axis::N), [&](const Word& n) { multiply(m, n); });
        });
        return m_kernel.finish(m_plan.target(), m_plan.blockThreads);
    }

private:
    Pointer planeOfNextBuffer(Operand operand) {
        const Pointer buffer = m_kernel.nextBuffer();
        return buffer + m_plane * m_plan.operands[operand].global.bytes();
    }

    Pointer ownPartOfNextBuffer(Operand operand) {
        const Pointer buffer = m_kernel.nextBuffer();
        return buffer + (operand == C ? m_tid : m_plane * m_plan.blockThreads + m_tid) * reportBytes(m_plan, operand);
    }

    Pointer fragment(Operand operand) {
        return m_kernel.localArray(m_operation.isShared(operand) ? 8 : m_operation.storedBytes(operand));
    }

    [[nodiscard]] std::int64_t copiedBytes() const {
        std::int64_t bytes = 1;
        for (const Operand operand : {A, B}) {
            const std::optional<Staging>& staging = m_plan.operands[operand].staging;
            bytes = std::max(bytes, staging && staging->reader ? reportBytes(m_plan, operand) : 0);
        }
        return bytes;
    }

    /// As CuTe's `get_slice` finds it: each mode's coordinate is `threadIdx / stride % extent`.
    Word threadInLayout() {
        Word thread = m_kernel.variable("0");
        std::int64_t period = 1;
        for (const auto& [extent, stride] : m_plan.threadIds.runs()) {
            if (stride != 0) {
                thread = thread + m_tid / stride % extent * period;
            }
            period *= extent;
        }
        return thread;
    }

    Pointer sharedOf(Operand operand) { return m_shared + m_plan.operands[operand].sharedOffset; }

    void clear(Operand operand) {
        m_kernel.repeat((m_operation.storedBytes(operand) + 3) / 4,
                        [&](const Word& word) { m_fragments[operand].store(word, 0); });
    }

    /// Writes the code that copies an operand from global to shared memory.
    void stage(Operand operand, const Staging& staging) {
        const OperandPlan& own = m_plan.operands[operand];
        const Pointer shared = sharedOf(operand);
        m_kernel.repeat(m_tid, staging.shared.bytes() / 4, m_plan.blockThreads,
                        [&](const Word& word) { shared.store(word, 0); });
        m_kernel.barrier();
        if (!staging.writer) {
            m_kernel.repeat(m_tid, own.cells(), m_plan.blockThreads, [&](const Word& index) {
                const Word row = index % own.whole.rows;
                copyElement({m_global[operand], index}, {shared, offsetIn(staging.shared, row, index / own.whole.rows)},
                            m_operation.type(operand).bits);
            });
            return;
        }
        const TiledCopyEmitter& writer = *staging.writer;
        const auto copyTile = [&](const Position& origin) {
            m_kernel.repeat(writer.calls(), [&](const Word& call) {
                const Pointer from =
                    m_global[operand] + writer.addressOf(Side::Source, own.global, m_tid, call, origin);
                writer.operation().issue(
                    from, shared + writer.addressOf(Side::Destination, staging.shared, m_tid, call, origin));
            });
        };
        m_kernel.when(isBelow(m_tid, writer.threads()), [&] {
            m_kernel.repeat(0, own.whole.rows, writer.tile().rows, [&](const Word& row) {
                m_kernel.repeat(0, own.whole.cols, writer.tile().cols, [&](const Word& col) { copyTile({row, col}); });
            });
        });
    }

    [[nodiscard]] AtomPosition siteOf(Operand operand, const Word& down, const Word& across) const {
        const OperandPlan& own = m_plan.operands[operand];
        const Position origin{down / own.repeats.rows * own.tile.rows, across / own.repeats.cols * own.tile.cols};
        const Word repeat = across % own.repeats.cols * own.repeats.rows;
        return {origin, (repeat + down % own.repeats.rows) * m_operation.values(operand),
                isSame(origin.row | origin.col, 0)};
    }

    /// Runs `body` with the cell of that value of the atom, unless it lies outside the tile or the thread is idle.
    void atCell(Operand operand, const AtomPosition& site, const Word& value,
                const std::function<void(const Position&)>& body) {
        const OperandPlan& own = m_plan.operands[operand];
        const Word index = offsetIn(own.tv, (site.firstValue + value) * m_plan.threadIds.size() + m_thread);
        m_kernel.when(isBelow(index, own.tile.rows * own.tile.cols) & m_isActive, [&] {
            body({index % own.tile.rows + site.origin.row, index / own.tile.rows + site.origin.col});
        });
    }

    void inHalf(Operand operand, const Word& value, const Word& half, const std::function<void()>& body) {
        if (m_operation.halves(operand) == 1) {
            body();
        } else {
            m_kernel.when(isSame(m_operation.halfOf(operand, value), half), body);
        }
    }

    void fetchIntoRegisters(Operand operand, const AtomPosition& site, const Word& half) {
        const OperandPlan& own = m_plan.operands[operand];
        const Staging* const staging = own.staging ? &*own.staging : nullptr;
        const TiledCopyEmitter* const reader = staging != nullptr && staging->reader ? &*staging->reader : nullptr;
        const Pointer memory = staging != nullptr ? sharedOf(operand) : m_global[operand];
        const MemoryTile& layout = staging != nullptr ? staging->shared : own.global;
        const int bits = m_operation.type(operand).bits;
        if (reader != nullptr) {
            m_kernel.repeat(isBelow(m_tid, reader->threads()) * reader->calls(), [&](const Word& call) {
                const Pointer from = memory + reader->addressOf(Side::Source, layout, m_tid, call, site.origin);
                reader->operation().issue(from, m_copied + call * reader->operation().bytes(Side::Destination));
            });
        }
        clear(operand);
        m_kernel.repeat(m_operation.values(operand), [&](const Word& value) {
            inHalf(operand, value, half, [&] {
                const PackedElement held{m_fragments[operand], m_operation.storedPartOf(operand, value)};
                const Word inTile = site.firstValue + value;
                if (reader != nullptr) {
                    copyElement({m_copied, inTile}, held, bits);
                } else {
                    atCell(operand, site, value, [&](const Position& at) {
                        copyElement({memory, offsetIn(layout, at.row, at.col)}, held, bits);
                    });
                }
                m_kernel.when(site.isFirstTile, [&] { copyElement(held, {m_reports[operand], inTile}, bits); });
            });
        });
    }

    /// Each warpgroup gathers its atom's elements, wherever a permutation has put them.
    Pointer gather(Operand operand, const MemoryTile& room, const AtomPosition& site, const Word& half) {
        const OperandPlan& own = m_plan.operands[operand];
        const int bits = m_operation.type(operand).bits;
        const Pointer first = sharedOf(operand);
        Pointer shared = first + m_tid / m_operation.threads() * room.bytes();
        m_kernel.repeat(
            m_tid % m_operation.threads(), m_operation.values(operand), m_operation.threads(), [&](const Word& value) {
                const Word k = value / room.extent().rows;
                inHalf(operand, k, half, [&] {
                    const Word row = value % room.extent().rows;
                    const PackedElement to{shared, offsetIn(room, row, m_operation.storedPartOf(operand, k))};
                    to.array.store(to.index, 0, bits);
                    atCell(operand, site, value, [&](const Position& at) {
                        copyElement({m_global[operand], offsetIn(own.global, at.row, at.col)}, to, bits);
                    });
                });
            });
        return shared;
    }

    void fetch(Operand operand, const AtomPosition& site, const Word& half) {
        const OperandPlan& own = m_plan.operands[operand];
        if (!own.read) {
            fetchIntoRegisters(operand, site, half);
            return;
        }
        const MemoryTile& read = *own.read;
        const Pointer tile = own.staging ? sharedOf(operand) : gather(operand, read, site, half);
        const Word start = m_kernel.variable("0");
        if (own.staging) {
            atCell(operand, site, 0, [&](const Position& at) {
                const Word down = offsetIn(read.down(), at.row);
                m_kernel.assign(start, (down + offsetIn(read.across(), at.col)) * (read.elementBits() / 8));
            });
        }
        const std::uint64_t bits = own.descriptor.bits();
        storeDescriptor(m_fragments[operand], static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32U),
                        tile + start);
    }

    void multiply(const Word& m, const Word& n) {
        clear(C);
        m_kernel.repeat(m_plan.steps(Axis::K), [&](const Word& k) {
            m_kernel.repeat(m_operation.halves(A), [&](const Word& half) {
                fetch(A, siteOf(A, m, k), half);
                fetch(B, siteOf(B, n, k), half);
                m_operation.issue(m_fragments, half);
            });
        });
        const AtomPosition site = siteOf(C, m, n);
        m_kernel.when(isSame(m_plane, 0), [&] {
            m_kernel.repeat(m_operation.values(C), [&](const Word& value) {
                atCell(C, site, value, [&](const Position& at) {
                    const Word cell = at.col * m_plan.operands[C].whole.rows + at.row;
                    m_sums.reduce("add", cell, m_operation.integerIn(m_fragments[C], value));
                    m_kernel.when(site.isFirstTile, [&] {
                        copyElement({m_global[C], cell}, {m_reports[C], site.firstValue + value}, 32);
                    });
                });
            });
        });
    }

    const MatmulPlan& m_plan;
    const MmaOperation& m_operation;
    Kernel m_kernel;
    Word m_tid;
    Word m_plane;
    PerOperand<Pointer> m_global;
    Pointer m_sums;
    PerOperand<Pointer> m_reports;
    PerOperand<Pointer> m_fragments;
    Pointer m_copied; ///< What a TiledCopy has loaded of one tile.
    Pointer m_shared;
    Word m_thread;   ///< The thread's number as the TiledMMA counts threads.
    Word m_isActive; ///< An SM70 tiling may leave lanes out.
};

} // namespace

std::int64_t reportBytes(const MatmulPlan& plan, Operand operand) {
    const std::int64_t bits = plan.values(operand) * (operand == C ? 32 : plan.operation.type(operand).bits);
    return plan.operation.isShared(operand) ? 8 : (bits + 63) / 64 * 8;
}

std::string matmulPtx(const MatmulPlan& plan) {
    return MatmulWriter(plan).write();
}

} // namespace warplens
