#include "ui/features/inspector/inspector.h"

#include "core/analysis/scan/coverage.h"
#include "core/analysis/scan/whole_array.h"
#include "core/base/memory_location.h"
#include "core/engine/cost/read_cost.h"
#include "core/engine/time_zones.h"
#include "core/source/listed_form.h"
#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/plot/read_offer.h"
#include "ui/widgets/theme.h"

#include "core/render/masking.h"
#include "ui/state/axis_text.h"
#include <QEvent>
#include <QScrollBar>

namespace tg::ui {
namespace {

constexpr size_t mostRows = 200;
/// Of columns and classes, which would push all else out of sight.
constexpr size_t mostListed = 30;
constexpr qsizetype longestValue = 600;

QString markupOf(std::string_view text) {
    const QString shown = shownText(text.substr(0, 64 * KiB));
    return (shown.size() > longestValue ? shown.left(longestValue) + "…" : shown).toHtmlEscaped();
}

QString wideRow(const QString& markup) {
    return "<tr><td colspan='2'>" + markup + "</td></tr>";
}

/// Of pictures and tables, whose dtype and count of values say nothing.
Attributes rowsOverviewOf(const Array& array) {
    if (const PictureFiles* files = array.pictures())
        return {{"dtype", array.typeName()},
                {"shape", formatShape(array.shape)},
                {files->areMasks ? "masks" : "pictures", formatCount(array.shape[0])}};
    return {{"dtype", array.typeName()},
            {"shape", formatShape(array.shape)},
            {"rows", formatCount(elementCount(Shape(array.shape.begin(), array.shape.end() - 1)))},
            {"columns", formatCount(array.shape.back())}};
}

Attributes columnsOf(const Table& table) {
    Attributes fields;
    for (const auto& [name, values] :
         std::span(table.columns).first(std::min(table.columns.size(), mostListed))) {
        std::string type = values->typeName();
        if (values->categories)
            type += ", " + formatCount(std::ssize(*values->categories), "class name");
        if (!values->timeZone.empty())
            type += ", " + values->timeZone;
        fields.emplace_back(name, values->shape.size() > 1 ? type + " " + formatShape(values->shape) : type);
    }
    return fields;
}

Attributes classesOf(const Categories& categories) {
    Attributes fields;
    for (auto each = categories.begin(); each != categories.end() && fields.size() < mostListed; ++each)
        fields.emplace_back(std::to_string(each->first), each->second);
    return fields;
}

QString restOf(size_t count) {
    return count > mostListed
               ? wideRow(QObject::tr("and %1 more")
                             .arg(shownText(formatCount(static_cast<int64_t>(count - mostListed)))))
               : QString();
}

bool hasStatistics(const Array& array) {
    return !array.problem() && array.dtype != DType::String && !array.table();
}

Attributes overviewOf(const Array& array) {
    if (array.pictures() || array.table())
        return rowsOverviewOf(array);
    Attributes fields;
    if (!array.unit.empty())
        fields.emplace_back("unit", array.unit);
    const bool isConverted = array.raw && !array.problem() && array.raw->dtype != array.dtype;
    const std::string stored = isConverted ? array.raw->typeName() : listedType(array);
    fields.append({{"dtype", array.typeName() + (stored != array.typeName() ? ", stored as " + stored : "")},
                   {"shape", formatShape(array.shape)},
                   {array.items() ? "items" : "values", formatCount(elementCount(array.shape))}});
    if (!array.timeZone.empty())
        fields.emplace_back("time zone", array.timeZone);
    if (array.isBinary)
        fields.emplace_back("holds", "bytes, not text");
    std::vector<std::string> axes;
    for (const Axis& axis : array.axes)
        axes.push_back((axis.name.empty() ? "–" : axis.name) +
                       (axis.unit.empty() ? "" : " (" + axis.unit + ")"));
    if (!axes.empty())
        fields.emplace_back("axes", fmt::to_string(fmt::join(axes, ", ")));
    if (const std::optional<int64_t> bytes = array.byteSize())
        fields.emplace_back("size", formatBytes(*bytes) +
                                        (listedBytes(array) != bytes
                                             ? ", stored in " + formatBytes(listedBytes(array).value_or(0))
                                             : ""));
    return fields;
}

Attributes storageOf(const Array& array) {
    const Storage& storage = array.storage;
    Attributes fields{{"codec", storage.codec.empty() ? "none" : storage.codec}};
    if (!storage.chunks.empty())
        fields.emplace_back("chunks", storage.chunks);
    if (storage.storedBytes)
        fields.emplace_back("stored", formatBytes(*storage.storedBytes));
    if (const int64_t bytes = array.byteSize().value_or(0);
        bytes > 0 && storage.storedBytes > 0 && (!storage.codec.empty() || !storage.storedType.empty()))
        fields.emplace_back(
            "ratio", fmt::format("{:.2f} : 1", static_cast<double>(bytes) /
                                                   static_cast<double>(storage.storedBytes.value_or(1))));
    return fields;
}

Attributes figuresOf(const Statistics& statistics, const Array& array, bool isNanMissing) {
    const DType dtype = array.dtype;
    const auto exact = [&](auto value) {
        return array.timeZone.empty() ? formatExtreme(value, dtype)
                                      : formatTimeIn(array.timeZone, {static_cast<int64_t>(value)}, dtype);
    };
    const auto counted = [&](int64_t count) {
        const double percent = 100.0 * static_cast<double>(count) / static_cast<double>(statistics.count);
        return count == 0 || percent < 0.05 || percent > 99.94
                   ? formatCount(count)
                   : fmt::format("{} ({:.1f} %)", formatCount(count), percent);
    };
    Attributes fields;
    if (statistics.finite > 0) {
        // The mean gets enough digits to show a change of a hundredth of the spread.
        const double spread = statistics.standardDeviation();
        const double digits = spread > 0 ? std::log10(std::abs(statistics.mean()) / spread) + 4 : 17;
        const std::string mean =
            dtypeKind(dtype) == DTypeKind::Time
                ? exact(std::round(statistics.origin + statistics.meanFromOrigin))
                : fmt::format("{:.{}g}", statistics.mean(), static_cast<int>(std::clamp(digits, 7.0, 16.0)));
        fields = {{"min", exact(statistics.min)},
                  {"max", exact(statistics.max)},
                  {"mean", mean},
                  {"std", fmt::format("{:.7g}", spread)}};
    }
    if (statistics.missing > 0)
        fields.emplace_back("missing", formatCount(statistics.missing));
    fields.emplace_back("zeros", counted(statistics.zeros));
    if (dtypeKind(dtype) == DTypeKind::Float || dtypeKind(dtype) == DTypeKind::Complex) {
        fields.emplace_back(isNanMissing ? "missing" : "NaN", counted(statistics.nan));
        fields.emplace_back("Inf", counted(statistics.inf));
    } else if (dtypeKind(dtype) == DTypeKind::Time) {
        fields.emplace_back("NaT", counted(statistics.nan));
    }
    return fields;
}

} // namespace

Inspector::Inspector(OpenSources& sources, JobRunner& jobs)
    : m_sources(sources), m_jobs(jobs), m_computing(jobs), m_lookingUp(jobs) {
    setObjectName("inspector");
    setAccessibleName(tr("Inspector"));
    setOpenLinks(false);
    setFrameShape(QFrame::NoFrame);
    viewport()->setAutoFillBackground(false);
    setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& target) {
        if (target.path() == "compute")
            return computeStatistics(true);
        if (target.path() == "bookkeeping") {
            m_showsBookkeeping = !m_showsBookkeeping;
            return render();
        }
        Q_EMIT findWanted(static_cast<FindTarget>(target.path().toInt()));
    });
    connect(&jobs, &JobRunner::jobEnded, this, &Inspector::computeOnceDrawn);
    connect(&sources, &OpenSources::changed, this, [this](const Location& location) {
        if (location == m_shown.location)
            render();
    });
}

QSize Inspector::sizeHint() const {
    return {fontMetrics().averageCharWidth() * 46, 400};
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

void Inspector::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        render();
}

QString Inspector::heading(const QString& title) const {
    return "<tr><td colspan='2' style='padding-top:10px'><b>" + title + "</b></td></tr>";
}

QString Inspector::link(const QString& target, const QString& text) const {
    return QString("<a href='%1' style='color:%2'>%3</a>").arg(target, palette().link().color().name(), text);
}

QString Inspector::rows(const Attributes& fields, const std::map<std::string, FindTarget>& sought) const {
    const QString quiet = palette().color(QPalette::PlaceholderText).name();
    QString markup;
    // A number that is broken over two lines reads as two.
    const auto wrapOf = [](const std::string& text, size_t most) {
        return text.size() <= most ? "nowrap" : "normal";
    };
    for (size_t shown = 0; const auto& [name, content] : fields) {
        if (++shown > mostRows)
            break;
        const std::string value = content.displayText(64 * KiB);
        markup += QString("<tr><td style='color:%1; white-space:%2; padding-right:8px'>%3</td><td "
                          "width='70%' style='white-space:%4'>%5</td></tr>")
                      .arg(quiet, wrapOf(name, 13), markupOf(name), wrapOf(value, 24),
                           markupOf(value) +
                               (sought.contains(name)
                                    ? (value.size() > 16 ? "<br>" : "&nbsp; ") +
                                          link(QString::number(static_cast<int>(sought.at(name))), tr("go"))
                                    : QString()));
    }
    return fields.size() > mostRows ? markup + wideRow(tr("and %1 more").arg(fields.size() - mostRows))
                                    : markup;
}

QString Inspector::errorRow(const Error& error) const {
    return wideRow(QString("<span style='color:%1'>%2</span>")
                       .arg(errorColour(palette()).name(), sentenceOf(error).toHtmlEscaped()));
}

QString Inspector::statisticsRows() const {
    const Array& array = *m_shown.array;
    const QString title =
        heading(array.pictures()                               ? tr("Statistics of all stored pixels")
                : dtypeKind(array.dtype) == DTypeKind::Complex ? tr("Statistics of all magnitudes")

                                                               : tr("Statistics of all values"));
    if (m_statistics && *m_statistics)
        return title + figureRows(**m_statistics, m_isStale);
    const auto hasFailedAs = [this](ErrorKind kind) {
        return m_statistics && m_statistics->error().kind() == kind;
    };
    const QString compute = wideRow(
        link("compute", m_offeredBytes && !array.pictures() ? readAllText(*m_offeredBytes) : tr("Compute")));
    if (m_statistics && !hasFailedAs(ErrorKind::Cancelled) && !hasFailedAs(ErrorKind::Changed))
        return title + errorRow(m_statistics->error()) + compute;
    const QString last = m_lastGood ? figureRows(*m_lastGood, true) : QString();
    if (m_awaitsPicture || m_computing.isRunning())
        return title + last + wideRow(tr("Computing…"));
    if (hasFailedAs(ErrorKind::Changed))
        return title + last + wideRow(tr("The source has changed since it was opened."));
    return title + last + compute;
}

QString Inspector::figureRows(const Statistics& statistics, bool isStale) const {
    const Attributes figures = figuresOf(statistics, *m_shown.array, masksWithNan(*m_shown.array));
    if (isStale)
        return wideRow(QString("<span style='color:%1'>%2</span>")
                           .arg(errorColour(palette()).name(), tr("Stale: of the last good version"))) +
               rows(figures);
    std::map<std::string, FindTarget> sought{{"min", FindTarget::Min}, {"max", FindTarget::Max}};
    if (statistics.nan > 0)
        sought.insert({{"NaN", FindTarget::Nan}, {"NaT", FindTarget::Nan}});
    if (statistics.inf > 0)
        sought.emplace("Inf", FindTarget::Inf);
    return rows(figures, sought);
}

QString Inspector::arrayRows(const Array& array) const {
    QString markup = wideRow("<b>" + markupOf(array.name) + "</b>");
    if (const QString longName = longNameOf(array); !longName.isEmpty())
        markup += wideRow(longName.toHtmlEscaped());
    for (const std::string& note : std::span(array.notes).first(std::min(array.notes.size(), mostRows)))
        markup += errorRow(Error(ErrorKind::Unsupported, note));
    for (const Axis& axis : array.axes) {
        if (axis.coordinates && !axis.coordinates->notes.empty() && axis.coordinates->name != array.name)
            markup += errorRow(Error(ErrorKind::Unsupported, axis.coordinates->notes.front())
                                   .within("axis " + inQuotes(axis.name)));
    }
    markup += rows(overviewOf(array));
    if (hasStatistics(array))
        markup += statisticsRows();
    if (const Table* table = array.table())
        markup += heading(tr("Columns")) + rows(columnsOf(*table)) + restOf(table->columns.size());
    if (array.categories && !array.categories->empty())
        markup += heading(tr("Class names")) + rows(classesOf(*array.categories)) +
                  restOf(array.categories->size());
    // What is derived from other arrays, or decoded from a file of its own, has no storage to tell of.
    const bool isStored =
        !array.isDerived && !m_shown.items && (!array.pictures() || array.storage.storedBytes);
    if (!array.problem() && isStored)
        markup += heading(tr("Storage")) + rows(storageOf(array)) + rows(m_details);
    if (!array.header.empty())
        markup += heading(tr("Header")) + rows(array.header);
    if (!array.attributes.empty())
        markup += heading(tr("Attributes")) + rows(array.attributes);
    if (!array.bookkeeping.empty()) {
        const QString count = shownText(formatCount(std::ssize(array.bookkeeping), "bookkeeping attribute"));
        markup +=
            wideRow(link("bookkeeping", (m_showsBookkeeping ? tr("Hide %1") : tr("Show %1")).arg(count)));
        markup += m_showsBookkeeping ? rows(array.bookkeeping) : QString();
    }
    return markup;
}

void Inspector::render() {
    QString markup;
    if (m_shown.array) {
        markup += arrayRows(*m_shown.array);
    } else if (!m_shown.group.empty()) {
        markup += wideRow("<b>" + markupOf(m_shown.group) + "</b>") + rows(m_details);
        if (!m_groupAttributes.empty())
            markup += heading(tr("Attributes")) + rows(m_groupAttributes);
    }
    if (const OpenSource* open = m_sources.find(m_shown.location)) {
        markup +=
            heading(tr("Source")) + wideRow(isInMemory(open->location)   ? tr("Shown from Python")
                                            : open->location.isBuiltIn() ? tr("The built-in sample")
                                                                         : markupOf(open->location.text()));
        if (open->source)
            markup += rows({{"format", open->source->format()}});
        const Attributes attributes = open->source ? open->source->attributes() : Attributes{};
        if (open->error && open->source)
            markup += errorRow(*open->error);
        if (const FileKinds kinds = open->source ? open->source->passedOver() : FileKinds{}; !kinds.empty())
            markup += rows({{"passed over", describeFiles(kinds)}});
        for (const Error& warning :
             std::span(open->warnings).first(std::min(open->warnings.size(), mostRows)))
            markup += errorRow(warning);
        if (!open->problems.empty())
            markup += heading(tr("Not read"));
        for (const Error& problem :
             std::span(open->problems).first(std::min(open->problems.size(), mostRows)))
            markup += errorRow(problem);
        if (open->problems.size() > mostRows)
            markup += wideRow(tr("and %1 more").arg(open->problems.size() - mostRows));
        if (!attributes.empty())
            markup += heading(tr("File attributes")) + rows(attributes);
    }
    if (markup.isEmpty())
        markup = heading(tr("Keys")) + rows({{"Ctrl+O", "open a file"},
                                             {"Ctrl+F", "filter arrays"},
                                             {"Ctrl+L", "edit the slice"},
                                             {"Ctrl+1, 2…", "change the view"},
                                             {"[ and ]", "step a slider"},
                                             {"Ctrl+Space", "play"},
                                             {"Ctrl+E", "export"},
                                             {"F1", "all shortcuts"}});
    const int scrolled = verticalScrollBar()->value();
    setHtml("<table width='100%' cellspacing='0' cellpadding='2'>" + markup + "</table>");
    verticalScrollBar()->setValue(scrolled);
}

} // namespace tg::ui
