#include "ui/shell/array_page.h"

#include "core/analysis/derive/reshape.h"
#include "core/text/text.h"
#include "ui/shell/message_overlay.h"
#include "ui/shell/view_tabs.h"
#include "ui/support/text.h"
#include "ui/widgets/axis_controls.h"
#include "ui/widgets/cell_text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/slice_editor.h"

#include <QBoxLayout>
#include <QLabel>
#include <QStackedWidget>

namespace tg::ui {

namespace {

bool areAlike(const Array& a, const Array& b) {
    return a.shape == b.shape && a.dtype == b.dtype;
}

/// The first position of each Index, and all of every other axis.
Slice sliceForRoles(const std::vector<AxisUse>& uses, const Shape& shape) {
    Slice slice = Slice::all(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        slice.dropped[axis] = uses[axis].role == AxisRole::Index;
        slice.box[axis].count = slice.dropped[axis] ? 1 : shape[axis];
    }
    return slice;
}

} // namespace

ArrayPage::ArrayPage(JobRunner& jobs)
    : m_jobs(jobs), m_copier(jobs), m_tabs(new ViewTabs),
      m_title(new ElidedLabel(QPalette::PlaceholderText, Qt::ElideLeft)), m_strips(new QVBoxLayout),
      m_editor(new SliceEditor(m_state)), m_overlay(new MessageOverlay),
      m_axes(new AxisControls(m_state, [this] { return m_view && m_view->isBusy(); })) {
    m_title->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    // The cover shares the view's cell, so that the view keeps its size beneath it.
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(2, 6, 2, 2);
    layout->setSpacing(5);
    layout->addWidget(m_tabs, 0, 0);
    layout->addWidget(m_title, 0, 1);
    layout->addLayout(m_strips, 1, 0, 1, 2);
    layout->addWidget(m_editor, 2, 0, 1, 2);
    layout->addWidget(m_tabs->stack(), 3, 0, 1, 2);
    layout->addWidget(m_overlay, 3, 0, 1, 2);
    layout->addWidget(m_axes, 4, 0, 1, 2);
    layout->setRowStretch(3, 1);
    layout->setColumnStretch(1, 1);

    connect(m_tabs, &ViewTabs::chosen, this, &ArrayPage::showView);
    connect(&m_copier, &CellCopier::copied, this, &ArrayPage::readout);
    connect(&m_copier, &CellCopier::failed, this, [this](const QString& text) { Q_EMIT news(text, true); });
    connect(m_editor, &SliceEditor::sliceEntered, this, &ArrayPage::sliceEntered);
    connect(m_editor, &SliceEditor::shapeEntered, this, [this](const std::optional<Shape>& shape) {
        if (!m_view)
            return;
        showArray({m_shown.location, m_shown.source, m_original},
                  {.shape = shape.value_or(m_original->shape)});
        setFocus();
    });
    connect(m_axes, &AxisControls::stateChanged, this, &ArrayPage::present);
    connect(m_overlay, &MessageOverlay::consented, this, [this] {
        m_awaitsConsent = false;
        present();
    });
}

void ArrayPage::addView(View* view) {
    m_tabs->addView(view);
    connect(view, &View::readout, this,
            [this](const QString& text) { Q_EMIT readout(readoutBeforeReduction(text, m_state)); });
    connect(view, &View::displayChanged, this, &ArrayPage::displayChanged);
    connect(view, &View::sliceWanted, this, &ArrayPage::openPart);
    connect(view, &View::failed, this, &ArrayPage::showError);
}

void ArrayPage::addStrip(QWidget* strip) {
    m_strips->addWidget(strip);
}

void ArrayPage::showMessage(const QString& text, bool isError) {
    Q_EMIT aboutToMove();
    m_original = nullptr;
    m_shown = {};
    m_state = {};
    m_reducer = {};
    m_onScreen = {};
    m_error.reset();
    m_axes->refresh();
    if (View* view = std::exchange(m_view, nullptr))
        view->clear();
    m_title->clear();
    m_tabs->hide();
    m_editor->hide();
    m_overlay->showMessage(text, isError);
    Q_EMIT viewChanged();
}

void ArrayPage::showArray(const Shown& shown, const ShowRequest& request) {
    const Array& array = *shown.array;
    if (const Error* problem = array.problem()) {
        showMessage({}, true);
        showError(problem->within(array.place()));
        return;
    }
    if (!request.isReturn)
        Q_EMIT aboutToMove();
    const View* lastView = m_viewIsUsers && !request.slice ? m_view : nullptr;
    const ArrayPtr last = m_shown.array;
    std::optional<Error> refusal;
    takeArray(shown, request, refusal);

    const Result<Slice> slice = attempt([&] {
        return request.slice ? parseSlice(request.slice->toStdString(), m_state.shape()) : m_state.slice();
    });
    if (slice && request.slice)
        m_state.setSlice(*slice);
    else if (request.axes.size() == m_state.shape().size() && elementCount(m_state.shape()) > 0 &&
             !request.axes.empty())
        m_state.setSlice(sliceForRoles(request.axes, m_state.shape()));

    const bool keepsView = lastView && request.view.isEmpty() && areAlike(*last, *m_shown.array);
    m_tabs->offerFor(m_shown);
    View* wanted = m_tabs->accepting(keepsView ? lastView->traits().id : request.view, m_shown);
    if (!wanted && !request.view.isEmpty())
        refusal = Error(ErrorKind::Usage, fmt::format("there is no view {} for {}",
                                                      inQuotes(request.view.toStdString()), array.place()));
    m_viewIsUsers = wanted && (!request.isReturn || wanted != guessView());
    switchTo(wanted ? wanted : guessView(), false);
    m_state.setReduction(request.axes.empty() ? m_state.reduction() : request.reduction);
    if (const auto used = attempt([&] { m_state.setUses(request.axes); }); !used && !request.axes.empty())
        refusal = used.error();
    if (request.cell)
        goTo(*request.cell);
    else
        present();
    if (m_overlay->isHidden())
        m_view->setDisplay(request.display);

    if (!slice && !request.isReturn) {
        m_error = m_editor->enter(*request.slice);
    } else if (refusal && !request.isReturn) {
        m_error = refusal;
        Q_EMIT news(sentenceOf(*refusal), true);
    }
}

void ArrayPage::takeArray(const Shown& shown, const ShowRequest& request, std::optional<Error>& refusal) {
    const bool keepsAll = m_view && areAlike(*m_original, *shown.array) && !request.slice && !request.cell;
    const Shape shape = request.shape.value_or(keepsAll ? m_state.shape() : shown.array->shape);
    const Result<ArrayPtr> formed = attempt([&] { return reshaped(shown.array, shape); });
    if (!formed)
        refusal = formed.error();
    const ArrayPtr array = formed ? *formed : shown.array;
    // Only a request that names no slice leaves the roles as the user has set them.
    if (!m_view || !areAlike(*m_shown.array, *array) || request.slice ||
        (request.cell && m_state.isReducing())) {
        if (!request.isReturn || !m_view || !areAlike(*m_shown.array, *array))
            m_axes->stopPlaying();
        m_state = SliceState(array->dtype, array->shape);
    }
    m_awaitsConsent = !array->readWarning.empty() && (shown.array != m_original || m_awaitsConsent);
    const bool isReload = request.isReturn && shown.source != m_shown.source && shown.continues(m_shown);
    m_original = shown.array;
    m_shown = {shown.location, shown.source, array};
    m_title->setText(shownText(array->name));
    if (!isReload || !m_editor->isTypingShape())
        m_editor->showShape(array != m_original);
}

void ArrayPage::goTo(const Index& cell) {
    std::optional<CellRect> place = showsOnePlane(*m_view) ? m_state.goTo(cell) : std::nullopt;
    if (!place) {
        m_state = SliceState(m_shown.array->dtype, m_shown.array->shape);
        switchTo(showsOnePlane(*m_view) ? m_view : guessView(true), false);
        place = m_state.goTo(cell);
    }
    m_axes->stopPlaying();
    present();
    if (place && m_overlay->isHidden())
        m_view->markCell(*place);
}

void ArrayPage::openPart(const Slice& part) {
    Q_EMIT aboutToMove();
    const DisplaySettings settings = m_view->display();
    const PlaneSpec plane = m_state.plane();
    for (int axis = 0; axis < std::ssize(part.box); ++axis) {
        if (part.dropped[axis] && m_state.role(axis) != AxisRole::Reduced) {
            m_state.setRole(axis, AxisRole::Index);
            m_state.setPosition(axis, part.box[axis].start);
        }
    }
    View* image = plane.channelAxis != noAxis ? m_tabs->accepting("image", m_shown) : nullptr;
    m_viewIsUsers = false;
    switchTo(image ? image : guessView(true), false);
    present();
    m_view->setDisplay({.part = settings.part});
    m_view->setFocus();
}

View* ArrayPage::guessView(bool onePlane) const {
    return m_tabs->guess(m_shown, m_state.afterReduction().slice(), onePlane);
}

void ArrayPage::showView(const QString& id) {
    View* view = m_tabs->accepting(id, m_shown);
    if (!view)
        return;
    Q_EMIT aboutToMove();
    m_viewIsUsers = true;
    switchTo(view, true);
    present();
}

void ArrayPage::switchTo(View* view, bool mayWiden) {
    if (m_view && m_view != view)
        m_view->clear();
    m_view = view;
    m_tabs->bringUp(view);
    setFocusProxy(view);
    const bool usesSlice = view->traits().axes != ViewAxes::Own;
    m_editor->setVisible(usesSlice);
    m_axes->setVisible(usesSlice);
    if (usesSlice)
        m_state.layOut(view->traits().axes, mayWiden);
    else
        m_axes->stopPlaying();
}

void ArrayPage::sliceEntered(const Slice& slice) {
    if (!m_view)
        return;
    Q_EMIT aboutToMove();
    m_state.setSlice(slice);
    View* guess = m_viewIsUsers ? m_view : guessView();
    switchTo(guess->traits().axes == ViewAxes::Own ? m_view : guess, false);
    present();
}

ShowRequest ArrayPage::currentRequest() const {
    if (!m_view)
        return {};
    const bool usesSlice = m_view->traits().axes != ViewAxes::Own;
    return {.array = m_shown.array->name,
            .slice = QString::fromStdString(formatSlice(m_state.slice(), m_state.shape())),
            .view = m_view->traits().id,
            .shape = m_shown.array != m_original ? std::optional(m_state.shape()) : std::nullopt,
            .axes = usesSlice ? m_state.uses() : std::vector<AxisUse>(),
            .reduction = m_state.reduction(),
            .display = m_view->display()};
}

void ArrayPage::refreshView() {
    if (m_view) {
        m_view->clear();
        present();
    }
}

void ArrayPage::present() {
    m_error.reset();
    const bool usesSlice = m_view->traits().axes != ViewAxes::Own;
    m_editor->refresh(shownText(m_shown.array->typeName()));
    m_axes->refresh();
    const bool isEmpty = usesSlice && elementCount(m_state.slice().shape()) == 0;
    m_onScreen = {m_shown, m_state};
    if (usesSlice && !isEmpty)
        m_onScreen = {
            {m_shown.location, m_shown.source, m_reducer.apply(m_shown.array, m_state, m_jobs.runtime())},
            m_state.afterReduction()};
    if (isEmpty || m_awaitsConsent) {
        m_view->clear();
        if (isEmpty)
            m_overlay->showMessage(
                tr("No values: the shape is %1.").arg(shownText(formatShape(m_state.slice().shape()))),
                false);
        else
            m_overlay->showWarning(shownText(m_shown.array->readWarning));
    } else {
        m_overlay->hide();
        m_view->present(m_onScreen.shown, m_onScreen.state);
    }
    Q_EMIT viewChanged();
}

void ArrayPage::showError(const Error& error) {
    m_error = error;
    m_axes->stopPlaying();
    m_overlay->showMessage(sentenceOf(error),
                           error.kind() != ErrorKind::Cancelled && error.kind() != ErrorKind::Unsupported);
    if (error.kind() == ErrorKind::Changed)
        Q_EMIT changeNoticed();
}

void ArrayPage::copyCells() {
    if (m_view && m_overlay->isHidden() && m_view->traits().axes != ViewAxes::Own)
        m_copier.copy(m_onScreen.shown.array, m_onScreen.state, m_view->selection());
}

} // namespace tg::ui
