"""The three steps of an upload."""

from plangate.sandbox.api.arguments import joined_channel, number, string, structure
from plangate.sandbox.api.chat import destination, thread_of
from plangate.sandbox.directory import BOT_ID, BOT_USER_ID, Json
from plangate.sandbox.errors import Refusal
from plangate.sandbox.markup import pings
from plangate.sandbox.surfaces import File
from plangate.sandbox.wire import file_json
from plangate.sandbox.workspace import Workspace


def get_upload_url(slack: Workspace, args: Json) -> Json:
    if slack.forbid_uploads:
        raise Refusal("file_uploads_except_images_disabled")
    name, length = string(args, "filename"), number(args, "length")
    if not (name and length):
        raise Refusal("invalid_arguments", "filename and length must not be empty")
    file = slack._new_file(name, length)
    ticket = slack._delivery.sockets.ticket
    return {"file_id": file.id, "upload_url": f"{slack.url}/upload/{ticket}/{file.id}"}


def upload(slack: Workspace, file_id: str, content: bytes) -> None:
    file = slack.files.get(file_id)
    if file is None or file.shared:
        raise Refusal("file_not_found")
    if len(content) != file.size:
        raise Refusal("invalid_arguments", f"{file.size} bytes were announced")
    file.content = content


def complete_upload(slack: Workspace, args: Json) -> Json:
    entries = structure(args, "files", "invalid_arguments")
    if not (entries and isinstance(entries, list) and all(isinstance(e, dict) for e in entries)):
        raise Refusal("invalid_arguments", "must provide objects [json-pointer:/files]")
    files = tuple(_uploaded(slack, entry) for entry in entries)
    if "channel_id" in args:
        # Unlike a post, a file takes only a channel's id.
        channel = destination(slack, joined_channel(slack, string(args, "channel_id")).id)
        comment = string(args, "initial_comment", "")
        message = slack._post(
            channel.id,
            BOT_USER_ID,
            comment,
            bot_id=BOT_ID,
            subtype="file_share",
            thread_ts=thread_of(slack, channel, args),
            files=files,
            pings=frozenset(pings(comment, [], slack, link_names=False)),
        )
        slack._announce(slack._posted_event(message))
    for file in files:
        file.shared = True
    return {"files": [file_json(file) for file in files]}


def _uploaded(slack: Workspace, entry: Json) -> File:
    file = slack.files.get(string(entry, "id"))
    if file is None or file.shared or not file.content:
        raise Refusal("file_not_found")
    file.title = str(entry.get("title") or file.name)
    return file
