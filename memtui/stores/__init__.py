"""The `Store` contract, and the parsing and editing that formats share."""
