"""What the keys do. Each handler takes the `Window`, and is named in `command_table.py`."""
