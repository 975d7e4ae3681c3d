#include "core/text/json_text.h"
#include "tests/bench_window/session.h"
#include "ui/views/view.h"
#include "ui/widgets/axis_controls.h"

#include <QListView>
#include <QScrollBar>

namespace tg::bench {
namespace {

/// The ends of the colour scale, which are the least and greatest value once the picture is refined.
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

} // namespace tg::bench
