#include "ui/widgets/interpretation_bar.h"

#include "core/source/interpretation.h"
#include "ui/support/text.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>

namespace tg::ui {
namespace {

bool isDecoded(const Array& array) {
    return array.raw || std::ranges::any_of(array.axes, [](const Axis& axis) {
               return axis.coordinates && axis.coordinates->raw;
           });
}

/// Once bytes have a type, the choice is among the others of its size.
std::vector<DType> typesToOffer(const ArrayPtr& array, const std::optional<DType>& chosen) {
    std::vector<DType> types = array ? itemTypesFor(*array) : std::vector<DType>();
    if (types.empty() && chosen)
        types = itemTypesFor({.shape = {dtypeSize(*chosen)}, .isUntyped = true});
    return types;
}

} // namespace

InterpretationBar::InterpretationBar(OpenSources& sources)
    : m_sources(sources), m_raw(new QCheckBox(tr("Stored values"))), m_dtype(new QComboBox) {
    m_raw->setObjectName("raw");
    m_raw->setToolTip(tr("Show this source without scale, offset, fill or time units"));
    m_dtype->setObjectName("itemType");
    m_dtype->setAccessibleName(tr("The dtype of this source's untyped bytes"));
    m_dtype->setToolTip(m_dtype->accessibleName());
    m_dtype->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(6, 4, 6, 0);
    layout->addWidget(m_raw);
    layout->addWidget(m_dtype);
    layout->addStretch();
    hide();
    connect(m_raw, &QCheckBox::clicked, this, &InterpretationBar::apply);
    connect(m_dtype, &QComboBox::activated, this, &InterpretationBar::apply);
}

void InterpretationBar::follow(const ArrayRef& shown) {
    m_location = shown.location;
    const auto [isRaw, dtype, isStacked] =
        shown.source ? shown.source->traits().interpretation : Interpretation{};
    m_raw->setChecked(isRaw);
    m_raw->setVisible(isRaw || (shown.array && isDecoded(*shown.array)));
    m_dtype->clear();
    m_dtype->addItem(tr("Untyped bytes"));
    for (const DType each : typesToOffer(shown.array, dtype)) {
        m_dtype->addItem(shownText(dtypeName(each)), static_cast<int>(each));
        if (each == dtype)
            m_dtype->setCurrentIndex(m_dtype->count() - 1);
    }
    m_dtype->setVisible(m_dtype->count() > 1);
    setVisible(!m_raw->isHidden() || !m_dtype->isHidden());
}

void InterpretationBar::apply() {
    const OpenSource* open = m_sources.find(m_location);
    if (!open)
        return;
    Interpretation wanted = open->interpretation;
    if (const QVariant type = m_dtype->currentData(); sender() == m_dtype)
        wanted.dtype = type.isValid() ? std::optional(static_cast<DType>(type.toInt())) : std::nullopt;
    else
        wanted.isRaw = m_raw->isChecked();
    m_sources.interpret(m_location, wanted);
}

} // namespace tg::ui
