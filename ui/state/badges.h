#pragma once

#include "core/base/location.h"

#include <QObject>

#include <map>
#include <memory>
#include <vector>

namespace tg {
class SourceScan;
}

namespace tg::ui {

/// What a scan found in an array. Only one with no mark at all is known to be clean.
struct Badge {
    bool hasNan = false;
    bool hasInf = false;
    bool isConstant = false;
    bool isUnread = false; ///< The scan came to it, and could not read it.
    bool isUnscanned = false;
    bool operator==(const Badge&) const = default;
};

/// The badges that the tree shows. Arrays with nothing to remark have none.
class Badges : public QObject {
    Q_OBJECT

public:
    using ByName = std::map<std::string, Badge>;

    /// Without the mark `isUnscanned`, which the next three decide.
    const ByName& of(const Location& location) const { return stateOf(location).badges; }
    bool isSourceScanned(const Location& location) const;
    bool isGroupScanned(const Location& location, const std::string& name) const;
    bool isArrayScanned(const Location& location, const std::string& name) const;

    /// Begins again, with a scan that may be cut short of the source's last arrays.
    void follow(const Location& location, const std::shared_ptr<const SourceScan>& scan, bool isCutShort);
    /// The scan has got further by these rows, whose findings give the badges.
    void add(const Location& location, const std::vector<size_t>& rows);
    void clear(const Location& location);

Q_SIGNALS:
    void changed(const Location& location);

private:
    struct State {
        std::shared_ptr<const SourceScan> scan;
        bool isCutShort = false;
        std::vector<bool> isBadged; ///< By the scan's rows, which it finishes before we hear of them.
        size_t badgedCount = 0;
        ByName badges;
        bool hasFaults = false;
        bool hasFaultsAcrossRecords = false;
    };

    const State& stateOf(const Location& location) const;
    /// A row that the scan lacks, such as one record's, shows values that it has under another name.
    bool isAllClean(const Location& location) const;

    std::map<Location, State> m_sources;
};

} // namespace tg::ui
