#include "core/io/ssh/address.h"
#include "core/io/ssh/packets.h"
#include "tests/core/matchers.h"

namespace tg::test {
namespace {

std::string partsOf(const std::string& text) {
    const auto [to, path] = ssh::Address::of(text);
    return fmt::format("{}|{}|{}|{}", to.user, to.host, to.port, path);
}

TEST(SshAddress, HasAUserAHostAPortAndALiteralPath) {
    for (const auto& [text, parts] :
         TextPairs{{"ssh://box/a/b.npy", "|box|0|/a/b.npy"},
                   {"SSH://ann@box:2222/a", "ann|box|2222|/a"},
                   {"ssh://ann@lab.org@box:2222/a@b", "ann@lab.org|box|2222|/a@b"},
                   {"ssh://box:/a@b", "|box|0|/a@b"},
                   {"ssh://ann@[::1]:2222/a:b@c", "ann|::1|2222|/a:b@c"},
                   {"ssh://[fe80::a]/a@b", "|fe80::a|0|/a@b"},
                   {"ssh://box/a b?c#d%20\xff", "|box|0|/a b?c#d%20\xff"},
                   {"ssh://box/~/runs", "|box|0|./runs"},
                   {"ssh://box/~", "|box|0|."},
                   {"ssh://box", "|box|0|."},
                   {"ssh://box/~a", "|box|0|/~a"}}) {
        EXPECT_EQ(partsOf(text), parts);
        EXPECT_EQ(Location(text).stored(), text);
        EXPECT_EQ(Location::ofUrl(text).stored(), text);
    }
}

TEST(SshAddress, RefusesWhatCouldBeAnOptionOrACommand) {
    for (const char* login : {"-oProxyCommand=x",
                              "--",
                              "-l@box",
                              "ann@-box",
                              "a b",
                              "a\nb",
                              "a;b",
                              "$(x)",
                              "`x`@box",
                              "a'b@box",
                              "a\\@box",
                              "%h",
                              "%r@box",
                              "a|b",
                              "*",
                              "",
                              "@box",
                              "[::1%d]",
                              "[-1]",
                              "[::1",
                              "[::1]x",
                              "::1",
                              "box:0",
                              "box:65536",
                              "box:-1",
                              "box:runs"})
        EXPECT_THAT(errorOf([&] { partsOf(fmt::format("ssh://{}/a", login)); }), isError(ErrorKind::Usage))
            << login;
}

TEST(SshAddress, RefusesAndHidesAPassword) {
    for (const char* password : {"secret", "12", "", "se/cret", "se@cr/et", "se?c#r:et", "[secret]"}) {
        const std::string text = fmt::format("ssh://ann:{}@box:2222/a", password);
        EXPECT_EQ(Location(text).text(), "ssh://ann@box:2222/a");
        EXPECT_THAT(errorOf([&] { partsOf(text); }), isError(ErrorKind::Usage, "takes no password"));
    }
}

TEST(SshReplies, AreCheckedBeforeTheyAreBelieved) {
    using ssh::bigEndian;
    using ssh::counted;
    const auto reply = [](ssh::PacketType type, const std::string& fields) {
        return ssh::parseReply(Bytes::from(static_cast<char>(type) + bigEndian(7, 4) + fields));
    };
    const auto listing = [](const std::string& name) {
        return bigEndian(1, 4) + counted(name) + counted("") + bigEndian(13, 4) + bigEndian(5, 8) +
               bigEndian(0100644, 4) + bigEndian(1, 4) + bigEndian(0xf000'0000, 4);
    };
    const auto entries = [&](const std::string& fields) {
        return ssh::entriesIn(reply(ssh::PacketType::Names, fields));
    };
    EXPECT_EQ(entries(listing("a")).at(0).info, (ssh::FileInfo{ssh::FileInfo::Kind::File, 5, 0xf000'0000}));
    EXPECT_TRUE(entries(listing("..")).empty());
    const auto isMalformed = isError(ErrorKind::Io, "malformed");
    for (const std::string& name : std::vector<std::string>{"", "../a", "/", std::string(1, '\0')})
        EXPECT_THAT(errorOf([&] { entries(listing(name)); }), isMalformed);
    for (size_t length = 0; length < listing("a").size(); ++length)
        EXPECT_THAT(errorOf([&] { entries(listing("a").substr(0, length)); }), isMalformed);
    EXPECT_THAT(errorOf([&] { entries(bigEndian(UINT32_MAX, 4)); }), isMalformed);
    EXPECT_THAT(
        errorOf([&] { reply(ssh::PacketType::Attributes, bigEndian(1, 4) + bigEndian(UINT64_MAX, 8)); }),
        isMalformed);
    EXPECT_THAT(errorOf([&] { reply(ssh::PacketType::Open, ""); }), isMalformed);
}

} // namespace
} // namespace tg::test
