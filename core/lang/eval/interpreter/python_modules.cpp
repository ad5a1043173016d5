#include "core/lang/eval/interpreter/python_modules.hpp"

#include "core/base/text.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

Scope& moduleOf(Scope& scope) {
    Scope* outermost = &scope;
    while (outermost->parent != nullptr) {
        outermost = outermost->parent;
    }
    return *outermost;
}

Scope& PythonModules::moduleAt(std::size_t index, Span cause) {
    if (const auto known = m_modules.find(index); known != m_modules.end()) {
        return *known->second; // In a cycle of imports it has run only in part, as in Python.
    }
    const IncludedFile& file = m_interpreter.program().files[index];
    Scope& module = m_interpreter.heap().newScope(Scope::Kind::Global, nullptr);
    module.description = "the module " + file.name.substr(file.name.rfind('/') + 1);
    m_modules.emplace(index, &module);

    const auto isolated = m_interpreter.warnings().isolate();
    CallFrame frame{.assertionsAreFatal = false, .isOutermost = true};
    const auto current = m_interpreter.control().enter(frame);
    const Term outcome = m_interpreter.budget().withOwnLimit(cause, [&] {
        m_interpreter.execute(*file.statements, module);
        return Term::none();
    });
    if (outcome.failure() != nullptr) {
        module.assertion = outcome;
    }
    return module;
}

/// Binds the names of `from module import *`.
void PythonModules::bindAll(Scope& module, Scope& scope) {
    Binding* const listed = module.member("__all__");
    const Term exported = listed != nullptr ? m_interpreter.force(*listed) : Term::none();
    std::vector<std::string_view> names;
    for (const auto& [name, history] : module.bindings) {
        const auto isIt = [&name = name](const Term& item) { return item.text() != nullptr && *item.text() == name; };
        const Collection* const list = exported.collection();
        if (list != nullptr ? std::ranges::any_of(list->items, isIt) : !name.starts_with('_')) {
            names.push_back(name);
        }
    }
    std::ranges::sort(names);
    for (const std::string_view name : names) {
        m_interpreter.heap().bind(scope, name,
                                  exported.failure() != nullptr ? exported : m_interpreter.force(*module.member(name)));
    }
}

/// Binds `a` for `import a.b.c`, so that `a.b.c` leads to the module.
void PythonModules::bindPackages(const Statement& statement, Scope& module, Scope& scope) {
    Heap& heap = m_interpreter.heap();
    const std::vector<std::string_view> words = split(statement.type.text, ".");
    Scope* holder = &scope;
    for (const std::string_view word : std::span(words).first(words.size() - 1)) {
        const Binding* const earlier = holder->member(word);
        Scope* package = earlier != nullptr && earlier->term ? earlier->term->scope() : nullptr;
        if (package == nullptr || package->kind != Scope::Kind::Global) {
            package = &heap.newScope(Scope::Kind::Global, nullptr);
            package->description = "what is imported of the package " + std::string(word);
            heap.bind(*holder, word, *package);
        }
        holder = package;
    }
    heap.bind(*holder, words.back(), module);
}

void PythonModules::bind(const Statement& statement, Scope& scope) {
    const ImportedModule& imported = m_interpreter.program().imports.at(&statement);
    Scope& module = moduleAt(imported.file, statement.span);
    const std::string& name = imported.member;
    if (name == "*") {
        bindAll(module, scope);
    } else if (!statement.type.text.empty()) {
        bindPackages(statement, module, scope);
    } else if (name.empty()) {
        m_interpreter.heap().bind(scope, statement.target.text, module);
    } else {
        Binding* const member = module.member(name);
        const Term absent = module.assertion.value_or(
            Failure{{fmt::format("{} has no name '{}'", module.description, name), {}, statement.target.span}});
        m_interpreter.heap().bind(scope, statement.target.text,
                                  member != nullptr ? m_interpreter.force(*member) : absent);
    }
}

} // namespace warplens
