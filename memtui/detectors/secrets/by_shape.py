"""Finds keys, tokens and webhooks by their provider's prefix or shape."""

from __future__ import annotations

from collections.abc import Iterator

from memtui.detectors.secrets.spans import SecretSpan, compiled
from memtui.detectors.secrets.value_checks import is_filler, is_random

_ALNUM = "[A-Za-z0-9]"
_URLSAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/=]"
_HEX = "[0-9a-fA-F]"
# Not inside a word, though an escaped line end or a percent code may come just before.
# It looks back from after the prefix: a pattern that opens with plain text is found many times quicker.
_START = r"{0}(?:(?<![A-Za-z0-9]{0})|(?<=\\[nt]{0})|(?<=%[23][0-9A-F]{0}))"

_PLACEHOLDER = r"(?i)^(?:x+|0+|[-_]+)$|your(?:api|key|token|secret|own)|(?:key|token|goes)here|changeme"
_CAMEL_CASE = r"[a-z]*+(?:[A-Z]{1,4}+[a-z]{2,}+\d{0,2}+){2,}"
_JUDGED = 128

# What it is, its prefixes, and what follows one. A repeat that can still fail afterwards has a bound.
_PREFIXED = (
    ("an Anthropic API key", "sk-ant-", _URLSAFE + "{20,}"),
    ("an OpenRouter API key", "sk-or-", _URLSAFE + "{20,}"),
    ("an OpenAI API key", "sk-proj- sk-svcacct- sk-admin-", _URLSAFE + "{20,}"),
    ("an API key in OpenAI's style", "sk-", _URLSAFE + "{20,}"),
    ("a Stripe key", "sk_live_ sk_test_ rk_live_ rk_test_", _ALNUM + "{16,}"),
    ("a webhook signing secret", "whsec_", _BASE64 + "{24,}"),
    ("a secret API key", "sk_", _ALNUM + "{32,}"),
    ("an AWS access key", "AKIA ASIA ABIA ACCA", "[A-Z0-9]{16,}"),
    ("an Amazon Bedrock API key", "ABSK", _BASE64 + "{60,}"),
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{16,}"),
    ("a GitHub token", "github_pat_", "[A-Za-z0-9_]{22,}"),
    ("a GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas- GR1348941", _URLSAFE + r"{20,}(?:\.\w{2,})*"),
    ("a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", "[A-Za-z0-9-]{16,}"),
    ("a Google API key", "AIza", _URLSAFE + "{30,}"),
    ("a Google OAuth secret", "GOCSPX-", _URLSAFE + "{20,}"),
    ("a Google OAuth token", "ya29. 1//0", _URLSAFE + r"{30,}(?:\.[\w-]+)*"),
    ("a Hugging Face token", "hf_ api_org_", _ALNUM + "{30,}"),
    ("a Groq API key", "gsk_", _ALNUM + "{40,}"),
    ("an xAI API key", "xai-", _ALNUM + "{40,}"),
    ("a Perplexity API key", "pplx-", _ALNUM + "{40,}"),
    ("a Replicate token", "r8_", _ALNUM + "{30,}"),
    ("an NVIDIA API key", "nvapi-", _URLSAFE + "{40,}"),
    ("a LangSmith API key", "lsv2_pt_ lsv2_sk_", "[A-Za-z0-9_]{32,}"),
    ("a Pinecone API key", "pcsk_", "[A-Za-z0-9_]{40,}"),
    ("a Tavily API key", "tvly-", _URLSAFE + "{24,}"),
    ("an npm token", "npm_", _ALNUM + "{30,}"),
    ("a PyPI token", "pypi-", _URLSAFE + "{50,}"),
    ("a RubyGems key", "rubygems_", _HEX + "{48,}"),
    ("a NuGet key", "oy2", "[a-z0-9]{43,}"),
    ("a Docker token", "dckr_pat_ dckr_oat_", _URLSAFE + "{20,}"),
    ("an Artifactory key", "AKCp cmVmdGtu", _ALNUM + "{50,}"),
    ("a SendGrid key", "SG.", _URLSAFE + r"{16,32}\." + _URLSAFE + "{16,}"),
    ("a Mailgun key", "key-", _HEX + r"{32}\b"),
    ("a Brevo key", "xkeysib- xsmtpsib-", _URLSAFE + "{40,}"),
    ("a Resend key", "re_", _ALNUM + "{8}_" + _ALNUM + "{20,}"),
    ("a Twilio key", "SK", _HEX + r"{32}\b"),
    ("a Shopify token", "shpat_ shpss_ shpca_ shppa_", _ALNUM + "{32,}"),
    ("a Square token", "sq0atp- sq0csp-", _URLSAFE + "{22,}"),
    ("a Meta or Square token", "EAA", _URLSAFE + "{60,}"),
    ("a DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _HEX + "{40,}"),
    ("a Heroku key", "HRKU-", _URLSAFE + "{30,}"),
    ("a Netlify token", "nfp_", _ALNUM + "{30,}"),
    ("a Fly.io token", "fo1_ fm1a_ fm1r_ fm2_", "[A-Za-z0-9+/=_-]{40,}"),
    ("a Render key", "rnd_", _ALNUM + "{24,}"),
    ("a Supabase key", "sbp_ sb_secret_", _URLSAFE + "{24,}"),
    ("a PlanetScale secret", "pscale_tkn_ pscale_pw_ pscale_oauth_", _URLSAFE + "{30,}"),
    ("a Databricks token", "dapi", _HEX + r"{32,}(?:-\d)?"),
    ("a Vault token", "hvs. hvb. hvr.", _URLSAFE + "{24,}"),
    ("a Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", r"(?:[a-z0-9_-]{2,35}\.)?" + _ALNUM + "{40,}"),
    ("a 1Password token", "ops_eyJ", "[A-Za-z0-9+/=_-]{40,}"),
    ("a Pulumi token", "pul-", _HEX + "{40,}"),
    ("a Tailscale key", "tskey-", _URLSAFE + "{20,}"),
    ("an age secret key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    ("a Grafana token", "glsa_ glc_ eyJrIjoi", "[A-Za-z0-9+/=_]{32,}"),
    ("a Sentry token", "sntrys_ sntryu_", "[A-Za-z0-9+/=_]{40,}"),
    ("a New Relic key", "NRAK- NRII- NRAA-", _URLSAFE + "{27,}"),
    ("a Dynatrace token", "dt0c01.", _ALNUM + r"{24}\." + _ALNUM + "{40,}"),
    ("a SonarQube token", "squ_ sqp_ sqa_", _HEX + "{40,}"),
    ("a CircleCI token", "CCIPAT_ CCIPRJ_", "[A-Za-z0-9_]{40,}"),
    ("a Buildkite token", "bkua_", _ALNUM + "{40,}"),
    ("a Postman key", "PMAK-", "[A-Za-z0-9-]{40,}"),
    ("an Atlassian token", "ATATT ATCTT ATBB", "[A-Za-z0-9_=-]{28,}"),
    ("a Linear key", "lin_api_ lin_oauth_", _ALNUM + "{32,}"),
    ("a Notion token", "ntn_ secret_", _ALNUM + "{40,}"),
    ("a Figma token", "figd_", _URLSAFE + "{30,}"),
    ("an Airtable token", "pat", _ALNUM + r"{14}\." + _HEX + "{64}"),
    ("a HubSpot token", "pat-na1- pat-eu1-", "[0-9a-f-]{36}"),
    ("a Dropbox token", "sl.", r"(?:u\.)?" + _URLSAFE + "{100,}"),
    ("a Mapbox secret token", "sk.eyJ", _URLSAFE + r"{20,}(?:\.[\w-]+)?"),
    ("an Alibaba Cloud key", "LTAI", _ALNUM + "{16,}"),
)

# What it is, a clue, and a pattern whose group is the secret.
_SHAPED = (
    ("a JSON web token", "eyJ", r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}(?:\.[\w-]{8,})*)"),
    (
        "a Slack webhook",
        "hooks.slack.com/",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{20,})",
    ),
    ("a Discord webhook", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d{5,24}/([\w-]{20,})"),
    ("a Teams webhook", ".office.com/webhook", r"\.office\.com/webhook(?:b2)?/([\w@/-]{40,})"),
    ("a Zapier webhook", "hooks.zapier.com/", r"hooks\.zapier\.com/hooks/catch/(\d{4,12}/\w{5,})"),
    ("a Telegram bot token", ":A", r"(?<!\d)(\d{8,10}:A[\w-]{34,})"),
    ("a Discord bot token", ".", r"([MNO](?<![\w-].)[\w-]{22,27}+\.[\w-]{6}\.[\w-]{27,})"),
    ("a Mailchimp key", "-us", r"\b([0-9a-f]{32}-us\d\d?)\b"),
    ("a Terraform Cloud token", ".atlasv1.", r"\b(\w{14}\.atlasv1\.[\w=-]{40,})"),
    ("an Azure client secret", "Q~", r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{30,33}[\w~-])"),
)

_RULES = (
    *(
        (what, prefix, f"(?a)({_START.format(prefix.replace('.', '[.]'))}{rest})", len(prefix))
        for what, prefixes, rest in _PREFIXED
        for prefix in prefixes.split()
    ),
    *((what, clue, "(?a)" + pattern, 0) for what, clue, pattern in _SHAPED),
)


def find(text: str, lowered: str) -> Iterator[SecretSpan]:
    # Long paths and identifiers are common; keys have a digit, capitals close together or a long run.
    if not compiled(r"[0-9]|[A-Z][a-z]?[A-Z]|[A-Za-z]{16}").search(text):
        return
    for what, clue, pattern, prefix_length in _RULES:
        if clue in text:
            for match in compiled(pattern).finditer(text):
                if _is_body(match[1][prefix_length:], prefix_length):
                    yield SecretSpan(*match.span(1), what)


def _is_body(body: str, prefix_length: int) -> bool:
    """Whether what follows a prefix is a key. One unbroken run is enough, since names come in pieces."""
    if compiled(_PLACEHOLDER).search(body, 0, _JUDGED) or (is_filler(body) and len(set(body)) > 1):
        return False
    if prefix_length >= 4 and len(body) >= 16 and body.isalnum():
        return True
    runs = compiled(_ALNUM + "{20,}").findall(body, 0, _JUDGED)
    return is_random(body) or any(not compiled(_CAMEL_CASE).fullmatch(run) for run in runs)
