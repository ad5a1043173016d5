#pragma once

#include "core/kernel/compiler/compilation.hpp"

#include <QString>

namespace warplens {

/// The cache entry of one compilation. The last few are kept in memory, and some hundreds on disk.
class CompileCache {
public:
    /// The key covers the request, and which compilers and headers of the toolkit there are.
    CompileCache(const compiler::Request& request, const std::vector<std::string>& toolkitFiles);

    /// Returns the answer if every file that the compiler looked for is as it was, or is still not there. An entry
    /// that is stale or damaged is dropped.
    [[nodiscard]] std::optional<compiler::Answer> find() const;
    /// Stores an answer, unless it is a failure. An error in writing the disk is ignored.
    void keep(const compiler::Answer& answer) const;

private:
    QString m_key;
};

} // namespace warplens
