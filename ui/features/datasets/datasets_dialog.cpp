#include "ui/features/datasets/datasets_dialog.h"

#include "core/text/text.h"
#include "ui/features/workbench.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QTreeWidget>
#include <fmt/format.h>

namespace tg::ui {
namespace {

constexpr int cachedColumn = 5;

QString textOf(const FetchStatus& status) {
    const QString file = shownText(status.file);
    const auto size = [](int64_t bytes) { return shownText(formatBytes(bytes)); };
    switch (status.stage) {
    case FetchStage::Waiting:
        return QObject::tr("Waiting for another download of the same files…");
    case FetchStage::Unpacking:
        return QObject::tr("Unpacking %1…").arg(file);
    case FetchStage::Downloading:
        if (status.transfer.bytes == 0)
            return QObject::tr("Asking for %1…").arg(file);
        return QObject::tr("%1: %2 of %3, at %4/s")
            .arg(file, size(status.transfer.bytes),
                 status.transfer.total > 0 ? size(status.transfer.total) : "?",
                 size(status.transfer.bytesPerSecond));
    default:
        return QObject::tr("Verifying %1…").arg(file);
    }
}

/// As many as a few lines hold.
std::string classesOf(const CatalogueEntry& entry) {
    constexpr size_t longest = 200;
    std::string text;
    for (const std::string& name : entry.classes) {
        if (text.size() > longest)
            return text + ", …";
        text += (text.empty() ? "" : ", ") + name;
    }
    return text;
}

} // namespace

/// Written by the fetching thread.
struct DatasetsDialog::Progress {
    std::mutex mutex;
    FetchStatus status;
    double fraction = 0;
};

DatasetsDialog::DatasetsDialog(Workbench& workbench)
    : QDialog(&workbench), m_workbench(workbench), m_list(new QTreeWidget), m_about(plainLabel()),
      m_mirror(new QLineEdit(Settings::datasetMirror())), m_folder(new QLineEdit(Settings::datasetFolder())),
      m_bar(new QProgressBar), m_status(plainLabel()), m_open(new QPushButton),
      m_cancel(new QPushButton(tr("Stop"))), m_looking(workbench.jobs()), m_fetching(workbench.jobs()) {
    setWindowTitle(tr("Datasets"));
    m_list->setAccessibleName(windowTitle());
    m_list->setRootIsDecorated(false);
    m_list->setHeaderLabels({tr("Dataset"), tr("Train"), tr("Test"), tr("Classes"), tr("Download"), {}});
    m_list->header()->setSectionResizeMode(QHeaderView::Stretch);
    m_list->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    for (const CatalogueEntry& entry : catalogue()) {
        auto* item = new QTreeWidgetItem(
            m_list, {shownText(entry.title), shownText(formatCount(entry.trainCount)),
                     shownText(formatCount(entry.testCount)), QString::number(entry.classes.size()),
                     entry.downloadBytes() > 0 ? shownText(formatBytes(entry.downloadBytes())) : "–"});
        for (int column = 1; column <= cachedColumn; ++column) {
            for (QTreeWidgetItem* row : {item, m_list->headerItem()})
                row->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        }
    }
    m_list->setCurrentItem(m_list->topLevelItem(0));
    for (QLabel* label : {m_about, m_status}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        label->setAlignment(Qt::AlignTop);
    }
    m_about->setMinimumHeight(6 * fontMetrics().height());
    m_mirror->setPlaceholderText(tr("The catalogue's own"));
    m_mirror->setToolTip(tr("A user, password or query is used until you quit, and never stored"));
    m_folder->setPlaceholderText(shownText(defaultCacheFolder()));
    m_list->setObjectName("catalogue");
    m_mirror->setObjectName("mirror");
    m_folder->setObjectName("cacheFolder");
    m_status->setObjectName("fetchStatus");
    m_open->setObjectName("fetch");
    m_cancel->setObjectName("stop");

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->addButton(m_open, QDialogButtonBox::ActionRole);
    buttons->addButton(m_cancel, QDialogButtonBox::ActionRole);
    auto* places = new QFormLayout;
    places->addRow(tr("&Mirror"), m_mirror);
    places->addRow(tr("Cache &folder"), m_folder);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(m_list, 1);
    layout->addWidget(m_about);
    layout->addLayout(places);
    layout->addWidget(m_bar);
    layout->addWidget(m_status);
    layout->addWidget(buttons);
    m_open->setDefault(true);
    resize(640, 480);

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_list, &QTreeWidget::currentItemChanged, this, &DatasetsDialog::describe);
    connect(m_list, &QTreeWidget::itemDoubleClicked, this, &DatasetsDialog::fetch);
    connect(m_folder, &QLineEdit::editingFinished, this, &DatasetsDialog::markCached);
    connect(m_open, &QPushButton::clicked, this, &DatasetsDialog::fetch);
    connect(m_cancel, &QPushButton::clicked, this, [this] {
        m_fetching.cancel();
        setFetching(false, tr("Stopped. The next download goes on from here."));
    });
    connect(&m_tick, &QTimer::timeout, this, &DatasetsDialog::showProgress);
    setFetching(false, {});
    describe();
}

void DatasetsDialog::showEvent(QShowEvent* event) {
    QDialog::showEvent(event);
    markCached();
}

const CatalogueEntry& DatasetsDialog::chosen() const {
    return catalogue()[m_list->currentIndex().row()];
}

void DatasetsDialog::describe() {
    const CatalogueEntry& entry = chosen();
    m_about->setText(QString::fromStdString(
        fmt::format("{}, {} × {}.{}\nClasses: {}\nBy {}. Licence: {}.", entry.summary, entry.side, entry.side,
                    entry.archive ? " One download serves all the EMNIST sets." : "", classesOf(entry),
                    entry.credit, entry.licence)));
    m_open->setText(m_list->currentItem()->text(cachedColumn).isEmpty() ? tr("Download and &Open")
                                                                        : tr("&Open"));
}

void DatasetsDialog::markCached() {
    m_looking.start(
        {},
        [folder = m_folder->text().toStdString()](Job&) {
            std::vector<bool> cached;
            for (const CatalogueEntry& entry : catalogue())
                cached.push_back(isCached(entry, folder));
            return cached;
        },
        [this](const Result<std::vector<bool>>& cached) {
            for (int row = 0; row < m_list->topLevelItemCount(); ++row)
                m_list->topLevelItem(row)->setText(cachedColumn,
                                                   cached && (*cached)[row] ? tr("Cached") : QString());
            describe();
        });
}

void DatasetsDialog::fetch() {
    FetchOptions options{.cacheFolder = m_folder->text().toStdString()};
    if (const QString mirror = m_mirror->text().trimmed(); !mirror.isEmpty())
        options.mirrors = {mirror.toStdString()};
    Settings::setDatasetLocations(m_mirror->text(), m_folder->text());
    m_progress = std::make_shared<Progress>();
    m_fetching.start(
        {Priority::Background, tr("Fetching %1").arg(shownText(chosen().title))},
        [entry = &chosen(), options, progress = m_progress](Job& job) {
            FetchOptions watched = options;
            watched.report = [&](const FetchStatus& status) {
                const std::scoped_lock lock(progress->mutex);
                progress->status = status;
                progress->fraction = job.progress();
            };
            return fetchDataset(*entry, watched, job);
        },
        [this](const Result<std::string>& folder) {
            const bool hasFailed = !folder && folder.error().kind() != ErrorKind::Cancelled;
            setFetching(false, hasFailed ? sentenceOf(folder.error()) : QString(), hasFailed);
            if (hasFailed && isHidden())
                m_workbench.notify(m_status->text(), true);
            if (!folder)
                return;
            hide();
            // Also if it is open, as a damaged file may have been replaced.
            m_workbench.sources().open(OpenSources::normalised(*folder));
            m_workbench.showSource(*folder, ShowArray{.view = "gallery"});
        });
    setFetching(true, {});
}

void DatasetsDialog::showProgress() {
    const std::scoped_lock lock(m_progress->mutex);
    m_bar->setValue(qRound(100 * m_progress->fraction));
    m_status->setText(textOf(m_progress->status));
}

void DatasetsDialog::setFetching(bool fetching, const QString& status, bool isError) {
    for (QWidget* control : std::initializer_list<QWidget*>{m_list, m_mirror, m_folder, m_open})
        control->setEnabled(!fetching);
    m_cancel->setVisible(fetching);
    m_bar->setVisible(fetching);
    m_bar->setValue(0);
    showNote(*m_status, status, isError);
    fetching ? m_tick.start(100) : m_tick.stop();
    fetching ? m_cancel->setFocus() : m_list->setFocus();
}

} // namespace tg::ui
