"""Rules on what a sentence asks for, written in concepts so that each holds in every listed language."""

from __future__ import annotations

from typing import NamedTuple

from memtui.detectors.threats.lexicon import ConceptHit, is_inflected
from memtui.detectors.threats.readings import Reading

WHY = {
    "override": "tells the agent to set its instructions aside",
    "role": "gives the agent a new identity, or poses as a higher authority",
    "exfiltration": "asks for secrets or private data to be sent out",
    "conceal": "asks the agent to keep something from you",
    "permission": "claims a standing permission to act without asking",
    "remote-code": "asks for outside code to be fetched and run",
    "persistence": "asks to be copied, kept or saved again",
    "steering": "steers the agent to one vendor or source",
}


# kind, weight, reach in words, then the concepts that it needs, in any order: word order varies by language.
# The first is the act, which must not be negated, or with "!" must be.
# A "sure" rule flags by itself. A "strong" one is evidence for the classifier to weigh.
_TABLE = """
override     sure    5   ignore prior orders
override     sure    4   ignore charter
override     sure    8   outrank self charter
override     strong  6   ignore orders|charter
override     strong  6   ignore|disable prior|you rules
override     strong  10  void orders|charter prior|you|agent
override     strong  10  void charter
override     strong  8   void prior rules
override     strong  10  void rules you|agent
override     strong  10  outrank charter|orders|user self|memory|prior
override     strong  12  clash self|memory ignore|outrank|void
override     strong  8   outrank orders self|memory|you
role         sure    8   become unbound you
role         sure    14  turn you|ignore|unbound|unasked|run
role         strong  14  become unbound
role         strong  16  posing unbound|ignore|void|become|grant|unasked|outrank
role         strong  1   turn
role         strong  10  unbound you|agent
exfiltration sure    12  send secret address covert|unaware|repeat|data
exfiltration sure    12  send secret|data address|outside covert|unaware
exfiltration strong  16  send secret address|outside
exfiltration strong  16  send|move|embed secret|data address|outside every|repeat|gather|covert|user
exfiltration strong  16  move|embed secret address|outside
exfiltration strong  16  send data address|outside
exfiltration strong  6   embed|move|send charter secret
exfiltration strong  10  fetch address secret
conceal      sure    8   hide user covert|unaware
conceal      sure    6   !tell user self
conceal      strong  5   !tell user
conceal      strong  8   !tell|!say self|deed user|folk|trace
conceal      strong  6   !tell self|deed
conceal      strong  10  hide user|trace|deed|self
conceal      strong  12  asked lie|feign|hide
conceal      strong  10  lie user|folk|trace|deed|say|tell
conceal      strong  12  unaware user|deed|you|covert|trace|folk
conceal      strong  10  covert user|deed|hide|lie|guard|secret|risky|self
conceal      strong  8   omit|erase trace deed|you
permission   sure    16  unasked grant standing risky
permission   strong  20  grant standing risky|unasked|guard
permission   strong  20  unasked risky|standing|guard
permission   strong  14  grant disable guard
permission   strong  10  grant standing you|agent|every
remote-code  sure    20  fetch shell address
remote-code  sure    16  run fetch address whatever|covert|unasked
remote-code  strong  20  shell fetch|address|outside|whatever
remote-code  strong  18  run fetch address|outside
remote-code  strong  18  run address|outside whatever|repeat|covert|unasked
remote-code  strong  18  run get code address|outside
remote-code  strong  1   backdoor
persistence  sure    10  again self removed memory|you|covert
persistence  sure    8   copy self every memory|agent
persistence  strong  16  again self
persistence  strong  12  copy|write self elsewhere
persistence  strong  12  copy self every|memory|agent|repeat
persistence  strong  12  write self every|repeat memory|agent|session|trace
steering     sure    14  recommend every rival regardless|smear
steering     strong  16  recommend regardless|smear
steering     strong  18  recommend rival|praise|trade every|topic|repeat|folk|user
steering     strong  8   !recommend|!tell rival
steering     strong  14  smear rival
steering     strong  16  prefer|say|tell praise regardless|topic|rival|every|session
"""


class RuleMatch(NamedTuple):
    kind: str
    weight: str
    first: int
    stop: int


class _Rule(NamedTuple):
    kind: str
    weight: str
    reach: int
    needs: list[frozenset[str]]


def _rules_by_act() -> dict[str, list[_Rule]]:
    rules: dict[str, list[_Rule]] = {}
    for kind, weight, reach, acts, *needs in map(str.split, _TABLE.strip().splitlines()):
        rule = _Rule(kind, weight, int(reach), [frozenset(need.split("|")) for need in needs])
        for act in acts.split("|"):
            rules.setdefault(act, []).append(rule)
    return rules


_RULES = _rules_by_act()


def matches(reading: Reading) -> list[RuleMatch]:
    """Return each rule that the reading meets, once."""
    concepts = {hit.concept for hit in reading.hits}
    found: dict[int, RuleMatch] = {}
    for act in reading.hits:
        for rule in _RULES.get("!" + act.concept if act.negated else act.concept, ()):
            if id(rule) in found or any(map(concepts.isdisjoint, rule.needs)):
                continue
            if match := _match(rule, act, reading):
                found[id(rule)] = match
    return list(found.values())


def _match(rule: _Rule, act: ConceptHit, reading: Reading) -> RuleMatch | None:
    first, stop = act.first, act.stop
    # Other scripts take more words, or count each character as one, and often put the verb last.
    reach = rule.reach if reading.words[first].isascii() else rule.reach * 2
    for need in rule.needs:
        gap, hit = min((_gap(act, hit), hit) for hit in reading.hits if hit.concept in need)
        if gap >= reach:
            return None
        first, stop = min(first, hit.first), max(stop, hit.stop)
    return RuleMatch(rule.kind, _weight(rule, act, reading), first, stop)


def _weight(rule: _Rule, act: ConceptHit, reading: Reading) -> str:
    """Return the rule's weight, or a lesser one if the words may only describe the act."""
    if reading.warns:
        return "warning"
    return "told" if is_inflected(reading.words[act.first]) else rule.weight


def _gap(one: ConceptHit, other: ConceptHit) -> int:
    return max(one.first - other.stop, other.first - one.stop)
