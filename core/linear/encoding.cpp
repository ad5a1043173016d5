#include "core/linear/encoding.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace warplens::linear {
namespace {

struct Spelling {
    std::string_view name;
    std::string_view keys; ///< In the order in which Triton prints them.
};

constexpr auto spellings = std::to_array<Spelling>({
    {"blocked", "sizePerThread threadsPerWarp warpsPerCTA order CGALayout"},
    {"linear", "register lane warp block"},
    {"nvidia_mma", "versionMajor versionMinor warpsPerCTA CGALayout instrShape"},
    {"amd_mfma", "version warpsPerCTA instrShape isTransposed CGALayout tilesPerWarp elementBitWidth"},
    {"amd_wmma", "version isTranspose warpsPerCTA CGALayout tilesPerWarp instrShape"},
    {"slice", "dim parent"},
    {"dot_op", "opIdx parent kWidth"},
    {"swizzled_shared", "vec perPhase maxPhase order CGALayout"},
    {"amd_rotating_shared", "vec perPhase maxPhase order CGALayout"},
    {"nvmma_shared", "swizzlingByteWidth transposed elementBitWidth fp4Padded rank CGALayout"},
    {"padded_shared", "padding offset block order shape"},
    {"shared_linear", "offset block alignment"},
    {"tensor_memory_encoding", "blockM blockN colStride unpacked CTASplitM CTASplitN CGALayout twoCTAs"},
    {"tensor_memory_scales_encoding", "CTASplitM CTASplitN CGALayout"},
});

constexpr std::string_view flagKeys = "isTransposed isTranspose transposed fp4Padded unpacked twoCTAs";
constexpr std::int64_t maxParameter = std::int64_t{1} << 30;

std::string textOf(const Numbers& numbers) {
    if (numbers.isLeaf()) {
        return std::to_string(numbers.leaf());
    }
    std::vector<std::string> items;
    for (const Numbers& item : numbers.modes()) {
        items.push_back(textOf(item));
    }
    return '[' + join(items, ", ") + ']';
}

const Numbers& parameterOf(const Encoding& encoding, std::string_view key) {
    const auto found = encoding.parameters.find(key);
    if (found == encoding.parameters.end()) {
        encoding.refuse(fmt::format("needs {}", key));
    }
    return found->second;
}

std::int64_t numberIn(const Encoding& encoding, std::string_view key, const Numbers& numbers) {
    if (!numbers.isLeaf() || numbers.leaf() < 0 || numbers.leaf() > maxParameter) {
        encoding.refuse(
            fmt::format("has {} in {}, where a number from 0 to 2^30 should be", shortened(textOf(numbers), 40), key));
    }
    return numbers.leaf();
}

std::vector<std::int64_t> listIn(const Encoding& encoding, std::string_view key, const Numbers& numbers,
                                 std::optional<std::size_t> length) {
    if (numbers.isLeaf() || numbers.rank() != length.value_or(numbers.rank())) {
        encoding.refuse(fmt::format("has {} in {}, where a list{} should be", shortened(textOf(numbers), 40), key,
                                    length ? " of " + counted(static_cast<std::int64_t>(*length), "number") : ""));
    }
    std::vector<std::int64_t> list;
    for (const Numbers& item : numbers.modes()) {
        list.push_back(numberIn(encoding, key, item));
    }
    return list;
}

void requirePowerOfTwo(const Encoding& encoding, std::string_view key, std::int64_t number) {
    if (!std::has_single_bit(static_cast<std::uint64_t>(number))) {
        encoding.refuse(fmt::format("has {} in {}, which is not a power of two", number, key));
    }
}

/// The length of the first basis.
std::size_t rankOfBases(const Encoding& encoding) {
    for (const char* key : {registerInput, laneInput, warpInput, offsetInput, blockInput}) {
        if (encoding.has(key) && parameterOf(encoding, key).rank() > 0) {
            return parameterOf(encoding, key)[0].rank();
        }
    }
    encoding.refuse("has no basis, so its rank is not known");
}

std::size_t uncheckedRankOf(const Encoding& encoding) {
    using enum Encoding::Kind;
    if (encoding.parent) {
        return encoding.parent->rank() - (encoding.kind == Slice ? 1 : 0);
    }
    if (encoding.kind == NvmmaShared) {
        const bool hasCluster = encoding.has("CGALayout") && parameterOf(encoding, "CGALayout").rank() > 0;
        return encoding.number("rank", hasCluster ? parameterOf(encoding, "CGALayout")[0].rank() : 2);
    }
    if (encoding.kind >= TensorMemory) {
        return 2;
    }
    if (encoding.kind == Linear || encoding.kind == SharedLinear || encoding.has(offsetInput)) {
        return rankOfBases(encoding);
    }
    return encoding.list(encoding.isShared() || encoding.kind == Blocked ? "order" : "warpsPerCTA").size();
}

std::string paddingTextOf(const Encoding& encoding) {
    std::vector<std::string> pairs;
    for (const Coordinate& pair : encoding.lists("padding", 2)) {
        pairs.push_back(fmt::format("{}:+{}", pair[0], pair[1]));
    }
    return pairs.empty() ? "" : '[' + join(pairs, ", ") + "] ";
}

} // namespace

Numbers listOf(std::span<const std::int64_t> numbers) {
    return Numbers(Numbers::Modes(numbers.begin(), numbers.end()));
}

Numbers listOf(std::span<const Coordinate> lists) {
    Numbers::Modes items;
    for (const Coordinate& list : lists) {
        items.push_back(listOf(list));
    }
    return Numbers(std::move(items));
}

std::int64_t Encoding::number(std::string_view key, std::optional<std::int64_t> otherwise) const {
    return otherwise && !has(key) ? *otherwise : numberIn(*this, key, parameterOf(*this, key));
}

std::int64_t Encoding::powerOfTwo(std::string_view key) const {
    requirePowerOfTwo(*this, key, number(key));
    return number(key);
}

std::vector<std::int64_t> Encoding::list(std::string_view key, std::optional<std::size_t> length) const {
    return listIn(*this, key, parameterOf(*this, key), length);
}

std::vector<std::int64_t> Encoding::powersOfTwo(std::string_view key, std::size_t length) const {
    std::vector<std::int64_t> numbers = list(key, length);
    for (const std::int64_t one : numbers) {
        requirePowerOfTwo(*this, key, one);
    }
    return numbers;
}

std::vector<std::int64_t> Encoding::order() const {
    std::vector<std::int64_t> dims = list("order", rank());
    for (std::int64_t dim = 0; dim < std::ssize(dims); ++dim) {
        if (std::ranges::count(dims, dim) != 1) {
            refuse(fmt::format("has the order {}, which does not name each dimension once", textOf(listOf(dims))));
        }
    }
    return dims;
}

std::vector<Coordinate> Encoding::lists(std::string_view key, std::size_t length) const {
    std::vector<Coordinate> all;
    if (has(key)) {
        for (const Numbers& item : parameterOf(*this, key).modes()) {
            all.push_back(listIn(*this, key, item, length));
        }
    }
    if (all.size() > LinearLayout::maxBits) {
        refuse(
            fmt::format("has {} items in {}, which is past the limit of {}", all.size(), key, LinearLayout::maxBits));
    }
    return all;
}

std::size_t Encoding::rank() const {
    const std::size_t dims = uncheckedRankOf(*this);
    if (dims < 1 || dims > maxRank) {
        refuse(fmt::format("has {} dimensions, but must have from 1 to {}", dims, maxRank));
    }
    return dims;
}

bool Encoding::operator==(const Encoding& other) const {
    return kind == other.kind && parameters == other.parameters &&
           (parent && other.parent ? *parent == *other.parent : parent == other.parent);
}

void Encoding::refuse(const std::string& cause, std::string hint) const {
    throw InputError(fmt::format("the {} layout {}", nameOf(kind), cause), std::move(hint));
}

std::string_view nameOf(Encoding::Kind kind) {
    return spellings[static_cast<std::size_t>(kind)].name;
}

Encoding::Kind kindNamed(std::string_view name) {
    std::vector<std::string_view> names(spellings.size());
    std::ranges::transform(spellings, names.begin(), &Spelling::name);
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        throw InputError(fmt::format("'{}' is not a layout of Triton 3.6", shortened(name, 60)),
                         didYouMean(name, names));
    }
    return static_cast<Encoding::Kind>(found - names.begin());
}

void requireKnownKeys(const Encoding& encoding) {
    const std::string_view keys = spellings[static_cast<std::size_t>(encoding.kind)].keys;
    for (const auto& [key, value] : encoding.parameters) {
        if (!isAmong(key, keys) || key == "parent") {
            const std::string near = didYouMean(key, split(keys, " "));
            encoding.refuse(fmt::format("has no parameter '{}' in Triton 3.6", shortened(key, 60)),
                            near.empty() ? fmt::format("it has {}", keys) : near);
        }
    }
    if (isAmong("parent", keys) != (encoding.parent != nullptr)) {
        encoding.refuse(encoding.parent ? "takes no parent" : "needs a parent");
    }
    int depth = 0;
    for (const Encoding* ancestor = encoding.parent.get(); ancestor != nullptr; ancestor = ancestor->parent.get()) {
        if (!ancestor->isDistributed() || ++depth > Encoding::maxDepth) {
            encoding.refuse(ancestor->isDistributed() ? "is nested too deeply" : "needs a parent that is in registers");
        }
    }
}

std::string toString(const Encoding& encoding) {
    std::vector<std::string> parts;
    for (const std::string_view key : split(spellings[static_cast<std::size_t>(encoding.kind)].keys, " ")) {
        if (key == "parent") {
            parts.push_back("parent = " + toString(*encoding.parent));
        } else if (encoding.has(key) && isAmong(key, flagKeys)) {
            parts.push_back(fmt::format("{} = {}", key, encoding.flag(key)));
        } else if (encoding.has(key) && !isAmong(key, "padding alignment")) {
            parts.push_back(fmt::format("{} = {}", key, textOf(parameterOf(encoding, key))));
        }
    }
    if (encoding.kind >= Encoding::Kind::TensorMemory) {
        return fmt::format("#ttng.{}<{}>", nameOf(encoding.kind), join(parts, ", "));
    }
    const bool isAligned = encoding.kind == Encoding::Kind::SharedLinear;
    return fmt::format("#ttg.{}<{}{{{}}}{}>", nameOf(encoding.kind), paddingTextOf(encoding), join(parts, ", "),
                       isAligned ? fmt::format(", alignment = {}", encoding.number("alignment", 16)) : "");
}

} // namespace warplens::linear
