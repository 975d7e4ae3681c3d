#include "ui/views/confusion/confusion_view.h"

#include "ui/support/text.h"
#include "ui/views/confusion/confusion_grid.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/menus/context_menu.h"
#include "ui/widgets/row_table.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QSplitter>
#include <QStandardItemModel>
#include <QTableView>
#include <QToolButton>

namespace tg::ui {

ConfusionView::ConfusionView(JobRunner& jobs, SampleSession& session)
    : SampleView("confusion", tr("Confusion"), session), m_message(noteLabel()), m_body(new QWidget),
      m_summary(noteLabel()), m_grid(new ConfusionGrid),
      m_hidesExcluded(new QCheckBox(tr("Without excluded"))), m_commonest(new QStandardItemModel(0, 4, this)),
      m_list(rowTable(m_commonest, "confusions", tr("Commonest confusions"))), m_counting(jobs),
      m_copying(jobs) {
    m_message->setObjectName("confusionMessage");
    m_message->setAlignment(Qt::AlignCenter);
    m_message->setMargin(24);
    m_summary->setObjectName("confusionSummary");
    m_summary->setToolTip(tr("The typed filter and the histograms apply to the matrix. Chosen classes and "
                             "Mistakes do not."));
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(m_grid);
    splitter->addWidget(m_list);
    splitter->setCollapsible(0, false);
    splitter->setSizes({3000, 1000});
    auto* body = new QVBoxLayout(m_body);
    body->setContentsMargins(2, 2, 2, 0);
    body->setSpacing(3);
    body->addWidget(m_summary);
    body->addWidget(splitter, 1);
    body->addLayout(makeControls());
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_message);
    layout->addWidget(m_body);
    m_body->hide();
    setFocusProxy(m_grid);

    makeList();
    m_grid->installEventFilter(this);
    m_list->installEventFilter(this);
    connect(m_grid, &ConfusionGrid::opened, this, &ConfusionView::open);
    connect(m_grid, &ConfusionGrid::pointedAt, this, &View::readout);
    ContextMenu::offer(*m_grid, [this](ContextMenu& menu) {
        const auto spot = menu.point() ? m_grid->spotAt(*menu.point()) : m_grid->current();
        if (!spot || !m_grid->figures())
            return;
        m_grid->goTo(*spot);
        menu.openAt(m_grid->places().rectOf(*spot).center());
        addEntriesFor(*spot, menu);
    });
    // The samples that are selected are out of sight here, so nothing is offered for those.
    ContextMenu::offer(*this, [this](ContextMenu& menu) {
        if (m_grid->figures())
            menu.addAction(tr("Copy Matrix"), this, &ConfusionView::copy);
        menu.finish();
    });
}

void ConfusionView::addEntriesFor(const ConfusionSpot& spot, ContextMenu& menu) {
    const ConfusionFiguresPtr figures = m_grid->figures();
    const int64_t count = figures->countAt(spot);
    if (count > 0)
        menu.addAction(tr("Show %1").arg(shownText(formatCount(count, "Sample"))), this,
                       [this, figures, spot] {
                           if (m_grid->figures() == figures)
                               open(spot);
                       });
    menu.addCopy(tr("Copy Count"), QString::number(count));
    menu.addCopy(tr("Copy Description"), figures->describe(spot));
}

QLayout* ConfusionView::makeControls() {
    auto* colours = new QComboBox;
    colours->setObjectName("confusionColours");
    colours->setAccessibleName(tr("Colour the cells by"));
    colours->addItems({tr("Count"), tr("Share of the row")});
    m_hidesExcluded->setObjectName("withoutExcluded");
    m_hidesExcluded->setToolTip(tr("Leave the excluded samples out, here and in the other views"));
    QToolButton* zoomOut = toolButton(u"−"_qs, tr("Zoom out (-)"));
    QToolButton* zoomIn = toolButton(u"+"_qs, tr("Zoom in (+)"));
    QToolButton* fit = toolButton(tr("Fit"), tr("Show the whole matrix (0)"), true);
    fit->setObjectName("fitMatrix");
    QToolButton* copyAll = toolButton(tr("Copy"), tr("Copy the matrix as text (Ctrl+C)"));
    copyAll->setObjectName("copyMatrix");
    connect(colours, &QComboBox::currentIndexChanged, this,
            [this](int place) { m_grid->setColoursByShare(place == 1); });
    connect(m_hidesExcluded, &QCheckBox::clicked, this, [this](bool isOn) {
        session().change([&](SampleChoice& choice) { choice.rows.hidesExcluded = isOn; });
    });
    connect(zoomOut, &QToolButton::clicked, this, [this] { m_grid->zoomBy(1 / 1.5); });
    connect(zoomIn, &QToolButton::clicked, this, [this] { m_grid->zoomBy(1.5); });
    connect(fit, &QToolButton::clicked, m_grid, &ConfusionGrid::setFitted);
    connect(copyAll, &QToolButton::clicked, this, &ConfusionView::copy);
    connect(m_grid, &ConfusionGrid::laidOut, fit, [=, grid = m_grid] {
        for (QToolButton* button : {zoomOut, zoomIn, fit})
            button->setEnabled(grid->places().leastZoom < 1);
        fit->setChecked(grid->isFitted());
    });

    auto* controls = new QHBoxLayout;
    controls->addWidget(quietLabel(tr("Colour")));
    controls->addWidget(colours);
    controls->addWidget(m_hidesExcluded);
    controls->addStretch(1);
    for (QToolButton* button : {zoomOut, zoomIn, fit, copyAll})
        controls->addWidget(button);
    return controls;
}

void ConfusionView::makeList() {
    m_commonest->setHorizontalHeaderLabels(
        {tr("Commonest confusions: true class"), tr("Predicted as"), tr("Samples"), tr("Of the class")});
    m_list->setEditTriggers(QAbstractItemView::NoEditTriggers);
    m_list->verticalHeader()->hide();
    QHeaderView* header = m_list->horizontalHeader();
    header->setDefaultAlignment(Qt::AlignLeft);
    header->setSectionResizeMode(QHeaderView::Stretch);
    for (const int column : {2, 3})
        header->setSectionResizeMode(column, QHeaderView::ResizeToContents);
    const auto spotOf = [this](const QModelIndex& row) {
        const Confusion::Cell& cell = m_grid->figures()->commonest[row.row()];
        return ConfusionSpot{cell.truth, cell.predicted};
    };
    ContextMenu::offerForRows(*m_list, [=, this](ContextMenu& menu, const QModelIndex& row) {
        if (m_grid->figures())
            addEntriesFor(spotOf(row), menu);
    });
    // A style may count a click as an activation too, and the first has then put this view away.
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        connect(m_list, signal, this, [=, this](const QModelIndex& row) {
            if (row.isValid() && m_grid->figures())
                open(spotOf(row));
        });
    connect(m_list->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [=, this](const QItemSelection& chosen) {
                if (!chosen.isEmpty() && m_grid->figures())
                    m_grid->goTo(spotOf(chosen.front().topLeft()));
            });
}

bool ConfusionView::isListed(const ArrayRef& shown) const {
    const SampleContentPtr& own = session().content();
    return SampleSession::isDataset(shown) ||
           (session().isActive() && accepts(shown) && own && own->predictions);
}

std::pair<QString, bool> ConfusionView::obstacle() const {
    const SampleContent& own = *content();
    if (own.labelProblem)
        return {tr("The labels cannot be used. %1").arg(sentenceOf(*own.labelProblem)), true};
    if (!own.own().labels)
        return {
            tr("A confusion matrix needs labels and predictions. On the Filters page, choose their columns "
               "under Labels and Predictions. If they are in another file, such as an .npz or a .csv, drop "
               "that on the window."),
            false};
    if (own.predictionProblem)
        return {tr("The predictions cannot be used. %1").arg(sentenceOf(*own.predictionProblem)), true};
    if (!own.predictions)
        return {tr("A confusion matrix needs predictions. Drop an .npz or a .csv of them on the window, or "
                   "choose their column under Predictions, on the Filters page."),
                false};
    if (own.predictions->classes.empty())
        return {tr("No sample has a label or a prediction."), false};
    // A class that cannot be found has no bearing on the matrix.
    if (rows()->problem && std::ranges::count(rows()->isShownInAnyClass, true) == 0)
        return {sentenceOf(*rows()->problem), true};
    return {};
}

void ConfusionView::showRows(bool) {
    m_counting.cancel();
    if (!content())
        return showMessage({}, false);
    if (const auto [reason, isFault] = obstacle(); !reason.isEmpty())
        return showMessage(reason, isFault);
    const auto work = [content = content(), rows = rows()](Job&) {
        return std::make_shared<const ConfusionFigures>(confusionFiguresOf(*content, *rows));
    };
    m_counting.start({}, work, [this](const Result<ConfusionFiguresPtr>& figures) {
        figures ? showFigures(*figures) : showMessage(sentenceOf(figures.error()), true);
    });
}

void ConfusionView::showMessage(const QString& text, bool isError) {
    showNote(*m_message, text, isError);
    m_grid->setFigures(nullptr);
    // Without text, the matrix is only out of sight or on its way, and keeps the focus.
    m_message->setVisible(!text.isEmpty());
    m_body->setVisible(text.isEmpty());
    m_summary->clear();
    m_commonest->setRowCount(0);
}

void ConfusionView::showFigures(const ConfusionFiguresPtr& figures) {
    m_grid->setFigures(figures);
    const ArrayRef& anchor = content()->anchor;
    if (std::exchange(m_set, {anchor.location, anchor.array->name}) != m_set)
        m_grid->startOver();
    summarise(*figures);
    listCommonest(*figures);
    showChoice();
    m_message->hide();
    m_body->show();
}

void ConfusionView::summarise(const ConfusionFigures& figures) {
    const Confusion& counts = figures.counts;
    const int64_t covered = counts.total() + counts.leftOut;
    const auto number = [](int64_t count) { return shownText(formatCount(count)); };
    const QString all = shownText(formatCount(figures.samples, "sample"));
    QStringList parts{tr("Accuracy %1").arg(percentText(counts.accuracy(), 2)),
                      counts.total() == figures.samples
                          ? tr("counts all %1").arg(all)
                          : tr("counts %1 of %2").arg(number(counts.total()), all)};
    if (figures.excluded > 0)
        parts.back() += tr(", with %1 excluded").arg(number(figures.excluded));
    if (covered < figures.samples)
        parts << tr("%1 filtered out").arg(number(figures.samples - covered));
    if (counts.unlabelled > 0)
        parts << tr("%1 without a label").arg(number(counts.unlabelled));
    if (counts.leftOut > counts.unlabelled)
        parts << tr("%1 without a prediction").arg(number(counts.leftOut - counts.unlabelled));
    m_summary->setText(parts.join(u" · "));
}

void ConfusionView::listCommonest(const ConfusionFigures& figures) {
    m_list->clearSelection();
    m_commonest->setRowCount(0);
    for (const Confusion::Cell& cell : figures.commonest) {
        QList<QStandardItem*> items;
        for (const QString& text : {figures.names[cell.truth], figures.names[cell.predicted],
                                    shownText(formatCount(cell.count)), percentText(figures.shareOf(cell))}) {
            items << new QStandardItem(text);
            items.back()->setToolTip(plainToolTip(figures.describe({cell.truth, cell.predicted})));
            items.back()->setTextAlignment(Qt::AlignVCenter |
                                           (items.size() > 2 ? Qt::AlignRight : Qt::AlignLeft));
        }
        m_commonest->appendRow(items);
    }
}

void ConfusionView::showChoice() {
    const ConfusionFigures* figures = m_grid->figures().get();
    const RowChoice& choice = session().choice().rows;
    m_hidesExcluded->setChecked(choice.hidesExcluded);
    m_hidesExcluded->setVisible(figures && figures->hasExclusions);
    if (!figures)
        return;
    const auto predicted = std::ranges::find(figures->classes, choice.predictedClass, &SampleClass::label);
    const int column = predicted != figures->classes.end()
                           ? static_cast<int>(predicted - figures->classes.begin())
                           : ConfusionSpot::any;
    const std::set<std::string> labels(choice.classes.begin(), choice.classes.end());
    std::vector<ConfusionSpot> chosen;
    for (int row = 0; row < figures->size(); ++row) {
        if (std::ranges::any_of(figures->labels[row],
                                [&](const std::string& each) { return labels.contains(each); }))
            chosen.push_back({row, column});
    }
    if (labels.empty() && column != ConfusionSpot::any)
        chosen.push_back({ConfusionSpot::any, column});
    m_grid->setChosen(std::move(chosen));
}

void ConfusionView::open(const ConfusionSpot& spot) {
    const ConfusionFiguresPtr figures = m_grid->figures();
    if (figures->countAt(spot) == 0) {
        Q_EMIT readout(figures->describe(spot));
        return;
    }
    const std::string confidence = content()->model ? content()->model->confidence : "";
    session().browse([&](SampleChoice& choice) {
        RowChoice& wanted = choice.rows;
        wanted.classes =
            spot.truth != ConfusionSpot::any ? figures->labels[spot.truth] : std::vector<std::string>();
        wanted.predictedClass = spot.predicted != ConfusionSpot::any
                                    ? std::optional(figures->classes[spot.predicted].label)
                                    : std::nullopt;
        wanted.onlyMistakes = false;
        if (!wanted.sortBy && !wanted.shuffleSeed && wanted.only.empty() && !confidence.empty()) {
            wanted.sortBy = confidence;
            wanted.isDescending = true;
        }
    });
}

void ConfusionView::copy() {
    if (!m_grid->figures())
        return;
    const auto work = [figures = m_grid->figures()](Job& job) {
        return QString::fromStdString(confusionAsText(figures->counts, figures->classes, job));
    };
    m_copying.start({Priority::OnScreen, tr("Copying")}, work, [this](const Result<QString>& text) {
        if (text)
            QApplication::clipboard()->setText(*text);
        Q_EMIT readout(text ? tr("Copied the matrix") : sentenceOf(text.error()));
    });
}

bool ConfusionView::eventFilter(QObject*, QEvent* event) {
    const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    if (!isKey || !static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy))
        return false;
    event->accept();
    if (event->type() == QEvent::KeyPress)
        copy();
    return true;
}

} // namespace tg::ui
