#include "ui/features/samples/export/sample_export_dialog.h"

#include "core/io/bytes/file_source.h"
#include "ui/features/export_choices.h"
#include "ui/features/samples/audit/findings.h"
#include "ui/features/samples/curation/window_curator.h"
#include "ui/state/samples/sample_session.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/target_file.h"

#include <QButtonGroup>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>

namespace tg::ui {
namespace {

struct FormatChoice {
    const char* title;
    /// Empty for a folder, or the start of several files' names.
    const char* extension;
};

/// In the order of SampleFormat.
constexpr std::array formatChoices{
    FormatChoice{QT_TR_NOOP("NumPy archive (.npz)"), ".npz"},
    FormatChoice{QT_TR_NOOP("Parquet (.parquet)"), ".parquet"},
    FormatChoice{QT_TR_NOOP("Parquet, a folder with a file for each split"), ""},
    FormatChoice{QT_TR_NOOP("CSV (.csv)"), ".csv"},
    FormatChoice{QT_TR_NOOP("A folder of pictures for each class"), ""},
    FormatChoice{QT_TR_NOOP("IDX files, as MNIST has"), ""}};

/// The place of the format that the path's extension asks for, or -1.
int formatNamedIn(const QString& path) {
    const auto* named = std::ranges::find_if(formatChoices, [&](const FormatChoice& each) {
        return *each.extension != '\0' && path.endsWith(QLatin1String(each.extension), Qt::CaseInsensitive);
    });
    return named != formatChoices.end() ? static_cast<int>(named - formatChoices.begin()) : -1;
}

QString titleOf(ExportScope scope) {
    const std::array inEnumOrder{QObject::tr("The selection"), QObject::tr("What is shown, in its order"),
                                 QObject::tr("The cleaned split"), QObject::tr("The cleaned dataset"),
                                 QObject::tr("Everything but the audit's findings")};
    return inEnumOrder.at(static_cast<size_t>(scope));
}

QString countText(const ScopedSamples& scoped) {
    std::set<size_t> splits;
    for (const SampleRef& sample : scoped.samples)
        splits.insert(sample.split);
    QString text = shownText(formatCount(std::ssize(scoped.samples), "sample"));
    if (splits.size() > 1)
        text += QObject::tr(" in %1 splits").arg(splits.size());
    QStringList without;
    if (scoped.found > 0)
        without << QObject::tr("%1 found").arg(shownText(formatCount(scoped.found)));
    if (scoped.excluded > 0)
        without << QObject::tr("%1 excluded").arg(shownText(formatCount(scoped.excluded)));
    if (!without.isEmpty())
        text += QObject::tr(", without %1").arg(without.join(QObject::tr(" and ")));
    return scoped.areAllExcluded ? text + QObject::tr(", though excluded") : text;
}

SampleExportPlan planOf(const ExportBasis& basis, ExportScope scope, SampleFormat format,
                        int64_t mostPictures, int64_t& count, Job& job) {
    std::vector<std::string> notes;
    const ExportedSamples samples = loadForExport(basis, scope, notes, job);
    count = std::ssize(samples.samples);
    SampleExportPlan plan = planExport(samples, format, job, mostPictures);
    plan.notes.insert(plan.notes.begin(), notes.begin(), notes.end());
    return plan;
}

QString textOfNotes(const std::vector<std::string>& notes) {
    return shownText(fmt::to_string(fmt::join(notes, " ")));
}

/// Null unless the source of the samples has opened.
const EditKeeper* keeperOfSamples(Workbench& workbench) {
    return WindowCurator::of(workbench).keeperOf(workbench.samples().anchor().location);
}

std::vector<std::string> notesOnEdits(Workbench& workbench) {
    const SampleSession& session = workbench.samples();
    std::vector<std::string> notes;
    if (const EditKeeper* keeper = keeperOfSamples(workbench); keeper && keeper->state().unplaced > 0)
        notes.push_back(fmt::format("The source has changed, so the edits of {} are not applied.",
                                    formatCount(keeper->state().unplaced, "sample")));
    if (!session.content()->isEditable && !session.editsOf(session.anchor().location)->empty())
        notes.emplace_back("No edits are applied under a shape that changes the number of samples.");
    return notes;
}

std::shared_ptr<const ExportBasis> basisOf(Workbench& workbench) {
    const SampleSession& session = workbench.samples();
    const auto basis = std::make_shared<ExportBasis>();
    basis->content = session.content();
    basis->rows = session.rows();
    basis->selected = session.selected();
    basis->findings = auditFindings(workbench);
    basis->notes = notesOnEdits(workbench);
    basis->hasImages = session.hasImages();
    basis->hasChosenLabels = session.choice().labels.has_value();
    for (const SamplePair& pair : basis->content->pairs) {
        if (const std::optional<Limits> limits = session.limitsFor(session.anchor().location, *pair.images))
            basis->limits[pair.images->name] = *limits;
    }
    return basis;
}

} // namespace

SampleExportDialog::SampleExportDialog(Workbench& workbench)
    : QDialog(&workbench), m_workbench(workbench), m_what(new QButtonGroup(this)), m_format(new QComboBox),
      m_remarks(noteLabel(5)), m_note(noteLabel(1)), m_working(workbench.jobs()) {
    setWindowTitle(tr("Export Samples"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* what = new QVBoxLayout;
    for (int id = 0; id < exportScopeCount; ++id) {
        auto* button = new QRadioButton(titleOf(static_cast<ExportScope>(id)));
        button->setEnabled(false);
        button->setMinimumWidth(fontMetrics().averageCharWidth() * 90);
        m_what->addButton(button, id);
        what->addWidget(button);
    }
    m_format->setObjectName("format");
    for (const FormatChoice& choice : formatChoices)
        m_format->addItem(tr(choice.title));
    const SampleSession& session = workbench.samples();
    const Array& anchor = *session.anchor().array;
    m_format->setCurrentIndex(
        static_cast<int>(anchor.pictures() || anchor.table() ? SampleFormat::Parquet : SampleFormat::Npz));
    m_path = new PathField("samples", formatChoices.at(m_format->currentIndex()).extension);
    m_remarks->setObjectName("remarks");
    m_note->setObjectName("note");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_export = buttons->addButton(tr("Export"), QDialogButtonBox::AcceptRole);
    m_export->setObjectName("writeSamples");

    auto* form = new QFormLayout(this);
    form->addRow(tr("What"), what);
    form->addRow(tr("&Format"), m_format);
    form->addRow(tr("&Name"), m_path);
    form->addRow(QString(), m_note);
    form->addRow(QString(), m_remarks);
    form->addRow(buttons);
    m_export->setDefault(true); // It holds only once the button is in the dialog.
    m_path->setFocus();

    connect(m_what, &QButtonGroup::idToggled, this, [this](int, bool isChecked) {
        if (isChecked)
            plan();
    });
    connect(m_format, &QComboBox::activated, this, &SampleExportDialog::useChosenFormat);
    connect(m_format, &QComboBox::currentIndexChanged, this, &SampleExportDialog::plan);
    connect(m_path->text, &QLineEdit::textChanged, this, &SampleExportDialog::followPath);
    m_path->browsed = [this] { useChosenFormat(); };
    connect(buttons, &QDialogButtonBox::accepted, this, &SampleExportDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    // No one signal tells when the listing, the edits and the rows have all come.
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &SampleExportDialog::follow);
    timer->start(100);
    follow();
}

ExportScope SampleExportDialog::scope() const {
    return static_cast<ExportScope>(m_what->checkedId());
}

SampleFormat SampleExportDialog::format() const {
    return static_cast<SampleFormat>(m_format->currentIndex());
}

QString SampleExportDialog::reasonToWait() const {
    const SampleSession& session = m_workbench.samples();
    const OpenSource* open =
        session.isActive() ? m_workbench.sources().find(session.anchor().location) : nullptr;
    if (!open)
        return tr("No samples are on show.");
    if (open->isIndexing() || session.anchor().source->traits().isListedLazily)
        return tr("Waiting until all the samples have been listed…");
    if (!session.content() && !session.isBusy() && session.problem())
        return sentenceOf(*session.problem());
    const EditKeeper* keeper = keeperOfSamples(m_workbench);
    if (session.isBusy() || !session.content() || !session.editsOf(open->location) ||
        (keeper && keeper->hasPendingEdits()) || session.content()->anchor.source != open->source ||
        session.content()->table.count != session.anchor().array->shape[0])
        return tr("Waiting for the samples and their edits…");
    return {};
}

QString SampleExportDialog::refusal() const {
    const EditKeeper* keeper = m_workbench.samples().isActive() ? keeperOfSamples(m_workbench) : nullptr;
    if (!keeper || !keeper->state().fileProblem)
        return {};
    return sentenceOf(keeper->state().fileProblem->within("the saved edits cannot be read")) + u' ' +
           tr("No samples can be exported until that file is mended or moved away.");
}

void SampleExportDialog::follow() {
    const SampleSession& session = m_workbench.samples();
    const QString refused = refusal();
    const QString reason = refused.isEmpty() ? reasonToWait() : refused;
    if (reason.isEmpty() && m_basis && m_basis->content == session.content() &&
        m_basis->rows == session.rows() && m_basis->findings.has_value() == hasFinishedAudit(m_workbench) &&
        m_basis->notes == notesOnEdits(m_workbench))
        return;
    m_working.cancel();
    m_isCounted = false;
    m_plan.reset();
    m_basis = reason.isEmpty() ? basisOf(m_workbench) : nullptr;
    showNote(*m_remarks, reason, !refused.isEmpty());
    check();
    if (!m_basis)
        return;
    const auto count = [basis = m_basis](Job& job) {
        std::vector<Count> counts;
        for (int id = 0; id < exportScopeCount; ++id) {
            const auto each = static_cast<ExportScope>(id);
            if (each == ExportScope::ButFindings && !basis->findings) {
                counts.push_back({.text = tr("run an audit first")});
                continue;
            }
            const Result<ScopedSamples> scoped = attempt([&] { return samplesOfScope(*basis, each, job); });
            job.checkCancelled();
            counts.push_back(scoped ? Count{std::ssize(scoped->samples), scoped->pairs.size(),
                                            countText(*scoped), scoped->areAllExcluded}
                                    : Count{.text = shownText(scoped.error().message())});
        }
        return counts;
    };
    m_working.start({}, count, [this](const Result<std::vector<Count>>& counts) {
        counts ? showCounts(*counts) : showNote(*m_remarks, sentenceOf(counts.error()), true);
    });
}

void SampleExportDialog::showCounts(const std::vector<Count>& counts) {
    using enum ExportScope;
    const auto countOf = [&](ExportScope each) -> const Count& {
        return counts.at(static_cast<size_t>(each));
    };
    for (int id = 0; id < exportScopeCount; ++id) {
        const auto each = static_cast<ExportScope>(id);
        const bool isOnlySplit = each == Split && countOf(Dataset).splits == 1;
        QAbstractButton& button = *m_what->button(id);
        const QString text =
            titleOf(each) + ": " + (isOnlySplit ? tr("there is no other") : countOf(each).text);
        button.setText(
            plainActionText(fontMetrics().elidedText(text, Qt::ElideRight, 2 * button.minimumWidth())));
        button.setEnabled(countOf(each).samples > 0 && !isOnlySplit);
    }
    if (!m_what->checkedButton() || !m_what->checkedButton()->isEnabled()) {
        // One sample is selected by any click, and those that have just been excluded still are.
        const ExportScope likeliest = countOf(Selected).samples > 1 && !countOf(Selected).areAllExcluded
                                          ? Selected
                                      : !m_basis->rows->isPlain      ? Shown
                                      : countOf(Dataset).splits == 1 ? Dataset
                                                                     : Split;
        m_what->button(static_cast<int>(likeliest))->setChecked(true);
    }
    m_isCounted = true;
    plan();
}

void SampleExportDialog::useChosenFormat() {
    QString text = m_path->text->text();
    if (const int named = formatNamedIn(text); named >= 0)
        text.chop(QLatin1String(formatChoices.at(named).extension).size());
    m_path->text->setText(text + formatChoices.at(m_format->currentIndex()).extension);
}

void SampleExportDialog::followPath() {
    if (const int named = formatNamedIn(m_path->path()); named >= 0)
        m_format->setCurrentIndex(named);
    check();
}

void SampleExportDialog::plan() {
    if (!m_isCounted)
        return;
    m_plan.reset();
    showNote(*m_remarks, {});
    check();
    const auto work = [basis = m_basis, chosen = scope(), kind = format()](Job& job) {
        constexpr int64_t quickLook = 256;
        int64_t count = 0;
        SampleExportPlan made = planOf(*basis, chosen, kind, quickLook, count, job);
        made.write = nullptr;
        return made;
    };
    m_working.start({}, work, [this](const Result<SampleExportPlan>& made) {
        if (made)
            m_plan = *made;
        showNote(*m_remarks, made ? textOfNotes(made->notes) : sentenceOf(made.error()), !made);
        check();
    });
}

QString SampleExportDialog::obstacleAtPath() const {
    const QString path = m_path->path();
    const QLatin1String extension(formatChoices.at(m_format->currentIndex()).extension);
    if (!path.endsWith(extension, Qt::CaseInsensitive))
        return tr("End the name in %1.").arg(extension);
    if (path.isEmpty() || !m_path->obstacle().isEmpty())
        return path.isEmpty() ? tr("Give it a name.") : m_path->obstacle();
    if (!m_plan)
        return {};
    for (const std::string& ending : m_plan->endings) {
        if (isOpenAsSource(path.toStdString() + ending))
            return tr("That file is open as a source, and so cannot be replaced.");
    }
    if (!m_plan->endings.empty())
        return {};
    const QFileInfo folder(path);
    const QString source =
        QFileInfo(QString::fromStdString(m_basis->content->anchor.location.text())).canonicalFilePath();
    if (!source.isEmpty() && (folder.dir().canonicalPath() + u'/').startsWith(source + u'/'))
        return tr("Inside the source, the copies would become samples of it. Choose another folder.");
    if (folder.exists() && (!folder.isDir() || !QDir(path).isEmpty()))
        return tr("Choose a folder that is new or empty.");
    return {};
}

void SampleExportDialog::check() {
    const QString obstacle = obstacleAtPath();
    const bool replaces =
        m_plan && obstacle.isEmpty() && std::ranges::any_of(m_plan->endings, [&](const std::string& ending) {
            return QFileInfo::exists(m_path->path() + QString::fromStdString(ending));
        });
    showNote(*m_note, replaces ? tr("A file of this name exists, and will be replaced.") : obstacle,
             !replaces);
    m_export->setText(replaces ? tr("Replace") : tr("Export"));
    m_export->setEnabled(m_plan && obstacle.isEmpty());
}

void SampleExportDialog::accept() {
    follow();
    if (!m_export->isEnabled())
        return;
    const QString path = m_path->path();
    Settings::setExportFolder(QFileInfo(path).absolutePath());
    using Written = std::pair<int64_t, std::vector<std::string>>;
    const auto write = [basis = m_basis, chosen = scope(), kind = format(), path,
                        told = m_plan->notes](Job& job) {
        Written written;
        const SampleExportPlan made = planOf(*basis, chosen, kind, INT64_MAX, written.first, job);
        made.write(path.toStdString(), job);
        std::ranges::copy_if(made.notes, std::back_inserter(written.second),
                             [&](const std::string& note) { return std::ranges::count(told, note) == 0; });
        return written;
    };
    const QString target = format() == SampleFormat::IdxPair ? path + "-*" : path;
    m_workbench.jobs().start({Priority::Background, tr("Exporting")}, write,
                             [workbench = &m_workbench, target](const Result<Written>& written) {
                                 if (!written)
                                     return reportWriting(*workbench, written.error(), {}, target);
                                 workbench->notify(tr("Wrote %1 to %2. %3")
                                                       .arg(shownText(formatCount(written->first, "sample")),
                                                            shownText(target.toStdString()),
                                                            textOfNotes(written->second))
                                                       .trimmed());
                             });
    QDialog::accept();
}

} // namespace tg::ui
