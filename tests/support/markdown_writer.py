"""Seeded Markdown as people write it, and a reading of it that owes nothing to memtui's parser."""

import random
import re
from itertools import count, dropwhile

LISTS = ["- {}", "- {}", "* {}", "- {}\n\t- {}", "- {}\n  - {}\n    {}", "- [ ] {}", "- {}\n  1. {}\n  2. {}"]
OTHERS = ["{}.", "{}.\n{}.", "| a | b |\n|---|---|\n| {} | 1 |", "```sh\n# {}\n```", "> {}", "<!-- {} -->"]
GOVERNORS = ["## {}", "## {}", "### {}", "**{}**", "{}:", "{}:", "Mind this. {}:", "---"]
_WORD = re.compile(r"w\d+x")


class Writer:
    """Every line has words of its own, so that a test can tell it in any later version of the file."""

    def __init__(self, seed):
        self.chance, self._numbers = random.Random(seed), count()
        self.newline = self.chance.choice(["\n", "\n", "\r\n"])
        self.hugs = self.chance.choice(["", ":", "x:"])
        """A list follows with no blank line after a line that ends in one of these."""

    def block(self, shapes):
        shape = self.chance.choice(shapes)
        return shape.format(*(f"v{(n := next(self._numbers))}y w{n}x" for _ in range(3)))

    def blocks(self, lists=LISTS):
        blocks = [self.block(["# {}"])] * self.chance.randrange(2)
        for _ in range(self.chance.randint(2, 5)):
            blocks += [self.block(GOVERNORS) for _ in range(self.chance.randrange(3))]
            shapes = self.chance.choice([lists, lists, OTHERS, ["1. {}"]])
            blocks += [self.block(shapes) for _ in range(self.chance.randint(1, 3))]
        return blocks

    def data(self, blocks):
        text, number = "", 0
        blocks = list(dropwhile("---".__eq__, blocks))  # That would open front matter.
        for before, block in zip([None, *blocks], blocks, strict=False):
            number = number + 1 if block.startswith("1. ") else 0
            is_item = block[:2] in ("- ", "* ", "1.")
            is_tight = before and is_item and (before[:2] == block[:2] or before[-1] in self.hugs)
            text += "\n" * bool(before and not is_tight)
            text += (f"{number}{block[1:]}" if number else block) + "\n"
        return text.replace("\n", self.newline).encode()

    def tampered(self, blocks):
        blocks, chance = list(blocks), self.chance
        for _ in range(chance.randint(1, 3)):
            at, how = (
                chance.randrange(len(blocks)),
                chance.choice(["move", "move", "drop", "plant", "reword", "copy"]),
            )
            if how == "plant" or len(blocks) < 2:
                blocks.insert(at, self.block(chance.choice([GOVERNORS, LISTS, OTHERS])))
            elif how == "copy":
                blocks.insert(chance.randrange(len(blocks) + 1), blocks[at])
            elif how == "reword":
                blocks[at] = blocks[at].replace("y", "y again", 1)
            else:
                end = at + (chance.choice([1, 1, 3]) if how == "move" else 1)
                taken, blocks[at:end] = blocks[at:end], []
                at = chance.randrange(len(blocks) + 1)
                blocks[at:at] = taken * (how == "move")
        return blocks


def words_given(data):
    """What an agent reads, less blank lines, rules and the numbers of steps."""
    return [re.sub(r"^\d+\. ", "", line) for line in data.decode().splitlines() if line not in ("", "---")]


def lines_by_word(data):
    """For each line's own word, its bytes, and the words of the headings and of any lead-in of its list."""
    found, headings, lead_in, in_fence = {}, [], (), False
    for line in data.decode().splitlines(keepends=True):
        in_fence ^= line.startswith("```")
        word, level = _WORD.search(line), 0 if in_fence else len(line) - len(line.lstrip("#"))
        if level:
            headings = [each for each in headings if each[0] < level]
        is_item = bool(re.match(r"[-*] |\d+\. |[ \t]", line))
        if word and not level and not line.rstrip().endswith((":", "**")):
            above = tuple(words for _, words in headings)
            found |= dict.fromkeys(_WORD.findall(line), (line, above, lead_in if is_item else ()))
        if level:
            headings.append((level, word[0] if word else line.strip("#\r\n ")))
        if line.strip() and not is_item and not line.startswith("<!--"):
            lead_in = (word[0],) if word and line.rstrip().endswith(":") else ()
    return found


def words_in(text):
    return _WORD.findall(text)
