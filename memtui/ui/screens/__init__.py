"""The screens, which arrange the widgets."""
