#include "core/kernel/sim/quick_loop.hpp"

#include "core/kernel/sim/transfer.hpp"

namespace warplens::trace {
namespace {

WARPLENS_VECTORIZED Mask lanesWithLowBit(const Lanes& values) {
    Bits lanes = 0;
    for (Bits lane = 0; lane < warpSize; ++lane) {
        lanes |= (values[lane] & 1U) << lane;
    }
    return static_cast<Mask>(lanes);
}

WARPLENS_VECTORIZED void addToLanes(const Lanes& values, Bits addend, Lanes& sums) {
    WARPLENS_EACH_LANE
    for (int lane = 0; lane < warpSize; ++lane) {
        sums[lane] = values[lane] + addend;
    }
}

/// True if each lane's address is equally far from its own stack.
WARPLENS_VECTORIZED bool areAlikeInStacks(const Lanes& pointers, const Lanes& stacks, Mask lanes, Bits distance) {
    Bits differences = 0;
    for (Bits lane = 0; lane < warpSize; ++lane) {
        differences |= ((pointers[lane] - stacks[lane]) ^ distance) & (0 - (Bits{lanes} >> lane & 1U));
    }
    return differences == 0;
}

/// Each of the functions that take a step returns false, and changes nothing, if its case is not the ordinary one.
class QuickLoop {
public:
    QuickLoop(const LaunchState& launch, const Block& block, Warp& warp, const CallContext& context)
        : m_launch(launch), m_warp(warp), m_context(context), m_heads(warp.registers.heads()),
          m_first(context.firstRegister), m_live(warp.live), m_isOnTrial(block.trial != nullptr) {}

    std::int64_t run(WarpSplit& split, std::uint32_t endRank, std::int64_t maxSteps) {
        const QuickStep* const steps = m_context.code->quickSteps.data();
        const QuickStep* step = steps + split.counter.at;
        const Mask all = split.lanes;
        const bool isWhole = all == m_live;
        std::int64_t count = 0;
        for (; step->rank < endRank; ++count) {
            if (isWhole && step->isSimple && computeUniform(*step)) {
                ++step;
                continue;
            }
            if (step->hasGuard && (m_heads[m_first + step->guard].tainted & all) != 0) {
                break;
            }
            const Mask lanes = step->hasGuard ? all & passingLanes(*step) : all;
            if (step->kind == QuickStep::Kind::Branch && lanes == all && count < maxSteps && !m_warp.hasPolled) {
                step = steps + step->target;
            } else if (lanes == 0 || (step->kind != QuickStep::Kind::None && take(*step, lanes))) {
                ++step;
            } else {
                break;
            }
        }
        split.counter.at = static_cast<std::uint32_t>(step - steps);
        return count;
    }

private:
    using Head = RegisterFile::Head;
    using Source = QuickStep::Source;

    [[nodiscard]] std::uint32_t rowOf(const Source& source) const { return source.row + (m_first & source.frameMask); }

    [[nodiscard]] Mask passingLanes(const QuickStep& step) const {
        const Head& head = m_heads[m_first + step.guard];
        const Mask holds = !head.isVarying ? 0 - static_cast<Mask>(head.value & 1U)
                                           : lanesWithLowBit(m_warp.registers.lanes(m_first + step.guard));
        return step.isGuardNegated ? ~holds : holds;
    }

    [[nodiscard]] const Lanes& lanesOf(const Source& source, Lanes& scratch) const {
        const Head& head = m_heads[rowOf(source)];
        if (head.hasLanes && source.addend == 0) {
            return m_warp.registers.lanes(rowOf(source));
        }
        if (!head.isVarying) {
            fillLanes(scratch, head.value + source.addend);
        } else {
            addToLanes(m_warp.registers.lanes(rowOf(source)), source.addend, scratch);
        }
        return scratch;
    }

    /// The commonest case of all: a whole warp computes with uniform registers.
    [[gnu::always_inline]] bool computeUniform(const QuickStep& step) {
        const auto& [one, two, three] = step.sources;
        const Head& a = m_heads[rowOf(one)];
        if (a.tainted != 0 || a.isVarying) {
            return false;
        }
        if (step.kind == QuickStep::Kind::Copy) {
            m_heads[m_first + step.target] = {a.value + one.addend};
            return true;
        }
        const Head& b = m_heads[rowOf(two)];
        const Head& c = m_heads[rowOf(three)];
        if ((b.tainted | c.tainted) != 0 || b.isVarying || c.isVarying ||
            (m_isOnTrial && step.kind == QuickStep::Kind::Compare)) {
            return false;
        }
        m_heads[m_first + step.target] = {
            resultOf(step.formula, a.value + one.addend, b.value + two.addend, c.value + three.addend)};
        return true;
    }

    [[gnu::noinline]] bool take(const QuickStep& step, Mask lanes) {
        using Quick = QuickStep::Kind;
        if (step.kind >= Quick::LoadFrame) {
            return accessStack(step, lanes);
        }
        const Head& a = m_heads[rowOf(step.sources[0])];
        const Head& b = m_heads[rowOf(step.sources[1])];
        const Head& c = m_heads[rowOf(step.sources[2])];
        if (step.kind == Quick::Branch || (m_isOnTrial && step.kind == Quick::Compare) ||
            ((a.tainted | b.tainted | c.tainted) & lanes) != 0 ||
            (step.onlyIn != nullptr && step.onlyIn != &m_context)) {
            return false;
        }
        const std::uint32_t target = m_first + step.target;
        const unsigned varying = (a.isVarying ? 1U : 0U) | (b.isVarying ? 2U : 0U) | (c.isVarying ? 4U : 0U);
        RegisterFile::Origin& origin = m_warp.registers.originOf(target);
        // A tagged address depends on the context too.
        const bool isRepeat = origin.sources[0] == a.value && origin.sources[1] == b.value &&
                              origin.sources[2] == c.value && origin.step == &step &&
                              origin.varyingSources == varying && m_heads[target].isVarying && step.onlyIn == nullptr;
        if (!isRepeat) {
            const Bits first = a.value;
            const Bits second = b.value;
            const Bits third = c.value;
            if (!(varying == 0 ? computeOnce(step, lanes) : computeEachLane(step, lanes))) {
                return false;
            }
            origin = {lanes == allLanes ? &step : nullptr, {first, second, third}, varying};
        }
        m_heads[target].tainted &= ~lanes;
        return true;
    }

    bool computeOnce(const QuickStep& step, Mask lanes) {
        const auto valueOf = [&](std::size_t place) {
            return m_heads[rowOf(step.sources[place])].value + step.sources[place].addend;
        };
        if (isDivision(step.formula) && static_cast<std::uint32_t>(valueOf(1)) == 0) {
            return false;
        }
        const Bits result = resultOf(step.formula, valueOf(0), valueOf(1), valueOf(2));
        if (lanes == m_live) {
            m_warp.registers.setUniform(m_first + step.target, result);
        } else {
            Lanes& held = m_warp.registers.toChange(m_first + step.target);
            forEachLane(lanes, [&](int lane) { held[lane] = result; });
        }
        return true;
    }

    bool computeEachLane(const QuickStep& step, Mask lanes) {
        const std::uint32_t target = m_first + step.target;
        const auto& [one, two, three] = step.sources;
        if (step.formula == Formula::Add && lanes == m_live &&
            m_heads[rowOf(one)].isVarying != m_heads[rowOf(two)].isVarying) {
            const auto [varying, uniform] =
                m_heads[rowOf(one)].isVarying ? std::pair(rowOf(one), rowOf(two)) : std::pair(rowOf(two), rowOf(one));
            const Bits addend = m_heads[uniform].value + one.addend + two.addend;
            const Lanes& values = m_warp.registers.lanes(varying);
            addToLanes(values, addend, m_warp.registers.toOverwrite(target));
            return true;
        }
        alignas(64) std::array<Lanes, 3> scratch;
        const Lanes& a = lanesOf(one, scratch[0]);
        const Lanes& b = lanesOf(two, scratch[1]);
        const Lanes& c = lanesOf(three, scratch[2]);
        if (isDivision(step.formula) &&
            std::ranges::any_of(b, [](Bits by) { return static_cast<std::uint32_t>(by) == 0; })) {
            return false;
        }
        if (lanes == m_live && !isDivision(step.formula)) {
            computeLanes(step.formula, a, b, c, m_warp.registers.toOverwrite(target));
        } else {
            // A quotient such as `threadIdx.x / 32` is often uniform, which write() notices.
            computeLanes(step.formula, a, b, c, scratch[0]);
            m_warp.registers.write(target, scratch[0], lanes, m_live);
        }
        return true;
    }

    /// The one offset at which a pointer leads each lane into its own stack.
    [[nodiscard]] std::optional<Offset> offsetThrough(const QuickStep& step, Mask lanes) const {
        const Source& pointer = step.sources[0];
        const Head& head = m_heads[rowOf(pointer)];
        const int first = std::countr_zero(lanes);
        if ((!head.isVarying && !addresses::isLocal(head.value)) || (head.tainted & lanes) != 0) {
            return std::nullopt;
        }
        const Lanes& pointers = m_warp.registers.lanes(rowOf(pointer));
        const Bits address = pointers[first] + pointer.addend;
        const Bits stack = m_warp.stackAddresses[first];
        const bool isOrdinary =
            addresses::isLocal(address) &&
            areAlikeInStacks(pointers, m_warp.stackAddresses, lanes, pointers[first] - stack) &&
            stackFaultOf(m_launch.program, m_context, stack, address, step.bytes) == StackFault::None;
        return isOrdinary ? std::optional<Offset>(addresses::offsetInStack(address)) : std::nullopt;
    }

    bool accessStack(const QuickStep& step, Mask lanes) {
        using Quick = QuickStep::Kind;
        const std::optional<Offset> offset = step.kind >= Quick::LoadPointer
                                                 ? offsetThrough(step, lanes)
                                                 : std::optional<Offset>(m_context.frameStart + step.sources[0].addend);
        if (!offset || (*offset & (step.bytes - 1U)) != 0 || m_launch.watchesStacks) {
            return false;
        }
        const std::span<Mask> taints(m_warp.stacks.tainted(*offset), step.bytes);
        alignas(64) Lanes values;
        if (step.kind == Quick::StoreFrame || step.kind == Quick::StorePointer) {
            if ((m_heads[rowOf(step.sources[1])].tainted & lanes) != 0) {
                return false;
            }
            m_warp.stacks.store(*offset, step.bytes, lanesOf(step.sources[1], values),
                                lanes == m_live ? allLanes : lanes);
            std::ranges::for_each(taints, [&](Mask& tainted) { tainted &= ~lanes; });
            return true;
        }
        if (std::ranges::any_of(taints, [&](Mask tainted) { return (tainted & lanes) != 0; })) {
            return false;
        }
        m_warp.stacks.load(*offset, step.bytes, values);
        if (step.isSigned) {
            extendSigns(values, step.bytes);
        }
        m_warp.registers.write(m_first + step.target, values, lanes, m_live);
        m_heads[m_first + step.target].tainted &= ~lanes;
        return true;
    }

    const LaunchState& m_launch;
    Warp& m_warp;
    const CallContext& m_context;
    Head* m_heads;
    std::uint32_t m_first;
    Mask m_live;
    bool m_isOnTrial;
};

} // namespace

std::int64_t runQuickly(const LaunchState& launch, const Block& block, Warp& warp, WarpSplit& split,
                        std::uint32_t endRank, std::int64_t maxSteps) {
    return QuickLoop(launch, block, warp, *split.counter.context).run(split, endRank, maxSteps);
}

} // namespace warplens::trace
