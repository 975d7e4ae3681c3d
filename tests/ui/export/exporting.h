#pragma once

#include "tests/ui/driver.h"
#include "ui/state/samples/sample_session.h"

#include <QComboBox>
#include <QDialog>
#include <QPushButton>
#include <QRadioButton>
#include <QTest>

namespace tg::test {

/// The dialog that exports samples, from its opening on.
class Exporting {
public:
    explicit Exporting(Driver& user) : m_user(user) {
        user.waitUntilDrawn();
        user.click("exportSamplesButton");
    }

    QRadioButton& scope(const QString& start) const {
        for (QRadioButton* button :
             m_user.widget<QLineEdit>("path").window()->findChildren<QRadioButton*>()) {
            if (button->text().startsWith(start))
                return *button;
        }
        throw std::runtime_error("the dialog does not offer " + start.toStdString());
    }

    /// Each is the start of what the dialog calls it. Without a format, the path's extension chooses.
    void choose(const QString& what, const std::string& path, const QString& format = {}) const {
        m_user.waitUntil([&] { return scope(what).isEnabled(); }, "the samples to be counted");
        scope(what).click();
        if (auto& formats = m_user.widget<QComboBox>("format"); !format.isEmpty())
            m_user.choose("format", formats.itemText(formats.findText(format, Qt::MatchStartsWith)));
        m_user.widget<QLineEdit>("path").setText(QString::fromStdString(path));
        m_user.waitUntilDrawn();
    }

    QString remarks() const { return m_user.label("remarks"); }
    bool mayWrite() const { return m_user.widget<QPushButton>("writeSamples").isEnabled(); }

    /// Gives the banner.
    QString write() const {
        if (!mayWrite())
            throw std::runtime_error("the dialog refuses: " +
                                     (m_user.label("note") + remarks()).toStdString());
        m_user.click("writeSamples");
        m_user.waitUntilIdle();
        return m_user.banner();
    }

private:
    Driver& m_user;
};

/// As though the user had made them.
inline void giveEdits(Driver& user, Edits edits) {
    user.waitUntilIdle();
    ui::SampleSession& session = user.window().samples();
    session.setEdits(session.anchor().location, std::make_shared<const Edits>(std::move(edits)));
    user.waitUntilDrawn();
}

/// In this order, each by the name of its split and its index.
inline void showOnly(Driver& user, const std::vector<ui::SampleRun>& samples) {
    user.window().samples().change(
        [&](ui::SampleChoice& choice) { choice.rows.only = ui::SampleRuns(samples); });
    user.waitUntilDrawn();
}

} // namespace tg::test
