#include "ui/views/map/point_details.h"

#include "core/analysis/columns/cell_preview.h"
#include "ui/support/text.h"

namespace tg::ui {
namespace {

bool holdsText(const SampleTable::Column& column) {
    const Array& values = *column.values;
    return values.dtype == DType::String && !values.isBinary && !values.items() && !values.table() &&
           values.readWarning.empty() && hasOneCellEach(values);
}

} // namespace

PointDetails::PointDetails(JobRunner& jobs) : m_model(jobs), m_reading(jobs) {
    m_askSoon.setSingleShot(true);
    m_askSoon.setInterval(10);
    m_sinceAsking.start();
    connect(&m_askSoon, &QTimer::timeout, this, &PointDetails::askForPictures);
    connect(&m_model, &SampleModel::thumbnailsOutdated, &m_askSoon, qOverload<>(&QTimer::start));
    connect(&m_model, &SampleModel::thumbnailsArrived, this, &PointDetails::arrived);
    connect(&m_model, &SampleModel::failed, this, &PointDetails::failed);
}

void PointDetails::follow(const SampleContentPtr& content, bool hasImages, const std::string& colouredBy) {
    std::vector<SampleTable::Column> columns;
    m_hasTokens = false;
    if (content) {
        const SampleTable::Column* token = content->table.find("token");
        m_hasTokens = token && holdsText(*token);
        const auto stored = std::span(content->table.columns).first(content->storedColumns);
        const auto text = std::ranges::find_if(stored, [&](const SampleTable::Column& column) {
            return holdsText(column) && column.name != content->labelColumn &&
                   column.name != content->predictionColumn;
        });
        if (m_hasTokens || text != stored.end())
            columns.push_back(m_hasTokens ? *token : *text);
        if (const SampleTable::Column* own = colouredBy.empty() ? nullptr : content->table.find(colouredBy);
            own && (columns.empty() || columns.front().name != own->name))
            columns.push_back(*own);
    }
    if (!std::ranges::equal(columns, m_columns, {}, &SampleTable::Column::values,
                            &SampleTable::Column::values)) {
        m_reading.cancel();
        m_cells.clear();
    }
    if (!content || !m_content || content->anchor.array != m_content->anchor.array) {
        m_hovered.reset();
        m_tiles.clear();
        m_rowOf.clear();
        m_model.setSamples(nullptr, {});
    }
    m_columns = std::move(columns);
    m_content = content;
    m_hasImages = content && hasImages;
    readCells();
}

int PointDetails::tileSide() const {
    constexpr int least = 28;
    constexpr int most = 48;
    const std::optional<ImageLayout> layout = m_content->own().uprightLayout();
    const int64_t side =
        layout ? std::max(layout->height, layout->width) : m_content->pictureSide.value_or(most);
    // A whole multiple gives each pixel a square of the same size.
    return static_cast<int>(
        std::clamp<int64_t>(side * divideUp(least, std::max<int64_t>(side, 1)), least, most));
}

void PointDetails::want(std::optional<int32_t> hovered, std::vector<int32_t> tiles) {
    if (!m_content || (hovered == m_hovered && tiles == m_tiles))
        return;
    m_hovered = hovered;
    m_tiles = std::move(tiles);
    if (m_hasImages && !m_askSoon.isActive())
        m_askSoon.start();
    readCells();
}

void PointDetails::askForPictures() {
    if (!m_hasImages || (!m_hovered && m_tiles.empty()))
        return;
    // Other samples cancel the reading, and while the map moves none would end.
    if (m_model.isReading() && m_sinceAsking.elapsed() < 500)
        return m_askSoon.start();
    m_sinceAsking.start();
    m_rowOf.clear();
    std::vector<SampleRef> samples;
    const auto add = [&](int32_t sample) {
        if (m_rowOf.try_emplace(sample, static_cast<int>(samples.size())).second)
            samples.push_back({0, sample});
    };
    if (m_hovered)
        add(*m_hovered);
    std::ranges::for_each(m_tiles, add);
    m_model.setSamples(m_content->dataset, std::move(samples));
    m_model.want(0, m_model.rowCount(), m_model.rowCount());
    Q_EMIT arrived(); // Some may have been read before.
}

void PointDetails::readCells() {
    if (m_reading.isRunning())
        return;
    if (constexpr size_t mostKept = 20'000; m_cells.size() > mostKept)
        m_cells.clear();
    std::set<Cell> missing;
    for (size_t column = 0; m_hovered && column < m_columns.size(); ++column)
        missing.emplace(column, *m_hovered);
    for (size_t i = 0; m_hasTokens && !m_hasImages && i < m_tiles.size(); ++i)
        missing.emplace(0, m_tiles[i]);
    std::erase_if(missing, [&](const Cell& cell) { return m_cells.contains(cell); });
    if (missing.empty())
        return;
    const auto read = [columns = m_columns, missing](Job& job) {
        std::map<Cell, QString> cells;
        for (const auto& [column, sample] : missing) {
            job.checkCancelled();
            const Array& values = *columns[column].values;
            const CellPreview cell =
                previewColumn(values, {Range::only(sample)}, {.bytes = 120}, job).front();
            cells[{column, sample}] =
                cell.kind == CellPreview::Kind::Missing ? QString() : shownText(cell.text);
        }
        return cells;
    };
    m_reading.start({}, read, [this](Result<std::map<Cell, QString>> cells) {
        if (!cells) {
            Q_EMIT failed(cells.error());
            return;
        }
        m_cells.merge(*cells);
        Q_EMIT arrived();
        readCells();
    });
}

QImage PointDetails::pictureOf(int32_t sample) const {
    const auto row = m_rowOf.find(sample);
    return row != m_rowOf.end() ? m_model.index(row->second).data(Qt::DecorationRole).value<QImage>()
                                : QImage();
}

QString PointDetails::tokenOf(int32_t sample) const {
    const auto cell = m_cells.find({0, sample});
    return m_hasTokens && cell != m_cells.end() ? cell->second : QString();
}

QString PointDetails::classLine(int32_t sample) const {
    const Split& split = m_content->own();
    QString line =
        split.labels ? shownText(m_content->dataset->classes[split.classOf[sample]].name) : QString();
    const Predictions* predictions = m_content->predictions.get();
    if (!predictions || predictions->predicted[sample] == Predictions::none)
        return line;
    line += u" → "_qs + shownText(predictions->classes[predictions->predicted[sample]].name);
    const std::vector<float>& confidences = m_content->model->confidences;
    if (const float sure = confidences.empty() ? NAN : confidences[sample]; !std::isnan(sure))
        line += sure > 0.99F && sure < 1 ? u" 0.99+"_qs : u' ' + QString::number(sure, 'f', 2);
    return line;
}

QStringList PointDetails::linesOf(int32_t sample) const {
    if (!m_content)
        return {};
    QStringList lines{tr("Sample %1").arg(sample), classLine(sample)};
    for (size_t column = 0; column < m_columns.size(); ++column) {
        if (const auto cell = m_cells.find({column, sample}); cell != m_cells.end())
            lines << shownText(m_columns[column].name) + u": "_qs +
                         (cell->second.isEmpty() ? u"–"_qs : cell->second);
    }
    if (const SampleEdit* edit = m_content->editOf({0, sample}); edit && edit->isExcluded)
        lines << tr("Excluded");
    lines.removeAll(QString());
    return lines;
}

} // namespace tg::ui
