#include "core/lang/ttgir/older_spellings.hpp"

#include "core/base/words.hpp"

namespace warplens::ttgir {
namespace {

using linear::Coordinate;
using linear::Encoding;

void rename(Encoding& encoding, const char* old, const char* now) {
    if (auto node = encoding.parameters.extract(old)) {
        encoding.parameters.try_emplace(now, node.mapped());
    }
}

/// Along each dimension in turn, the first CTAs split the tensor and the others hold copies.
void joinCluster(Encoding& encoding) {
    if (!encoding.has("CTAsPerCGA")) {
        return;
    }
    const std::size_t rank = encoding.list("CTAsPerCGA").size();
    const linear::Shape ctas = encoding.powersOfTwo("CTAsPerCGA", rank);
    const linear::Shape parts = encoding.powersOfTwo("CTASplitNum", rank);
    std::vector<Coordinate> bases;
    for (const std::size_t dim : encoding.list("CTAOrder", rank)) {
        if (dim >= rank || rank > linear::maxRank || parts[dim] > ctas[dim]) {
            encoding.refuse("has a CTAsPerCGA, a CTASplitNum and a CTAOrder that do not fit together");
        }
        for (std::int64_t step = 1; step < ctas[dim]; step *= 2) {
            bases.emplace_back(rank)[dim] = step < parts[dim] ? step : 0;
        }
    }
    std::erase_if(encoding.parameters,
                  [](const auto& entry) { return isAmong(entry.first, "CTAsPerCGA CTASplitNum CTAOrder"); });
    if (!bases.empty()) {
        encoding.parameters.emplace("CGALayout", linear::listOf(bases));
    }
}

/// `shared` with a leading offset became `nvmma_shared`, and otherwise `swizzled_shared`.
void splitShared(Encoding& encoding) {
    const bool isForWgmma = encoding.flag("hasLeadingOffset");
    encoding.parameters.erase("hasLeadingOffset");
    if (!isForWgmma) {
        return;
    }
    const std::int64_t bytes = 16 * encoding.powerOfTwo("maxPhase");
    if (bytes * encoding.powerOfTwo("perPhase") != 128 || encoding.rank() != 2) {
        encoding.refuse("has a leading offset, but none of wgmma's swizzles");
    }
    encoding.parameters.insert({{"swizzlingByteWidth", bytes},
                                {"transposed", encoding.order().front() == 0 ? 1 : 0},
                                {"elementBitWidth", 128 / encoding.powerOfTwo("vec")}});
    std::erase_if(encoding.parameters,
                  [](const auto& entry) { return isAmong(entry.first, "vec perPhase maxPhase order"); });
    encoding.kind = Encoding::Kind::NvmmaShared;
}

} // namespace

Encoding::Kind kindSpelt(std::string_view name) {
    if (name == "shared") {
        return Encoding::Kind::SwizzledShared;
    }
    return name == "mma" ? Encoding::Kind::NvidiaMma : linear::kindNamed(name);
}

Encoding encodingSpelt(std::string_view name, Encoding parameters) {
    Encoding encoding = std::move(parameters);
    joinCluster(encoding);
    if (name == "shared") {
        splitShared(encoding);
    } else if (encoding.kind == Encoding::Kind::NvidiaMma && encoding.number("versionMajor", 0) == 2) {
        encoding.parameters.try_emplace("instrShape", linear::listOf(linear::Shape{16, 8}));
    } else if (encoding.kind == Encoding::Kind::AmdMfma) {
        rename(encoding, "versionMajor", "version");
        rename(encoding, "elementType", "elementBitWidth");
        encoding.parameters.erase("versionMinor");
    } else if (encoding.kind == Encoding::Kind::AmdWmma) {
        rename(encoding, "isTransposed", "isTranspose");
    }
    linear::requireKnownKeys(encoding);
    return encoding;
}

} // namespace warplens::ttgir
