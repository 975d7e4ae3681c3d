#include "ui/features/samples/columns/chart_list.h"
#include "ui/features/samples/sample_tools.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLineEdit>

namespace tg::ui {
namespace {

/// The histograms, below a box that finds a column among many.
class ColumnPanel final : public QWidget {
public:
    explicit ColumnPanel(Workbench& workbench)
        : m_session(workbench.samples()), m_find(new QLineEdit), m_charts(new ChartList(workbench)),
          m_note(noteLabel()) {
        m_find->setObjectName("findColumn");
        m_find->setAccessibleName(tr("Find a column"));
        m_find->setClearButtonEnabled(true);
        m_find->hide();
        m_note->setObjectName("columnsNote");
        m_note->setForegroundRole(QPalette::PlaceholderText);
        m_note->hide();
        auto* layout = new QVBoxLayout(this);
        layout->setContentsMargins({});
        layout->setSpacing(3);
        layout->addWidget(m_find);
        layout->addWidget(m_charts);
        layout->addWidget(m_note);
        connect(m_find, &QLineEdit::textChanged, this, &ColumnPanel::list);
        connect(&m_session, &SampleSession::contentChanged, this, &ColumnPanel::follow);
        connect(&m_session, &SampleSession::activeChanged, this, &ColumnPanel::follow);
    }

protected:
    void showEvent(QShowEvent*) override { follow(); }

private:
    void follow() {
        const SampleContentPtr content = m_session.isActive() ? m_session.content() : nullptr;
        if (content && m_listed.lock() == content)
            return;
        if (!content || !isVisible()) {
            m_listed.reset();
            m_columns.clear();
            return m_charts->setColumns({}, true);
        }
        constexpr size_t few = 8;
        m_listed = content;
        m_columns = chartedColumns(*content);
        m_find->setVisible(m_columns.size() > few);
        m_find->setPlaceholderText(
            tr("Find among %1").arg(shownText(formatCount(std::ssize(m_columns), "column"))));
        if (const QSignalBlocker blocker(m_find);
            std::exchange(m_source, content->anchor.location) != content->anchor.location ||
            m_find->isHidden())
            m_find->clear();
        list();
    }

    void list() {
        // A layout cannot be much taller than this many.
        constexpr size_t most = 1000;
        const QString wanted = m_find->text().trimmed();
        std::vector<ChartedColumn> listed;
        int64_t more = 0;
        for (const ChartedColumn& column : m_columns) {
            const QString name = wanted.isEmpty() ? QString() : QString::fromStdString(column.name);
            if (!name.contains(wanted, Qt::CaseInsensitive) && !wanted.isEmpty())
                continue;
            const bool isTheName = !wanted.isEmpty() && name.size() == wanted.size();
            listed.insert(isTheName ? listed.begin() : listed.end(), column);
            if (listed.size() > most) {
                listed.pop_back();
                ++more;
            }
        }
        m_note->setText(more > 0 ? tr("%1 more: find them by name.").arg(shownText(formatCount(more)))
                                 : tr("No column has that in its name."));
        m_note->setVisible(more > 0 || (listed.empty() && !m_columns.empty()));
        m_charts->setColumns(std::move(listed));
    }

    SampleSession& m_session;
    QLineEdit* m_find;
    ChartList* m_charts;
    QLabel* m_note;
    std::weak_ptr<const SampleContent> m_listed;
    Location m_source;
    std::vector<ChartedColumn> m_columns;
};

} // namespace

void installColumns(Workbench& workbench, SampleTools& tools) {
    tools.addToFilters(new ColumnPanel(workbench));
}

} // namespace tg::ui
