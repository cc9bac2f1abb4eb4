"""Pictures that come in, are rendered, are printed or are shown to the user."""
