#pragma once

#include "app/model/costs_watcher.hpp"
#include "app/model/header_watcher.hpp"
#include "app/model/latest_job.hpp"
#include "core/document/document.hpp"
#include "core/views/trace/trace_view.hpp"
#include "gpu/verify/plan.hpp"

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace warplens {

/// What one tab is showing. Widgets change it and follow its signals; they never talk to each other.
///
/// A change to the recipe is evaluated on another thread, and cancels the one before it. An answer that comes within a
/// few milliseconds is taken before the call returns, so that a keystroke and its picture share a frame.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(const Catalogue& catalogue);

    void open(Document document);
    /// Takes an edit of the source. The choices made for the earlier text stay, as far as they still apply.
    /// Typing in the last statement, as `caret` tells, goes back to drawing that.
    void setSource(std::string source, std::optional<std::size_t> caret = {});
    /// Draws one of the source's names, or with "" its last statement. That goes back to the default view.
    void chooseName(const std::string& name);
    /// Draws the name at the byte `caret` of the source, if there is one. It does not change the view.
    void pointAt(std::size_t caret);
    /// Gives a value to a name that the source leaves open; a blank one takes it away.
    void define(const std::string& name, const std::string& value);
    /// Sets the folders in which headers and modules are looked for.
    void setIncludeFolders(std::vector<std::string> folders);
    /// Lets the real compiler work out what warplens cannot, or stops it.
    void setAsksCompiler(bool asks);
    /// Sets the source's dialect. Without one, it is detected.
    void setDialect(std::optional<Dialect> dialect);
    /// Replaces the source and all its options. Colours, focus and the pinned figure stay.
    void replaceRecipe(Recipe recipe);
    /// Reads the layout as thread/value over a tile such as "16x8". An empty text shows its offsets again.
    void setTile(std::string tile);
    /// Sets the coordinates of a layout's modes past the second. They are clamped to the layout's sizes.
    void setSlice(std::vector<std::int64_t> slice);
    /// Names the instruction behind a printed block.
    void chooseAtom(std::string name);
    void setRoute(RouteText route);
    /// Goes to the view of that name. Given the present one, it evaluates the source again.
    void chooseView(std::string_view name);
    /// Goes to the view that the remark beside a line of the source leads to, if there is one.
    void openRemark(int line);
    /// Takes the source and the options of the view from `edited`, as one edit.
    void applyEdit(const Recipe& edited);
    /// Changes the options of one type, such as BanksOptions.
    template <class Options, class Edit>
    void editOptions(const Edit& edit) {
        auto options = m_recipe.viewOptions.get<Options>();
        edit(options);
        m_recipe.viewOptions.set(std::move(options));
        refresh(Occasion::Choice);
    }
    /// Traces, in place of any other view. `definitions` replace the recipe's.
    void setPlan(TracePlan plan, std::vector<std::string> definitions);
    /// Draws another part of the trace.
    void setPlace(const TracePlace& place);
    void goTo(const TraceTarget& target) { refresh(Occasion::Choice, target); }
    /// Goes to one of the findings of a launch.
    void showFinding(std::size_t launch, std::size_t finding);
    /// Gives up the work that is under way, and says so as the error.
    void cancel();
    /// Lets a document that was confined read any file, and start nvcc.
    void trust();
    /// Keeps the present figure beside the live one, or lets go of it.
    void setPinned(bool isPinned);

    void select(const Selection& selection);
    /// Sets the focus. If `text` is not a valid one, the last focus stays and focusProblem() says why.
    void setFocus(const std::string& text);
    /// Shows only these grids, or all if the list is empty. That holds until the figure has other grids.
    void showOnly(const std::vector<std::size_t>& grids);
    void setColourBy(ColourBy colourBy);
    void setPalette(Palette palette);
    void setTheme(Theme theme);
    void setEvidence(std::optional<Evidence> evidence);
    /// Remembers where the canvas has moved to, without telling anyone.
    void noteViewpoint(const std::optional<Viewpoint>& viewpoint) { m_viewpoint = viewpoint; }

    [[nodiscard]] const Catalogue& catalogue() const { return m_catalogue; }
    [[nodiscard]] const Recipe& recipe() const { return m_recipe; }
    [[nodiscard]] const std::string& source() const { return m_recipe.source; }
    [[nodiscard]] bool isBusy() const { return m_job != nullptr; }

    [[nodiscard]] bool isTracing() const { return isTrace(m_recipe); }
    [[nodiscard]] bool wasCancelled() const { return m_wasCancelled; }
    /// How far the work that is under way has come, from 0 to 1. Nothing while that is not known.
    [[nodiscard]] std::optional<double> progress() const;
    [[nodiscard]] bool isAtRest() const { return !isBusy() && !m_pause.isActive() && !m_costs.isWatching(); }

    [[nodiscard]] const Result& result() const { return m_result; }
    [[nodiscard]] const std::optional<Diagnostic>& error() const { return m_result.error; }
    /// While there is an error, the last good figure. Null until there has been one.
    [[nodiscard]] const std::shared_ptr<const Figure>& figure() const { return m_result.figure; }
    [[nodiscard]] bool hasCells() const { return figure() && !figure()->grids.empty(); }
    /// False while the figure is that of an earlier source, since the present one has an error.
    [[nodiscard]] bool canExport() const { return hasCells() && !error(); }
    /// True while the source or the pinned one may read only what its document carries.
    [[nodiscard]] bool isConfined() const;
    /// True if the confinement may be why a trace has failed or lacks a header.
    [[nodiscard]] bool needsTrust() const { return isConfined() && (m_needsTrust || m_pinnedNeedsTrust); }
    /// Where the trace has looked for the user's headers.
    [[nodiscard]] QStringList headerFiles() const { return m_headers.files(); }
    /// True if the source uses `threadIdx.x`.
    [[nodiscard]] bool followsThread() const;
    [[nodiscard]] const View& view() const { return m_view; }
    [[nodiscard]] const std::optional<Viewpoint>& viewpoint() const { return m_viewpoint; }
    [[nodiscard]] const std::string& focusText() const { return m_focusText; }
    [[nodiscard]] const std::string& focusProblem() const { return m_focusProblem; }

    [[nodiscard]] bool isPinned() const { return m_pinnedRecipe.has_value(); }
    [[nodiscard]] const Result& pinned() const { return m_pinned; }
    /// The live view, carried over to the pinned figure.
    [[nodiscard]] View pinnedView() const;

    /// The document to save, which has the source as it stands in the editor.
    [[nodiscard]] Document document() const;
    /// The document for an export to carry, which has the source that the figure was made from.
    [[nodiscard]] Document documentOfFigure() const;

    /// What the verify button would check.
    [[nodiscard]] VerificationPlan verificationPlan() const {
        return isBusy() ? VerificationPlan{.whyNot = "the source is still being evaluated"} : m_verificationPlan;
    }

Q_SIGNALS:
    void sourceChanged();
    void busyChanged();
    /// The figure, the error or the choices changed.
    void evaluated();
    /// The figure now shows something else, so no earlier measurement applies to it.
    void subjectChanged();
    void viewChanged();
    /// Follows viewChanged(), but after an edit or a step of a trace only once those pause. It is for panes of text,
    /// which take longer to lay out than the figure takes to draw.
    void viewRested();
    void themeChanged();
    /// The selection has gone to a finding on that line of the source.
    void findingShown(int line);

private:
    struct Job;

    void refresh(Occasion occasion, const TraceTarget& target = {});
    void startJob(Occasion occasion, const TraceTarget& target);
    void awaitJob();
    void takeFigure(const Job& job, const Result& before);
    void settle();
    void applyFocus();
    void followThread();
    void announceView();

    const Catalogue& m_catalogue;
    Recipe m_recipe;
    Result m_result;
    VerificationPlan m_verificationPlan;
    std::optional<Recipe> m_pinnedRecipe;
    Result m_pinned;
    std::optional<Recipe> m_pinnedAsAsked; ///< The recipe that m_pinned is the result of.
    std::shared_ptr<const Comparison> m_pinnedComparison;

    View m_view;
    std::optional<Viewpoint> m_viewpoint;
    std::string m_focusText;
    std::string m_focusProblem;
    Focus m_focus; ///< The last valid focus. The view gets it only if the figure has one of its threads.

    /// The selection and zoom of a document that was opened, kept until its figure is ready.
    struct Position {
        Selection selection;
        std::optional<Viewpoint> viewpoint;
    };
    std::optional<Position> m_openedAt;
    std::string m_unknownMembers;
    CostsWatcher m_costs;
    HeaderWatcher m_headers;
    bool m_areHeadersStale = false;
    bool m_needsTrust = false;
    bool m_pinnedNeedsTrust = false;

    std::shared_ptr<Job> m_job;
    bool m_wasCancelled = false;
    QTimer m_pause;
    QThreadPool m_threads;
    LatestJob m_latest; ///< It is cancelled before the threads are waited for.
};

} // namespace warplens
