#include "tests/bench_scroll/steps.h"
#include "ui/sources/source_panel.h"
#include "ui/sources/source_tree.h"

#include <QLineEdit>

namespace tg::bench {

/// Prints "what: longest median milliseconds-until-idle count", for the caller to check the count.
int browseTree(ui::MainWindow& window, const QString& path) {
    auto& tree = *window.findChild<ui::SourceTree*>();
    auto& filter = *window.findChild<QLineEdit*>("filter");
    Steps steps;
    const auto perform = [&](const std::function<void()>& action) {
        takeStep(steps, action);
        // A timer may be about to start the next job.
        for (int idle = 0; idle < 3; idle = window.jobs().running().empty() ? idle + 1 : 0)
            takeStep(steps, [] {});
    };
    const auto rowsInTree = [&] {
        size_t rows = 0;
        for (QModelIndex row = tree.model()->index(0, 0); row.isValid(); row = tree.indexBelow(row))
            ++rows;
        return rows;
    };
    const auto measure = [&](const char* what, const std::function<void()>& work, const auto& count) {
        steps.clear();
        QElapsedTimer clock;
        clock.start();
        work();
        const qint64 elapsed = clock.elapsed();
        fmt::print("{}: {} {} {}\n", what, summaryOf(steps), elapsed, count());
    };
    // Fonts and styles load on first use, which is no cost of the tree.
    perform([&] {
        window.showSources(ui::sampleLocations().first(1));
        window.show();
    });
    perform([&] { window.sources().close(window.shown().location); });

    measure(
        "list", [&] { perform([&] { window.showSources({path}); }); }, rowsInTree);
    if (!window.shown().array)
        return 2;
    Job job(window.jobs().runtime());
    const std::string last = window.shown().source->allArrays(job).back()->name;
    const auto scroll = [&] {
        for (int page = 0; page < 20; ++page)
            perform([&] { tree.scrollToBottom(); });
    };
    const auto type = [&] {
        for (const char* text : {"l", "la", "layer", "7", "77", last.c_str()})
            perform([&] { filter.setText(text); });
    };
    const auto selected = [&] { return window.findChild<ui::SourcePanel*>()->selectedArrays().size(); };
    measure(
        "expand", [&] { perform([&] { tree.expandBelow(); }); }, rowsInTree);
    measure("scroll", scroll, rowsInTree);
    measure(
        "select", [&] { perform([&] { tree.selectAll(); }); }, selected);
    measure(
        "reveal", [&] { perform([&] { window.showSource(path, {.array = last}); }); }, selected);
    measure("filter", type, rowsInTree);
    return 0;
}

} // namespace tg::bench
