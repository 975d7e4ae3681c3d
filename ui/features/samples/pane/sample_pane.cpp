#include "ui/features/samples/pane/sample_pane.h"

#include "core/engine/region.h"
#include "ui/features/samples/filters/class_list.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/record_page.h"
#include "ui/widgets/samples/sample_detail.h"

#include <QBoxLayout>
#include <QLabel>
#include <QMouseEvent>
#include <QSplitter>

namespace tg::ui {

SamplePane::SamplePane(JobRunner& jobs, SampleSession& session, ClassList& classes)
    : m_session(session), m_classes(classes), m_model(jobs), m_detail(new SampleDetail(jobs)),
      m_title(new ElidedLabel), m_values(new RecordPage(jobs, RecordPage::Detail::Full)),
      m_column(new QVBoxLayout(this)) {
    m_title->setObjectName("rowTitle");
    m_values->setObjectName("sampleValues");
    m_values->setAccessibleName(tr("The values of the current sample"));
    auto* parts = new QSplitter(Qt::Vertical);
    parts->setChildrenCollapsible(false);
    parts->addWidget(m_detail);
    parts->addWidget(m_values);
    parts->setSizes({5200, 4800});
    m_column->setContentsMargins(4, 6, 4, 2);
    m_column->addWidget(m_title);
    m_column->addWidget(parts, 1);

    m_detail->findChild<PixelCanvas*>()->installEventFilter(this);
    connect(m_detail, &SampleDetail::readout, this, &SamplePane::readout);
    connect(m_detail, &SampleDetail::valuesShown, this, &SamplePane::pixelValuesShown);
    connect(&session, &SampleSession::activeChanged, this, &SamplePane::showSample);
    connect(&session, &SampleSession::selectionChanged, this, &SamplePane::showSample);
    connect(&session, &SampleSession::choiceChanged, this,
            [this] { m_model.scales().setLimits(m_session.choice().limits); });
    connect(&m_model.scales(), &SampleScales::changed, this, &SamplePane::showPicture);
    connect(&classes, &ClassList::meansArrived, this, &SamplePane::showPicture);
}

void SamplePane::addSection(QWidget* section) {
    m_column->addWidget(section);
}

QWidget& SamplePane::picture() const {
    return *m_detail;
}

bool SamplePane::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::MouseButtonDblClick ||
        static_cast<QMouseEvent*>(event)->button() != Qt::LeftButton)
        return false;
    // The mean of a class is no sample.
    if (const std::optional<SampleRef> sample = m_session.subject(); sample && m_values->isEnabled())
        m_session.openImage(*sample);
    return true;
}

void SamplePane::showSample() {
    const SampleContentPtr content = m_session.isActive() ? m_session.content() : nullptr;
    const std::optional<SampleRef> sample = m_session.subject();
    const bool hasImages = content && m_session.hasImages();
    if (std::exchange(m_content, content) != content) {
        m_detail->setNormaliser(!hasImages
                                    ? SampleDetail::Normaliser()
                                    : [dataset = content->dataset, pairs = content->pairs](Job& job) {
                                          return defaultNormalisation(dataset->splits[0], pairs, job).values;
                                      });
    }
    if (content) {
        m_detail->setVisible(hasImages);
        m_title->setVisible(!hasImages);
    }
    // Each column of a remote table is a download of its own.
    const bool waits = sample && !m_session.current() && m_session.selected().empty() &&
                       std::ranges::any_of(content->table.columns, [](const SampleTable::Column& column) {
                           return isRemote(*column.values);
                       });
    m_title->setText(waits    ? tr("Choose a sample to see its values")
                     : sample ? tr("Sample %1").arg(sample->index)
                              : QString());
    m_model.setSamples(hasImages ? content->dataset : nullptr,
                       hasImages && sample ? std::vector{*sample} : std::vector<SampleRef>());
    showPicture();
    showValues(waits ? std::nullopt : sample);
}

std::optional<int32_t> SamplePane::classOnShow() const {
    const std::vector<std::string>& chosen = m_session.choice().rows.classes;
    const RowChoice& rows = m_session.choice().rows;
    RowChoice onlyThat = rows.unfiltered();
    onlyThat.classes = chosen;
    if (chosen.size() != 1 || m_session.current() || !m_session.selected().empty() || rows != onlyThat)
        return std::nullopt;
    const std::vector<SampleClass>& classes = m_content->dataset->classes;
    const auto own = std::ranges::find(classes, chosen[0], &SampleClass::label);
    return own != classes.end() ? std::optional(static_cast<int32_t>(own - classes.begin())) : std::nullopt;
}

void SamplePane::showPicture() {
    const DatasetPtr& dataset = m_model.dataset();
    const auto scale = dataset ? m_model.scales().of(dataset->splits[0].images) : std::nullopt;
    m_classes.setScale(scale);
    const Block* means = m_classes.means();
    const std::optional<int32_t> chosen = scale && means ? classOnShow() : std::nullopt;
    m_values->setEnabled(!chosen);
    if (!chosen)
        return m_detail->showSample(m_model, m_model.index(0));
    m_detail->showSample({arrayOf("means", *means), *chosen, *dataset->splits[0].uprightLayout(), *scale},
                         tr("Mean of class %1").arg(shownText(dataset->classes[*chosen].caption())));
    m_values->clear();
}

void SamplePane::showValues(const std::optional<SampleRef>& sample) {
    // A sample of another split has no columns here, and the mean of a class has no values.
    if (!sample || sample->split != 0 || !m_values->isEnabled())
        return m_values->clear();
    auto columns = std::make_shared<std::vector<SampleTable::Column>>(m_content->listedColumns());
    if (m_session.hasImages())
        std::erase_if(*columns, [&](const SampleTable::Column& column) {
            return column.values == m_content->own().images;
        });
    // What says most in least room comes first.
    const ModelColumns none;
    const ModelColumns& model = m_content->model ? *m_content->model : none;
    std::ranges::stable_sort(*columns, {}, [&](const SampleTable::Column& column) {
        const std::array leading{std::string_view(m_content->labelColumn), std::string_view(model.predicted),
                                 std::string_view(model.confidence)};
        return std::ranges::find(leading, column.name) - leading.begin() +
               (column.values->shape.size() > 1 ? 10 : 0);
    });
    m_values->showFields(static_cast<int>(columns->size()), [columns, index = sample->index](int place) {
        return RecordField{(*columns)[place].name, (*columns)[place].values, {Range::only(index)}};
    });
}

} // namespace tg::ui
