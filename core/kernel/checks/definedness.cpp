#include "core/kernel/checks/definedness.hpp"

#include "core/kernel/checks/race_report.hpp"
#include "core/kernel/checks/taint_rules.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

constexpr int offsetBitsOfTag = 40;

std::vector<std::uint8_t> paddingOf(const Array& array) {
    return (array.pointee && array.pointee->fields.size() > 1 ? *array.pointee : array.type).padding();
}

} // namespace

std::string DefinednessCheck::Source::describe(const LaunchState& launch, std::int64_t offset) const {
    if (kind == Kind::Array) {
        const Array& array = launch.trace.arrays[object];
        return fmt::format(fmt::runtime(array.space == Space::Shared
                                            ? "{} is read, but nothing has written it"
                                            : "{} is read, but it has no value, because of no_init or because an "
                                              "undefined value was written to it"),
                           array.memberAt(offset));
    }
    if (kind == Kind::LocalArray) {
        const Array& array = launch.program.variableOf(object << addresses::variableShift)->array;
        const bool isWhole = array.type.shape.empty() && array.bytes > std::int64_t{sizeof(Bits)};
        return fmt::format("{}{} is read, but nothing has written it", isWhole ? "a part of " : "",
                           array.nameAt(offset));
    }
    if (kind == Kind::Shuffle) {
        return fmt::format("a shuffle reads lane {}, which takes no part", offset);
    }
    return kind == Kind::Division ? "an integer is divided by zero" : "a variable is read that was never given a value";
}

Tag DefinednessCheck::tagOf(const Source& source, Offset offset) {
    const auto [known, isNew] = m_sourceNumbers.try_emplace(source, m_sources.size());
    if (isNew) {
        m_sources.push_back(source);
    }
    return known->second << offsetBitsOfTag | offset;
}

DefinednessCheck::DefinednessCheck(const Setup& setup) : TaintTracker(true), m_setup(setup), m_sources(1) {
    for (const Array& array : setup.arrays) {
        m_global.emplace_back(array.undefinedBits);
        m_padding.push_back(paddingOf(array));
        const bool startsUnwritten = array.space == Space::Shared && !array.isInternal;
        m_unwrittenShared.emplace_back(startsUnwritten ? Contents(array.bytes, std::vector<std::uint8_t>{0xFF})
                                                       : Contents());
    }
}

void DefinednessCheck::blockStarted(const Block& block) {
    TaintTracker::blockStarted(block);
    m_shared.resize(std::max(m_shared.size(), block.slot + 1));
    m_shared[block.slot] = m_unwrittenShared;
}

Tag DefinednessCheck::tagOfUnwritten(const Execution& reader, std::optional<std::int64_t> offset) {
    Program& program = reader.launch.program;
    if (const Bits variable = offset ? program.variableTagAt(reader.context, *offset) : 0; offset && variable != 0) {
        const std::int64_t start = program.variableOf(variable << addresses::variableShift)->start;
        return tagOf({Source::Kind::LocalArray, reader.line(), variable}, *offset - start);
    }
    return tagOf({Source::Kind::Variable, reader.line()});
}

void DefinednessCheck::multiplied(const Execution& execution, const DataFlow& flow, bool accumulates) {
    TaintTracker::multiplied(execution, flow, accumulates);
    const Taint pending{~Bits{0}, tagOf({Source::Kind::Product, execution.line()}, execution.warp.productGroups)};
    for (const ptx::Term& target : flow.targets) {
        forEachLane(execution.lanes & ~taintedLanes(execution, target),
                    [&](int lane) { assign(execution, target, lane, pending); });
    }
}

bool DefinednessCheck::isOfProduct(Tag tag) const {
    return m_sources[tag >> offsetBitsOfTag].kind == Source::Kind::Product;
}

bool DefinednessCheck::hasLapsed(const Execution& reader, int lane, Tag tag, bool isCopied) {
    if (!isOfProduct(tag)) {
        return false;
    }
    const std::string& opcode = reader.instruction.opcode;
    if ((tag & lowBits(offsetBitsOfTag)) < reader.warp.productGroupsDone || opcode.starts_with("wgmma")) {
        return true;
    }
    // A store to the stack is a copy. One to an array is reported when it gets there.
    if (isCopied || opcode.starts_with("st") || opcode.starts_with("selp")) {
        return false;
    }
    reportEarlyUse(reader, lane, tag);
    return true;
}

void DefinednessCheck::reportEarlyUse(const Execution& reader, int lane, Tag tag) const {
    Trace& trace = reader.launch.trace;
    Finding finding = reader.findingOf(Finding::Kind::Race, lane);
    finding.other = finding.thread;
    finding.otherLine = m_sources[tag >> offsetBitsOfTag].line;
    finding.couldHangOrFault = false;
    trace.report(finding, [&] {
        return fmt::format("{} uses a register that the wgmma on {} may still be writing; {}",
                           trace.nameOf(finding.thread), trace.lines.nameOf(finding.otherLine),
                           (tag & lowBits(offsetBitsOfTag)) < reader.warp.productGroups
                               ? "no wgmma.wait_group has covered its group yet"
                               : "its group must first be committed by wgmma.commit_group, and then waited for");
    });
}

Taint DefinednessCheck::taintOfAbsentLane(const Execution& shuffle, int absent) {
    return {~Bits{0}, tagOf({Source::Kind::Shuffle, shuffle.line()}, absent)};
}

void DefinednessCheck::executing(const Execution& execution, const Operation& operation) {
    TaintTracker::executing(execution, operation);
    const DataFlow& flow = operation.flow;
    if (flow.rule != DataFlow::Rule::Divides || flow.sources.size() != 2) {
        return;
    }
    const Lanes divisors = execution.read(flow.sources[1]);
    forEachLane(execution.lanes & ~taintedLanes(execution, flow.targets.front()), [&](int lane) {
        if ((divisors[lane] & lowBits(flow.partBits)) == 0) {
            assign(execution, flow.targets.front(), lane,
                   {~Bits{0}, tagOf({Source::Kind::Division, execution.line()})});
        }
    });
}

void DefinednessCheck::used(const Execution& execution, int lane, Use use, Tag tag) {
    report(execution, lane, tag, true, [use] {
        return std::array{"lets that value decide a branch", "computes an address from that value",
                          "uses that value as a function pointer",
                          "gives that value to an instruction that synchronizes"}[static_cast<std::size_t>(use)];
    });
}

ByteTaints& DefinednessCheck::memoryOf(const ArrayAccess& access) {
    return m_setup.arrays[access.array].space == Space::Shared ? m_shared[access.owner.slot][access.array]
                                                               : m_global[access.array];
}

void DefinednessCheck::accessed(const ArrayAccess& access) {
    ByteTaints& memory = memoryOf(access);
    const Op op = access.request.op;
    if (memory.isSurelyClean() && (op == Op::Read || taintedPayloads() == 0)) {
        return;
    }
    if (op == Op::Read && access.pattern.isUniform && memory.isClean(access.offsets[0], access.request.bytes)) {
        return;
    }
    forEachTurn(access.execution.launch, access.lanes, [&](int lane) {
        const bool givesTaint = op != Op::Read && (taintedPayloads() & maskOf(lane)) != 0;
        if (op == Op::Write && !givesTaint) {
            memory.clear(access.offsets[lane], access.request.bytes);
        } else if (op == Op::Write) {
            store(access, lane);
        } else if (givesTaint || !memory.isClean(access.offsets[lane], access.request.bytes)) {
            op == Op::Read ? load(access, lane) : update(access, lane);
        }
    });
}

void DefinednessCheck::load(const ArrayAccess& access, int lane) {
    ByteTaints& memory = memoryOf(access);
    const Tag unwritten = tagOf({Source::Kind::Array, access.execution.line(), access.array});
    for (int byte = 0; byte < access.request.bytes; ++byte) {
        const Offset offset = access.offsets[lane] + byte;
        Taint taint = memory.at(offset);
        taint.tag = taint.tag != 0 ? taint.tag : unwritten | offset;
        setPayloadTaint(lane, byte, taint);
    }
}

void DefinednessCheck::store(const ArrayAccess& access, int lane) {
    ByteTaints& memory = memoryOf(access);
    const Array& array = m_setup.arrays[access.array];
    const std::vector<std::uint8_t>& padding = m_padding[access.array];
    bool mayReport = array.space != Space::Shared;
    for (int byte = 0; byte < access.request.bytes; ++byte) {
        const Offset offset = access.offsets[lane] + byte;
        Taint taint = payloadTaint(lane, byte);
        if (taint && isOfProduct(taint.tag)) {
            if (byte == 0) {
                reportEarlyUse(access.execution, lane, taint.tag);
            }
            taint = {};
        }
        memory.set(offset, taint);
        if (mayReport && (taint.bits & ~Bits{padding.empty() ? 0U : padding[offset % padding.size()]}) != 0) {
            report(access.execution, access.request.threadLaneOf(lane), taint.tag, false, [&] {
                return "stores a value computed from it in " + array.memberAt(static_cast<std::int64_t>(offset));
            });
            mayReport = false;
        }
    }
}

/// An atomic exchange counts as a load and a store. Any other atomic computes with what the memory held, which is
/// reported at once, because its result may be read only after the launch, or be awaited by a loop that never ends.
void DefinednessCheck::update(const ArrayAccess& access, int lane) {
    const int bytes = access.request.bytes;
    const Taint operand = payloadTaint(lane, 0, bytes);
    std::array<Taint, maxPayloadBytes> given;
    for (int byte = 0; byte < bytes; ++byte) {
        given[byte] = payloadTaint(lane, byte);
    }
    load(access, lane);
    const Taint old = payloadTaint(lane, 0, bytes);
    if (old && !access.request.isExchange) {
        report(access.execution, access.request.threadLaneOf(lane), old.tag, access.request.isCompareAndSwap,
               [] { return "updates it atomically"; });
    }
    for (int byte = 0; byte < bytes; ++byte) {
        const Taint result = payloadTaint(lane, byte);
        setPayloadTaint(lane, byte, operand && !access.request.isExchange ? Taint{0xFF, operand.tag} : given[byte]);
        given[byte] = result;
    }
    store(access, lane);
    for (int byte = 0; byte < bytes; ++byte) {
        setPayloadTaint(lane, byte, given[byte]);
    }
}

void DefinednessCheck::report(const Execution& execution, int lane, Tag tag, bool couldHangOrFault,
                              const std::function<std::string()>& describeUse) {
    const Source source = m_sources[tag >> offsetBitsOfTag];
    const auto offset = static_cast<std::int64_t>(tag & lowBits(offsetBitsOfTag));
    const bool isComputed = source.kind == Source::Kind::Division || source.kind == Source::Kind::Shuffle;
    Finding finding =
        execution.findingOf(isComputed ? Finding::Kind::Undefined : Finding::Kind::UninitializedRead, lane);
    finding.line = source.line;
    finding.couldHangOrFault = couldHangOrFault;
    if (source.kind == Source::Kind::Array) {
        finding.array = source.object;
        finding.index = offset / m_setup.arrays[source.object].type.elementBytes;
    }
    if (const auto [place, isNew] = m_places.try_emplace(finding.key(), m_findings.size()); !isNew) {
        m_findings[place->second].countWith(finding);
        return;
    }
    finding.message = fmt::format("{}; {}{} {}", source.describe(execution.launch, offset),
                                  execution.line() != source.line
                                      ? fmt::format("on {}, ", execution.launch.module.lines.nameOf(execution.line()))
                                      : "",
                                  execution.launch.trace.nameOf(finding.thread), describeUse());
    m_findings.push_back(std::move(finding));
}

void DefinednessCheck::finish(Trace& trace) const {
    for (const Finding& finding : m_findings) {
        const auto race = std::ranges::find_if(trace.findings, [&](const Finding& other) {
            return finding.array && isRaceOn(other, *finding.array, finding.line);
        });
        if (race != trace.findings.end()) {
            race->couldHangOrFault = race->couldHangOrFault || finding.couldHangOrFault;
        } else {
            trace.report(finding, [&] { return finding.message; });
        }
    }
    for (std::size_t index = 0; index < trace.arrays.size(); ++index) {
        Array& array = trace.arrays[index];
        array.undefinedBits = m_global[index].isSurelyClean() ? Contents() : m_global[index].bits(array.bytes);
    }
}

} // namespace warplens::trace
