#include "ui/features/samples/bar/join_offer.h"

#include "core/base/memory_location.h"
#include "core/samples/table/roles.h"
#include "core/text/text.h"
#include "ui/support/text.h"
#include "ui/widgets/labels.h"

#include <QLabel>
#include <QPushButton>
#include <QToolButton>

namespace tg::ui {
namespace {

struct Fit {
    Location location;
    ArrayPtr images;
    std::string split;
    Result<JoinReport> report;
};

/// Nothing if the source is unlikely to be meant for those samples.
std::optional<Fit> bestFit(const ArrayRef& anchor, const Location& location, const SourcePtr& other,
                           bool isAsked, Job& job) {
    if (!isAsked && std::ranges::any_of(findPairs(other, location, job), [](const SamplePair& pair) {
            return pair.images->pictures() || isNamedAsImages(*pair.images);
        }))
        return std::nullopt;
    PairRequest::Found found = anchor.array->table()
                                   ? PairRequest::Found{{{splitOfRows(*anchor.array), anchor.array}}}
                                   : PairRequest{anchor}.find(job);
    std::swap(found.pairs[0], found.pairs[found.current]);
    const auto gapsOf = [](const Fit& fit) {
        return fit.report
                   ? fit.report->samplesWithoutRow + fit.report->rowsWithoutSample + fit.report->otherLabels
                   : INT64_MAX;
    };
    std::optional<Fit> best;
    bool hasPredictions = false;
    for (const SamplePair& pair : found.pairs) {
        if (pair.images->problem() || pair.images->shape.empty())
            continue;
        SampleTable table = sampleTableAround(*anchor.source, pair, job);
        table.pair->labels = pair.labels;
        const auto theirs = attempt([&] { return joinableColumns(table, *other, location, job); });
        // Among a model's many weights, some are named like predictions.
        constexpr size_t mostInEvaluation = 32;
        hasPredictions |=
            theirs && theirs->columns.size() <= mostInEvaluation && guessPredictions(*theirs, 2);
        Fit fit{location, pair.images, found.pairs.size() > 1 ? pair.split : "",
                attempt([&] { return joinColumns(table, other, location, std::nullopt, job); })};
        job.checkCancelled();
        // A file that is named after a split means that one, of two that are equally long.
        const bool isNamed =
            !fit.split.empty() &&
            containsIgnoringCase(location.text().substr(location.text().rfind('/') + 1), fit.split);
        if (!best || gapsOf(fit) < gapsOf(*best) || (gapsOf(fit) == gapsOf(*best) && isNamed))
            best = std::move(fit);
    }
    return best && (best->report || isAsked || hasPredictions) ? best : std::nullopt;
}

} // namespace

QString describeJoin(const JoinReport& report) {
    static constexpr size_t mostNamed = 4;
    const auto listed = [](const std::vector<std::string>& names) {
        return shownText(fmt::format(
            "{}{}", fmt::join(std::span(names).first(std::min(mostNamed, names.size())), ", "),
            names.size() > mostNamed ? fmt::format(" and {} more", names.size() - mostNamed) : ""));
    };
    QStringList parts{
        QObject::tr("%1, by %2.")
            .arg(listed(report.added), report.key ? shownText(report.key->theirs) : QObject::tr("position"))};
    if (report.samplesWithoutRow > 0)
        parts << QObject::tr("It has no row for %1.")
                     .arg(shownText(formatCount(report.samplesWithoutRow, "sample")));
    if (report.rowsWithoutSample > 0)
        parts << QObject::tr("No sample has the key of %1.")
                     .arg(shownText(formatCount(report.rowsWithoutSample, "row")));
    if (report.otherLabels > 0)
        parts << QObject::tr("Its %1 differs from the label of %2, so its rows may be in another order.")
                     .arg(shownText(report.theirLabels),
                          shownText(formatCount(report.otherLabels, "sample")));
    std::vector<std::string> others;
    for (const auto& [name, length] : report.otherLengths)
        others.push_back(fmt::format("{} ({})", name, formatCount(length, "row")));
    if (!others.empty())
        parts << QObject::tr("Of another length, and left out: %1.").arg(listed(others));
    return parts.join(u' ');
}

JoinOffer::JoinOffer(Workbench& workbench)
    : m_workbench(workbench), m_join(addButton(tr("Join"), tr("Add its arrays to the samples, as columns"))),
      m_trying(workbench.jobs()) {
    label().setObjectName("joinOffer");
    m_join->setObjectName("join");
    closeButton().setObjectName("dismissJoin");

    connect(&closeButton(), &QToolButton::clicked, this, &JoinOffer::withdraw);
    connect(m_join, &QPushButton::clicked, this, &JoinOffer::accept);
    OpenSources& sources = workbench.sources();
    connect(&sources, &OpenSources::added, this,
            [this](const Location& location) { m_new.push_front(location); });
    const auto withdrawIfAbout = [this](const Location& location) {
        if (std::ranges::count(m_offered, location) > 0 || location == m_images.location)
            withdraw();
    };
    connect(&sources, &OpenSources::closed, this, withdrawIfAbout);
    connect(&sources, &OpenSources::settled, this, withdrawIfAbout);
    // Of two that are opened together, either may be ready first.
    connect(&sources, &OpenSources::settled, this, &JoinOffer::considerNew);
    connect(&workbench.samples(), &SampleSession::activeChanged, this, &JoinOffer::considerNew);
    connect(&sources, &OpenSources::closed, this,
            [this](const Location& location) { std::erase(m_new, location); });
}

void JoinOffer::joinNow(const Location& location) {
    m_asked = OpenSources::normalised(location);
    if (!m_workbench.sources().find(m_asked))
        return m_workbench.sources().open(m_asked);
    m_new.push_front(m_asked);
    considerNew();
}

void JoinOffer::considerNew() {
    const SampleSession& session = m_workbench.samples();
    const ArrayRef anchor = session.anchor();
    std::vector<std::pair<Location, SourcePtr>> others;
    bool isAsked = false;
    for (const Location& location : anchor.array ? std::deque(m_new) : std::deque<Location>()) {
        const OpenSource* open = m_workbench.sources().find(location);
        // Rows cannot be matched to a folder's pictures until all are listed.
        if (!open || open->isOpening() || isAsked ||
            (location != m_asked && anchor.source->traits().isListedLazily))
            continue;
        std::erase(m_new, location);
        if (open->error && location == m_asked)
            m_workbench.notify(sentenceOf(*open->error), true);
        if (!open->source || location == anchor.location ||
            std::ranges::count(session.choice().joins, location, &JoinChoice::location) > 0)
            continue;
        const auto& traits = open->source->traits();
        // Trying a key reads a column of each side.
        const bool isCheap = (location.isPath() || isInMemory(location)) &&
                             anchor.location.scheme().empty() && !traits.isLive && !traits.isListedLazily &&
                             !traits.hasRowGroups;
        if ((isAsked = location == m_asked))
            others.clear();
        if (isAsked || isCheap)
            others.emplace_back(location, open->source);
    }
    if (others.empty())
        return;
    withdraw();
    m_asked = isAsked ? Location() : m_asked;
    std::ranges::transform(others, std::back_inserter(m_offered),
                           [](const auto& each) { return each.first; });
    m_images = {anchor.location};
    const auto tryEach = [=](Job& job) {
        std::optional<Fit> first;
        for (const auto& [location, other] : others) {
            std::optional<Fit> fit = bestFit(anchor, location, other, isAsked, job);
            if (fit && fit->report)
                return fit;
            first = first ? first : fit;
        }
        return first;
    };
    m_trying.start({Priority::OnScreen, tr("Matching columns")}, tryEach,
                   [=, this](const Result<std::optional<Fit>>& outcome) {
                       if (!outcome && isAsked)
                           m_workbench.notify(sentenceOf(outcome.error()), true);
                       if (!outcome || !*outcome)
                           return;
                       const Fit& fit = **outcome;
                       m_offered = {fit.location};
                       m_images = {anchor.location, anchor.source, fit.images};
                       // One that does not fit is joined too, so that the user can choose its key.
                       if (isAsked)
                           return accept();
                       const QString title = m_workbench.sources().find(fit.location)->title();
                       const QString dataset = m_workbench.sources().find(anchor.location)->title();
                       const QString samples =
                           fit.split.empty() ? dataset : tr("%1 in %2").arg(shownText(fit.split), dataset);
                       label().setText(
                           fit.report ? tr("%1 has columns for the samples of %2: %3")
                                            .arg(title, samples, describeJoin(*fit.report))
                                      : tr("%1 does not fit the samples of %2: %3.")
                                            .arg(title, samples, shownText(fit.report.error().message())));
                       m_join->setVisible(static_cast<bool>(fit.report));
                       show();
                   });
}

void JoinOffer::accept() {
    const ArrayRef images = m_images;
    const JoinChoice choice{m_offered.front()};
    withdraw();
    m_workbench.samples().join(images, choice);
}

void JoinOffer::withdraw() {
    m_trying.cancel();
    m_offered = {};
    m_images = {};
    hide();
}

} // namespace tg::ui
