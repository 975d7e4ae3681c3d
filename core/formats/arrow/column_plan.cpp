#include "core/formats/arrow/column_plan.h"

#include "core/io/pictures/encoded_picture.h"

namespace tg::columnar {
namespace {

bool isOpen(std::span<const int64_t> lengths) {
    return std::ranges::count(lengths, anyLength) > 0;
}

/// Nothing if the column is damaged, which reading it will then say.
template <typename Probe> auto probed(const Probe& probe) -> decltype(probe()) {
    const auto found = attempt(probe);
    if (!found && (found.error().kind() == ErrorKind::Io || found.error().kind() == ErrorKind::Changed))
        throw found.error();
    return found ? *found : std::nullopt;
}

std::optional<Survey> surveyed(StoredColumn& stored, const std::function<bool(const Survey&)>& isSettled,
                               Job& job) {
    const std::optional<Survey> found = probed([&] { return stored.survey(isSettled, job); });
    if (found) {
        stored.column.rows = found->lacksRows ? Presence::Gappy : Presence::Whole;
        stored.column.values = found->lacksAny ? Presence::Gappy : Presence::Whole;
    }
    return found;
}

/// The quick way for a large Parquet column, such as one of embeddings. It gives `lengths` with a Yes.
Verdict compareWithFirstRows(const StoredColumn& stored, Shape& lengths, Allowance& allowance, Job& job) {
    // The start of a page is at most about this part of it.
    constexpr int64_t share = 8;
    if (stored.file().served.container() != Container::Parquet || stored.file().isRemote() ||
        stored.column.surveyBytes <= MiB || !allowance.spend(stored.column.surveyBytes / share))
        return Verdict::NeedsReading;
    const auto compare = [&]() -> std::optional<Verdict> {
        const std::optional<Shape> first = stored.lengthsAtStart(job);
        if (!first)
            return Verdict::No;
        // A null list would pass for one of a single item.
        if (std::ranges::min(*first) < 2 || stored.evenShare() != elementCount(*first))
            return Verdict::NeedsReading;
        const Verdict verdict = stored.compareLists(*first, job);
        lengths = verdict == Verdict::Yes ? *first : lengths;
        return verdict;
    };
    return probed(compare).value_or(Verdict::NeedsReading);
}

/// Nothing in a header proves that lists have one length. It can only rule that out.
void planLists(StoredColumn& stored, ColumnPlan& plan, Allowance& allowance, Job& job) {
    const bool mayBeJagged = isOpen(std::span(plan.lengths).subspan(1));
    const Verdict isEven =
        stored.evenShare() ? compareWithFirstRows(stored, plan.lengths, allowance, job) : Verdict::No;
    if (isEven == Verdict::Yes)
        return;
    plan.form = ColumnPlan::Form::Items;
    if (stored.file().rows() == 0 || (isEven == Verdict::No && !mayBeJagged))
        return;
    plan.form = mayBeJagged ? ColumnPlan::Form::Text : plan.form;
    if (!allowance.spend(stored.column.surveyBytes)) {
        plan.annotation.notes.emplace_back("It is too large to compare the lengths of its lists on opening.");
        return;
    }
    const auto isSettled = [&](const Survey& found) {
        return mayBeJagged ? !found.hasRectangularRows : isOpen(found.lengths);
    };
    if (const std::optional<Survey> found = surveyed(stored, isSettled, job)) {
        plan.form = isOpen(found->lengths) ? ColumnPlan::Form::Items : ColumnPlan::Form::Regular;
        plan.lengths = found->lengths;
    }
}

bool beginsWithPictures(const StoredColumn& stored, Job& job) {
    constexpr int mostTried = 8;
    const Result<HeldRun> run = attempt([&] { return stored.cached(0, job); });
    for (int64_t row = 0, tried = 0; run && row < run->rows() && tried < mostTried; ++row) {
        const std::string_view file = run->stringAt(row);
        tried += file.empty() ? 0 : 1;
        const Bytes bytes = run->frame().part(file.data() - run->frame().text().data(), std::ssize(file));
        if (!pictureFormatOf(file).empty() && attempt([&] { return readPictureHeader(bytes); }))
            return true;
    }
    return false;
}

} // namespace

bool Allowance::spend(int64_t bytes) {
    if (bytes > m_bytes)
        return false;
    m_bytes -= bytes;
    return true;
}

bool Allowance::spare(int64_t bytes) {
    if (m_isRemote ? bytes > 64 * KiB : bytes > MiB)
        return false;
    m_spareBytes -= bytes;
    return m_spareBytes >= 0 && spend(bytes);
}

ColumnPlan planColumn(StoredColumn stored, Annotation annotation, Allowance& allowance, Job& job) {
    Column& column = stored.column;
    const Shape& declared = annotation.declaredLengths;
    for (size_t i = 0, level = column.lengths.size() - declared.size(); i < declared.size(); ++i, ++level)
        column.lengths[level] = column.lengths[level] == anyLength ? declared[i] : column.lengths[level];
    ColumnPlan plan{.annotation = std::move(annotation), .lengths = column.lengths};
    const bool hasRows = stored.file().rows() > 0;
    if (isOpen(plan.lengths)) {
        planLists(stored, plan, allowance, job);
    } else if (hasRows) {
        validateShape(plan.lengths, 1);
        if (!plan.lengths.empty() && stored.evenShare() != elementCount(plan.lengths))
            column.values = std::max(column.values, Presence::Unknown);
        if (column.values == Presence::Unknown && allowance.spare(column.surveyBytes))
            surveyed(
                stored, [](const Survey& found) { return found.lacksAny; }, job);
    }
    // No row has more values than its shape, so if the total is right, none has fewer.
    if (plan.form == ColumnPlan::Form::Regular && stored.evenShare() == elementCount(plan.lengths))
        stored.valuesInRow = elementCount(plan.lengths);
    if (column.rows != Presence::Whole && plan.form != ColumnPlan::Form::Regular)
        column.values = std::max(column.values, column.rows);

    // A dictionary lies at the start of each group.
    const int64_t dictionaryBytes = std::min(column.storedBytes, std::ssize(column.parts) * 256 * KiB);
    if (column.isDictionary && column.dtype == DType::String && column.meaning == Meaning::Plain &&
        plan.form != ColumnPlan::Form::Text && allowance.spend(dictionaryBytes)) {
        if (auto strings = attempt([&] { return stored.dictionary(job); }))
            plan.dictionary = std::move(*strings);
    }
    if (column.meaning == Meaning::Binary && column.lengths.empty() && hasRows &&
        plan.annotation.feature != "Image")
        plan.holdsPictures = allowance.spend(std::min(column.storedBytes, 2 * stored.chunkBytes(0))) &&
                             beginsWithPictures(stored, job);
    plan.stored = std::make_shared<const StoredColumn>(std::move(stored));
    return plan;
}

} // namespace tg::columnar
