#pragma once

#include <QObject>

namespace tg::ui {

/// The text in the tree's filter box. A window has one, which a feature finds among its children.
class NameFilter : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// An array passes if its name contains this, in any case.
    const std::string& text() const { return m_text; }
    void setText(const std::string& text) {
        if (std::exchange(m_text, text) != text)
            Q_EMIT changed();
    }

Q_SIGNALS:
    void changed();

private:
    std::string m_text;
};

} // namespace tg::ui
