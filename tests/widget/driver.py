"""Speaks to a widget as the browser does, with no browser."""

import zlib

import numpy as np


class Driver:
    def __init__(self, explorer):
        self.explorer = explorer
        self.replies = []
        explorer.send = lambda content, buffers=None: self.replies.append((content, buffers))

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
        return self.explorer._frame

    def backdrop(self, view="scatter"):
        return self.explorer._backdrop["plots"][view]

    def place(self, title):
        record = self.explorer.analysis._record
        return record.columns.index(record.find(title))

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


def inflate(data):
    return np.frombuffer(zlib.decompress(data), dtype=np.uint8)
