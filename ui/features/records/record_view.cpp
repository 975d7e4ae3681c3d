#include "ui/features/records/record_view.h"

#include "core/engine/pictures.h"
#include "core/engine/slicer.h"
#include "core/source/records.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/menus/context_menu.h"

#include <QBoxLayout>
#include <QKeyEvent>

namespace tg::ui {
namespace {

bool isOneValue(const Array& array) {
    return !array.items() && !array.sparse() && elementCount(array.shape) == 1;
}

/// A record's one picture is an array of its pixels, whose stored form is the file. Null for any other.
ArrayPtr fileOfPicture(const Array& feature) {
    const ArrayPtr& stored = feature.raw;
    if (feature.items() || !stored || !stored->isBinary || elementCount(stored->shape) != 1)
        return nullptr;
    const auto read = [stored](std::span<const int64_t> indices, Job& job) {
        const Block file = readBox(*stored, wholeBox(stored->shape), job);
        return std::vector<Result<Bytes>>(indices.size(), Bytes::from(std::string(file.stringAt(0))));
    };
    return std::make_shared<const Array>(pictureArray(feature.name, 1, {read}));
}

} // namespace

RecordView::RecordView(Workbench& workbench)
    : View({id, tr("Record"), ViewAxes::Own}), m_workbench(workbench),
      m_page(new RecordPage(workbench.jobs(), RecordPage::Detail::Brief)), m_listing(workbench.jobs()),
      m_copier(workbench.jobs()) {
    m_page->setObjectName("recordValues");
    m_page->setAccessibleName(tr("Features of the record"));
    m_page->installEventFilter(this);
    setFocusProxy(m_page);
    auto* hint = new ElidedLabel(QPalette::PlaceholderText);
    hint->setText(tr("A double click or Enter opens a feature · Ctrl+C copies its values"));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_page, 1);
    layout->addWidget(hint);
    connect(m_page, &QAbstractItemView::activated, this,
            [this](const QModelIndex& row) { open(RecordField(m_fields[row.row()])); });
    ContextMenu::offerForRows(*m_page, [this](ContextMenu& menu, const QModelIndex& row) {
        menu.addAction(tr("Open Feature"), this, [this, field = m_fields[row.row()]] {
            if (m_shown.array)
                open(field);
        });
        menu.finish(); // The window's commands are about another feature.
    });
    connect(&m_copier, &CellCopier::copied, this, &View::readout);
    connect(&m_copier, &CellCopier::failed, this,
            [this](const QString& text) { m_workbench.notify(text, true); });
}

bool RecordView::accepts(const ArrayRef& shown) const {
    return shown.source && shown.source->traits().hasRowGroups && RecordName::parse(shown.array->name);
}

int RecordView::suitability(const ArrayRef& shown, const Slice&) const {
    // It shows that value as a table of one cell would, and the others too.
    return isOneValue(*shown.array) ? 2 : -1;
}

void RecordView::present(const ArrayRef& shown, const SliceState&) {
    m_shown = shown;
    const int64_t record = RecordName::parse(shown.array->name).value_or(RecordName{}).record;
    m_listing.start(
        {Priority::OnScreen, tr("Reading")},
        [source = shown.source, record](Job& job) { return source->arraysOfRows(record, 1, job); },
        [this](const Result<std::vector<ArrayPtr>>& features) {
            if (features)
                list(*features);
            else
                Q_EMIT failed(features.error());
        });
}

void RecordView::list(const std::vector<ArrayPtr>& features) {
    m_fields.clear();
    for (const ArrayPtr& feature : features) {
        const std::string name = featureIn(feature->name);
        const int64_t pictures = feature->pictures() ? feature->shape[0] : 0;
        for (int64_t item = 0; item < pictures; ++item)
            m_fields.push_back(
                {pictures > 1 ? fmt::format("{}[{}]", name, item) : name, feature, {Range::only(item)}});
        if (pictures == 0)
            m_fields.push_back({name, feature, {}});
    }
    std::vector<RecordField> shown = m_fields;
    for (RecordField& field : shown) {
        if (ArrayPtr file = fileOfPicture(*field.values))
            field = {field.name, std::move(file), {Range::only(0)}};
    }
    m_page->showFields(static_cast<int>(shown.size()), [shown](int row) { return shown[row]; });
    const auto current = std::ranges::find(m_fields, m_shown.array->name,
                                           [](const RecordField& field) { return field.values->name; });
    if (current != m_fields.end())
        m_page->mark(static_cast<int>(current - m_fields.begin()));
}

void RecordView::open(const RecordField& field) {
    const std::string& name = field.values->name;
    m_workbench.showSource(
        m_shown.location,
        ShowAs{.array = field.cell.empty() ? name : ItemName{name, field.cell[0].start}.text(),
               .view = isOneValue(*field.values) && !field.values->problem() ? "table" : ""});
}

void RecordView::clear() {
    m_shown = {};
    m_listing.cancel();
    m_fields.clear();
    m_page->clear();
}

bool RecordView::eventFilter(QObject*, QEvent* event) {
    const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
    if (!isKey || !static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy))
        return false;
    event->accept();
    if (const QModelIndex row = m_page->currentIndex(); row.isValid() && event->type() == QEvent::KeyPress) {
        const ArrayPtr& values = m_fields[row.row()].values;
        SliceState state(*values);
        state.layOut(ViewAxes::Table, false);
        if (elementCount(shapeOf(state.plane().box)) < elementCount(values->shape))
            m_workbench.notify(tr("It has more than two axes. Open it, and copy a plane."));
        else if (elementCount(values->shape) > 0)
            m_copier.copy(values, state, std::nullopt);
    }
    return true;
}

} // namespace tg::ui
