"""Markdown files as entries, and edits that change only their own entry's bytes.

    document = MarkdownFile(path, image.get(str(path)))     # None: the file is missing
    entries = steady_ids(document.entries)              # once, over all the entries of a store
    data = apply_edits(document, edits)                 # Add, Update, Delete, Restore, Pin (to the top)

A file is a row of `MarkdownBlock`s (`document.blocks`): top-level list items with their
nested lines, paragraphs, tables, fences, quotes, HTML, comments, link definitions, front matter, headings
and rules. All but headings, rules and empty bullets are entries:

- `text` has no bullet marker or indent, and LF line ends. `place` is the block, `where` is `name:line`.
- `title` is the nearest heading. `Add.title` and `Update.title` put an entry under that heading, which is
  made if need be. With no title and no `beside`, an `Add` goes to the end of the file.
- The field "above" holds the parent headings, on the entries of a parent's first subsection.
  A heading that would otherwise be in no entry is a `scaffold` entry.
- `raw["file"]` is the document's `name`, by which a store of several files routes a `Restore`.

A format has two hooks, and may set `notes`, `half_life` and the like on the entries afterwards:

- `adjust(text, blocks)` returns other blocks, in order and made of whole lines. `block.ignored()` is
  no entry and stays put. `block.led_by(comment)` and `block._replace(tail=offset)` attach text before and
  after it, which is outside `text`, is shown in the field "comments", and moves or goes with the entry.
  Blocks may be joined, or split (`block.lines(text)`). It is also given fragments of the file.
- `describe(document, block, entry)` returns the entry to show (`dataclasses.replace`), or None for none.

`apply` finds an edit's block by `entry.place`.
`split(path, text)` gives the blocks alone. `without(text, blocks)` is the text less some blocks.
`loading` tells what becomes of each entry when an owner loads only part of a file.
`front_matter` reads and changes front matter by the line.
"""

from memtui.stores.markdown.blocks import MarkdownBlock, without
from memtui.stores.markdown.document import MarkdownFile, steady_ids
from memtui.stores.markdown.split import split

__all__ = ["MarkdownBlock", "MarkdownFile", "split", "steady_ids", "without"]
