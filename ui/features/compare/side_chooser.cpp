#include "ui/features/compare/side_chooser.h"

#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QCompleter>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QListView>

#include <algorithm>

namespace tg::ui {

SideChooser::SideChooser(size_t side, const Comparer& comparer, const OpenSources& sources)
    : m_side(side), m_comparer(comparer), m_sources(sources), m_source(new QComboBox),
      m_array(new QComboBox) {
    const QString letter = side == 0 ? "A" : "B";
    m_source->setObjectName("source" + letter);
    m_source->setAccessibleName(tr("Source %1").arg(letter));
    m_source->setPlaceholderText(tr("Choose a source"));
    m_array->setObjectName("array" + letter);
    m_array->setAccessibleName(tr("Array of %1").arg(letter));
    m_array->setModel(&m_names);
    m_array->setEditable(true);
    m_array->setInsertPolicy(QComboBox::NoInsert);
    m_array->completer()->setCompletionMode(QCompleter::PopupCompletion);
    m_array->completer()->setFilterMode(Qt::MatchContains);
    m_array->completer()->setCaseSensitivity(Qt::CaseInsensitive);
    for (QAbstractItemView* list : {m_array->view(), m_array->completer()->popup()})
        qobject_cast<QListView*>(list)->setUniformItemSizes(true);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(plainLabel(letter));
    for (QComboBox* box : {m_source, m_array}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(6);
        layout->addWidget(box, 1);
    }

    connect(m_source, &QComboBox::activated, this, &SideChooser::chooseSource);
    connect(m_array, &QComboBox::activated, this, [this](int index) {
        const std::vector<ArrayPtr>& arrays = m_comparer.pairing()->arrays[m_side];
        const bool isOne = index > 0 && index <= std::ssize(arrays);
        Q_EMIT chosen({current().location, isOne ? std::optional(arrays[index - 1]->name) : std::nullopt});
    });
    for (const auto signal : {&OpenSources::added, &OpenSources::closed})
        connect(&sources, signal, this, &SideChooser::listSources);
    connect(&comparer, &Comparer::pairingChanged, this, [this] {
        listSources();
        listArrays();
    });
    listSources();
}

void SideChooser::listSources() {
    m_source->clear();
    m_listed.clear();
    for (const OpenSource& open : m_sources.all()) {
        // Checkpoints of two runs often differ only in their folders.
        const bool isAmbiguous = std::ranges::count(m_sources.all(), open.title(), &OpenSource::title) > 1;
        const QString location = shownText(open.location.text());
        m_source->addItem(isAmbiguous ? location.section(u'/', -2) : open.title());
        m_listed.push_back(open.location);
        m_source->setItemData(m_source->count() - 1, plainToolTip(location), Qt::ToolTipRole);
    }
    m_source->insertSeparator(m_source->count());
    m_source->addItems({tr("A file…"), tr("A folder…")});
    const auto listed = std::ranges::find(m_listed, current().location);
    m_source->setCurrentIndex(listed != m_listed.end() ? static_cast<int>(listed - m_listed.begin()) : -1);
}

void SideChooser::listArrays() {
    const Pairing& pairing = *m_comparer.pairing();
    const bool otherIsOne = m_comparer.request().sides[1 - m_side].array.has_value();
    m_names.setStringList(QStringList{otherIsOne ? tr("The same name") : tr("All arrays")} +
                          pairing.names[m_side]);
    m_array->setCurrentIndex(0);
    if (const auto& name = current().array) {
        const auto& arrays = pairing.arrays[m_side];
        m_array->setCurrentIndex(
            static_cast<int>(std::ranges::find(arrays, *name, &Array::name) - arrays.begin()) + 1);
        m_array->setEditText(shownText(*name));
    }
    if (m_array->hasFocus())
        m_array->lineEdit()->selectAll();
}

void SideChooser::offerArrays() {
    m_array->setFocus();
    m_array->lineEdit()->selectAll();
}

void SideChooser::askForFile() {
    choosePath(QFileDialog::getOpenFileName(this, tr("Compare With"),
                                            folderOf(m_comparer.request().sides[0].location)));
}

void SideChooser::chooseSource(int index) {
    if (index == m_source->count() - 2)
        askForFile();
    else if (index == m_source->count() - 1)
        choosePath(QFileDialog::getExistingDirectory(this, tr("Compare With"),
                                                     folderOf(m_comparer.request().sides[0].location)));
    else if (index >= 0 && index < std::ssize(m_listed))
        Q_EMIT chosen({m_listed[index]});
}

void SideChooser::choosePath(const QString& path) {
    if (path.isEmpty())
        listSources();
    else
        Q_EMIT chosen({OpenSources::normalised(toLocation(path))});
}

} // namespace tg::ui
