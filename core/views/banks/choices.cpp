#include "core/views/banks/choices.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/layout/flat_layout.hpp"
#include "core/lang/editing/name_at.hpp"
#include "core/views/banks/copy_kind.hpp"
#include "core/views/banks/triton_choices.hpp"
#include "core/views/common/expressions.hpp"

#include <algorithm>
#include <cctype>

namespace warplens {
namespace {

constexpr std::size_t maxOperandCopies = 48;

/// Goes by CUTLASS's habits: `SmemLayoutA` or `sA`, but `SmemLayoutAtom` for a part.
bool isNamedAsShared(const std::string& name) {
    const std::string_view own = unqualified(name);
    const std::string lower = lowercase(own);
    const bool hasPrefix = own.size() > 1 && own[0] == 's' && std::isupper(static_cast<unsigned char>(own[1])) != 0;
    return (hasPrefix || lower.find("smem") != std::string::npos) && lower.find("atom") == std::string::npos;
}

bool mayBeTile(const NamedValue& named) {
    return isNamedAsShared(named.name) &&
           (named.value ? isRouteLayout(*named.value) : holds(lowercase(unqualified(named.name)), "layout"));
}

bool isNamedAsTiled(const NamedValue& named) {
    std::string word = lowercase(unqualified(named.name));
    std::erase(word, '_');
    return holds(word, "tiledmma") || holds(word, "tiledcopy");
}

void guessLayouts(BanksOptions& options, const Outline& outline) {
    const std::vector<std::string> layouts = namesThatFit(outline, isRouteLayout);
    const auto named = std::ranges::find_if(layouts, isNamedAsShared);
    if (const auto tile = std::ranges::find_if(outline.names, mayBeTile);
        named == layouts.end() && tile != outline.names.end()) {
        options.smem = tile->name; // It has no value, and the error will say why.
        return;
    }
    if (layouts.empty()) {
        return;
    }
    options.smem = named != layouts.end() ? *named : layouts.front();
    // `gA` goes with `sA`, if all its strides are known.
    std::string global = options.smem;
    global[global.size() - unqualified(global).size()] = 'g';
    const auto partner = std::ranges::find(outline.names, global, &NamedValue::name);
    const std::optional<Value> value = partner != outline.names.end() ? partner->value : std::nullopt;
    if (global != options.smem && value && isRouteLayout(*value) && toString(*value).find('?') == std::string::npos) {
        options.gmem = global;
    }
}

std::string_view ownerOf(std::string_view name) {
    return ownerAndWord(name).first;
}

/// The names that hold a `Kind`: those beside the tile if there are any, and otherwise all.
template <class Kind>
std::vector<std::pair<std::string, const Kind*>> namesNear(const std::string& tile, const Outline& outline) {
    std::vector<std::pair<std::string, const Kind*>> names;
    for (const NamedValue& named : outline.names) {
        if (const Kind* const value = named.value ? named.value->get<Kind>() : nullptr) {
            names.emplace_back(named.name, value);
        }
    }
    const auto isBeside = [&](const auto& named) { return ownerOf(named.first) == ownerOf(tile); };
    if (std::ranges::any_of(names, isBeside)) {
        std::erase_if(names, std::not_fn(isBeside));
    }
    return names;
}

struct CopyOffer {
    CopyChoice choice;
    TiledCopy copy;
};

std::string nameOfInstruction(const CopyAtom& atom) {
    return atom.instruction ? atom.instruction->name : "";
}

bool moves(const CopyAtom& atom, std::string_view mnemonic) {
    return atom.instruction && atom.instruction->ptx.starts_with(mnemonic);
}

/// False where a kernel would not pair them: `ldmatrix` loads A and B, `stmatrix` stores C, and `cp.async` neither.
bool suits(const CopyAtom& atom, Operand operand) {
    return !moves(atom, "cp.") && !moves(atom, operand == Operand::C ? "ldmatrix" : "stmatrix");
}

void addOperandCopies(std::vector<CopyOffer>& offers, const std::string& tile, const Outline& outline) {
    const auto isKnown = [&](const TiledCopy& copy) {
        return std::ranges::any_of(offers, [&](const CopyOffer& offer) {
            return offer.copy.purpose && offer.copy.purpose->operand == copy.purpose->operand &&
                   nameOfInstruction(offer.copy.atom) == nameOfInstruction(copy.atom) &&
                   toString(offer.copy) == toString(copy);
        });
    };
    const auto mmas = namesNear<TiledMma>(tile, outline);
    std::size_t tried = 0;
    for (const auto& [atomName, atom] : namesNear<CopyAtom>(tile, outline)) {
        for (std::size_t i = 0; i < 3 * mmas.size() && tried < maxOperandCopies; ++i) {
            const auto& [mmaName, mma] = mmas[i / 3];
            const Operand operand = std::array{Operand::A, Operand::B, Operand::C}[i % 3];
            if (!suits(*atom, operand)) {
                continue;
            }
            ++tried;
            try {
                if (TiledCopy copy = tiledCopyFor(*atom, *mma, operand); !isKnown(copy)) {
                    offers.push_back(
                        {{copyForOperand(atomName, mmaName, operand),
                          copyForOperand(ownerAndWord(atomName).second, ownerAndWord(mmaName).second, operand)},
                         std::move(copy)});
                }
            } catch (const InputError&) {
                continue; // CuTe cannot make a copy of these two, so there is none to offer.
            }
        }
    }
}

std::vector<CopyOffer> offersFor(const std::string& tile, const Outline& outline) {
    std::vector<CopyOffer> offers;
    for (const auto& [name, copy] : namesNear<TiledCopy>(tile, outline)) {
        offers.push_back(
            {{name, ownerOf(name) == ownerOf(tile) ? std::string(ownerAndWord(name).second) : name}, *copy});
    }
    addOperandCopies(offers, tile, outline);
    return offers;
}

/// Goes by the letter in `sA`, `SmemLayoutKV` or `sO_layout`.
Operand operandNamedBy(const std::string& tile) {
    const std::string_view word = unqualified(tile);
    const std::string letters = lowercase(word);
    const auto has = [&](std::string_view capitals) {
        const std::size_t last = word.find_last_of("ABCDKOQV");
        const bool hasSuffix = letters.size() > 2 && letters[letters.size() - 2] == '_';
        const char letter = hasSuffix ? static_cast<char>(std::toupper(static_cast<unsigned char>(letters.back())))
                                      : word[std::min(last, word.size() - 1)];
        return capitals.find(letter) != std::string_view::npos;
    };
    if (word.empty() || !has("BKVCDO")) {
        return Operand::A;
    }
    return has("BKV") ? Operand::B : Operand::C;
}

/// True if the tile is contiguous along its first mode, which an `ldmatrix` must then transpose.
bool needsTransposing(const std::string& tile, const Outline& outline) {
    const auto named = std::ranges::find(outline.names, tile, &NamedValue::name);
    const std::optional<Value> value = named != outline.names.end() ? named->value : std::nullopt;
    if (!value || !isRouteLayout(*value)) {
        return false;
    }
    const IntTuple strides = asTensor(*value).layout.layout[0].stride();
    return std::ranges::any_of(strides.leaves(), [](const Integer& one) { return one.isKnown() && one.number() == 1; });
}

/// The first copy that was made for no operand, and the one made for an operand that suits the tile best.
std::vector<std::string> likeliestCopies(const std::string& tile, const Outline& outline) {
    std::vector<CopyOffer> offers = offersFor(tile, outline);
    const int bits = offers.empty() ? 0 : offers.front().copy.atom.valueBits;
    std::erase_if(offers, [&](const CopyOffer& offer) { return offer.copy.atom.valueBits != bits; });
    const Operand operand = operandNamedBy(tile);
    const bool transposes = needsTransposing(tile, outline);
    const auto merit = [&](const CopyOffer& offer) {
        const CopyAtom& atom = offer.copy.atom;
        const bool isTransposing = atom.instruction && holds(atom.instruction->ptx, ".trans");
        return std::array{offer.copy.purpose != nullptr, offer.copy.purpose && offer.copy.purpose->operand == operand,
                          !holds(offer.choice.text, " for "), moves(atom, "ldmatrix") || moves(atom, "stmatrix"),
                          isTransposing == transposes};
    };
    std::vector<std::string> copies;
    if (const auto plain = std::ranges::find_if(offers, [](const CopyOffer& offer) { return !offer.copy.purpose; });
        plain != offers.end()) {
        copies.push_back(plain->choice.text);
    }
    if (const auto best = std::ranges::max_element(offers, {}, merit); best != offers.end() && best->copy.purpose) {
        copies.push_back(best->choice.text);
    }
    return copies;
}

/// The role that the last of `copies` has among them, or nothing if the bank model does not cover one.
std::optional<bool> lastWrites(std::span<const NamedCopy> copies, const Catalogue& catalogue) {
    try {
        return copyKindsOf(copies, catalogue).back().access.isStore;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

} // namespace

std::vector<CopyChoice> copyChoices(const BanksOptions& options, const Outline& outline, const Catalogue& catalogue) {
    // Instructions that exist only for shared memory come first.
    const auto isForShared = [](const CopyOffer& offer) {
        return moves(offer.copy.atom, "cp.") || moves(offer.copy.atom, "ldmatrix") ||
               moves(offer.copy.atom, "stmatrix");
    };
    const std::vector<CopyOffer> all = offersFor(options.smem, outline);
    std::vector<CopyOffer> offers;
    std::ranges::copy_if(all, std::back_inserter(offers), isForShared);
    std::ranges::remove_copy_if(all, std::back_inserter(offers), isForShared);
    std::vector<NamedCopy> chosen;
    for (const CopyOffer& offer : offers) {
        const NamedCopy named(offer.choice.text, offer.copy);
        if (std::ranges::count(options.copies, named.first) > 0 && lastWrites({&named, 1}, catalogue)) {
            chosen.push_back(named);
        }
    }
    std::vector<CopyChoice> choices = tritonChoices(options, outline);
    for (const CopyOffer& offer : offers) {
        std::vector<NamedCopy> together = chosen;
        std::erase_if(together, [&](const NamedCopy& other) { return other.first == offer.choice.text; });
        together.emplace_back(offer.choice.text, offer.copy);
        if (const std::optional<bool> writes = lastWrites(together, catalogue)) {
            choices.emplace_back(offer.choice).isWriter = *writes;
        }
    }
    for (const std::string& copy : options.copies) {
        if (std::ranges::count(choices, copy, &CopyChoice::text) == 0) {
            choices.push_back({copy, copy});
        }
    }
    return choices;
}

std::vector<std::string> namesAwaited(const Outline& outline) {
    const auto tile = std::ranges::find_if(outline.names, mayBeTile);
    std::vector<std::string> awaited;
    if (tile == outline.names.end() || (tile->value && likeliestCopies(tile->name, outline).size() > 1)) {
        return awaited;
    }
    for (const NamedValue& named : outline.names) {
        const bool matters = &named == &*tile || isNamedAsTiled(named);
        for (const std::string& name : named.missing) {
            if (matters && ownerOf(named.name) == ownerOf(tile->name) && std::ranges::count(awaited, name) == 0) {
                awaited.push_back(name);
            }
        }
    }
    return awaited;
}

void guessTileAndCopies(BanksOptions& options, const Outline& outline) {
    if (const std::optional<BanksOptions> ofTriton = guessTritonOptions(outline)) {
        options = *ofTriton;
        return;
    }
    if (!namesAwaited(outline).empty()) {
        return;
    }
    BanksOptions guess = options;
    guessLayouts(guess, outline);
    guess.copies = likeliestCopies(guess.smem, outline);
    // A guess stays, so none is made while a value such as the 6 of 64 breaks the source.
    const auto isBroken = [](const NamedValue& named) { return isNamedAsTiled(named) && !named.value; };
    if (!guess.copies.empty() || outline.fields.empty() || std::ranges::none_of(outline.names, isBroken)) {
        options = std::move(guess);
    }
}

} // namespace warplens
