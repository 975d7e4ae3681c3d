#include "tests/bench_window/session.h"
#include "ui/features/sources/source_panel.h"
#include "ui/features/sources/source_tree.h"

#include <QLineEdit>

namespace tg::bench {

/// Answers with the label of the group's first row.
void expandLastGroup(Session& session, const Location& path) {
    auto& tree = *session.window().findChild<ui::SourceTree*>();
    const QAbstractItemModel& model = *tree.model();
    openFile(session, path);
    session.runUntil([&] { return model.rowCount(model.index(0, 0)) > 1; });
    const QPersistentModelIndex group =
        model.index(model.rowCount(model.index(0, 0)) - 1, 0, model.index(0, 0));
    session.measure("expand", [&] {
        tree.expand(group);
        session.runUntil([&] { return model.rowCount(group) > 1; });
        tree.viewport()->repaint();
        return '"' + model.index(0, 0, group).data().toString().toStdString() + '"';
    });
}

/// Each step answers with how many arrays are selected after it.
void browseTree(Session& session, const Location& path) {
    ui::MainWindow& window = session.window();
    auto& tree = *window.findChild<ui::SourceTree*>();
    const auto measure = [&](const char* what, int times, const std::function<void(int)>& act) {
        session.measure(what, [&] {
            for (int time = 0; time < times; ++time) {
                act(time);
                session.runUntilIdle();
            }
            return std::to_string(window.findChild<ui::SourcePanel*>()->selectedArrays().size());
        });
    };
    measure("list", 1, [&](int) { window.showSources({path}); });
    Job job(window.jobs().runtime());
    const std::string last = window.shown().source->allArrays(job).back()->name;
    const QStringList typed{"l", "la", "layer", "7", "77", QString::fromStdString(last)};
    measure("expand", 1, [&](int) { tree.expandBelow(); });
    measure("scroll", 20, [&](int) { tree.scrollToBottom(); });
    measure("select", 1, [&](int) { tree.selectAll(); });
    measure("reveal", 1, [&](int) { window.showSource(path, ui::ShowArray{.array = last}); });
    measure("filter", static_cast<int>(typed.size()),
            [&](int time) { window.findChild<QLineEdit*>("filter")->setText(typed[time]); });
    measure("select matches", 1, [&](int) { tree.selectAll(); });
}

} // namespace tg::bench
