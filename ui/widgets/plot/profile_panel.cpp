#include "ui/widgets/plot/profile_panel.h"

#include "ui/state/axis_text.h"
#include "ui/support/text.h"
#include "ui/widgets/cell_text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/plot/line_canvas.h"
#include "ui/widgets/plot/plane_loader.h"
#include "ui/widgets/plot/selection_summary.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

namespace tg::ui {

class ProfilePanel::Profile : public QWidget {
public:
    Profile(JobRunner& jobs, const std::function<void(const QString&)>& showReadout, const QString& name,
            const QString& description)
        : m_caption(new ElidedLabel), m_canvas(new LineCanvas), m_loader(
                                                                    jobs, [this] { draw(); },
                                                                    [this](const Error& error) {
                                                                        m_canvas->forgetPicture();
                                                                        m_caption->setText(sentenceOf(error));
                                                                    },
                                                                    PlaneLoader::For::Lines),
          m_ruler(jobs, [this] { load(); }), m_readout(jobs, showReadout) {
        m_loader.offerOn(*m_canvas, ReadOffer::Extent::Whole, [this] { m_canvas->forgetPicture(); });
        m_caption->setObjectName(name + "Caption");
        m_caption->setAlignment(Qt::AlignCenter);
        m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        m_canvas->setObjectName(name);
        m_canvas->setAccessibleName(description);
        m_canvas->setMinimumSize(100, 100);
        m_canvas->setShowsCross(true);
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(2);
        layout->addWidget(m_caption);
        layout->addWidget(m_canvas);
        connect(m_canvas, &Canvas::viewportChanged, this, [this] { load(); });
        connect(m_canvas, &Canvas::pointedCellChanged, this,
                [this] { m_readout.lookUp(m_line.array, m_line.spec, m_canvas->pointedCell()); });
    }

    /// `line` is one row or one column.
    void showLine(const std::optional<NumericPart>& line, const QString& caption, int64_t position,
                  bool prefersIndices) {
        m_prefersIndices = prefersIndices;
        if (!line || line->array != m_line.array)
            m_readout.cancel();
        m_line = line.value_or(NumericPart{});
        const CellRect cells = m_line.spec.allCells();
        if (cells.rows * cells.columns < 2) {
            m_line = {};
            m_loader.clear();
            m_ruler.clear();
            m_canvas->setRulers({}, {});
            m_canvas->forgetPicture();
            hide();
            return;
        }
        if (cells.rows > 1)
            m_line.spec.columnAxis = m_line.spec.rowAxis;
        m_line.spec.rowAxis = noAxis;
        m_caption->setText(caption);
        m_canvas->setDType(m_line.array->dtype);
        m_canvas->setValueTitle(shownText(m_line.array->unit)); // There is no room for more.
        m_canvas->setPlane(m_line.spec);
        m_canvas->choose({0, position, 1, 1});
        show();
        load();
    }

    void addTo(std::vector<Figure::Panel>& panels) {
        if (m_loader.finish())
            panels.push_back(
                {m_canvas, m_loader.isFinal() && !m_ruler.isLoading(), m_caption->text(), m_legend});
    }

private:
    void load() {
        const Viewport& viewport = m_canvas->viewport();
        if (!m_line.array)
            return;
        const CellRect seen = viewport.visibleCells();
        const int axis = m_line.spec.columnAxis;
        m_ruler.request(m_line.array, axis, m_line.spec.along(axis), {seen.column, 1, seen.columns},
                        m_prefersIndices);
        m_canvas->setRulers({}, m_ruler.ruler());
        m_loader.request(m_line.array, m_line.spec, seen, m_canvas->resolutionOf(viewport.usedRoom()));
    }

    void draw() {
        const Plane& line = *m_loader.plane();
        const ColourScale scale = scaleFor({}, line.range);
        m_legend = legendOf(scale, line.range, m_line.array->dtype) + poolingLegendOf(line);
        m_canvas->setLine(line, scale);
    }

    NumericPart m_line;
    QString m_legend;
    QLabel* m_caption;
    LineCanvas* m_canvas;
    PlaneLoader m_loader;
    RulerLoader m_ruler;
    Readout m_readout;
    bool m_prefersIndices = false;
};

ProfilePanel::ProfilePanel(JobRunner& jobs, const std::function<void(const QString&)>& showReadout)
    : m_toggle(
          toolButton(tr("Profile"), tr("Plot the row and the column of the cell that is clicked"), true)),
      m_row(new Profile(jobs, showReadout, "rowProfile", tr("Profile of the row"))),
      m_column(new Profile(jobs, showReadout, "columnProfile", tr("Profile of the column"))),
      m_other(new Profile(jobs, showReadout, "axisProfile", tr("Profile along the axis"))),
      m_along(new QComboBox), m_placeholder(quietLabel(tr("Click a cell in a row or a column of numbers."))),
      m_rowName(jobs, [this] { refresh(); }), m_columnName(jobs, [this] { refresh(); }) {
    m_toggle->setObjectName("profile");
    m_along->setObjectName("along");
    m_along->setAccessibleName(tr("Axis of the profile"));
    m_along->addItem(tr("Row and column"), noAxis);
    m_along->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_along->setMinimumContentsLength(14);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_along, 0, Qt::AlignLeft);
    m_along->hide();
    auto* layout = new QHBoxLayout;
    column->addLayout(layout, 1);
    layout->addWidget(m_other, 1);
    layout->addWidget(m_row, 1);
    layout->addWidget(m_column, 1);
    layout->addWidget(m_placeholder, 1, Qt::AlignCenter);
    setMaximumHeight(12 * fontMetrics().height());
    hide();
    connect(m_toggle, &QToolButton::toggled, this, [this](bool isOn) {
        setVisible(isOn);
        refresh();
        Q_EMIT choiceChanged();
    });
    connect(m_along, &QComboBox::currentIndexChanged, this, [this] {
        refresh();
        Q_EMIT choiceChanged();
    });
}

void ProfilePanel::offerAxes(const Array& array, const SliceState& state) {
    m_state = state;
    const QSignalBlocker blocker(m_along);
    const int chosen = choice().axis;
    // Items that stay are left alone, since the list may be open while a slider plays.
    int item = 1;
    for (int axis = 0; axis < std::ssize(state.shape()); ++axis) {
        if (state.role(axis) > AxisRole::Frames || state.sliderRange(axis).count < 2)
            continue;
        if (item == m_along->count())
            m_along->addItem({});
        m_along->setItemText(item, tr("Along %1").arg(axisName(array, axis)));
        m_along->setItemData(item++, axis);
    }
    while (m_along->count() > item)
        m_along->removeItem(item);
    if (choice().axis != chosen)
        m_along->setCurrentIndex(std::max(0, m_along->findData(chosen)));
    m_along->setVisible(item > 1);
}

ProfileChoice ProfilePanel::choice() const {
    return {m_toggle->isChecked(), m_along->currentData().toInt()};
}

void ProfilePanel::setChoice(const ProfileChoice& choice) {
    m_along->setCurrentIndex(std::max(0, m_along->findData(choice.axis)));
    m_toggle->setChecked(choice.isOn);
}

void ProfilePanel::follow(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cell,
                          bool prefersIndices) {
    m_prefersIndices = prefersIndices;
    m_array = array;
    m_spec = spec;
    m_cell = cell;
    if (m_toggle->isChecked())
        refresh();
}

void ProfilePanel::refresh() {
    const CellRect all = m_spec.allCells();
    const ArrayPtr array =
        m_toggle->isChecked() && all.contains(m_cell.row, m_cell.column) ? m_array : nullptr;
    const auto nameOf = [&](RulerLoader& loader, const QString& plain, int axis, int64_t position) {
        loader.request(array, axis, m_spec.along(axis), Range::only(position), m_prefersIndices);
        const Ruler& ruler = loader.ruler();
        if (ruler.name.isEmpty())
            return plain.arg(array ? headingOf(*array, m_spec, axis, position) : QString());
        return (ruler.showsIndices() ? ruler.title() : ruler.name) + " = " + ruler.labelWithUnitAt(position);
    };
    const QString row = nameOf(m_rowName, tr("Row %1"), m_spec.rowAxis, m_cell.row);
    const QString column = nameOf(m_columnName, tr("Column %1"), m_spec.columnAxis, m_cell.column);
    const int axis = choice().axis;
    std::optional<NumericPart> other;
    if (array && axis != noAxis) {
        other = {array, m_spec};
        other->spec.box = m_spec.boxOf(m_cell);
        other->spec.box[axis] = m_state.sliderRange(axis);
        other->spec.rowAxis = noAxis;
        other->spec.columnAxis = axis;
    }
    const ArrayPtr crossed = other ? nullptr : array;
    m_row->showLine(numbersIn(crossed, m_spec, {m_cell.row, 0, 1, all.columns}), row, m_cell.column,
                    m_prefersIndices);
    m_column->showLine(numbersIn(crossed, m_spec, {0, m_cell.column, all.rows, 1}), column, m_cell.row,
                       m_prefersIndices);
    m_other->showLine(other, row + ", " + column, other ? m_state.position(axis) : 0, m_prefersIndices);
    m_placeholder->setVisible(m_row->isHidden() && m_column->isHidden() && m_other->isHidden());
}

std::vector<Figure::Panel> ProfilePanel::panels() {
    std::vector<Figure::Panel> panels;
    m_row->addTo(panels);
    m_column->addTo(panels);
    m_other->addTo(panels);
    for (Figure::Panel& panel : panels)
        panel.isFinal = panel.isFinal && !m_rowName.isLoading() && !m_columnName.isLoading();
    return panels;
}

} // namespace tg::ui
