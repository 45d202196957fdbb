"""The widgets that the screens and dialogs are composed of."""
