"""The teaching demos: what each draws, and the controls around it."""
