#include "ui/features/compare/compare_options.h"

#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <fmt/format.h>

#include <algorithm>

namespace tg::ui {

CompareOptions::CompareOptions(const Comparer& comparer)
    : m_comparer(comparer), m_suggestion(new QPushButton), m_byName(new QCheckBox(tr("By name"))),
      m_prefixes(new QLineEdit), m_absolute(new QLineEdit), m_relative(new QLineEdit) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(3);
    m_suggestion->setObjectName("suggestedPrefix");
    m_suggestion->hide();
    row->addWidget(m_suggestion);
    m_byName->setObjectName("byName");
    m_byName->setToolTip(tr("Neither pair renamed arrays by their values, nor transpose any"));
    row->addWidget(m_byName);
    connect(m_byName, &QCheckBox::clicked, this, &CompareOptions::readBoxes);
    const QString rule = tr("Values differ if |A − B| > atol + rtol × |B|");
    for (const auto& [box, name, title, help] :
         {std::tuple(m_prefixes, "prefixes", tr("Ignore prefix"),
                     tr("Names pair up without it. Put commas between several")),
          std::tuple(m_absolute, "atol", tr("atol"), rule),
          std::tuple(m_relative, "rtol", tr("rtol"), rule)}) {
        box->setObjectName(name);
        box->setAccessibleName(title);
        box->setToolTip(help);
        box->setPlaceholderText(box == m_prefixes ? tr("none") : "0");
        box->setFixedWidth(fontMetrics().averageCharWidth() * (box == m_prefixes ? 18 : 9));
        row->addWidget(plainLabel(title));
        row->addWidget(box);
        connect(box, &QLineEdit::editingFinished, this, &CompareOptions::readBoxes);
    }
    connect(&comparer, &Comparer::pairingChanged, this, &CompareOptions::showSuggestion);
    connect(m_suggestion, &QPushButton::clicked, this, [this] {
        CompareRequest request = m_comparer.request();
        std::ranges::copy(m_comparer.pairing()->suggestion.prefixes, std::back_inserter(request.prefixes));
        showOptions(request);
        Q_EMIT suggestionTaken(request);
    });
}

void CompareOptions::showOptions(const CompareRequest& request) {
    const auto& [absolute, relative] = request.tolerance;
    m_prefixes->setText(shownText(fmt::format("{}", fmt::join(request.prefixes, ", "))));
    m_byName->setChecked(request.isByName);
    m_absolute->setText(absolute > 0 ? shownText(formatFloat(absolute)) : QString());
    m_relative->setText(relative > 0 ? shownText(formatFloat(relative)) : QString());
}

void CompareOptions::readBoxes() {
    CompareRequest request = m_comparer.request();
    if (m_prefixes->isModified()) {
        request.prefixes.clear();
        for (const QString& prefix : m_prefixes->text().split(u',', Qt::SkipEmptyParts))
            request.prefixes.push_back(prefix.trimmed().toStdString());
    }
    const auto numberIn = [](const QLineEdit* box) {
        return box->text().trimmed().isEmpty() ? 0 : typedNumber(box->text());
    };
    request.tolerance = {numberIn(m_absolute), numberIn(m_relative)};
    request.isByName = m_byName->isChecked();
    Q_EMIT edited(request);
}

void CompareOptions::showSuggestion() {
    const Pairing& pairing = *m_comparer.pairing();
    QStringList prefixes;
    for (const std::string& prefix : pairing.suggestion.prefixes)
        prefixes << shownText(inQuotes(prefix));
    m_suggestion->setVisible(!prefixes.isEmpty());
    m_suggestion->setText(tr("&Ignore %1 to pair %2 by name")
                              .arg(shortActionText(prefixes.join(tr(" and ")), fontMetrics()),
                                   shownText(formatCount(pairing.suggestion.gain))));
}

} // namespace tg::ui
