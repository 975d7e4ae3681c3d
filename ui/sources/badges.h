#pragma once

#include <QObject>

#include <map>

namespace tg::ui {

/// What a scan found in an array.
struct Badge {
    bool hasNan = false;
    bool hasInf = false;
    bool isConstant = false;
    bool operator==(const Badge&) const = default;
};

/// The badges that the tree shows. Arrays with nothing to remark have none.
class Badges : public QObject {
    Q_OBJECT

public:
    using ByName = std::map<std::string, Badge>;

    const ByName& of(const QString& location) const {
        static const ByName none;
        const auto found = m_sources.find(location);
        return found != m_sources.end() ? found->second : none;
    }

    void add(const QString& location, const ByName& badges) {
        m_sources[location].insert(badges.begin(), badges.end());
        Q_EMIT changed(location);
    }

    void clear(const QString& location) {
        if (m_sources.erase(location) > 0)
            Q_EMIT changed(location);
    }

Q_SIGNALS:
    void changed(const QString& location);

private:
    std::map<QString, ByName> m_sources;
};

} // namespace tg::ui
