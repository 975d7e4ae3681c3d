#include "core/formats/vineyard/client/address.h"
#include "tests/vineyard/core/store_test.h"

namespace tg::test {
namespace {

using testing::ElementsAre;

using Listing = EitherWayTest;
RUN_EITHER_WAY(Listing);

TEST_P(Listing, GivesNameIdTypeShapeSizeAndInstance) {
    const std::string id = server().run("print('o%016x' % int(put(c, 'run/loss', np.zeros((2, 5), 'f4'))))");
    const std::string unnamed = server().run("print('o%016x' % int(c.put(np.array(['a']))))");
    const SourcePtr source = open();
    EXPECT_THAT(namesIn(*source), ElementsAre("run/loss", "(unnamed)/" + unnamed));

    const ArrayPtr loss = source->children("run", 0, 10, job).entries.at(0).array;
    EXPECT_EQ(loss, source->find("run/loss", job));
    EXPECT_EQ(loss->shape, (Shape{2, 5}));
    EXPECT_EQ(loss->byteSize(), 40);
    EXPECT_EQ(textsOf(loss->header),
              (TextPairs{{"id", id}, {"typename", "vineyard::Tensor<float>"}, {"instance", "0"}}));
    EXPECT_EQ(source->require(id, job)->shape, loss->shape);
    EXPECT_EQ(source->require(unnamed, job)->dtype, DType::String);
}

TEST_P(Listing, NamesMembersByTheirParent) {
    const std::string id = server().run(R"(
import pandas
put(c, 'frame', pandas.DataFrame({'price': [1.5, 2.5], 7: [3, 4]}))
put(c, 'zip', (np.arange(2), put(c, 'own', np.arange(3))))
print('o%016x' % int(c.put((np.arange(4),)))))");
    const SourcePtr source = open();
    const std::string unnamed = "(unnamed)/" + id;
    EXPECT_THAT(namesIn(*source), ElementsAre("frame", "frame/7", "frame/index", "frame/index/value",
                                              "frame/price", "own", "zip", "zip/0", unnamed, unnamed + "/0"));
    const ArrayPtr price = source->require("frame/price", job);
    EXPECT_EQ(differenceBetween(readWhole(*price), numpy("np.array([1.5, 2.5])")), "");
    EXPECT_EQ(price->origin.key, fieldOf(price->header, "id"));
    EXPECT_EQ(source->require(price->origin.key, job)->shape, price->shape);

    const Page top = source->children("", 0, 10, job);
    EXPECT_EQ(top.entries.back().name, "(unnamed)");
    for (int64_t row = 0; row < top.total; ++row) {
        const Page one = source->children("", row, 1, job);
        ASSERT_EQ(one.entries.size(), 1);
        EXPECT_EQ(one.entries[0].name, top.entries.at(row).name);
    }
}

TEST_P(Listing, GroupsHaveTheTotalsOfTheirTensors) {
    server().run("put(c, 'run/fc.w', np.zeros((75, 100), 'f4')); put(c, 'run/fc.b', np.zeros(25, 'f4'))");
    const SourcePtr source = open();
    const Totals expected{2, 7525, 30100};
    EXPECT_EQ(source->children("", 0, 10, job).entries.at(0).totals, expected);
    EXPECT_EQ(source->children("run", 0, 10, job).entries.at(0).totals, expected);
    for (const char* group : {"", "run", "run/fc"})
        EXPECT_EQ(source->totalsOf(group, job), expected) << group;
}

TEST_P(Listing, OtherObjectsComeWithTheirMetadata) {
    server().run("handmade(c, 'note', 'my::Note', author='Ada', pages=3, text=b'hello')");
    const ArrayPtr note = array("note");
    EXPECT_EQ(note->typeName(), "my::Note");
    EXPECT_EQ(readError(*note).kind(), ErrorKind::Unsupported);
    EXPECT_EQ(fieldOf(note->attributes, "author"), "Ada");
    EXPECT_EQ(fieldOf(note->attributes, "pages"), "3");
    EXPECT_THAT(fieldOf(note->attributes, "text"), HasSubstr("vineyard::Blob o"));
}

TEST_P(Listing, PicklesAreNeverLoaded) {
    server().run("put(c, 'objects', np.array([{}, 1], object)); put(c, 'pickle', range(3))");
    for (const char* name : {"objects", "pickle"})
        EXPECT_THAT(readError(*array(name)).message(),
                    HasSubstr("pickled Python objects, which are never loaded"));
}

TEST_P(Listing, FollowsObjectsAsTheyComeAndGo) {
    server().run("put(c, 'steady', np.arange(3)); old = put(c, 'latest', np.arange(4))");
    const SourcePtr source = open();
    const ArrayPtr steady = source->find("steady", job);
    const int64_t first = source->revision(job);
    EXPECT_TRUE(source->traits().isLive);
    EXPECT_EQ(source->revision(job), first);

    const std::string old = server().run("new = put(c, 'latest', np.arange(5)); print('o%016x' % int(old))");
    const int64_t second = source->revision(job);
    EXPECT_NE(second, first);
    EXPECT_THAT(namesIn(*source), ElementsAre("latest", "steady", "(unnamed)/" + old));
    EXPECT_EQ(differenceBetween(readWhole(*source->find("latest", job)), numpy("np.arange(5)")), "");
    EXPECT_EQ(source->find("steady", job), steady);

    server().run("c.delete([old, new])");
    EXPECT_NE(source->revision(job), second);
    EXPECT_THAT(namesIn(*source), ElementsAre("steady"));
    EXPECT_EQ(source->find("latest", job), nullptr);
}

TEST(Address, IsAPathOrAHostAndPort) {
    const auto normal = [](const char* text) { return vineyard::Address::parse(text).location().text(); };
    EXPECT_EQ(normal("/run/my store%20#1.sock"), "vineyard:///run/my store%20#1.sock");
    EXPECT_EQ(normal("VINEYARD://node7"), "vineyard://node7:9600");
    EXPECT_EQ(normal("vineyard://node7:12/"), "vineyard://node7:12");
    EXPECT_EQ(normal("[::1]:9601"), "vineyard://[::1]:9601");
    for (const char* text :
         {"vineyard://", "vineyard://run/v.sock", "a:70000", "a:0", "a:b", "me@a:1", "http://a"})
        EXPECT_EQ(errorOf([&] { normal(text); }).kind(), ErrorKind::Usage) << text;
}

} // namespace
} // namespace tg::test
