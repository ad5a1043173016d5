#include "core/atoms/record.hpp"

#include "core/base/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>

namespace warplens {
namespace {

using Json = nlohmann::json;
using Layer = std::shared_ptr<const Fields>;

Layer layerOf(const Json& object) {
    Fields fields;
    for (const auto& [key, value] : object.items()) {
        if (key != "for") {
            fields[key] = value.is_string() ? value.get<std::string>() : value.dump();
        }
    }
    return std::make_shared<const Fields>(std::move(fields));
}

/// Every combination of one of `records` with one of `options`, the options varying fastest.
std::vector<Record> combine(const std::vector<Record>& records, const Json& options) {
    std::vector<Layer> layers;
    std::ranges::transform(options, std::back_inserter(layers), layerOf);
    std::vector<Record> combined;
    for (const Record& record : records) {
        for (const Layer& layer : layers) {
            combined.push_back(record.with(layer));
        }
    }
    return combined;
}

IntTuple tupleOf(const Json& json) {
    if (!json.is_array()) {
        return Integer::fixed(json.get<std::int64_t>());
    }
    IntTuple::Modes modes;
    std::ranges::transform(json, std::back_inserter(modes), tupleOf);
    return IntTuple(std::move(modes));
}

} // namespace

Record Record::with(Layer layer) const {
    Record extended;
    extended.m_layers.reserve(m_layers.size() + 1);
    extended.m_layers.push_back(std::move(layer));
    extended.m_layers.insert(extended.m_layers.end(), m_layers.begin(), m_layers.end());
    return extended;
}

const std::string* Record::find(std::string_view field) const {
    for (const Layer& layer : m_layers) {
        if (const auto found = layer->find(field); found != layer->end()) {
            return &found->second;
        }
    }
    return nullptr;
}

std::string Record::quotation(std::string_view inside) const {
    constexpr std::string_view lower = "lower ";
    if (inside.starts_with(lower)) {
        return lowercase(quotation(inside.substr(lower.size())));
    }
    if (!has(inside)) {
        throw std::logic_error("the atom catalogue quotes the missing field " + std::string(inside));
    }
    return text(inside);
}

std::string Record::text(std::string_view field) const {
    const std::string* const pattern = find(field);
    std::string_view rest = pattern != nullptr ? *pattern : std::string_view();
    std::string filled;
    for (std::size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
        const std::size_t close = rest.find('}', open);
        filled += rest.substr(0, open);
        filled += quotation(rest.substr(open + 1, close - open - 1));
        rest.remove_prefix(close + 1);
    }
    return filled += rest;
}

std::int64_t Record::number(std::string_view field) const {
    return std::stoll(quotation(field));
}

Layout Record::layout(std::string_view field) const {
    // With brackets for parentheses, `shape:stride` is a JSON array of two nested arrays.
    std::string spelling = "[" + quotation(field) + "]";
    std::ranges::replace(spelling, '(', '[');
    std::ranges::replace(spelling, ')', ']');
    std::ranges::replace(spelling, ':', ',');
    const IntTuple both = tupleOf(Json::parse(spelling));
    return {both[0], both[1]};
}

std::vector<Record> expandFamilies(std::span<const Resource> files) {
    std::vector<Record> all;
    Record everywhere;
    Json choices = Json::object();
    for (const Resource& resource : files) {
        const Json file = Json::parse(resource.text);
        if (file.contains("everywhere")) {
            everywhere = everywhere.with(layerOf(file["everywhere"]));
        }
        choices.update(file.value("choices", Json::object()));
        const Record base = everywhere.with(layerOf(file.value("fields", Json::object())));
        for (const Json& family : file.value("families", Json::array())) {
            std::vector<Record> members{base.with(layerOf(family))};
            for (const Json& choice : family.value("for", Json::array())) {
                members = combine(members, choice.is_string() ? choices.at(choice.get<std::string>()) : choice);
            }
            std::ranges::move(members, std::back_inserter(all));
        }
    }
    return all;
}

} // namespace warplens
