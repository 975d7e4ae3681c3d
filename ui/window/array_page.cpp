#include "ui/window/array_page.h"

#include "core/array/text.h"
#include "ui/slicing/axis_controls.h"
#include "ui/slicing/slice_editor.h"
#include "ui/support/text.h"
#include "ui/support/theme.h"
#include "ui/views/cell_text.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

namespace tg::ui {

ArrayPage::ArrayPage(JobRunner& jobs)
    : m_copying(jobs), m_tabs(new QTabBar), m_title(quietLabel()), m_strips(new QVBoxLayout),
      m_editor(new SliceEditor(m_state)), m_stack(new QStackedWidget), m_cover(new QWidget),
      m_message(plainLabel()), m_consent(new QPushButton(tr("Read it"))),
      m_axes(new AxisControls(m_state, [this] { return m_view && m_view->isBusy(); })) {
    m_tabs->setObjectName("views");
    m_tabs->setAccessibleName(tr("Views"));
    m_tabs->setExpanding(false);
    m_tabs->setDrawBase(false);
    m_title->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_message->setObjectName("message");
    m_message->setWordWrap(true);
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_consent->setObjectName("consent");
    m_cover->setAutoFillBackground(true);
    auto* covering = new QVBoxLayout(m_cover);
    covering->setContentsMargins(40, 10, 40, 10);
    covering->addStretch();
    covering->addWidget(m_message);
    covering->addWidget(m_consent, 0, Qt::AlignHCenter);
    covering->addStretch();

    // The cover shares the view's cell, so that the view keeps its size beneath it.
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins(2, 6, 2, 2);
    layout->setSpacing(5);
    layout->addWidget(m_tabs, 0, 0);
    layout->addWidget(m_title, 0, 1);
    layout->addLayout(m_strips, 1, 0, 1, 2);
    layout->addWidget(m_editor, 2, 0, 1, 2);
    layout->addWidget(m_stack, 3, 0, 1, 2);
    layout->addWidget(m_cover, 3, 0, 1, 2);
    layout->addWidget(m_axes, 4, 0, 1, 2);
    layout->setRowStretch(3, 1);
    layout->setColumnStretch(1, 1);

    connect(m_tabs, &QTabBar::currentChanged, this, [this](int tab) { showView(m_views[tab]->traits().id); });
    connect(m_editor, &SliceEditor::sliceEntered, this, &ArrayPage::sliceEntered);
    connect(m_axes, &AxisControls::stateChanged, this, &ArrayPage::present);
    connect(m_consent, &QPushButton::clicked, this, [this] {
        m_awaitsConsent = false;
        present();
    });
}

void ArrayPage::addView(View* view) {
    const QSignalBlocker blocker(m_tabs);
    m_views.push_back(view);
    m_tabs->setTabToolTip(m_tabs->addTab(view->traits().title), tr("Ctrl+%1").arg(m_views.size()));
    view->setObjectName(view->traits().id);
    m_stack->addWidget(view);
    connect(view, &View::readout, this, &ArrayPage::readout);
    connect(view, &View::failed, this, &ArrayPage::showError);
}

void ArrayPage::addStrip(QWidget* strip) {
    m_strips->addWidget(strip);
}

void ArrayPage::showMessage(const QString& text, bool isError) {
    m_shown = {};
    m_state = {};
    m_error.reset();
    m_axes->refresh();
    if (View* view = std::exchange(m_view, nullptr))
        view->clear();
    m_title->clear();
    m_tabs->hide();
    m_editor->hide();
    cover(text, isError);
}

void ArrayPage::showArray(const Shown& shown, const ShowRequest& request) {
    const Array& array = *shown.array;
    if (const Error* problem = array.problem()) {
        showMessage({}, true);
        showError(problem->within(array.place()));
        return;
    }
    const bool isAlike = m_view && m_shown.array->shape == array.shape && m_shown.array->dtype == array.dtype;
    m_shown = shown;
    m_awaitsConsent = !array.readWarning.empty();
    m_title->setText(shownText(array.name));
    if (!isAlike) {
        m_axes->stopPlaying();
        m_state = SliceState(array.dtype, array.shape);
    }
    const Result<Slice> slice = attempt([&] {
        return request.slice ? parseSlice(request.slice->toStdString(), array.shape) : m_state.slice();
    });
    if (slice && request.slice)
        m_state.setSlice(*slice);

    View* wanted = isAlike && !request.slice && m_viewIsUsers && m_view->accepts(shown) ? m_view : nullptr;
    bool isRefused = !request.view.isEmpty();
    for (int tab = 0; View * view : m_views) {
        const QSignalBlocker blocker(m_tabs);
        // A view for one kind of array is only clutter beside the others.
        m_tabs->setTabVisible(tab, view->accepts(shown) || view->traits().axes != ViewAxes::Own);
        m_tabs->setTabEnabled(tab++, view->accepts(shown));
        if (view->traits().id == request.view && view->accepts(shown)) {
            wanted = view;
            isRefused = false;
        }
    }
    m_viewIsUsers = wanted != nullptr;
    m_tabs->show();
    useView(wanted ? wanted : guessView(), false);

    if (!slice) {
        m_error = m_editor->enter(*request.slice);
    } else if (isRefused) {
        m_error = Error(ErrorKind::Usage, fmt::format("there is no view {} for {}",
                                                      inQuotes(request.view.toStdString()), array.place()));
        Q_EMIT news(sentenceOf(*m_error), true);
    }
}

View* ArrayPage::guessView() const {
    return *std::ranges::max_element(m_views, {}, [&](const View* view) {
        return view->accepts(m_shown) ? view->suitability(m_shown, m_state.slice()) : INT_MIN;
    });
}

bool ArrayPage::showView(const QString& id) {
    const auto view = std::ranges::find(m_views, id, [](const View* each) { return each->traits().id; });
    if (!m_shown.array || view == m_views.end() || !(*view)->accepts(m_shown))
        return false;
    m_viewIsUsers = true;
    useView(*view, true);
    return true;
}

void ArrayPage::useView(View* view, bool mayWiden) {
    if (m_view && m_view != view)
        m_view->clear();
    m_view = view;
    const QSignalBlocker blocker(m_tabs);
    m_tabs->setCurrentIndex(m_stack->indexOf(view));
    m_stack->setCurrentWidget(view);
    setFocusProxy(view);
    const bool usesSlice = view->traits().axes != ViewAxes::Own;
    m_editor->setVisible(usesSlice);
    m_axes->setVisible(usesSlice);
    if (usesSlice)
        m_state.layOut(view->traits().axes, mayWiden);
    else
        m_axes->stopPlaying();
    present();
}

void ArrayPage::sliceEntered(const Slice& slice) {
    if (!m_view)
        return;
    m_state.setSlice(slice);
    View* guess = m_viewIsUsers ? m_view : guessView();
    useView(guess->traits().axes == ViewAxes::Own ? m_view : guess, false);
}

ShowRequest ArrayPage::currentRequest() const {
    if (!m_view)
        return {};
    return {m_shown.array->name, QString::fromStdString(formatSlice(m_state.slice(), m_state.shape())),
            m_view->traits().id};
}

void ArrayPage::refreshView() {
    if (m_view) {
        m_view->clear();
        present();
    }
}

void ArrayPage::present() {
    m_error.reset();
    m_editor->refresh(shownText(m_shown.array->typeName()));
    m_axes->refresh();
    const bool isEmpty = elementCount(m_state.slice().shape()) == 0 && m_view->traits().axes != ViewAxes::Own;
    if (!isEmpty && !m_awaitsConsent) {
        m_cover->hide();
        m_view->present(m_shown, m_state);
        return;
    }
    m_view->clear();
    if (isEmpty)
        cover(tr("No values: the shape is %1.").arg(shownText(formatShape(m_state.slice().shape()))), false);
    else
        cover(shownText(m_shown.array->readWarning), false);
    m_consent->setVisible(!isEmpty);
}

void ArrayPage::cover(const QString& text, bool isError) {
    QPalette colours;
    if (isError)
        colours.setColor(QPalette::WindowText, errorColour(palette()));
    m_message->setPalette(colours);
    m_message->setText(text);
    m_consent->hide();
    m_cover->show();
    m_cover->raise();
}

void ArrayPage::showError(const Error& error) {
    m_error = error;
    m_axes->stopPlaying();
    cover(sentenceOf(error), error.kind() != ErrorKind::Cancelled && error.kind() != ErrorKind::Unsupported);
}

std::vector<ExportChoice> ArrayPage::exportChoices() const {
    if (!m_view)
        return {};
    std::vector<ExportChoice> choices;
    const auto offer = [&](const QString& label, const Slice& slice) {
        const auto isSame = [&](const ExportChoice& other) {
            return other.request.items.front().slice == slice;
        };
        if (std::ranges::any_of(choices, isSame))
            return;
        const std::string text =
            fmt::format("  [{}]  →  {}", formatSlice(slice, m_state.shape()), formatShape(slice.shape()));
        choices.push_back(
            {label + shownText(text), {.items = {{m_shown.array->name, m_shown.array, slice}}}});
        m_view->styleExport(choices.back().request);
    };
    const Slice whole = Slice::all(m_state.shape());
    if (m_view->traits().axes != ViewAxes::Own) {
        const PlaneSpec plane = m_state.plane();
        if (const auto cells = m_view->selection())
            offer(tr("Selection"), m_state.sliceOf(plane.boxOf(*cells)));
        offer(m_state.slice() == whole ? tr("Whole array") : tr("Slice"), m_state.slice());
        offer(tr("Frame on screen"), m_state.sliceOf(plane.box));
    }
    offer(tr("Whole array"), whole);
    return choices;
}

void ArrayPage::copyCells() {
    if (!m_view || !m_cover->isHidden() || m_view->traits().axes == ViewAxes::Own)
        return;
    const PlaneSpec plane = m_state.plane();
    const CellRect cells = m_view->selection().value_or(plane.allCells());
    m_copying.start(
        {Priority::OnScreen, tr("Copying")},
        [array = m_shown.array, plane, cells](Job& job) { return cellsAsText(*array, plane, cells, job); },
        [this, cells](Result<std::string> text) {
            if (!text) {
                Q_EMIT news(sentenceOf(text.error()), true);
                return;
            }
            QApplication::clipboard()->setText(QString::fromStdString(*text));
            Q_EMIT readout(tr("Copied %1").arg(shownText(formatCount(cells.rows * cells.columns, "cell"))));
        });
}

} // namespace tg::ui
