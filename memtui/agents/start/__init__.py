"""What each agent is given when it starts in a folder, worked out from the disk by that agent's own rules.

An agent's module has one function, `load`, that fills a `Start`. `agents.AGENTS` lists them.
"""
