#include "ui/views/gallery/sample_detail.h"

#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/qimage.h"

#include <QBoxLayout>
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
    : m_title(new ElidedLabel), m_mode(new QComboBox), m_canvas(new PixelCanvas), m_note(noteLabel()),
      m_reading(jobs) {
    m_title->setObjectName("sampleTitle");
    m_mode->setObjectName("detailMode");
    m_mode->setAccessibleName(tr("What the enlarged sample shows"));
    m_mode->addItems({tr("Picture"), tr("Raw values"), tr("Normalised values")});
    m_note->setForegroundRole(QPalette::PlaceholderText);
    m_note->hide();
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
    column->addWidget(m_note);
    column->addWidget(m_mode);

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
    m_sample = std::move(sample);
    m_nextTitle = title;
    read();
}

void SampleDetail::showSample(const SampleModel& model, const QModelIndex& row) {
    const SampleRef sample = row.isValid() ? model.samples()[row.row()] : SampleRef();
    const Split* split = row.isValid() ? &model.dataset()->splits[sample.split] : nullptr;
    const auto layout = split ? split->uprightLayout() : std::nullopt;
    const auto scale = layout ? model.scales().of(split->images) : std::nullopt;
    showSample(scale ? Sample{split->images, sample.index, *layout, *scale} : Sample(),
               row.data(Qt::AccessibleTextRole).toString());
}

bool SampleDetail::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::Resize)
        return false;
    const QSize room = (static_cast<QResizeEvent*>(event)->size() * devicePixelRatio()).expandedTo({1, 1});
    const QSize least = room.boundedTo(std::exchange(m_room, room));
    if (m_sample.layout.width > least.width() || m_sample.layout.height > least.height())
        read();
    return false;
}

void SampleDetail::read() {
    using Reading = std::pair<PixelCanvas::Content, std::optional<Normalisation>>;
    const bool normalises = Mode(m_mode->currentIndex()) == Mode::Normalised;
    // The title changes with the picture, so that it never names another sample.
    const auto present = [this, normalises](Result<Reading> reading) {
        m_title->setText(m_nextTitle);
        m_canvas->setContent(reading ? std::move(reading->first) : PixelCanvas::Content());
        if (reading)
            m_normalisation = reading->second;
        m_note->setText(reading ? formulaOf(m_normalisation.value_or(Normalisation()))
                                : sentenceOf(reading.error()));
        m_note->setVisible(!reading || (normalises && m_normalisation));
    };
    if (!m_sample.images) {
        m_reading.cancel();
        present(Reading({}, m_normalisation));
        return;
    }
    // Values need a cell each, and the canvas grows for them.
    const QSize room = Mode(m_mode->currentIndex()) == Mode::Picture ? m_room : QSize(INT_MAX, INT_MAX);
    m_reading.start(
        {Priority::OnScreen, tr("Reading a sample")},
        [sample = m_sample, room, normalises, normaliser = m_normaliser, known = m_normalisation](Job& job) {
            const Block raw = readSamples(*sample.images, SampleList{sample.index}, job);
            Reading reading{
                {toQImage(paintSample(raw, 0, sample.layout, sample.scale, room)), sample.layout, raw},
                known};
            if (normalises) {
                reading.second = known ? *known : normaliser(job);
                reading.first.values = normalised(raw, *reading.second);
                reading.first.isNearOne = true;
            }
            return reading;
        },
        present);
}

} // namespace tg::ui
