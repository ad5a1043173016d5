#include "app/model/workspace.hpp"

#include "app/platform/files/files.hpp"
#include "app/platform/process/kernel_compiler.hpp"
#include "core/base/text.hpp"
#include "core/document/pipeline.hpp"
#include "core/figure/model/comparison.hpp"
#include "core/figure/model/selection.hpp"
#include "core/kernel/frontend/source_file.hpp"
#include "core/lang/editing/name_at.hpp"
#include "core/views/trace/pipeline_figure.hpp"
#include "core/views/trace/trace_figure.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>

namespace warplens {

/// How long a keystroke waits for its figure, which is half a frame.
constexpr std::chrono::milliseconds maxWait(8);
constexpr std::chrono::milliseconds typingPause(50);

struct Workspace::Job {
    PipelineRequest request;
    Result live;
    Result pinned;
    std::optional<Recipe> pinnedAsAsked; ///< What `pinned` is the result of.
    VerificationPlan verificationPlan;
    std::shared_ptr<const Comparison> ofLive;
    std::shared_ptr<const Comparison> ofPinned;
    std::atomic<double> progress = -1;
    std::shared_ptr<HeaderLog> headers = std::make_shared<HeaderLog>();
    std::shared_ptr<HeaderLog> pinnedHeaders = std::make_shared<HeaderLog>();

    /// `live`, `pinned` and the plan start as those that the user is looking at. Returns what is left to free.
    std::shared_ptr<const void> run(const std::optional<Recipe>& pinnedRecipe, const Catalogue& catalogue) {
        const std::string analysed = live.error || !live.analysis ? "" : live.analysis->identity;
        Tools tools = headers->tools(catalogue);
        tools.progress = [this](double share) { progress = share; };
        tools.defersCosts = true;
        std::shared_ptr<const void> leftovers;
        tools.discard = [&](std::shared_ptr<const void> unneeded) { leftovers = std::move(unneeded); };
        live = resultOf(request, tools, std::move(live));
        // A value's plan also depends on its route, which is no part of its analysis.
        if (live.error || request.recipe.view == defaultView || live.identity != analysed) {
            verificationPlan = planVerification(live, {catalogue, compileKernel, readText, readData});
        }
        if (!pinnedRecipe) {
            pinned = {};
        } else if (!pinned.figure || pinnedAsAsked != pinnedRecipe) {
            pinned = resultOf({*pinnedRecipe, Occasion::Opened}, pinnedHeaders->tools(catalogue));
        }
        pinnedAsAsked = pinnedRecipe;
        if (live.figure && pinned.figure) {
            ofLive = std::make_shared<const Comparison>(live.figure, pinned.figure, "the pinned figure");
            ofPinned = std::make_shared<const Comparison>(pinned.figure, live.figure, "the live figure");
        }
        return leftovers;
    }
};

Workspace::Workspace(const Catalogue& catalogue) : m_catalogue(catalogue) {
    m_threads.setMaxThreadCount(2); // One for the job that is giving up, and one for its successor.
    m_pause.setSingleShot(true);
    m_pause.setInterval(typingPause);
    connect(&m_pause, &QTimer::timeout, this, &Workspace::viewRested);
    connect(&m_costs, &CostsWatcher::ready, this, [this] { refresh(Occasion::Choice); });
    connect(&m_headers, &HeaderWatcher::changed, this, [this] {
        m_areHeadersStale = true;
        refresh(Occasion::Choice);
    });
}

void Workspace::open(Document document) {
    m_view.colourBy = document.colourBy;
    m_view.palette = document.palette;
    m_focus = document.focus;
    m_focusText = m_focus.text();
    m_pinnedRecipe = std::move(document.pinned);
    m_unknownMembers = std::move(document.unknownMembers);
    m_openedAt = {document.selection, document.viewpoint};
    m_recipe = std::move(document.recipe);
    if (m_recipe.view == defaultView && m_recipe.viewOptions == ViewOptions() && m_recipe.plan.launches.empty() &&
        m_recipe.options.select.empty() && frontend::isPlainKernel(source())) {
        m_recipe.view = traceView.name;
    }
    startJob(Occasion::Opened, {}); // It runs while the editor takes the text.
    Q_EMIT sourceChanged();
    awaitJob();
}

void Workspace::setSource(std::string source, std::optional<std::size_t> caret) {
    if (source != m_recipe.source) {
        // The outline is of the text before the edit, so what the edit has added is not counted.
        const std::size_t added = source.size() - std::min(source.size(), m_recipe.source.size());
        if (caret && m_result.outline && isInLastStatement(*m_result.outline, *caret - std::min(*caret, added))) {
            m_recipe.options.select.clear();
        }
        followKindOfSource(m_recipe, source);
        m_recipe.source = std::move(source);
        Q_EMIT sourceChanged();
        refresh(Occasion::Edit);
    }
}

void Workspace::chooseName(const std::string& name) {
    if (std::exchange(m_recipe.view, defaultView) != defaultView || name != m_recipe.options.select) {
        m_recipe.options.select = name;
        m_recipe.tile.clear();
        refresh(Occasion::Edit);
    }
}

void Workspace::pointAt(std::size_t caret) {
    if (isTracing() && traceOf(m_result).timeline && !error()) {
        const auto line = static_cast<std::int32_t>(lineAt(source(), caret));
        if (const std::optional<TracePlace> place =
                placeOfLine(traceOf(m_result).timeline->steps(), m_recipe.plan.place, line)) {
            setPlace(*place);
        }
    }
    if (m_result.outline && m_recipe.view == defaultView) {
        if (const std::optional<std::string> name = nameToDrawAt(*m_result.outline, source(), caret)) {
            chooseName(*name);
        }
    }
}

void Workspace::define(const std::string& name, const std::string& value) {
    warplens::define(m_recipe.options, name, value);
    const std::optional<std::int64_t> thread = name == threadName ? parseNumber(value) : std::nullopt;
    if (thread && figure() && hasThread(*figure(), *thread) && m_view.selection.thread != *thread) {
        m_view.selection = {std::nullopt, static_cast<std::int32_t>(*thread)};
    }
    refresh(Occasion::Edit);
}

void Workspace::setIncludeFolders(std::vector<std::string> folders) {
    setTypedFolders(m_recipe.plan, std::move(folders));
    refresh(Occasion::Edit);
}

void Workspace::setAsksCompiler(bool asks) {
    m_recipe.asksCompiler = asks;
    refresh(Occasion::Edit);
}

void Workspace::setDialect(std::optional<Dialect> dialect) {
    m_recipe.options.dialect = dialect;
    refresh(Occasion::Edit);
}

bool Workspace::followsThread() const {
    return m_result.outline && std::ranges::count(m_result.outline->fields, threadName, &Field::name) > 0;
}

/// The source keeps the last thread that was selected, also for figures that have no threads to select.
void Workspace::followThread() {
    const std::optional<std::int32_t> thread = m_view.selection.thread;
    if (thread && followsThread() && definitionOf(m_recipe.options, threadName) != std::to_string(*thread)) {
        define(std::string(threadName), std::to_string(*thread));
    }
}

void Workspace::replaceRecipe(Recipe recipe) {
    // Undo brings the earlier text back, so what confined that stays.
    if (m_recipe.plan.access.isConfined) {
        recipe.plan.access = m_recipe.plan.access;
    }
    // The pinned figure of a plain source goes back to following the headers beside it.
    if (recipe.plan.included && recipe.plan.access == m_recipe.plan.access && m_recipe.plan.headers.empty()) {
        recipe.plan.headers.clear();
    }
    open({std::move(recipe), m_view.colourBy, m_view.palette, m_focus, {}, {}, m_pinnedRecipe, m_unknownMembers});
}

void Workspace::trust() {
    m_recipe.plan.access.isConfined = false;
    if (m_pinnedRecipe) {
        m_pinnedRecipe->plan.access.isConfined = false;
    }
    refresh(Occasion::Choice);
}

bool Workspace::isConfined() const {
    return m_recipe.plan.access.isConfined || (m_pinnedRecipe && m_pinnedRecipe->plan.access.isConfined);
}

void Workspace::setTile(std::string tile) {
    m_recipe.tile = std::move(tile);
    refresh(Occasion::Choice);
}

void Workspace::setSlice(std::vector<std::int64_t> slice) {
    m_recipe.slice = std::move(slice);
    refresh(Occasion::Choice);
}

void Workspace::chooseAtom(std::string name) {
    m_recipe.atom = std::move(name);
    refresh(Occasion::Choice);
}

void Workspace::setRoute(RouteText route) {
    m_recipe.route = std::move(route);
    refresh(Occasion::Choice);
}

void Workspace::chooseView(std::string_view name) {
    m_recipe.view = std::string(name);
    refresh(Occasion::Choice);
}

void Workspace::openRemark(int line) {
    if (!m_result.remarks || isBusy()) {
        return;
    }
    if (const auto remark = std::ranges::find(*m_result.remarks, line, &Remark::line);
        remark != m_result.remarks->end() && remark->choose) {
        remark->choose(m_recipe.viewOptions);
        chooseView(remark->view);
    }
}

void Workspace::applyEdit(const Recipe& edited) {
    m_recipe.viewOptions = edited.viewOptions;
    m_recipe.source = edited.source;
    Q_EMIT sourceChanged();
    refresh(Occasion::Edit);
}

void Workspace::setPlan(TracePlan plan, std::vector<std::string> definitions) {
    m_recipe.view = traceView.name;
    m_recipe.plan = std::move(plan);
    m_recipe.options.definitions = std::move(definitions);
    refresh(Occasion::Choice);
}

void Workspace::setPlace(const TracePlace& place) {
    if (std::exchange(m_recipe.plan.place, place) != place) {
        refresh(Occasion::Choice);
    }
}

void Workspace::showFinding(std::size_t launch, std::size_t finding) {
    m_recipe.plan.place.launch = launch;
    goTo({.finding = finding});
}

void Workspace::cancel() {
    if (std::exchange(m_job, nullptr)) {
        m_latest.cancel();
        m_result.error = Diagnostic{"the trace was cancelled", "Trace Again starts it anew"};
        m_result.isPictureless = false;
        m_wasCancelled = true;
        m_verificationPlan = {.whyNot = "the trace was cancelled"};
        Q_EMIT busyChanged();
        Q_EMIT evaluated();
        announceView();
    }
}

std::optional<double> Workspace::progress() const {
    return m_job && m_job->progress > 0 ? std::optional(m_job->progress.load()) : std::nullopt;
}

void Workspace::setPinned(bool isPinned) {
    m_pinnedRecipe = isPinned && hasCells() ? std::optional(m_result.recipe) : std::nullopt;
    if (m_pinnedRecipe) {
        m_pinned = m_result;
        m_pinnedAsAsked = m_pinnedRecipe;
        m_pinned.error.reset();
        m_pinnedComparison.reset();
        m_view.comparison.reset();
    }
    refresh(Occasion::Choice);
}

void Workspace::select(const Selection& selection) {
    m_view.selection = selection;
    if (selection.cell && !m_view.shows(selection.cell->grid)) {
        m_view.onlyGrids.assign(m_view.onlyGrids.size() == 1 ? 1 : 0, selection.cell->grid);
        m_viewpoint.reset();
    }
    announceView();
    followThread();
    if (const std::optional<std::size_t> step = figure() ? trace::stepOfSpan(*figure(), selection) : std::nullopt) {
        TracePlace place = m_recipe.plan.place;
        place.step = *step;
        setPlace(place);
    }
}

void Workspace::setFocus(const std::string& text) {
    m_focusText = text;
    const std::optional<std::int32_t> before = m_view.focus.onlyThread();
    applyFocus();
    if (const std::optional<std::int32_t> thread = m_view.focus.onlyThread();
        thread || (before && m_view.selection == Selection{{}, before})) {
        m_view.selection = {std::nullopt, thread};
    }
    announceView();
    followThread();
}

void Workspace::announceView() {
    m_pause.stop();
    Q_EMIT viewChanged();
    Q_EMIT viewRested();
}

void Workspace::applyFocus() {
    m_focusProblem.clear();
    m_view.focus = {};
    try {
        m_focus = Focus(m_focusText);
    } catch (const InputError& error) {
        m_focusProblem = describe(error.diagnostic(), asFields);
    }
    if (figure() && lastThread(*figure()) >= 0) {
        try {
            requireFocus(*figure(), m_focus);
            m_view.focus = m_focus;
        } catch (const InputError& error) {
            m_focusProblem = m_focusProblem.empty() ? describe(error.diagnostic(), asFields) : m_focusProblem;
        }
    }
}

void Workspace::showOnly(const std::vector<std::size_t>& grids) {
    if (std::exchange(m_view.onlyGrids, grids) != grids) {
        m_viewpoint.reset();
    }
    announceView();
}

void Workspace::setColourBy(ColourBy colourBy) {
    m_view.colourBy = colourBy;
    announceView();
}

void Workspace::setPalette(Palette palette) {
    m_view.palette = palette;
    announceView();
}

void Workspace::setTheme(Theme theme) {
    m_view.theme = theme;
    Q_EMIT themeChanged();
    announceView();
}

void Workspace::setEvidence(std::optional<Evidence> evidence) {
    m_view.evidence = std::move(evidence);
    announceView();
}

View Workspace::pinnedView() const {
    View view = m_view;
    view.evidence.reset();
    view.comparison = m_pinnedComparison;
    if (!figure() || !m_pinned.figure || !haveSameGrids(*figure(), *m_pinned.figure)) {
        view.onlyGrids.clear();
    }
    view.selection = m_view.comparison ? m_view.comparison->counterpartOf(m_view.selection) : Selection();
    return view;
}

Document Workspace::document() const {
    Document document = documentOfFigure();
    if (isBusy() || error() || !figure()) {
        document.recipe = m_recipe;
        // A half-typed kernel keeps the headers of its last trace.
        if (m_result.recipe.plan.access == m_recipe.plan.access) {
            document.recipe.plan.headers.insert(m_result.recipe.plan.headers.begin(),
                                                m_result.recipe.plan.headers.end());
        }
    }
    document.recipe.options.select = m_recipe.options.select;
    if (m_openedAt) {
        document.selection = m_openedAt->selection;
        document.viewpoint = m_openedAt->viewpoint;
    }
    return document;
}

Document Workspace::documentOfFigure() const {
    Document document{m_result.recipe,  m_view.colourBy, m_view.palette, m_focus,
                      m_view.selection, m_viewpoint,     m_pinnedRecipe, m_unknownMembers};
    if (document.pinned && m_pinnedAsAsked == m_pinnedRecipe) {
        document.pinned->plan.included = m_pinned.recipe.plan.included;
    }
    return document;
}

void Workspace::refresh(Occasion occasion, const TraceTarget& target) {
    startJob(occasion, target);
    awaitJob();
}

void Workspace::startJob(Occasion occasion, const TraceTarget& target) {
    occasion = m_job ? std::max(occasion, m_job->request.occasion) : occasion;
    m_wasCancelled = false;
    m_costs.watch({});
    m_job = std::make_shared<Job>();
    m_job->request = {m_recipe, occasion};
    m_job->request.once.set(target);
    m_job->live = m_result;
    if (occasion == Occasion::Opened) {
        // A broken edit keeps the last figure, but a broken document must not show that of another.
        m_job->live.figure.reset();
        m_job->live.identity.clear();
    }
    m_job->verificationPlan = m_verificationPlan;
    m_job->pinned = m_pinned;
    m_job->pinnedAsAsked = m_pinnedAsAsked;
    if (m_areHeadersStale && isTracing()) {
        auto stale = std::make_shared<TraceAnalysis>();
        stale->form = traceOf(m_result).form;
        m_job->live.analysis = std::move(stale);
    }
    m_latest.start(m_threads, [this, job = m_job, pinnedRecipe = m_pinnedRecipe](const LatestJob::Context& context) {
        const std::shared_ptr<const void> leftovers = job->run(pinnedRecipe, m_catalogue);
        context.reply([this] { settle(); });
    });
}

void Workspace::awaitJob() {
    if (!m_latest.finishWithin(maxWait)) {
        Q_EMIT busyChanged();
    }
}

void Workspace::takeFigure(const Job& job, const Result& before) {
    m_recipe.atom = m_result.recipe.atom;
    m_recipe.slice = m_result.recipe.slice;
    if (m_openedAt || !before.figure ||
        !std::ranges::equal(before.figure->grids, figure()->grids, {}, &Grid::name, &Grid::name)) {
        m_view.onlyGrids.clear();
    }
    if (const std::optional<Position> place = std::exchange(m_openedAt, std::nullopt)) {
        m_view.selection = place->selection;
        m_viewpoint = place->viewpoint;
    } else if (!before.figure || !haveSameGrids(*before.figure, *figure())) {
        m_viewpoint.reset();
    }
    if (before.figure && job.request.occasion != Occasion::Opened &&
        (before.recipe.view != m_recipe.view || before.recipe.plan.place.subject != m_recipe.plan.place.subject)) {
        m_view.selection = {};
    }
    if (before.figure && job.request.occasion != Occasion::Opened && m_result.identity == before.identity) {
        m_view.selection = trace::followed(m_view.selection, *before.figure, *figure());
    }
    m_view.selection = carriedOver(m_view.selection, *figure());
    const bool isNewSlice =
        job.request.occasion == Occasion::Opened ? m_view.selection.empty() : m_result.identity != before.identity;
    if (figure()->sliceThread && isNewSlice && m_view.selection.thread != figure()->sliceThread) {
        m_view.selection = {std::nullopt, figure()->sliceThread};
    }
    if (const std::shared_ptr<const trace::Timeline>& timeline = traceOf(m_result).timeline) {
        m_recipe.plan.place = m_result.recipe.plan.place;
        if (const std::optional<std::size_t> wanted = job.request.once.get<TraceTarget>().finding;
            wanted && *wanted < timeline->trace().findings.size()) {
            const trace::Finding& finding = timeline->trace().findings[*wanted];
            m_view.selection = selectionOf(*figure(), finding);
            Q_EMIT findingShown(finding.line);
        }
    }
}

void Workspace::settle() {
    const std::shared_ptr<Job> job = std::exchange(m_job, nullptr);
    const Result before = std::exchange(m_result, std::move(job->live));
    m_pinned = std::move(job->pinned);
    m_pinnedAsAsked = std::move(job->pinnedAsAsked);
    m_areHeadersStale = false;
    m_costs.watch(m_result);
    if (job->headers->wasUsed() || !isTracing()) {
        m_headers.watch(job->headers->stamps());
        m_needsTrust = job->headers->needsTrust();
    }
    if (error() && std::ranges::count(error()->remedies, Setting::Kind::Trust, &Setting::kind) > 0) {
        m_needsTrust = true;
    }
    if (job->pinnedHeaders->wasUsed() || !isPinned()) {
        m_pinnedNeedsTrust = job->pinnedHeaders->needsTrust();
    }
    // A broken edit leaves the last figure, and so its evidence.
    job->verificationPlan.routeIdentity =
        error() ? m_verificationPlan.routeIdentity : job->verificationPlan.routeIdentity;
    const bool isNewRoute =
        std::exchange(m_verificationPlan, job->verificationPlan).routeIdentity != job->verificationPlan.routeIdentity;
    m_view.comparison = job->ofLive;
    m_pinnedComparison = job->ofPinned;
    m_recipe.options.select = m_result.select;
    m_recipe.viewOptions = m_result.viewOptions;
    if (figure() && !error()) {
        takeFigure(*job, before);
    } else if (!figure()) {
        m_view.selection = {};
        m_view.onlyGrids.clear();
    }
    applyFocus();
    if (m_result.identity != before.identity || isNewRoute) {
        m_view.evidence.reset();
        Q_EMIT subjectChanged();
    }
    Q_EMIT busyChanged();
    Q_EMIT evaluated();
    if (job->request.occasion == Occasion::Edit || isTracing()) {
        Q_EMIT viewChanged();
        m_pause.start();
    } else {
        announceView();
    }
}

} // namespace warplens
