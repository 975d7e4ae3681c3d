#pragma once

#include "ui/state/samples/sample_session.h"
#include "ui/views/view.h"

namespace tg::ui {

/// A view of the session's samples. It keeps no filter, order or selection of its own.
class SampleView : public View {
public:
    SampleView(const QString& id, const QString& title, SampleSession& session);

    void present(const ArrayRef& shown, const SliceState&) final;
    void clear() final;
    bool isBusy() const override { return m_session.isBusy(); }
    std::optional<ChosenSamples> chosenSamples() const override;

protected:
    SampleSession& session() const { return m_session; }
    /// The session's while this view is on show. Otherwise null, and rows that are empty.
    const SampleContentPtr& content() const;
    const SampleRowsPtr& rows() const;

    /// These follow the session's signals while the view is on show, and are all called, in this order, when
    /// it comes into sight or leaves it. Without `content`, a view stops reading and lets go of every array.
    virtual void showContent() {}
    virtual void showRows(bool /*isNewOrder*/) {}
    virtual void showSelection() {}
    virtual void showChoice() {}

private:
    void showEverything();

    SampleSession& m_session;
    bool m_isOnShow = false;
};

} // namespace tg::ui
