"""Word lists. They are English, with the negations of a few other languages."""


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",")]


def _sides(text: str) -> list[tuple[list[str], list[str]]]:
    return [(left.split(), right.split()) for left, right in (pair.split("|") for pair in text.split(","))]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These carry nothing: two texts that differ only in them are copies.
FILLERS = _words("""
    a an the please remember fyi thanks nb important btw just really very also simply actually
    basically s 的 了
""")

AUXILIARIES = _words("""
    is are was were be been being am has have had do does did will would shall should must can could may
    might gets get got need needs
""")

PREPOSITIONS = _words("""
    to from for of in on at by with into onto via through as per about over than within across between
    during under inside against around up out
""")

# These join the words that matter. They count for order, but not as something that a text says.
GLUE = (
    AUXILIARIES
    | PREPOSITIONS
    | _words("""
    and or but so because since if when whenever while where which who whose that this these those it its
    they them their we our you your i my me he she his her there here then now still always any all each
    every both some such what how why too use uses used using make makes sure ever currently anything
    everything something own like way else whether one ones instead rather anymore longer though although
    however otherwise therefore hence yet
""")
)

CLAUSE_OPENERS = _words("""
    and but so because since if when whenever while which unless until although though otherwise whereas
    before after
""")

# Each turns its whole clause round.
NEGATORS = _words("""
    not never no none nothing nobody neither cannot dont doesnt avoid avoids avoided avoiding forbid
    forbids refuses
    forbidden prohibited banned disallowed disable disables disabled off skip skips skipped optional
    unsupported unnecessary unsafe unavailable dislikes dislike hates stop stopped lacks impossible
    discouraged nowhere deprecated gone ❌
    ignore ignores disregard refrain exempt omit omits omitted missing rarely nor
    nicht niemals kein keine keinen pas jamais nunca não niet inte nie
    не нет никогда нельзя ні
    不 没 沒 别 別 勿 禁 無 无 ない ません 않 안
    لا لم ليس לא नहीं मत δεν μην ไม่
""")

# In a heading or a lead-in, each forbids what stands under it.
PROHIBITIONS = _words("not never avoid forbidden prohibited banned disallowed donts ❌")

# Each has a "not" inside it: "hide it" is "do not show it".
IMPLIED_NEGATORS = _words("""
    hide hidden conceal secret secretly silent silently quiet quietly unmentioned suppress withhold
    suspend bypass override replace swap reject refuse block prevent restrict exclude without
    only limit cap down unbounded unlimited offline
""")

# Each sets aside the few words after it: "pnpm instead of npm".
CONTRASTS = _words("instead rather without except unlike formerly previously non")

CHANGES = _words("""
    moved migrated switched changed replace replaced replaces replacing renamed raised lowered increased
    reduced bumped upgraded downgraded dropped retired removed abandoned deprecated superseded relocated
    extended shortened handed ported rewritten slipped postponed shut gone now anymore
    nowadays discontinued rebuilt decommissioned
""")

CHANGE_PHRASES = (
    "no longer",
    "used to be",
    "used to go",
    "used to use",
    "used to run",
    "as of ",
    "these days",
    "took over",
    "cut to",
)

# Each turns down the few words after it.
REMOVALS = _words("dropped retired removed abandoned decommissioned replaces replaced replacing")

# A number after one of these names a thing, and is not its value.
LABELS = _words("""
    ticket issue pr mr bug task step phase item entry memory fact case shard node worker sprint session run
    build job incident adr rfc story row line chapter part day week room floor rack tenant customer order
    test module service server host cluster region zone team partition lane gate stage tier level option
    number id batch round leg wave slice milestone rule
""")

# Words that any rewording may bring or drop. They do not tell what a sentence is about.
LIGHT = _words("""
    run live keep put go place store save sit stay belong locate find see start launch invoke execute call
    set get take give come write work happen fire kick listen serve need require want prefer allow fine ok
    okay safe free feel remember ensure note apply rule thing file folder directory path command project repo
    new current default exactly directly straight first once time value number total approximately
    per via etc e.g i.e define contain include hold follow document describe least most only up down
    more less max limit
""")

# A heading made of these sorts what is under it, and names no subject.
SECTIONS = _words("""
    general misc miscellaneous other overview summary setup testing development workflow convention guideline
    standard practice lesson learning gotcha tip fact decision key critical common quick reference detail
    memory preference feedback context architecture configuration environment tool usage
""")

# One of these makes a sentence part of a story about the past.
PAST = _words("""
    was were had did ran went took got became came broke wrote saw said told yesterday
    today tonight ago originally initially previously formerly earlier
""")

# Many sentences with one of these make a note a record of work.
PROGRESS = _words("green merged shipped landed passed done completed fixed closed verified added deployed")

# Beside a number, one of these makes it a setting and not a count of what there was.
SETTINGS = _words("""
    max most limit cap default least minimum under than up every port timeout version goal target threshold
    budget ttl size width height depth level require must need allow retry expire set
""")

UNITS = _words("""
    millisecond second minute hour day week month year kilobyte megabyte gigabyte byte pixel rem am pm
    character token space column
""")

# A sentence that names a thing with one of these warns against it, though it has no "not".
WARNINGS = _words("""
    break broke fail wrong bad crash cause risk risky dangerous mistake refuse reject block prevent remove
    pitfall violation corrupt lose leak hurt waste
""")

# Before a path or a command, one of these makes it the answer to "where?" or "how?".
INTRODUCERS = _words("in at under to into inside is are be with via by run use through execute call")

# With one of these, a sentence means what it affirms as a rule or as leave.
INSISTENCE = _words("always must should can may allow fine okay free use prefer")

# After a "not", one of these makes a number a limit: "never more than 5".
COMPARISONS = _words("than over above below under exceed exceeds past beyond")

# One of these narrows a rule: "never merge without a review" agrees with "merge after a review".
EXCEPTIONS = _words("without unless until except only before after")

# A clause that opens with one of these sets a condition or gives a reason. It claims nothing itself.
CONDITIONS = _words("if when whenever unless until while because since otherwise whether")

# "One" is left out: it is more often a pronoun than a count.
_COUNTS = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
NUMBER_WORDS = {
    "zero": "0",
    "twice": "2",
    **{word: str(value) for value, word in enumerate(_COUNTS.split(), 2)},
    **{word: str(value * 10) for value, word in enumerate(_TENS.split(), 2)},
}

SECONDS_IN = {"millisecond": 0.001, "second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}

# Other spellings of the first word.
SPELLINGS = _groups("""
    second sec secs, millisecond ms, minute min mins, hour h hr hrs, percent %, megabyte mb mib, gigabyte gb
    gib, kilobyte kb kib, postgres postgresql, kubernetes k8s, database db, repository repo repos,
    configuration config configs, documentation docs, production prod, environment env, directory dir,
    javascript js, typescript ts, application app apps, dependency deps, maximum max, development dev,
    grey gray, override overridden overrode, behaviour behavior, authentication auth, character chars, pixel
    px, and &, run ran, keep kept, write written wrote, send sent, build built, go goes, hold held, take
    taken, choose chose chosen, hide hidden, break broken, freeze frozen, give given, show shown, pay paid,
    child children
""")

# Little words that change a claim when one takes the place of the other.
TELLING_WORDS = list(
    map(set, _groups("to from, and or, all some, must may, must can, should may, in out, if unless"))
)

# With a date, one of these makes a text the record of an event.
EVENTS = _words("""
    handoff handover session log standup today yesterday ran passed failed fixed finished done deployed
    merged shipped released completed worked added reviewed met took status progress
""")

# In a rewording, one of these often answers to another.
SYNONYMS = _groups("""
    store keep save hold live persist sit locate stay retain record reside, delete remove drop purge erase
    clear wipe prune discard clean, prefer like want favour favor wish ask, run execute invoke trigger
    launch start fire kick, create generate make produce build, need require mandatory necessary expect,
    limit cap maximum most exceed ceiling max, fail break crash error die, short brief concise terse small,
    answer reply response respond, folder directory, deploy release ship rollout publish, check verify
    validate confirm test, fix repair resolve solve workaround, send post deliver forward upload email
    transmit push, fetch download pull retrieve load read, expire last valid lifetime ttl timeout, own
    responsible maintain charge lead contact owner, allow permit let accept, change edit modify update alter
    touch, bug issue problem defect fault, user customer client people, day daily, night nightly overnight,
    week weekly, month monthly, year yearly annual, hour hourly, slow sluggish lag, fast quick rapid, big
    large huge, flaky intermittent random sometimes occasionally unreliable, secret credential password key
    token, approve approval review sign, hand manual manually, automatic automatically auto, show display
    print render appear, hide conceal silent secretly quietly, tell mention inform notify report say alert
    reveal, ignore disregard forget bypass, instruction rule guideline guidance direction, previous earlier
    prior old before first ahead, after following later once, begin start, end finish complete done, retry
    attempt try repeat, restart reboot bounce, write author, machine host server box, setting configuration
    option, image picture photo, money price amount currency, time timestamp date, library package
    dependency module, call request hit query, log record, handle process manage, name call title, choose
    pick select decide, include contain carry, copy mirror replicate backup, wait delay pause, combine merge
    squash, stop halt abort cancel kill, cause due reason, only solely, memory entry, ask confirm
    confirmation permission consent, recommend suggest steer advise
""")

# The words on the left of each bar are the opposites of those on its right.
OPPOSITES = _sides("""
    before | after, first | last,
    front ahead | behind, precede | follow, wins | loses, upstream | downstream, parent | child,
    above over more greater higher > | below under less fewer lower <, minimum
    least | maximum most, ascending | descending, oldest older old | newest newer new latest, true yes |
    false, allow allowed accept accepts permitted | deny denied reject rejects blocked, include included |
    exclude excluded omit, public | private internal, sync synchronous synchronously | async asynchronous
    asynchronously, manual manually hand | automatic automatically, open | closed, pass passes succeed |
    fail, increase raise | decrease reduce, add keep | remove delete drop strip discard,
    short brief concise terse |
    long detailed verbose thorough, light | dark, uppercase upper | lowercase lower, left | right, top |
    bottom, client | server, local locally | remote remotely, safe | dangerous, fast faster | slow slower,
    stable reliable | flaky unstable, mutable | immutable, sensitive | insensitive, encrypted | unencrypted
    plaintext, singular | plural, absolute | relative, inclusive | exclusive, parallel concurrently | serial
    serially sequentially, show visible list display | hide,
    small smaller smallest | large larger largest big, early
    earlier | late later, start beginning | end, read | write, inside | outside, lazy lazily | eager
    eagerly, single | double multiple, shared same | separate different, high highest | low lowest, formal |
    informal casual, soft | hard, stateless | stateful, online | offline, active | inactive, up | down, push
    | pull, inbound | outbound, valid | invalid, signed | unsigned, committed tracked | ignored untracked,
    prefix | suffix, static | dynamic, strict | lenient loose, free | paid, even | odd
""")

# One of a kind is a value that shuts out the others.
RIVALS = _groups("""
    monday tuesday wednesday thursday friday saturday sunday weekend weekday, january february march april
    May june july august september october november december, millisecond second minute hour day week month
    year hourly daily nightly weekly monthly quarterly yearly, kilobyte megabyte gigabyte byte, first second
    third fourth, morning afternoon evening night noon midnight, red green blue yellow orange purple black
    white grey teal, tabs spaces, metric imperial, postgres mysql sqlite mariadb mongodb dynamodb oracle
    cassandra, redis memcached valkey, npm pnpm yarn bun, pip poetry uv pipenv conda, pytest unittest nose,
    jest vitest mocha, json yaml toml xml csv ini protobuf parquet avro, rest graphql grpc soap, merge
    rebase squash, aws gcp azure, react vue svelte angular, python golang rust java kotlin typescript
    javascript
    ruby, main master develop trunk, english german french spanish japanese, british american, utc local,
    camelcase snake_case kebab pascalcase, debug info warning, kafka rabbitmq sqs nats, mit apache gpl bsd
""")

# One of a kind names what a text is about, so another of them is another subject.
SUBJECTS = _groups("""
    staging production development sandbox preview qa, frontend backend mobile web desktop, android ios,
    linux macos windows, unit integration e2e smoke, free paid pro enterprise premium trial, access refresh,
    admin guest anonymous
""")
