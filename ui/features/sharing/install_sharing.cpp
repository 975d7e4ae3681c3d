#include "core/base/limits.h"
#include "core/base/memory_location.h"
#include "core/export/python/python_snippet.h"
#include "core/text/text.h"
#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/text.h"
#include "ui/views/view.h"

#include <QApplication>
#include <QClipboard>

#include <algorithm>

namespace tg::ui {
namespace {

/// The array on show may be a column that another source has joined to the anchor.
void narrowToSamples(SnippetRequest& request, ChosenSamples samples, const ArrayRef& anchor) {
    if (samples.images->name != request.array->name || anchor.location != request.location) {
        request.location = anchor.location;
        request.source = anchor.source;
        request.array = samples.images;
        request.shape.reset();
        request.slice = Slice::all(samples.images->shape);
    }
    request.samples = std::move(samples.indices);
}

SnippetRequest snippetRequestOf(Workbench& workbench) {
    const ViewState& state = workbench.state();
    const SliceState& slicing = state.slicing();
    SnippetRequest request{state.shown().location, state.shown().source, state.shown().array};
    if (state.isReshaped())
        request.shape = slicing.shape();
    request.slice = state.usesSlice() ? slicing.slice() : Slice::all(slicing.shape());
    if (std::optional<ChosenSamples> samples = workbench.currentView()->chosenSamples())
        narrowToSamples(request, std::move(*samples), workbench.samples().anchor());
    else if (const auto cells = workbench.currentView()->selection();
             cells && state.usesSlice() && state.isDrawable())
        request.slice = state.sliceOfCells(*cells);
    for (size_t axis = 0; state.usesSlice() && axis < slicing.shape().size(); ++axis) {
        if (slicing.role(static_cast<int>(axis)) != AxisRole::Reduced)
            continue;
        const Slice& slice = request.slice;
        request.reduction = slicing.reduction();
        request.axes.push_back(
            std::ranges::count(slice.dropped.begin(), slice.dropped.begin() + static_cast<ptrdiff_t>(axis),
                               false) +
            std::ranges::count_if(slice.newAxes, [&](size_t before) { return before <= axis; }));
    }
    for (const QString& path : workbench.nameFiles())
        request.nameFiles.push_back(path.toStdString());
    return request;
}

class CopyAsPython : public QAction {
public:
    explicit CopyAsPython(Workbench& workbench)
        : QAction(QObject::tr("Copy as &Python"), &workbench), m_workbench(workbench),
          m_writing(workbench.jobs()) {
        setObjectName("copyAsPython");
        setShortcut(QKeySequence("Ctrl+Shift+C"));
        setEnabled(false);
        connect(&workbench, &Workbench::viewChanged, this,
                [this] { setEnabled(m_workbench.currentView() != nullptr); });
        connect(this, &QAction::triggered, this, &CopyAsPython::copy);
    }

private:
    void copy() {
        const Result<SnippetRequest> request = attempt([&] { return snippetRequestOf(m_workbench); });
        if (!request)
            return m_workbench.notify(sentenceOf(request.error()), true);
        const QString report = !request->samples.empty()
                                   ? QObject::tr("Copied Python that loads %1.")
                                         .arg(shownText(formatCount(std::ssize(request->samples), "sample")))
                               : m_workbench.currentView()->selection()
                                   ? QObject::tr("Copied Python that loads the selection.")
                                   : QObject::tr("Copied Python that loads this slice.");
        m_writing.start(
            {tg::Priority::OnScreen, QObject::tr("Copying")},
            [request](Job& job) { return pythonSnippet(*request, job); },
            [this, report](const Result<std::string>& script) {
                if (script)
                    QApplication::clipboard()->setText(QString::fromStdString(*script));
                m_workbench.notify(script ? report : sentenceOf(script.error()), !script);
            });
    }

    Workbench& m_workbench;
    LatestJob m_writing;
};

void copyAsCommand(Workbench& workbench) {
    if (isInMemory(workbench.shown().location))
        return workbench.notify(
            QObject::tr("These values came from Python, so no command opens them; export them first."), true);
    const CommandLine command = workbench.commandLine();
    const QString line = shellLine(command.words);
    // Linux usually takes 2 MiB of arguments and environment together.
    if (line.size() > MiB)
        return workbench.notify(
            QObject::tr("There are too many samples to list in a command; export them instead."), true);
    QApplication::clipboard()->setText(line);
    workbench.notify(command.lacksSecrets
                         ? QObject::tr("Copied the command, without the URL's password or query.")
                         : QObject::tr("Copied the command that opens this view."));
}

} // namespace

void installSharing(Workbench& workbench) {
    workbench.addMenuAction(Workbench::Menu::Export, new CopyAsPython(workbench));

    auto* command = new QAction(QObject::tr("Copy as Co&mmand"), &workbench);
    command->setShortcut(QKeySequence("Ctrl+Alt+C"));
    command->setEnabled(false);
    QObject::connect(command, &QAction::triggered, &workbench, [&workbench] { copyAsCommand(workbench); });
    QObject::connect(&workbench, &Workbench::viewChanged, command,
                     [command, &workbench] { command->setEnabled(workbench.currentView() != nullptr); });
    workbench.addMenuAction(Workbench::Menu::Export, command);
}

} // namespace tg::ui
