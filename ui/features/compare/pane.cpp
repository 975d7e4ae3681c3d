#include "ui/features/compare/pane.h"

#include "ui/support/text.h"
#include "ui/views/plot/line_view.h"
#include "ui/views/plot/plane_view.h"
#include "ui/views/table/table_view.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLabel>
#include <QTimer>
#include <QToolButton>

namespace tg::ui {

Pane::Pane(const char* name, JobRunner& jobs)
    : m_jobs(jobs), m_heading(new ElidedLabel), m_message(plainLabel()) {
    setObjectName(name);
    setAutoFillBackground(true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_heading->setObjectName(objectName() + "Title");
    m_heading->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_heading->setContentsMargins(4, 0, 0, 0);
    m_message->setObjectName(objectName() + "Message");
    m_message->setWordWrap(true);
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(m_heading);
    layout->addWidget(m_message);
}

Pane::Kind Pane::kindFor(DType dtype, const SliceState& state) {
    const PlaneSpec plane = state.plane();
    const CellRect cells = plane.allCells();
    if (dtype == DType::String || cells.rows * cells.columns == 1)
        return Kind::Table;
    if (plane.rowAxis == noAxis)
        return Kind::Line;
    return dtype == DType::UInt8 &&
                   std::max(cells.rows, cells.columns) / 16 <= std::min(cells.rows, cells.columns)
               ? Kind::Image
               : Kind::Heatmap;
}

void Pane::makeView(Kind kind) {
    delete m_view;
    m_kind = kind;
    if (kind == Kind::Table)
        m_plot = nullptr;
    else if (kind == Kind::Line)
        m_plot = new LineView(m_jobs, PlotView::Mode::Embedded);
    else
        m_plot = new PlaneView(isImage() ? PlaneView::Kind::Image : PlaneView::Kind::Heatmap, m_jobs,
                               PlotView::Mode::Embedded);
    m_view = m_plot;
    if (!m_plot) {
        m_view = new TableView(m_jobs);
        m_view->profileToggle()->hide();
    }
    setSelecting(m_isSelecting);
    showProfiles(m_showsProfiles);
    layout()->addWidget(m_view);
    setFocusProxy(m_view);
    connect(m_view, &View::readout, this, [this](const QString& text) {
        Q_EMIT readout(text.isEmpty() ? text : tr("%1  in %2").arg(text, m_letter));
    });
    connect(m_view, &View::displayChanged, this, &Pane::displayChanged);
    connect(m_view, &View::selectionChanged, this, &Pane::selectionChanged);
    // Queued, since handling the failure may delete the view that emits it.
    connect(m_view, &View::failed, this, [this](const Error& error) {
        QTimer::singleShot(0, this, [this, error, array = m_shown.array] {
            if (array != m_shown.array)
                return;
            showMessage(m_letter, m_title, sentenceOf(error));
            Q_EMIT failed(error);
        });
    });
}

void Pane::present(const QString& letter, const QString& title, const ArrayRef& shown,
                   const SliceState& state, DType like) {
    if (const Kind kind = kindFor(like, state); kind != m_kind)
        makeView(kind);
    m_letter = letter;
    m_title = title;
    m_shown = shown;
    m_state = state;
    m_message->hide();
    m_view->show();
    m_view->present(shown, state);
    showTitle();
}

void Pane::showMessage(const QString& letter, const QString& title, const QString& text) {
    clear();
    m_letter = letter;
    m_title = title;
    if (m_view)
        m_view->hide();
    m_message->setText(text);
    m_message->show();
    showTitle();
}

void Pane::showProfiles(bool isOn) {
    m_showsProfiles = isOn;
    if (hasProfiles())
        m_view->profileToggle()->setChecked(isOn);
}

void Pane::setSelecting(bool selecting) {
    m_isSelecting = selecting;
    if (m_plot)
        m_plot->setSelecting(selecting);
}

void Pane::clear() {
    m_shown = {};
    if (m_view)
        m_view->clear();
}

QString Pane::heading() const {
    return m_heading->text();
}

void Pane::showTitle() {
    QStringList parts{m_letter, overview() && !overview()->isComplete() ? tr("preview") : "", m_title};
    parts.removeAll("");
    m_heading->setText(parts.join(" · "));
}

} // namespace tg::ui
