"""Markdown files as entries, and edits that change only their own entry's bytes.

    document = MarkdownFile(path, image.get(str(path)))  # None: the file is missing
    entries = steady_ids(document.entries)               # once, over all the entries of a store
    data = edit.apply_edits(document, edits)             # Add, Update, Delete, Restore, Pin

A file is a row of blocks: top-level list items with their nested lines, paragraphs, tables, fences, quotes,
HTML, comments, link definitions, front matter, headings and rules. All but rules and empty bullets are in
`document.entries`:

- `text` has no bullet marker or indent, and LF line ends. `place` is the block, `where` is `name:line`.
- `context` has the headings, label and lead-in that govern it (`outline.py`), and `title` the nearest
  heading. Those blocks are `scaffold` entries, which a `Snapshot` sets apart as its `structure`.
- The field "above" holds the parent headings, on the entries of a parent's first subsection.
- `raw["file"]` is the document's `name`, by which a store of several files routes a `Restore`.

An edit that would change the context of a block that it does not name is refused. `Add.title`,
`Add.context` and `Update.title` put an entry under those words, which are written if need be. `Delete` of a
heading does nothing while lines remain under it.

A format has two hooks, and may set `advice`, `half_life` and the like on the entries afterwards:

- `adjust(text, blocks)` returns other blocks, in order and made of whole lines. `block.ignored()` is
  no entry and stays put. `block.led_by(comment)` and `block._replace(tail=offset)` attach text before and
  after it, which is outside `text`, is shown in the field "comments", and moves or goes with the entry.
  Blocks may be joined, or split (`block.lines(text)`). It is also given fragments of the file.
- `describe(document, block, entry)` returns the entry to show (`dataclasses.replace`), or None for none.
"""

from memtui.stores.markdown.blocks import MarkdownBlock, without
from memtui.stores.markdown.document import MarkdownFile, steady_ids
from memtui.stores.markdown.split import split

__all__ = ["MarkdownBlock", "MarkdownFile", "split", "steady_ids", "without"]
