#include "ui/features/plots/figure_dialog.h"

#include "ui/features/plots/figure_file.h"
#include "ui/support/settings.h"
#include "ui/support/text.h"
#include "ui/views/view.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/target_file.h"

#include "ui/state/axis_text.h"
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace tg::ui {
namespace {

/// Beside these, a choice is the number of a profile.
enum Choice { OnlyThePlot = -1, Everything = -2 };

std::shared_ptr<Figure> figureIn(const Workbench& workbench) {
    return workbench.currentView() ? workbench.currentView()->figure() : nullptr;
}

QString withPart(const QString& title, const ViewState& state) {
    const std::optional<ComplexPart>& part = state.display().part;
    if (!part || dtypeKind(state.drawn().array->dtype) != DTypeKind::Complex)
        return title;
    // In the order of ComplexPart.
    const QStringList parts{QObject::tr("magnitude of %1"), QObject::tr("phase of %1"),
                            QObject::tr("real part of %1"), QObject::tr("imaginary part of %1")};
    return parts[static_cast<int>(*part)].arg(title);
}

/// The axis that has a slider, but that the planes of a volume show whole. `noAxis` in any other view.
int depthOnShow(const ViewState& state) {
    const SliceState& slicing = state.slicing();
    const bool isVolume = state.view() && state.view()->traits().id == u"planes";
    for (int axis = 0; isVolume && axis < std::ssize(slicing.shape()); ++axis) {
        if (slicing.role(axis) <= AxisRole::Frames && slicing.sliderRange(axis).count > 1)
            return state.display().depthAxis.value_or(axis);
    }
    return noAxis;
}

/// The legend or the axes name each of them, and no one name holds for all.
bool plotsSeveralArrays(const ViewState& state) {
    const QString view = state.view() ? state.view()->traits().id : QString();
    return view == u"scatter" ||
           (view == u"lines" &&
            std::ranges::count(state.companions(), Companion::Role::Line, &Companion::role) > 0);
}

/// ", time = 2020-02-01, mean over depth", for the axes that are not in the picture.
QString whereOthersStand(const Array& array, const SliceState& slicing, int depth, Job& job) {
    QString text;
    for (int axis = 0; axis < std::ssize(array.shape); ++axis) {
        const Range range = slicing.sliderRange(axis);
        const auto at = [&](int64_t position) {
            return readCoordinate(array, axis, range.at(position), job);
        };
        if (slicing.role(axis) <= AxisRole::Frames && axis != depth) {
            text += ", " + axisName(array, axis) + " = " + at(slicing.position(axis));
        } else if (slicing.role(axis) == AxisRole::Reduced) {
            text += QObject::tr(", %1 over %2")
                        .arg(shownText(reductionName(slicing.reduction())), axisName(array, axis));
            if (range.count < array.shape[axis])
                text += QObject::tr(" from %1 to %2").arg(at(0), at(range.count - 1));
            if (std::abs(range.step) > 1 && range.count > 1)
                text += QObject::tr(" (one step in %1)").arg(std::abs(range.step));
        }
    }
    return text;
}

/// "conv1.weight[:, 0, :, :]", or "mean over axis 0 of images[:100, :, :]".
QString titleOf(const ViewState& state) {
    const std::string name = state.view() ? state.reshapedArray().array->name : "";
    const SliceState& slicing = state.slicing();
    const Shape& shape = slicing.shape();
    if (!state.usesSlice() || shape.empty())
        return shownText(name);
    Slice slice = slicing.slice();
    QStringList reduced;
    for (int axis = 0; axis < std::ssize(shape); ++axis) {
        if (slicing.role(axis) == AxisRole::Reduced)
            reduced << QString::number(axis);
        if (axis == depthOnShow(state)) {
            slice.box[axis] = slicing.sliderRange(axis);
            slice.dropped[axis] = false;
        } else if (slicing.role(axis) == AxisRole::Frames) {
            slice.box[axis] = slicing.plane().box[axis];
            slice.dropped[axis] = true;
        }
    }
    const QString values = shownText(name + (state.isReshaped() ? ".reshape" + formatShape(shape) : "") +
                                     "[" + formatSlice(slice, shape) + "]");
    const QString title = reduced.isEmpty() ? values
                                            : QObject::tr("%1 over axis %2 of %3")
                                                  .arg(shownText(reductionName(slicing.reduction())),
                                                       reduced.join(", "), values);
    return withPart(title, state);
}

} // namespace

void FigureDialog::openIn(Workbench& workbench) {
    if (const auto figure = figureIn(workbench))
        (new FigureDialog(workbench, *figure))->open();
    else
        workbench.notify(
            tr("There is no plot to save. Show a heatmap, image, montage, line or profile first."));
}

FigureDialog::FigureDialog(Workbench& workbench, const Figure& figure)
    : QDialog(&workbench), m_workbench(workbench), m_what(new QComboBox), m_title(new QLineEdit),
      m_path(new PathField("figure", ".png", tr("Figures (*.png *.pdf)"))), m_note(plainLabel()),
      m_titling(workbench.jobs()) {
    setWindowTitle(tr("Save Figure"));
    setAttribute(Qt::WA_DeleteOnClose);
    if (!figure.panels.empty())
        m_what->addItem(tr("The plot"), OnlyThePlot);
    for (int number = 0; const Figure::Panel& profile : figure.profiles)
        m_what->addItem(profile.caption, number++);
    if (m_what->count() > 1)
        m_what->addItem(tr("All of these"), Everything);
    m_what->setObjectName("what");
    m_title->setObjectName("title");
    m_what->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    m_save = buttons->addButton(tr("Save"), QDialogButtonBox::AcceptRole);

    auto* form = new QFormLayout(this);
    form->addRow(tr("&What"), m_what);
    form->setRowVisible(m_what, m_what->count() > 1);
    form->addRow(tr("&Title"), m_title);
    form->addRow(tr("&File"), m_path);
    form->addRow(QString(), m_note);
    form->addRow(buttons);
    m_save->setDefault(true);
    m_path->setFocus();

    connect(m_path->text, &QLineEdit::textChanged, this, &FigureDialog::check);
    connect(buttons, &QDialogButtonBox::accepted, this, &FigureDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(&workbench.jobs(), &JobRunner::jobEnded, this, &FigureDialog::saveIfFinal);
    // A slider may be playing.
    connect(&workbench, &Workbench::viewChanged, this, &FigureDialog::suggestTitle);
    suggestTitle();
    check();
}

void FigureDialog::suggestTitle() {
    const ViewState& state = m_workbench.state();
    m_titling.cancel();
    if (m_title->isModified())
        return;
    if (plotsSeveralArrays(state))
        return m_title->clear();
    m_title->setText(titleOf(state));
    const ArrayPtr& array = state.labelledArray();
    bool hasNames = false;
    for (int axis = 0; state.isDrawable() && state.usesSlice() && axis < std::ssize(array->shape); ++axis)
        hasNames = hasNames || meaningOf(*array, axis);
    if (!hasNames || state.showsIndices())
        return;
    const QString longName = longNameOf(*array);
    m_titling.start(
        {},
        [array, slicing = state.slicing(), depth = depthOnShow(state)](Job& job) {
            return whereOthersStand(*array, slicing, depth, job);
        },
        [this, name = withPart(longName.isEmpty() ? shownText(array->name) : longName, state)](
            const Result<QString>& place) {
            if (place && !m_title->isModified())
                m_title->setText(name + *place);
            saveIfFinal();
        });
}

void FigureDialog::check() {
    const QFileInfo file(m_path->path());
    const bool isKnown = QStringList{"png", "pdf"}.contains(file.suffix(), Qt::CaseInsensitive);
    const bool replaces = isKnown && file.exists();
    m_isWaiting = false;
    const QString obstacle = isKnown ? m_path->obstacle() : tr("End the name in .png or .pdf.");
    const QString advice = replaces ? tr("This file exists, and will be replaced.")
                                    : tr("A name that ends in .pdf gives a vector figure.");
    m_note->setText(obstacle.isEmpty() ? advice : obstacle);
    m_save->setText(replaces ? tr("Replace") : tr("Save"));
    m_save->setEnabled(obstacle.isEmpty());
}

void FigureDialog::accept() {
    m_isWaiting = m_save->isEnabled();
    saveIfFinal();
}

void FigureDialog::saveIfFinal() {
    if (!m_isWaiting || !isVisible())
        return;
    const auto offered = figureIn(m_workbench);
    Figure figure = offered ? *offered : Figure{};
    const int choice = m_what->currentData().toInt();
    if (choice >= 0)
        figure = choice < std::ssize(figure.profiles) ? Figure{{figure.profiles[choice]}} : Figure{};
    else if (choice == OnlyThePlot)
        figure.profiles.clear();
    const auto isFinal = [](const auto& panels) {
        return std::ranges::all_of(panels, &Figure::Panel::isFinal);
    };
    if (!isFinal(figure.panels) || !isFinal(figure.profiles) || m_titling.isRunning()) {
        m_note->setText(tr("It will be saved once every value has been read…"));
        return;
    }
    QDialog::accept();
    if (figure.panels.empty() && figure.profiles.empty()) {
        m_workbench.notify(tr("The plot is gone, so no figure was saved."), true);
        return;
    }
    Settings::setExportFolder(QFileInfo(m_path->path()).absolutePath());
    m_workbench.jobs().start(
        {Priority::Background, tr("Saving the figure")},
        [write = paintFigure(figure, m_title->text(), m_path->path())](Job&) { write(); },
        [&workbench = m_workbench,
         target = shownText(m_path->path().toStdString())](const Result<Done>& saved) {
            workbench.notify(saved ? tr("Saved the figure as %1.").arg(target)
                                   : sentenceOf(saved.error().within("the figure was not saved")),
                             !saved);
        });
}

} // namespace tg::ui
