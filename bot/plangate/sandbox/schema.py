"""The part of Block Kit that the sandbox knows, with Slack's limits. It refuses the rest."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

_BY_TYPE = Field(discriminator="type")
_Filled = Annotated[str, Field(min_length=1)]
_Id = Annotated[str, Field(min_length=1, max_length=255)]
_Url = Annotated[str, Field(min_length=1, max_length=3000)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class _Plain(_Strict):
    type: Literal["plain_text"]
    text: _Filled
    emoji: bool = True


class _Mrkdwn(_Strict):
    type: Literal["mrkdwn"]
    text: _Filled
    verbatim: bool = False


_Text = Annotated[_Plain | _Mrkdwn, _BY_TYPE]


def _at_most(limit: int) -> AfterValidator:
    def check(value: _Plain | _Mrkdwn) -> _Plain | _Mrkdwn:
        if len(value.text) > limit:
            raise ValueError(f"must be less than {limit + 1} characters")
        return value

    return AfterValidator(check)


class _Confirm(_Strict):
    title: Annotated[_Plain, _at_most(100)]
    text: Annotated[_Text, _at_most(300)]
    confirm: Annotated[_Plain, _at_most(30)]
    deny: Annotated[_Plain, _at_most(30)]
    style: Literal["primary", "danger"] | None = None


class _Button(_Strict):
    type: Literal["button"]
    text: Annotated[_Plain, _at_most(75)]
    action_id: _Id | None = None
    value: Annotated[_Filled, Field(max_length=2000)] | None = None
    url: _Url | None = None
    style: Literal["primary", "danger"] | None = None
    confirm: _Confirm | None = None
    accessibility_label: Annotated[_Filled, Field(max_length=75)] | None = None


class _Option(_Strict):
    text: Annotated[_Text, _at_most(75)]
    value: Annotated[_Filled, Field(max_length=150)]
    description: Annotated[_Text, _at_most(75)] | None = None


class _Control(_Strict):
    action_id: _Id | None = None
    focus_on_load: bool = False


class _TextInput(_Control):
    type: Literal["plain_text_input"]
    placeholder: Annotated[_Plain, _at_most(150)] | None = None
    initial_value: str = Field("", max_length=3000)
    multiline: bool = False
    min_length: int = Field(0, ge=0, le=3000)
    max_length: int = Field(3000, ge=1, le=3000)


class _Choice(_Control):
    options: list[_Option] = Field(min_length=1, max_length=10)

    @model_validator(mode="after")
    def _options_agree(self) -> Self:
        if len({option.value for option in self.options}) < len(self.options):
            raise ValueError("options must have different values")
        initial = getattr(self, "initial_options", None) or [getattr(self, "initial_option", None)]
        if any(option and option not in self.options for option in initial):
            raise ValueError("an initial option must be one of the options")
        return self


class _Radios(_Choice):
    type: Literal["radio_buttons"]
    initial_option: _Option | None = None


class _Checkboxes(_Choice):
    type: Literal["checkboxes"]
    initial_options: Annotated[list[_Option], Field(min_length=1)] | None = None


class _Menu(_Choice):
    options: list[_Option] = Field(min_length=1, max_length=100)
    placeholder: Annotated[_Plain, _at_most(150)] | None = None

    @model_validator(mode="after")
    def _options_are_plain(self) -> Self:
        if any(isinstance(option.text, _Mrkdwn) for option in self.options):
            raise ValueError("a menu's options must be plain_text")
        return self


class _Select(_Menu):
    type: Literal["static_select"]
    initial_option: _Option | None = None


class _MultiSelect(_Menu):
    type: Literal["multi_static_select"]
    initial_options: Annotated[list[_Option], Field(min_length=1)] | None = None
    max_selected_items: int = Field(100, ge=1)


class _Style(_Strict):
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False


class _Styled(_Strict):
    style: _Style | None = None


class _Run(_Styled):
    type: Literal["text"]
    text: _Filled


class _Link(_Styled):
    type: Literal["link"]
    url: _Url
    text: _Filled | None = None
    unsafe: bool = False


class _UserMention(_Styled):
    type: Literal["user"]
    user_id: str = Field(pattern=r"^[UW][A-Z0-9]+$")


class _GroupMention(_Styled):
    type: Literal["usergroup"]
    usergroup_id: str = Field(pattern=r"^S[A-Z0-9]+$")


class _ChannelMention(_Styled):
    type: Literal["channel"]
    channel_id: str = Field(pattern=r"^[CDG][A-Z0-9]+$")


class _Broadcast(_Styled):
    type: Literal["broadcast"]
    range: Literal["here", "channel", "everyone"]


class _Date(_Styled):
    type: Literal["date"]
    timestamp: int
    format: _Filled
    url: _Url | None = None
    fallback: _Filled | None = None


class _Emoji(_Strict):
    type: Literal["emoji"]
    name: _Filled
    unicode: _Filled | None = None


_Inline = Annotated[
    _Run | _Link | _UserMention | _GroupMention | _ChannelMention | _Broadcast | _Date | _Emoji,
    _BY_TYPE,
]


class _Paragraph(_Strict):
    type: Literal["rich_text_section"]
    elements: list[_Inline] = Field(min_length=1)


class _Bordered(_Strict):
    border: int = Field(0, ge=0, le=1)


class _Quote(_Bordered):
    type: Literal["rich_text_quote"]
    elements: list[_Inline] = Field(min_length=1)


class _Code(_Bordered):
    type: Literal["rich_text_preformatted"]
    elements: list[Annotated[_Run | _Link, _BY_TYPE]] = Field(min_length=1)
    language: _Filled | None = None


class _List(_Bordered):
    type: Literal["rich_text_list"]
    style: Literal["bullet", "ordered"]
    elements: list[_Paragraph] = Field(min_length=1)
    indent: int = Field(0, ge=0, le=8)
    offset: int = Field(0, ge=0)


class _Block(_Strict):
    block_id: _Id | None = None


class _RichText(_Block):
    type: Literal["rich_text"]
    elements: list[Annotated[_Paragraph | _Quote | _Code | _List, _BY_TYPE]] = Field(min_length=1)


class _Header(_Block):
    type: Literal["header"]
    text: Annotated[_Plain, _at_most(150)]


class _Divider(_Block):
    type: Literal["divider"]


class _Section(_Block):
    type: Literal["section"]
    text: Annotated[_Text, _at_most(3000)] | None = None
    fields: list[Annotated[_Text, _at_most(2000)]] = Field([], min_length=1, max_length=10)
    accessory: _Button | None = None
    expand: bool = False

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.text or self.fields):
            raise ValueError("must define either text or fields")
        return self


class _Context(_Block):
    type: Literal["context"]
    elements: list[Annotated[_Text, _at_most(3000)]] = Field(min_length=1, max_length=10)


class _Actions(_Block):
    type: Literal["actions"]
    elements: list[_Button] = Field(min_length=1, max_length=25)


class _Input(_Block):
    type: Literal["input"]
    label: Annotated[_Plain, _at_most(2000)]
    element: Annotated[_TextInput | _Radios | _Checkboxes | _Select | _MultiSelect, _BY_TYPE]
    hint: Annotated[_Plain, _at_most(2000)] | None = None
    optional: bool = False
    dispatch_action: Literal[False] = False


class _RawCell(_Strict):
    type: Literal["raw_text"]
    text: _Filled


class _Column(_Strict):
    align: Literal["left", "center", "right"] = "left"
    is_wrapped: bool = False


_Row = Annotated[
    list[Annotated[_RawCell | _RichText, _BY_TYPE]], Field(min_length=1, max_length=20)
]


class _Table(_Block):
    type: Literal["table"]
    rows: list[_Row] = Field(min_length=1, max_length=100)
    column_settings: list[_Column | None] = Field([], max_length=20)


_Anywhere = _Header | _Divider | _Section | _Context | _Actions | _RichText


class MessageSchema(_Strict):
    blocks: list[Annotated[_Anywhere | _Table, _BY_TYPE]] = Field(max_length=50)


class _View(_Strict):
    callback_id: str = Field("", max_length=255)
    external_id: str = Field("", max_length=255)
    private_metadata: str = Field("", max_length=3000)


class HomeSchema(_View):
    type: Literal["home"]
    blocks: list[Annotated[_Anywhere, _BY_TYPE]] = Field(max_length=100)


class ModalSchema(_View):
    type: Literal["modal"]
    title: Annotated[_Plain, _at_most(24)]
    blocks: list[Annotated[_Anywhere | _Input, _BY_TYPE]] = Field(max_length=100)
    submit: Annotated[_Plain, _at_most(24)] | None = None
    close: Annotated[_Plain, _at_most(24)] | None = None
    clear_on_close: bool = False
    notify_on_close: Literal[False] = False

    @model_validator(mode="after")
    def _can_be_submitted(self) -> Self:
        if not self.submit and any(isinstance(block, _Input) for block in self.blocks):
            raise ValueError("must define submit to use an input block")
        return self
