#include "ui/views/table/figure_text.h"

#include "core/analysis/columns/cell_preview.h"
#include "core/source/records.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

const char* nanNameOf(DType dtype) {
    return dtypeKind(dtype) == DTypeKind::Time ? "NaT" : "NaN";
}

std::string countAndShare(std::string_view what, int64_t count, int64_t rows) {
    return fmt::format("{}: {} ({})", what, formatCount(count), formatShare(count, rows));
}

void addStatistics(const Statistics& figures, const Array& column, int64_t rows,
                   std::vector<std::string>& lines) {
    if (figures.nan > 0)
        lines.push_back(countAndShare(nanNameOf(column.dtype), figures.nan, rows));
    if (figures.inf > 0)
        lines.push_back(countAndShare("Inf", figures.inf, rows));
    if (figures.finite == 0)
        return;
    if (dtypeKind(column.dtype) == DTypeKind::Complex)
        lines.emplace_back("These are magnitudes");
    lines.push_back("min: " + formatValueOf(column, figures.min));
    lines.push_back("max: " + formatValueOf(column, figures.max));
    if (dtypeKind(column.dtype) == DTypeKind::Time)
        return;
    // On a large offset, the mean needs more digits to say anything.
    const double spread = figures.standardDeviation();
    lines.push_back(
        fmt::format("mean: {:.{}g}", figures.mean(), std::abs(figures.mean()) > 1000 * spread ? 12 : 6));
    lines.push_back(fmt::format("std: {:.6g}", spread));
}

} // namespace

QString missingShareOf(const ColumnFigures& figures, DType dtype) {
    const Statistics numbers = figures.statistics.value_or(Statistics{});
    std::string text;
    for (const auto& [count, what] :
         {std::pair(figures.missing, "missing"), std::pair(numbers.nan, nanNameOf(dtype)),
          std::pair(numbers.inf, "Inf")}) {
        if (count > 0)
            text += (text.empty() ? formatShare(count, figures.rows) + " " : ", also ") + what;
    }
    return text.empty() ? QObject::tr("0 % missing") : shownText(text);
}

QString distinctOf(const ColumnFigures& figures) {
    if (!figures.distinct)
        return {};
    const bool areMany = *figures.distinct > ColumnFigures::mostDistinct;
    return (areMany ? QObject::tr("over %1 distinct") : QObject::tr("%1 distinct"))
        .arg(shownText(formatCount(std::min(*figures.distinct, ColumnFigures::mostDistinct))));
}

QString describeColumn(const QString& name, const ColumnRows& subject, const Result<ColumnFigures>* figures) {
    const Array& column = *subject.column;
    std::string type = cellTypeName(column, subject.rows.size());
    if (!type.starts_with(column.typeName()) && !column.isBinary)
        type += " (" + column.typeName() + ")";
    QStringList shown{name + ": " + shownText(type + (column.unit.empty() ? "" : " in " + column.unit))};
    if (!figures || !*figures)
        return shown[0] + u'\n' + (figures ? sentenceOf(figures->error()) : QObject::tr("Not counted yet"));
    const ColumnFigures& known = **figures;
    const std::string all = formatCount(subject.count(), "row");
    std::vector lines{known.rows < subject.count() ? "A sample: " + formatCount(known.rows) + " of " + all
                                                   : all};
    lines.push_back(countAndShare("missing", known.missing, known.rows));
    if (known.statistics)
        addStatistics(*known.statistics, column, known.rows, lines);
    if (known.distinct)
        lines.push_back(distinctOf(known).toStdString());
    if (!known.bars.empty())
        lines.emplace_back(known.distinct > std::ssize(known.bars) ? "The most frequent:" : "");
    for (const auto& [label, count] : known.bars) {
        if (count > 0)
            lines.push_back(countAndShare(label, count, known.rows));
    }
    for (const std::string& line : lines)
        shown << shownText(line);
    return shown.join(u'\n');
}

} // namespace tg::ui
