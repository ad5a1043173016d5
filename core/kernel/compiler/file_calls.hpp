#pragma once

#include "core/kernel/compiler/served_files.hpp"

namespace warplens::compiler {

/// While it lives, a loaded library sees only `files`, and can write none.
///
/// NVRTC has no callback for includes, and no text of a source tells which files it will name, since a macro can spell
/// any path, even in an `#include` of the toolkit's. So the library's imports of `fopen`, `stat` and their like are
/// bound anew, as the loader would bind them to a preloaded library. Were that to miss a release of NVRTC, it would not
/// find the prelude, and so compile nothing.
class RedirectedFileCalls {
public:
    /// `library` is a handle from `dlopen` with `RTLD_NOW`. Throws InputError.
    RedirectedFileCalls(void* library, ServedFiles& files);
    RedirectedFileCalls(const RedirectedFileCalls&) = delete;
    RedirectedFileCalls& operator=(const RedirectedFileCalls&) = delete;
    ~RedirectedFileCalls();
};

} // namespace warplens::compiler
