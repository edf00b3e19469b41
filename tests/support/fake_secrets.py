"""Fake keys, built at run time from a seed, so that the repository holds nothing shaped like one."""

import base64
import json
import random
import re
import string
import textwrap

_ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
    "h": "0123456789abcdef",
    "C": string.ascii_uppercase + "234567",
    "l": string.ascii_lowercase + string.digits,
    "d": string.digits,
}
_WORDS = ("otter", "maple", "quartz", "falcon", "harbor", "tulip", "walnut", "comet", "badger", "violet")

# `<a36>` is 36 characters of alphabet "a".
SHAPES = {
    "anthropic": "sk-ant-api03-<u93>AA",
    "openai": "sk-<a48>",
    "openai-project": "sk-proj-<u120>",
    "openrouter": "sk-or-v1-<h64>",
    "stripe": "sk_live_<a24>",
    "stripe-restricted": "rk_live_<a99>",
    "stripe-webhook": "whsec_<a32>",
    "aws": "AKIA<C16>",
    "github": "ghp_<a36>",
    "github-fine-grained": "github_pat_<a22>_<a59>",
    "gitlab": "glpat-<u20>",
    "slack": "xoxb-<d12>-<d13>-<a24>",
    "google": "AIza<u35>",
    "google-oauth": "GOCSPX-<u28>",
    "google-access": "ya29.<u110>",
    "hugging-face": "hf_<a34>",
    "groq": "gsk_<a52>",
    "xai": "xai-<a80>",
    "perplexity": "pplx-<a48>",
    "replicate": "r8_<a37>",
    "npm": "npm_<a36>",
    "pypi": "pypi-AgE<u150>",
    "rubygems": "rubygems_<h48>",
    "docker": "dckr_pat_<u27>",
    "sendgrid": "SG.<u22>.<u43>",
    "mailgun": "key-<h32>",
    "mailchimp": "<h32>-us<d2>",
    "twilio": "SK<h32>",
    "shopify": "shpat_<h32>",
    "square": "sq0atp-<u22>",
    "digitalocean": "dop_v1_<h64>",
    "netlify": "nfp_<a36>",
    "supabase": "sbp_<h40>",
    "planetscale": "pscale_tkn_<u43>",
    "databricks": "dapi<h32>",
    "vault": "hvs.<u90>",
    "doppler": "dp.pt.<a43>",
    "terraform": "<a14>.atlasv1.<a67>",
    "tailscale": "tskey-auth-<a12>-<a32>",
    "age": "AGE-SECRET-KEY-1<C58>",
    "grafana": "glsa_<a32>_<h8>",
    "sentry": "sntryu_<h64>",
    "new-relic": "NRAK-<C27>",
    "postman": "PMAK-<h24>-<h34>",
    "atlassian": "ATATT3<u180>",
    "linear": "lin_api_<a40>",
    "notion": "ntn_<a46>",
    "figma": "figd_<u40>",
    "airtable": "pat<a14>.<h64>",
    "telegram": "<d10>:AA<u33>",
    "discord": "M<a25>.<a6>.<u38>",
    "azure": "<a3>8Q~<a34>",
}


class Fakes:
    def __init__(self, seed=0):
        self._random = random.Random(seed)

    def shaped(self, shape):
        def run(match):
            return "".join(self._random.choices(_ALPHABETS[match[1]], k=int(match[2])))

        return re.sub(r"<([aubhCld])(\d+)>", run, shape)

    def key(self, kind="github"):
        return self.shaped(SHAPES[kind])

    def word(self):
        return self._random.choice(_WORDS)

    def weak(self):
        return self.word() + self.shaped("<d2>")

    def password(self):
        return self.word().title() + self._random.choice("!#$%*_") + self.shaped("<d2><a3>")

    def phrase(self):
        return " ".join(self._random.sample(_WORDS, 4))

    def uuid(self):
        return self.shaped("<h8>-<h4>-4<h3>-a<h3>-<h12>")

    def basic(self):
        return base64.b64encode(f"deploy:{self.password()}".encode()).decode()

    def jwt(self):
        parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": self.shaped("<d9>")})
        encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
        return ".".join([*encoded, self.shaped("<u43>")])

    def key_body(self):
        return "\n".join(textwrap.wrap(base64.b64encode(self._random.randbytes(200)).decode(), 64))

    def filled(self, template):
        """A text and the secret in it. `«weak»` calls that method, and `«<a32>»` is a shape."""
        before, maker, after = re.split("[«»]", template)
        secret = self.shaped(maker) if "<" in maker else getattr(self, maker)()
        return self.shaped(before) + secret + self.shaped(after), secret


def armoured(body, kind="RSA"):
    return "\n".join([_fence("BEGIN", kind), body, _fence("END", kind)])


def _fence(word, kind):
    return f"{'-' * 5}{word} {kind} PRIVATE KEY{'-' * 5}"
