#include "core/lang/eval/interpreter/argument_parsers.hpp"

#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

std::string textArgument(const CallSite& site, std::string_view keyword) {
    const Term* const given = argumentOf(site, keyword);
    return given != nullptr && given->text() != nullptr ? *given->text() : "";
}

/// An option is stored under its `dest`, or else under its first long flag, or else under its first flag.
std::string destinationOf(const CallSite& site) {
    std::string flag;
    for (std::size_t i = 0; i < site.arguments.size() && site.arguments.keywords[i].empty(); ++i) {
        const std::string* const text = site[i].text();
        if (text != nullptr && (flag.empty() || (text->starts_with("--") && !flag.starts_with("--")))) {
            flag = *text;
        }
    }
    if (flag.starts_with('-')) {
        flag.erase(0, flag.find_first_not_of('-'));
        std::ranges::replace(flag, '-', '_');
    }
    return argumentOf(site, "dest") != nullptr ? textArgument(site, "dest") : flag;
}

} // namespace

std::optional<Term> ArgumentParsers::make(const CallSite& site) {
    const auto changesDefaults = [](std::string_view keyword) {
        return isAmong(keyword, "parents argument_default prefix_chars conflict_handler");
    };
    if (!m_isEnabled || std::ranges::any_of(site.arguments.keywords, changesDefaults)) {
        return std::nullopt;
    }
    Scope& parser = m_interpreter.heap().newScope(Scope::Kind::Object, nullptr);
    parser.description = "ArgumentParser(…)";
    m_options[&parser] = &m_interpreter.heap().newScope(Scope::Kind::Object, nullptr);
    return parser;
}

Term ArgumentParsers::defaultOf(const std::string& name, const CallSite& site, Environment env) {
    const Term* const required = argumentOf(site, "required");
    const bool isPositional = site[0].text() == nullptr || !site[0].text()->starts_with('-');
    const std::string action = textArgument(site, "action");
    const Term* const fallback = argumentOf(site, "default");
    const bool isUnusual = argumentOf(site, "action") != nullptr && action.empty() && fallback == nullptr;
    if (isPositional || isUnusual || (required != nullptr && (required->failure() != nullptr || isTrue(*required)))) {
        return m_interpreter.definitions().missing(name, site.span,
                                                   fmt::format("the option '{}' has no default", name));
    }
    if (fallback == nullptr) {
        const bool isSwitch =
            isAmong(action, "store_true store_false") && std::ranges::count(site.arguments.keywords, "default") == 0;
        return isSwitch ? truth(action == "store_false", Language::Python) : Term::none();
    }
    const Term* const type = argumentOf(site, "type");
    if (fallback->text() == nullptr || type == nullptr ||
        (type->failure() != nullptr && type->failure()->path == "str")) {
        return *fallback;
    }
    // A default that is a string is converted as if it had been typed.
    CallSite conversion{.nameSpan = site.span, .span = site.span, .language = Language::Python, .isCalled = true};
    conversion.arguments.add(*fallback, site.span);
    return type->callable() != nullptr
               ? m_interpreter.names().applied(*type, false, conversion, env)
               : m_interpreter.definitions().missing(
                     name, site.span, fmt::format("the default of the option '{}' is not followed", name));
}

void ArgumentParsers::addOption(Scope& options, const CallSite& site, Environment env) {
    const std::string name = destinationOf(site);
    // Of two options with one destination, the first gives the default. Its own replaces that of an earlier
    // `set_defaults`.
    const auto earlier = options.bindings.find(name);
    const auto isPreset = [](const Binding* binding) { return binding->isHidden; };
    const bool isFirst =
        earlier == options.bindings.end() ||
        (std::ranges::all_of(earlier->second, isPreset) && std::ranges::count(site.arguments.keywords, "default") > 0);
    if (!name.empty() && site.arguments.size() > 0 && isFirst) {
        m_interpreter.heap().bind(options, m_interpreter.heap().intern(name), defaultOf(name, site, env));
    }
}

Term ArgumentParsers::parsed(const Scope& options) {
    Scope& result = m_interpreter.heap().newScope(Scope::Kind::Object, nullptr);
    result.description = "Namespace(…)";
    for (const auto& [name, history] : options.bindings) {
        const Term fallback = history.back()->term.value_or(Term::none());
        m_parsedNames.insert(name);
        if (!failureAmong({&fallback, 1})) {
            m_interpreter.definitions().addDefault(std::string(name), fallback.isNone() ? "None" : toString(fallback));
        }
        m_interpreter.heap().bind(result, name, m_interpreter.definitions().supplied(name).value_or(fallback));
    }
    return result;
}

std::optional<Term> ArgumentParsers::callMethod(Scope& owner, const CallSite& site, Environment env) {
    const auto found = m_options.find(&owner);
    if (found == m_options.end()) {
        return std::nullopt;
    }
    Scope& options = *found->second;
    if (site.name == "add_argument") {
        addOption(options, site, env);
    } else if (site.name == "set_defaults") {
        for (std::size_t i = 0; i < site.arguments.size(); ++i) {
            m_interpreter.heap().bind(options, site.arguments.keywords[i], site[i]).isHidden = true;
        }
    } else if (isAmong(site.name, "add_argument_group add_mutually_exclusive_group")) {
        return owner;
    } else if (site.name.starts_with("parse_") && std::ranges::all_of(site.arguments.terms, &Term::isNone)) {
        return holds(site.name, "known") ? Term::ofItems({parsed(options), Term::ofItems({}, Collection::Kind::List)})
                                         : parsed(options);
    } else if (!isAmong(site.name, "error exit print_help print_usage")) {
        // The options are now unknown, as after `add_subparsers`.
        m_options.erase(found);
        return std::nullopt;
    }
    return Term::none();
}

bool ArgumentParsers::haveUnfitDefaults() {
    if (m_parsedNames.empty() || m_interpreter.fatal()) {
        return !m_parsedNames.empty();
    }
    UserDefinitions& definitions = m_interpreter.definitions();
    return std::ranges::any_of(m_interpreter.heap().bindings(), [&](const Binding& own) {
        const Binding* const definition = definitions.definitionFor(own.name);
        return definition != nullptr && !m_parsedNames.contains(definition->name) && own.term &&
               own.term->failure() == nullptr &&
               (!definition->term || toString(*definition->term) != toString(*own.term));
    });
}

} // namespace warplens
