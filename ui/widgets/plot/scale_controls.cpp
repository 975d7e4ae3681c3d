#include "ui/widgets/plot/scale_controls.h"

#include "core/array/time_text.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QStandardItemModel>
#include <QToolButton>
#include <QToolTip>

namespace tg::ui {
namespace {

QIcon swatchOf(ColourMap map) {
    const QImage strip(reinterpret_cast<const uchar*>(coloursOf(map).data()), 256, 1, QImage::Format_RGB32);
    return QPixmap::fromImage(strip.scaled(48, 24));
}

} // namespace

ScaleControls::ScaleControls(std::optional<ColourMap> map)
    : m_usualMap(map), m_part(new QComboBox), m_map(new QComboBox),
      m_log(toolButton(tr("Log"), tr("Logarithmic scale"), true)),
      m_symlog(toolButton(tr("±Log"), tr("Symmetric log scale: logarithmic on both sides of zero"), true)),
      m_centre(toolButton("±", tr("Centre the range on zero"), true)), m_low(new QLineEdit),
      m_high(new QLineEdit),
      m_lock(toolButton(tr("Lock"), tr("Keep this range while the slice changes"), true)),
      m_clip(toolButton(tr("Clip"),
                        tr("Leave the outliers out of the range, and ring up to three at each end"), true)),
      m_select(toolButton(tr("Select"), tr("Drag selects, also when zoomed in (or hold Shift)"), true)) {
    m_part->addItems({tr("Magnitude"), tr("Phase"), tr("Real"), tr("Imaginary")});
    m_part->setAccessibleName(tr("Part of the complex values"));
    m_map->setIconSize({24, 12});
    m_map->setAccessibleName(tr("Colour map"));
    for (const auto& [each, name] : colourMaps())
        m_map->addItem(swatchOf(each), shownText(name));
    m_map->addItem(tr("Automatic"));
    for (QComboBox* choice : {m_part, m_map}) {
        choice->setToolTip(choice->accessibleName());
        choice->setMinimumWidth(4 * fontMetrics().height());
    }
    m_part->hide();
    m_choice.map = map.value_or(ColourMap::Viridis);
    m_choice.clipsOutliers = m_choice.isAutomatic = map.has_value();
    m_map->setCurrentIndex(static_cast<int>(m_choice.map));
    m_low->setAccessibleName(tr("Low end of the range"));
    m_high->setAccessibleName(tr("High end of the range"));
    for (QLineEdit* end : {m_low, m_high}) {
        end->setToolTip(end->accessibleName());
        end->setMinimumWidth(fontMetrics().horizontalAdvance("-0.0000"));

        connect(end, &QLineEdit::editingFinished, this, &ScaleControls::readRange);
    }
    QToolButton* fit = toolButton(tr("Fit"), tr("Show everything (double click, or 0)"));

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(2, 0, 2, 0);
    layout->setSpacing(3);
    const std::initializer_list<std::pair<QWidget*, const char*>> controls{
        {m_part, "part"},           {m_map, "map"},       {m_log, "log"},
        {m_symlog, "symlog"},       {m_centre, "centre"}, {m_low, "low"},
        {quietLabel(tr("to")), ""}, {m_high, "high"},     {m_lock, "lock"},
        {m_clip, "clip"},           {m_select, "select"}, {fit, "fit"}};
    for (const auto& [control, name] : controls) {
        control->setObjectName(name);
        if (control == m_select)
            layout->addStretch(1);
        layout->addWidget(control, control == m_low || control == m_high ? 10 : 0);
    }
    m_map->setVisible(map.has_value());
    m_clip->setVisible(map.has_value());
    enableControls();
    showScale(m_scale);

    connect(m_part, &QComboBox::currentIndexChanged, this, [this] {
        m_lock->setChecked(false);
        Q_EMIT partChanged();
    });
    connect(m_map, &QComboBox::currentIndexChanged, this, &ScaleControls::readMap);
    for (const auto& [toggle, rival] : {std::pair(m_log, m_symlog), std::pair(m_symlog, m_log)}) {
        connect(toggle, &QToolButton::toggled, this, [other = rival](bool isOn) {
            const QSignalBlocker blocker(other);
            other->setChecked(other->isChecked() && !isOn);
        });
    }
    for (const QToolButton* toggle : {m_log, m_symlog, m_centre, m_lock})
        connect(toggle, &QToolButton::toggled, this, &ScaleControls::readChoice);
    connect(m_clip, &QToolButton::clicked, this, [this](bool isOn) {
        setClipsOutliers(isOn);
        Q_EMIT choiceChanged();
    });
    connect(m_select, &QToolButton::toggled, this, &ScaleControls::selectingChanged);
    connect(fit, &QToolButton::clicked, this, &ScaleControls::fitWanted);
}

ComplexPart ScaleControls::part() const {
    return static_cast<ComplexPart>(m_part->currentIndex());
}

void ScaleControls::setChoice(const ColourChoice& choice) {
    if (choice == m_choice)
        return;
    {
        const QSignalBlocker blocker(this);
        m_log->setChecked(choice.logarithmic);
        m_symlog->setChecked(choice.symmetricLog);
        m_centre->setChecked(choice.centredOnZero);
        m_lock->setChecked(choice.lockedRange.has_value());
    }
    m_choice = choice;
    showMap();
    readChoice();
}

void ScaleControls::setUsualMap(ColourMap map) {
    m_usualMap = map;
    setChoice({.map = map, .clipsOutliers = m_choice.clipsOutliers, .isAutomatic = true});
}

const ColourChoice& ScaleControls::suit(const LabelTally& tally, const ValueRange& range) {
    if (m_usualMap) {
        m_choice = suited(m_choice, *m_usualMap, tally, range);
        const auto* maps = static_cast<QStandardItemModel*>(m_map->model());
        maps->item(static_cast<int>(ColourMap::Labels))->setEnabled(tally.canBeLabels());
        showMap();
    }
    return m_choice;
}

void ScaleControls::setClipsOutliers(bool clips) {
    m_choice.clipsOutliers = clips;
    enableControls();
}

void ScaleControls::setHasOutliers(bool has) {
    m_hasOutliers = has;
    enableControls();
}

void ScaleControls::showMap() {
    const QSignalBlocker blocker(m_map);
    const QSignalBlocker centreBlocker(m_centre);
    m_centre->setChecked(m_choice.centredOnZero);
    m_map->setCurrentIndex(static_cast<int>(m_choice.map));
    enableControls();
}

void ScaleControls::enableControls() {
    m_centre->setEnabled(!m_choice.logarithmic && !m_choice.lockedRange);
    m_low->setEnabled(m_offersRange);
    m_high->setEnabled(m_offersRange);
    // A label has the same colour in every slice, so there is no range to lock.
    m_lock->setEnabled(m_offersRange && m_choice.map != ColourMap::Labels);
    m_clip->setEnabled(m_offersRange && m_hasOutliers && m_choice.mayClip());
    m_clip->setChecked(m_clip->isEnabled() && m_choice.clipsOutliers);
}

void ScaleControls::readMap() {
    m_choice.isMapChosen = m_map->currentIndex() < std::ssize(colourMaps());
    m_choice.map = m_choice.isMapChosen ? static_cast<ColourMap>(m_map->currentIndex())
                                        : m_usualMap.value_or(ColourMap::Viridis);
    // Labels hold for one array, and so are no choice against the automatic map of the next.
    if (m_choice.map != ColourMap::Labels)
        m_choice.isAutomatic = !m_choice.isMapChosen;
    m_choice.centredOnZero = m_choice.map == ColourMap::BlueRed;
    showMap();
    {
        const QSignalBlocker blocker(this);
        if (m_choice.map == ColourMap::Labels) {
            m_log->setChecked(false);
            m_symlog->setChecked(false);
            m_lock->setChecked(false);
        }
    }
    readChoice();
}

void ScaleControls::setPart(ComplexPart part) {
    m_part->setCurrentIndex(static_cast<int>(part));
}

void ScaleControls::startArray(DType dtype) {
    m_dtype = dtype;
    for (QLineEdit* end : {m_low, m_high})
        end->setReadOnly(dtypeKind(dtype) == DTypeKind::Time);
    m_part->setVisible(dtypeKind(dtype) == DTypeKind::Complex);
    // A map that the user chose stays from array to array, but Labels is decided again for each.
    if (m_usualMap &&
        (m_choice.isAutomatic || m_choice.map == m_usualMap || m_choice.map == ColourMap::Labels)) {
        m_choice.centredOnZero &= !m_choice.isAutomatic;
        m_choice.map = *m_usualMap;
        m_choice.isMapChosen = false;
        showMap();
    }
    m_lock->setChecked(false);
}

void ScaleControls::setOffersMap(bool offers) {
    m_map->setEnabled(offers);
}

void ScaleControls::replaceSelect(const QList<QWidget*>& tools) {
    auto* row = static_cast<QBoxLayout*>(layout());
    for (QWidget* tool : tools)
        row->insertWidget(row->indexOf(m_select), tool);
    m_select->hide();
}

void ScaleControls::setOffersRange(bool offers) {
    m_lock->setChecked(offers && m_lock->isChecked());
    m_offersRange = offers;
    enableControls();
}

void ScaleControls::showScale(const ColourScale& scale) {
    m_scale = scale;
    // Enough digits to tell the ends apart.
    int digits = 5;
    while (digits < 17 &&
           QString::number(scale.low, 'g', digits - 1) == QString::number(scale.high, 'g', digits - 1))
        ++digits;
    for (const auto& [edit, value] : {std::pair(m_low, scale.low), std::pair(m_high, scale.high)}) {
        if (!edit->isModified()) {
            const bool isTime = dtypeKind(m_dtype) == DTypeKind::Time && std::abs(value) < 0x1p63;
            edit->setText(isTime ? shownText(formatTime({std::llround(value)}, m_dtype))
                                 : QString::number(value, 'g', digits));
            edit->setCursorPosition(0);
            const int usual = fontMetrics().horizontalAdvance("-0.00000e-00");
            edit->setMaximumWidth(std::max(usual, fontMetrics().horizontalAdvance(edit->text())) + 12);
        }
    }
}

void ScaleControls::readChoice() {
    m_choice.logarithmic = m_log->isChecked();
    m_choice.symmetricLog = m_symlog->isChecked();
    const bool isCentred = m_centre->isChecked();
    if (std::exchange(m_choice.centredOnZero, isCentred) != isCentred &&
        std::exchange(m_choice.isAutomatic, false) && m_choice.map == ColourMap::BlueRed) {
        m_choice.map = m_usualMap.value_or(ColourMap::Viridis); // Its white would no longer be zero.
        showMap();
    }
    if (!m_lock->isChecked())
        m_choice.lockedRange.reset();
    else if (!m_choice.lockedRange)
        m_choice.lockedRange = {m_scale.low, m_scale.high};
    enableControls();
    Q_EMIT choiceChanged();
}

void ScaleControls::readRange() {
    if (!m_low->isModified() && !m_high->isModified())
        return;
    const auto valueOf = [](QLineEdit* edit, double old) {
        const double value = edit->isModified() ? typedNumber(edit->text()) : old;
        edit->setModified(false);
        return value;
    };
    const double low = valueOf(m_low, m_scale.low);
    const double high = valueOf(m_high, m_scale.high);
    if (!std::isfinite(low) || !std::isfinite(high) || low >= high) {
        QToolTip::showText(m_low->mapToGlobal(m_low->rect().bottomLeft()),
                           tr("The range needs two numbers, the lower one first."), this);
        showScale(m_scale);
        return;
    }
    m_scale.low = low;
    m_scale.high = high;
    m_choice.lockedRange = {low, high};
    m_lock->setChecked(true);
    readChoice();
}

} // namespace tg::ui
