find_package(Qt6 REQUIRED COMPONENTS DBus)
find_package(QCustomPlotQt6 REQUIRED)

add_library(tensorglass-ui STATIC)
set_target_properties(tensorglass-ui PROPERTIES AUTOMOC ON)
tensorglass_sources(tensorglass-ui .)
tensorglass_precompile(tensorglass-ui <QApplication> <QBoxLayout> <QComboBox> <QDialog> <QLabel> <QLineEdit>
    <QMainWindow> <QMouseEvent> <QPainter> <QPushButton> <QTableView> <QThreadPool> <QTimer> <QToolButton>
    <QHeaderView> <QScrollBar>)
tensorglass_optimise_lightly(tensorglass-ui)
target_link_libraries(tensorglass-ui
    PUBLIC tensorglass-core Qt6::Widgets
    PRIVATE Qt6::DBus QCustomPlotQt6::QCustomPlotQt6)

set(resources ${PROJECT_SOURCE_DIR}/resources)
qt_add_resources(tensorglass-ui sample PREFIX / BASE ${resources} OPTIONS --no-compress
    FILES ${resources}/sample/fashion-mnist.npz ${resources}/sample/waves.hpt)
qt_add_resources(tensorglass-ui icons PREFIX / BASE ${resources} FILES ${resources}/icons/tensorglass.png)
tensorglass_features()
