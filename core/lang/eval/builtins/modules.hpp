#pragma once

#include "core/lang/eval/terms/call_site.hpp"

#include <set>

namespace warplens {

/// Returns true for `cute`, `std`, `GMMA`, `warpgroup`, `sm90_utils` and the other namespaces and modules of the
/// libraries.
[[nodiscard]] bool isLibraryNamespace(std::string_view name, Language language);

/// Returns true if `alias.name(…)` can only be a function of a module, whatever `alias` is.
[[nodiscard]] bool isOfModule(const CallSite& site);

/// Follows `using` and `import *`, in order to tell which namespace or package an undeclared name belongs to.
class OpenedModules {
public:
    void observe(const Statement& statement, const Program& program);
    /// Returns true if the site's path leads into a Python package that is not CUTLASS's. A function there only happens
    /// to share its name with one of CuTe's. The path of an imported module starts with a full stop.
    [[nodiscard]] bool isForeign(const CallSite& site) const;
    /// Puts `std::` before the site's path if it is a bare name that a `using` has brought in from there.
    void qualify(CallSite& site) const;

private:
    std::set<std::string, std::less<>> m_used; ///< What `using` has named, such as `std` or `std::tuple`.
    bool m_hasDslImport = false;               ///< All the names of one of CUTLASS's modules were imported.
    bool m_hasForeignImport = false;           ///< All the names of another module were imported.
};

} // namespace warplens
