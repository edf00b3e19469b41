"""The word lists that tell a secret from talk about one."""

from __future__ import annotations

from memtui.detectors.secrets.spans import words

STAND_INS = words(
    """password passwd pass pwd pw passphrase secret token key apikey user username changeme changeit
    mypassword yourpassword mysecret mytoken mykey null none nil true false yes no on off undefined empty
    string str int bool text bytes value todo tbd fixme foo bar baz foobar xxx n/a"""
)
"""Whole values that stand for a secret."""

COMMON_PASSWORDS = words("admin root guest demo test postgres toor letmein qwerty")

STAND_IN_LEADS = words("my the a some api db change me new old access test client auth")
"""With those, they make longer ones: `my-api-key`."""

STAND_IN_PARTS = words(
    """your yours here example sample dummy fake placeholder redacted replace replaceme changeme insert
    paste todo xxx hidden masked removed"""
)
"""Words that make a stand-in of any value that they are part of."""

TALK = words(
    """a an the this that these those it its my our your their his her one two same other another each every
    any some all both either neither not no never always still now then there here also only just already
    again too very so as at by for from in into of on onto to via with within without under over above below
    behind inside outside between per and or but if when where what whatever which who how why because after
    before until is are was were be been has have had do does can cannot must should may might will would
    see ask use run check get read set reset put kept sent held built known unknown given taken shown hidden
    written chosen lost forgotten stolen broken gone done made left found hard easy long short weak strong
    good bad fine ok okay right wrong new old stale fresh blank empty null unset absent present different
    identical random unique static dynamic secret private public safe unsafe secure insecure plain plaintext
    cleartext clear valid invalid correct incorrect optional mandatory necessary temporary permanent default
    standard simple complex common elsewhere somewhere nowhere everywhere local remote global internal
    external personal confidential manual automatic important irrelevant redundant obsolete legacy current
    due overdue ready enough ours mine yours theirs out up down case lowercase uppercase numeric
    alphanumeric single auto self write env environment variable file config prompt stdin field input
    vault keychain keyring bitwarden lastpass keepass keepassxc dashlane doppler infisical sops manager
    bcrypt scrypt argon hash salt ascii unicode hex minimum maximum min max least characters chars digits
    expires rotates changes lives comes needs works fails login reuse policy rules strength length
    varchar char boolean number integer object secretstr whatsoever something nothing anything
    trivial insufficient sufficient compliant consistent constant problematic tricky flaky slow fast
    later next last first separate specific generic ephemeral transient opaque live test entropy"""
)
"""Words that describe a password far more often than they are one."""

TALK_ENDINGS = (
    "ed",
    "ing",
    "ly",
    "able",
    "ible",
    "ive",
    "less",
    "tion",
    "sion",
    "ment",
    "ness",
    "ous",
    "ful",
)

ABOUT = words(
    """file path dir url uri endpoint name names id ids arn ref env var type kind length len size min max ttl
    expiry expires expiration lifetime timeout age count limit budget usage header prefix suffix format
    pattern regex policy field column label hint prompt placeholder hash hashed digest sha checksum
    fingerprint algorithm alg method mode provider source store manager command cmd reset rotation version
    required enabled address less
    contract authentication encoder hasher template selector message error confirmation"""
)
"""After the name of a secret, these say that the value is about it: `PASSWORD_FILE`."""

NOT_SECRET = words(
    """public pub publishable site host cache primary foreign sort partition row object s3 idempotency dedup
    dedupe lookup index unique translation i18n issue ticket page next continuation pagination cursor
    sync design color colour cancellation lock routing shard map hash gpg pgp kms existing hashed encrypted"""
)
"""Before `key` or `token`, these name something that anyone may see."""

ACCESS = words(
    """unlock unlocks unlocked decrypt decrypts decrypted disarm disarms login logins logon signin
    authenticate authenticates sudo zip archive pdf safe door gate padlock lockbox vault keystore wifi ssid
    hotspot password passwd passphrase auth cred creds credentials admin root vpn ssh rdp vnc account
    user adduser useradd createuser connect locked protected"""
)
"""Near one of these, a word with capitals, digits and symbols is taken for a password."""

NUMBERED_NAMES = words(
    """python node java ruby perl ubuntu debian fedora centos rhel alpine windows macos android iphone office
    microsoft postgres mysql oracle chacha salsa curve poly secp nist fips ecdsa uint float base user test
    host server port build release version issue ticket step room worker runner guest admin"""
)
"""With a number after them these name a product, a machine or an account: `python311`, `worker02`."""

KEY_KINDS = words(
    """api access secret private signing encryption master license licence account app application auth admin
    service client subscription shared session consumer deploy write role hmac jwt aes integration"""
)
"""Before `key`, these leave no doubt that it is a secret one."""
