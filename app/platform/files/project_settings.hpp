#pragma once

#include "core/document/containers.hpp"

namespace warplens {

/// Gives plain source from the file `path` the include folders and macros of the project that it lies in.
///
/// For C++ they come from the nearest `compile_commands.json` that has the file, or that has a CUDA file if this one is
/// a header. For Python, the folder that holds the file's outermost package becomes an include folder.
void addProjectSettings(Opened& opened, const std::string& path);

} // namespace warplens
