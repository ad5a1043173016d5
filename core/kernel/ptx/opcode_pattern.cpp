#include "core/kernel/ptx/opcode_pattern.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <array>

namespace warplens::ptx {
namespace {

constexpr auto namedSets = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"BITS", "b16,b32,b64"},
    {"INT", "s16,s32,s64,u16,u32,u64"},
    {"FLOAT", "f32,f64"},
    {"HALF", "f16,f16x2,bf16,bf16x2"},
    {"FP8", "e4m3,e5m2,e4m3x2,e5m2x2"},
    {"SCALAR", "BITS,INT,FLOAT"},
    {"STORED", "b8,s8,u8,SCALAR"},
    {"CONVERTED", "s8,u8,INT,FLOAT,HALF,FP8,tf32"},
    {"ROUND", "rn,rz,rm,rp"},
    {"COMPARE", "eq,ne,lt,le,gt,ge,lo,ls,hi,hs,equ,neu,ltu,leu,gtu,geu,num,nan"},
    {"LOGIC", "and,or,xor"},
    {"SCOPE", "cta,cluster,gpu,sys"},
    {"OWN_SHARED", "shared,shared::cta"},
    {"SHARED", "OWN_SHARED,shared::cluster"},
    {"DIMENSIONS", "1d,2d,3d,4d,5d"},
    {"WGMMA_TYPE", "f16,bf16,tf32,f32,e4m3,e5m2,s8,u8,s32"},
    {"SPACE", "global,const,local,param,param::entry,param::func,SHARED"},
    {"VECTOR", "v2,v4,v8"},
    {"EVICT1", "L1::evict_normal,L1::evict_unchanged,L1::evict_first,L1::evict_last,L1::no_allocate"},
    {"EVICT2", "L2::evict_normal,L2::evict_first,L2::evict_last"},
    {"PREFETCH", "L2::64B,L2::128B,L2::256B"},
    {"MMA_SHAPE", "m8n8k4,m8n8k16,m8n8k32,m8n8k128,m16n8k4,m16n8k8,m16n8k16,m16n8k32,m16n8k64,m16n8k128,m16n8k256"},
    {"WMMA_SHAPE", "m16n16k16,m32n8k16,m8n32k16,m16n16k8,m8n8k4"},
    {"WMMA_TYPE", "f16,bf16,tf32,f32,f64,s8,u8,s32"},
    {"MMA_TYPE", "WMMA_TYPE,e4m3,e5m2,s4,u4,b1"},
});

void appendWords(std::vector<std::string_view>& words, std::string_view list) {
    for (const std::string_view word : split(list, ".,{}")) {
        const auto* const set = std::ranges::find(namedSets, word, [](const auto& named) { return named.first; });
        if (set != namedSets.end()) {
            appendWords(words, set->second);
        } else {
            words.push_back(word);
        }
    }
}

} // namespace

OpcodePattern::OpcodePattern(std::string_view text) {
    while (!text.empty()) {
        const bool isOptional = text.starts_with("{.");
        const bool hasBraces = text.starts_with('{') || text.starts_with(".{");
        const std::size_t end = hasBraces ? text.find('}') + 1 : std::min(text.find_first_of(".{", 1), text.size());
        Choice& choice = m_choices.emplace_back(Choice{.isOptional = isOptional});
        appendWords(choice.words, text.substr(0, end));
        text.remove_prefix(end);
    }
}

OpcodePattern::Match OpcodePattern::match(const Opcode& opcode) const {
    Match match{.hasName = std::ranges::count(m_choices.front().words, opcode.name()) > 0};
    if (!match.hasName) {
        return match;
    }
    match.unknown.assign(opcode.words().begin() + 1, opcode.words().end());
    for (const Choice& choice : std::span(m_choices).subspan(1)) {
        const auto taken =
            std::ranges::find_first_of(match.unknown, choice.words, [](std::string_view word, std::string_view wanted) {
                return wanted.ends_with('*') ? word.starts_with(wanted.substr(0, wanted.size() - 1)) : word == wanted;
            });
        if (taken != match.unknown.end()) {
            match.unknown.erase(taken);
        } else if (!choice.isOptional) {
            ++match.missing;
        }
    }
    return match;
}

} // namespace warplens::ptx
