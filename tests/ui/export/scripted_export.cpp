#include "tests/ui/export/exporting.h"
#include "tests/ui/suites.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace tg::test {

/// Works the window for tests/interop/test_sample_export.py, which says how in TENSORGLASS_EXPORTS and reads
/// the files with their own libraries. What the dialog said goes beside each, in PATH.said.
class ScriptedExport : public QObject {
    Q_OBJECT

    static std::string textOf(const QJsonValue& value) { return value.toString().toStdString(); }

    static Edits editsIn(const QJsonArray& list) {
        Edits edits;
        for (const auto& value : list) {
            const QJsonObject given = value.toObject();
            SampleEdit& edit = edits[textOf(given["array"])][given["index"].toInteger()];
            edit.isExcluded = given["excluded"].toBool();
            if (given.contains("label"))
                edit.labels[textOf(given["labels"])] = textOf(given["label"]);
            if (given.contains("tag"))
                edit.tags.insert(textOf(given["tag"]));
        }
        return edits;
    }

private Q_SLOTS:
    void exportsAsAsked() {
        const QJsonObject script = QJsonDocument::fromJson(qgetenv("TENSORGLASS_EXPORTS")).object();
        Driver user;
        user.window().showSource(textOf(script["source"]),
                                 ui::ShowArray{textOf(script["array"]), script["view"].toString()});
        user.waitUntilIdle();
        ui::SampleSession& session = user.window().samples();
        if (!session.isActive())
            user.clickTab("Table");
        if (script.contains("join")) {
            user.window().sources().open(textOf(script["join"]));
            session.join(session.anchor(), {textOf(script["join"])});
        }
        giveEdits(user, editsIn(script["edits"].toArray()));
        std::vector<ui::SampleRun> only;
        for (const auto& sample : script["only"].toArray())
            only.push_back({textOf(sample.toArray().first()), sample.toArray().last().toInteger()});
        showOnly(user, only);
        for (const auto& value : script["exports"].toArray()) {
            const QJsonArray words = value.toArray();
            const Exporting dialog(user);
            dialog.choose(words[0].toString(), textOf(words[1]), words[2].toString());
            QFile said(words[1].toString() + ".said");
            QVERIFY(said.open(QIODevice::WriteOnly));
            said.write((dialog.scope(words[0].toString()).text() + u'\n' + dialog.remarks()).toUtf8());
            const QString banner = dialog.write();
            QVERIFY2(banner.startsWith("Wrote"), qPrintable(banner));
        }
    }
};

namespace {
const bool hasScriptedExport = addSuite<ScriptedExport>(Runs::OnlyByName);
}

} // namespace tg::test

#include "scripted_export.moc"
