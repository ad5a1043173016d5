#include "core/lang/editing/telling_name.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

namespace warplens {
namespace {

enum class Interest : std::uint8_t { None, Built, Layout, Atom, TiledCopy, SwizzledTile, TiledMma };

Interest interestOf(const NamedValue& named) {
    std::string word = lowercase(unqualified(named.name));
    std::erase(word, '_');
    if (named.isBuilt) {
        return Interest::Built;
    }
    if (!named.value) {
        if (named.missing.empty() || !(holds(word, "tiledmma") || holds(word, "layout") || holds(word, "tile"))) {
            return Interest::None;
        }
        return holds(word, "tiledmma") ? Interest::TiledMma : Interest::Layout;
    }
    const Value& value = *named.value;
    if (value.get<TiledMma>() != nullptr || value.get<TiledCopy>() != nullptr) {
        return value.get<TiledMma>() != nullptr ? Interest::TiledMma : Interest::TiledCopy;
    }
    if (hasLayout(value)) {
        return asComposed(value).swizzling && !holds(word, "atom") ? Interest::SwizzledTile : Interest::Layout;
    }
    if (value.get<MmaAtom>() != nullptr) {
        return Interest::Atom;
    }
    return hasPicture(value) && value.get<IntTuple>() == nullptr ? Interest::Layout : Interest::None;
}

} // namespace

std::string mostTellingName(const Outline& outline) {
    if (outline.language == Language::Ttgir) {
        return {}; // A module's own subject is the most telling.
    }
    const NamedValue* best = nullptr;
    Interest highest = Interest::None;
    for (const NamedValue& named : outline.names) {
        const Interest interest = interestOf(named);
        if (interest > highest || (interest == highest && interest == Interest::Layout)) {
            best = &named;
            highest = interest;
        }
    }
    return outline.endsInside && best != nullptr ? best->name : "";
}

} // namespace warplens
