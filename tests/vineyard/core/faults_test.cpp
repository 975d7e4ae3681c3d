#include "core/engine/slicer.h"
#include "core/formats/vineyard/client/connection.h"
#include "tests/support/cli.h"
#include "tests/vineyard/core/store_test.h"

#include <future>

namespace tg::test {
namespace {

using Faults = EitherWayTest;
RUN_EITHER_WAY(Faults);

TEST_P(Faults, NoServer) {
    const Scratch scratch;
    const std::string nowhere =
        isRpc() ? "vineyard://127.0.0.1:9699" : "vineyard://" + scratch.path("none.sock");
    const CliResult result = runCli({"ls", nowhere});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(nowhere + ": no Vineyard server is listening there"));
}

TEST_P(Faults, AnObjectDeletedAfterItWasListed) {
    server().run("doomed = [put(c, 'x', np.arange(9)), put(c, 's', np.array(['a']))]");
    const std::vector<ArrayPtr> arrays = open()->allArrays(job);
    server().run("c.delete(doomed)");
    ASSERT_EQ(arrays.size(), 2);
    for (const ArrayPtr& gone : arrays) {
        EXPECT_EQ(readError(*gone).kind(), ErrorKind::Changed);
        EXPECT_THAT(readError(*gone).message(), HasSubstr("deleted from the store"));
    }
}

TEST_P(Faults, MetadataThatDisagreesWithItsBlob) {
    server().run(R"(
def doubles(name, shape, size, **more):
    handmade(c, name, 'vineyard::Tensor<double>', shape_=shape, buffer_=bytes(size), **more)
def strings(name, length, offsets):
    inner = handmade(c, '', 'vineyard::BaseBinaryArray<arrow::LargeStringArray>', length_=length, offset_=0, null_count_=0,
                     buffer_data_=b'abc', buffer_offsets_=np.array(offsets).tobytes(), null_bitmap_=b'0')
    handmade(c, name, 'vineyard::Tensor<std::string>', shape_='[2]', buffer_=inner)
doubles('short', '[2, 3]', 40, nbytes=48)
doubles('long', '[2, 3]', 96, nbytes=96)
doubles('vast', '[1099511627776]', 8)
doubles('two types', '[1]', 8, value_type_='int64')
doubles('negative', '[-1]', 8)
doubles('no list', 'two', 8)
strings('few', 1, [0, 1])
strings('few offsets', 2, [0, 1])
strings('beyond', 2, [0, 1, 4])
strings('falling', 2, [0, 3, 2]))");
    const TextPairs faults{{"short", "need 48 bytes, but blob"}, {"long", "holds 96"},
                           {"vast", "need 8796093022208 bytes"}, {"two types", "both int64 and float64"},
                           {"negative", "negative length"},      {"no list", "'shape_' holds 'two'"},
                           {"few", "needs 2, but there are 1"},  {"few offsets", "need 24 bytes"},
                           {"beyond", "do not fit its 3 bytes"}, {"falling", "do not fit its 3 bytes"}};
    for (const auto& [name, message] : faults) {
        const ArrayPtr faulty = array(name);
        const Error error =
            errorOf([&] { readBox(*faulty, name == "vast" ? boxAt({0}) : wholeBox(faulty->shape), job); });
        EXPECT_EQ(error.kind(), ErrorKind::Damaged) << name;
        EXPECT_THAT(error.message(), HasSubstr(message)) << name;
    }
}

TEST_P(Faults, AKilledServerIsReportedAndCanBeOpenedAgain) {
    Vineyardd doomed({.rpc = isRpc()});
    doomed.run("put(c, 'x', np.arange(3))");
    const SourcePtr source = openSource(locationOf(doomed), job);
    doomed.kill();
    EXPECT_THAT(errorOf([&] { source->revision(job); }).message(), HasSubstr("no Vineyard server"));
    EXPECT_THAT(readError(*source->find("x", job)).message(), HasSubstr("no Vineyard server"));

    doomed.restart();
    doomed.run("put(c, 'x', np.arange(4))");
    EXPECT_THAT(readError(*source->find("x", job)).message(), HasSubstr("deleted"));
    EXPECT_EQ(differenceBetween(readWhole(locationOf(doomed), "x"), numpy("np.arange(4)")), "");
}

TEST_P(Faults, WaitingForAFrozenServerCanBeCancelled) {
    Vineyardd frozen({.rpc = isRpc()});
    frozen.freeze();
    auto opening =
        std::async(std::launch::async, [&] { return errorOf([&] { openSource(locationOf(frozen), job); }); });
    EXPECT_EQ(opening.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
    job.cancel();
    EXPECT_EQ(opening.get().kind(), ErrorKind::Cancelled);
}

TEST_P(Faults, AFrozenServerIsGivenUpOn) {
    using namespace std::chrono_literals;
    Vineyardd frozen({.rpc = isRpc()});
    const auto address = vineyard::Address::parse(locationOf(frozen));
    vineyard::Connection early(address, job, {.reply = 0s});
    frozen.freeze();
    EXPECT_THAT(errorOf([&] { early.lookUp("x", job); }).message(),
                HasSubstr("has not answered for 0 seconds"));
    EXPECT_THAT(errorOf([&] { vineyard::Connection(address, job, {.greeting = 0s}).instance(); }).message(),
                HasSubstr("has not answered for 0 seconds"));
}

TEST_F(StoreTest, RankHasItsLimit) {
    server().run(R"(
for rank in 64, 65:
    handmade(c, f'rank{rank}', 'vineyard::Tensor<double>', shape_=str([1] * rank), buffer_=struct.pack('<d', 2.5)))");
    EXPECT_EQ(readWhole(*array("rank64")).textAt(0), "2.5");
    EXPECT_EQ(readError(*array("rank65")).kind(), ErrorKind::OverLimit);
    EXPECT_THAT(readError(*array("rank65")).message(), HasSubstr("64"));
}

TEST_F(StoreTest, NamesAndMetadataStayText) {
    server().run(R"(
put(c, '../<b>\x1b[2J~1', np.arange(3))
handmade(c, 'note', 'my::\x1b[31mNote', **{'\x1b[1mkey': '\x1b[4mvalue'}))");
    EXPECT_EQ(readWhole(*array("../<b>\x1b[2J~1")).textAt(2), "2");
    const CliResult listed = runCli({"ls", location(), "--long"});
    const std::string said = listed.out + listed.err + runCli({"show", location(), "note"}).err;
    EXPECT_THAT(said,
                testing::AllOf(HasSubstr("[2J~1"), HasSubstr("[31mNote"), testing::Not(HasSubstr("\x1b"))));
}

TEST(Replies, KeepToTheLimits) {
    const auto outcomeOf = [](const std::string& reply) {
        const Scratch scratch;
        python(
            fmt::format(R"(answer_once('{}', framed('{{"type": "register_reply", "instance_id": 0}}'), {}))",
                        scratch.path("v.sock"), reply));
        TestJob job;
        vineyard::Connection connection({.path = scratch.path("v.sock")}, job);
        const auto answer = capture([&] { return connection.ask("cluster_meta", {}, job); });
        return answer ? "accepted" : answer.error().message();
    };
    EXPECT_THAT(outcomeOf("struct.pack('<Q', 256 << 20)"), HasSubstr("connection to the server was lost"));
    EXPECT_THAT(outcomeOf("struct.pack('<Q', (256 << 20) + 1)"), HasSubstr("over the limit of 256 MiB"));
    EXPECT_EQ(outcomeOf("framed('[' * 128 + '1' + ']' * 128)"), "accepted");
    EXPECT_THAT(outcomeOf("framed('[' * 129 + '1' + ']' * 129)"), HasSubstr("limit of 128"));
}

TEST(OtherPrograms, AreNotTakenForVineyard) {
    for (const char* reply : {R"(b'HTTP/1.1 400 Bad Request\r\n')", R"(struct.pack('<Q', 3) + b'abc')",
                              R"(struct.pack('<Q', 2) + b'{}')"}) {
        const Scratch scratch;
        python(fmt::format("answer_once('{}', {})", scratch.path("other.sock"), reply));
        TestJob job;
        EXPECT_THAT(errorOf([&] { openSource("vineyard://" + scratch.path("other.sock"), job); }).message(),
                    HasSubstr("what answers there is not a Vineyard server"));
    }
}

} // namespace
} // namespace tg::test
