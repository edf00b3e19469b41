"""Readers that turn each agent's transcript into the same few events. `registry` lists them."""
