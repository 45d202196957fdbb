"""Modal dialogs. Each is imported when it is first opened, to keep the start-up short."""
