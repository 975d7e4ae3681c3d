#include "core/io/cloud/bucket_settings.h"

#include "core/io/cloud/listed_folder.h"
#include "core/io/http/credentials.h"
#include "core/io/http/environment.h"
#include "core/text/text.h"

#include <QFile>
#include <QRegularExpression>

namespace tg::cloud {
namespace {

using http::variable;
/// A setting that is indented below another has both names, as in "s3.endpoint_url".
using Section = std::map<std::string, std::string>;

/// QSettings would split values at commas, and knows nothing of indented settings.
std::map<std::string, Section> sectionsIn(const QString& path) {
    static const QRegularExpression heading(uR"(^\s*\[([^\]]+)\])"_qs);
    static const QRegularExpression setting(uR"(^(\s*)([^#;\s=:][^=:]*?)\s*[=:]\s*(.*?)\s*$)"_qs);
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly) && file.exists())
        fail(ErrorKind::Io, "cannot read {}: {}", inQuotes(path.toStdString()),
             file.errorString().toStdString());
    std::map<std::string, Section> sections;
    Section* section = nullptr;
    std::string outer;
    qsizetype outerIndent = 0;
    for (const QString& line : QString::fromUtf8(file.isOpen() ? file.read(16 * MiB) : "").split(u'\n')) {
        if (const auto title = heading.match(line); title.hasMatch()) {
            section = &sections[title.captured(1).remove(u'"').remove(u'\'').simplified().toStdString()];
            outer.clear();
        } else if (const auto parts = setting.match(line); parts.hasMatch() && section) {
            std::string name = parts.captured(2).toLower().toStdString();
            if (!outer.empty() && parts.capturedLength(1) > outerIndent) {
                name.insert(0, outer + '.');
            } else {
                outer = name;
                outerIndent = parts.capturedLength(1);
            }
            (*section)[name] = parts.captured(3).toStdString();
        }
    }
    return sections;
}

std::string firstOf(std::initializer_list<std::string> choices) {
    const auto* found = std::ranges::find_if_not(choices, &std::string::empty);
    return found != choices.end() ? *found : "";
}

/// The chosen profile of the two shared files.
struct Profile {
    Profile() {
        const std::string chosen = firstOf({variable("AWS_PROFILE"), variable("AWS_DEFAULT_PROFILE")});
        name = firstOf({chosen, "default"});
        auto configs = sectionsIn(http::pathIn("AWS_CONFIG_FILE", u"~/.aws/config"_qs));
        auto secrets = sectionsIn(http::pathIn("AWS_SHARED_CREDENTIALS_FILE", u"~/.aws/credentials"_qs));
        const std::string title =
            name == "default" && !configs.contains("profile default") ? name : "profile " + name;
        if (name != "default" && !configs.contains(title) && !secrets.contains(name))
            fail(ErrorKind::Usage,
                 "the AWS profile {} is in neither the config file nor the credentials file", inQuotes(name));
        config = configs[title];
        credentials = secrets[name];
        services = configs["services " + (*this)["services"]];
    }

    std::string operator[](const std::string& setting) {
        return firstOf({credentials[setting], config[setting]});
    }

    std::string name;
    Section config;
    Section credentials;
    Section services;
};

QUrl configuredEndpoint(Profile& profile) {
    if (http::isSwitchedOn("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS") ||
        profile["ignore_configured_endpoint_urls"] == "true")
        return {};
    const std::string text =
        firstOf({variable("AWS_ENDPOINT_URL_S3"), variable("AWS_ENDPOINT_URL"),
                 profile.services["s3.endpoint_url"], profile["endpoint_url"], profile["s3.endpoint_url"]});
    const QUrl url = http::endpointUrl(text);
    if (!text.empty() && !url.isValid())
        fail(ErrorKind::Usage,
             "the endpoint in AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL or the profile must be an http or "
             "https URL, without a user or a query");
    return url;
}

/// False if there are none.
bool takeKeys(BucketSettings& settings, const AccessKeys& keys, const std::string& source) {
    if (keys.id.empty())
        return false;
    if (keys.secret.empty())
        fail(ErrorKind::Usage, "the access key in {} lacks its secret", source);
    http::requirePlainSecret(keys.id + keys.sessionToken, source);
    settings.keys = keys;
    settings.source = source;
    return true;
}

void findAwsKeys(BucketSettings& settings, Profile& profile) {
    const std::string source = "the AWS profile " + inQuotes(profile.name);
    const auto takeFrom = [&](Section& section) {
        return takeKeys(settings,
                        AccessKeys{section["aws_access_key_id"], section["aws_secret_access_key"],
                                   firstOf({section["aws_security_token"], section["aws_session_token"]})},
                        source);
    };
    // Going on without them would read as somebody else, or as nobody.
    const auto refuse = [&](bool isNeeded, const std::string& who, std::string_view what) {
        if (isNeeded)
            fail(ErrorKind::Unsupported,
                 "{} gets its keys by {}, which is not supported; first run `eval \"$(aws configure "
                 "export-credentials --format env)\"`, or for a public bucket set AWS_NO_SIGN_REQUEST=yes",
                 who, what);
    };
    if (http::isSwitchedOn("AWS_NO_SIGN_REQUEST") ||
        takeKeys(settings,
                 AccessKeys{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                            firstOf({variable("AWS_SECURITY_TOKEN"), variable("AWS_SESSION_TOKEN")})},
                 "AWS_ACCESS_KEY_ID"))
        return;
    refuse(!profile["role_arn"].empty(), source, "assuming a role");
    refuse(!variable("AWS_WEB_IDENTITY_TOKEN_FILE").empty(), "AWS_WEB_IDENTITY_TOKEN_FILE",
           "assuming a role");
    refuse(!profile["sso_account_id"].empty() || !profile["sso_role_name"].empty(), source, "single sign-on");
    if (takeFrom(profile.credentials))
        return;
    refuse(!profile["login_session"].empty(), source, "`aws login`");
    refuse(!profile["credential_process"].empty(), source, "a credential_process");
    takeFrom(profile.config);
}

} // namespace

BucketSettings BucketSettings::ofS3() {
    Profile profile;
    BucketSettings settings;
    settings.endpoint = configuredEndpoint(profile);
    settings.isVirtualHosted = profile["s3.addressing_style"] == "virtual";
    settings.region =
        firstOf({variable("AWS_REGION"), variable("AWS_DEFAULT_REGION"), profile["region"], "us-east-1"});
    if (!isRegionName(settings.region))
        fail(ErrorKind::Usage, "{} is not the name of a region", inQuotes(settings.region));
    findAwsKeys(settings, profile);
    return settings;
}

BucketSettings BucketSettings::ofGoogle() {
    const std::string host = firstOf({variable("STORAGE_EMULATOR_HOST"), "https://storage.googleapis.com"});
    BucketSettings settings{.isGoogle = true};
    settings.endpoint = http::endpointUrl(host.find("://") == std::string::npos ? "http://" + host : host);
    settings.region = "auto";
    if (!settings.endpoint.isValid())
        fail(ErrorKind::Usage,
             "STORAGE_EMULATOR_HOST must be an http or https URL, without a user or a query");
    if (takeKeys(settings, AccessKeys{variable("GS_ACCESS_KEY_ID"), variable("GS_SECRET_ACCESS_KEY"), ""},
                 "GS_ACCESS_KEY_ID"))
        return settings;
    if (constexpr const char* name = "CLOUDSDK_AUTH_ACCESS_TOKEN"; !variable(name).empty()) {
        settings.bearerToken = variable(name);
        settings.source = name;
        http::requirePlainSecret(settings.bearerToken, name);
        return settings;
    }
    // The AWS settings count only if they name this very server, and so their faults do not.
    if (const Result<BucketSettings> aws = attempt(ofS3);
        aws && http::haveSameOrigin(aws->endpoint, settings.endpoint))
        takeKeys(settings, aws->keys, aws->source);
    return settings;
}

QUrl BucketSettings::urlOf(const std::string& bucket) const {
    // With a dot, the host would not match the server's certificate.
    static const QRegularExpression label(uR"(^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]\z)"_qs);
    QUrl url = endpoint.isValid() ? endpoint
                                  : extended({}, fmt::format("https://s3.{}.amazonaws.com{}", region,
                                                             region.starts_with("cn-") ? ".cn" : ""));
    if ((endpoint.isValid() && !isVirtualHosted) || !label.match(QString::fromStdString(bucket)).hasMatch())
        return extended(url, '/' + encoded(bucket) + '/');
    url.setHost(QString::fromStdString(bucket) + u'.' + url.host());
    return extended(url, "/");
}

bool isRegionName(const std::string& text) {
    static const QRegularExpression form(uR"(^[A-Za-z0-9][\w-]{0,62}\z)"_qs);
    return form.match(QString::fromStdString(text)).hasMatch();
}

} // namespace tg::cloud
