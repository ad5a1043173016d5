#include "core/lang/library/builtin_names.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/atoms/tma.hpp"
#include "core/lang/library/atom_values.hpp"
#include "core/lang/library/cutlass_types.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>

namespace warplens {
namespace {

/// `names` are several spellings of one thing.
struct Alias {
    std::string_view names;
    std::string_view meaning;
};

constexpr auto tags = std::to_array<Alias>({
    {"LayoutLeft GenColMajor", "LayoutLeft"},
    {"LayoutRight GenRowMajor", "LayoutRight"},
    {"RowMajor", "RowMajor"},
    {"ColumnMajor", "ColumnMajor"},
    {"void", "void"},
    {"Sm70", "Sm70"},
    {"Sm75", "Sm75"},
    {"Sm80", "Sm80"},
    {"Sm86", "Sm86"},
    {"Sm89", "Sm89"},
    {"Sm90", "Sm90"},
    {"Sm100", "Sm100"},
    {"Sm120", "Sm120"},
});

/// The first spelling names the family, and its members are in the order of their numbers.
constexpr auto families = std::to_array<Alias>({
    {"Major OperandMajorMode", "K MN"},
    {"ScaleIn", "Neg One"},
    {"ScaleOut", "Zero One"},
    {"Saturate", "False True"},
    {"SparseSel", "Zero One"},
    {"OperandSource", "RMEM SMEM TMEM"},
    {"CtaGroup", "ONE TWO"},
    {"Repetition", "x1 x2 x4 x8 x16 x32 x64 x128"},
    {"Pack", "NONE PACK_16b_IN_32b"},
    {"Unpack", "NONE UNPACK_32b_IN_16b"},
    {"LayoutEnum", "ROW_MAJOR COL_MAJOR"},
    {"LoadCacheMode", "ALWAYS GLOBAL STREAMING LAST_USE NONE"},
    {"AddressSpace", "generic gmem smem rmem tmem"},
    {"SmemLayoutAtomKind", "K_INTER K_SW32 K_SW64 K_SW128 MN_INTER MN_SW32 MN_SW64 MN_SW128 MN_SW128_32B"},
});

constexpr auto typeAliases = std::to_array<Alias>({
    {"half nv_half __nv_half", "__half"},
    {"half2 nv_half2", "__half2"},
    {"nv_bfloat16", "__nv_bfloat16"},
    {"nv_bfloat162", "__nv_bfloat162"},
    {"Boolean", "bool"},
    {"Float16 float16", "f16"},
    {"BFloat16 bfloat16", "bf16"},
    {"Float32 float32", "f32"},
    {"TFloat32", "tf32"},
    {"Float64 float64", "f64"},
    {"Float8E4M3FN Float8E4M3 float8_e4m3fn float8e4nv", "e4m3"},
    {"Float8E5M2 float8_e5m2 float8e5", "e5m2"},
    {"Float4E2M1FN", "e2m1"},
    {"Float6E2M3FN", "e2m3"},
    {"Float6E3M2FN", "e3m2"},
    {"Float8E8M0FNU", "ue8m0"},
    {"Int4", "s4"},
    {"Int8 int8", "s8"},
    {"Uint8 uint8", "u8"},
    {"short Int16 int16", "s16"},
    {"Uint16", "u16"},
    {"int signed Int32 int32", "s32"},
    {"unsigned uint Uint32", "u32"},
    {"long ptrdiff_t intptr_t ssize_t Int64 int64", "s64"},
    {"size_t uintptr_t Uint64", "u64"},
    {"Int128 Uint128", "u128"},
});

constexpr auto constants = std::to_array<Alias>({
    {"false", "0"},
    {"true", "1"},
    {"NumThreadsPerQuad NumWarpsPerWarpGroup", "4"},
    {"NumThreadsPerQuadPair", "8"},
    {"NumThreadsPerHalfWarp", "16"},
    {"NumThreadsPerWarp warpSize", "32"},
    {"NumThreadsPerWarpGroup", "128"},
    {"WARP_SIZE", "_32"},
    {"WARPS_PER_WARPGROUP", "_4"},
    {"THREADS_PER_WARPGROUP", "_128"},
    {"DP_b", "_2097152"},
    {"false_type", "_0"},
    {"true_type", "_1"},
});

const Alias* findAlias(std::span<const Alias> aliases, std::string_view name) {
    const auto found = std::ranges::find_if(aliases, [&](const Alias& alias) { return isAmong(name, alias.names); });
    return found == aliases.end() ? nullptr : &*found;
}

/// Most names that are asked for are in no table, which this finds out without searching them.
const Alias* findListed(std::span<const Alias> aliases, std::string_view name) {
    static const std::unordered_set<std::string_view> listed = [] {
        std::unordered_set<std::string_view> names;
        for (const std::span<const Alias> table :
             std::initializer_list<std::span<const Alias>>{tags, families, typeAliases, constants}) {
            for (const Alias& alias : table) {
                std::ranges::copy(split(alias.names, " "), std::inserter(names, names.end()));
            }
        }
        return names;
    }();
    return listed.contains(name) ? findAlias(aliases, name) : nullptr;
}

std::optional<Value> plainValue(std::string_view name) {
    if (isAmong(name, "_ X Underscore None")) {
        return underscore();
    }
    if (isAmong(name, "nullptr NULL DescriptorIterator")) {
        return Iterator{name.starts_with('D') ? Iterator::Kind::GmmaDescriptor : Iterator::Kind::Pointer};
    }
    if (const Alias* constant = findListed(constants, name)) {
        const bool isStatic = constant->meaning.starts_with('_');
        const std::int64_t number = parseNumber(constant->meaning.substr(isStatic ? 1 : 0)).value_or(0);
        return isStatic ? Integer::fixed(number) : Integer::dynamic(number);
    }
    if (findTmaOperation(name) != nullptr || name.starts_with("CU_TENSOR_MAP_")) {
        return Symbol{std::string(name)};
    }
    if (name.starts_with("_m") && isAmong(name.substr(2), "1 2 3 4 5 6 7 8 9 10 12 16 24 32")) {
        return Integer::fixed(-parseNumber(name.substr(2)).value_or(0));
    }
    if (const Alias* tag = findListed(tags, name)) {
        return Symbol{std::string(tag->meaning)};
    }
    if (const Alias* family = findListed(families, name)) {
        return Symbol{std::string(family->names.substr(0, family->names.find(' ')))};
    }
    const Alias* const alias = findListed(typeAliases, name);
    if (const std::optional<ElementType> type = findCudaType(alias != nullptr ? alias->meaning : name)) {
        return *type;
    }
    for (const ElementType& type : elementTypes()) {
        if (alias != nullptr ? type.name == alias->meaning : type.cppName == name) {
            return type;
        }
    }
    return std::nullopt;
}

/// `Layout_K_SW128_Atom_Bits` and `Layout_SW128_Atom<T, Major::K>` are other ways to name `Layout_K_SW128_Atom<T>`.
const CatalogueEntry* findRespeltLayoutAtom(std::string_view name, std::string_view major, const Catalogue& catalogue) {
    constexpr std::string_view prefix = "Layout_";
    constexpr std::string_view ending = "_Bits";
    if (!name.starts_with(prefix)) {
        return nullptr;
    }
    return catalogue.find(name.ends_with(ending) ? std::string(name.substr(0, name.size() - ending.size()))
                                                 : fmt::format("{}{}_{}", prefix, major, name.substr(prefix.size())));
}

/// CuTe's names for the layouts of operands, which a source's own MMA_Traits may use: a member of an atom, and the
/// atom.
std::optional<std::pair<std::string_view, std::string>> findOperandLayout(std::string_view name) {
    constexpr std::string_view ofC = "CLayout_64x";
    if (name.starts_with(ofC)) {
        return std::pair("CLayout", fmt::format("SM90_64x{}x8_F32TF32TF32_SS_TN", name.substr(ofC.size())));
    }
    constexpr auto ofAtoms = std::to_array<Alias>({
        {"ALayout_64x8", "SM90_64x8x8_F32TF32TF32_RS_TN"},
        {"ALayout_64x16", "SM90_64x8x16_F16F16F16_RS"},
        {"ALayout_64x32", "SM90_64x8x32_S32S8S8_RS_TN"},
        {"ALayout_64x64", "GMMA_64x8x64_S32S8S8_RS_TN"},
        {"SM80_16x8_Row", "SM80_16x8x8_F16F16F16F16_TN"},
        {"SM80_8x8_Row", "SM80_8x8x16_S32S8S8S32_TN"},
    });
    const Alias* const found = findAlias(ofAtoms, name);
    return found == nullptr
               ? std::nullopt
               : std::optional(std::pair(name.starts_with('A') ? "ALayout" : "CLayout", std::string(found->meaning)));
}

} // namespace

bool isBuiltinName(std::string_view name, const Catalogue& catalogue) {
    return plainValue(name) || findOperandLayout(name) || catalogue.find(name) != nullptr ||
           findRespeltLayoutAtom(name, "K", catalogue) != nullptr;
}

Value builtinValue(Call& call) {
    if (std::optional<Value> value = plainValue(call.name)) {
        return *value;
    }
    if (const auto operand =
            findOperandLayout(call.name == "CLayout_64xN" ? fmt::format("CLayout_64x{}", call.templateNumber(0))
                                                          : std::string(call.name))) {
        Call quiet{.name = call.name, .context = call.context};
        return call.forward(operand->first, {atomNamed(operand->second, {}, quiet)});
    }
    const Catalogue& catalogue = call.context->catalogue;
    const CatalogueEntry* entry = catalogue.find(call.name);
    if (entry != nullptr && entry->isAmd()) {
        const std::vector<std::string_view> parts = split(call.path, ":.");
        const AmdFamily family =
            amdFamilyNamed(parts.size() > 1 ? parts[parts.size() - 2] : "").value_or(call.context->architecture.amd);
        return valueOfEntry(catalogue.requireAmd(call.name, family), call);
    }
    if (entry == nullptr) {
        const bool isOfBits = call.name.ends_with("_Bits");
        entry = findRespeltLayoutAtom(call.name, isOfBits ? "" : unqualified(toString(call.templateArgument(1))),
                                      catalogue);
        call.templateArguments = {isOfBits ? elementNamed("b1") : call.templateArgument(0)};
    }
    return valueOfEntry(entry != nullptr ? *entry : catalogue.require(call.name), call);
}

bool isTagFamily(std::string_view name) {
    return findListed(families, name) != nullptr;
}

Value memberOfTag(const Symbol& tag, std::string_view member) {
    if (tag.name.starts_with("Sm") && member == "kMinComputeCapability") {
        return Integer::dynamic(parseNumber(tag.name.substr(2)).value_or(0));
    }
    if (std::optional<Value> constant = memberOfCutlassType(tag, member)) {
        return *constant;
    }
    const Alias* const family = findAlias(families, tag.name);
    if (family == nullptr || !isAmong(member, family->meaning)) {
        throw InputError(fmt::format("{} has no member '{}'", tag.name, shortened(member, 40)),
                         family == nullptr ? "" : fmt::format("it has {}", family->meaning));
    }
    return Symbol{fmt::format("{}::{}", tag.name, member)};
}

std::optional<Value> enumeratorOf(std::string_view family, std::int64_t number) {
    const Alias* const found = findAlias(families, family);
    const std::vector<std::string_view> members = split(found != nullptr ? found->meaning : "", " ");
    const std::int64_t index = family == "ScaleIn" && number == -1 ? 0 : number;
    if (index < 0 || index >= std::ssize(members)) {
        return std::nullopt;
    }
    return Symbol{fmt::format("{}::{}", family, members[static_cast<std::size_t>(index)])};
}

std::string_view whyNotModelled(std::string_view name) {
    const std::string lower = lowercase(name);
    if (holds(lower, "im2col")) {
        return "warplens does not model the im2col mode of TMA";
    }
    return "";
}

std::vector<std::string_view> tagAndTypeNames() {
    std::vector<std::string_view> names;
    for (const std::span<const Alias> table :
         {std::span<const Alias>(tags).first(2), std::span<const Alias>(families)}) {
        for (const Alias& alias : table) {
            std::ranges::copy(split(alias.names, " "), std::back_inserter(names));
        }
    }
    for (const Alias& alias : typeAliases) {
        std::ranges::copy_if(split(alias.names, " "), std::back_inserter(names),
                             [](std::string_view name) { return isCapital(name.front()); });
    }
    std::ranges::transform(elementTypes(), std::back_inserter(names), &ElementType::cppName);
    return names;
}

std::vector<std::string_view> builtinNames(const Catalogue& catalogue) {
    std::vector<std::string_view> names = catalogue.names();
    std::ranges::copy(tagAndTypeNames(), std::back_inserter(names));
    return names;
}

} // namespace warplens
