#include "core/lang/eval/terms/containers.hpp"

#include "core/base/words.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

using Kind = Collection::Kind;
using Items = std::vector<Term>;

Items::iterator findKey(Items& entries, const Term& key) {
    auto entry = entries.begin();
    while (entry != entries.end() && !isEqual(*entry, key)) {
        entry += 2;
    }
    return entry;
}

void setEntry(Items& entries, const Term& key, const Term& value) {
    if (const auto entry = findKey(entries, key); entry != entries.end()) {
        entry[1] = value;
    } else {
        entries.insert(entries.end(), {key, value});
    }
}

Items::iterator findIndex(Items& items, const Term& index) {
    const std::int64_t given = asInteger(asValue(index)).value();
    const std::int64_t at = given < 0 ? given + std::ssize(items) : given;
    if (at < 0 || at >= std::ssize(items)) {
        throw InputError(fmt::format("there is no item {}", given));
    }
    return items.begin() + at;
}

MethodOutcome callOnList(Items items, const CallSite& site) {
    const std::size_t given = site.arguments.size();
    Term result = underscore();
    if (site.name == "append" && given == 1) {
        items.push_back(site[0]);
    } else if (site.name == "extend" && given == 1) {
        std::ranges::move(itemsOf(site[0]), std::back_inserter(items));
    } else if (site.name == "insert" && given == 2) {
        const std::int64_t at = asInteger(asValue(site[0])).value();
        items.insert(items.begin() +
                         std::clamp<std::int64_t>(at < 0 ? at + std::ssize(items) : at, 0, std::ssize(items)),
                     site[1]);
    } else if (site.name == "pop" && given <= 1) {
        const auto item = findIndex(items, given == 1 ? site[0] : Integer::fixed(-1));
        result = *item;
        items.erase(item);
    } else if (site.name == "reverse" && given == 0) {
        std::ranges::reverse(items);
    } else {
        throw InputError(fmt::format("the list method {} is not understood, and may change the list", site.name));
    }
    return {std::move(result), Term::ofItems(std::move(items), Kind::List)};
}

} // namespace

Term dictionaryOf(std::span<const Term> entries) {
    Items unique;
    for (std::size_t key = 0; key + 1 < entries.size(); key += 2) {
        if (entries[key].failure() != nullptr) {
            return entries[key];
        }
        setEntry(unique, entries[key], entries[key + 1]);
    }
    return Term::ofItems(std::move(unique), Kind::Dictionary);
}

Term withItem(const Term& items, const Term& key, const Term& item) {
    if (isCollectionOf(items, Kind::Dictionary)) {
        Items entries = items.collection()->items;
        setEntry(entries, key, item);
        return Term::ofItems(std::move(entries), Kind::Dictionary);
    }
    Items all = itemsOf(items);
    *findIndex(all, key) = item;
    return Term::ofItems(std::move(all), isCollectionOf(items, Kind::List) ? Kind::List : Kind::Tuple);
}

Term withoutItem(const Term& items, const Term& key) {
    const bool isKeyed = isCollectionOf(items, Kind::Dictionary);
    Items all = isKeyed ? items.collection()->items : itemsOf(items);
    const auto found = isKeyed ? findKey(all, key) : findIndex(all, key);
    if (found == all.end()) {
        throw InputError("there is no item " + toString(key));
    }
    all.erase(found, found + (isKeyed ? 2 : 1));
    return Term::ofItems(std::move(all), isKeyed ? Kind::Dictionary : Kind::List);
}

MethodOutcome callMethod(const Term& items, const CallSite& site) {
    const Collection& collection = *items.collection();
    if (isAmong(site.name, "copy clear")) {
        return site.name == "copy" ? MethodOutcome{Term::ofItems(collection.items, collection.kind)}
                                   : MethodOutcome{underscore(), Term::ofItems({}, collection.kind)};
    }
    if (collection.kind == Kind::List) {
        return callOnList(collection.items, site);
    }
    if (collection.kind != Kind::Dictionary || !isAmong(site.name, "keys values items")) {
        throw InputError(fmt::format(
            "the method {} of a set or a dictionary is not understood, and may change its contents", site.name));
    }
    Items parts;
    for (std::size_t key = 0; key < collection.items.size(); key += 2) {
        parts.push_back(site.name == "items" ? Term::ofItems({collection.items[key], collection.items[key + 1]})
                                             : collection.items[site.name == "keys" ? key : key + 1]);
    }
    return {inFamily(Term::ofItems(std::move(parts)), TypeFamily::Lazy)};
}

} // namespace warplens
