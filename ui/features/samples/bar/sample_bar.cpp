#include "ui/features/samples/bar/sample_bar.h"

#include "core/samples/curation/applying.h"
#include "core/samples/query/filter.h"
#include "core/samples/samples.h"
#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

namespace tg::ui {
namespace {

/// With the samples' own columns, so that it can be typed as it stands.
QString exampleFor(const SampleContent& content) {
    static const QRegularExpression plainName(uR"(\A[A-Za-z_]\w{0,20}\z)"_qs);
    QStringList terms;
    if (content.predictions && content.table.find("label") &&
        QString::fromStdString(content.model->predicted).contains(plainName))
        terms << "label != " + QString::fromStdString(content.model->predicted);
    for (const auto& [name, values] : content.table.columns) {
        if (givesOrder(*values) && !values->items() && dtypeKind(values->dtype) == DTypeKind::Float &&
            QString::fromStdString(name).contains(plainName)) {
            terms << QString::fromStdString(name) + " > 0.5";
            break;
        }
    }
    return terms.isEmpty() ? u"index < 100"_qs : terms.join(u" and ");
}

QToolButton* framedButton(const char* name, const QString& text, const QString& help, bool isCheckable) {
    QToolButton* button = toolButton(text, help, isCheckable);
    button->setObjectName(name);
    return button;
}

} // namespace

SampleBar::SampleBar(SampleSession& session, Banner& problem)
    : m_session(session), m_where(new QLineEdit), m_sort(new QComboBox),
      m_descending(framedButton("descending", u"↑"_qs, tr("Put the largest first"), true)),
      m_shuffle(framedButton("shuffle", tr("Shuffle"), tr("Show the samples in a random order"), true)),
      m_mistakes(framedButton("mistakes", tr("Mistakes"),
                              tr("Show only the samples whose prediction is not their label"), true)),
      m_summary(new ElidedLabel(QPalette::PlaceholderText)), m_conditions(new QHBoxLayout),
      m_showAll(framedButton("showAll", tr("Show all"), tr("Drop every filter"), false)),
      m_buttons(new QHBoxLayout), m_problem(problem) {
    m_where->setObjectName("where");
    m_where->setAccessibleName(tr("Filter the samples"));
    m_where->setToolTip(tr("A condition, as for pandas' query. Enter applies it (Ctrl+Shift+K)"));
    m_where->setClearButtonEnabled(true);
    m_sort->setObjectName("sortBy");
    m_sort->setAccessibleName(tr("Sort by"));
    m_sort->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_sort->setMinimumContentsLength(7);
    m_summary->setObjectName("summary");
    m_problem.label().setObjectName("sampleProblem");

    auto* choosing = new QHBoxLayout;
    choosing->setSpacing(4);
    choosing->addWidget(m_where, 3);
    choosing->addWidget(m_mistakes);
    choosing->addWidget(quietLabel(tr("Sort")));
    choosing->addWidget(m_sort, 1);
    choosing->addWidget(m_descending);
    choosing->addWidget(m_shuffle);
    m_buttons->setSpacing(4);
    m_buttons->addWidget(m_summary, 1);
    m_buttons->addLayout(m_conditions);
    m_buttons->addWidget(m_showAll);
    auto* lines = new QVBoxLayout(this);
    lines->setContentsMargins(2, 0, 2, 0);
    lines->setSpacing(3);
    lines->addLayout(choosing);
    lines->addLayout(m_buttons);

    connectControls();
    connect(&session, &SampleSession::contentChanged, this, &SampleBar::offerColumns);
    connect(&session, &SampleSession::choiceChanged, this, &SampleBar::showChoice);
    connect(&session, &SampleSession::selectionChanged, this, &SampleBar::summarise);
    connect(&session, &SampleSession::activeChanged, this, &SampleBar::summarise);
    offerColumns();
}

void SampleBar::connectControls() {
    connect(m_where, &QLineEdit::returnPressed, this, &SampleBar::applyTyped);
    connect(m_where, &QLineEdit::textEdited, this, [this](const QString& text) {
        if (text.isEmpty())
            applyTyped();
    });
    connect(m_sort, &QComboBox::activated, this, [this](int place) {
        m_session.change([&](SampleChoice& choice) {
            const QVariant column = m_sort->itemData(place);
            choice.rows.sortBy =
                column.isValid() ? std::optional(column.toByteArray().toStdString()) : std::nullopt;
            choice.rows.isDescending = choice.rows.isDescending && choice.rows.sortBy;
            choice.rows.shuffleSeed.reset();
        });
    });
    connect(m_descending, &QToolButton::clicked, this, [this](bool isOn) {
        m_session.change([&](SampleChoice& choice) {
            choice.rows.sortBy = choice.rows.sortBy.value_or("index");
            choice.rows.isDescending = isOn;
            choice.rows.shuffleSeed.reset();
        });
    });
    connect(m_shuffle, &QToolButton::clicked, this, [this](bool isOn) {
        m_session.change([&](SampleChoice& choice) {
            choice.rows.shuffleSeed = isOn ? std::optional(++m_seed) : std::nullopt;
            choice.rows.sortBy.reset();
            choice.rows.isDescending = false;
        });
    });
    connect(m_mistakes, &QToolButton::clicked, this, &SampleBar::showMistakes);
    connect(m_showAll, &QToolButton::clicked, this, [this] {
        m_where->clear();
        m_rejection.clear();
        m_session.showAll();
        summarise();
    });
}

void SampleBar::addButton(QAction* action) {
    auto* button = new QToolButton;
    button->setObjectName(action->objectName() + "Button");
    button->setDefaultAction(action);
    button->setPopupMode(QToolButton::InstantPopup);
    m_buttons->addWidget(button);
}

void SampleBar::focusFilter() {
    m_where->setFocus();
    m_where->selectAll();
}

void SampleBar::applyTyped() {
    const std::string text = m_where->text().trimmed().isEmpty() ? "" : m_where->text().toStdString();
    m_rejection.clear();
    m_problem.follow({}, true); // The same mistake is told again.
    try {
        if (!text.empty() && m_session.content())
            const query::Filter checked(text, m_session.content()->table);
        m_applied = text;
        m_session.change([&](SampleChoice& choice) { choice.rows.where = text; });
    } catch (const query::ExpressionError& error) {
        static const QRegularExpression word(uR"(\G(`[^`]*`?|\w+|.?))"_qs,
                                             QRegularExpression::UseUnicodePropertiesOption);
        const auto place = static_cast<int>(QString::fromStdString(text.substr(0, error.position())).size());
        m_where->setCursorPosition(place);
        m_where->setSelection(place, static_cast<int>(word.match(m_where->text(), place).capturedLength()));
        m_rejection = tr("Not applied. At character %1: %2.")
                          .arg(QString::number(place + 1), shownText(error.message()));
    } catch (const Error& error) {
        m_rejection = tr("Not applied. %1").arg(sentenceOf(error));
    }
    summarise();
}

/// The most confident mistakes are the ones to look at first.
void SampleBar::showMistakes(bool isOn) {
    const SampleContentPtr& content = m_session.content();
    const std::string confidence = content && content->model ? content->model->confidence : "";
    m_session.change([&](SampleChoice& choice) {
        RowChoice& rows = choice.rows;
        rows.onlyMistakes = isOn;
        if (isOn && !rows.sortBy && !rows.shuffleSeed && !confidence.empty()) {
            rows.sortBy = confidence;
            rows.isDescending = true;
        }
    });
}

void SampleBar::offerColumns() {
    const SampleContentPtr& content = m_session.content();
    m_where->setPlaceholderText(content ? tr("Filter, as in  %1").arg(exampleFor(*content)) : tr("Filter"));
    m_sort->clear();
    m_sort->addItem(tr("None"));
    for (const auto& [name, values] :
         content ? content->listedColumns() : std::vector<SampleTable::Column>()) {
        if (givesOrder(*values))
            m_sort->addItem(shownText(name), QByteArray::fromStdString(name));
    }
    if (!content || !content->table.find("index"))
        m_sort->insertItem(1, u"index"_qs, QByteArray("index"));
    if (!content)
        m_rejection.clear();
    showChoice();
}

void SampleBar::showChoice() {
    const RowChoice& rows = m_session.choice().rows;
    const SampleContentPtr& content = m_session.content();
    if (std::exchange(m_applied, rows.where) != rows.where || !content) {
        m_where->setText(QString::fromStdString(rows.where));
        m_rejection.clear();
    }
    const SampleTable::Column* sorted = content && rows.sortBy ? content->table.find(*rows.sortBy) : nullptr;
    m_sort->setCurrentIndex(
        rows.sortBy ? m_sort->findData(QByteArray::fromStdString(sorted ? sorted->name : *rows.sortBy)) : 0);
    m_descending->setChecked(rows.isDescending);
    m_descending->setText(rows.isDescending ? u"↓"_qs : u"↑"_qs);
    m_shuffle->setChecked(rows.shuffleSeed.has_value());
    m_mistakes->setChecked(rows.onlyMistakes);
    m_mistakes->setVisible(rows.onlyMistakes || (content && content->predictions));
    showConditions();
    summarise();
}

/// The filters that no control in the bar shows, each as a button that drops it.
void SampleBar::showConditions() {
    const RowChoice& rows = m_session.choice().rows;
    const SampleContentPtr& content = m_session.content();
    std::vector<std::pair<QString, std::function<void(RowChoice&)>>> conditions;
    for (const auto& [name, condition] : rows.conditions)
        conditions.emplace_back(shownText(condition),
                                [column = name](RowChoice& own) { own.conditions.erase(column); });
    const auto nameOf = [](const std::vector<SampleClass>& classes, const std::string& label) {
        const auto own = std::ranges::find(classes, label, &SampleClass::label);
        return shownText(own != classes.end() ? own->name : label);
    };
    if (!rows.classes.empty() && content)
        conditions.emplace_back(rows.classes.size() == 1 ? nameOf(content->dataset->classes, rows.classes[0])
                                                         : tr("%1 classes").arg(rows.classes.size()),
                                [](RowChoice& own) { own.classes.clear(); });
    if (rows.predictedClass && content && content->predictions)
        conditions.emplace_back(u"→ "_qs + nameOf(content->predictions->classes, *rows.predictedClass),
                                [](RowChoice& own) { own.predictedClass.reset(); });
    if (rows.hidesExcluded)
        conditions.emplace_back(tr("Not excluded"), [](RowChoice& own) { own.hidesExcluded = false; });
    constexpr size_t most = 3;
    if (conditions.size() > most) {
        const auto rest = std::vector(conditions.begin() + most - 1, conditions.end());
        conditions.resize(most - 1);
        conditions.emplace_back(tr("%1 more").arg(rest.size()), [rest](RowChoice& own) {
            for (const auto& each : rest)
                each.second(own);
        });
    }
    while (const QLayoutItem* item = m_conditions->takeAt(0)) {
        item->widget()->hide();
        item->widget()->deleteLater(); // Its click may be what has led here.
        delete item;
    }
    for (const auto& [text, drop] : conditions) {
        const QString brief = fontMetrics().elidedText(text, Qt::ElideMiddle, 9 * fontMetrics().height());
        QToolButton* button = framedButton("condition", plainActionText(brief) + u" ✕"_qs, {}, false);
        button->setToolTip(plainToolTip(tr("Drop this filter: %1").arg(text)));
        button->setAccessibleName(tr("Drop this filter: %1").arg(text));
        button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
        button->setMinimumWidth(30);
        connect(button, &QToolButton::clicked, this,
                [this, edit = drop] { m_session.change([&](SampleChoice& choice) { edit(choice.rows); }); });
        m_conditions->addWidget(button);
    }
}

void SampleBar::summarise() {
    const SampleContentPtr& content = m_session.content();
    const RowChoice& rows = m_session.choice().rows;
    const bool isFiltered = rows != rows.unfiltered();
    QStringList parts;
    if (content) {
        const auto shown = std::ssize(m_session.rows()->samples);
        if (!rows.only.empty())
            parts << (m_session.finding() ? m_session.finding()->title : tr("Chosen samples"));
        else if (content->own().known && !isFiltered)
            parts << shownText(content->own().known->title);
        const bool isPart = rows.only.empty() && (isFiltered || shown != content->table.count);
        parts << (isPart ? tr("%1 of %2")
                               .arg(shownText(formatCount(shown)),
                                    shownText(formatCount(content->table.count, "sample")))
                         : shownText(formatCount(shown, "sample"))) +
                     (content->anchor.source->traits().isListedLazily ? tr(" so far") : QString());
        if (!m_session.selected().empty())
            parts << tr("%1 selected").arg(shownText(formatCount(std::ssize(m_session.selected()))));
        const auto excluded = std::ranges::count_if(editsOf(*content->edits, content->own()),
                                                    [](const auto& each) { return each.second.isExcluded; });
        if (excluded > 0 && rows.only.empty())
            parts << tr("%1 excluded").arg(shownText(formatCount(excluded))) +
                         (isPart ? tr(" in all") : QString());
    }
    m_summary->setText(parts.join(u" · "));
    m_showAll->setVisible(isFiltered);
    const std::optional<Error> problem = m_session.problem();
    const QString fault = m_rejection.isEmpty() && problem ? sentenceOf(*problem) : m_rejection;
    m_problem.follow(m_session.isActive() ? fault : QString(), true);
}

} // namespace tg::ui
