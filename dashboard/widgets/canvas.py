"""A pad to write on, with a finger, a pen or the mouse."""

import base64

from dashboard.widgets.component import component


def drawing_pad(key: str, action: str, hint: str = "Write here", aspect: float = 2.6) -> bytes | None:
    """A PNG, dark on white, of what was on the pad when the button `action` was last pressed.

    `aspect` is the pad's width over its height. A new `key` gives a clean pad.
    """
    state = component("pad")(
        key=key,
        data={"action": action, "hint": hint, "aspect": aspect},
        default={"png": None},
        on_png_change=lambda: None,
    )
    return base64.b64decode(state["png"]) if state["png"] else None
