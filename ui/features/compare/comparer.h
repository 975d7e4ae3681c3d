#pragma once

#include "core/analysis/diff/comparison.h"
#include "core/analysis/scan/coverage.h"
#include "ui/state/open_sources.h"

namespace tg::ui {

struct CompareRequest {
    struct Side {
        Location location;
        /// With none on either side, all arrays are compared. With one, the other side has its counterpart.
        std::optional<std::string> array;
        bool operator==(const Side&) const = default;
    };

    std::array<Side, 2> sides;
    std::vector<std::string> prefixes;
    Tolerance tolerance;
    /// Nothing is paired by its values, or transposed.
    bool isByName = false;
    bool operator==(const CompareRequest&) const = default;
};

/// What is known before the pairs are compared.
struct Pairing {
    CompareRequest request;
    std::vector<ArrayPair> pairs;
    /// For each pair, the result of the comparison before, if that had the same two arrays.
    std::vector<std::optional<Comparison>> kept;
    /// Of each pair, its place when they are sorted by name.
    std::vector<int> nameRanks;
    PrefixSuggestion suggestion;
    /// All that each side's source has, and the same as it is shown.
    std::array<std::vector<ArrayPtr>, 2> arrays;
    std::array<QStringList, 2> names;
    /// What lies outside the pairs.
    Coverage coverage;
    /// Why there are no pairs, if a named array is missing.
    std::optional<Error> problem;
};

/// Compares two open sources in the background, and after a reload those arrays that have changed.
class Comparer : public QObject {
    Q_OBJECT

public:
    Comparer(JobRunner& jobs, OpenSources& sources);

    /// Opens the sources that are not open. A request with no locations ends the comparison.
    void start(const CompareRequest& request);

    const CompareRequest& request() const { return m_request; }
    /// Never null.
    const std::shared_ptr<const Pairing>& pairing() const { return m_pairing; }
    /// For the first so many pairs.
    const std::vector<Comparison>& results() const { return m_results; }
    /// Also one that has been kept, and that `results` has not come to. Null if there is none yet.
    const Comparison* resultOf(size_t pair) const;
    const DiffTally& tally() const { return m_tally; }
    /// Why the results are not all there, if nothing more will come.
    const std::optional<Error>& error() const { return m_error; }
    bool isRunning() const { return m_job.isRunning(); }

    /// The number of the pair in which `a` is the array of A. Of several, it is the one that was chosen.
    std::optional<size_t> pairOf(const Array& a) const;
    void choose(const ArrayPair& pair);

Q_SIGNALS:
    void pairingChanged();
    /// `pairOf` gives another pair for some array.
    void choiceChanged();
    /// `results`, `error` or `isRunning` has changed.
    void progressed();

private:
    struct Mailbox;

    /// Stored values are never compared with decoded ones: the other side is read as `leader` is.
    void shareInterpretation(const Location& leader);
    void restart();
    void compare();
    void collect();
    void setPairing(std::shared_ptr<const Pairing> pairing);
    void sourceChanged(const Location& location);

    OpenSources& m_sources;
    CompareRequest m_request;
    std::array<SourcePtr, 2> m_compared;
    std::shared_ptr<const Pairing> m_pairing = std::make_shared<Pairing>();
    std::vector<Comparison> m_results;
    DiffTally m_tally;
    std::optional<std::string> m_chosenName;
    std::optional<Error> m_error;
    std::shared_ptr<Mailbox> m_mailbox;
    QTimer m_collecting;
    LatestJob m_job;
};

} // namespace tg::ui
