#include "core/cute/atoms/record.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"

#include <algorithm>
#include <stdexcept>

namespace warplens {
namespace {

using Layer = std::shared_ptr<const Fields>;

Fields fieldsOf(const Json& object) {
    Fields fields;
    for (const auto& [key, value] : object.items()) {
        if (key != "for") {
            fields[key] = value.is_string() ? value.get<std::string>() : dumped(value);
        }
    }
    return fields;
}

class Expander {
public:
    void addChoices(const Json& more) { m_choices.update(more); }

    /// The members of a family or an option: `base` with its fields, and every combination of its choices.
    void expand(const Record& base, const Json& family, std::vector<Record>& out) {
        std::vector<Record> members{base.with(layerOf(family))};
        if (family.contains("for")) {
            for (const Json& choice : family["for"]) {
                members = combine(members, choice.is_string() ? m_choices.at(choice.get<std::string>()) : choice);
            }
        }
        std::ranges::move(members, std::back_inserter(out));
    }

    void forgetLayers() { m_layers.clear(); }

private:
    std::vector<Record> combine(const std::vector<Record>& records, const Json& choice) {
        std::vector<Layer> numbers;
        if (choice.is_object()) {
            for (const std::int64_t number : numbersIn(choice.front().get<std::string>())) {
                numbers.push_back(
                    std::make_shared<const Fields>(Fields{{choice.begin().key(), std::to_string(number)}}));
            }
        }
        std::vector<Record> combined;
        for (const Record& record : records) {
            for (const Layer& layer : numbers) {
                combined.push_back(record.with(layer));
            }
            for (std::size_t option = 0; choice.is_array() && option < choice.size(); ++option) {
                expand(record, choice[option], combined);
            }
        }
        return combined;
    }

    /// One layer for all the records that use this object.
    const Layer& layerOf(const Json& object) {
        Layer& layer = m_layers[&object];
        return layer = layer ? layer : std::make_shared<const Fields>(fieldsOf(object));
    }

    Json m_choices = Json::object();
    std::map<const Json*, Layer> m_layers;
};

IntTuple tupleOf(const Json& json) {
    if (!json.is_array()) {
        return Integer::fixed(json.get<std::int64_t>());
    }
    IntTuple::Modes modes;
    std::ranges::transform(json, std::back_inserter(modes), tupleOf);
    return IntTuple(std::move(modes));
}

std::uint64_t filterBitOf(std::string_view name) {
    return std::uint64_t{1}
           << (name.empty() ? 0 : (11 * name.size() + 5 * static_cast<std::size_t>(name.front()) + name.back()) % 64);
}

} // namespace

Record Record::with(Layer layer) const {
    std::uint64_t filter = 0;
    for (const auto& [name, text] : *layer) {
        filter |= filterBitOf(name);
    }
    Record extended;
    extended.m_top = std::make_shared<const Link>(Link{std::move(layer), m_top, filter});
    return extended;
}

const std::string* Record::find(std::string_view field) const {
    const std::uint64_t bit = filterBitOf(field);
    for (const Link* link = m_top.get(); link != nullptr; link = link->below.get()) {
        if (const auto found = (link->filter & bit) != 0 ? link->fields->find(field) : link->fields->end();
            found != link->fields->end()) {
            return &found->second;
        }
    }
    return nullptr;
}

std::string Record::quotation(std::string_view inside) const {
    const std::string* const pattern = find(inside);
    if (pattern == nullptr) {
        return derived(inside);
    }
    std::string filled;
    appendFilled(filled, *pattern);
    return filled;
}

std::string Record::derived(std::string_view inside) const {
    const std::string_view operand = inside.substr(inside.find(' ') + 1);
    if (inside.starts_with("lower ")) {
        return lowercase(quotation(operand));
    }
    if (const std::size_t sign = inside.find_last_of("*/"); sign != std::string_view::npos) {
        const std::int64_t left = number(inside.substr(0, sign));
        const std::int64_t right = number(inside.substr(sign + 1));
        return std::to_string(inside[sign] == '*' ? left * right : left / right);
    }
    if (inside.starts_with("bits ") || inside.starts_with("cpp ")) {
        return inside.starts_with("bits ") ? std::to_string(type(operand).bits) : std::string(type(operand).cppName);
    }
    if (!parseNumber(inside)) {
        throw std::logic_error("the atom catalogue quotes the missing field " + std::string(inside));
    }
    return std::string(inside);
}

void Record::appendFilled(std::string& text, std::string_view pattern) const {
    // The innermost braces first, so that a quotation can spell the name of another.
    for (std::size_t close = pattern.find('}'); close != std::string_view::npos; close = pattern.find('}')) {
        std::string_view before = pattern.substr(0, close);
        pattern.remove_prefix(close + 1);
        std::string spelt;
        if (const std::size_t open = before.rfind('{'); open != std::string_view::npos) {
            text += before.substr(0, open);
            before.remove_prefix(open + 1);
        } else {
            const std::size_t outer = text.rfind('{');
            before = spelt.append(text, outer + 1).append(before);
            text.resize(outer);
        }
        if (const std::string* const quoted = find(before)) {
            appendFilled(text, *quoted);
        } else {
            text += derived(before);
        }
    }
    text += pattern;
}

std::string Record::text(std::string_view field) const {
    std::string filled;
    if (const std::string* const pattern = find(field)) {
        filled.reserve(pattern->size());
        appendFilled(filled, *pattern);
    }
    return filled;
}

std::int64_t Record::number(std::string_view field) const {
    return std::stoll(quotation(field));
}

ElementType Record::type(std::string_view field) const {
    if (const auto found = findElementType(quotation(field))) {
        return *found;
    }
    throw std::logic_error("the atom catalogue names the unknown type " + quotation(field));
}

Layout Record::layout(std::string_view field) const {
    // With brackets for parentheses, `shape:stride` is a JSON array of two nested arrays.
    std::string spelling = "[" + quotation(field) + "]";
    std::ranges::replace(spelling, '(', '[');
    std::ranges::replace(spelling, ')', ']');
    std::ranges::replace(spelling, ':', ',');
    const IntTuple both = tupleOf(parsedJson(spelling));
    return {both[0], both[1]};
}

std::vector<std::int64_t> numbersIn(std::string_view list) {
    std::vector<std::int64_t> numbers;
    for (const std::string_view item : split(list, " ")) {
        const std::vector<std::string_view> parts = split(item, "./");
        const auto part = [&](std::size_t index) {
            return parseNumber(parts[std::min(index, parts.size() - 1)]).value_or(1);
        };
        for (std::int64_t number = part(0); number <= part(1); number += part(2)) {
            numbers.push_back(number);
        }
    }
    return numbers;
}

std::vector<Record> expandFamilies(std::span<const Resource> files) {
    const auto layerOf = [](const Json& file, const char* key) {
        return std::make_shared<const Fields>(fieldsOf(file.value(key, Json::object())));
    };
    std::vector<Record> all;
    Record everywhere;
    Expander expander;
    for (const Resource& resource : files) {
        const Json file = parsedJson(resource.text);
        everywhere = file.contains("everywhere") ? everywhere.with(layerOf(file, "everywhere")) : everywhere;
        expander.addChoices(file.value("choices", Json::object()));
        const Record base = everywhere.with(layerOf(file, "fields"));
        const Json families = file.value("families", Json::array());
        for (const Json& family : families) {
            expander.expand(base, family, all);
        }
        expander.forgetLayers();
    }
    return all;
}

} // namespace warplens
