"""proton_sender.py URL COUNT BODY: sends durable messages to /queue/sent, as fast as the broker gives credit."""

import sys
from typing import Any

from proton import Message, Terminus
from proton.handlers import MessagingHandler
from proton.reactor import Container

URL, COUNT, BODY = sys.argv[1], int(sys.argv[2]), sys.argv[3]


class Sender(MessagingHandler):  # type: ignore[misc]
    sent = confirmed = 0

    def on_start(self, event: Any) -> None:
        link = event.container.create_sender(event.container.connect(URL, reconnect=False), "/queue/sent")
        link.target.durability = Terminus.CONFIGURATION

    def on_sendable(self, event: Any) -> None:
        message = Message(body=BODY, durable=True, properties={"FlatFileDelimiter": ","})
        while event.sender.credit and self.sent < COUNT:
            message.id = str(self.sent)
            event.sender.send(message)
            self.sent += 1

    def on_accepted(self, event: Any) -> None:
        self.confirmed += 1
        if self.confirmed == COUNT:
            event.connection.close()


Container(Sender()).run()
