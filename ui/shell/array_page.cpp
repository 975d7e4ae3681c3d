#include "ui/shell/array_page.h"

#include "ui/shell/message_overlay.h"
#include "ui/shell/page_header.h"
#include "ui/shell/view_tabs.h"
#include "ui/state/items.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/views/cell_list.h"
#include "ui/widgets/axis_controls.h"
#include "ui/widgets/interpretation_bar.h"
#include "ui/widgets/plot/plot_widget.h"
#include "ui/widgets/slice_editor.h"

#include <QBoxLayout>
#include <QScopedValueRollback>
#include <QStackedWidget>

namespace tg::ui {

ArrayPage::ArrayPage(Navigator& navigator, OpenSources& sources, JobRunner& jobs)
    : m_navigator(navigator), m_state(navigator.state()), m_copier(jobs), m_tabs(new ViewTabs),
      m_strips(new QVBoxLayout), m_editor(new SliceEditor(m_state.slicing(), *this)),
      m_header(new PageHeader(m_tabs, m_editor)), m_remedies(new InterpretationBar(sources)),
      m_overlay(new MessageOverlay),
      m_axes(new AxisControls(m_state, jobs, [this] { return m_view && m_view->isBusy(); })) {
    m_overlay->addRemedy(m_remedies, Qt::AlignHCenter);

    // The overlay shares the view's cell, so that the view keeps its size beneath it.
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(2, 2, 2, 4);
    layout->setSpacing(4);
    layout->addWidget(m_header, 0, 0);
    layout->addLayout(m_strips, 1, 0);
    layout->addWidget(m_tabs->stack(), 2, 0);
    layout->addWidget(m_overlay, 2, 0);
    layout->addWidget(m_axes, 3, 0);
    layout->setRowStretch(2, 1);

    connect(&navigator, &Navigator::updated, this, &ArrayPage::follow);
    connect(&m_copier, &CellCopier::copied, this, &ArrayPage::readout);
    connect(&m_copier, &CellCopier::failed, this, [this](const QString& text) { Q_EMIT notice(text, true); });
    connect(m_tabs, &ViewTabs::chosen, this, &ArrayPage::chooseView);
    connect(m_editor, &SliceEditor::sliceEntered, this,
            [this](const Slice& slice) { adjust(SetSlice{slice}); });
    connect(m_editor, &SliceEditor::shapeEntered, this, [this](const std::optional<Shape>& shape) {
        adjust(SetShape{shape});
        setFocus();
    });
    connect(m_axes, &AxisControls::roleChosen, this, [this](int axis, RoleChoice choice) {
        adjust(SetRole{axis, choice});
    });
    connect(m_axes, &AxisControls::positionChosen, this, [this](int axis, int64_t position) {
        adjust(SetPosition{axis, position});
    });
    connect(m_axes, &AxisControls::indicesChosen, this, &ArrayPage::showIndices);
    connect(m_axes, &AxisControls::failed, this, [this](const QString& text) { Q_EMIT notice(text, true); });
    navigator.adjust(ShowIndices{Settings::showsIndices()});
    connect(m_overlay, &MessageOverlay::consented, this, [this] { adjust(AllowReading{}); });
}

void ArrayPage::addView(View* view) {
    m_tabs->addView(view);
    m_navigator.addView(*view);
    connect(view, &View::readout, this,
            [this](const QString& text) { Q_EMIT readout(readoutBeforeReduction(text, m_state.slicing())); });
    connect(view, &View::displayChanged, this, [this, view] {
        if (view != m_view || m_isUpdating)
            return;
        recordDisplay();
        Q_EMIT displayChanged();
    });
    connect(view, &View::tileOpened, this, [this](const Slice& tile) {
        adjust(OpenTile{tile});
        setFocus();
    });
    connect(view, &View::itemOpened, this,
            [this](const std::string& array, int64_t index) { m_navigator.openItem(array, index); });
    connect(view, &View::positionChosen, this, [this](int axis, int64_t position) {
        adjust(SetPosition{axis, position});
    });
    connect(view, &View::failed, this,
            [this](const Error& error) { m_navigator.adjust(RecordFailure{error}); });
}

void ArrayPage::addStrip(QWidget* strip) {
    m_strips->addWidget(strip);
}

void ArrayPage::addRemedy(QWidget* remedy) {
    m_overlay->addRemedy(remedy);
}

QWidget& ArrayPage::viewArea() const {
    return *m_tabs->stack();
}

int ArrayPage::pictureBottom() const {
    const QRect area = viewArea().geometry();
    const QWidget* picture = m_view ? m_view->focusProxy() : nullptr;
    if (!picture)
        return area.bottom();
    const auto* plot = dynamic_cast<const PlotWidget*>(picture);
    const QRect inside = plot && !plot->area().isEmpty() ? plot->area().toRect() : picture->rect();
    // A view of several pictures gives the focus to its first.
    return std::clamp(picture->mapTo(this, inside.bottomLeft()).y(),
                      area.bottom() - 6 * fontMetrics().height(), area.bottom());
}

bool ArrayPage::offers(const View& view) const {
    return m_view && m_tabs->offers(view);
}

QString ArrayPage::titleOf(const View& view) const {
    return m_tabs->titleOf(view);
}

void ArrayPage::offerViews() {
    // Otherwise the page has yet to follow the state, and offers them then.
    if (!m_view || m_view != m_state.view())
        return;
    m_tabs->offerFor(m_state.reshapedArray(), *m_state.view());
    m_tabs->bringUp(m_view);
    m_header->arrange();
}

void ArrayPage::adjust(const Adjustment& adjustment) {
    if (!m_isUpdating)
        m_navigator.adjust(adjustment);
}

void ArrayPage::chooseView(const QString& id) {
    if (m_isUpdating || !m_view)
        return;
    const ArrayRef& shown = m_state.shown();
    if (leavesItem(id, shown)) {
        m_navigator.showSource(shown.location, ShowCell{shown.items->name, {shown.item}, id});
    } else if (opensItemOf(id, *shown.array)) {
        const SliceState& slicing = m_state.drawnSlicing();
        const Range rows = slicing.plane().boxOf(m_view->selection().value_or(CellRect{0, 0, 1, 1}))[0];
        const ItemName item = m_view->currentItem().value_or(ItemName{shown.array->name, rows.start});
        m_navigator.openItem(item.array, item.index, id);
    } else {
        adjust(ChooseView{id});
    }
}

void ArrayPage::follow(const ViewUpdate& update) {
    if (update.stopsPlaying)
        m_axes->stopPlaying();
    if (update.scope == ViewUpdate::Scope::Message)
        return showMessage();
    {
        const QScopedValueRollback updating(m_isUpdating, true);
        View* const last = std::exchange(m_view, m_tabs->widgetOf(m_state.view()));
        const bool hadFocus = last && last->isAncestorOf(window()->focusWidget());
        if (last && (last != m_view || !m_state.isDrawable() || update.readsAgain))
            last->clear();
        if (last != m_view)
            Q_EMIT readout({});
        Q_EMIT following(update);
        showControls(update);
        m_header->arrange();
        if (m_view != last)
            layout()->activate(); // So that it scrolls and reads for the room that it will have.
        if (hadFocus && m_view && m_view != last)
            setFocus();
        showMessage();
        m_mustRestoreDisplay |= update.restoresDisplay;
        if (m_state.isDrawable())
            present(update);
    }
    recordDisplay();
    Q_EMIT viewChanged();
}

void ArrayPage::showControls(const ViewUpdate& update) {
    m_tabs->setVisible(m_view != nullptr);
    m_editor->setVisible(m_state.usesSlice());
    m_axes->setVisible(m_state.usesSlice());
    m_axes->refresh();
    m_remedies->follow(m_view ? ArrayRef{} : m_state.shown()); // For an array that cannot be read as it is.
    if (!m_view)
        return;
    if (update.scope >= ViewUpdate::Scope::Array || m_view != m_tabs->stack()->currentWidget())
        m_tabs->offerFor(m_state.reshapedArray(), *m_state.view());
    if (update.scope == ViewUpdate::Scope::Array ||
        (update.scope == ViewUpdate::Scope::Reload && !m_editor->isTypingShape()))
        m_editor->showShape(m_state.isReshaped());
    m_tabs->bringUp(m_view);
    if (focusProxy() != m_view)
        setFocusProxy(m_view);
    m_editor->refresh(shownText(m_state.reshapedArray().array->typeName()));
    if (update.rejectedSlice)
        m_editor->enter(*update.rejectedSlice);
}

void ArrayPage::present(const ViewUpdate& update) {
    m_view->setCompanions(m_state.foundCompanions());
    m_view->present(m_state.drawn(), m_state.drawnSlicing());
    if (std::exchange(m_mustRestoreDisplay, false))
        m_view->setDisplay(m_state.display());
    if (update.markedCell)
        m_view->markCell(*update.markedCell);
}

void ArrayPage::showMessage() {
    using Kind = ViewState::Message::Kind;
    if (const auto& message = m_state.message(); !message)
        m_overlay->hide();
    else if (message->kind == Kind::AsksConsent)
        m_overlay->showWarning(message->text);
    else
        m_overlay->showMessage(message->text, message->kind == Kind::Error);
}

void ArrayPage::recordDisplay() {
    if (m_state.isDrawable())
        m_navigator.adjust(RecordDisplay{m_view->display()});
}

void ArrayPage::showIndices(bool shows) {
    Settings::setShowsIndices(shows);
    adjust(ShowIndices{shows});
}

bool ArrayPage::hasCells() const {
    return m_state.usesSlice() || dynamic_cast<const CellList*>(m_view);
}

void ArrayPage::copyCells() {
    if (!hasCells() || m_state.message())
        return;
    const auto* list = dynamic_cast<const CellList*>(m_view);
    if (!list)
        return m_copier.copy(m_state.drawn().array, m_state.drawnSlicing(), m_view->selection());
    const ArrayPtr selected = list->selectedCells();
    if (const ArrayPtr cells = selected ? selected : list->shownCells()) {
        SliceState whole(*cells);
        whole.layOut(ViewAxes::Table, false);
        m_copier.copy(cells, whole, std::nullopt);
    }
}

} // namespace tg::ui
