"""What an agent will be told, by its own rules or by memtui's."""
