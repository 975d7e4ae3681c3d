#include "ui/sources/tree_cells.h"

#include "core/array/text.h"
#include "ui/sources/source_tree_model.h"
#include "ui/support/text.h"
#include "ui/support/theme.h"

#include <QApplication>
#include <QFont>

namespace tg::ui {
namespace {

QColor quietColour() {
    return QApplication::palette().color(QPalette::PlaceholderText);
}

std::string textOf(const Array& array, int column) {
    if (column == SourceTreeModel::ShapeColumn)
        return formatShape(array.shape);
    if (column == SourceTreeModel::TypeColumn)
        return array.typeName();
    const std::optional<int64_t> bytes = array.byteSize();
    return bytes ? formatBytes(*bytes) : "";
}

} // namespace

QVariant sourceCell(const OpenSource& source, int role) {
    switch (role) {
    case Qt::DisplayRole:
        return source.error || !source.problems.empty() ? "⚠ " + source.title() : source.title();
    case Qt::ToolTipRole:
        return plainToolTip(source.error ? sentenceOf(*source.error)
                                         : shownText(source.location.toStdString()));
    case Qt::ForegroundRole:
        return source.error ? errorColour(QApplication::palette()) : QVariant();
    case Qt::FontRole: {
        QFont bold;
        bold.setBold(true);
        return bold;
    }
    default:
        return {};
    }
}

QVariant entryCell(const Entry& entry, int column, int role) {
    const Error* problem = entry.array ? entry.array->problem() : nullptr;
    switch (role) {
    case Qt::DisplayRole:
        if (column == SourceTreeModel::NameColumn)
            return shownText(entry.label);
        return entry.array ? shownText(textOf(*entry.array, column)) : QVariant();
    case Qt::ToolTipRole:
        return plainToolTip(shownText(entry.name) + (problem ? "\n" + sentenceOf(*problem) : QString()));
    case Qt::ForegroundRole:
        if (problem && problem->kind() != ErrorKind::Unsupported)
            return errorColour(QApplication::palette());
        return problem || column != SourceTreeModel::NameColumn ? quietColour() : QVariant();
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignVCenter |
                                (column == SourceTreeModel::SizeColumn ? Qt::AlignRight : Qt::AlignLeft));
    default:
        return {};
    }
}

QVariant noteCell(const std::string& text, int role) {
    if (role == Qt::DisplayRole || role == Qt::ToolTipRole)
        return role == Qt::DisplayRole ? shownText(text) : plainToolTip(shownText(text));
    return role == Qt::ForegroundRole ? quietColour() : QVariant();
}

} // namespace tg::ui
