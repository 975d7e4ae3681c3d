#include "ui/features/datasets/batches_dialog.h"

#include "core/samples/even_samples.h"
#include "core/text/text.h"
#include "ui/features/export_choices.h"
#include "ui/features/workbench.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/views/gallery/range_bar.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/samples/sample_detail.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QSplitter>

namespace tg::ui {
namespace {

double numberIn(const QLineEdit* field) {
    const double number = typedNumber(field->text());
    if (!(std::abs(number) < 1e18))
        fail(ErrorKind::Usage, "the {} must be a number", field->objectName().toStdString());
    return number;
}

QHBoxLayout* rowOf(std::initializer_list<QWidget*> widgets, QWidget* filler = new QWidget) {
    auto* row = new QHBoxLayout;
    for (QWidget* widget : widgets)
        row->addWidget(widget);
    row->addWidget(filler, 1);
    return row;
}

} // namespace

struct BatchesDialog::Loaded {
    DatasetPtr dataset;
    double divisor = 1;
    Result<ChosenNormalisation> usual;
    std::vector<LeftOut> losses;
};

BatchesDialog::BatchesDialog(Workbench& workbench, const PairRequest& request,
                             const std::optional<Limits>& limits)
    : QDialog(&workbench), m_workbench(workbench), m_pairs(request), m_limit(new QComboBox),
      m_amount(new QLineEdit("64")), m_size(new QLineEdit), m_mean(new QLineEdit), m_deviation(new QLineEdit),
      m_origin(new ElidedLabel(QPalette::PlaceholderText)),
      m_shuffle(new QCheckBox(tr("Shuffle, with seed"))), m_seed(new QSpinBox), m_plan(noteLabel()),
      m_division(quietLabel()), m_losses(noteLabel()), m_batch(new QSpinBox), m_shapes(quietLabel()),
      m_grid(new SampleGrid(workbench.jobs())), m_detail(new SampleDetail(workbench.jobs())),
      m_write(new QPushButton(tr("&Write Batches…"))), m_loading(workbench.jobs()) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Batches of %1").arg(plainWindowTitle(shownText(request.shown.array->name))));
    layOut();
    connect(m_limit, &QComboBox::currentIndexChanged, this,
            [this](int limit) { m_amount->setText(limit == 0 ? "64" : "1 MiB"); });
    for (QLineEdit* field : {m_amount, m_mean, m_deviation})
        connect(field, &QLineEdit::textChanged, this, &BatchesDialog::plan);
    for (QLineEdit* field : {m_mean, m_deviation})
        connect(field, &QLineEdit::textEdited, m_origin, &QLabel::clear);
    connect(m_shuffle, &QCheckBox::toggled, this, &BatchesDialog::plan);
    connect(m_seed, &QSpinBox::valueChanged, this, &BatchesDialog::plan);
    connect(m_batch, &QSpinBox::valueChanged, this, &BatchesDialog::preview);
    connect(m_write, &QPushButton::clicked, this, &BatchesDialog::askWhere);
    m_grid->samples().scales().setLimits(limits);
    const auto enlarge = [this] { m_detail->showSample(m_grid->samples(), m_grid->currentIndex()); };
    connect(m_grid->selectionModel(), &QItemSelectionModel::currentChanged, this, enlarge);
    connect(&m_grid->samples().scales(), &SampleScales::changed, this, enlarge);
    connect(&m_grid->samples(), &SampleModel::failed, this,
            [this](const Error& error) { showNote(*m_plan, sentenceOf(error), true); });

    connect(m_size, &QLineEdit::editingFinished, this, [this] {
        if (m_size->text() != m_loadedSize)
            load();
    });
    load();
}

void BatchesDialog::load() {
    m_loadedSize = m_size->text();
    m_request.reset();
    m_write->setEnabled(false);
    m_batch->setEnabled(false);
    if (m_dataset)
        preview();
    m_dataset.reset();
    m_losses->hide();
    showNote(*m_plan, tr("Working out the mean and std…"), false);
    m_loading.start(
        {Priority::Background, tr("Preparing batches")},
        [request = m_pairs, typed = m_loadedSize.trimmed().toStdString()](Job& job) {
            const std::optional size = typed.empty() ? std::nullopt : std::optional(parsePictureSize(typed));
            request.shown.source->index(job);
            const PairRequest::Found found = request.find(job);
            EvenSamples even = evenSamples(found.pairs[found.current], found.pairs, size, job);
            const auto dataset = std::make_shared<const Dataset>(std::move(even.dataset));
            const Split& split = dataset->splits[0];
            std::vector<LeftOut> losses = lossesOf(*request.shown.source, {split}, job);
            losses.insert(losses.end(), even.leftOut.begin(), even.leftOut.end());
            return Loaded{dataset, pixelDivisor(split, even.pairs, job),
                          attempt([&] { return defaultNormalisation(split, even.pairs, job); }), losses};
        },
        [this](const Result<Loaded>& loaded) {
            loaded ? adopt(*loaded) : showNote(*m_plan, sentenceOf(loaded.error()), true);
        });
}

void BatchesDialog::adopt(const Loaded& loaded) {
    const Result<ChosenNormalisation>& usual = loaded.usual;
    m_origin->setText(usual ? shownText(usual->origin) : sentenceOf(usual.error()));
    // Every digit, so that the command line's batches are the same.
    m_mean->setText(usual ? shownText(formatFloat(usual->values.mean)) : QString());
    m_deviation->setText(usual ? shownText(formatFloat(usual->values.deviation)) : QString());
    m_dataset = loaded.dataset;
    m_divisor = loaded.divisor;
    m_division->setText(
        tr("The %1.").arg(shownText(describeDivision(*m_dataset->splits[0].images, m_divisor))));
    if (!loaded.losses.empty()) {
        const auto others = std::ssize(loaded.losses) - 1;
        showNote(*m_losses,
                 sentenceOf(loaded.losses.front().placed().within("the batches may lack samples")) +
                     (others > 0 ? tr(" The audit lists %1 more.").arg(others) : QString()),
                 true);
        m_losses->show();
    }
    plan();
}

void BatchesDialog::layOut() {
    m_limit->addItems({tr("Batch size"), tr("Memory budget")});
    m_seed->setRange(0, INT32_MAX);
    m_batch->setPrefix(tr("Preview batch "));
    for (const auto& [control, name] :
         std::initializer_list<std::pair<QWidget*, const char*>>{{m_limit, "limit"},
                                                                 {m_amount, "batch size"},
                                                                 {m_size, "resize"},
                                                                 {m_mean, "mean"},
                                                                 {m_deviation, "std"},
                                                                 {m_seed, "seed"},
                                                                 {m_batch, "batch"}}) {
        control->setObjectName(name);
        control->setAccessibleName(name);
    }
    for (QLineEdit* field : {m_mean, m_deviation})
        field->setMinimumWidth(fontMetrics().horizontalAdvance(u'0') * 21);
    m_division->setObjectName("division");
    m_losses->setObjectName("losses");
    m_losses->hide();
    m_plan->setObjectName("plan");
    m_size->setPlaceholderText(tr("height x width"));
    m_size->setMinimumWidth(fontMetrics().horizontalAdvance(m_size->placeholderText()) + 16);
    m_write->setObjectName("write");
    m_write->setEnabled(false);
    m_detail->setMode(SampleDetail::Mode::Normalised);
    m_grid->setSelectionMode(QAbstractItemView::SingleSelection);

    auto* body = new QSplitter;
    body->addWidget(m_grid);
    body->addWidget(m_detail);
    body->setSizes({500, 400});
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->addButton(m_write, QDialogButtonBox::ActionRole);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* column = new QVBoxLayout(this);
    column->addLayout(rowOf({m_limit, m_amount, plainLabel(tr("Resize to")), m_size, m_shuffle, m_seed}));
    column->addLayout(rowOf({plainLabel(tr("Mean")), m_mean, plainLabel(tr("Std")), m_deviation}, m_origin));
    column->addWidget(m_division);
    column->addWidget(m_plan);
    column->addWidget(m_losses);
    column->addLayout(rowOf({m_batch, m_shapes}));
    column->addWidget(body, 1);
    column->addWidget(new RangeBar(m_grid->samples(), [this](const std::optional<Limits>& limits) {
        m_grid->samples().scales().setLimits(limits);
    }));
    column->addWidget(buttons);
    // Enter only ends a field.
    for (QPushButton* button : {m_write, buttons->button(QDialogButtonBox::Close)})
        button->setAutoDefault(false);
    resize(QSize(940, 640).boundedTo(m_workbench.size() * 0.9));
}

BatchRequest BatchesDialog::typedRequest() const {
    const Array& images = *m_dataset->splits[0].images;
    const BatchRequest request{
        m_limit->currentIndex() == 0
            ? BatchPlan::ofSize(images, static_cast<int64_t>(numberIn(m_amount)))
            : BatchPlan::ofBudget(images, parseByteSize(withDecimalPoint(m_amount->text()).toStdString())),
        {numberIn(m_mean), numberIn(m_deviation), m_divisor},
        m_shuffle->isChecked() ? std::optional<uint64_t>(m_seed->value()) : std::nullopt};
    if (request.normalisation.deviation <= 0)
        fail(ErrorKind::Usage, "the std must be above 0");
    return request;
}

void BatchesDialog::plan() {
    if (!m_dataset)
        return;
    const auto request = attempt([&] { return typedRequest(); });
    showNote(*m_plan, request ? shownText(request->plan.describe()) + '.' : sentenceOf(request.error()),
             !request);
    m_request = request && request->plan.samples > 0 ? std::optional(*request) : std::nullopt;
    const bool hasLabels = m_dataset->splits[0].labels != nullptr;
    if (!hasLabels)
        showNote(*m_plan,
                 tr("Batches need a class for each sample. Choose them under Labels in the gallery."), true);
    m_write->setEnabled(m_request && hasLabels);
    m_batch->setEnabled(m_request.has_value());
    if (m_request) {
        m_order = m_request->order();
        m_detail->setNormaliser([values = m_request->normalisation](Job&) { return values; });
        const QSignalBlocker blocker(m_batch);
        m_batch->setMaximum(static_cast<int>(m_request->plan.batches() - 1));
    }
    preview();
}

void BatchesDialog::preview() {
    const int64_t size = m_request ? m_request->plan.sizeOf(m_batch->value()) : 0;
    std::vector<SampleRef> samples;
    for (int64_t i = 0; i < size; ++i)
        samples.push_back({0, m_order[m_batch->value() * m_request->plan.perBatch + i]});
    const Shape shape = shapeOf(sampleBox(m_dataset->splits[0].images->shape, 0, size));
    m_shapes->setText(m_request
                          ? shownText(fmt::format("{:05}.npz: images float32 {}, targets uint32 ({}, 1)",
                                                  m_batch->value(), formatShape(shape), size))
                          : QString());
    SampleModel& model = m_grid->samples();
    model.setSamples(m_dataset, std::move(samples));
    m_grid->setCurrentIndex(model.index(0));
    m_detail->showSample(model, model.index(0));
}

void BatchesDialog::askWhere() {
    auto* dialog = new QFileDialog(this, tr("Folder for the Batches"), Settings::exportFolder());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::Directory);
    connect(dialog, &QFileDialog::fileSelected, this, [this, request = *m_request](const QString& folder) {
        m_workbench.jobs().start(
            {Priority::Background, tr("Writing batches")},
            [dataset = m_dataset, request, folder](Job& job) {
                writeBatches(*dataset, request, folder.toStdString(), job);
            },
            [workbench = &m_workbench, folder](const Result<Done>& outcome) {
                reportWriting(*workbench, outcome, tr("the batches"), folder);
            });
        close();
    });
    dialog->open();
}

} // namespace tg::ui
