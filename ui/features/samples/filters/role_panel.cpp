#include "ui/features/samples/filters/role_panel.h"

#include "core/samples/predictions/score_columns.h"
#include "core/samples/table/roles.h"
#include "ui/features/samples/bar/join_offer.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QMenu>
#include <QToolButton>

namespace tg::ui {
namespace {

QComboBox* roleBox(const char* name, const QString& title, const QString& help, QFormLayout& form) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(title);
    box->setToolTip(help);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(6);
    form.addRow(quietLabel(title), box);
    return box;
}

/// An open list is left alone unless it changes. The name of a column is the data of its item.
void offerNames(QComboBox& box, const QStringList& texts, const std::vector<std::string>& names,
                int current) {
    QStringList offered;
    for (int place = 0; place < box.count(); ++place)
        offered << box.itemText(place);
    if (offered != texts) {
        box.clear();
        box.addItems(texts);
    }
    for (int place = 0; const std::string& name : names)
        box.setItemData(place++, QByteArray::fromStdString(name));
    box.setCurrentIndex(current);
}

void offerColumns(QComboBox& box, const std::vector<std::string>& names, const std::string& current) {
    QStringList texts;
    for (const std::string& name : names)
        texts << (name.empty() ? QObject::tr("None") : shownText(name));
    const auto own = std::ranges::find(names, current);
    offerNames(box, texts, names, own != names.end() ? static_cast<int>(own - names.begin()) : -1);
}

} // namespace

RolePanel::RolePanel(SampleSession& session)
    : m_session(session), m_form(new QFormLayout),
      m_labels(roleBox("labels", tr("Labels"), tr("The array that gives each sample its class"), *m_form)),
      m_predictions(roleBox("predictions", tr("Predictions"),
                            tr("The column that has a model's classes or scores"), *m_form)),
      m_embedding(roleBox("embedding", tr("Embedding"),
                          tr("The vectors for the map, and for similar samples"), *m_form)),
      m_joins(new QVBoxLayout) {
    m_form->setVerticalSpacing(3);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(3);
    column->addLayout(m_form);
    column->addLayout(m_joins);

    connect(m_labels, &QComboBox::activated, this, [this](int place) {
        const SampleContentPtr content = m_session.content();
        if (!content || place == content->labelsInUse)
            return;
        m_session.change([&](SampleChoice& choice) {
            choice.labels = content->labelChoices[place];
            choice.rows.classes.clear();
            choice.rows.predictedClass.reset();
        });
    });
    connect(m_predictions, &QComboBox::activated, this, [this] {
        const SampleContentPtr content = m_session.content();
        m_session.change([&](SampleChoice& choice) {
            choice.predictions = m_predictions->currentData().toByteArray().toStdString();
            choice.rows.predictedClass.reset();
            choice.rows.onlyMistakes = choice.rows.onlyMistakes && !choice.predictions->empty();
            // The next predictions may not have that column.
            if (content && content->model && content->model->confidence == choice.rows.sortBy) {
                choice.rows.sortBy.reset();
                choice.rows.isDescending = false;
            }
        });
    });
    connect(m_embedding, &QComboBox::activated, this, [this] {
        m_session.change([&](SampleChoice& choice) {
            choice.map.embedding = m_embedding->currentData().toByteArray().toStdString();
        });
    });
    connect(&session, &SampleSession::contentChanged, this, &RolePanel::showJoins);
    connect(&session, &SampleSession::contentChanged, this, &RolePanel::showRoles);
    connect(&session, &SampleSession::choiceChanged, this, &RolePanel::showRoles);
}

void RolePanel::showRoles() {
    const SampleContent none;
    const SampleContent& content = m_session.content() ? *m_session.content() : none;
    offerNames(*m_labels, content.labelNames, {}, content.labelsInUse);
    std::vector<std::string> candidates{""};
    std::ranges::transform(scoreFamilies(content.table), std::back_inserter(candidates),
                           &SampleTable::Column::name);
    for (const auto& [name, values] : std::span(content.table.columns).first(content.storedColumns)) {
        if (name == content.predictionColumn ||
            (mayBePredictions(*values) && name != content.labelColumn && values != content.anchor.array))
            candidates.push_back(name);
    }
    offerColumns(*m_predictions, candidates, content.predictionColumn);
    const SampleTable::Column* embedding = content.embeddingFor(m_session.choice().map);
    offerColumns(*m_embedding, content.embeddings, embedding ? embedding->name : "");
    if (m_session.content()) {
        m_form->setRowVisible(m_predictions, candidates.size() > 1 && !content.labelColumn.empty());
        m_form->setRowVisible(m_embedding, content.embeddings.size() > 1);
    }
}

void RolePanel::showJoins() {
    while (const QLayoutItem* item = m_joins->takeAt(0)) {
        item->widget()->hide();
        item->widget()->deleteLater(); // Its menu may be what has led here.
        delete item;
    }
    if (!m_session.content())
        return;
    for (const SampleContent::Join& join : m_session.content()->joins) {
        auto* row = new QWidget;
        QLabel* text = noteLabel();
        text->setObjectName("joined");
        const bool hasGaps = !join.report || join.report->samplesWithoutRow > 0 ||
                             join.report->rowsWithoutSample > 0 || join.report->otherLabels > 0;
        showNote(*text,
                 join.title + u": "_qs + (join.report ? describeJoin(*join.report) : tr("not joined.")),
                 hasGaps);
        QToolButton* button = toolButton(u"…"_qs, tr("Choose how it is joined, or remove it"));
        button->setObjectName("joinOptions");
        button->setPopupMode(QToolButton::InstantPopup);
        button->setMenu(new QMenu(button));
        fillJoinMenu(*button->menu(), join);
        auto* layout = new QHBoxLayout(row);
        layout->setContentsMargins({});
        layout->addWidget(text, 1);
        layout->addWidget(button, 0, Qt::AlignTop);
        m_joins->addWidget(row);
    }
}

void RolePanel::fillJoinMenu(QMenu& menu, const SampleContent::Join& join) {
    constexpr size_t mostKeys = 30;
    const Location location = join.choice.location;
    const auto offer = [&](QMenu& in, const QString& text, const JoinKey& key) {
        QAction* entry = in.addAction(shortActionText(text, in.fontMetrics()), this, [this, location, key] {
            m_session.join(ArrayRef(m_session.anchor()), {location, key});
        });
        entry->setCheckable(true);
        entry->setChecked(join.report && join.report->key.value_or(JoinKey()) == key);
    };
    offer(menu, tr("By position"), {});
    for (const std::string& theirs :
         std::span(join.theirKeys).first(std::min(mostKeys, join.theirKeys.size()))) {
        QMenu* choices =
            menu.addMenu(shortActionText(tr("Match its %1 with").arg(shownText(theirs)), menu.fontMetrics()));
        for (const std::string& ours : std::span(join.ourKeys).first(std::min(mostKeys, join.ourKeys.size())))
            offer(*choices, shownText(ours), {ours, theirs});
    }
    menu.addSeparator();
    menu.addAction(tr("Remove its columns"), this, [this, location] { m_session.leave(location); });
}

} // namespace tg::ui
