#include "tests/app/project.hpp"

#include "app/platform/files/files.hpp"
#include "core/base/text.hpp"

namespace warplens {

Project::Project(std::initializer_list<std::pair<std::string, std::string>> files) {
    requireNvrtc();
    for (const auto& [name, text] : files) {
        write(name, text);
    }
}

void Project::write(const std::string& name, const std::string& text) const {
    QDir().mkpath(QFileInfo(path(name)).path());
    writeFile(path(name).toStdString(), QString::fromStdString(text).replace("$HERE", m_folder.path()).toStdString());
}

QString Project::path(const std::string& name) const {
    return m_folder.filePath(QString::fromStdString(name));
}

Outcome Project::run(const std::string& script) const {
    return runScript(R"(export XDG_CACHE_HOME=$PWD/cache; launch=(--grid 1 --block 1 --arg 'int[2]:0')
                        trace() { warplens trace "$@" "${launch[@]}" --json; }; )" +
                         script,
                     m_folder.path());
}

std::string Project::valuesAfter(const std::string& script) const {
    const Outcome outcome = run(script);
    return outcome.code == 0 ? join(listIn(flattened(outcome.out), "buffers/0/values"), " ") : outcome.err;
}

std::string kernelStoring(const std::string& first, const std::string& second) {
    return "\n__global__ void k(int* out) { out[0] = " + first + "; out[1] = " + second + "; }\n";
}

} // namespace warplens
