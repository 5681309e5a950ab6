"""The errors that a user can cause. Each interface turns them into a message in one place."""


class InktraceError(Exception):
    """Something that the user can put right. The message is worded for them, and names the cause."""
