#include "ui/features/compare/comparer.h"

#include "core/analysis/pairing/value_pairs.h"
#include "core/text/text.h"
#include "ui/support/disposal.h"
#include "ui/support/text.h"

#include <numeric>

#include <algorithm>

namespace tg::ui {
namespace {

std::vector<ArrayPair> pairsFor(const CompareRequest& request, const std::array<SourcePtr, 2>& sources,
                                const Pairing& pairing, Job& job) {
    const auto& [a, b] = request.sides;
    if (!a.array && !b.array)
        return pairByName(pairing.arrays[0], pairing.arrays[1], request.prefixes);
    const std::string name = a.array.value_or(b.array.value_or(""));
    return pairColumns(
        {name, within("A", [&] { return counterpartIn(*sources[0], name, request.prefixes, job); }),
         within("B",
                [&] { return counterpartIn(*sources[1], b.array.value_or(name), request.prefixes, job); })});
}

void consultValues(Pairing& pairing, const Pairing& before, Job& job) {
    const CompareRequest& request = pairing.request;
    if (request == before.request && pairing.arrays == before.arrays && !request.sides[0].array &&
        !request.sides[1].array && std::ranges::none_of(before.pairs, &ArrayPair::wasUnreadable)) {
        pairing.pairs = before.pairs;
        return;
    }
    const std::vector<ArrayPair> none;
    const bool wasAlike = !before.request.isByName && before.request.tolerance == request.tolerance;
    alignPairs(pairing.pairs, request.tolerance, job, wasAlike ? before.pairs : none);
    pairByValues(pairing.pairs, job);
}

/// An error is not kept, as it may have passed.
void keepResults(Pairing& pairing, const Pairing& before, const std::vector<Comparison>& results) {
    if (before.pairs.empty() || before.request.tolerance != pairing.request.tolerance)
        return;
    const PairIndex index(before.pairs);
    for (const ArrayPair& pair : pairing.pairs) {
        std::optional<Comparison>& kept = pairing.kept.emplace_back();
        const std::optional<size_t> same = index.find(pair);
        if (!same || before.pairs[*same].order != pair.order ||
            before.pairs[*same].isByValues != pair.isByValues ||
            !before.pairs[*same].alignedB != !pair.alignedB)
            continue;
        if (*same < results.size())
            kept = results[*same];
        else if (!before.kept.empty())
            kept = before.kept[*same];
        if (kept && kept->error)
            kept.reset();
    }
}

std::shared_ptr<const Pairing> pairUp(const CompareRequest& request, const std::array<SourcePtr, 2>& sources,
                                      const Pairing& before, const std::vector<Comparison>& results,
                                      Job& job) {
    auto pairing = std::make_shared<Pairing>();
    pairing->request = request;
    for (size_t side = 0; side < 2; ++side) {
        pairing->arrays[side] = comparedArrays(*sources[side], *sources[1 - side], job);
        for (const ArrayPtr& array : pairing->arrays[side])
            pairing->names[side] << shownText(array->name);
    }
    if (auto pairs = attempt([&] { return pairsFor(request, sources, *pairing, job); }))
        pairing->pairs = std::move(*pairs);
    else
        pairing->problem = pairs.error();
    if (!request.sides[0].array && !request.sides[1].array) {
        pairing->coverage.add(Coverage::of(*sources[0], job), "A");
        pairing->coverage.add(Coverage::of(*sources[1], job), "B");
    } else {
        for (const ArrayPair& pair : pairing->pairs) {
            pairing->coverage.add(pair.a ? Coverage::of(*pair.a) : Coverage(), "A");
            pairing->coverage.add(pair.b ? Coverage::of(*pair.b) : Coverage(), "B");
        }
    }
    pairing->suggestion = suggestPrefixes(pairing->pairs, request.prefixes);
    if (!request.isByName)
        consultValues(*pairing, before, job);
    keepResults(*pairing, before, results);

    std::vector<int> byName(pairing->pairs.size());
    std::iota(byName.begin(), byName.end(), 0);
    std::ranges::sort(byName, naturallyBefore,
                      [&](int pair) -> std::string_view { return pairing->pairs[pair].name; });
    pairing->nameRanks.resize(byName.size());
    for (int rank = 0; const int pair : byName)
        pairing->nameRanks[pair] = rank++;
    return disposable(std::move(pairing));
}

} // namespace

struct Comparer::Mailbox {
    std::mutex mutex;
    std::vector<Comparison> results;
};

Comparer::Comparer(JobRunner& jobs, OpenSources& sources) : m_sources(sources), m_job(jobs) {
    m_collecting.setInterval(200);
    connect(&m_collecting, &QTimer::timeout, this, &Comparer::collect);
    for (const auto signal : {&OpenSources::settled, &OpenSources::changed, &OpenSources::closed})
        connect(&sources, signal, this, &Comparer::sourceChanged);
    connect(&sources, &OpenSources::reinterpreted, this, &Comparer::shareInterpretation);
}

void Comparer::start(const CompareRequest& request) {
    m_request = request;
    for (const CompareRequest::Side& side : request.sides) {
        if (!side.location.isEmpty() && !m_sources.find(side.location))
            m_sources.open(side.location);
    }
    shareInterpretation(request.sides[0].location);
    restart();
}

void Comparer::shareInterpretation(const Location& leader) {
    for (size_t side = 0; side < 2; ++side) {
        const OpenSource* own = m_sources.find(m_request.sides[side].location);
        const OpenSource* other = m_sources.find(m_request.sides[1 - side].location);
        if (!own || !other || own == other || own->location != leader)
            continue;
        const auto [isRaw, dtype, isStacked] = own->interpretation;
        m_sources.interpret(other->location,
                            {isRaw, other->interpretation.dtype ? other->interpretation.dtype : dtype,
                             other->interpretation.isStacked});
    }
}

void Comparer::sourceChanged(const Location& location) {
    const OpenSource* open = m_sources.find(location);
    bool isOutdated = false;
    for (size_t side = 0; side < 2; ++side) {
        if (m_request.sides[side].location != location)
            continue;
        if (!open)
            m_request.sides[side] = {};
        isOutdated = isOutdated || !open || !open->source || open->source != m_compared[side] ||
                     open->source->traits().isLive;
    }
    // While both open again, as under another interpretation, the view stays until the second has.
    const bool awaitsOther =
        open && open->source && std::ranges::any_of(m_request.sides, [&](const auto& side) {
            const OpenSource* other = m_sources.find(side.location);
            return other && other != open && other->source && other->isOpening();
        });
    if (isOutdated && !awaitsOther)
        restart();
}

void Comparer::restart() {
    m_job.cancel();
    if (m_collecting.isActive()) {
        m_collecting.stop();
        collect(); // What has been found may be kept.
    }
    m_error.reset();
    for (size_t side = 0; side < 2; ++side) {
        const OpenSource* open = m_sources.find(m_request.sides[side].location);
        m_compared[side] = open ? open->source : nullptr;
        if (open && !open->source && open->error)
            m_error = open->error;
    }
    if (!m_compared[0] || !m_compared[1])
        return setPairing(std::make_shared<Pairing>());
    if (m_compared[0]->traits().interpretation.isRaw != m_compared[1]->traits().interpretation.isRaw)
        return setPairing(std::make_shared<Pairing>()); // The other side is opening again.
    // The old pairs stay until the new ones come, so that a reload does not take the view away.
    m_job.start(
        {Priority::OnScreen, tr("Pairing")},
        [request = m_request, sources = m_compared, before = m_pairing, results = m_results](Job& job) {
            return pairUp(request, sources, *before, results, job);
        },
        [this](Result<std::shared_ptr<const Pairing>> pairing) {
            m_error = pairing ? (*pairing)->problem : pairing.error();
            setPairing(pairing ? *pairing : std::make_shared<Pairing>());
            if (!m_error && !isRunning())
                compare();
        });
    Q_EMIT progressed();
}

void Comparer::setPairing(std::shared_ptr<const Pairing> pairing) {
    m_pairing = std::move(pairing);
    m_results.clear();
    m_tally = {};
    Q_EMIT pairingChanged();
    Q_EMIT progressed();
}

void Comparer::compare() {
    m_mailbox = std::make_shared<Mailbox>();
    const auto work = [pairing = m_pairing, tolerance = m_request.tolerance, mailbox = m_mailbox](Job& job) {
        const auto post = [&](size_t, const Comparison& comparison) {
            const std::scoped_lock lock(mailbox->mutex);
            mailbox->results.push_back(comparison);
        };
        comparePairs(pairing->pairs, tolerance, job, post, pairing->kept);
    };
    m_job.start({Priority::Background, tr("Comparing")}, work, [this](const Result<Done>& outcome) {
        if (!outcome)
            m_error = outcome.error();
        m_collecting.stop();
        collect();
    });
    m_collecting.start();
    Q_EMIT progressed();
}

void Comparer::collect() {
    std::unique_lock lock(m_mailbox->mutex);
    std::vector<Comparison> arrived = std::exchange(m_mailbox->results, {});
    lock.unlock();
    for (Comparison& comparison : arrived) {
        m_tally.add(m_pairing->pairs[m_results.size()], comparison);
        m_results.push_back(std::move(comparison));
    }
    Q_EMIT progressed();
}

const Comparison* Comparer::resultOf(size_t pair) const {
    if (pair < m_results.size())
        return &m_results[pair];
    if (pair >= m_pairing->kept.size())
        return nullptr;
    const std::optional<Comparison>& kept = m_pairing->kept[pair];
    return kept ? &*kept : nullptr;
}

std::optional<size_t> Comparer::pairOf(const Array& a) const {
    std::optional<size_t> found;
    for (size_t number = 0; number < m_pairing->pairs.size(); ++number) {
        const ArrayPair& pair = m_pairing->pairs[number];
        if (!pair.a || pair.a->name != a.name)
            continue;
        if (!pair.isShared || pair.name == m_chosenName)
            return number;
        found = found.value_or(number);
    }
    return found;
}

void Comparer::choose(const ArrayPair& pair) {
    if (pair.isShared && std::exchange(m_chosenName, pair.name) != pair.name)
        Q_EMIT choiceChanged();
}

} // namespace tg::ui
