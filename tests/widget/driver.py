"""Speaks to a widget as the browser does, with no browser."""

import base64
import json
import zlib

import numpy as np

from errorexplorer.ui.paint import paint
from errorexplorer.ui.protocol.wire import to_wire


class Driver:
    def __init__(self, explorer):
        self.explorer = explorer
        self.replies = []
        self._sent = {}
        explorer.send = self._receive

    def _receive(self, content, buffers=None):
        if "is_painting" in content:
            self._sent.update(zip(["frame", "backdrop"], buffers, strict=False))
        else:
            self.replies.append((content, buffers))

    def post(self, message):
        """Returns the reply, if the message got one in place of a frame."""
        self.replies.clear()
        self.explorer._handle_custom_msg(message, [])
        return self.replies[-1][0] if self.replies else None

    def send(self, kind, continues=False, **fields):
        reply = self.post({"id": "test", "body": {"type": kind, **fields}, "continues": continues})
        assert not (reply and reply["failure"]), reply["failure"]["traceback"]
        return reply["answer"] if reply else self.frame

    @property
    def frame(self):
        return self._shown("frame")

    def backdrop(self, view="scatter"):
        return self._shown("backdrop")["plots"][view]

    def _shown(self, part):
        """As last sent or, before that, as the kernel would send it."""
        if part not in self._sent:
            backdrop, frame = paint(self.explorer._screen)
            self._sent[part] = to_wire(frame if part == "frame" else backdrop)
        return from_wire(self._sent[part])

    def place(self, title):
        record = self.explorer.analysis._record
        return record.columns.all.index(record.columns.find(title))

    def encode(self, channel, title, view="scatter"):
        return self.send("encode", view=view, channel=channel, column=self.place(title))

    def bars(self, title, first, last=None, mode="click"):
        last = first if last is None else last
        return self.send("bars", column=self.place(title), first=first, last=last, mode=mode)

    def open(self, slot, key):
        return self.send("open", slot=slot, key=key)

    def visit_everything(self):
        """The frame of each lower panel, and of each page and topic."""
        frames = [self.open("panel", tab["key"]) for tab in self.frame["panels"]]
        for page in self.frame["pages"][::-1]:
            frames.append(self.open("page", page["key"]))
            frames += [self.open("topic", tab["key"]) for tab in self.frame["topics"]]
        return frames

    def chart(self, title):
        return next(each for each in self.frame["deciles"]["charts"] if each["title"] == title)

    def csv(self):
        parts, answer = [], {"download": None, "progress": 0}
        while answer["progress"] < 1:
            answer = self.send("csv", download=answer["download"])
            parts += self.replies[-1][1]
        return b"".join(parts)


def from_wire(data):
    return json.loads(zlib.decompress(data))


def inflate(data):
    return np.frombuffer(zlib.decompress(base64.b64decode(data)), dtype=np.uint8)
