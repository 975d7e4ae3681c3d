#pragma once

#include "ui/features/workbench.h"
#include "ui/state/samples/sample_session.h"
#include "ui/widgets/banner.h"

namespace tg::ui {

/// When a source opens that has a row for each sample of the dataset last on show, it offers to join the two.
class JoinOffer : public Banner {
public:
    explicit JoinOffer(Workbench& workbench);

    /// Finds the split that an open source fits, and joins it without asking.
    void joinNow(const Location& location);

private:
    void considerNew();
    void accept();
    void withdraw();

    Workbench& m_workbench;
    QPushButton* m_join;
    /// Those that have yet to be considered, the latest first, and the one that the user has asked for.
    std::deque<Location> m_new;
    Location m_asked;
    /// Those that are being tried, and then the one on offer.
    std::vector<Location> m_offered;
    ArrayRef m_images;
    LatestJob m_trying;
};

/// "3 columns, by position", with what it left out.
QString describeJoin(const JoinReport& report);

} // namespace tg::ui
