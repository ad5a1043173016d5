#include "core/lang/eval/builtins/modules.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/hardware/architecture.hpp"
#include "core/lang/eval/builtins/dispatch.hpp"
#include "core/lang/library/builtin_names.hpp"

namespace warplens {
namespace {

bool isOfGluon(const CallSite& site) {
    const std::string_view path = site.path;
    return site.language == Language::Python &&
           (path.starts_with(".triton.experimental.gluon.") || path.starts_with("gl.") || path.starts_with("ttgl."));
}

bool mayBeOfLibrary(std::string_view path, const CallSite& site) {
    if (isOfGluon(site)) {
        return !isLibraryFunction(site.name, site.language) || !gluonFunctionName(site.name).empty();
    }
    const bool isImported = path.starts_with('.');
    const std::string_view inside = path.substr(isImported ? 1 : 0);
    const std::string_view package = inside.substr(0, inside.find('.'));
    if (site.language != Language::Python || (!isImported && package == inside) || isAmong(package, "cutlass cute")) {
        return true;
    }
    if (isAmong(package, "math torch functools argparse")) {
        const bool isFunction = isLibraryFunction(unqualified(path), site.language) && (site.isCalled || isImported);
        return !isFunction || (package == "math" && isPythonBuiltin(unqualified(path)));
    }
    // A fragment's `utils` may be CUTLASS's or its own, but CUTLASS's has only the helpers.
    const bool isOfHelpers = holds(package, "utils") || package.ends_with("helpers");
    return !isImported && (!isOfHelpers || isDslHelper(site.name) || findFunction(site.name, site.language) == nullptr);
}

} // namespace

bool isLibraryNamespace(std::string_view name, Language language) {
    if (language == Language::Python) {
        return isAmong(name,
                       "cute cutlass math nvgpu warp warpgroup cpasync tcgen05 torch functools argparse gl ttgl") ||
               holds(name, "utils") || name.ends_with("helpers") || amdFamilyNamed(name);
    }
    return (name.starts_with("CUtensorMap") && name != "CUtensorMap") || amdFamilyNamed(name) ||
           isAmong(name, "cute cutlass std cuda detail GMMA UMMA SM90 SM100 SM103 SM120 SPARSE BLOCKSCALED TMEM LOAD "
                         "STORE UTCCP");
}

bool isOfModule(const CallSite& site) {
    if (site.language == Language::Cpp) {
        return site.hasAngles && (site.name.ends_with("_selector") || isAmong(site.name, "host_vector device_vector"));
    }
    const bool isFactory = (site.name.starts_with("make_") && !site.name.starts_with("make_fragment_")) ||
                           holds(site.name, "get_smem_") || site.name.ends_with("Op") ||
                           isAmong(site.name, "get_tensor allocate_tensor get_default_for with_identity_for");
    return (site.isCalled && isFactory) || isTagFamily(site.name);
}

void OpenedModules::observe(const Statement& statement, const Program& program) {
    if (statement.kind == StatementKind::Import && statement.target.text == "*" &&
        !program.imports.contains(&statement)) {
        const std::string& path = statement.value.text;
        (path.starts_with("cutlass") || path.starts_with("cute.") ? m_hasDslImport : m_hasForeignImport) = true;
    } else if (statement.kind == StatementKind::Using ||
               (statement.isAuxiliary && statement.value.kind == NodeKind::Member)) {
        m_used.insert(pathOf(statement.value));
    }
}

bool OpenedModules::isForeign(const CallSite& site) const {
    const bool mayBeImported = m_hasForeignImport && !m_hasDslImport && site.path == site.name;
    return !mayBeOfLibrary(site.path, site) ||
           (mayBeImported && findFunction(site.name, site.language) != nullptr && !isPythonBuiltin(site.name));
}

void OpenedModules::qualify(CallSite& site) const {
    if (const std::string_view name = isOfGluon(site) && site.isCalled ? gluonFunctionName(site.name) : "";
        !name.empty()) {
        site.name = name;
    }
    if (site.language == Language::Cpp && !m_used.empty() && site.path == site.name &&
        (m_used.contains("std") || m_used.contains("std::" + site.path))) {
        // With both namespaces open, a name that both have could be either's.
        site.path.insert(0, m_used.contains("cute") ? "?::" : "std::");
    }
}

} // namespace warplens
