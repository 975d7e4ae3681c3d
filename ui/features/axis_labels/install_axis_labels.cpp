#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/state/axis_text.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPushButton>

namespace tg::ui {
namespace {

constexpr size_t mostCandidates = 5000;

/// Text comes first, since a checkpoint may have hundreds of other arrays of one length.
std::vector<AxisLabels> candidatesIn(const std::vector<ArrayRef>& sources, int axis, int64_t length,
                                     Job& job) {
    std::vector<AxisLabels> words;
    std::vector<AxisLabels> numbers;
    for (const ArrayRef& open : sources) {
        open.source->forEachArray(job, [&](const ArrayPtr& array) {
            job.checkCancelled();
            std::vector<AxisLabels>& list = array->dtype == DType::String ? words : numbers;
            if (canLabel(*array, length) && list.size() < mostCandidates)
                list.push_back({axis, open.location, array->name});
            return true;
        });
    }
    words.insert(words.end(), numbers.begin(), numbers.end());
    words.resize(std::min(words.size(), mostCandidates));
    return words;
}

/// Asks which axis to label, and offers the 1-D arrays of its length in the open sources.
class AxisLabelDialog : public QDialog {
public:
    explicit AxisLabelDialog(Workbench& workbench)
        : QDialog(&workbench), m_workbench(workbench), m_axis(new QComboBox), m_array(new QComboBox),
          m_note(noteLabel(2)), m_shape(workbench.state().slicing().shape()), m_listing(workbench.jobs()) {
        setWindowTitle(tr("Label an Axis"));
        setObjectName("axisLabels");
        setAttribute(Qt::WA_DeleteOnClose);
        m_axis->setObjectName("axis");
        m_array->setObjectName("labels");
        for (QComboBox* box : {m_axis, m_array}) {
            box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
            box->setMinimumContentsLength(36);
        }
        for (int axis = 0; axis < std::ssize(m_shape); ++axis)
            m_axis->addItem(axisName(*workbench.state().reshapedArray().array, axis) +
                            shownText(", of length " + formatCount(m_shape[axis])));
        m_axis->setCurrentIndex(std::max(0, workbench.state().slicing().plane().columnAxis));
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        m_ok = buttons->button(QDialogButtonBox::Ok);
        m_ok->setObjectName("label");
        auto* form = new QFormLayout(this);
        form->addRow(tr("&Axis"), m_axis);
        form->addRow(tr("&Labels"), m_array);
        form->addRow(QString(), m_note);
        form->addRow(buttons);
        connect(m_axis, &QComboBox::currentIndexChanged, this, &AxisLabelDialog::listCandidates);
        connect(buttons, &QDialogButtonBox::accepted, this, &AxisLabelDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        listCandidates();
    }

    void accept() override {
        if (!m_ok->isEnabled())
            return;
        if (m_array->currentIndex() > 0)
            m_workbench.navigator().adjust(LabelAxis{m_candidates[m_array->currentIndex() - 1]});
        else
            m_workbench.navigator().adjust(UnlabelAxis{m_axis->currentIndex()});
        QDialog::accept();
    }

private:
    void listCandidates() {
        m_array->clear();
        m_array->addItem(tr("Its own"));
        m_ok->setEnabled(false);
        showNote(*m_note, tr("Looking for arrays of this length…"));
        std::vector<ArrayRef> sources;
        for (const OpenSource& open : m_workbench.sources().all()) {
            if (open.source && !open.source->traits().hasRowGroups)
                sources.push_back({open.location, open.source});
        }
        const int axis = m_axis->currentIndex();
        m_listing.start(
            {},
            [sources, axis, length = m_shape[axis]](Job& job) {
                return candidatesIn(sources, axis, length, job);
            },
            [this](const Result<std::vector<AxisLabels>>& found) { offer(found); });
    }

    void offer(const Result<std::vector<AxisLabels>>& found) {
        m_candidates = found ? *found : std::vector<AxisLabels>();
        for (const AxisLabels& labels : m_candidates) {
            const OpenSource* open = m_workbench.sources().find(labels.location);
            const bool isElsewhere = open && labels.location != m_workbench.shown().location;
            m_array->addItem(shownText(labels.array) +
                             (isElsewhere ? tr(" in %1").arg(open->title()) : QString()));
            if (std::ranges::count(m_workbench.state().labels(), labels) > 0)
                m_array->setCurrentIndex(m_array->count() - 1);
        }
        m_ok->setEnabled(true);
        showNote(*m_note,
                 !found                 ? sentenceOf(found.error())
                 : m_candidates.empty() ? tr("No open source has a 1-D array of this length.")
                 : m_candidates.size() == mostCandidates
                     ? tr("These are the first %1. --axis-labels takes any other.").arg(mostCandidates)
                     : QString(),
                 !found);
    }

    Workbench& m_workbench;
    QComboBox* m_axis;
    QComboBox* m_array;
    QLabel* m_note;
    QPushButton* m_ok = nullptr;
    Shape m_shape;
    std::vector<AxisLabels> m_candidates;
    LatestJob m_listing;
};

} // namespace

void installAxisLabels(Workbench& workbench) {
    auto* action = new QAction(QObject::tr("&Label an Axis…"), &workbench);
    action->setObjectName("labelAxis");
    action->setEnabled(false);
    QObject::connect(action, &QAction::triggered, &workbench,
                     [&workbench] { (new AxisLabelDialog(workbench))->open(); });
    QObject::connect(&workbench, &Workbench::viewChanged, action, [action, &workbench] {
        action->setEnabled(workbench.state().usesSlice() && !workbench.state().slicing().shape().empty());
    });
    workbench.addMenuAction(Workbench::Menu::View, action);
}

} // namespace tg::ui
