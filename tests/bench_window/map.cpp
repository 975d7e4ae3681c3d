#include "core/text/json_text.h"
#include "tests/bench_window/session.h"
#include "ui/views/map/map_canvas.h"

#include <QApplication>
#include <QLabel>
#include <QMouseEvent>

#include <numbers>

namespace tg::bench {
namespace {

/// Counts the times that the canvas is painted with every point where it belongs.
class ExactFrames : public QObject {
public:
    explicit ExactFrames(Session& session)
        : m_session(session), m_canvas(*session.window().findChild<ui::MapCanvas*>()) {
        m_canvas.installEventFilter(this);
    }

    ui::MapCanvas& canvas() { return m_canvas; }
    int64_t count() const { return m_count; }

    void send(QEvent::Type type, const QPointF& pixel, Qt::KeyboardModifiers keys) {
        QMouseEvent event(type, pixel, m_canvas.mapToGlobal(pixel),
                          type == QEvent::MouseMove ? Qt::NoButton : Qt::LeftButton,
                          type == QEvent::MouseButtonRelease ? Qt::NoButton : Qt::LeftButton, keys);
        QApplication::sendEvent(&m_canvas, &event);
    }

    /// The next move is not made until the frame for the last has been painted. Gives how many there were.
    std::string drag(const std::vector<QPointF>& path, Qt::KeyboardModifiers keys) {
        send(QEvent::MouseButtonPress, path.front(), keys);
        for (const QPointF& pixel : std::span(path).subspan(1)) {
            send(QEvent::MouseMove, pixel, keys);
            if (m_canvas.isExact())
                fail(ErrorKind::Internal, "a move of the mouse needed no frame");
            m_session.runUntil([this, before = m_count] { return m_count > before; });
        }
        return std::to_string(path.size() - 1);
    }

protected:
    bool eventFilter(QObject*, QEvent* event) override {
        m_count += event->type() == QEvent::Paint && m_canvas.isExact() ? 1 : 0;
        return false;
    }

private:
    Session& m_session;
    ui::MapCanvas& m_canvas;
    int64_t m_count = 0;
};

/// A flower of five petals around the middle. `reach` is a share of the canvas's shorter side.
std::vector<QPointF> flowerOn(const QWidget& canvas, double reach) {
    constexpr int steps = 240;
    std::vector<QPointF> path;
    for (int step = 0; step <= steps; ++step) {
        const double angle = 2 * std::numbers::pi * step / steps;
        const double radius =
            reach * std::min(canvas.width(), canvas.height()) * (0.8 + 0.2 * std::sin(5 * angle));
        path.push_back(QRectF(canvas.rect()).center() + radius * QPointF(std::cos(angle), std::sin(angle)));
    }
    return path;
}

std::string jsonOfPixels(const std::vector<QPointF>& pixels) {
    std::vector<std::string> pairs;
    for (const QPointF& pixel : pixels)
        pairs.push_back(jsonArray({jsonNumber(pixel.x()), jsonNumber(pixel.y())}));
    return jsonArray(pairs);
}

} // namespace

/// From before the source is opened.
void watchMap(Session& session, const Location& path) {
    ExactFrames frames(session);
    session.measure("first", [&] {
        session.window().showSources({path}, ui::ShowArray{"train/images", "map"});
        session.runUntil([&] { return frames.count() > 0; });
        return std::string("null");
    });
    session.measure("all", [&] {
        const QLabel& status = *session.window().findChild<QLabel*>("mapStatus");
        session.runUntil([&] { return !status.text().contains("so far") && frames.canvas().isExact(); });
        return std::string("null");
    });
    session.measure("refined", [&] {
        session.runUntilDrawn();
        return std::to_string(frames.count());
    });
}

/// Pans with all points in sight, and zoomed into their crowd. Then draws a lasso, and lets go of it.
void workMap(Session& session, const Location& path) {
    ExactFrames frames(session);
    ui::MapCanvas& canvas = frames.canvas();
    session.window().showSources({path}, ui::ShowArray{"embedding", "map"});
    session.runUntil([&] { return frames.count() > 0; });
    session.runUntilIdle();
    const std::vector<QPointF> wide = flowerOn(canvas, 0.45);
    for (const double factor : {1, 6}) {
        canvas.setZoom({factor});
        session.runUntilDrawn();
        std::vector<QPointF> sway;
        for (int step = 0; step <= 240; ++step)
            sway.push_back(wide.front() + QPointF(6 * std::abs(step % 12 - 6), step % 2));
        session.measure("pan", [&] { return frames.drag(sway, {}); });
        frames.send(QEvent::MouseButtonRelease, sway.back(), {});
    }
    canvas.fit();
    session.runUntilDrawn();
    session.measure("lasso", [&] { return frames.drag(wide, Qt::ShiftModifier); });
    session.measure("select", [&] {
        frames.send(QEvent::MouseButtonRelease, wide.back(), Qt::ShiftModifier);
        session.runUntilDrawn();
        int64_t sum = 0;
        for (const SampleRef& sample : session.window().samples().selected())
            sum += sample.index;
        return jsonObject({{"count", std::to_string(session.window().samples().selected().size())},
                           {"sum", std::to_string(sum)},
                           {"lasso", jsonOfPixels(wide)},
                           {"first_two", jsonOfPixels({*canvas.pixelOf(0), *canvas.pixelOf(1)})},
                           {"canvas", jsonOfPixels({QPointF(canvas.width(), canvas.height())})}});
    });
}

} // namespace tg::bench
