#pragma once

#include "tests/app/kernels.hpp"

#include <QTemporaryDir>

namespace warplens {

/// A temporary folder of a user's files, with a cache of its own.
class Project {
public:
    /// Skips the test without NVRTC.
    Project(std::initializer_list<std::pair<std::string, std::string>> files);

    /// `$HERE` in the text stands for the folder.
    void write(const std::string& name, const std::string& text) const;
    [[nodiscard]] QString path(const std::string& name = {}) const;
    /// A bash script, in which `trace FILE …` traces one thread on a buffer of two `int`s.
    [[nodiscard]] Outcome run(const std::string& script) const;
    /// What the buffer holds after such a trace, as "2 5", or else the error.
    [[nodiscard]] std::string valuesAfter(const std::string& script) const;

private:
    QTemporaryDir m_folder;
};

/// A kernel that stores two values.
[[nodiscard]] std::string kernelStoring(const std::string& first, const std::string& second = "0");

} // namespace warplens
