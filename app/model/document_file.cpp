#include "app/model/document_file.hpp"

#include "app/model/preferences.hpp"
#include "app/model/recovery.hpp"
#include "app/model/workspace.hpp"
#include "app/platform/files/files.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/views/banks/banks_options.hpp"

#include <QCryptographicHash>
#include <QFileInfo>

namespace warplens {
namespace {

/// Editors save in several steps.
constexpr int settlingMilliseconds = 100;

std::string bytesOrNothing(const QString& path) {
    try {
        return QFileInfo(path).isFile() ? readBytes(path.toStdString()) : std::string();
    } catch (const InputError&) {
        return {};
    }
}

QString hashOf(const std::string& bytes) {
    return QCryptographicHash::hash(QByteArray::fromStdString(bytes), QCryptographicHash::Sha256).toHex();
}

std::string folderOf(const QString& path) {
    return path.isEmpty() ? "" : QFileInfo(path).absolutePath().toStdString();
}

/// The options that the user typed into fields, and not those that were only chosen from a list.
Recipe typedPartOf(const Recipe& recipe) {
    Recipe typed{.source = recipe.source, .route = recipe.route};
    typed.options.definitions = recipe.options.definitions;
    typed.plan.includeFolders = recipe.plan.includeFolders;
    for (const LaunchText& launch : recipe.plan.launches) {
        if (recipe.plan.launches.size() > 1 || launch != LaunchText{launch.kernel} || holds(launch.kernel, "<")) {
            typed.plan.launches.push_back(launch);
        }
    }
    const auto banks = recipe.viewOptions.get<BanksOptions>();
    BanksOptions expressions{.copies = banks.copies};
    expressions.copies.insert(expressions.copies.end(), {banks.smem, banks.gmem});
    std::erase_if(expressions.copies, [](const std::string& text) { return !holds(text, "("); });
    typed.viewOptions.set(std::move(expressions));
    return typed;
}

} // namespace

DocumentFile::DocumentFile(Workspace& workspace, Preferences& preferences)
    : m_workspace(workspace), m_preferences(preferences), m_clean(Document()) {
    m_settling.setSingleShot(true);
    m_settling.setInterval(settlingMilliseconds);
    connect(&m_settling, &QTimer::timeout, this, &DocumentFile::look);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, [this] { m_settling.start(); });
    // A file that is replaced or deleted drops out of the watcher, and only its folder tells of its return.
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
        if (!m_settling.isActive() && m_watcher.files().isEmpty()) {
            m_settling.start();
        }
    });
    connect(&workspace, &Workspace::sourceChanged, this, &DocumentFile::changed);
    connect(&workspace, &Workspace::viewChanged, this, &DocumentFile::changed);
    connect(&workspace, &Workspace::busyChanged, this, [this] {
        if (m_workspace.isBusy()) {
            Q_EMIT changed(); // A launch is at risk while it is being traced.
        }
    });
}

void DocumentFile::adopt(const Opened& opened, const QString& path) {
    m_fileKind = opened.kind;
    follow(path);
    m_clean = opened.document;
    Document document = opened.document;
    if (!m_path.isEmpty() && m_preferences.trusts(m_hashOnDisk)) {
        document.recipe.plan.access.isConfined = false;
        // A figure from --against is another file's.
        if (document.pinned && !opened.isPinnedForeign) {
            document.pinned->plan.access.isConfined = false;
        }
    }
    m_workspace.open(std::move(document));
}

void DocumentFile::recover(const UnsavedWork& work) {
    Opened opened{work.document, FileKind::Document};
    grantAccess(opened, folderOf(work.path), work.isTrusted);
    if (!work.path.endsWith(".warplens", Qt::CaseInsensitive)) {
        opened.kind = FileKind::Source;
    }
    m_fileKind = opened.kind;
    follow(work.path);
    m_clean = work.isModified ? std::nullopt : std::optional(opened.document);
    m_workspace.open(std::move(opened.document));
    const bool hasChanged = !m_path.isEmpty() && !work.hashOnDisk.isEmpty() && work.hashOnDisk != m_hashOnDisk;
    if (hasChanged) {
        m_hashOnDisk = work.hashOnDisk;
        look();
    }
    if (!work.wasClosed && m_notice.isEmpty()) {
        notify(tr("This unsaved work was recovered after warplens ended unexpectedly."));
    }
}

void DocumentFile::trust() {
    if (!m_path.isEmpty() && !offersReload()) {
        m_preferences.addTrusted(m_hashOnDisk);
    }
    m_workspace.trust();
}

Document DocumentFile::asTyped() const {
    Document document = m_workspace.document();
    document.recipe.plan = m_workspace.recipe().plan;
    return document;
}

void DocumentFile::markClean() {
    m_clean = asTyped();
    Q_EMIT changed();
}

void DocumentFile::follow(const QString& path) {
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.isEmpty()) {
        m_watcher.removePaths(watched);
    }
    // A pipe or a device cannot be read again.
    const QFileInfo file(path);
    m_path = path.isEmpty() || (file.exists() && !file.isFile()) ? QString() : file.absoluteFilePath();
    m_hashOnDisk = hashOf(bytesOrNothing(m_path));
    if (QFileInfo::exists(m_path)) {
        m_watcher.addPaths({m_path, file.absolutePath()});
    }
}

void DocumentFile::save(const QString& path) {
    requireNotNewer(bytesOrNothing(path));
    const std::string json = toJson(m_workspace.document());
    requireFileSize(json.size());
    writeFile(path.toStdString(), json);
    m_fileKind = FileKind::Document;
    follow(path);
    if (!m_workspace.isConfined()) {
        m_preferences.addTrusted(hashOf(json));
    }
    dismissNotice();
    markClean();
}

void DocumentFile::look() {
    if (!QFileInfo::exists(m_path)) {
        m_hashOnDisk.clear();
        notify(tr("%1 is no longer on disk.").arg(title()));
        return;
    }
    m_watcher.removePath(m_path);
    m_watcher.addPath(m_path);
    if (const QString hash = hashOf(bytesOrNothing(m_path)); std::exchange(m_hashOnDisk, hash) == hash) {
        return;
    }
    // Reloading plain source replaces nothing but the text.
    if (!m_clean || (m_fileKind == FileKind::Source ? m_clean->recipe.source != m_workspace.source() : isModified())) {
        notify(tr("%1 changed on disk, and you have unsaved changes here.").arg(title()), true);
    } else {
        reload();
    }
}

void DocumentFile::reload() {
    try {
        Opened opened = openBytes(readBytes(m_path.toStdString()), m_path.toStdString());
        if (opened.kind == FileKind::Source) {
            m_fileKind = opened.kind;
            m_clean = m_clean.value_or(Document());
            m_clean->recipe.source = opened.document.recipe.source;
            m_workspace.setSource(std::move(opened.document.recipe.source));
        } else {
            grantAccess(opened, folderOf(m_path), false);
            opened.document.recipe.plan.access.allowedFolders = m_workspace.recipe().plan.access.allowedFolders;
            adopt(opened, QString(m_path));
        }
        dismissNotice();
    } catch (const InputError& error) {
        notify(tr("%1 changed on disk, but cannot be reloaded: %2.")
                   .arg(title(), QString::fromStdString(describe(error.diagnostic(), asFields))));
    }
}

void DocumentFile::dismissNotice() {
    notify({});
}

void DocumentFile::notify(const QString& notice, bool offersReload) {
    m_notice = notice;
    m_offersReload = offersReload;
    Q_EMIT changed();
}

Document DocumentFile::essenceOf(Document document) const {
    define(document.recipe.options, threadName, "");
    if (document.pinned) {
        document.pinned->plan.access = {};
        document.pinned->plan.included.reset();
    }
    if (m_fileKind != FileKind::Document) {
        return {.recipe = typedPartOf(document.recipe), .pinned = std::move(document.pinned)};
    }
    document.selection = {};
    document.viewpoint.reset();
    // Like the selection, these follow the caret and the mouse.
    document.recipe.options.select.clear();
    document.recipe.asksCompiler = false;
    document.recipe.plan.place = {};
    document.recipe.plan.access = {};
    // The pipeline fills these in, so they are not the user's work.
    std::vector<std::int64_t>& slice = document.recipe.slice;
    while (!slice.empty() && slice.back() == 0) {
        slice.pop_back();
    }
    if (m_clean && m_clean->recipe.atom.empty()) {
        document.recipe.atom.clear();
    }
    return document;
}

bool DocumentFile::isModified() const {
    const bool isGone = !m_path.isEmpty() && m_hashOnDisk.isEmpty();
    if (m_path.isEmpty() && trimmed(m_workspace.source()).empty() && !m_workspace.isPinned()) {
        return false;
    }
    return !m_clean || isGone || essenceOf(*m_clean) != essenceOf(asTyped());
}

UnsavedWork DocumentFile::unsavedWork() const {
    // The headers from the disk are left out, so that the restored tab reads them again.
    return {m_fileKind == FileKind::Source ? asTyped() : m_workspace.document(),
            m_path,
            !m_workspace.isConfined(),
            isModified(),
            false,
            m_hashOnDisk};
}

QString DocumentFile::title() const {
    if (!m_path.isEmpty()) {
        return QFileInfo(m_path).fileName();
    }
    return m_workspace.figure() ? QString::fromStdString(shortened(m_workspace.figure()->title, 40)) : tr("Untitled");
}

} // namespace warplens
