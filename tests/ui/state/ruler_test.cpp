#include "tests/ui/suites.h"
#include "ui/state/axis_text.h"
#include "ui/state/ruler.h"
#include "ui/state/slice_state.h"
#include "ui/widgets/plot/ticks.h"

#include <QTest>

namespace tg::test {
namespace {

using namespace ui;

template <typename T> Axis axisAlong(const char* dtype, const std::vector<T>& values, const char* unit = "") {
    Block block = Block::allocate(dtypeNamed(dtype).value(), {std::ssize(values)});
    std::ranges::copy(values, block.writable<T>().begin());
    return {"a", unit, arrayOf("a", block)};
}

struct RulerRig {
    const Ruler& load(const Axis& axis, std::optional<Range> inSight = {}) {
        const Range all = Range::all(axis.coordinates->shape[0]);
        loader.request(std::make_shared<const Array>(Array{.shape = {all.count}, .axes = {axis}}), 0, all,
                       inSight.value_or(all), false);
        if (!QTest::qWaitFor([&] { return !loader.isLoading(); }, 60'000))
            throw std::runtime_error("gave up waiting for the coordinates");
        return loader.ruler();
    }
    QString ticks(const Axis& axis, int most) {
        return rulerTicks(load(axis), 0, static_cast<double>(axis.coordinates->shape[0]), most)
            .values()
            .join(", ");
    }
    int64_t find(const Axis& axis, const QString& typed, int64_t from = 0) {
        Job job(jobs.runtime());
        const auto found = attempt(
            [&] { return findCoordinate(axis, Range::all(axis.coordinates->shape[0]), from, typed, job); });
        return found ? *found : -1;
    }

    JobRunner jobs{{.threads = 1}};
    RulerLoader loader{jobs, [] {}};
};

QString firstRolesOf(const QString& names, const Shape& shape) {
    Array array{.shape = shape};
    for (const QString& name : names.split(u' '))
        array.axes.push_back({name.toStdString()});
    QStringList roles;
    for (const AxisUse& use : SliceState(array).uses())
        roles << RoleChoice::names()[static_cast<int>(use.role)];
    return roles.join(u' ');
}

} // namespace

class RulerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesDecideTheFirstPlane() {
        QCOMPARE(firstRolesOf("time lat lon", {3, 9, 9}), "index rows columns");
        QCOMPARE(firstRolesOf("time lat lon", {9, 9, 4}), "index rows columns");
        QCOMPARE(firstRolesOf("lon lat time", {9, 9, 3}), "columns rows index");
        QCOMPARE(firstRolesOf("i j k t", {9, 9, 9, 3}), "columns rows index index");
        QCOMPARE(firstRolesOf("z channel y x", {5, 3, 9, 9}), "index index rows columns");
        QCOMPARE(firstRolesOf("time y x sample", {3, 9, 9, 3}), "index rows columns channels");
        QCOMPARE(firstRolesOf("i j", {9, 9}), "rows columns");
    }

    void ticksFallOnRoundValues() {
        RulerRig rig;
        std::vector<double> falling;
        std::vector<double> growing;
        for (int i = 0; i < 180; ++i) {
            falling.push_back(89.5 - i);
            growing.push_back(std::pow(10, i / 45.0));
        }
        QCOMPARE(rig.ticks(axisAlong("float64", falling, "degrees_north"), 7),
                 "90°N, 60°N, 30°N, 0°, 30°S, 60°S, 90°S");
        const ui::Ticks uneven = rulerTicks(rig.load(axisAlong("float64", growing)), 0, 180, 6);
        QVERIFY(uneven.size() >= 4);
        for (auto tick = uneven.begin(); tick != uneven.end(); ++tick) {
            QVERIFY2(QString(*tick).remove(u'0').size() == 1, qPrintable(*tick));
            QVERIFY(std::abs(tick.key() - 0.5 - 45 * std::log10(tick->toDouble())) < 0.05);
        }
        QCOMPARE(rig.ticks(axisAlong<int32_t>("int32", {7, 3, 9}), 5), "7, 3, 9");
        QCOMPARE(rig.ticks(axisAlong<int64_t>("datetime64[ms]", {0, 21'600'000, 86'400'001}), 5),
                 "1970-01-01, 1970-01-01 06:00, 1970-01-02 00:00:00.001");
    }

    void holdsLittleOfAVeryLongAxis() {
        RulerRig rig;
        std::vector<int32_t> values(1'000'000);
        std::iota(values.begin(), values.end(), 5);
        const Axis axis = axisAlong("int32", values);
        QVERIFY(rig.load(axis).coordinates->values.count() <= RulerLoader::mostHeld);
        QCOMPARE(rig.load(axis, Range::only(777'777)).labelAt(777'777), "777782");
        QCOMPARE(rig.find(axis, "999000.2"), 998'995);
    }

    void findsWhatIsTyped() {
        RulerRig rig;
        const Axis days = axisAlong<int64_t>("datetime64[D]", {15, 45, 75});
        QCOMPARE(rig.find(days, "1970-03"), 2); // February's is nearer to its first day.
        QCOMPARE(rig.find(days, "1970-03-01"), 1);
        QCOMPARE(rig.find(days, "1970-02-30"), -1);
        QCOMPARE(rig.find(axisAlong<int64_t>("timedelta64[s]", {0, 3600, 7200}), "2 hours"), 2);
        QCOMPARE(rig.find(axisAlong<float>("float32", {0, 100, 200}, "degrees_east"), "160°W"), 2);
        const Axis words{
            "a", "",
            arrayOf("a", Block::ofStrings({3}, std::to_array<std::string_view>({"the", " Cat", "the"})))};
        QCOMPARE(rig.find(words, "the"), 2);
        QCOMPARE(rig.find(words, "the", 2), 0);
        QCOMPARE(rig.find(words, "cat"), 1);
        QCOMPARE(rig.find(words, "dog"), -1);
    }
};

const bool hasRulerTest = addSuite<RulerTest>();

} // namespace tg::test

#include "ruler_test.moc"
