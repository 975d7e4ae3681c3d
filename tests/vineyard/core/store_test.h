#pragma once

#include "core/formats/open_source.h"
#include "tests/support/reading.h"
#include "tests/vineyard/support/servers.h"

#include <QCoreApplication>
#include <gmock/gmock.h>

/// Without a network namespace a test that needs ports is skipped, but never in CI.
#define REQUIRE_PORTS()                                                                                      \
    if (const std::string reason = whyNoPorts(); !reason.empty()) {                                          \
        ASSERT_NE(qgetenv("CI"), "true") << reason;                                                          \
        GTEST_SKIP() << reason;                                                                              \
    }

namespace tg::test {

using testing::HasSubstr;

/// What the NumPy `expression` holds, by way of an .npy file.
inline Block numpy(const std::string& expression) {
    const Scratch scratch;
    python(fmt::format("np.save('{}', {})", scratch.path("a.npy"), expression));
    return readWhole(scratch.path("a.npy"));
}

inline std::string fieldOf(const Attributes& fields, std::string_view key) {
    return fields.find(key).value_or("(absent)").displayText();
}

inline Error readError(const Array& array) {
    return errorOf([&] { readWhole(array); });
}

/// Begins with an empty store. Tests share its server, so those that harm one start their own.
class StoreTest : public testing::Test {
protected:
    void SetUp() override {
        server().run("c.clear()\nfor name in c.list_names('*', limit=999): c.drop_name(name)");
    }

    static Vineyardd& server() {
        static auto* const shared = [] {
            auto* made = new Vineyardd({.rpc = whyNoPorts().empty()});
            qAddPostRoutine([] { delete &server(); });
            return made;
        }();
        return *shared;
    }

    virtual std::string locationOf(const Vineyardd& store) const { return store.ipc(); }
    std::string location() const { return locationOf(server()); }
    SourcePtr open() { return openSource(location(), job); }
    ArrayPtr array(const std::string& name) { return open()->require(name, job); }

    std::vector<std::string> namesIn(const Source& source) {
        std::vector<std::string> names;
        for (const ArrayPtr& listed : source.allArrays(job))
            names.push_back(listed->name);
        return names;
    }

    TestJob job;
};

/// The same, once over IPC and once over RPC.
class EitherWayTest : public StoreTest, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (isRpc()) {
            REQUIRE_PORTS();
        }
        StoreTest::SetUp();
    }

    bool isRpc() const { return GetParam() == "Rpc"; }
    std::string locationOf(const Vineyardd& store) const override {
        return isRpc() ? store.rpc() : store.ipc();
    }
};

#define RUN_EITHER_WAY(Suite)                                                                                \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("Ipc", "Rpc"),                                         \
                             [](const auto& way) { return way.param; })

} // namespace tg::test
