#include "core/base/location.h"

#include <gtest/gtest.h>

#include <filesystem>

namespace tg::test {
namespace {

TEST(Location, GivesAUrlsSecretsOnlyWhenAskedForThem) {
    for (const char* url : {"https://u:p@h/a?q#f", "https://u:p/q#r@h/a", "https://u:p@q@h/a"}) {
        const Location location(url);
        EXPECT_EQ(location.text(), "https://h/a");
        EXPECT_EQ(location.stored(), "https://h/a");
        EXPECT_EQ(location.withSecrets(), url);
        EXPECT_TRUE(location.hasSecrets()) << url;
    }
    for (const char* same : {"https://h/a", "http://h:80/a@b", "http://[::1]:80/a@b", "/data/what?.npy",
                             "vineyard:///run/a@b?.sock"}) {
        EXPECT_EQ(Location(same).text(), same);
        EXPECT_FALSE(Location(same).hasSecrets()) << same;
    }
}

TEST(Location, HidesTheSecretsOfAMistypedUrl) {
    EXPECT_EQ(Location::ofUrl("u:p@h/a?q").text(), "h/a");
    EXPECT_EQ(Location::ofUrl("http:/u:p@h/a").text(), "http:/h/a");
    EXPECT_EQ(Location::ofUrl("https//u:p@h/a").stored(), "https//h/a");
}

TEST(Location, TakesAFileUrlForItsPath) {
    for (const char* url : {"file:///a%20b/%ff?c#d", "FILE://LocalHost/a b/\xff?c#d"}) {
        EXPECT_TRUE(Location(url).isPath());
        EXPECT_EQ(Location(url), Location("/a b/\xff?c#d"));
    }
    EXPECT_EQ(Location("file://elsewhere/a").scheme(), "file");
    EXPECT_EQ(Location("file:///a%00b").scheme(), "file");
}

TEST(Location, KeepsAHashInTheNameOfAnObject) {
    EXPECT_FALSE(Location("s3://bucket/a#b@c").hasSecrets());
    EXPECT_EQ(Location("gs://u:p@bucket/a#b?q").text(), "gs://bucket/a#b");
}

TEST(Location, HidesTheSecretsOfAnAddressThatWillBeRefused) {
    for (const char* secret : {"a/b", "/a+b", "12/a"})
        EXPECT_EQ(Location(std::string("s3://ID:") + secret + "@bucket/a@b").text(), "s3://bucket/a@b");
    EXPECT_EQ(Location("file://u:p@elsewhere/a?q").text(), "file://elsewhere/a");
}

TEST(Location, TellsPathsFromAddresses) {
    EXPECT_EQ(Location("HTTPS://h/a").scheme(), "https");
    EXPECT_TRUE(Location("runs/http://a").isPath());
    EXPECT_EQ(Location("a.npy").stored(), std::filesystem::current_path() / "a.npy");
    EXPECT_TRUE(Location(":/sample/waves.hpt").isBuiltIn());
    EXPECT_EQ(Location(":/sample/waves.hpt").stored(), ":/sample/waves.hpt");
}

} // namespace
} // namespace tg::test
