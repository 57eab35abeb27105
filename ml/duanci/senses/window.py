"""What the app shows its sense encoder: 14 characters, with a star on each side of the word."""

STAR = "★"
APP_CHARACTERS = 14


def starred(text: str, start: int, end: int, size: int = APP_CHARACTERS) -> str:
    """`size` characters, centred on the first star. A star of the text's own becomes hollow."""
    first, stop = app_window(len(text), start, end, size)
    parts = (text[first:start], text[start:end], text[end:stop])
    return STAR.join(part.replace(STAR, "☆") for part in parts)[:size]


def app_window(length: int, start: int, end: int, size: int = APP_CHARACTERS) -> tuple[int, int]:
    """The part of a text of this length that is read, without the stars."""
    first = max(min(start - size // 2, length + 2 - size), 0)
    return first, min(max(first + size - 2, end), length)
