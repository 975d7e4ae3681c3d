#include "core/text/json_text.h"
#include "tests/bench_window/session.h"
#include "ui/views/view.h"
#include "ui/widgets/axis_controls.h"

#include <QListView>
#include <QScrollBar>

namespace tg::bench {
namespace {

/// The ends of the colour scale, which follow the least and greatest value once the picture is refined.
std::string rangeOnScreen(Session& session) {
    const ColourScale scale = session.window().currentView()->scale().value_or(ColourScale{});
    return jsonArray({jsonNumber(scale.low), jsonNumber(scale.high)});
}

void stepOn(Session& session) {
    session.window().findChild<ui::AxisControls*>()->step(1);
}

int64_t planesLeft(Session& session) {
    const ui::SliceState& state = session.window().state().drawnSlicing();
    return state.shape()[0] - 1 - state.position(0);
}

/// How many thumbnails are in sight, and how many samples there are. Throws if one of the first is not drawn.
std::string thumbnailsOnScreen(const QListView& grid) {
    int count = 0;
    const QPoint cell(grid.gridSize().width() / 2, 0);
    for (QModelIndex row = grid.indexAt(cell);
         row.isValid() && grid.visualRect(row).intersects(grid.viewport()->rect());
         row = row.siblingAtRow(row.row() + 1), ++count) {
        if (row.data(Qt::DecorationRole).isNull())
            fail(ErrorKind::Internal, "sample {} has no thumbnail", row.row());
    }
    return jsonArray({std::to_string(count), std::to_string(grid.model()->rowCount())});
}

} // namespace

void openFile(Session& session, const Location& path) {
    session.measure("open", [&] {
        session.window().showSources({path});
        session.runUntilDrawn();
        return rangeOnScreen(session);
    });
}

/// Backwards and forwards in leaps, so that no plane has been read ahead.
void stepThroughPlanes(Session& session, const Location& path) {
    openFile(session, path);
    for (int64_t leap = planesLeft(session); std::abs(leap) > 1; leap = -leap + (leap > 0 ? 1 : -1)) {
        session.runUntilIdle();
        session.measure("first", [&] {
            session.window().findChild<ui::AxisControls*>()->step(leap);
            session.runUntil([&] { return !session.window().currentView()->isBusy(); });
            return std::string("null");
        });
        session.measure("refined", [&] {
            session.runUntilDrawn();
            return jsonArray({std::to_string(session.window().state().drawnSlicing().position(0)),
                              rangeOnScreen(session)});
        });
    }
}

/// Scrubs through the first half of the planes as fast as they come, and plays the second.
void playPlanes(Session& session, const Location& path) {
    openFile(session, path);
    session.runUntilIdle();
    const int64_t half = planesLeft(session) / 2;
    const auto framesAndRange = [&] {
        session.runUntilDrawn();
        return jsonArray({std::to_string(half), rangeOnScreen(session)});
    };
    session.measure("scrub", [&] {
        for (int64_t frame = 0; frame < half; ++frame) {
            stepOn(session);
            session.runUntil([&] { return !session.window().currentView()->isBusy(); });
        }
        return framesAndRange();
    });
    session.measure("play", [&] {
        auto& axes = *session.window().findChild<ui::AxisControls*>();
        QObject::connect(&session.window(), &ui::Workbench::viewChanged, &axes, [&] {
            if (planesLeft(session) == 0)
                axes.stopPlaying();
        });
        axes.togglePlaying();
        session.runUntil([&] { return planesLeft(session) == 0; });
        return framesAndRange();
    });
}

/// Drags the scroll bar from end to end while the file is still being read.
void scrollGallery(Session& session, const Location& path) {
    session.window().showSources({path}, ui::ShowArray{.view = "gallery"});
    QScrollBar* bar = session.window().findChild<QListView*>("samples")->verticalScrollBar();
    session.runUntil([&] { return bar->maximum() > 0; });
    session.measure("scroll", [&] {
        constexpr int steps = 200;
        for (int step = 1; step <= steps; ++step) {
            bar->setValue(bar->maximum() / steps * step);
            session.runUntil([pause = QDeadlineTimer(2)] { return pause.hasExpired(); });
        }
        return std::string("null");
    });
}

/// Opens encoded pictures, turns the wheel without waiting for them, and then reads a page in each fiftieth.
void browseThumbnails(Session& session, const Location& path) {
    const QListView& grid = *session.window().findChild<QListView*>("samples");
    QScrollBar* bar = grid.verticalScrollBar();
    session.measure("open", [&] {
        session.window().showSources({path});
        session.runUntilDrawn();
        return thumbnailsOnScreen(grid);
    });
    session.measure("wheel", [&] {
        for (int step = 0; step < 200; ++step) {
            bar->setValue(bar->value() + bar->singleStep());
            session.runUntil([pause = QDeadlineTimer(10)] { return pause.hasExpired(); });
        }
        session.runUntil([&] { return !session.window().sources().all().front().isIndexing(); });
        session.runUntilIdle();
        return thumbnailsOnScreen(grid);
    });
    session.measure("leap", [&] {
        for (int step = 1; step <= 50; ++step) {
            bar->setValue(bar->maximum() / 50 * step);
            session.runUntilDrawn();
        }
        return thumbnailsOnScreen(grid);
    });
}

} // namespace tg::bench
