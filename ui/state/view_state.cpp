#include "ui/state/view_state.h"

#include "core/analysis/derive/reshape.h"
#include "core/engine/cost/read_cost.h"
#include "core/engine/pictures.h"
#include "core/render/mask.h"
#include "core/text/text.h"
#include "ui/state/steps.h"
#include "ui/support/text.h"

#include <QObject>

#include <algorithm>

namespace tg::ui {
namespace {

/// What the user must agree to before the array is shown, if anything.
std::string warningFor(const ArrayRef& shown) {
    const Array& array = *shown.array;
    // No sample of a sparse array costs less than all of it.
    if (array.sparse() && readCost(array) > unaskedBytes(isOverNetwork(shown.location)))
        return fmt::format("Showing it takes reading all {}.", formatBytes(readCost(array)));
    return array.readWarning;
}

bool areAlike(const SliceState& a, const SliceState& b) {
    return a.shape() == b.shape() && a.dtype() == b.dtype() && a.kinds() == b.kinds();
}

Interpretation interpretationOf(const ArrayRef& shown) {
    return shown.source ? shown.source->traits().interpretation : Interpretation{};
}

/// The first position of each Index, and all of every other axis.
Slice sliceForRoles(const std::vector<AxisUse>& uses, const Shape& shape) {
    Slice slice = Slice::all(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        slice.dropped[axis] = uses[axis].role == AxisRole::Index;
        slice.box[axis].count = slice.dropped[axis] ? 1 : shape[axis];
    }
    return slice;
}

/// `lengths`, grown or shrunk along the first axis to hold `count` values. Throws Usage.
Shape refittedShape(Shape lengths, int64_t count) {
    if (!lengths.empty() && elementCount(lengths) != count)
        lengths.front() = -1;
    return shapeOfCount(lengths, count);
}

/// It goes by way of the text, so that a range which ran to the end of its axis still does.
Slice refittedSlice(const SliceState& old, const Shape& shape) {
    QStringList terms = QString::fromStdString(formatSlice(old.slice(), old.shape())).split(", ");
    size_t axis = 0;
    for (QString& term : terms) {
        if (term == "None" || axis == shape.size())
            continue;
        bool isIndex = false;
        if (const int64_t index = term.toLongLong(&isIndex); isIndex && index >= shape[axis])
            term = shape[axis] > 0 ? "-1" : ":";
        ++axis;
    }
    return parseSlice(terms.join(u',').toStdString(), shape);
}

/// `old` for an array that has since changed. A position past the end becomes the last, and roles that no
/// longer suit are guessed. Throws Usage if the array has other axes now.
SliceState refitted(const SliceState& old, const Array& array) {
    SliceState slicing(array);
    if (areAlike(old, slicing))
        return old;
    if (old.shape().size() != array.shape.size())
        fail(ErrorKind::Usage, "the rank has changed");
    slicing.setSlice(refittedSlice(old, array.shape));
    slicing.layOut(old.viewAxes(), false);
    slicing.setReduction(old.reduction());
    std::vector<AxisUse> uses = old.uses();
    for (size_t axis = 0; AxisUse & use : uses)
        use.frame = std::max<int64_t>(0, std::min(use.frame, slicing.slice().box[axis++].count - 1));
    attempt([&] { slicing.setUses(uses); });
    return slicing;
}

/// Whether the flags speak of cells, or of what is drawn beside them.
bool needsOnePlane(const ShowAs& flags) {
    const DisplaySettings& display = flags.display;
    const bool hasTiles = std::ranges::count(flags.axes, AxisRole::Tiles, &AxisUse::role) > 0;
    return display.zoom || display.selection || display.cursor || display.profile ||
           !flags.companions.empty() || (!flags.axes.empty() && !hasTiles);
}

} // namespace

/// Carries out one intent on a state. There is an `apply` for each.
class ViewState::Transition {
public:
    using Scope = ViewUpdate::Scope;

    Transition(ViewState& state, const ViewContext& context) : m_state(state), m_context(context) {}

    /// What a Destination may build on.
    struct Origin {
        const ViewState& previous;
        const SavedView* remembered;
    };

    void apply(const ShowArray& intent, const Origin& origin) {
        resume(origin);
        stayOnStep(origin.previous, false);
        pickView(intent.view);
    }

    void apply(const ShowCell& intent, const Origin& origin) {
        resume(origin);
        if (array().pictures() && !intent.cell.empty()) {
            pickView(intent.view);
            m_update.markedCell = CellRect{intent.cell[0], 0, 1, 1};
            if (!view().usesSlice())
                return;
        }
        if (m_state.isReshaped() || m_state.m_slicing.isReducing())
            startWithShape(array().shape);
        pickView(intent.view);
        m_update.markedCell = view().showsOnePlane() ? slicing().goTo(intent.cell) : std::nullopt;
        if (!m_update.markedCell) {
            startWithShape(array().shape);
            switchTo(view().showsOnePlane() ? view() : guessView(true));
            m_update.markedCell = slicing().goTo(intent.cell);
        }
        m_update.stopsPlaying = true;
    }

    void apply(const ShowAs& intent, const Origin&) {
        tryShape(intent.shape.value_or(array().shape));
        const Shape shape = slicing().shape();
        const Result<Slice> slice =
            attempt([&] { return parseSlice(intent.slice.value_or("").toStdString(), shape); });
        if (intent.slice && slice)
            slicing().setSlice(*slice);
        else if (!intent.axes.empty() && intent.axes.size() == shape.size() && elementCount(shape) > 0)
            slicing().setSlice(sliceForRoles(intent.axes, shape));
        else if (intent.view.isEmpty() ? !needsOnePlane(intent) : intent.view == u"montage")
            slicing().sliceFilters();
        pickView(viewFor(intent));
        if (!intent.slice && intent.axes.empty())
            view().placeSliders(*m_state.m_reshaped, slicing());
        if (!intent.axes.empty()) {
            slicing().setReduction(intent.reduction);
            if (const Result<Done> used = attempt([&] { slicing().setUses(intent.axes); }); !used)
                m_refusal = used.error();
            else if (slicing().isReducing())
                followReduction();
        }
        if (!slice) {
            m_refusal = slice.error();
            m_update.rejectedSlice = intent.slice;
        }
        m_state.m_display = intent.display;
        for (const AxisLabels& labels : intent.labels)
            apply(LabelAxis{labels});
        addCompanions(intent.companions);
        m_state.m_showsIndices |= intent.showsIndices;
        m_update.samples = intent.samples;
        m_update.stopsPlaying = true;
    }

    void apply(const Restore& intent, const Origin&) {
        restore(intent.view);
        pickView({});
        m_update.samples = intent.view.samples;
        m_update.restoresSamples = true;
    }

    void apply(const Reload&, const Origin& origin) {
        if (origin.remembered && origin.remembered->array != array().name)
            followItem(*origin.remembered);
        else if (origin.remembered)
            restore(*origin.remembered);
        else
            startWithShape(array().shape);
        stayOnStep(origin.previous, true);
        pickView({});
        if (m_state.m_shown.continues(origin.previous.m_shown))
            m_update.scope = Scope::Reload;
        // The gallery adds the new samples to those that it has, where a restored display would start it
        // anew.
        if (m_state.m_shown.grewFrom(origin.previous.m_shown) && m_state.m_view == origin.previous.m_view &&
            !view().usesSlice())
            m_update.restoresDisplay = false;
    }

    void apply(const StepToItem&, const Origin& origin) { apply(ShowArray{}, origin); }

    void apply(const SetSlice& intent) {
        slicing().setSlice(intent.slice);
        const ViewKind& guess = m_state.m_isViewChosen ? view() : guessView(false);
        // Whoever types a slice does not want a view that ignores it.
        switchTo(guess.usesSlice() ? guess : view());
    }

    void apply(const SetShape& intent) {
        m_update.scope = Scope::Array;
        const Shape shape = intent.shape.value_or(array().shape);
        if (shape == slicing().shape())
            return;
        tryShape(shape);
        slicing().sliceFilters();
        m_state.m_isViewChosen = false;
        switchTo(guessView(false));
        m_update.stopsPlaying = true;
    }

    void apply(const SetRole& intent) {
        if (intent.choice.role == AxisRole::Reduced)
            slicing().setReduction(intent.choice.reduction);
        const bool wasReduced = slicing().role(intent.axis) == AxisRole::Reduced;
        slicing().setRole(intent.axis, intent.choice.role);
        if (wasReduced && intent.choice.role == AxisRole::Frames && view().traits().axes == ViewAxes::Line &&
            !m_state.m_isViewChosen)
            slicing().forgetRoles(); // The line's x may have been the plane's rows.
        if (wasReduced || intent.choice.role == AxisRole::Reduced)
            followReduction();
    }

    void apply(const SetPosition& intent) { slicing().setPosition(intent.axis, intent.position); }

    void apply(const ChooseView& intent) {
        if (const ViewKind* chosen = accepting(intent.id)) {
            m_state.m_isViewChosen = true;
            const bool isNew = chosen != m_state.m_view;
            switchTo(*chosen, true);
            if (isNew)
                chosen->placeSliders(*m_state.m_reshaped, slicing());
        } else {
            m_update.scope = Scope::Nothing;
        }
    }

    void apply(const GuessView&) {
        const ViewKind& guess = guessView(false);
        const bool showsRefusal = m_state.m_error && m_state.m_error->kind() == ErrorKind::Usage;
        if (m_state.m_isViewChosen || &guess == m_state.m_view || showsRefusal)
            m_update.scope = Scope::Nothing;
        else
            switchTo(guess);
    }

    void apply(const OpenTile& intent) {
        const std::optional<ComplexPart> part = m_state.m_display.part;
        const bool isInColour = slicing().plane().channelAxis != noAxis;
        for (int axis = 0; axis < std::ssize(intent.tile.box); ++axis) {
            if (intent.tile.dropped[axis] && slicing().role(axis) != AxisRole::Reduced) {
                slicing().setRole(axis, AxisRole::Index);
                slicing().setPosition(axis, intent.tile.box[axis].start);
            }
        }
        const ViewKind* image = isInColour ? accepting("image") : nullptr;
        m_state.m_isViewChosen = false;
        switchTo(image ? *image : guessView(true));
        m_state.m_display = {.part = part};
        m_update.restoresDisplay = true;
    }

    void apply(const LabelAxis& intent) {
        AxisLabels labels = intent.labels;
        labels.location = labels.location.isEmpty() ? m_state.m_shown.location : labels.location;
        apply(UnlabelAxis{labels.axis});
        m_state.m_labels.push_back(labels);
        std::ranges::sort(m_state.m_labels, {}, &AxisLabels::axis);
    }

    void apply(const UnlabelAxis& intent) {
        std::erase_if(m_state.m_labels, [&](const AxisLabels& labels) { return labels.axis == intent.axis; });
        m_state.m_labelFault.reset();
    }

    void apply(const RecordLabels& intent) {
        std::optional<Error> fault = intent.error;
        for (const FoundLabels& found : intent.found) {
            const int axis = found.choice.axis;
            if (const auto fits = attempt([&] { requireLabels(*found.values, slicing().shape(), axis); });
                !fits)
                fault = fits.error().within(fmt::format("the labels of axis {}", axis));
        }
        if (intent.found == m_state.m_foundLabels && fault == m_state.m_labelFault)
            m_update.scope = Scope::Nothing;
        // What else the flags got wrong is still so.
        const std::optional<Error>& earlier = m_state.m_error;
        const bool stands = earlier && earlier->kind() == ErrorKind::Usage && earlier != m_state.m_labelFault;
        m_refusal = stands ? earlier : fault;
        m_state.m_foundLabels = intent.found;
        m_state.m_labelFault = fault;
    }

    void apply(const SetCompanions& intent) {
        std::erase_if(m_state.m_companions, [&](const Companion& each) { return each.role == intent.role; });
        addCompanions(intent.companions);
        m_state.m_companionFault.reset();
        if (accepting(intent.view))
            apply(ChooseView{intent.view});
    }

    void apply(const RecordCompanions& intent) {
        std::optional<Error> fault = intent.error;
        for (const FoundCompanion& found : intent.found) {
            if (found.choice.role != Companion::Role::Mask || slicing().plane().rowAxis == noAxis)
                continue;
            const auto fits = attempt(
                [&] { maskAxes(*found.array, *m_state.m_drawn.array, m_state.m_drawnSlicing.plane()); });
            if (!fits)
                fault = fits.error();
        }
        if (intent.found == m_state.m_foundCompanions && fault == m_state.m_companionFault)
            m_update.scope = Scope::Nothing;
        const std::optional<Error>& earlier = m_state.m_error;
        const bool stands = earlier && earlier->kind() == ErrorKind::Usage && !m_state.m_message &&
                            earlier != m_state.m_companionFault;
        m_refusal = stands ? earlier : fault;
        m_state.m_foundCompanions = intent.found;
        m_state.m_companionFault = fault;
    }

    void apply(const ShowIndices&) {}

    void apply(const AllowReading&) { m_state.m_awaitsConsent = false; }

    void apply(const ReadAgain&) { m_update.readsAgain = m_update.restoresDisplay = true; }

    void apply(const RecordDisplay& intent) {
        m_state.m_display = intent.display;
        m_update.scope = Scope::Nothing;
    }

    void apply(const RecordSamples& intent) {
        m_state.m_samples = intent.samples;
        m_update.scope = Scope::Nothing;
    }

    void apply(const RecordFailure& intent) {
        const ErrorKind kind = intent.error.kind();
        const bool isFault = kind != ErrorKind::Cancelled && kind != ErrorKind::Unsupported;
        m_state.m_error = intent.error;
        m_state.m_message =
            Message{sentenceOf(intent.error), isFault ? Message::Kind::Error : Message::Kind::Plain};
        m_update = {.scope = Scope::Message, .stopsPlaying = true};
    }

    ViewUpdate& update() { return m_update; }

    /// Works out all that follows from the intent.
    ViewUpdate finish() {
        if (m_update.scope < Scope::Slice)
            return m_update;
        std::erase_if(m_state.m_foundLabels, [&](const FoundLabels& found) {
            return std::ranges::count(m_state.m_labels, found.choice) == 0;
        });
        std::erase_if(m_state.m_foundCompanions, [&](const FoundCompanion& found) {
            return std::ranges::count(m_state.m_companions, found.choice) == 0;
        });
        m_state.m_labelled = m_state.m_labeller.apply(m_state.m_reshaped, m_state.m_foundLabels);
        slicing().setPrefersIndices(m_state.m_showsIndices);
        m_state.m_drawn = m_state.reshapedArray();
        m_state.m_drawnSlicing = slicing();
        if (m_state.usesSlice() && !m_state.hasEmptySlice()) {
            m_state.m_drawn.array = m_state.m_reducer.apply(m_state.m_labelled, slicing(), m_context.runtime);
            m_state.m_drawnSlicing = slicing().afterReduction();
        }
        keepTrueGreys();
        m_state.m_message.reset();
        if (m_state.hasEmptySlice())
            m_state.m_message = Message{QObject::tr("No values: the shape is %1.")
                                            .arg(shownText(formatShape(slicing().slice().shape())))};
        else if (m_state.m_awaitsConsent)
            m_state.m_message = Message{shownText(warningFor(m_state.m_shown)), Message::Kind::AsksConsent};
        else if (const std::optional<std::string> gap = gapOnShow())
            m_state.m_message = Message{QObject::tr("No values at this step. %1.").arg(shownText(*gap))};
        m_state.m_error = m_refusal;
        // The slice's box gives its own reason.
        if (m_refusal && !m_update.rejectedSlice) {
            m_update.notice = sentenceOf(*m_refusal);
            m_update.isNoticeAnError = true;
        }
        m_update.stopsPlaying |= !m_state.usesSlice();
        return m_update;
    }

private:
    const Array& array() const { return *m_state.m_shown.array; }
    const ViewKind& view() const { return *m_state.m_view; }
    SliceState& slicing() { return m_state.m_slicing; }

    const ViewKind* accepting(const QString& id) const {
        return m_context.views.accepting(id, m_state.reshapedArray());
    }

    const ViewKind& guessView(bool onePlane) const {
        return m_context.views.guess(m_state.reshapedArray(), m_state.m_slicing.afterReduction().slice(),
                                     onePlane);
    }

    /// The view that the flags name or imply, if any.
    QString viewFor(const ShowAs& flags) const {
        if (!flags.view.isEmpty())
            return flags.view;
        // Samples that have no images are listed in their table.
        if (flags.samples)
            return accepting("gallery") ? "gallery" : "samples";
        const ViewKind& guess = guessView(false);
        const QString& plain = guessView(true).traits().id;
        if (guess.traits().axes == ViewAxes::Montage)
            return needsOnePlane(flags) ? plain : QString();
        // Class counts would ignore these flags, and may yet be guessed once a line's integers are known.
        const bool mayBeCounts = guess.traits().isSummary || (guess.traits().axes == ViewAxes::Line &&
                                                              m_state.m_slicing.shape().size() == 1 &&
                                                              dtypeKind(array().dtype) < DTypeKind::Float);
        const bool areOfValues = needsOnePlane(flags) || flags.display.colours || !flags.labels.empty();
        return mayBeCounts && areOfValues ? plain : QString();
    }

    /// A reduction that leaves one axis is a line, and its undoing a plane again.
    void followReduction() {
        const ViewKind& guess = m_state.m_isViewChosen ? view() : guessView(true);
        if (guess.traits().axes == ViewAxes::Line || view().traits().axes == ViewAxes::Line)
            switchTo(guess);
    }

    void stayOnStep(const ViewState& previous, bool followsNewest) {
        keepStep(previous.reshapedArray(), previous.m_slicing, m_state.reshapedArray(), slicing(),
                 followsNewest);
    }

    std::optional<std::string> gapOnShow() const {
        const Array& stack = *m_state.m_reshaped;
        const auto step = m_state.usesSlice() ? stepOnShow(stack, m_state.m_slicing) : std::nullopt;
        return step ? stack.gapAt(*step) : std::nullopt;
    }

    /// The Image view would take a dark or flat picture for data, and stretch or colour it.
    void keepTrueGreys() {
        const PictureFiles* files = m_state.m_shown.items ? m_state.m_shown.items->pictures() : nullptr;
        if (!files || files->areMasks || array().dtype != DType::UInt8 || array().shape.size() != 2 ||
            view().traits().axes != ViewAxes::Image || m_state.m_display.colours)
            return;
        m_state.m_display.colours =
            ColourChoice{.map = ColourMap::Grey, .lockedRange = std::pair(0.0, 255.0)};
        m_update.restoresDisplay = true;
    }

    void addCompanions(std::vector<Companion> companions) {
        for (Companion& each : companions) {
            each.location = each.location.isEmpty() ? m_state.m_shown.location : each.location;
            m_state.m_companions.push_back(std::move(each));
        }
    }

    /// The first plane of the array under this shape. Throws if the array cannot take it.
    void startWithShape(const Shape& shape) {
        m_state.m_reshaped = reshaped(m_state.m_shown.array, shape);
        if (m_state.m_reshaped->shape != slicing().shape())
            m_state.m_labels.clear();
        slicing() = firstSlicing(*m_state.m_reshaped);
    }

    /// Falls back on the array's own shape, and notes why.
    void tryShape(const Shape& shape) {
        if (const Result<Done> outcome = attempt([&] { startWithShape(shape); }); !outcome) {
            m_refusal = outcome.error();
            startWithShape(array().shape);
        }
    }

    /// As the array was left, or else as the like array before it, or else from the start.
    void resume(const Origin& origin) {
        const ViewState& previous = origin.previous;
        if (origin.remembered && origin.remembered->array != array().name) {
            followItem(*origin.remembered);
        } else if (origin.remembered) {
            restore(*origin.remembered);
            const ViewKind& guess = guessView(false);
            if (!m_state.m_isViewChosen &&
                guess.suitability(m_state.reshapedArray(), slicing().slice()) >= ViewKind::overriding)
                switchTo(guess);
        } else if (previous.m_view && previous.m_shown.array->shape == array().shape &&
                   previous.m_shown.array->dtype == array().dtype &&
                   !previous.m_shown.array->pictures() == !array().pictures() &&
                   axisKindsOf(*previous.m_shown.array) == axisKindsOf(array()) &&
                   attempt([&] { startWithShape(previous.m_slicing.shape()); })) {
            slicing() = previous.m_slicing;
            m_state.m_isViewChosen = previous.m_isViewChosen;
            m_state.m_view = previous.m_isViewChosen ? previous.m_view : nullptr;
            // A scatter is nothing without its x, which stays with the other array.
            if (previous.m_view->traits().needsCompanion)
                m_state.m_view = nullptr;
            // As the tokens of one layer's attention are those of the next.
            if (previous.m_shown.location == m_state.m_shown.location && array().axes.empty())
                m_state.m_labels = previous.m_labels;
        } else {
            startWithShape(array().shape);
            slicing().sliceFilters();
        }
    }

    /// Takes over the view of another item of the same array, and its slice and zoom if they are of one size.
    void followItem(SavedView other) {
        const int64_t index = ItemName::parse(other.array).value_or(ItemName()).index;
        for (Companion& each : other.companions) {
            if (const auto item = ItemName::parse(each.array); item && item->index == index)
                each.array = ItemName{item->array, m_state.m_shown.item}.text();
        }
        const bool isOfOneType = other.slicing.dtype() == array().dtype;
        if (isOfOneType && other.ownShape == array().shape)
            return restore(other);
        startWithShape(array().shape);
        m_state.m_view = other.isViewChosen ? accepting(other.view) : nullptr;
        m_state.m_isViewChosen = m_state.m_view != nullptr;
        m_state.m_companions = other.companions;
        m_state.m_display = {.zoom = Zoom{}, .maskOpacity = other.display.maskOpacity};
        if (isOfOneType && other.ownShape.size() == array().shape.size())
            m_state.m_display.colours = other.display.colours;
    }

    void restore(const SavedView& saved) {
        const Shape& shape = saved.slicing.shape();
        const bool wasReshaped = shape != saved.ownShape;
        const bool fits = static_cast<bool>(attempt([&] {
            startWithShape(wasReshaped ? refittedShape(shape, elementCount(array().shape)) : array().shape);
            slicing() = refitted(saved.slicing, *m_state.m_reshaped);
        }));
        if (!fits)
            startWithShape(array().shape);
        if (!fits && wasReshaped)
            m_update.notice =
                QObject::tr("The values no longer fit the shape %1, so the array has its own again.")
                    .arg(shownText(formatShape(shape)));
        m_state.m_view = accepting(saved.view);
        m_state.m_isViewChosen = m_state.m_view && saved.isViewChosen;
        // Nothing that refers to the old axes is kept.
        m_state.m_display =
            fits ? saved.display : DisplaySettings{Zoom{}, saved.display.colours, saved.display.part};
        if (fits) {
            m_state.m_labels = saved.labels;
            m_state.m_companions = saved.companions;
        }
        if (m_state.m_display.colours && saved.interpretation != interpretationOf(m_state.m_shown))
            m_state.m_display.colours->lockedRange.reset(); // It was of other numbers.
        if (!fits && !m_state.m_isViewChosen)
            switchTo(guessView(false));
    }

    /// The view that is `wanted`, or else the one that the state has, or else a guess.
    void pickView(const QString& wanted) {
        const ViewKind* named = accepting(wanted);
        if (!named && !wanted.isEmpty())
            m_refusal = Error(ErrorKind::Usage, fmt::format("there is no view {} for {}",
                                                            inQuotes(wanted.toStdString()), array().place()));
        const ViewKind* kept = m_state.m_view ? accepting(view().traits().id) : nullptr;
        m_state.m_isViewChosen = named || (kept && m_state.m_isViewChosen);
        switchTo(named ? *named : kept ? *kept : guessView(false));
    }

    /// With `mayWiden`, an index becomes its whole axis if the view lacks axes to lay out.
    void switchTo(const ViewKind& next, bool mayWiden = false) {
        // One view's zoom and colours mean nothing to another.
        if (std::exchange(m_state.m_view, &next) != &next)
            m_state.m_display = {};
        if (next.usesSlice())
            slicing().layOut(next.traits().axes, mayWiden);
    }

    ViewState& m_state;
    const ViewContext& m_context;
    ViewUpdate m_update{.scope = Scope::Slice};
    /// Why a part of the intent could not be followed.
    std::optional<Error> m_refusal;
};

ViewState::ViewState(Location location, SourcePtr source, const Result<QString>& reason)
    : m_shown{std::move(location), std::move(source)} {
    m_message = reason ? Message{*reason} : Message{sentenceOf(reason.error()), Message::Kind::Error};
    if (!reason)
        m_error = reason.error();
}

ViewUpdate ViewState::arrive(const ArrayRef& shown, const Destination& destination,
                             const SavedView* remembered, const ViewContext& context) {
    ViewState next;
    next.m_shown = shown;
    next.m_showsIndices = m_showsIndices;
    next.m_foundLabels = shown.array->problem() ? std::vector<FoundLabels>()
                                                : m_foundLabels; // Until they have been found again.
    if (!shown.array->problem())
        next.m_foundCompanions = m_foundCompanions;
    Transition transition(next, context);
    if (const Error* problem = shown.array->problem()) {
        transition.apply(RecordFailure{problem->within(shown.array->place())});
        *this = std::move(next);
        return {.scope = ViewUpdate::Scope::Array, .stopsPlaying = true};
    }
    if (shown.array == m_shown.array) { // As after a reload for the sake of another file.
        next.m_labeller = m_labeller;
        next.m_reducer = m_reducer;
    }
    const bool hasConsent = shown.array == m_shown.array && !m_awaitsConsent;
    next.m_awaitsConsent = !warningFor(shown).empty() && !hasConsent;
    transition.update() = {.scope = ViewUpdate::Scope::Array, .restoresDisplay = true};
    std::visit([&](const auto& intent) { transition.apply(intent, {*this, remembered}); }, destination);
    transition.update().stopsPlaying |= !areAlike(next.m_slicing, m_slicing);
    const ViewUpdate update = transition.finish();
    *this = std::move(next);
    return update;
}

ViewUpdate ViewState::adjust(const Adjustment& adjustment, const ViewContext& context) {
    if (const auto* intent = std::get_if<ShowIndices>(&adjustment))
        m_showsIndices = intent->isOn;
    if (!m_view)
        return {};
    Transition transition(*this, context);
    std::visit([&](const auto& intent) { transition.apply(intent); }, adjustment);
    return transition.finish();
}

Slice ViewState::sliceOfCells(const CellRect& cells) const {
    const Slice selected = m_drawnSlicing.sliceOf(m_drawnSlicing.plane().boxOf(cells));
    Slice slice = m_slicing.slice();
    slice.newAxes.clear();
    for (int axis = 0; axis < std::ssize(slice.box); ++axis) {
        // On screen a reduced axis has length 1.
        if (m_slicing.role(axis) != AxisRole::Reduced) {
            slice.box[axis] = selected.box[axis];
            slice.dropped[axis] = selected.dropped[axis];
        }
    }
    return slice;
}

std::optional<SavedView> ViewState::saved() const {
    if (!m_view)
        return std::nullopt;
    return SavedView{m_shown.location,
                     m_shown.array->name,
                     m_shown.array->shape,
                     m_slicing,
                     m_view->traits().id,
                     m_isViewChosen,
                     m_display,
                     m_labels,
                     interpretationOf(m_shown),
                     m_companions,
                     samples()};
}

} // namespace tg::ui
