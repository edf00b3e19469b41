"""`memtui audit`."""

from __future__ import annotations

import shlex
from argparse import Namespace

from memtui.cli.output import emit, say, scan, store_errors
from memtui.core import Core
from memtui.review.audit import audit_brief
from memtui.workspace.lookup import qualified_ids

_COMMANDS = """\
Run these in this folder, and quote every id and text for the shell.
`--propose` makes each a proposal, so never leave it out.

```sh
memtui edit ID --text 'THE WHOLE NEW TEXT' --propose 'EVIDENCE'{flags}
memtui merge ID OTHER_ID --text 'THE MERGED TEXT' --propose 'EVIDENCE'{flags}
memtui supersede OLD_ID --by NEWER_ID --propose 'EVIDENCE'{flags}
memtui move ID --to PATH --propose 'EVIDENCE'{flags}
memtui delete ID --propose 'EVIDENCE'{flags}
```"""


def audit(core: Core, arguments: Namespace) -> int:
    scan(core)
    queues = core.queues()
    qualified = qualified_ids(queues.open_stores.values(), core.workspace.places.cwd)
    flags = "".join(f" --store {shlex.quote(path)}" for path in arguments.store)
    brief = audit_brief(
        queues,
        lambda tracked: qualified.get(tracked.ref, tracked.id),
        _COMMANDS.format(flags=flags + " --all-projects" * arguments.all_projects),
        lambda tracked: not queues.flags(tracked),
    )
    if arguments.json:
        emit({"brief": brief})
    else:
        say(brief)
    return store_errors(core)
