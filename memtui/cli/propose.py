"""`--propose`: filing an action for the person in place of carrying it out."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.action import Outcome
from memtui.actions.proposals import AlreadyProposed, Proposable, Propose
from memtui.cli.outcome import announce
from memtui.core import Core


def run_or_propose(core: Core, arguments: Namespace, action: Proposable) -> int:
    if arguments.propose is None:
        return announce(core, arguments, core.run(action))
    propose = Propose(action, arguments.propose)
    try:
        outcome = core.run(propose)
    except AlreadyProposed as known:
        outcome = Outcome(propose, str(known))
    return announce(core, arguments, outcome, proposal=outcome.proposal, filed=outcome.proposal is not None)
