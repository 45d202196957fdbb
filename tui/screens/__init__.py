"""The two full screens: the start menu and the walkthrough."""
