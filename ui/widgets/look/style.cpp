#include "ui/widgets/look/style.h"

#include "ui/widgets/look/icons.h"
#include "ui/widgets/theme.h"

#include <QApplication>
#include <QDialog>
#include <QPainter>
#include <QProxyStyle>
#include <QPushButton>
#include <QStyleOption>
#include <QTabBar>

namespace tg::ui {
namespace {

constexpr auto primaryProperty = "isPrimary";
constexpr int textPadding = 7;
constexpr int iconGap = 5;
constexpr int chevronRoom = 12;

enum class ButtonKind { Framed, Flat, Primary };

bool has(const QStyleOption& option, QStyle::StateFlag flag) {
    return option.state.testFlag(flag);
}

bool isHovered(const QStyleOption& option) {
    return has(option, QStyle::State_MouseOver) && has(option, QStyle::State_Enabled);
}

bool showsFocus(const QStyleOption& option) {
    return has(option, QStyle::State_HasFocus) && has(option, QStyle::State_KeyboardFocusChange);
}

/// The window's colour, with a share of its text's.
QColor shade(const QPalette& palette, float share) {
    return mixed(palette.color(QPalette::Window), palette.color(QPalette::Active, QPalette::WindowText),
                 share);
}

QColor accentOf(const QStyleOption& option) {
    return has(option, QStyle::State_Enabled) ? option.palette.color(QPalette::Active, QPalette::Highlight)
                                              : shade(option.palette, 0.3F);
}

QColor edgeOf(const QStyleOption& option) {
    return shade(option.palette, !has(option, QStyle::State_Enabled) ? 0.1F
                                 : isHovered(option)                 ? 0.4F
                                                                     : 0.22F);
}

void paintBox(QPainter& painter, const QRectF& rect, const QColor& fill, const QColor& edge,
              double radius = 4, double edgeWidth = 1) {
    const double inset = edgeWidth / 2;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(edge, edgeWidth));
    painter.setBrush(fill);
    painter.drawRoundedRect(rect.adjusted(inset, inset, -inset, -inset), radius, radius);
    painter.restore();
}

void paintStroke(QPainter& painter, const QPolygonF& points, const QColor& colour, double width) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour, width, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(points);
    painter.restore();
}

void paintChevron(QPainter& painter, const QRectF& rect, Qt::ArrowType way, const QColor& colour,
                  double reach = 3.5) {
    const double sign = way == Qt::DownArrow || way == Qt::RightArrow ? 1 : -1;
    const bool isSideways = way == Qt::LeftArrow || way == Qt::RightArrow;
    const QPointF along = (isSideways ? QPointF(sign, 0) : QPointF(0, sign)) * reach / 2;
    const QPointF across = 2 * along.transposed();
    const QPointF centre = rect.center();
    paintStroke(painter, QList{centre - along - across, centre + along, centre - along + across}, colour,
                1.4);
}

QColor chevronColour(const QStyleOption& option) {
    return has(option, QStyle::State_Enabled) ? shade(option.palette, 0.7F) : shade(option.palette, 0.3F);
}

void paintButton(QPainter& painter, const QStyleOption& option, ButtonKind kind) {
    const QPalette& palette = option.palette;
    const bool isFlat = kind == ButtonKind::Flat;
    const bool isOn = has(option, QStyle::State_On);
    const float pressure = has(option, QStyle::State_Sunken) ? 0.14F : isHovered(option) ? 0.07F : 0;
    if (isFlat && !isOn && pressure == 0 && !showsFocus(option))
        return;
    QColor fill =
        palette.color(isFlat || !has(option, QStyle::State_Enabled) ? QPalette::Window : QPalette::Button);
    if (isOn)
        fill = mixed(fill, accentOf(option), isDark(palette) ? 0.32F : 0.16F);
    if (kind == ButtonKind::Primary)
        fill = accentOf(option);
    fill = mixed(fill, palette.color(QPalette::ButtonText), pressure);
    if (showsFocus(option))
        return paintBox(painter, option.rect, fill,
                        kind == ButtonKind::Primary ? shade(palette, 1) : accentOf(option), 4, 2);
    paintBox(painter, option.rect, fill,
             kind != ButtonKind::Framed ? fill
             : isOn                     ? accentOf(option)
                                        : edgeOf(option));
}

void paintField(QPainter& painter, const QStyleOption& option) {
    paintBox(painter, option.rect,
             option.palette.color(has(option, QStyle::State_Enabled) ? QPalette::Base : QPalette::Window),
             has(option, QStyle::State_HasFocus) ? accentOf(option) : edgeOf(option));
}

void paintTick(QPainter& painter, const QStyleOption& option, bool isRound) {
    const QRectF rect = option.rect;
    const bool isSet = has(option, QStyle::State_On) || has(option, QStyle::State_NoChange);
    paintBox(painter, rect, isSet ? accentOf(option) : option.palette.color(QPalette::Base),
             isSet ? accentOf(option)
                   : shade(option.palette, has(option, QStyle::State_Enabled) ? 0.5F : 0.2F),
             isRound ? rect.width() / 2 : 3);
    const QPointF centre = rect.center();
    if (isSet && isRound)
        paintBox(painter, {centre - QPointF(3, 3), QSizeF(6, 6)}, Qt::white, Qt::white, 3);
    else if (has(option, QStyle::State_NoChange))
        paintStroke(painter, QList{centre - QPointF(3, 0), centre + QPointF(3, 0)}, Qt::white, 1.7);
    else if (isSet)
        paintStroke(
            painter,
            QList{centre + QPointF(-3.2, 0.2), centre + QPointF(-1, 2.5), centre + QPointF(3.3, -2.5)},
            Qt::white, 1.7);
}

bool isPrimary(const QStyleOption& option, const QWidget* widget) {
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(&option);
    if (!button || !widget || !has(option, QStyle::State_Enabled))
        return false;
    // Outside a dialog, any button that has once had the focus calls itself the default.
    return widget->property(primaryProperty).toBool() ||
           (button->features.testFlag(QStyleOptionButton::DefaultButton) &&
            qobject_cast<const QDialog*>(widget->window()));
}

/// What a tool button holds, from left to right.
struct ButtonParts {
    explicit ButtonParts(const QStyleOptionToolButton& button)
        : isArrow(button.features.testFlag(QStyleOptionToolButton::Arrow)),
          hasIcon(!isArrow && !button.icon.isNull() && button.toolButtonStyle != Qt::ToolButtonTextOnly),
          hasText(!isArrow && !button.text.isEmpty() &&
                  (!hasIcon || button.toolButtonStyle != Qt::ToolButtonIconOnly)),
          hasChevron(button.features.testFlag(QStyleOptionToolButton::HasMenu) && hasText &&
                     button.text != u"…"),
          iconWidth(hasIcon ? button.iconSize.width() + (hasText ? iconGap : 0) : 0),
          textWidth(hasText ? button.fontMetrics.size(Qt::TextShowMnemonic, button.text).width() : 0) {}

    int width() const { return iconWidth + textWidth + (hasChevron ? chevronRoom : 0); }

    bool isArrow;
    bool hasIcon;
    bool hasText;
    bool hasChevron;
    int iconWidth;
    int textWidth;
};

void paintToolButton(QPainter& painter, const QStyleOptionToolButton& button, QPalette::ColorRole textRole) {
    paintButton(painter, button,
                has(button, QStyle::State_AutoRaise) ? ButtonKind::Flat : ButtonKind::Framed);
    const bool isEnabled = has(button, QStyle::State_Enabled);
    const bool isOn = has(button, QStyle::State_On);
    const QColor ink = button.palette.color(isEnabled && isOn ? QPalette::Link : textRole);
    const ButtonParts parts(button);
    if (parts.isArrow)
        return paintChevron(painter, button.rect, button.arrowType, ink, 4);
    const int margin = std::max(2, (button.rect.width() - parts.width()) / 2);
    QRect room = button.rect.adjusted(margin, 0, -margin, 0);
    if (parts.hasIcon)
        button.icon.paint(&painter,
                          {QPoint(room.left(), room.top() + (room.height() - button.iconSize.height()) / 2),
                           button.iconSize},
                          Qt::AlignCenter, isEnabled ? QIcon::Normal : QIcon::Disabled,
                          isOn ? QIcon::On : QIcon::Off);
    room.adjust(parts.iconWidth, 0, parts.hasChevron ? -chevronRoom : 0, 0);
    if (parts.hasChevron)
        paintChevron(painter, QRect(room.right() + 4, room.top(), chevronRoom - 2, room.height()),
                     Qt::DownArrow, chevronColour(button), 3);
    if (!parts.hasText)
        return;
    painter.save();
    painter.setFont(button.font);
    painter.setPen(ink);
    painter.drawText(room, Qt::AlignCenter | Qt::TextShowMnemonic | Qt::TextDontClip,
                     parts.textWidth <= room.width()
                         ? button.text
                         : button.fontMetrics.elidedText(button.text, Qt::ElideMiddle, room.width(),
                                                         Qt::TextShowMnemonic));
    painter.restore();
}

void paintTab(QPainter& painter, const QStyleOptionTab& tab) {
    const QRect rect = tab.rect;
    if (has(tab, QStyle::State_Selected)) {
        const bool isBelow = tab.shape == QTabBar::RoundedSouth;
        paintBox(painter,
                 QRect(rect.left() + 5, isBelow ? rect.top() : rect.bottom() - 2, rect.width() - 10, 3),
                 accentOf(tab), accentOf(tab), 1);
    } else if (isHovered(tab)) {
        paintBox(painter, rect.adjusted(1, 2, -1, -2), shade(tab.palette, 0.07F), shade(tab.palette, 0.07F));
    }
}

void paintHeaderSection(QPainter& painter, const QStyleOption& option, bool hasSide) {
    const QRect rect = option.rect;
    const QColor plain = option.palette.color(QPalette::AlternateBase);
    painter.fillRect(rect, has(option, QStyle::State_On) ? mixed(plain, accentOf(option), 0.15F) : plain);
    painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, dividerColour(option.palette));
    if (hasSide)
        painter.fillRect(rect.right(), rect.top(), 1, rect.height(), dividerColour(option.palette));
}

/// A line along the middle of the handle between two panels.
void paintDivider(QPainter& painter, const QStyleOption& option) {
    const QRect rect = option.rect;
    if (isHovered(option))
        return painter.fillRect(rect, mixed(option.palette.color(QPalette::Window), accentOf(option), 0.5F));
    painter.fillRect(rect.width() > rect.height() ? QRect(rect.left(), rect.center().y(), rect.width(), 1)
                                                  : QRect(rect.center().x(), rect.top(), 1, rect.height()),
                     dividerColour(option.palette));
}

void paintSlider(QPainter& painter, const QStyleOptionSlider& slider, const QRectF& handle) {
    const QRectF track(slider.rect.left() + 2, std::round(handle.center().y()) - 2, slider.rect.width() - 4,
                       4);
    paintBox(painter, track, shade(slider.palette, 0.18F), shade(slider.palette, 0.18F), 2);
    paintBox(painter, {track.topLeft(), QPointF(handle.center().x(), track.bottom())}, accentOf(slider),
             accentOf(slider), 2);
    const QRectF knob(handle.center().x() - 7, track.center().y() - 7, 14, 14);
    paintBox(painter, knob, isHovered(slider) || showsFocus(slider) ? accentOf(slider) : QColor(Qt::white),
             accentOf(slider), 7, 2);
}

/// Fusion's geometry and behaviour, without its gradients and bevels.
class FlatStyle final : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("fusion") {}

    using QProxyStyle::polish;
    void polish(QWidget* widget) override {
        QProxyStyle::polish(widget);
        if (qobject_cast<QTabBar*>(widget))
            widget->setAttribute(Qt::WA_Hover);
    }

    QIcon standardIcon(StandardPixmap icon, const QStyleOption* option,
                       const QWidget* widget) const override {
        // It matches the others, and spares each launch a search through the desktop's icon theme.
        return icon == SP_LineEditClearButton ? iconOf(Icon::Close)
                                              : QProxyStyle::standardIcon(icon, option, widget);
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText)
            return 0;
        if (hint == SH_Table_GridLineColor && option)
            return static_cast<int>(dividerColour(option->palette).rgb());
        return QProxyStyle::styleHint(hint, option, widget, data);
    }

    QRect subElementRect(SubElement element, const QStyleOption* option,
                         const QWidget* widget) const override {
        const QRect usual = QProxyStyle::subElementRect(element, option, widget);
        const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
        return element == SE_LineEditContents && frame && frame->lineWidth > 0 ? usual.adjusted(2, 0, -1, 0)
                                                                               : usual;
    }

    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override;
    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                           const QWidget* widget) const override;
    QRect subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                         const QWidget* widget) const override;
    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override;
    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override;
    void drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                            const QWidget* widget) const override;
};

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const {
    switch (metric) {
    case PM_ScrollBarExtent:
        return 12;
    case PM_DockWidgetSeparatorExtent:
    case PM_SplitterWidth:
        return 5;
    case PM_MenuBarHMargin:
    case PM_MenuBarVMargin:
        return 4;
    case PM_MenuBarItemSpacing:
    case PM_TabBarTabOverlap:
    case PM_TabBarTabShiftVertical:
        return 0;
    case PM_TabBarTabHSpace:
        return 18;
    default:
        return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& contents,
                                  const QWidget* widget) const {
    const QSize usual = QProxyStyle::sizeFromContents(type, option, contents, widget);
    const int height = option ? controlHeight(option->fontMetrics) : 0;
    switch (type) {
    case CT_ToolButton:
        if (const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option)) {
            const ButtonParts parts(*button);
            return {std::max(height, parts.width() + (parts.hasText ? 2 * textPadding : 6)), height};
        }
        return usual;
    case CT_LineEdit:
    case CT_ComboBox:
    case CT_SpinBox:
        return {usual.width(), height};
    case CT_PushButton:
        return usual.expandedTo({contents.width() + 2 * textPadding + 4, height + 2});
    case CT_MenuBarItem:
        return {contents.width() + 2 * textPadding, height + 2};
    case CT_TabBarTab:
        return {usual.width(), height + 5};
    default:
        return usual;
    }
}

QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                const QWidget* widget) const {
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (control != CC_ScrollBar || !bar)
        return QProxyStyle::subControlRect(control, option, part, widget);
    // It has no arrows, so its groove is all of it.
    const bool isAcross = bar->orientation == Qt::Horizontal;
    const int length = isAcross ? bar->rect.width() : bar->rect.height();
    const double span = static_cast<double>(bar->maximum) - bar->minimum + bar->pageStep;
    const int handle =
        std::min(length, std::max(28, span > 0 ? static_cast<int>(bar->pageStep / span * length) : length));
    const int start = sliderPositionFromValue(bar->minimum, bar->maximum, bar->sliderPosition,
                                              length - handle, bar->upsideDown);
    const auto between = [&](int from, int to) {
        return visualRect(bar->direction, bar->rect,
                          isAcross ? QRect(from, 0, to - from, bar->rect.height())
                                   : QRect(0, from, bar->rect.width(), to - from));
    };
    return part == SC_ScrollBarGroove    ? between(0, length)
           : part == SC_ScrollBarSubPage ? between(0, start)
           : part == SC_ScrollBarSlider  ? between(start, start + handle)
           : part == SC_ScrollBarAddPage ? between(start + handle, length)
                                         : QRect();
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    switch (element) {
    case PE_PanelButtonCommand:
        return paintButton(*painter, *option,
                           isPrimary(*option, widget) ? ButtonKind::Primary : ButtonKind::Framed);
    case PE_PanelLineEdit:
        if (const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
            frame && frame->lineWidth > 0)
            return paintField(*painter, *option);
        break;
    case PE_Frame:
        return paintBox(*painter, option->rect, Qt::transparent, dividerColour(option->palette), 0);
    case PE_IndicatorCheckBox:
    case PE_IndicatorRadioButton:
        return paintTick(*painter, *option, element == PE_IndicatorRadioButton);
    case PE_IndicatorBranch:
        if (has(*option, State_Children))
            paintChevron(*painter, option->rect, has(*option, State_Open) ? Qt::DownArrow : Qt::RightArrow,
                         has(*option, State_Selected) ? option->palette.color(QPalette::HighlightedText)
                                                      : chevronColour(*option),
                         3);
        return;
    case PE_IndicatorHeaderArrow:
        // Qt calls a rising order SortDown. Spreadsheets point up for it.
        if (const auto* header = qstyleoption_cast<const QStyleOptionHeader*>(option))
            paintChevron(*painter, option->rect,
                         header->sortIndicator == QStyleOptionHeader::SortDown ? Qt::UpArrow : Qt::DownArrow,
                         chevronColour(*option), 3);
        return;
    case PE_IndicatorDockWidgetResizeHandle:
        return paintDivider(*painter, *option);
    case PE_FrameTabBarBase:
    case PE_FrameStatusBarItem:
        return;
    case PE_PanelStatusBar:
        return painter->fillRect(0, 0, option->rect.width(), 1, dividerColour(option->palette));
    default:
        break;
    }
    QProxyStyle::drawPrimitive(element, option, painter, widget);
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
    const auto* entry = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
    const QRect rect = option->rect;
    if (element == CE_PushButtonLabel && isPrimary(*option, widget)) {
        QStyleOptionButton label = *qstyleoption_cast<const QStyleOptionButton*>(option);
        label.palette.setColor(QPalette::ButtonText, label.palette.color(QPalette::HighlightedText));
        QProxyStyle::drawControl(element, &label, painter, widget);
    } else if (element == CE_TabBarTabShape && tab) {
        paintTab(*painter, *tab);
    } else if (element == CE_TabBarTabLabel && tab && has(*tab, State_Enabled)) {
        QStyleOptionTab label = *tab;
        label.palette.setColor(QPalette::WindowText,
                               shade(tab->palette, has(*tab, State_Selected) ? 1 : 0.7F));
        QProxyStyle::drawControl(element, &label, painter, widget);
    } else if (element == CE_MenuBarItem && entry) {
        painter->fillRect(rect, option->palette.window());
        if (has(*option, State_Selected))
            paintBox(*painter, rect, shade(option->palette, 0.1F), shade(option->palette, 0.1F));
        drawItemText(painter, rect, Qt::AlignCenter | Qt::TextShowMnemonic, option->palette,
                     has(*option, State_Enabled), entry->text, QPalette::WindowText);
    } else if (element == CE_MenuBarEmptyArea) {
        painter->fillRect(rect, option->palette.window());
        painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, dividerColour(option->palette));
    } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        paintHeaderSection(*painter, *option, element == CE_HeaderSection);
    } else if (element == CE_Splitter) {
        paintDivider(*painter, *option);
    } else {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
    const auto rectOf = [&](SubControl part) { return subControlRect(control, option, part, widget); };
    const auto* slider = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option)) {
        paintToolButton(*painter, *button, widget ? widget->foregroundRole() : QPalette::ButtonText);
    } else if (const auto* combo = qstyleoption_cast<const QStyleOptionComboBox*>(option)) {
        combo->editable ? paintField(*painter, *option) : paintButton(*painter, *option, ButtonKind::Framed);
        paintChevron(*painter, rectOf(SC_ComboBoxArrow), Qt::DownArrow, chevronColour(*option));
    } else if (const auto* spin = qstyleoption_cast<const QStyleOptionSpinBox*>(option)) {
        paintField(*painter, *option);
        if (spin->buttonSymbols != QAbstractSpinBox::NoButtons) {
            paintChevron(*painter, rectOf(SC_SpinBoxUp), Qt::UpArrow, chevronColour(*option), 3);
            paintChevron(*painter, rectOf(SC_SpinBoxDown), Qt::DownArrow, chevronColour(*option), 3);
        }
    } else if (control == CC_Slider && slider && slider->orientation == Qt::Horizontal) {
        paintSlider(*painter, *slider, rectOf(SC_SliderHandle));
    } else if (control == CC_ScrollBar && slider) {
        const QColor colour =
            shade(option->palette, isHovered(*option) || has(*option, State_Sunken) ? 0.5F : 0.28F);
        painter->fillRect(option->rect, option->palette.window());
        if (slider->maximum > slider->minimum)
            paintBox(*painter, rectOf(SC_ScrollBarSlider).adjusted(3, 3, -3, -3), colour, colour, 3);
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

} // namespace

void installStyle() {
    if (!dynamic_cast<FlatStyle*>(QApplication::style()))
        QApplication::setStyle(new FlatStyle);
}

void markAsPrimary(QPushButton& button, bool isPrimary) {
    button.setProperty(primaryProperty, isPrimary);
    button.update();
}

int controlHeight(const QFontMetrics& metrics) {
    return std::max(metrics.height(), 14) + 8;
}

QColor mixed(const QColor& base, const QColor& tint, float share) {
    return QColor::fromRgbF(std::lerp(base.redF(), tint.redF(), share),
                            std::lerp(base.greenF(), tint.greenF(), share),
                            std::lerp(base.blueF(), tint.blueF(), share));
}

QColor dividerColour(const QPalette& palette) {
    return shade(palette, 0.13F);
}

} // namespace tg::ui
