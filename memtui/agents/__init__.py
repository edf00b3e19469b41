"""What each agent loads at the start of a run: which instruction files, in which order, within which limits.

An agent's module has a `find` that walks its files in the order in which it loads them, a `LoadRule` for each
way in which it loads one, and a table or function that tells the rule from a file's name or place.
`discovery` lists the agents. `store.AgentFile` is an instruction file with its rule.

`start` works out all that one agent is given in one folder, and `readers` tells from that who reads a store.
"""
