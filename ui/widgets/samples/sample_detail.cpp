#include "ui/widgets/samples/sample_detail.h"

#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QResizeEvent>
#include <QScrollArea>
#include <QScrollBar>

namespace tg::ui {
namespace {

QString formulaOf(const Normalisation& used) {
    return QString("(x%1 %2 %3) / %4")
        .arg(used.divisor == 1 ? "" : QString(" / %1").arg(used.divisor), used.mean < 0 ? "+" : "−")
        .arg(std::abs(used.mean))
        .arg(used.deviation);
}

} // namespace

SampleDetail::SampleDetail(JobRunner& jobs)
    : m_title(new ElidedLabel), m_mode(new QComboBox), m_canvas(new PixelCanvas),
      m_path(new ElidedLabel(QPalette::WindowText, Qt::ElideLeft)), m_facts(noteLabel()), m_note(noteLabel()),
      m_showsMask(new QCheckBox(tr("Mask"))), m_reading(jobs) {
    m_title->setObjectName("sampleTitle");
    m_mode->setObjectName("detailMode");
    m_mode->setAccessibleName(tr("What the enlarged sample shows"));
    m_mode->addItems({tr("Picture"), tr("Raw values"), tr("Normalised values")});
    m_path->setObjectName("samplePath");
    m_facts->setObjectName("sampleFacts");
    m_facts->setForegroundRole(QPalette::PlaceholderText);
    m_note->setObjectName("sampleNote");
    m_showsMask->setObjectName("showsMask");
    m_showsMask->setToolTip(tr("Draw the sample's mask over it"));
    m_showsMask->setChecked(true);
    for (QWidget* part : std::initializer_list<QWidget*>{m_path, m_facts, m_note, m_showsMask})
        part->hide();
    auto* scroller = new QScrollArea;
    scroller->setAccessibleName(tr("The enlarged sample"));
    scroller->setWidget(m_canvas);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->installEventFilter(this);
    // The corners of a sample are mostly blank.
    for (QScrollBar* bar : {scroller->horizontalScrollBar(), scroller->verticalScrollBar()})
        connect(bar, &QScrollBar::rangeChanged, bar, [bar](int, int end) { bar->setValue(end / 2); });
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_title);
    column->addWidget(scroller, 1);
    column->addWidget(m_path);
    column->addWidget(m_facts);
    column->addWidget(m_note);
    auto* controls = new QHBoxLayout;
    controls->addWidget(m_mode, 1);
    controls->addWidget(m_showsMask);
    column->addLayout(controls);

    connect(m_showsMask, &QCheckBox::toggled, m_canvas, &PixelCanvas::setShowsMask);
    connect(m_canvas, &PixelCanvas::valuesWanted, this, [this] {
        if (!std::exchange(m_wantsValues, true))
            read();
    });
    connect(m_canvas, &PixelCanvas::readout, this, &SampleDetail::readout);
    connect(m_mode, &QComboBox::currentIndexChanged, this, [this](int mode) {
        m_canvas->setShowsValues(Mode(mode) != Mode::Picture);
        Q_EMIT valuesShown(Mode(mode) != Mode::Picture);
        read();
    });
}

void SampleDetail::setNormaliser(Normaliser normaliser) {
    m_reading.cancel();
    m_normaliser = std::move(normaliser);
    m_normalisation.reset();
}

void SampleDetail::setMode(Mode mode) {
    m_mode->setCurrentIndex(static_cast<int>(mode));
}

void SampleDetail::showSample(Sample sample, const QString& title) {
    m_wantsValues = m_wantsValues && title == m_nextTitle;
    m_sample = std::move(sample);
    m_nextTitle = title;
    read();
}

void SampleDetail::showSample(const SampleModel& model, const QModelIndex& row) {
    const SampleRef sample = row.isValid() ? model.samples()[row.row()] : SampleRef();
    const Split* split = row.isValid() ? &model.dataset()->splits[sample.split] : nullptr;
    const QString title = row.data(Qt::AccessibleTextRole).toString();
    if (split && split->images->pictures())
        return showSample({.images = split->images, .index = sample.index, .masks = split->masks}, title);
    const auto layout = split ? split->uprightLayout() : std::nullopt;
    const auto scale = layout ? model.scales().of(split->images) : std::nullopt;
    showSample(scale ? Sample{split->images, sample.index, *layout, *scale} : Sample(), title);
}

bool SampleDetail::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::Resize)
        return false;
    const QSize room = (static_cast<QResizeEvent*>(event)->size() * devicePixelRatio()).expandedTo({1, 1});
    const QSize least = room.boundedTo(std::exchange(m_room, room));
    const ImageLayout& layout = m_canvas->sampleLayout();
    if (m_reading.isRunning() || layout.width > least.width() || layout.height > least.height())
        read();
    return false;
}

void SampleDetail::read() {
    using Reading = std::pair<EnlargedSample, std::optional<Normalisation>>;
    if (!m_sample.images) {
        m_reading.cancel();
        return present(EnlargedSample());
    }
    const Mode mode{m_mode->currentIndex()};
    // Values need a cell each, and the canvas grows for them.
    const QSize room = mode == Mode::Picture ? m_room : QSize(INT_MAX, INT_MAX);
    m_reading.start(
        {Priority::OnScreen, tr("Reading a sample")},
        [sample = m_sample, room, mode, needsValues = m_wantsValues || mode != Mode::Picture,
         normaliser = m_normaliser, known = m_normalisation](Job& job) {
            Reading reading{sample.read(room, needsValues, job), known};
            if (PixelCanvas::Content& content = reading.first.content;
                mode == Mode::Normalised && content.values.count() > 0) {
                reading.second = known ? *known : normaliser(job);
                content.values = normalised(content.values, *reading.second);
                content.isNearOne = true;
            }
            return reading;
        },
        [this](Result<Reading> reading) {
            if (!reading)
                return present(reading.error());
            m_normalisation = reading->second;
            present(std::move(reading->first));
        });
}

void SampleDetail::present(Result<EnlargedSample> sample) {
    EnlargedSample shown = sample ? std::move(*sample) : EnlargedSample{.problem = sample.error()};
    // The title changes with the picture, so that it never names another sample.
    m_title->setText(m_nextTitle);
    m_path->setText(shown.path);
    m_facts->setText(shown.facts);
    m_note->setText(shown.problem             ? sentenceOf(*shown.problem)
                    : shown.content.isNearOne ? formulaOf(m_normalisation.value_or(Normalisation()))
                                              : QString());
    m_note->setForegroundRole(shown.problem ? errorRole : QPalette::PlaceholderText);
    for (QLabel* label : {m_path, m_facts, m_note})
        label->setVisible(!label->text().isEmpty());
    m_showsMask->setVisible(m_sample.masks != nullptr);
    m_canvas->setContent(std::move(shown.content));
}

} // namespace tg::ui
