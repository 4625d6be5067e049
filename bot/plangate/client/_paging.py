"""Reading a list of any length, one page at a time."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from plangate.client._protocol import Api, Call, Flow, Page

T = TypeVar("T")

PAGE_SIZE = 1000


def page_of(read: Callable[[Any], T]) -> Callable[[Any], tuple[list[T], object]]:
    """A reader of a page's items and of the cursor that follows them."""
    return lambda page: ([read(item) for item in page["items"]], page["next"])


def pages(
    api: Api, path: str, query: Mapping[str, object], read: Callable[[Any], T]
) -> Flow[Page[T]]:
    """A short or empty page is not the end. Only a null cursor is."""
    call = Call("GET", path, {**query, "limit": PAGE_SIZE})
    items, cursor = yield from api.call(call, page_of(read))
    rest = None if cursor is None else pages(api, path, {**query, "after": cursor}, read)
    return Page(items, rest)
