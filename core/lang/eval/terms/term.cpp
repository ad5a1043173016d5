#include "core/lang/eval/terms/term.hpp"

#include "core/base/text.hpp"
#include "core/lang/eval/terms/scope.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

[[noreturn]] void throwTooLarge() {
    throw InputError(
        fmt::format("this value is past the limit of {} integers or {} levels of nesting", maxLeaves, maxNesting));
}

template <class Leaf>
void count(const Tree<Leaf>& tree, int level, std::size_t& leaves) {
    leaves += tree.isLeaf() || tree.rank() == 0 ? 1 : 0;
    if (leaves > maxLeaves || level > maxNesting) {
        throwTooLarge();
    }
    for (std::size_t mode = 0; !tree.isLeaf() && mode < tree.rank(); ++mode) {
        count(tree[mode], level + 1, leaves);
    }
    if constexpr (std::same_as<Leaf, TilerLeaf>) {
        if (const auto* layout = tree.isLeaf() ? std::get_if<Layout>(&tree.leaf()) : nullptr) {
            count(layout->shape(), level, leaves);
        }
    }
}

bool fitsInTuple(const Term& term) {
    const auto* const layout = term.get<ComposedLayout>();
    return term.get<IntTuple>() != nullptr || term.get<Tiler>() != nullptr || (layout != nullptr && !layout->swizzling);
}

void collectFailures(std::span<const Term> terms, std::vector<const Failure*>& failures) {
    for (const Term& term : terms) {
        if (term.failure() != nullptr) {
            failures.push_back(term.failure());
        } else if (term.collection() != nullptr) {
            collectFailures(term.collection()->items, failures);
        }
    }
}

/// Returns true for an unsigned integer of 2^63 or more.
bool isPastSigned(const Term& term) {
    return term.integer() != nullptr && term.integer()->number() < 0 && wrapsAround(term.numberType());
}

} // namespace

void requireWithinLimits(const Value& value) {
    std::size_t leaves = 0;
    if (const auto* tuple = value.get<IntTuple>()) {
        count(*tuple, 0, leaves);
    } else if (const auto* tiler = value.get<Tiler>()) {
        count(*tiler, 0, leaves);
    } else if (hasLayout(value)) {
        count(asComposed(value).layout.shape(), 0, leaves);
    }
}

Term::Term(Failure failure) : m_held(std::make_shared<const Failure>(std::move(failure))) {}

Term Term::ofItems(std::vector<Term> items, Collection::Kind kind) {
    if (kind == Collection::Kind::Tuple && std::ranges::all_of(items, fitsInTuple)) {
        Tiler::Modes modes;
        std::size_t leaves = 0;
        for (const Term& item : items) {
            count(modes.emplace_back(asTiler(asValue(item))), 1, leaves);
        }
        const Term tuple = Term(valueOfTiler(Tiler(std::move(modes)))).with(sharedNumberType(items));
        return std::ranges::any_of(items, &Term::hasDetails) ? tuple.with(TypeDetails{.items = std::move(items)})
                                                             : tuple;
    }
    Collection collection{kind, std::move(items)};
    for (const Term& item : collection.items) {
        if (const Container* container = item.container()) {
            container->cell->isNested = true;
        }
        const Collection* const inner = item.collection();
        collection.weight += inner != nullptr ? inner->weight : 1;
        collection.depth = std::max(collection.depth, inner != nullptr ? inner->depth + 1 : 1);
    }
    if (collection.weight > maxLeaves || collection.depth > maxNesting) {
        throwTooLarge();
    }
    return Term(Content(std::make_shared<const Collection>(std::move(collection))));
}

const Term& Term::contents() const {
    const std::optional<Term>* const bound =
        container() != nullptr ? &container()->cell->member(Container::contentsName)->term : nullptr;
    return bound != nullptr && *bound ? **bound : *this;
}

Term Term::with(NumberType type) const {
    Term copy = *this;
    copy.m_numberType = integer() != nullptr && integer()->isStatic() ? NumberType::Unspecified : type;
    return copy;
}

NumberType Term::numberType() const {
    const TypeDetails* const details = m_details.get();
    return details != nullptr && integer() != nullptr && integer()->isStatic() ? details->constantType : m_numberType;
}

const TypeDetails& Term::details() const {
    static const TypeDetails none;
    return hasDetails() ? *m_details : none;
}

Term Term::with(TypeDetails details) const {
    const bool isPlain = details.family == TypeFamily::Plain && details.constantType == NumberType::Unspecified &&
                         details.items.empty() && details.record == nullptr && details.bytes == 0;
    Term copy = *this;
    copy.m_details = isPlain ? nullptr : std::make_shared<const TypeDetails>(std::move(details));
    return copy;
}

Term integerOfType(const Integer& number, NumberType type) {
    if (!number.isStatic()) {
        return Term(number).with(type);
    }
    return Term(number).with(TypeDetails{.constantType = type == NumberType::Int ? NumberType::Unspecified : type});
}

Term asDynamic(const Term& term) {
    const Integer* const number = term.integer();
    return number != nullptr && number->isStatic()
               ? integerOfType(Integer(number->number(), Integer::Kind::Dynamic, number->basis()), term.numberType())
               : term;
}

Term inFamily(const Term& term, TypeFamily family) {
    TypeDetails details = term.details();
    details.family = family;
    return term.with(std::move(details));
}

bool hasUnsignedConstant(const Term& term) {
    const TypeDetails& details = term.details();
    return wrapsAround(details.constantType) || details.constantType == NumberType::EitherSign ||
           std::ranges::any_of(details.items, hasUnsignedConstant);
}

Term Term::with(const Qualifiers& qualifiers) const {
    Term copy = *this;
    copy.m_qualifiers = qualifiers;
    return copy;
}

const Collection* Term::collection() const {
    const auto* const held = std::get_if<std::shared_ptr<const Collection>>(&contents().m_held);
    return held != nullptr ? held->get() : nullptr;
}

Scope* Term::scope() const {
    Scope* const* const held = std::get_if<Scope*>(&m_held);
    return held != nullptr ? *held : nullptr;
}

const Failure* Term::failure() const {
    const auto* const held = std::get_if<std::shared_ptr<const Failure>>(&contents().m_held);
    return held != nullptr ? held->get() : nullptr;
}

const Integer* Term::integer() const {
    const auto* const tuple = get<IntTuple>();
    return tuple != nullptr && tuple->isLeaf() ? &tuple->leaf() : nullptr;
}

bool Term::isNone() const {
    return get<Tiler>() != nullptr && isUnderscore(*get<Tiler>());
}

std::optional<Term> failureAmong(std::span<const Term> terms) {
    constexpr std::size_t maxMissing = 32;
    std::vector<const Failure*> failures;
    collectFailures(terms, failures);
    if (failures.empty()) {
        return std::nullopt;
    }
    Failure merged = *failures.front();
    merged.path.clear();
    merged.spelling.clear();
    merged.runTimeNames.clear();
    merged.runTimeCoordinate.clear();
    merged.isOpenPack = false;
    merged.isInput = std::ranges::all_of(failures, &Failure::standsForInput);
    for (const Failure* failure : failures) {
        for (const std::string& name : failure->missing) {
            if (merged.missing.size() < maxMissing && std::ranges::count(merged.missing, name) == 0) {
                merged.missing.push_back(name);
            }
        }
    }
    return merged;
}

Term itemOfFailure(const Term& whole) {
    Failure item = *failureAmong({&whole, 1}).value_or(whole).failure();
    item.runTimeCoordinate = whole.failure()->runTimeCoordinate;
    if (!item.runTimeCoordinate.empty()) {
        item.runTimeNames = {item.runTimeCoordinate};
    }
    return item;
}

std::optional<Term> integerFailureAmong(std::span<const Term> terms) {
    constexpr std::size_t maxNames = 8;
    std::optional<Term> any = failureAmong(terms);
    if (!any) {
        return any;
    }
    Failure merged = *any->failure();
    for (const Term& term : terms) {
        const Failure* const failure = term.failure();
        if (failure != nullptr ? failure->runTimeNames.empty() : failureAmong({&term, 1}).has_value()) {
            return any;
        }
        for (const std::string& name : failure != nullptr ? failure->runTimeNames : std::vector<std::string>()) {
            if (merged.runTimeNames.size() < maxNames && std::ranges::count(merged.runTimeNames, name) == 0) {
                merged.runTimeNames.push_back(name);
            }
        }
        merged.cause = failure != nullptr && failure->cause != Failure::Cause::Missing ? failure->cause : merged.cause;
    }
    return merged;
}

Term failed(const InputError& error, Span otherwise) {
    Diagnostic diagnostic = error.diagnostic();
    diagnostic.span = diagnostic.span.value_or(otherwise);
    return Failure{.diagnostic = std::move(diagnostic),
                   .isInput = dynamic_cast<const RunTimeValue*>(&error) != nullptr};
}

Term snapshotOf(const Term& term) {
    const Collection* const collection = term.collection();
    if (collection == nullptr) {
        return term.failure() != nullptr ? *term.failure() : term;
    }
    std::vector<Term> items;
    std::ranges::transform(collection->items, std::back_inserter(items), snapshotOf);
    return Term::ofItems(std::move(items),
                         collection->kind == Collection::Kind::List ? Collection::Kind::Tuple : collection->kind);
}

NumberType sharedNumberType(std::span<const Term> terms) {
    std::optional<NumberType> shared;
    bool mayBeUnsigned = false;
    for (const Term& term : terms) {
        const NumberType type = promoted(term.numberType());
        if (term.integer() != nullptr ? !term.integer()->isStatic() : type != NumberType::Unspecified) {
            shared = shared.value_or(type) == type ? type : NumberType::Unspecified;
            mayBeUnsigned = mayBeUnsigned || wrapsAround(type) || type == NumberType::EitherSign;
        }
    }
    return mayBeUnsigned && shared == NumberType::Unspecified ? NumberType::EitherSign
                                                              : shared.value_or(NumberType::Unspecified);
}

Value asValue(const Term& term) {
    if (isPastSigned(term)) {
        throw InputError(toString(term) + " overflows a signed 64-bit integer");
    }
    const Term plain = term.collection() != nullptr ? snapshotOf(term) : term;
    if (plain.value() == nullptr) {
        throw InputError("expected an integer, a layout or another of CuTe's values, found " + kindOf(term));
    }
    return *plain.value();
}

bool isCollectionOf(const Term& term, Collection::Kind kind) {
    return term.collection() != nullptr && term.collection()->kind == kind;
}

std::vector<Term> itemsOf(const Term& term) {
    if (term.collection() != nullptr && isTuple(term)) {
        return term.collection()->items;
    }
    const TypeDetails& details = term.details();
    if (!details.items.empty()) {
        return details.items;
    }
    const TypeDetails ofItem = details.family == TypeFamily::Unknown ? details : TypeDetails();
    std::vector<Term> items;
    if (const auto* layout = term.get<ComposedLayout>(); layout != nullptr && !layout->swizzling) {
        std::ranges::transform(layout->layout.modes(), std::back_inserter(items),
                               [&](const Layout& mode) { return Term(mode).with(ofItem); });
        return items;
    }
    if (!fitsInTuple(term) || term.integer() != nullptr || term.isNone()) {
        throw InputError("expected a tuple, found " + kindOf(term));
    }
    const Tiler tuple = asTiler(*term.value());
    std::ranges::transform(tuple.modes(), std::back_inserter(items), [&](const Tiler& mode) {
        return Term(valueOfTiler(mode)).with(term.numberType()).with(ofItem);
    });
    return items;
}

bool isTuple(const Term& term) {
    const bool isOfCute = term.get<IntTuple>() != nullptr || term.get<Tiler>() != nullptr;
    return isCollectionOf(term, Collection::Kind::Tuple) || isCollectionOf(term, Collection::Kind::List) ||
           (isOfCute && term.integer() == nullptr && !term.isNone());
}

bool isTrue(const Term& term) {
    if (const Integer* number = term.integer()) {
        return number->value() != 0;
    }
    if (term.real() != nullptr || term.text() != nullptr) {
        return term.real() != nullptr ? *term.real() != 0 : !term.text()->empty();
    }
    if (term.get<Iterator>() != nullptr) {
        throw RunTimeValue("whether a pointer is null is not known");
    }
    if (term.details().family == TypeFamily::Lazy && itemsOf(term).empty()) {
        throw InputError("an empty iterator is true, but an empty dictionary view is false", "make it a tuple first");
    }
    if (const Collection* collection = term.collection()) {
        return !collection->items.empty();
    }
    const Scope* const object = term.scope();
    if (term.failure() != nullptr ||
        (object != nullptr && (object->member("__bool__") != nullptr || object->member("__len__") != nullptr))) {
        throw InputError("whether this is true is not known");
    }
    const auto* const tuple = term.get<IntTuple>();
    return !term.isNone() && (tuple == nullptr || tuple->rank() > 0);
}

std::string toString(const Term& term) {
    if (const Collection* collection = term.collection()) {
        std::vector<std::string> items(collection->items.size());
        std::ranges::transform(collection->items, items.begin(), [](const Term& item) { return toString(item); });
        return "(" + join(items, ", ") + ")";
    }
    if (term.real() != nullptr || term.text() != nullptr) {
        return term.real() != nullptr ? fmt::format("{:g}", *term.real()) : '"' + printable(*term.text()) + '"';
    }
    if (term.scope() != nullptr || term.callable() != nullptr) {
        return term.scope() != nullptr ? term.scope()->description : term.callable()->overloads->name();
    }
    if (isPastSigned(term)) {
        return fmt::format("{}{}", term.integer()->isStatic() ? "_" : "",
                           static_cast<std::uint64_t>(term.integer()->number()));
    }
    return term.value() != nullptr ? toString(*term.value()) : "?";
}

std::string kindOf(const Term& term) {
    if (term.value() != nullptr) {
        return term.isNone() ? "'_'" : kindOf(*term.value());
    }
    if (term.real() != nullptr || term.text() != nullptr) {
        return term.real() != nullptr ? "a real number" : "a string";
    }
    if (term.scope() != nullptr || term.callable() != nullptr) {
        return term.scope() != nullptr ? "a struct or an object" : "a function or a template";
    }
    if (term.collection() != nullptr && !isTuple(term)) {
        return isCollectionOf(term, Collection::Kind::Trait) ? "a trait" : "a set or a dictionary";
    }
    return "a list with items other than integers and layouts";
}

} // namespace warplens
