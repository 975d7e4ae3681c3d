#include "ui/features/inspector/inspector.h"

#include "core/analysis/scan/coverage.h"
#include "core/analysis/scan/whole_array.h"
#include "core/base/memory_location.h"
#include "core/engine/cost/read_cost.h"
#include "core/text/text.h"
#include "ui/features/inspector/array_fields.h"
#include "ui/features/inspector/folding_section.h"
#include "ui/support/text.h"
#include "ui/widgets/menus/context_menu.h"
#include "ui/widgets/plot/read_offer.h"

#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QScrollBar>
#include <QUrl>

namespace tg::ui {
namespace {

/// In the order in which they lie.
struct Part {
    enum : uint8_t {
        Statistics,
        Columns,
        Classes,
        Attributes,
        Bookkeeping,
        Storage,
        Header,
        Source,
        Unread,
        FileAttributes,
        Keys
    };
};

struct PartTraits {
    const char* name; ///< As the settings have it.
    const char* title;
    bool startsFolded = false;
};

constexpr std::array partTraits{
    PartTraits{"statistics", "Statistics"},
    PartTraits{"columns", "Columns"},
    PartTraits{"classes", "Class names"},
    PartTraits{"attributes", "Attributes"},
    PartTraits{"bookkeeping", "Internal attributes", true},
    PartTraits{"storage", "Storage", true},
    PartTraits{"header", "Header", true},
    PartTraits{"source", "Source"},
    PartTraits{"unread", "Not read"},
    PartTraits{"fileAttributes", "File attributes"},
    PartTraits{"keys", "Shortcuts"},
};

bool hasStatistics(const Array& array) {
    return !array.problem() && array.dtype != DType::String && !array.table();
}

Fields sourceFields(const OpenSource& open) {
    Fields fields{isInMemory(open.location)   ? Field{.value = QObject::tr("Shown from Python")}
                  : open.location.isBuiltIn() ? Field{.value = QObject::tr("The built-in sample")}
                                              : lineOf(open.location.text())};
    if (open.source) {
        fields += fieldsOf({{"format", open.source->format()}});
        if (open.error)
            fields += errorFields({&*open.error, 1});
        if (const FileKinds kinds = open.source->passedOver(); !kinds.empty())
            fields += fieldsOf({{"skipped", describeFiles(kinds)}});
    }
    return fields + errorFields(open.warnings);
}

Fields keyFields() {
    return fieldsOf({{"Ctrl+O", "open a file"},
                     {"Ctrl+P", "find an array or a command"},
                     {"Ctrl+F", "filter arrays"},
                     {"Ctrl+L", "edit the slice"},
                     {"Ctrl+1, 2…", "change the view"},
                     {"[ and ]", "step a slider"},
                     {"Ctrl+Space", "play"},
                     {"Ctrl+E", "export"},
                     {"F1", "all shortcuts"}});
}

} // namespace

Inspector::Inspector(OpenSources& sources, JobRunner& jobs)
    : m_sources(sources), m_jobs(jobs), m_column(new QVBoxLayout(new QWidget)), m_computing(jobs),
      m_lookingUp(jobs) {
    setObjectName("inspector");
    setAccessibleName(tr("Inspector"));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_column->setContentsMargins(2, 6, 2, 0);
    m_column->setSpacing(0);
    m_summary = makeList("summary", tr("Name, dtype and shape"));
    m_column->addWidget(m_summary);
    m_column->addSpacing(6);
    for (const auto& [name, title, startsFolded] : partTraits) {
        FieldList* list = makeList(name, tr(title));
        list->hide();
        m_parts.push_back({new FoldingSection(name, list, startsFolded), list});
        m_parts.back().section->setTitle(tr(title));
        m_column->addWidget(m_parts.back().section);
    }
    m_column->addStretch(1);
    setWidget(m_column->parentWidget());

    ContextMenu::offer(*this, [this](ContextMenu& menu) {
        menu.addCopy(tr("Copy All"), text());
        menu.addSeparator();
        for (const bool folds : {false, true})
            menu.addAction(folds ? tr("Collapse All") : tr("Expand All"), this, [this, folds] {
                for (FoldingSection* section : m_panels)
                    section->setFolded(folds);
                for (const Listed& part : m_parts)
                    part.section->setFolded(folds);
            });
    });
    connect(&jobs, &JobRunner::jobEnded, this, &Inspector::computeOnceDrawn);
    connect(&sources, &OpenSources::changed, this, [this](const Location& location) {
        if (location == m_shown.location)
            render();
    });
}

FieldList* Inspector::makeList(const char* name, const QString& title) {
    auto* list = new FieldList;
    list->setObjectName(name + u"Fields"_qs);
    list->setAccessibleName(title);
    connect(list, &QTextBrowser::anchorClicked, this, [this](const QUrl& target) {
        if (target.path() == "compute")
            return computeStatistics(true);
        Q_EMIT findWanted(static_cast<FindTarget>(target.path().toInt()));
    });
    ContextMenu::offer(*list, [list](ContextMenu& menu) {
        if (list->textCursor().hasSelection())
            menu.addAction(tr("Copy"), list, &QTextEdit::copy);
        const Field* field = menu.point() ? list->fieldAt(*menu.point()) : nullptr;
        if (field && !field->value.isEmpty())
            menu.addCopy(field->style == Field::Style::Title ? tr("Copy Name") : tr("Copy Value"),
                         field->original ? QString::fromStdString(field->original->value.displayText())
                                         : field->value);
        if (field && !field->key.isEmpty())
            menu.addCopy(tr("Copy Key"),
                         field->original ? QString::fromStdString(field->original->name) : field->key);
        menu.addCopy(tr("Copy Section"), list->text());
    });
    return list;
}

void Inspector::addPanel(QWidget* panel) {
    auto* section = m_panels.emplace_back(new FoldingSection(panel->objectName(), panel, false));
    section->setTitle(panel->windowTitle());
    m_column->insertWidget(m_column->indexOf(m_parts.front().section), section);
    // Also while it is hidden or folded, so that its coming moves nothing.
    const QMargins margins = m_column->contentsMargins();
    setMinimumWidth(std::max(minimumWidth(), panel->minimumSizeHint().width() + margins.left() +
                                                 margins.right() + verticalScrollBar()->sizeHint().width()));
    for (QComboBox* box : panel->findChildren<QComboBox*>()) {
        box->setFocusPolicy(Qt::StrongFocus);
        box->installEventFilter(this);
    }
    connect(qApp, &QApplication::focusChanged, panel, [this, panel](QWidget*, QWidget* now) {
        if (panel->isAncestorOf(now) && QApplication::mouseButtons() == Qt::NoButton)
            ensureWidgetVisible(now, 0, 0);
    });
}

/// The wheel scrolls past a list of choices, and does not change it.
bool Inspector::eventFilter(QObject* watched, QEvent* event) {
    const auto* box = event->type() == QEvent::Wheel ? qobject_cast<QComboBox*>(watched) : nullptr;
    if (!box || box->hasFocus())
        return QScrollArea::eventFilter(watched, event);
    event->ignore();
    return true;
}

QSize Inspector::sizeHint() const {
    return {fontMetrics().averageCharWidth() * 42, 400};
}

QString Inspector::text() const {
    QString all = m_summary->text();
    for (const auto& [section, list] : m_parts) {
        if (!list->isHidden())
            all += u'\n' + section->title() + u'\n' + list->text();
    }
    return all.trimmed();
}

void Inspector::inspect(const TreeItem& shown) {
    const TreeItem old = std::exchange(m_shown, shown);
    m_isStale = false;
    if (old.array != shown.array) {
        m_computing.cancel();
        if (!shown.continues(old))
            m_lastGood.reset();
        m_statistics.reset();
        m_offeredBytes.reset();
        m_awaitsPicture = shown.array != nullptr;
        // Queued, since the view has yet to start its reading.
        QTimer::singleShot(0, this, &Inspector::computeOnceDrawn);
    }
    if (old.array != shown.array || old.group != shown.group || old.source != shown.source)
        lookUpDetails();
    render();
}

void Inspector::markStale() {
    m_isStale = true;
    render();
}

void Inspector::computeOnceDrawn() {
    // The picture, the histogram or the scan may have read what was on offer here.
    if ((m_awaitsPicture || (m_offeredBytes && hasWholeStatistics(m_shown.array))) && !m_jobs.isDrawing())
        computeStatistics(false);
}

void Inspector::lookUpDetails() {
    m_details = {};
    m_groupAttributes = {};
    m_lookingUp.cancel();
    if (m_shown.array ? !m_shown.array->survey : m_shown.group.empty() || !m_shown.source)
        return;
    const auto lookUp = [shown = m_shown](Job& job) -> std::pair<Attributes, Attributes> {
        if (shown.array)
            return {shown.array->survey(job), {}};
        const Totals totals = shown.source->totalsOf(shown.group, job);
        return {{{"arrays", formatCount(totals.arrays)},
                 {"values", formatCount(totals.values)},
                 {"size", formatBytes(totals.bytes)}},
                shown.source->attributesOf(shown.group, job)};
    };
    m_lookingUp.start({Priority::Background}, lookUp,
                      [this](const Result<std::pair<Attributes, Attributes>>& found) {
                          if (found)
                              std::tie(m_details, m_groupAttributes) = *found;
                          else
                              m_details = {{"error", found.error().message()}};
                          render();
                      });
}

void Inspector::computeStatistics(bool isAsked) {
    m_awaitsPicture = false;
    m_offeredBytes.reset();
    if (!m_shown.array || !hasStatistics(*m_shown.array))
        return;
    m_statistics.reset();
    const bool isCostly = isCostlyToRead(*m_shown.array, isOverNetwork(m_shown.location));
    const auto work = [source = m_shown.source, array = m_shown.array, isAsked,
                       most = isCostly ? 0
                                       : unaskedBytes(false)](Job& job) -> std::variant<Statistics, int64_t> {
        if (const int64_t bytes = isAsked ? 0 : bytesForStatistics(source.get(), array, job); bytes > most)
            return bytes;
        return statisticsIn(source.get(), array, Keep::Summary, job);
    };
    m_computing.start({Priority::Background, tr("Statistics")}, work,
                      [this](const auto& outcome) { statisticsArrived(outcome); });
    render();
}

void Inspector::statisticsArrived(const Result<std::variant<Statistics, int64_t>>& outcome) {
    if (!outcome)
        m_statistics = outcome.error();
    else if (const auto* bytes = std::get_if<int64_t>(&*outcome))
        m_offeredBytes = *bytes;
    else
        m_statistics = m_lastGood.emplace(std::get<Statistics>(*outcome));
    render();
    if (!outcome && outcome.error().isDamage())
        Q_EMIT damageFound(outcome.error());
    // Nothing else may be watching an address.
    if (!outcome && outcome.error().kind() == ErrorKind::Changed && isOverNetwork(m_shown.location))
        m_sources.reload(m_shown.location);
}

Fields Inspector::statisticsFields() const {
    if (m_statistics && *m_statistics)
        return figuresWithLinks(**m_statistics, m_isStale);
    const auto hasFailedAs = [this](ErrorKind kind) {
        return m_statistics && m_statistics->error().kind() == kind;
    };
    const Field compute{.link = m_offeredBytes && !m_shown.array->pictures() ? readAllText(*m_offeredBytes)
                                                                             : tr("Compute"),
                        .target = "compute"};
    if (m_statistics && !hasFailedAs(ErrorKind::Cancelled) && !hasFailedAs(ErrorKind::Changed))
        return errorFields({&m_statistics->error(), 1}) << compute;
    Fields last = m_lastGood ? figuresWithLinks(*m_lastGood, true) : Fields();
    if (m_awaitsPicture || m_computing.isRunning())
        return last << Field{.value = tr("Computing…")};
    if (hasFailedAs(ErrorKind::Changed))
        return last << Field{.value = tr("The source has changed since it was opened.")};
    return last << compute;
}

Fields Inspector::figuresWithLinks(const Statistics& statistics, bool isStale) const {
    Fields figures = figureFields(statistics, *m_shown.array);
    if (isStale)
        return Fields{Field{.value = tr("Stale: of the last good version"), .style = Field::Style::Error}} +
               figures;
    std::map<QString, FindTarget> sought{{"min", FindTarget::Min}, {"max", FindTarget::Max}};
    if (statistics.nan > 0)
        sought.insert({{"NaN", FindTarget::Nan}, {"NaT", FindTarget::Nan}});
    if (statistics.inf > 0)
        sought.emplace("Inf", FindTarget::Inf);
    for (Field& figure : figures) {
        if (const auto target = sought.find(figure.key); target != sought.end()) {
            figure.link = tr("go");
            figure.target = QString::number(static_cast<int>(target->second));
        }
    }
    return figures;
}

void Inspector::render() {
    Fields summary;
    std::array<Fields, partTraits.size()> parts;
    if (const Array* array = m_shown.array.get()) {
        summary = summaryFields(*array);
        m_parts[Part::Statistics].section->setTitle(array->pictures() ? tr("Statistics of all stored pixels")
                                                    : dtypeKind(array->dtype) == DTypeKind::Complex
                                                        ? tr("Statistics of all magnitudes")
                                                        : tr("Statistics of all values"));
        parts[Part::Statistics] = hasStatistics(*array) ? statisticsFields() : Fields();
        parts[Part::Columns] = array->table() ? columnFields(*array->table()) : Fields();
        parts[Part::Classes] = array->categories ? classFields(*array->categories) : Fields();
        parts[Part::Attributes] = fieldsOf(array->attributes);
        parts[Part::Bookkeeping] = fieldsOf(array->bookkeeping);
        // What is derived from other arrays, or decoded from a file of its own, has no storage to tell of.
        if (!array->problem() && !array->isDerived && !m_shown.items &&
            (!array->pictures() || array->storage.storedBytes))
            parts[Part::Storage] = storageFields(*array) + fieldsOf(m_details);
        parts[Part::Header] = fieldsOf(array->header);
    } else if (!m_shown.group.empty()) {
        summary = Fields{lineOf(m_shown.group, Field::Style::Title)} + fieldsOf(m_details);
        parts[Part::Attributes] = fieldsOf(m_groupAttributes);
    }
    if (const OpenSource* open = m_sources.find(m_shown.location)) {
        parts[Part::Source] = sourceFields(*open);
        parts[Part::Unread] = errorFields(open->problems);
        parts[Part::FileAttributes] = open->source ? fieldsOf(open->source->attributes()) : Fields();
    } else if (summary.isEmpty()) {
        parts[Part::Keys] = keyFields();
    }
    m_summary->setFields(summary);
    m_summary->setVisible(!summary.isEmpty());
    for (size_t part = 0; part < parts.size(); ++part) {
        m_parts[part].list->setFields(parts[part]);
        m_parts[part].list->setVisible(!parts[part].isEmpty());
    }
    layOutNow();
}

/// Qt would take a turn of the event loop for each layout on the way out, and draw the sections cut
/// meanwhile.
void Inspector::layOutNow() {
    // A list that has just been shown knows its height only once it has its width.
    for (int pass = 0; pass < 2 && isVisible(); ++pass) {
        for (const Listed& part : m_parts) {
            part.list->parentWidget()->layout()->activate();
            part.section->layout()->activate();
        }
        m_column->activate();
        QEvent request(QEvent::LayoutRequest);
        QCoreApplication::sendEvent(this, &request);
    }
}

} // namespace tg::ui
