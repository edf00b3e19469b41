"""What agents' hooks send, and the status files that let most events be answered at once.

An agent waits for its hooks, so these files import only `os`, `json` and `re`.
"""
