#include "core/python/python_snippet.h"
#include "core/text/text.h"
#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/support/text.h"
#include "ui/views/gallery/gallery_view.h"

#include <QApplication>
#include <QClipboard>

#include <algorithm>

namespace tg::ui {
namespace {

/// The cells are those of the plane on screen, in which a reduced axis has length 1, so that axis keeps
/// its range. As in an export, the axes keep the array's order.
void narrowToCells(Slice& slice, const CellRect& cells, const SliceState& onScreen,
                   const std::vector<AxisUse>& uses) {
    const Slice selected = onScreen.sliceOf(onScreen.plane().boxOf(cells));
    slice.newAxes.clear();
    for (size_t axis = 0; axis < uses.size(); ++axis) {
        if (uses[axis].role != AxisRole::Reduced) {
            slice.box[axis] = selected.box[axis];
            slice.dropped[axis] = selected.dropped[axis];
        }
    }
}

/// To the selection, or else to all that passes the filter.
void narrowToSamples(SnippetRequest& request, const GalleryView& gallery) {
    SampleSet set = gallery.samples(true);
    if (!set.dataset)
        fail(ErrorKind::Usage, "the gallery has no samples yet");
    if (set.samples.empty())
        set = gallery.samples(false);
    auto [split, samples] = set.inOneSplit();
    if (split.images->name != request.array->name) {
        request.array = split.images;
        request.shape.reset();
        request.slice = Slice::all(split.images->shape);
    }
    request.samples = std::move(samples);
}

SnippetRequest snippetRequestOf(const Workbench& workbench) {
    const Shown& shown = workbench.shown();
    const ShowRequest view = workbench.currentRequest();
    SnippetRequest request{shown.location.toStdString(), shown.source, shown.array, view.shape};
    // A view with controls of its own, such as the gallery, ignores the slice.
    const bool usesSlice = !view.axes.empty();
    request.slice = parseSlice(usesSlice ? view.slice.value_or("").toStdString() : "",
                               view.shape.value_or(shown.array->shape));
    if (const auto* gallery = dynamic_cast<const GalleryView*>(workbench.currentView()))
        narrowToSamples(request, *gallery);
    else if (const auto cells = workbench.currentView()->selection();
             cells && usesSlice && elementCount(request.slice.shape()) > 0)
        narrowToCells(request.slice, *cells, workbench.onScreen().state, view.axes);
    for (size_t axis = 0; axis < view.axes.size(); ++axis) {
        if (view.axes[axis].role != AxisRole::Reduced)
            continue;
        const Slice& slice = request.slice;
        request.reduction = view.reduction;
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
        const QString news = !request->samples.empty()
                                 ? QObject::tr("Copied Python that loads %1.")
                                       .arg(shownText(formatCount(std::ssize(request->samples), "sample")))
                             : m_workbench.currentView()->selection()
                                 ? QObject::tr("Copied Python that loads the selection.")
                                 : QObject::tr("Copied Python that loads this slice.");
        m_writing.start(
            {tg::Priority::OnScreen, QObject::tr("Copying")},
            [request](Job& job) { return pythonSnippet(*request, job); },
            [this, news](const Result<std::string>& script) {
                if (script)
                    QApplication::clipboard()->setText(QString::fromStdString(*script));
                m_workbench.notify(script ? news : sentenceOf(script.error()), !script);
            });
    }

    Workbench& m_workbench;
    LatestJob m_writing;
};

} // namespace

void installSharing(Workbench& workbench) {
    workbench.addMenuAction(Workbench::Menu::Export, new CopyAsPython(workbench));
}

} // namespace tg::ui
