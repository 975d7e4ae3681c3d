#include "ui/views/gallery/tile_captions.h"

#include "core/analysis/columns/cell_preview.h"
#include "core/samples/curation/applying.h"
#include "core/samples/samples.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QMenu>

namespace tg::ui {
namespace {

constexpr size_t mostCaptions = 6;

QString captionOf(const CellPreview& cell, const Array& column) {
    using Kind = CellPreview::Kind;
    if (cell.kind == Kind::Missing || cell.kind == Kind::Masked)
        return u"–"_qs;
    if (cell.kind == Kind::Unreadable)
        return QObject::tr("unreadable");
    const QString text = shownText(cell.text);
    // The pane of the current sample has every digit.
    if (cell.kind == Kind::Number && dtypeKind(column.dtype) == DTypeKind::Float && text.size() > 7)
        return QString::number(text.toDouble(), 'g', 4);
    return cell.kind == Kind::Class ? text.section(u' ', 1) : text;
}

std::map<int64_t, QStringList> readCaptions(const std::vector<SampleTable::Column>& columns,
                                            SampleList samples, Job& job) {
    std::ranges::sort(samples);
    samples.erase(std::ranges::unique(samples).begin(), samples.end());
    std::map<int64_t, QStringList> captions;
    for (const auto& [name, values] : columns) {
        for (const int64_t sample : samples) {
            const CellPreview cell =
                previewColumn(*values, {Range::only(sample)}, {.values = 3, .bytes = 80}, job).front();
            const bool speaksForItself = cell.kind == CellPreview::Kind::Class ||
                                         cell.kind == CellPreview::Kind::Text ||
                                         cell.kind == CellPreview::Kind::Picture;
            captions[sample] << (speaksForItself ? QString() : shownText(name) + u' ') +
                                    captionOf(cell, *values);
        }
    }
    return captions;
}

} // namespace

void CaptionWriter::follow(const SampleContentPtr& content) {
    std::vector<SampleTable::Column> columns;
    for (const std::string& name : m_session.choice().captions.value_or(std::vector<std::string>())) {
        const SampleTable::Column* column = content ? content->table.find(name) : nullptr;
        if (column && columns.size() < mostCaptions)
            columns.push_back(*column);
    }
    const bool hasOtherColumns = !std::ranges::equal(columns, m_columns, {}, &SampleTable::Column::values,
                                                     &SampleTable::Column::values);
    const auto finding = content && m_session.finding() ? m_session.choice().finding : nullptr;
    if (content == m_content && !hasOtherColumns && finding == m_finding)
        return;
    if (hasOtherColumns) {
        m_reading.cancel();
        m_values.clear();
    }
    m_content = content;
    m_columns = std::move(columns);
    m_finding = finding;
    const int lines = !m_columns.empty()                ? static_cast<int>(m_columns.size())
                      : content && content->predictions ? 2
                                                        : 0;
    m_model.setCaptions({lines, examples(), [this](const SampleRef& sample) { return textOf(sample); }});
}

QStringList CaptionWriter::examples() const {
    QStringList longest;
    if (m_finding && m_finding->note)
        longest << u"000000 · group 0000"_qs.left(m_content->dataset->splits.size() > 1 ? 19 : 16);
    for (const SampleTable::Column& column : m_columns)
        longest << shownText(column.name) + u" 0.00000"_qs << u"000000000000"_qs;
    if (m_columns.empty() && m_content && m_content->predictions) {
        const std::vector<SampleClass>& classes = m_content->predictions->classes;
        for (const SampleClass& each : std::span(classes).first(std::min<size_t>(classes.size(), 100)))
            longest << u"→ "_qs + shownText(each.name) +
                           (m_content->model->confidences.empty() ? "" : " 0.99+");
    }
    return longest;
}

TileText CaptionWriter::textOf(const SampleRef& sample) const {
    // The model hears of other samples a moment before or after this does.
    if (!m_content || m_content->dataset != m_model.dataset())
        return {};
    const Split& split = m_content->dataset->splits[sample.split];
    TileText text{.isSelected = std::ranges::binary_search(m_session.selected(), sample)};
    if (const SampleEdit* edit = m_content->editOf(sample)) {
        text.isExcluded = edit->isExcluded;
        text.tags = shownText(fmt::to_string(fmt::join(edit->tags, ", ")));
        if (correctionIn(*edit, split))
            text.note = u"✎"_qs;
    }
    if (m_finding && m_finding->note)
        text.note = (m_finding->note(split.split, sample.index) + u' ' + text.note).trimmed();
    const QString label =
        split.labels ? shownText(m_content->dataset->classes[split.classOf[sample.index]].name) : QString();
    if (sample.split != 0 && m_model.captions().lines > 0) {
        text.lines << label;
    } else if (!m_columns.empty()) {
        const auto values = m_values.find(sample.index);
        text.lines = values != m_values.end() ? values->second : QStringList();
    } else if (const auto& predictions = m_content->predictions) {
        const int32_t predicted = predictions->predicted[sample.index];
        const std::vector<float>& confidences = m_content->model->confidences;
        const QString guess = predicted == Predictions::none ? u"→ –"_qs
                              : predicted == predictions->truth[sample.index]
                                  ? u"✓"_qs
                                  : u"→ "_qs + shownText(predictions->classes[predicted].name);
        text.lines << label
                   << guess + (confidences.empty() ? QString() : confidenceText(confidences[sample.index]));
        text.alarmingLine = predictions->isMistake(sample.index) ? 1 : -1;
    }
    return text;
}

void CaptionWriter::want(int firstRow, int endRow) {
    SampleList wanted;
    for (int row = firstRow; row < std::min(endRow, m_model.rowCount()) && !m_columns.empty(); ++row) {
        if (const SampleRef& sample = m_model.samples()[row]; sample.split == 0)
            wanted.push_back(sample.index);
    }
    if (std::ranges::all_of(wanted, [this](int64_t sample) { return m_values.contains(sample); }))
        return m_reading.cancel();
    m_reading.start(
        {Priority::OnScreen, QObject::tr("Reading captions")},
        [columns = m_columns, wanted](Job& job) { return readCaptions(columns, wanted, job); },
        [this, wanted](const Result<std::map<int64_t, QStringList>>& values) {
            m_values = values ? *values : std::map<int64_t, QStringList>();
            for (const int64_t sample : wanted)
                m_values.try_emplace(sample, QStringList(QObject::tr("unreadable")));
            Q_EMIT m_model.thumbnailsArrived();
        });
}

void CaptionWriter::fillMenu(QMenu& menu) {
    constexpr int mostEntries = 200;
    menu.clear();
    if (!m_content)
        return;
    QAction* usual = menu.addAction(
        m_content->predictions ? QObject::tr("Label and prediction") : QObject::tr("The usual"), &menu,
        [this] { m_session.change([](SampleChoice& choice) { choice.captions.reset(); }); });
    usual->setCheckable(true);
    usual->setChecked(m_columns.empty());
    menu.addSeparator();
    for (const auto& [name, values] : m_content->listedColumns()) {
        if (values->problem() ||
            (values->pictures() ? !values->pictures()->paths : sampleValues(*values) > 16) ||
            menu.actions().size() > mostEntries)
            continue;
        const bool isChosen = std::ranges::count(m_columns, name, &SampleTable::Column::name) > 0;
        const auto toggle = [this, column = name, isChosen] {
            std::vector<std::string> names;
            std::ranges::transform(m_columns, std::back_inserter(names), &SampleTable::Column::name);
            isChosen ? void(std::erase(names, column)) : names.push_back(column);
            m_session.change([&](SampleChoice& choice) {
                choice.captions = names.empty() ? std::nullopt : std::optional(names);
            });
        };
        QAction* entry = menu.addAction(shortActionText(shownText(name), menu.fontMetrics()), &menu, toggle);
        entry->setCheckable(true);
        entry->setChecked(isChosen);
        entry->setEnabled(isChosen || m_columns.size() < mostCaptions);
    }
}

} // namespace tg::ui
