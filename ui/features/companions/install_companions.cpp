#include "core/render/mask.h"
#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/support/text.h"
#include "ui/views/plot/lines_view.h"
#include "ui/views/plot/planes_view.h"
#include "ui/views/scatter/scatter_view.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QDialogButtonBox>
#include <QFormLayout>

namespace tg::ui {
namespace {

constexpr size_t mostOffered = 5000;

/// Offers the arrays of the open sources that can be the mask, or the x, of the array on show.
class CompanionDialog : public QDialog {
public:
    CompanionDialog(Workbench& workbench, Companion::Role role)
        : QDialog(&workbench), m_workbench(workbench), m_role(role), m_array(new QComboBox),
          m_note(noteLabel(2)), m_listing(workbench.jobs()) {
        setWindowTitle(isForMask() ? tr("Overlay a Mask") : tr("Scatter Against"));
        setObjectName("companion");
        setAttribute(Qt::WA_DeleteOnClose);
        m_array->setObjectName("array");
        m_array->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        m_array->setMinimumContentsLength(36);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        m_ok = buttons->button(QDialogButtonBox::Ok);
        m_ok->setObjectName("ok");
        m_ok->setEnabled(false);
        auto* form = new QFormLayout(this);
        form->addRow(isForMask() ? tr("&Mask") : tr("Along &x"), m_array);
        form->addRow(QString(), m_note);
        form->addRow(buttons);
        connect(buttons, &QDialogButtonBox::accepted, this, &CompanionDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        list();
    }

    void accept() override {
        if (!m_ok->isEnabled())
            return;
        SetCompanions intent{m_role, {}, isForMask() ? "" : "scatter"};
        if (m_array->currentIndex() < std::ssize(m_candidates))
            intent.companions = {m_candidates[m_array->currentIndex()]};
        m_workbench.navigator().adjust(intent);
        QDialog::accept();
    }

private:
    bool isForMask() const { return m_role == Companion::Role::Mask; }

    void list() {
        showNote(*m_note, tr("Looking for arrays that fit…"));
        std::vector<ArrayRef> sources;
        for (const OpenSource& open : m_workbench.sources().all()) {
            if (open.source && !open.source->traits().hasRowGroups)
                sources.insert(open.location == m_workbench.shown().location ? sources.begin()
                                                                             : sources.end(),
                               {open.location, open.source});
        }
        const ViewState& state = m_workbench.state();
        const auto work = [sources, selected = m_workbench.selectedRows(), role = m_role,
                           shown = state.shown(),
                           array = isForMask() ? state.drawn().array : state.reshapedArray().array,
                           plane = state.drawnSlicing().plane()](Job& job) {
            std::vector<Companion> found;
            const auto consider = [&](const Location& location, const Array& other) {
                job.checkCancelled();
                const auto check = [&] {
                    if (role == Companion::Role::Mask)
                        maskAxes(other, *array, plane);
                    else
                        requirePairs(other, *array);
                };
                const Companion choice{role, location, other.name};
                if ((location != shown.location || other.name != shown.array->name) && attempt(check) &&
                    std::ranges::count(found, choice) == 0)
                    found.push_back(choice);
                return found.size() < mostOffered;
            };
            for (const ArrayRef& row : selected) {
                if (!consider(row.location, *row.array))
                    return found;
            }
            for (const ArrayRef& open : sources)
                open.source->forEachArray(job, [&](const ArrayPtr& other) {
                    return found.size() < mostOffered && consider(open.location, *other);
                });
            return found;
        };
        m_listing.start({}, work, [this](const Result<std::vector<Companion>>& found) { offer(found); });
    }

    void offer(const Result<std::vector<Companion>>& found) {
        m_candidates = found ? *found : std::vector<Companion>();
        for (const Companion& each : m_candidates) {
            const OpenSource* open = m_workbench.sources().find(each.location);
            const bool isElsewhere = open && each.location != m_workbench.shown().location;
            m_array->addItem(shownText(each.array) +
                             (isElsewhere ? tr(" in %1").arg(open->title()) : QString()));
            if (std::ranges::count(m_workbench.state().companions(), each) > 0)
                m_array->setCurrentIndex(m_array->count() - 1);
        }
        if (isForMask())
            m_array->addItem(tr("No mask"));
        m_ok->setEnabled(m_array->count() > 0);
        const QString none = isForMask()
                                 ? tr("No open source has an integer or bool array of a shape that fits.")
                                 : tr("No open source has another array with as many values.");
        showNote(*m_note,
                 !found                 ? sentenceOf(found.error())
                 : m_candidates.empty() ? none
                 : m_candidates.size() == mostOffered
                     ? tr("These are the first %1. Select any other in the tree.").arg(mostOffered)
                     : QString(),
                 !found);
    }

    Workbench& m_workbench;
    Companion::Role m_role;
    QComboBox* m_array;
    QLabel* m_note;
    QPushButton* m_ok = nullptr;
    std::vector<Companion> m_candidates;
    LatestJob m_listing;
};

/// With one row selected, it takes the other lines away.
void plotSelectedRows(Workbench& workbench) {
    std::vector<ArrayRef> rows = workbench.selectedRows();
    if (rows.empty() || std::ssize(rows) > LinesView::mostLines)
        return workbench.notify(QObject::tr("Select up to %1 arrays in the tree first, with Ctrl or Shift.")
                                    .arg(LinesView::mostLines));
    for (const ArrayRef& row : rows) {
        // One that has a warning can still be the array on show, and ask.
        if (const Result<Done> fits = attempt([&] { requirePlottable(*row.array); });
            !fits && rows.size() > 1)
            return workbench.notify(sentenceOf(fits.error()), true);
    }
    // The longest gives the x axis.
    const auto longest = std::ranges::max_element(rows, {}, [](const ArrayRef& row) {
        return row.array->shape.empty() ? 0 : std::ranges::max(row.array->shape);
    });
    const ArrayRef first = *longest;
    rows.erase(longest);
    ShowAs view{.array = first.array->name, .view = "lines"};
    for (const ArrayRef& row : rows)
        view.companions.push_back({Companion::Role::Line, row.location, row.array->name});
    workbench.navigator().showArray(first, view);
}

} // namespace

void installCompanions(Workbench& workbench) {
    auto* scatter = new ScatterView(workbench.jobs());
    workbench.addView(new LinesView(workbench.jobs()));
    workbench.addView(new PlanesView(workbench.jobs()));
    workbench.addView(scatter);

    const auto add = [&](const char* name, const QString& text, const char* keys, auto isEnabled, auto act) {
        auto* action = new QAction(text, &workbench);
        action->setObjectName(name);
        action->setShortcut(QKeySequence(keys));
        action->setEnabled(false);
        QObject::connect(action, &QAction::triggered, &workbench, act);
        QObject::connect(&workbench, &Workbench::viewChanged, action, [action, isEnabled, &workbench] {
            action->setEnabled(workbench.state().view() && isEnabled(workbench.state()));
        });
        workbench.addMenuAction(Workbench::Menu::Analyse, action);
    };
    add(
        "plotSelected", QObject::tr("Plot Selected Arra&ys as Lines"), "Ctrl+Shift+G",
        [](const ViewState&) { return true; }, [&workbench] { plotSelectedRows(workbench); });
    add(
        "scatterAgainst", QObject::tr("Scatter Agains&t…"), "Ctrl+Shift+X",
        [scatter](const ViewState& state) { return scatter->accepts(state.reshapedArray()); },
        [&workbench] { (new CompanionDialog(workbench, Companion::Role::X))->open(); });
    add(
        "overlayMask", QObject::tr("Overlay a Mas&k…"), "Ctrl+M",
        [](const ViewState& state) {
            return QStringList{"heatmap", "image", "planes"}.contains(state.view()->traits().id);
        },
        [&workbench] { (new CompanionDialog(workbench, Companion::Role::Mask))->open(); });
}

} // namespace tg::ui
