#pragma once

#include "core/array/attributes.h"

#include <QTextBrowser>

namespace tg::ui {

/// One line of the inspector. All its text is plain.
struct Field {
    enum class Style { Plain, Title, Error };

    /// Without a key, the value takes the whole width.
    QString key;
    QString value;
    Style style = Style::Plain;
    /// If there is a `target`, a link follows the value.
    QString link;
    QString target;
    /// What `key` and `value` show, neither cut nor escaped.
    std::optional<Attribute> original;

    /// Whether they look the same.
    bool operator==(const Field& other) const {
        return std::tie(key, value, style, link, target) ==
               std::tie(other.key, other.value, other.style, other.link, other.target);
    }
};

using Fields = QList<Field>;

/// Keys and values that can be selected, as high as they need to be. A value that does not fit beside its key
/// goes below it, and names wrap at their dots and underscores.
class FieldList : public QTextBrowser {
public:
    FieldList();

    void setFields(const Fields& fields);
    /// A line for each field, with a tab after the key.
    QString text() const;
    /// Null if there is none at that point of the viewport.
    const Field* fieldAt(const QPoint& point) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {0, sizeHint().height()}; }

protected:
    QMimeData* createMimeDataFromSelection() const override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void layOut();
    QString valueMarkup(const Field& field) const;

    Fields m_fields;
    /// For each row of the table on screen, its place among those.
    QList<qsizetype> m_fieldOfRow;
    QString m_markup;
};

} // namespace tg::ui
