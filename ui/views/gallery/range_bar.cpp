#include "ui/views/gallery/range_bar.h"

#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/samples/sample_model.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>
#include <QToolTip>

namespace tg::ui {
namespace {

/// With enough digits to tell them apart.
std::pair<QString, QString> textsOf(const Limits& limits) {
    int digits = 5;
    while (digits < 17 &&
           QString::number(limits.first, 'g', digits - 1) == QString::number(limits.second, 'g', digits - 1))
        ++digits;
    return {QString::number(limits.first, 'g', digits), QString::number(limits.second, 'g', digits)};
}

QString swatch(Rgb colour, const QString& meaning) {
    return QString("<font color='%1'>■</font>&nbsp;%2").arg(QColor(colour).name(), meaning);
}

QString coloursOf(const SampleScale& scale) {
    QStringList parts;
    for (const auto& [value, colour] : legendEntries(scale.labels))
        parts << swatch(colour, QString::number(value));
    if (scale.hasNan)
        parts << swatch(nanColour, "NaN");
    if (scale.hasInf)
        parts << swatch(plusInfColour, "+Inf") << swatch(minusInfColour, "−Inf");
    return parts.join("&nbsp; ");
}

/// As markup.
QString legendOf(const SampleModel& model, const SampleScale& scale) {
    const SampleScales& scales = model.scales();
    QStringList parts{coloursOf(scale)};
    if (scale.firstSamples)
        parts << QObject::tr("going by the first %1")
                     .arg(shownText(formatCount(*scale.firstSamples, "sample")));
    else if (scale.labels.isEmpty())
        parts << QObject::tr("for every sample");
    for (const ArrayPtr& images : scales.arrays()) {
        const SampleScale other = scales.of(images).value_or(scale);
        const auto [low, high] = textsOf(other.limits);
        if (other.limits != scale.limits || other.labels != scale.labels)
            parts << QObject::tr("but in %1: %2")
                         .arg(shownText(images->name).toHtmlEscaped(),
                              other.labels.isEmpty() ? QObject::tr("%1 to %2").arg(low, high)
                                                     : coloursOf(other));
    }
    if (const auto layout = imageLayoutOf(*scales.arrays().front()); layout && model.shrinks(*layout))
        parts << QObject::tr("pooled from %1 × %2").arg(layout->height).arg(layout->width);
    parts.removeAll(QString());
    return parts.join(" · ");
}

} // namespace

RangeBar::RangeBar(SampleModel& model, Chooser choose)
    : m_model(model), m_choose(std::move(choose)), m_low(new QLineEdit), m_high(new QLineEdit),
      m_lock(toolButton(tr("Lock"), tr("Keep this range, in place of the one that suits the values"), true)),
      m_legend(quietLabel()) {
    m_low->setObjectName("low");
    m_low->setAccessibleName(tr("The value that is black"));
    m_high->setObjectName("high");
    m_high->setAccessibleName(tr("The value that is white"));
    for (QLineEdit* end : {m_low, m_high}) {
        end->setToolTip(end->accessibleName());
        connect(end, &QLineEdit::editingFinished, this, &RangeBar::readTyped);
    }
    m_lock->setObjectName("lock");
    m_legend->setObjectName("legend");
    m_legend->setTextFormat(Qt::RichText);
    m_legend->setWordWrap(true);
    m_legend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(4, 0, 0, 0);
    for (QWidget* control : std::initializer_list<QWidget*>{quietLabel(tr("Range")), m_low,
                                                            quietLabel(tr("to")), m_high, m_lock})
        row->addWidget(control);
    row->addWidget(m_legend, 1);

    connect(m_lock, &QToolButton::clicked, this,
            [this](bool isLocked) { m_choose(isLocked ? std::optional(m_shown) : std::nullopt); });
    connect(&model, &SampleModel::thumbnailsOutdated, this, &RangeBar::refresh);
    connect(&model, &SampleModel::modelReset, this, [this] {
        if (m_model.dataset())
            setHidden(m_model.hasOnlyPictures());
    });
    refresh();
}

void RangeBar::refresh() {
    const SampleScales& scales = m_model.scales();
    const auto scale = scales.arrays().empty() ? std::nullopt : scales.of(scales.arrays().front());
    setEnabled(scale.has_value());
    m_shown = scale.value_or(SampleScale()).limits;
    const auto [low, high] = textsOf(m_shown);
    for (const auto& [end, text] : {std::pair(m_low, low), std::pair(m_high, high)}) {
        if (!scale || !end->isModified())
            end->setText(scale ? text : QString());
        end->setFixedWidth(
            std::max(fontMetrics().horizontalAdvance("-0.000000"), fontMetrics().horizontalAdvance(text)) +
            12);
    }
    m_lock->setChecked(scales.limits().has_value());
    m_legend->setText(scale ? legendOf(m_model, *scale) : QString());
}

void RangeBar::readTyped() {
    if (!m_low->isModified() && !m_high->isModified())
        return;
    const auto valueOf = [](QLineEdit* end, double old) {
        const double value = end->isModified() ? typedNumber(end->text()) : old;
        end->setModified(false);
        return value;
    };
    const Limits typed{valueOf(m_low, m_shown.first), valueOf(m_high, m_shown.second)};
    if (std::isfinite(typed.first) && std::isfinite(typed.second) && typed.first < typed.second)
        m_choose(typed);
    else
        QToolTip::showText(m_low->mapToGlobal(m_low->rect().bottomLeft()),
                           tr("The range needs two numbers, the lower one first."), this);
    refresh();
}

} // namespace tg::ui
