// Every instruction that the simulator runs, with the modifiers that it understands. A modifier that is not listed
// could change what the instruction means, so it is refused and never ignored. ptx::OpcodePattern explains the
// notation.

#include "core/kernel/sim/instruction_table.hpp"

#include "core/base/text.hpp"
#include "core/kernel/ptx/opcode_pattern.hpp"
#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/execution.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

using namespace decoders;
using Kind = Operation::Kind;
using Rule = DataFlow::Rule;

/// The decoder for an instruction that the scheduler carries out itself.
template <Kind Control>
Operation control(const Decoding& /*decoding*/) {
    return {Control};
}

/// The decoder for a hint, and for a fence that orders nothing between threads.
Operation noEffect(const Decoding& /*decoding*/) {
    return {Kind::PerLane, [](const Execution&) {}};
}

Operation trap(const Decoding& /*decoding*/) {
    return {Kind::PerLane,
            [](const Execution& execution) { execution.halt(Finding::Kind::Assertion, "executes a trap"); }};
}

Operation marker(const Decoding& decoding) {
    return {Kind::PerLane, [event = decoding.terms(0).front().value](const Execution& execution) {
                execution.warp.marks[event % execution.warp.marks.size()] |= execution.lanes;
            }};
}

struct Row {
    std::string_view pattern;
    Operation (*decode)(const Decoding&);
    Rule rule = Rule::Mixes;
};

// The first row that matches counts.
constexpr auto instructionRows = std::to_array<Row>({
    // Integers
    {"{add,sub,neg}.{INT}", arithmetic, Rule::Carries},
    {"{add,sub}.sat.s32", arithmetic},
    {"add.{u16x2,s16x2}", arithmetic},
    {"{add,sub,addc,subc}{.cc}.{s32,s64,u32,u64}", arithmetic},
    {"{mul,mad}.lo.{INT}", arithmetic, Rule::Scales},
    {"{mul,mad}.{hi,wide}.{INT}", arithmetic},
    {"{mad,madc}.{lo,hi}{.cc}.{s32,s64,u32,u64}", arithmetic},
    {"{mul24,mad24}.{lo,hi}.{s32,u32}", arithmetic},
    {"{div,rem}.{INT}", arithmetic, Rule::Divides},
    {"{abs,sad}.{INT}", arithmetic},
    {"{min,max}{.relu}.{INT,u16x2,s16x2}", arithmetic},
    {"dp4a.{s32,u32}.{s32,u32}", arithmetic},
    {"dp2a.{lo,hi}.{s32,u32}.{s32,u32}", arithmetic},

    // Bits
    {"{and,or,xor,not}.{pred,BITS}", arithmetic, Rule::Bitwise},
    {"lop3.b32", arithmetic, Rule::Bitwise},
    {"{shl,shr,bfe,brev}.{BITS,INT}", arithmetic, Rule::Shifts},
    {"shf.{l,r}.{clamp,wrap}.b32", arithmetic, Rule::Permutes},
    {"prmt.b32", arithmetic, Rule::Permutes},
    {"bfi.{b32,b64}", arithmetic, Rule::Permutes},
    {"{cnot,popc,clz,fns}.{BITS}", arithmetic},
    {"bfind{.shiftamt}.{s32,s64,u32,u64}", arithmetic},

    // Floating point
    {"{add,sub,mul,mad}{.ROUND}{.ftz}{.sat}.{FLOAT,HALF}", arithmetic},
    {"fma{.ROUND}{.ftz}{.sat,.relu}.{FLOAT,HALF}", arithmetic},
    {"{div,rcp,sqrt}{.approx,.full,.ROUND}{.ftz}.{FLOAT}", arithmetic},
    {"{rsqrt,sin,cos,lg2,ex2,tanh}.approx{.ftz}.{FLOAT,HALF}", arithmetic},
    {"{abs,neg}{.ftz}.{FLOAT,HALF}", arithmetic},
    {"{min,max}{.ftz}{.NaN}.{FLOAT,HALF}", arithmetic},
    {"copysign.{FLOAT}", arithmetic},
    {"testp.{finite,infinite,number,notanumber,normal,subnormal}.{FLOAT}", arithmetic},

    // Comparison and selection
    {"setp.{COMPARE}{.LOGIC}{.ftz}.{SCALAR,HALF}", arithmetic},
    {"set.{COMPARE}{.LOGIC}{.ftz}.{INT,f32,HALF}.{SCALAR,HALF}", arithmetic},
    {"selp.{SCALAR}", arithmetic, Rule::Selects},
    {"slct.{SCALAR}.{s32,f32}", arithmetic},

    // Moves and conversions
    {"mov.{pred,SCALAR}", move, Rule::Copies},
    {"cvt.{s8,u8,INT}.{s8,u8,INT}", arithmetic, Rule::Shifts},
    {"cvt{.ROUND,.rna,.rni,.rzi,.rmi,.rpi}{.ftz}{.sat}{.relu}{.satfinite}.{CONVERTED}.{CONVERTED}", arithmetic},
    {"cvta{.to}.{SPACE}.{u32,u64}", convertAddress},
    {"isspacep.{SPACE}", testAddress},

    // Memory
    {"{ld,ldu}{.weak,.volatile}{.SPACE}{.ca,.cg,.cs,.lu,.cv}{.nc}{.EVICT1}{.EVICT2}{.L2::cache_hint}{.PREFETCH}"
     "{.VECTOR}.{STORED}",
     load},
    {"ld{.mmio}.{relaxed,acquire}.{SCOPE}{.global,.SHARED}{.EVICT1}{.EVICT2}{.L2::cache_hint}{.PREFETCH}{.VECTOR}"
     ".{STORED}",
     load},
    {"st{.weak,.volatile}{.SPACE}{.wb,.cg,.cs,.wt}{.EVICT1}{.EVICT2}{.L2::cache_hint}{.VECTOR}.{STORED}", store},
    {"st{.mmio}.{relaxed,release}.{SCOPE}{.global,.SHARED}{.EVICT1}{.EVICT2}{.L2::cache_hint}{.VECTOR}.{STORED}",
     store},
    {"{atom,red}{.relaxed,.acquire,.release,.acq_rel}{.SCOPE}{.global,.SHARED}.{LOGIC,cas,exch,add,inc,dec,min,max}"
     "{.noftz}{.L2::cache_hint}{.VECTOR}.{SCALAR,HALF}",
     atomic},
    {"fence{.sc,.acq_rel,.acquire,.release}.{SCOPE}", threadFence},
    {"membar.{cta,gl,sys}", threadFence},
    {"{fence,membar}.proxy.alias", noEffect},
    {"fence.proxy.async{.global,.shared::cta,.shared::cluster}", proxyFence},
    {"fence.mbarrier_init.release.cluster", threadFence},
    {"fence.proxy.tensormap::generic.{acquire,release}.{SCOPE}", noEffect},
    {"prefetch{.const,.param}.tensormap", noEffect},
    {"cp.async.{ca,cg}.{OWN_SHARED}.global{.L2::cache_hint}{.PREFETCH}", asyncCopy},
    {"cp.async.{commit_group,wait_group,wait_all}", asyncGroup},
    {"{prefetch,prefetchu}{.global,.local}.{L1,L2,L2::evict_last,L2::evict_normal}", noEffect},

    // Hopper's asynchronous copies
    {"cp.async.bulk.{shared::cta,shared::cluster}.global.mbarrier::complete_tx::bytes{.multicast::cluster}{.L2::cache_"
     "hint}",
     bulkCopy},
    {"cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes", bulkCopy},
    {"cp.async.bulk.global.shared::cta.bulk_group{.L2::cache_hint}", bulkCopy},
    {"cp.async.bulk.tensor.{DIMENSIONS}.{shared::cta,shared::cluster}.global{.tile}.mbarrier::complete_tx::bytes"
     "{.multicast::cluster}{.cta_group::1}{.L2::cache_hint}",
     bulkCopy},
    {"cp.async.bulk.tensor.{DIMENSIONS}.global.shared::cta{.tile}.bulk_group{.L2::cache_hint}", bulkCopy},
    {"cp.reduce.async.bulk.global.shared::cta.bulk_group{.L2::cache_hint}.{LOGIC,add,inc,dec,min,max}{.noftz}.{SCALAR,"
     "f16,bf16}",
     bulkCopy},
    {"cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.{LOGIC,add,inc,dec,min,max}.{BITS,"
     "INT}",
     bulkCopy},
    {"cp.reduce.async.bulk.tensor.{DIMENSIONS}.global.shared::cta.{LOGIC,add,inc,dec,min,max}{.tile}.bulk_group{.L2::"
     "cache_hint}",
     bulkCopy},
    {"cp.async.bulk.prefetch{.tensor}{.DIMENSIONS}.L2.global{.tile}{.L2::cache_hint}", noEffect},
    {"cp.async.bulk.commit_group", bulkGroup},
    {"cp.async.bulk.wait_group{.read}", bulkGroup},
    {"st.async{.weak}{.shared::cluster}.mbarrier::complete_tx::bytes{.v2,.v4}.{SCALAR}", asyncStore},

    // Barriers in memory, and clusters
    {"mbarrier.init{.OWN_SHARED}.b64", mbarrierInit},
    {"mbarrier.inval{.OWN_SHARED}.b64", mbarrierInvalidate},
    {"mbarrier.{arrive,arrive_drop}{.expect_tx,.noComplete}{.release,.relaxed}{.cta,.cluster}{.SHARED}.b64",
     mbarrierUpdate},
    {"mbarrier.{expect_tx,complete_tx}{.relaxed}{.cta,.cluster}{.SHARED}.b64", mbarrierUpdate},
    {"mbarrier.{test_wait,try_wait}{.parity}{.acquire}{.cta,.cluster}{.OWN_SHARED}.b64", mbarrierWait},
    {"cp.async.mbarrier.arrive{.noinc}{.OWN_SHARED}.b64", mbarrierAfterCopies},
    {"barrier.cluster.arrive{.release,.relaxed}{.aligned}", clusterBarrier},
    {"barrier.cluster.wait{.acquire}{.aligned}", clusterBarrier},
    {"mapa{.shared::cluster}.{u32,u64}", mapAddress},
    {"getctarank{.shared::cluster}.{u32,u64}", rankOfAddress},

    // Barriers and collectives
    {"{bar,barrier}{.cta}.{sync,arrive}{.aligned}", barrier},
    {"{bar,barrier}{.cta}.red.popc{.aligned}.u32", barrier},
    {"{bar,barrier}{.cta}.red.{and,or}{.aligned}.pred", barrier},
    {"bar.warp.sync", control<Kind::Exchange>},
    {"shfl.sync.{up,down,bfly,idx}.b32", shuffle, Rule::Copies},
    {"vote.sync.{all,any,uni}.pred", vote},
    {"vote.sync.ballot.b32", vote, Rule::Ballot},
    {"match.{any,all}.sync.{b32,b64}", match},
    {"redux.sync.{add,min,max}.{s32,u32}", reduce},
    {"redux.sync.{LOGIC}.b32", reduce},
    {"redux.sync.{min,max}{.NaN}.f32", reduce},
    {"elect.sync", elect},
    {"activemask.b32", activeMask},

    // Matrices
    {"{ldmatrix,stmatrix}.sync.aligned.m8n8.{x1,x2,x4}{.trans}{.OWN_SHARED}.b16", matrixCopy},
    {"movmatrix.sync.aligned.m8n8.trans.b16", matrixTranspose},
    {"mma.sync.aligned.{MMA_SHAPE}.{row,col}.{row,col}{.rn}{.satfinite}{.and,.xor}{.popc}"
     ".{MMA_TYPE}.{MMA_TYPE}.{MMA_TYPE}.{MMA_TYPE}",
     mma},
    {"wmma.load.{a,b,c}.sync{.aligned}.{row,col}.{WMMA_SHAPE}{.global,.SHARED}.{WMMA_TYPE}", wmmaCopy},
    {"wmma.store.d.sync{.aligned}.{row,col}.{WMMA_SHAPE}{.global,.SHARED}.{WMMA_TYPE}", wmmaCopy},
    {"wmma.mma.sync{.aligned}.{row,col}.{row,col}.{WMMA_SHAPE}{.rn}{.satfinite}"
     ".{WMMA_TYPE}.{WMMA_TYPE}{.WMMA_TYPE}{.WMMA_TYPE}",
     wmmaProduct},
    {"wgmma.mma_async.sync.aligned.m64n*{.satfinite}.{WGMMA_TYPE}.{WGMMA_TYPE}.{WGMMA_TYPE}", wgmma},
    {"wgmma.{commit_group,wait_group}.sync.aligned", wgmmaGroup},
    {"wgmma.fence.sync.aligned", noEffect},

    // Control
    {"bra{.uni}", control<Kind::Branch>},
    {"call{.uni}", control<Kind::Call>},
    {"ret{.uni}", control<Kind::Return>},
    {"exit", control<Kind::Exit>},
    {"trap", trap},
    {"pmevent", marker},
    {"brkpt", noEffect},
    {"nanosleep.u32", noEffect},
    {"griddepcontrol.{wait,launch_dependents}", noEffect},
    {"setmaxnreg.{inc,dec}.sync.aligned.u32", noEffect},
});

const std::vector<ptx::OpcodePattern>& patterns() {
    static const std::vector<ptx::OpcodePattern> all = [] {
        std::vector<ptx::OpcodePattern> parsed;
        parsed.reserve(instructionRows.size());
        for (const Row& row : instructionRows) {
            parsed.emplace_back(row.pattern);
        }
        return parsed;
    }();
    return all;
}

/// `nearest` is the match with the fewest differences.
std::string whyRefused(const ptx::Opcode& opcode, const ptx::OpcodePattern::Match& nearest) {
    if (!nearest.hasName) {
        return fmt::format("{} is not supported", shortened(opcode.name(), 40));
    }
    return nearest.unknown.empty()
               ? "a modifier is missing"
               : fmt::format("its modifier .{} is not supported", shortened(nearest.unknown[0], 40));
}

} // namespace

const std::vector<ptx::Term>& Decoding::terms(std::size_t place) const {
    if (place >= instruction.arguments.size() || instruction.arguments[place].terms.empty()) {
        throw ptx::Unsupported("an operand is missing");
    }
    return instruction.arguments[place].terms;
}

Operation decode(const ptx::Instruction& instruction, const Catalogue& catalogue) {
    const ptx::Opcode opcode(instruction.opcode);
    const auto distanceOf = [](const ptx::OpcodePattern::Match& match) {
        return std::tuple(!match.hasName, match.unknown.size(), match.missing);
    };
    ptx::OpcodePattern::Match nearest;
    for (std::size_t i = 0; i < instructionRows.size(); ++i) {
        ptx::OpcodePattern::Match found = patterns()[i].match(opcode);
        if (found.isExact()) {
            return instructionRows[i].decode({instruction, opcode, catalogue, instructionRows[i].rule});
        }
        if (distanceOf(found) < distanceOf(nearest)) {
            nearest = std::move(found);
        }
    }
    throw ptx::Unsupported(whyRefused(opcode, nearest));
}

} // namespace warplens::trace
