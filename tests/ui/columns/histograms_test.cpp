#include "tests/support/mirror.h"
#include "tests/ui/columns/scored_samples.h"
#include "tests/ui/suites.h"
#include "ui/features/samples/columns/chart_list.h"

#include <QApplication>

namespace tg::test {
namespace {

/// The histograms of a window, by the names of their columns.
class Charts {
public:
    explicit Charts(Driver& user) : list(user.widget<ui::ChartList>("columnCharts")), m_user(user) {}

    QStringList names() const {
        QStringList all;
        for (const ui::ChartedColumn& column : list.columns())
            all << QString::fromStdString(column.name);
        return all;
    }
    int rowOf(const QString& name) const { return static_cast<int>(names().indexOf(name)); }
    ui::ColumnChart look(const QString& name) {
        list.reveal(rowOf(name));
        m_user.waitUntil([&] { return list.messageAt(rowOf(name)) != u"Reading…"; }, "a column to be read");
        m_user.waitUntilIdle();
        return list.chartAt(rowOf(name));
    }
    QPoint pointOf(const QString& name, int bar) {
        const ui::ColumnChart chart = look(name);
        return list.painterAt(rowOf(name)).slotOf(*chart.bins, bar).center();
    }
    void click(const QString& name, int bar, Qt::KeyboardModifiers modifiers = {}) {
        QTest::mouseClick(&list, Qt::LeftButton, modifiers, pointOf(name, bar));
    }
    void drag(const QString& name, int from, int to) {
        const QPoint end = pointOf(name, to);
        QTest::mousePress(&list, Qt::LeftButton, {}, pointOf(name, from));
        QMouseEvent move(QEvent::MouseMove, end, list.mapToGlobal(end), Qt::NoButton, Qt::LeftButton, {});
        QApplication::sendEvent(&list, &move);
        QTest::mouseRelease(&list, Qt::LeftButton, {}, end);
    }
    QString condition(const std::string& name) const {
        auto conditions = m_user.window().samples().choice().rows.conditions;
        return QString::fromStdString(conditions[name]);
    }

    ui::ChartList& list;

private:
    Driver& m_user;
};

} // namespace

class HistogramsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aDragFiltersAndTheOthersFollow() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "gallery");
        Charts charts(user);
        QCOMPARE(charts.names(), QStringList({"confidence", "loss", "pred", "mistake"}));
        const auto bins = charts.look("mistake").bins;
        QCOMPARE(charts.look("mistake").shown, std::vector<int64_t>({171, 29}));
        charts.drag("loss", 6, 3);
        QCOMPARE(charts.condition("loss"), "0.3 <= loss < 0.7");
        QCOMPARE(shownCount(user), 40);
        QCOMPARE(charts.list.chosenAt(charts.rowOf("loss")), barsBetween(3, 6));
        QCOMPARE(ui::describeBar(charts.look("mistake"), 1), "True: 5 of 29");

        editSample(user, 35, {.isExcluded = true});
        QCOMPARE(charts.look("excluded").shown, std::vector<int64_t>({39, 1}));
        QCOMPARE(charts.look("mistake").bins, bins);
        QCOMPARE(charts.list.chosenAt(charts.rowOf("loss")), barsBetween(3, 6));
        charts.click("loss", 4);
        QCOMPARE(shownCount(user), 200);
    }

    void ctrlAddsCategories() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "gallery");
        Charts charts(user);
        charts.click("pred", 0);
        charts.click("pred", 2, Qt::ControlModifier);
        QCOMPARE(charts.condition("pred"), "pred in [0, 2]");
        const ui::ColumnChart chart = charts.look("pred");
        QCOMPARE(shownCount(user), chart.bins->bars[0].count + chart.bins->bars[2].count);
        charts.click("pred", 0, Qt::ControlModifier);
        QCOMPARE(charts.condition("pred"), "pred == 2");
        user.click("showAll");
        QCOMPARE(charts.list.chosenAt(charts.rowOf("pred")), 0);
    }

    void theKeyboardChoosesBars() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "gallery");
        Charts charts(user);
        charts.look("loss");
        charts.list.setFocus();
        for (const char* key : {"Down", "End", "Shift+Left"})
            user.press(key);
        QCOMPARE(charts.condition("loss"), "loss >= 1.8");
        QCOMPARE(shownCount(user), 20);
        user.press("Escape");
        QCOMPARE(shownCount(user), 200);
        for (const char* key : {"Down", "Down", "Right", "Space"})
            user.press(key);
        QCOMPARE(shownCount(user), 29);
    }

    void onlyColumnsInSightAreRead() {
        std::string header;
        for (int column = 0; column < 1200; ++column)
            header += "pixel" + std::to_string(column) + ",";
        const Scratch scratch;
        Driver user;
        showSamples(user,
                    scratch.write("wide.csv", header + "age\n" + repeated(repeated("1,", 1200) + "30\n", 3)),
                    "confusion");
        Charts charts(user);
        QCOMPARE(charts.names().mid(0, 2), QStringList({"age", "pixel0"}));
        QVERIFY(charts.look("pixel0").bins);
        QVERIFY(!charts.list.chartAt(30).bins);
        QCOMPARE(user.label("columnsNote"), "201 more: find them by name.");
        user.type("findColumn", "PIXEL119");
        QCOMPARE(charts.names().size(), 11);
        QCOMPARE(ui::describeBar(charts.look("pixel1199"), 0), "1: 3");
    }

    void aRemoteColumnWaitsForAClick() {
        const Scratch scratch;
        scratch.write("t.csv", "size,name\n1,a\n2,b\n2,b\n");
        const Mirror server(servingFolder(scratch.path()));
        Driver user;
        showSamples(user, server.url() + "/t.csv", "confusion");
        Charts charts(user);
        QVERIFY(!charts.look("size").bins);
        QVERIFY(charts.list.messageAt(0).startsWith("Click to read it."));
        QTest::mouseClick(&charts.list, Qt::LeftButton, {}, {20, 30});
        QCOMPARE(charts.look("size").shown, std::vector<int64_t>({1, 2}));
        QVERIFY(!charts.look("name").bins);
    }

    void whatCannotBeChartedOrComparedSaysWhy() {
        const Scratch scratch;
        writeNpy(scratch, "wave.npy", DType::Complex64, {200}, [](int64_t) { return std::complex<float>(); });
        writeNpy(scratch, "month.npy", DType::Int64, {200}, [](int64_t i) { return i; });
        const std::string months = readFile(scratch.path("month.npy"));
        scratch.write("month.npy", npyFile("{'descr': '<M8[M]', 'fortran_order': False, 'shape': (200,), }",
                                           months.substr(months.size() - 1600)));
        Driver user;
        showScoredSamples(user, scratch, "gallery");
        Charts charts(user);
        charts.look("wave");
        QVERIFY(charts.list.messageAt(charts.rowOf("wave")).contains("numbers have no order"));
        charts.click("month", 1);
        QCOMPARE(shownCount(user), 200);
        user.press("Left");
        QVERIFY(charts.list.accessibleDescription().contains("cannot be compared"));
    }

    void aClosedSourceIsLetGo() {
        const Scratch scratch;
        Driver user;
        showScoredSamples(user, scratch, "gallery");
        Charts charts(user);
        charts.look("loss");
        const std::weak_ptr<const Array> column = charts.list.columns()[charts.rowOf("loss")].values;
        user.window().sources().close(ui::ArrayRef(user.window().shown()).location);
        QTRY_VERIFY(column.expired());
    }
};

namespace {
const bool hasHistogramsTest = addSuite<HistogramsTest>();
}

} // namespace tg::test

#include "histograms_test.moc"
