#include "app/platform/files/project_settings.hpp"

#include "app/platform/files/files.hpp"
#include "core/base/words.hpp"

#include <QDir>
#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

#include <algorithm>

namespace warplens {
namespace {

/// The contents of a file that is only an aid, so that one which cannot be read counts as empty.
QByteArray contentsOrNothing(const QString& path) {
    try {
        return QFileInfo(path).isFile() ? QByteArray::fromStdString(readBytes(path.toStdString())) : QByteArray();
    } catch (const InputError&) {
        return {};
    }
}

QString pathIn(const QJsonObject& entry, const QString& name) {
    return QDir::cleanPath(QDir(entry["directory"].toString()).absoluteFilePath(name));
}

/// The entry of `file` itself. A header has none, so it takes that of the CUDA file that lies nearest to it.
QJsonObject entryFor(const QFileInfo& file, const QJsonArray& entries) {
    const QString wanted = QDir::cleanPath(file.absoluteFilePath());
    const bool isHeader = isAmong(file.suffix().toStdString(), "h hh hpp hxx cuh inl");
    QJsonObject nearest;
    qsizetype longest = 0;
    for (const auto& value : entries) {
        QJsonObject entry = value.toObject();
        const QString compiled = pathIn(entry, entry["file"].toString());
        if (compiled == wanted || (compiled.endsWith('/' + file.fileName()) && QFileInfo(compiled) == file)) {
            return entry;
        }
        const qsizetype shared = std::ranges::mismatch(compiled, wanted).in1 - compiled.begin();
        if (isHeader && compiled.endsWith(".cu") && shared > longest) {
            nearest = entry;
            longest = shared;
        }
    }
    return nearest;
}

/// The words of the entry's command, with those of its response files in their places.
QStringList argumentsOf(const QJsonObject& entry) {
    const QStringList words = entry.contains("arguments") ? entry["arguments"].toVariant().toStringList()
                                                          : QProcess::splitCommand(entry["command"].toString());
    QStringList all;
    for (qsizetype i = 0; i < words.size(); ++i) {
        const bool namesFile = words[i] == "--options-file" || words[i] == "-optf";
        if (namesFile || words[i].startsWith('@')) {
            const QString name = namesFile ? words.value(++i) : words[i].sliced(1);
            all += QProcess::splitCommand(QString::fromUtf8(contentsOrNothing(pathIn(entry, name))));
        } else {
            all += words[i];
        }
    }
    return all;
}

void addFlags(Recipe& recipe, const QJsonObject& entry) {
    const QStringList words = argumentsOf(entry);
    for (qsizetype i = 0; i < words.size(); ++i) {
        const QString flag = words[i].left(2);
        if (flag != "-I" && flag != "-D" && flag != "-U") {
            continue;
        }
        const QString value = words[i] == flag ? words.value(++i) : words[i].sliced(2);
        if (flag == "-I") {
            recipe.plan.includeFolders.push_back(pathIn(entry, value).toStdString());
            continue;
        }
        const std::string name = value.section('=', 0, 0).toStdString();
        std::erase_if(recipe.options.macros,
                      [&](const std::string& macro) { return macro.substr(0, macro.find('=')) == name; });
        if (flag == "-D") {
            recipe.options.macros.push_back(value.toStdString());
        }
    }
}

void addCompileCommand(Recipe& recipe, const QFileInfo& file) {
    QDir folder = file.absoluteDir();
    do {
        for (const char* name : {"compile_commands.json", "build/compile_commands.json"}) {
            const QJsonObject entry =
                entryFor(file, QJsonDocument::fromJson(contentsOrNothing(folder.filePath(name))).array());
            if (!entry.isEmpty()) {
                addFlags(recipe, entry);
                return;
            }
        }
    } while (folder.cdUp());
}

void addPackageRoot(Recipe& recipe, const QFileInfo& file) {
    QDir root = file.absoluteDir();
    while (root.exists("__init__.py") && root.cdUp()) {
    }
    if (root != file.absoluteDir()) {
        recipe.plan.includeFolders.push_back(root.absolutePath().toStdString());
    }
}

} // namespace

void addProjectSettings(Opened& opened, const std::string& path) {
    const QFileInfo file(QString::fromStdString(path));
    if (opened.kind == FileKind::Source && file.isFile()) {
        (file.suffix() == "py" ? addPackageRoot : addCompileCommand)(opened.document.recipe, file);
    }
}

} // namespace warplens
