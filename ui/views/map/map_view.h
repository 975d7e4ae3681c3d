#pragma once

#include "ui/views/map/map_canvas.h"
#include "ui/views/map/map_maker.h"
#include "ui/views/sample_view.h"

class QLabel;
class QPushButton;

namespace tg::ui {

struct MapBar;
class MapLegend;

/// Every sample as a point, with those that are alike close together.
class MapView : public SampleView {
    Q_OBJECT

public:
    MapView(JobRunner& jobs, OpenSources& sources, SampleSession& session);
    /// The canvas uses members, so it must go before them.
    ~MapView() override { delete m_canvas; }

    bool accepts(const ArrayRef& shown) const override { return SampleSession::accepts(shown); }
    bool isListed(const ArrayRef& shown) const override;
    int suitability(const ArrayRef&, const Slice&) const override { return -2; }
    bool isBusy() const override;
    bool hasWorkQueued() const override;
    DisplaySettings display() const override { return {.zoom = m_canvas->zoom()}; }
    void setDisplay(const DisplaySettings& settings) override;
    std::optional<ItemName> currentItem() const override;

Q_SIGNALS:
    /// Another map is on show than the one that `failed`.
    void recovered();

private:
    void showContent() override;
    void showRows(bool isNewOrder) override;
    void showSelection() override;
    void showChoice() override;

    void connectCanvas();
    void connectBar();
    void report(const Error& error);
    /// Null unless the one that is planned has been begun.
    const MapMaker::Map* map() const { return m_plan ? m_maker.find(m_plan->key) : nullptr; }
    /// Finds or starts the map that the content and the choice ask for.
    void followPlan();
    void startMap();
    void showMap();
    QString statusOf(const MapMaker::Map& shown) const;
    void showMethod();
    void followColours();
    void offerColours();
    void followMarks();
    void select(const std::vector<int32_t>& points, MapCanvas::Pick how, std::optional<int32_t> current);
    void listSelected();

    OpenSources& m_sources;
    MapMaker m_maker;
    PointDetails m_details;
    MapCanvas* m_canvas;
    MapLegend* m_legend;
    MapBar* m_bar;
    QLabel* m_message;
    QPushButton* m_consent;

    std::optional<MapPlan> m_plan;
    /// Why there is none, though there are samples.
    std::optional<Error> m_planProblem;
    /// The vectors that the user has agreed to read.
    std::vector<MapSubject> m_agreed;
    /// The map that the zoom is of, unless it has been given for one that is yet to come.
    std::optional<MapKey> m_zoomed;
    bool m_isZoomGiven = false;
    bool m_hasFailed = false;
    /// The samples that the colours and marks are of.
    ArrayPtr m_anchor;
    /// The name of the column that gives the colours, and what they were made of.
    std::optional<std::pair<std::string, std::shared_ptr<const void>>> m_colouredBy;
    int64_t m_ofOtherSplits = 0;
    LatestJob m_colouring;
    LatestJob m_marking;
};

} // namespace tg::ui
