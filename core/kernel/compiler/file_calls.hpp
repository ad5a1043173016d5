#pragma once

#include "core/kernel/compiler/served_files.hpp"

namespace warplens::compiler {

/// For as long as this object lives, a loaded library sees only `files`, and cannot write any file.
///
/// NVRTC has no callback for includes. Nor does the text of a source tell which files it will name, because a macro can
/// spell any path, even in an `#include` of the toolkit's headers. So the library's imports of `fopen`, `stat` and the
/// like are bound to our own functions, as the loader would bind them to a preloaded library. If that ever missed a
/// call in some release of NVRTC, it would not find the prelude, and would compile nothing.
class RedirectedFileCalls {
public:
    /// `library` is a handle from `dlopen` with `RTLD_NOW`. Throws InputError.
    RedirectedFileCalls(void* library, ServedFiles& files);
    RedirectedFileCalls(const RedirectedFileCalls&) = delete;
    RedirectedFileCalls& operator=(const RedirectedFileCalls&) = delete;
    ~RedirectedFileCalls();
};

} // namespace warplens::compiler
